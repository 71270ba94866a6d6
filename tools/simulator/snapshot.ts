// An account as SHOW and DESCRIBE report it, read without the provider, to compare one with another.
import { quoteName } from "../../provider/sql/identifiers";
import { splitDefinition, sqlKey } from "../../provider/sql/queries";

type Row = Record<string, unknown>;
export type Execute = (sql: string) => Promise<Row[]>;

/** Times, ids, counters and what depends on the session or on history. */
const VOLATILE =
  /(?<!grant|granted)_on$|timestamp|^(id|uuid|rows|bytes|is_current|is_default|started_clusters|available|provisioning|quiescing|other|actives|pendings|failed|suspended|behind_by|last_suspended_reason|last_completed_refresh_state|was_auto_suspended|task_relations|automatic_clustering|expression_id|description|start_time)$/;

const ACCOUNT_LISTINGS = ["WAREHOUSES", "DATABASES", "RESOURCE MONITORS"];
const SCHEMA_LISTINGS = [
  "TABLES",
  "DYNAMIC TABLES",
  "INTERACTIVE TABLES",
  "VIEWS",
  "MATERIALIZED VIEWS",
  "TASKS",
  "ALERTS",
  "COLUMNS",
];
const HYBRID_LISTINGS = ["INDEXES", "PRIMARY KEYS", "UNIQUE KEYS", "IMPORTED KEYS"];

function stable(row: Row): Row {
  const kept: Row = Object.fromEntries(Object.entries(row).filter(([column]) => !VOLATILE.test(column)));
  // Names that Snowflake makes up depend on history.
  for (const column of ["name", "constraint_name", "fk_name", "pk_name"])
    if (/^SYS_(INDEX|CONSTRAINT)_/.test(String(row[column]))) kept[column] = "generated";
  for (const column of ["body", "CHECK_CLAUSE"]) if (row[column]) kept[column] = sqlKey(String(row[column]));
  if (row.text) kept.text = sqlKey(splitDefinition(String(row.text))?.query ?? "");
  if (row.tables) kept.tables = String(row.tables).split(/, ?/).sort();
  if (row.allowed_accounts) kept.allowed_accounts = String(row.allowed_accounts).split(/, ?/).sort();
  if (row.predecessors) kept.predecessors = (JSON.parse(String(row.predecessors)) as string[]).sort();
  // A standard warehouse starts and stops with its queries.
  if (row.type === "STANDARD") delete kept.state;
  else if (row.type === "INTERACTIVE")
    kept.state = /SUSPEND/.test(String(row.state)) ? "suspended" : "running";
  return kept;
}

function nameOf(row: Row): string {
  return [row.database_name, row.schema_name, row.name]
    .flatMap((part) => (part ? quoteName(String(part)) : []))
    .join(".");
}

type Take = (sql: string, keep?: (row: Row) => boolean) => Promise<Row[]>;

async function takeAccess(take: Take): Promise<void> {
  for (const row of await take("SHOW ROLES")) {
    const role = nameOf(row);
    // What the deploying role owns is in the other listings, and can be more than SHOW GRANTS returns.
    if (row.is_current !== "Y") await take(`SHOW GRANTS TO ROLE ${role}`);
    await take(`SHOW FUTURE GRANTS TO ROLE ${role}`);
    await take(`SHOW GRANTS OF ROLE ${role}`);
  }
  for (const row of await take("SHOW NOTIFICATION INTEGRATIONS"))
    await take(`DESCRIBE NOTIFICATION INTEGRATION ${nameOf(row)}`);
  for (const row of await take("SHOW REPLICATION GROUPS"))
    await take(`SHOW DATABASES IN REPLICATION GROUP ${nameOf(row)}`);
}

/** Rows by the statement that gave them. */
export async function snapshot(execute: Execute): Promise<Record<string, Row[]>> {
  const result: Record<string, Row[]> = {};
  const take = async (sql: string, keep = (_row: Row): boolean => true): Promise<Row[]> => {
    const rows = (await execute(sql)).filter(keep);
    const keyed = rows.map(stable).map((row) => [JSON.stringify(row), row] as const);
    if (rows.length > 0)
      result[sql] = keyed.sort(([left], [right]) => left.localeCompare(right)).map(([, row]) => row);
    return rows;
  };
  const [warehouses = [], databases = []] = await Promise.all(
    ACCOUNT_LISTINGS.map((objects) => take(`SHOW ${objects}`)),
  );
  await takeAccess(take);
  for (const row of warehouses)
    await take(`SHOW PARAMETERS IN WAREHOUSE ${nameOf(row)}`, ({ level }) => level === "WAREHOUSE");
  for (const database of databases.filter(({ name }) => name !== "SNOWFLAKE").map(nameOf)) {
    const schemas = await take(
      `SHOW SCHEMAS IN DATABASE ${database}`,
      ({ name }) => name !== "INFORMATION_SCHEMA",
    );
    await take(`SELECT * FROM ${database}.INFORMATION_SCHEMA.CHECK_CONSTRAINTS`);
    for (const schema of schemas.map(nameOf)) {
      const [tables = [], , , views = [], , tasks = []] = await Promise.all(
        SCHEMA_LISTINGS.map((objects) => take(`SHOW ${objects} IN SCHEMA ${schema}`)),
      );
      if (tables.some((row) => row.is_hybrid === "Y"))
        for (const objects of HYBRID_LISTINGS) await take(`SHOW ${objects} IN SCHEMA ${schema}`);
      for (const policy of await take(`SHOW STORAGE LIFECYCLE POLICIES IN SCHEMA ${schema}`))
        await take(`DESCRIBE STORAGE LIFECYCLE POLICY ${nameOf(policy)}`);
      for (const task of tasks)
        await take(`SHOW PARAMETERS IN TASK ${nameOf(task)}`, ({ level }) => level === "TASK");
      for (const table of tables.filter((row) => row.search_optimization === "ON"))
        await take(`DESCRIBE SEARCH OPTIMIZATION ON ${nameOf(table)}`);
      for (const [domain, rows] of [
        ["TABLE", tables],
        ["VIEW", views],
      ] as const) {
        for (const name of rows.map((row) => nameOf(row).replace(/['\\]/g, "\\$&"))) {
          await take(
            `SELECT * FROM TABLE(${database}.INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => '${name}', REF_ENTITY_DOMAIN => '${domain}'))`,
          );
        }
      }
    }
  }
  return result;
}
