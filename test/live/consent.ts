import { resolveConnection } from "../../provider/snowflake/credentials";

/** Credentials that merely lie around in the environment must not start a run that costs credits. */
export function setup() {
  const { account } = resolveConnection(() => undefined, process.env);
  if (process.env.SNOWPLAN_LIVE_ACCOUNT?.toUpperCase() === account.toUpperCase()) return;
  throw new Error(
    `These tests create objects and spend credits. To run them on ${account}, set SNOWPLAN_LIVE_ACCOUNT=${account}.`,
  );
}
