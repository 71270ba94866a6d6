// Every query of the command, with the shape of its rows. None returns the text of a user's query.
import { z } from "zod";
import { literal } from "../../provider/sql/literals";

const USAGE = "SNOWFLAKE.ACCOUNT_USAGE";
/** With acceleration on, Snowflake writes a little to remote storage for each eligible query. */
const LEAST_SPILL_BYTES = 2 ** 30;
/** How far back to look for the time before acceleration was turned on. */
const COMPARISON_DAYS = 56;
const SAMPLES = 3;
const REROUTED = "(warehouse_type <> 'INTERACTIVE' OR fault_handling_time > 0)";

export interface Scope {
  days: number;
  /** Stored names. */
  names: readonly string[];
}

export interface Query<Item> {
  row: z.ZodType<Item> & { shape: object };
  sql(scope: Scope): string;
}

const number = z.coerce.number();
const text = z.string();

const since = (column: string, days: number): string =>
  `${column} >= DATEADD(day, -${days}, CURRENT_TIMESTAMP())`;

function from(view: string, { days, names }: Scope): string {
  return `FROM ${USAGE}.${view} WHERE ${since("start_time", days)} AND warehouse_name IN (${names.map(literal).join(", ")})`;
}

/** A statement that needs no compute has no warehouse size. */
const computed = (scope: Scope): string => `${from("QUERY_HISTORY", scope)} AND warehouse_size IS NOT NULL`;

const SPILLS = `bytes_spilled_to_local_storage + bytes_spilled_to_remote_storage >= ${LEAST_SPILL_BYTES}`;
const CACHED_BYTES = "SUM(bytes_scanned * percentage_scanned_from_cache)";

export const LOAD = {
  row: z.object({
    warehouse: text,
    size: text,
    queries: number,
    firstSecond: number,
    runSeconds: number,
    spilling: number,
    spillingSeconds: number,
    spillingRemotely: number,
    spilledBytes: number,
    queued: number,
    queuedSeconds: number,
    mostClusters: number,
    scannedBytes: number,
    cachedBytes: number,
  }),
  sql: (scope: Scope) => `
    SELECT warehouse_name AS "warehouse", warehouse_size AS "size", COUNT(*) AS "queries",
      DATE_PART(epoch_second, MIN(start_time)) AS "firstSecond", SUM(execution_time) / 1000 AS "runSeconds",
      COUNT_IF(${SPILLS}) AS "spilling", SUM(IFF(${SPILLS}, execution_time, 0)) / 1000 AS "spillingSeconds",
      COUNT_IF(bytes_spilled_to_remote_storage >= ${LEAST_SPILL_BYTES}) AS "spillingRemotely",
      SUM(bytes_spilled_to_local_storage + bytes_spilled_to_remote_storage) AS "spilledBytes",
      COUNT_IF(queued_overload_time > 0) AS "queued", SUM(queued_overload_time) / 1000 AS "queuedSeconds",
      MAX(cluster_number) AS "mostClusters", SUM(bytes_scanned) AS "scannedBytes", ${CACHED_BYTES} AS "cachedBytes"
    ${computed(scope)} GROUP BY 1, 2`,
};

/** The pauses of over a minute between queries, grouped by their length in minutes. */
export const PAUSES = {
  row: z.object({ warehouse: text, pauses: number, meanSeconds: number }),
  sql: (scope: Scope) => `
    WITH pauses AS (
      SELECT warehouse_name, DATEDIFF(second, MAX(end_time) OVER (PARTITION BY warehouse_name ORDER BY start_time
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), start_time) AS length
      ${computed(scope)})
    SELECT warehouse_name AS "warehouse", COUNT(*) AS "pauses", AVG(length) AS "meanSeconds"
    FROM pauses WHERE length > 60 GROUP BY warehouse_name, FLOOR(length / 60)`,
};

/** Credits are attributed to queries some hours after they are metered. */
export const CREDITS = {
  row: z.object({ warehouse: text, credits: number, idleCredits: number }),
  sql: (scope: Scope) => `
    SELECT warehouse_name AS "warehouse", SUM(credits_used_compute) AS "credits",
      SUM(credits_used_compute - credits_attributed_compute_queries) AS "idleCredits"
    ${from("WAREHOUSE_METERING_HISTORY", scope)} AND credits_attributed_compute_queries IS NOT NULL GROUP BY 1`,
};

export const CACHE_HOURS = {
  row: z.object({ warehouse: text, size: text, cachedShare: number }),
  sql: (scope: Scope) => `
    SELECT warehouse_name AS "warehouse", warehouse_size AS "size", ${CACHED_BYTES} / SUM(bytes_scanned) AS "cachedShare"
    ${computed(scope)} AND bytes_scanned > 0 AND NOT COALESCE(${REROUTED}, FALSE)
    GROUP BY warehouse_name, warehouse_size, DATE_TRUNC(hour, start_time)`,
};

export const FALLBACKS = {
  row: z.object({
    warehouse: text,
    hash: text,
    runs: number,
    fallbacks: number,
    medianSeconds: number,
    lastSecond: number,
    queryId: text,
  }),
  sql: (scope: Scope) => `
    SELECT warehouse_name AS "warehouse", query_parameterized_hash AS "hash", COUNT(*) AS "runs",
      COUNT_IF(${REROUTED}) AS "fallbacks", MEDIAN(IFF(${REROUTED}, execution_time, NULL)) / 1000 AS "medianSeconds",
      DATE_PART(epoch_second, MAX(IFF(${REROUTED}, start_time, NULL))) AS "lastSecond",
      MAX(IFF(${REROUTED}, query_id, NULL)) AS "queryId"
    ${from("QUERY_HISTORY", scope)} AND query_parameterized_hash IS NOT NULL
    GROUP BY 1, 2 HAVING COUNT_IF(${REROUTED}) > 0 ORDER BY 4 DESC, 2`,
};

/** The totals of each warehouse, on the rows of the queries with the most eligible time. */
export const ELIGIBLE = {
  row: z.object({ warehouse: text, queryId: text, queries: number, seconds: number }),
  sql: (scope: Scope) => `
    SELECT warehouse_name AS "warehouse", query_id AS "queryId", COUNT(*) OVER (PARTITION BY warehouse_name) AS "queries",
      SUM(eligible_query_acceleration_time) OVER (PARTITION BY warehouse_name) AS "seconds"
    ${from("QUERY_ACCELERATION_ELIGIBLE", scope)}
    QUALIFY ROW_NUMBER() OVER (PARTITION BY warehouse_name
      ORDER BY ${since("start_time", 13)} DESC, eligible_query_acceleration_time DESC, query_id) <= ${SAMPLES}`,
};

export const ESTIMATE = {
  row: z.object({ originalQueryTime: number, estimatedQueryTimes: z.record(text, number) }),
  sql: (queryId: string) => `SELECT SYSTEM$ESTIMATE_QUERY_ACCELERATION(${literal(queryId)}) AS estimate`,
};

/** For each day: credits, and the queries that were accelerated or could have been. */
export const ACCELERATION_DAYS = {
  row: z.object({
    warehouse: text,
    credits: number,
    serviceCredits: number,
    queries: number,
    runSeconds: number,
    wantedFactor: number,
  }),
  sql({ names }: Scope) {
    const scope = { names, days: COMPARISON_DAYS };
    return `
      WITH parts (warehouse, date, credits, service_credits, queries, run_ms, factor) AS (
        SELECT warehouse_name, TO_DATE(start_time), credits_used, 0, 0, 0, NULL ${from("WAREHOUSE_METERING_HISTORY", scope)}
        UNION ALL
        SELECT warehouse_name, TO_DATE(start_time), 0, credits_used, 0, 0, NULL ${from("QUERY_ACCELERATION_HISTORY", scope)}
        UNION ALL
        SELECT warehouse_name, TO_DATE(start_time), 0, 0, 1, execution_time, NULLIF(query_acceleration_upper_limit_scale_factor, 0)
        ${from("QUERY_HISTORY", scope)} AND (query_acceleration_bytes_scanned > 0
          OR query_id IN (SELECT query_id ${from("QUERY_ACCELERATION_ELIGIBLE", scope)})))
      SELECT warehouse AS "warehouse", SUM(credits) AS "credits", SUM(service_credits) AS "serviceCredits",
        SUM(queries) AS "queries", SUM(run_ms) / 1000 AS "runSeconds", MEDIAN(factor) AS "wantedFactor"
      FROM parts GROUP BY warehouse, date ORDER BY date`;
  },
};

/** Its scope names databases. */
export const REFRESHES = {
  row: z.object({
    database: text,
    schema: text,
    name: text,
    refreshes: number,
    full: number,
    fullSeconds: number,
    reinitialized: number,
    reinitReason: text.nullable(),
  }),
  sql: ({ days, names }: Scope) => `
    SELECT database_name AS "database", schema_name AS "schema", name AS "name", COUNT(*) AS "refreshes",
      COUNT_IF(refresh_action = 'FULL') AS "full",
      SUM(IFF(refresh_action = 'FULL', DATEDIFF(second, refresh_start_time, refresh_end_time), 0)) AS "fullSeconds",
      COUNT_IF(refresh_action = 'REINITIALIZE') AS "reinitialized", MAX(reinit_reason) AS "reinitReason"
    FROM ${USAGE}.DYNAMIC_TABLE_REFRESH_HISTORY
    WHERE ${since("data_timestamp", days)} AND database_name IN (${names.map(literal).join(", ")})
      AND state = 'SUCCEEDED' AND refresh_action <> 'NO_DATA' AND refresh_trigger <> 'CREATION'
    GROUP BY 1, 2, 3`,
};

export type RowOf<Of extends { row: z.ZodType }> = z.infer<Of["row"]>;
