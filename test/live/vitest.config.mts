import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

// The cases of test/kinds, with a real account in the place of the mock.
export default defineConfig({
  resolve: { alias: { "../support/account": resolve(import.meta.dirname, "account.ts") } },
  test: {
    root: resolve(import.meta.dirname, "../.."),
    include: ["test/kinds/**/*.test.ts"],
    testNamePattern: "^cases of ",
    globalSetup: ["test/live/consent.ts"],
    env: { SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true" },
    testTimeout: 1_800_000,
    hookTimeout: 600_000,
  },
});
