// Findings about tasks and refreshes, from the functions of INFORMATION_SCHEMA, which have no delay.
// Their row limit applies before any WHERE, so each object gets a call of its own.
import { formatSeconds } from "../../../provider/sql/durations";
import { joinName, quoteName } from "../../../provider/sql/identifiers";
import { type Sql, sql } from "../../sql";
import { fromName, joined } from "../fragments";
import { before, type Findings, lastRun, THIS_RUN, type Timing } from "./incidents";

const MOST_ROWS = sql`RESULT_LIMIT => 10000`;
/** A run can show up after the time that it carries, as a refresh does whose source failed. */
const OVERLAP = 3600;

interface Watched {
  name: string;
  /** Its database, schema and own name, as SQL spells each. */
  parts: string[];
  functions: Sql;
}

function forEach(objects: readonly unknown[], select: (object: Watched) => Sql): Sql {
  const selects = objects.map((object) =>
    fromName(object, 3, (...stored) => {
      const parts = stored.map(quoteName);
      return select({ name: joinName(stored), parts, functions: sql.raw(`${parts[0]}.INFORMATION_SCHEMA`) });
    }),
  );
  return joined(selects, "\n      UNION ALL ");
}

/** Snowflake keeps seven days, and refuses a start before that. */
function refreshes({ name, functions }: Watched): Sql {
  const since = sql`DATEADD(DAY, -6, CURRENT_TIMESTAMP())`;
  return sql`TABLE(${functions}.DYNAMIC_TABLE_REFRESH_HISTORY(NAME => ${name}, DATA_TIMESTAMP_START => ${since}, ${MOST_ROWS}))`;
}

/** Failures are one incident until a run succeeds, however far apart the runs are. */
function failures(runs: Sql, timing: Timing): Findings {
  return sql`  SELECT subject, seen, LEAST(COALESCE(last_success, first_run), ${before(sql`seen`, timing.quietFor)}) AS calm_since,
    state || COALESCE(': ' || message, '') AS detail
  FROM (
    SELECT subject, seen, state, message, MIN(seen) OVER (PARTITION BY subject) AS first_run,
      MAX(IFF(state = 'SUCCEEDED', seen, NULL)) OVER (PARTITION BY subject ORDER BY seen) AS last_success
    FROM (
      ${runs}
    ) AS runs
  ) AS history
  WHERE state LIKE '%FAILED%' AND seen > ${before(lastRun(timing), OVERLAP)}`;
}

export function taskFailure({ tasks }: { tasks: readonly unknown[] }, timing: Timing): Findings {
  const runs = forEach(tasks, ({ name, parts: [database = "", schema = "", task = ""], functions }) => {
    const which = sql`TASK_NAME => ${task}, DATABASE_NAME => ${database}, SCHEMA_NAME => ${schema}`;
    return sql`SELECT ${name} AS subject, completed_time AS seen, state, error_message AS message
      FROM TABLE(${functions}.TASK_HISTORY(${which}, ${MOST_ROWS}))`;
  });
  return failures(runs, timing);
}

export function refreshFailure({ tables }: { tables: readonly unknown[] }, timing: Timing): Findings {
  const runs = forEach(
    tables,
    (
      table,
    ) => sql`SELECT ${table.name} AS subject, COALESCE(refresh_end_time, data_timestamp) AS seen, state, state_message AS message
      FROM ${refreshes(table)}`,
  );
  return failures(runs, timing);
}

/** The lag now, and just before each refresh ended, so that a breach between two runs is found too. */
export function lagBreach(
  { tables, maxLag }: { tables: readonly unknown[]; maxLag: number },
  timing: Timing,
): Findings {
  const lags = forEach(
    tables,
    (table) => sql`SELECT ${table.name} AS subject, ${THIS_RUN} AS seen, latest_data_timestamp AS fresh_at
      FROM TABLE(${table.functions}.DYNAMIC_TABLES(NAME => ${table.name}))
      UNION ALL SELECT ${table.name}, refresh_end_time, LAG(data_timestamp) OVER (ORDER BY data_timestamp)
      FROM ${refreshes(table)} WHERE state = 'SUCCEEDED'`,
  );
  return sql`  SELECT subject, seen, DATEADD(SECOND, ${maxLag - timing.quietFor}, fresh_at) AS calm_since,
    'it was ' || TO_VARCHAR(DATEDIFF(MINUTE, fresh_at, seen)) || ${` minutes behind, over the limit of ${formatSeconds(maxLag)}`} AS detail
  FROM (
      ${lags}
  ) AS lags
  WHERE DATEDIFF(SECOND, fresh_at, seen) > ${maxLag} AND seen > ${before(lastRun(timing), OVERLAP)}`;
}
