import type * as Sdk from "snowflake-sdk";

export type Driver = typeof Sdk;

let driver: Driver | undefined;

/** The only place that loads snowflake-sdk. Loading takes 0.4 s, so it waits for the first login. */
export function loadDriver(): Driver {
  if (driver) return driver;
  // The driver reads these while it loads. Without the first, it probes cloud metadata addresses.
  process.env.SNOWFLAKE_DISABLE_PLATFORM_DETECTION = "true";
  process.env.SNOWFLAKE_DISABLE_MINICORE = "true";
  process.env.SF_TELEMETRY_DISABLE_CONNECTION_SHAPE = "true";
  driver = require("snowflake-sdk") as Driver;
  driver.configure({
    logLevel: "OFF",
    // Variants stay text: the default parser rounds large numbers and falls back to eval.
    jsonColumnVariantParser: (text) => text,
  });
  return driver;
}
