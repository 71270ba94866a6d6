import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { dynamicTable, inSchema, newMock } from "./client";

/** Statements, of which the last reads back what the others did. */
it.each([
  [
    ["CREATE USER x TYPE = SERVICE DEFAULT_ROLE = r", "SHOW USERS LIKE 'x'"],
    [{ type: "SERVICE", default_role: "R" }],
  ],
  [["ALTER USER SET DEFAULT_WAREHOUSE = w", "SHOW USERS"], [{ default_warehouse: "W" }]],
  [["ALTER WAREHOUSE SUSPEND", "SHOW WAREHOUSES"], [{ state: "SUSPENDING" }]],
  [
    [
      "CREATE STAGE files",
      "CREATE TABLE u AS SELECT $1 AS a, f.$2 AS b FROM @files/in.csv (FILE_FORMAT => 'csv') f",
      "SELECT COUNT(b) AS n FROM u",
    ],
    [{ N: 0 }],
  ],
  [
    ["CREATE STAGE files", "COPY INTO t FROM @files FILE_FORMAT = (TYPE = CSV) ON_ERROR = CONTINUE"],
    [{ status: "Copy executed with 0 files processed." }],
  ],
  [
    ["GRANT CREATE AGENT, CREATE SNOWFLAKE.ML.FORECAST ON SCHEMA s TO public", "SHOW GRANTS TO ROLE public"],
    [{ privilege: "CREATE AGENT" }, { privilege: "CREATE SNOWFLAKE.ML.FORECAST" }],
  ],
  [["GRANT SELECT ON d.s.t TO public", "SHOW GRANTS TO ROLE public"], [{ granted_on: "TABLE" }]],
  [
    [dynamicTable("a", "1 hour").replace("TARGET_LAG", "LAG"), "SHOW DYNAMIC TABLES"],
    [{ target_lag: "1 hour" }],
  ],
  [
    [
      dynamicTable("a", "1 hour"),
      "CREATE DYNAMIC TABLE b CLONE a",
      "ALTER DYNAMIC TABLE a, b REFRESH",
      "SHOW DYNAMIC TABLES LIKE 'b'",
    ],
    [{ is_clone: "true", scheduling_state: "SUSPENDED", rows: 2 }],
  ],
  [
    ["CREATE TABLE u CLONE t", "CREATE TABLE v LIKE t", "SHOW TABLES"],
    [{}, { rows: 2 }, { rows: 0 }],
  ],
  [
    [
      'CREATE TABLE u CLUSTER BY (a) COMMENT = "c" (a ARRAY(NUMBER(10,0)), b INT UNIQUE NOT ENFORCED RELY,)',
      "SHOW UNIQUE KEYS IN u",
    ],
    [{ rely: "true" }],
  ],
  [
    [
      "CREATE RECURSIVE VIEW n (i) AS SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3",
      "SELECT MAX(i) AS most FROM n",
    ],
    [{ MOST: 3 }],
  ],
  [
    ["SET (name, n) = ('u', 7)", "CREATE TABLE IDENTIFIER($name) AS SELECT $n AS a", "SELECT * FROM u"],
    [{ A: 7 }],
  ],
  [['SHOW TABLES ->> SELECT "name" FROM $1'], [{ name: "T" }]],
  [
    [
      "ALTER ACCOUNT SET WEEK_START = 1",
      "ALTER ACCOUNT SET WEEK_START = DEFAULT",
      "SHOW PARAMETERS LIKE 'week_start'",
    ],
    [{ value: "0", level: "" }],
  ],
  [
    [
      "CREATE TASK a SCHEDULE = '1 M' AS SELECT 1",
      "CREATE TASK b AFTER a WAREHOUSE = w AS SELECT 1",
      "SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('a')",
      "SHOW TASKS",
    ],
    [{ state: "started" }, { state: "started" }],
  ],
  [
    ["CREATE TAG g", "ALTER SCHEMA s SET TAG g = 'v'", "SELECT SYSTEM$GET_TAG('g', 't.id', 'column') AS v"],
    [{ V: "v" }],
  ],
  [
    [
      "CREATE NOTIFICATION INTEGRATION n ENABLED = TRUE TYPE = QUEUE DIRECTION = OUTBOUND NOTIFICATION_PROVIDER = AWS_SNS",
      "SHOW NOTIFICATION INTEGRATIONS",
    ],
    [{ type: "QUEUE - AWS_SNS" }],
  ],
  [["CREATE TABLE t IF NOT EXISTS (a INT)"], [{ status: "T already exists, statement succeeded." }]],
  // What the Terraform provider sends.
  [["SELECT CURRENT_ORGANIZATION_NAME() AS o, CURRENT_ACCOUNT_NAME() AS a"], [{ O: "SNOWPLAN", A: "MOCK" }]],
  [["SHOW REPLICATION DATABASES LIKE 'D'"], []],
  [['DESCRIBE SCHEMA "D"."S"'], [{ name: "T", kind: "TABLE" }]],
  [["DESCRIBE TABLE t TYPE = COLUMNS"], [{ name: "ID" }, {}, {}]],
  [
    [
      "ALTER TABLE t ADD DATA METRIC FUNCTION SNOWFLAKE.CORE.NULL_COUNT ON (id) EXPECTATION none (VALUE = 0)",
      `SELECT * FROM TABLE (SNOWFLAKE.INFORMATION_SCHEMA.DATA_METRIC_FUNCTION_REFERENCES (REF_ENTITY_NAME => '"D"."S"."T"', REF_ENTITY_DOMAIN => 'TABLE'))`,
    ],
    [{ METRIC_NAME: "NULL_COUNT", SCHEDULE: "60 MINUTE" }],
  ],
])("takes %j", async (statements, expected) => {
  const { run, query } = await inSchema();
  await run(...statements.slice(0, -1));
  expect(await query(statements.at(-1))).toMatchObject(expected);
});

it("opens a catalog file of format 1", async () => {
  const entity = (id, kind, name, parent, more = {}) => ({
    id,
    kind,
    name,
    parent,
    createdOn: id,
    owner: "ACCOUNTADMIN",
    props: {},
    grants: [],
    tags: {},
    ...more,
  });
  const container = { transient: false, futureGrants: [] };
  const toUser = {
    privilege: "USAGE",
    grantee: "U",
    toUser: true,
    grantOption: false,
    grantedBy: "ACCOUNTADMIN",
    createdOn: 9,
  };
  const entities = [
    entity(0, "ACCOUNT", "SNOWPLAN-MOCK", -1, { owner: "" }),
    entity(1, "USER", "U", 0),
    entity(2, "ROLE", "R", 0, { grants: [toUser] }),
    entity(3, "DATABASE", "D", 0, container),
    entity(4, "SCHEMA", "S", 3, container),
    entity(5, "FUNCTION", "F", 4, { props: { SIGNATURE: "a INT" } }),
    entity(6, "STREAM", "X", 4),
  ];
  const catalog = { nextId: 7, entities };
  const folder = mkdtempSync(join(tmpdir(), "catalog-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const catalogFile = join(folder, "catalog.json");
  writeFileSync(
    catalogFile,
    JSON.stringify({
      format: 1,
      checksum: createHash("sha256").update(JSON.stringify(catalog)).digest("hex"),
      catalog,
    }),
  );
  const mock = await newMock({ catalogFile });
  expect(await mock.execute("SHOW GRANTS OF ROLE r")).toMatchObject([
    { granted_to: "USER", grantee_name: "U" },
  ]);
  expect(await mock.execute("SHOW STREAMS")).toMatchObject([{ name: "X" }]);
  await mock.execute("DROP FUNCTION d.s.f(INT)");
  await mock.execute("CREATE DATABASE e", { role: "sysadmin" });
});
