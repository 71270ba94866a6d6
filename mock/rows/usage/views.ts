import type { Row } from "../../result";
import * as columns from "./columns";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;

export interface View {
  types: columns.Types;
  /** The longest that Snowflake documents. It counts from `end`. */
  delayMs: number;
  start: string;
  end: string;
  /** From the start to the end, for a row that gives only one of them. */
  spanMs?(row: Row): number;
  /** Neutral values other than zero and NULL. */
  defaults?: Row;
  /** Columns that stay NULL for twice the delay. */
  late?: string[];
}

const HOURLY = { delayMs: 3 * HOUR_MS, start: "START_TIME", end: "END_TIME", spanMs: () => HOUR_MS };

export const VIEWS = {
  QUERY_HISTORY: {
    types: columns.QUERY_HISTORY,
    delayMs: 45 * MINUTE_MS,
    start: "START_TIME",
    end: "END_TIME",
    spanMs: (row) => Number(row.TOTAL_ELAPSED_TIME ?? 0),
    defaults: {
      EXECUTION_STATUS: "SUCCESS",
      ERROR_CODE: null,
      QUERY_TYPE: "SELECT",
      WAREHOUSE_TYPE: "STANDARD",
      CLUSTER_NUMBER: 1,
    },
  },
  AGGREGATE_QUERY_HISTORY: {
    types: columns.AGGREGATE_QUERY_HISTORY,
    delayMs: 3 * HOUR_MS,
    start: "INTERVAL_START_TIME",
    end: "INTERVAL_END_TIME",
    spanMs: () => MINUTE_MS,
    defaults: { CALLS: 1, QUERY_TYPE: "SELECT", WAREHOUSE_TYPE: "STANDARD" },
  },
  QUERY_ACCELERATION_ELIGIBLE: {
    ...HOURLY,
    types: columns.QUERY_ACCELERATION_ELIGIBLE,
    spanMs: (row) => Number(row.ELIGIBLE_QUERY_ACCELERATION_TIME ?? 0) * 1000,
  },
  QUERY_ACCELERATION_HISTORY: { ...HOURLY, types: columns.QUERY_ACCELERATION_HISTORY },
  WAREHOUSE_METERING_HISTORY: {
    ...HOURLY,
    types: columns.WAREHOUSE_METERING_HISTORY,
    late: ["CREDITS_USED_CLOUD_SERVICES", "CREDITS_ATTRIBUTED_COMPUTE_QUERIES"],
  },
  TASK_HISTORY: {
    types: columns.TASK_HISTORY,
    delayMs: 45 * MINUTE_MS,
    start: "SCHEDULED_TIME",
    end: "COMPLETED_TIME",
    defaults: { STATE: "SUCCEEDED", SCHEDULED_FROM: "SCHEDULE", ATTEMPT_NUMBER: 1 },
  },
  DYNAMIC_TABLE_REFRESH_HISTORY: {
    types: columns.DYNAMIC_TABLE_REFRESH_HISTORY,
    delayMs: 3 * HOUR_MS,
    start: "DATA_TIMESTAMP",
    end: "REFRESH_END_TIME",
    defaults: { STATE: "SUCCEEDED", REFRESH_ACTION: "INCREMENTAL", REFRESH_TRIGGER: "SCHEDULED" },
  },
} satisfies Record<string, View>;

export type UsageView = keyof typeof VIEWS;

export const isUsageView = (name: string): name is UsageView => Object.hasOwn(VIEWS, name);
