// Findings about a warehouse's queries, from ACCOUNT_USAGE. Its views run behind, so each window is read late.
import { type Sql, sql } from "../../sql";
import { fromName } from "../fragments";
import { before, type Findings, lastRun, THIS_RUN, type Timing } from "./incidents";

interface Source {
  from: Sql;
  time: Sql;
  /** The longest that Snowflake documents, in seconds. */
  delay: number;
  queries: Sql;
}

const HISTORY: Source = {
  from: sql`SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY`,
  time: sql`end_time`,
  delay: 45 * 60,
  queries: sql`COUNT(*)`,
};
/** The only view that has the short queries on hybrid tables. */
const AGGREGATE: Source = {
  from: sql`SNOWFLAKE.ACCOUNT_USAGE.AGGREGATE_QUERY_HISTORY`,
  time: sql`interval_start_time`,
  delay: 3 * 3600,
  queries: sql`SUM(calls)`,
};
/** A row for each kind of error, of which only the first counts the calls. */
const AGGREGATE_ERRORS: Source = {
  ...AGGREGATE,
  from: sql`${AGGREGATE.from} AS h, LATERAL FLATTEN(INPUT => h.errors, OUTER => TRUE) AS e`,
  queries: sql`SUM(IFF(COALESCE(e.index, 0) = 0, calls, 0))`,
};

export interface Watch {
  target?: unknown;
  minQueries?: number;
  hybrid?: boolean;
}

interface Measure {
  source: Source;
  value: Sql;
  limit: number;
  /** The words before and after the value. */
  words: [string, string];
}

/** Windows lie on a fixed grid, so that each is judged whole whenever the alert runs. */
function windowsOver({ source, value, limit, words }: Measure, watch: Watch, timing: Timing): Findings {
  const { window, quietFor } = timing;
  const windowOf = (time: Sql): Sql =>
    sql`TO_TIMESTAMP_LTZ(FLOOR(DATE_PART(EPOCH_SECOND, ${time}) / ${window}) * ${window})`;
  const warehouse =
    watch.target === undefined ? undefined : fromName(watch.target, 1, (stored) => sql`${stored}`);
  return sql`  SELECT ${warehouse ?? "The account"} AS subject, DATEADD(SECOND, ${window}, started) AS seen, ${before(sql`started`, quietFor)} AS calm_since,
    ${words[0]} || TO_VARCHAR(ROUND(measured, 1)) || ${`${words[1]}, over the limit of ${limit}`} AS detail
  FROM (
    SELECT ${windowOf(source.time)} AS started, ${source.queries} AS queries, ${value} AS measured
    FROM ${source.from}
    WHERE ${source.time} >= ${windowOf(before(lastRun(timing), source.delay))}
      AND ${source.time} < ${windowOf(before(THIS_RUN, source.delay))}${warehouse ? sql` AND warehouse_name = ${warehouse}` : sql``}
    GROUP BY 1
  ) AS windows
  WHERE measured > ${limit} AND queries >= ${watch.minQueries ?? 0}`;
}

function share(source: Source, count: Sql, limit: number, what: string): Measure {
  return {
    source,
    value: sql`100 * ${count} / NULLIF(${source.queries}, 0)`,
    limit,
    words: ["", `% of queries ${what}`],
  };
}

type Rate = Watch & { maxPercent: number };

export function hybridThrottling(watch: Watch & { maxRequests: number }, timing: Timing): Findings {
  const value = sql`SUM(hybrid_table_requests_throttled_count)`;
  const words: Measure["words"] = ["", " requests to hybrid tables were throttled"];
  return windowsOver({ source: AGGREGATE, value, limit: watch.maxRequests, words }, watch, timing);
}

export function latency(watch: Watch & { maxP99Ms: number }, timing: Timing): Findings {
  // The aggregate view has a percentile for each query shape and minute, and those cannot be averaged.
  const [source, value] = watch.hybrid
    ? [AGGREGATE, sql`MAX(total_elapsed_time:"p99"::FLOAT)`]
    : [HISTORY, sql`APPROX_PERCENTILE(total_elapsed_time, 0.99)`];
  return windowsOver(
    { source, value, limit: watch.maxP99Ms, words: ["p99 latency was ", " ms"] },
    watch,
    timing,
  );
}

export function errorRate(watch: Rate, timing: Timing): Findings {
  const [source, failed] = watch.hybrid
    ? [AGGREGATE_ERRORS, sql`SUM(e.value:"count"::NUMBER)`]
    : [HISTORY, sql`COUNT_IF(UPPER(execution_status) <> 'SUCCESS')`];
  return windowsOver(share(source, failed, watch.maxPercent, "failed"), watch, timing);
}

export function fallbackRate(watch: Rate, timing: Timing): Findings {
  // Such a query keeps the interactive warehouse's name, and may show either sign without the other.
  const rerun = sql`COUNT_IF(warehouse_type <> 'INTERACTIVE' OR fault_handling_time > 0)`;
  return windowsOver(
    share(HISTORY, rerun, watch.maxPercent, "went to the fallback warehouse"),
    watch,
    timing,
  );
}

export function queuing(watch: Rate, timing: Timing): Findings {
  const queued = sql`COUNT_IF(queued_overload_time > 0)`;
  return windowsOver(share(HISTORY, queued, watch.maxPercent, "waited in the queue"), watch, timing);
}
