import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts", "examples/**/*.test.ts"],
    exclude: ["test/live/**"],
    env: { SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true", PULUMI_SKIP_UPDATE_CHECK: "true" },
    globalSetup: ["test/support/global-setup.ts"],
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
