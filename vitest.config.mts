import { defineConfig } from "vitest/config";

const TESTS = ["test/**/*.test.ts", "examples/**/*.test.ts"];

/** These run programs in the test's own process, and Pulumi's SDK keeps what it knows of a program in globals. */
const WITH_PROGRAMS = [
  "test/components/**/*.test.ts",
  "test/e2e/failed-program.test.ts",
  "test/plan/unit-tests.test.ts",
  "test/speed/stack-traces.test.ts",
  "examples/**/*.test.ts",
];

const settings = {
  env: { SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true", PULUMI_SKIP_UPDATE_CHECK: "true" },
  // End-to-end tests mostly wait for other processes, so no core is kept free.
  maxWorkers: "100%",
  testTimeout: 400_000,
  hookTimeout: 400_000,
};

export default defineConfig({
  test: {
    globalSetup: ["test/support/global-setup.ts"],
    projects: [
      { test: { ...settings, name: "isolated", include: WITH_PROGRAMS } },
      // Most files take longer to load the provider and the mock than to run, so they share a process.
      {
        test: {
          ...settings,
          name: "shared",
          include: TESTS,
          exclude: WITH_PROGRAMS,
          isolate: false,
        },
      },
    ],
  },
});
