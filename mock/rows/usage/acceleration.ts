import type { Context } from "../../account";
import { invented } from "../../errors";
import type { Row } from "../../result";
import type { Usage } from "./usage";

const SCALE_FACTORS = [1, 2, 4, 8];

/**
 * The answer of SYSTEM$ESTIMATE_QUERY_ACCELERATION, in Snowflake's format. The model is the mock's own: the
 * warehouse and the service share the eligible time evenly.
 */
export function estimateAcceleration(ctx: Context, usage: Usage, queryUUID: string): string {
  const isIt = (row: Row): boolean => row.QUERY_ID === queryUUID;
  const eligible = usage.ended(ctx, "QUERY_ACCELERATION_ELIGIBLE").find(isIt);
  const query = usage.ended(ctx, "QUERY_HISTORY").find(isIt) ?? eligible;
  if (!query) throw invented(`Statement ${queryUUID} not found`, "000709", "02000");
  const originalQueryTime = (Number(query.END_TIME) - Number(query.START_TIME)) / 1000;
  const upperLimitScaleFactor = Number(eligible?.UPPER_LIMIT_SCALE_FACTOR ?? 0);
  const shared = Math.min(originalQueryTime, Number(eligible?.ELIGIBLE_QUERY_ACCELERATION_TIME));
  const factors = eligible
    ? [...SCALE_FACTORS.filter((factor) => factor < upperLimitScaleFactor), upperLimitScaleFactor]
    : [];
  const times = factors.map((factor) => [
    factor,
    Math.round(originalQueryTime - shared + shared / (1 + factor)),
  ]);
  const status = eligible ? "eligible" : "ineligible";
  return JSON.stringify({
    estimatedQueryTimes: Object.fromEntries(times),
    originalQueryTime,
    queryUUID,
    status,
    upperLimitScaleFactor,
  });
}
