import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts", "examples/**/*.test.ts"],
    exclude: ["test/live/**"],
    env: { SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true", PULUMI_SKIP_UPDATE_CHECK: "true" },
    globalSetup: ["test/support/global-setup.ts"],
    // End-to-end tests mostly wait for other processes, so no core is kept free.
    maxWorkers: "100%",
    testTimeout: 400_000,
    hookTimeout: 400_000,
  },
});
