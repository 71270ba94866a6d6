// What turns findings into one mail an incident.
import { quoteName } from "../../../provider/sql/identifiers";
import type { Table } from "../../resources";
import { type Sql, sql } from "../../sql";
import { fromName } from "../fragments";

/** Snowflake takes a body of up to 128,000 characters. */
const MAX_BODY = 100_000;

/** In seconds. */
export interface Timing {
  every: number;
  window: number;
  quietFor: number;
}

/**
 * A query for what is wrong, with the columns `subject`, `seen`, `detail` and `calm_since`. A finding opens
 * an incident unless its subject had another since `calm_since`. It may repeat what an earlier run found.
 */
export type Findings = Sql;

export const MEMORY_COLUMNS = [
  { name: "ALERT", type: "VARCHAR" },
  { name: "SUBJECT", type: "VARCHAR" },
  { name: "LAST_SEEN", type: "TIMESTAMP_LTZ" },
];

export const THIS_RUN = sql`SNOWFLAKE.ALERT.SCHEDULED_TIME()`;

export function before(time: Sql, seconds: number): Sql {
  return sql`DATEADD(SECOND, ${-seconds}, ${time})`;
}

/** The last run that succeeded, so that a failed or skipped one leaves no gap. */
export function lastRun({ every }: Timing): Sql {
  return sql`COALESCE(SNOWFLAKE.ALERT.LAST_SUCCESSFUL_SCHEDULED_TIME(), ${before(THIS_RUN, every)})`;
}

export function condition(alert: string, findings: Findings, memory: Table): Sql {
  return sql`SELECT f.subject, f.seen, f.detail,
  COALESCE(COALESCE(LAG(f.seen) OVER (PARTITION BY f.subject ORDER BY f.seen), m.last_seen) < f.calm_since, TRUE) AS is_new
FROM (
${findings}
) AS f
LEFT JOIN ${memory} AS m ON m.alert = ${alert} AND m.subject = f.subject
WHERE m.last_seen IS NULL OR f.seen > m.last_seen`;
}

export interface Mail {
  integration: unknown;
  to: readonly string[];
  subject: Sql;
}

/** The mail goes first: if it fails, nothing is remembered and the next run sends it. */
export function action(alert: string, memory: Table, { integration, to, subject }: Mail): Sql {
  const found = sql`TABLE(RESULT_SCAN(SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID()))`;
  return sql`DECLARE
  report VARCHAR;
BEGIN
  SELECT LEFT(LISTAGG(subject || ': ' || detail || ' (' || TO_VARCHAR(seen) || ')', ${"\n"}) WITHIN GROUP (ORDER BY seen), ${MAX_BODY})
    INTO :report FROM ${found} WHERE is_new;
  IF (report <> '') THEN
    CALL SYSTEM$SEND_EMAIL(${fromName(integration, 1, quoteName)}, ${to.join(", ")}, ${subject}, :report);
  END IF;
  MERGE INTO ${memory} AS m USING (SELECT subject, MAX(seen) AS seen FROM ${found} GROUP BY subject) AS f
    ON m.alert = ${alert} AND m.subject = f.subject
  WHEN MATCHED THEN UPDATE SET last_seen = f.seen
  WHEN NOT MATCHED THEN INSERT (alert, subject, last_seen) VALUES (${alert}, f.subject, f.seen);
END`;
}
