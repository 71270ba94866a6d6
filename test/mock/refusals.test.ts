// What Snowflake refuses, or answers otherwise than one would expect.
import { expect, it } from "vitest";
import { inSchema, NEW_YEAR } from "./client";

it("holds a column's collation, the default it was added with, and a filled VARIANT's NULLs", async () => {
  const { run, expectRefused } = await inSchema();
  await run(
    "ALTER SCHEMA s SET DEFAULT_DDL_COLLATION = 'en-ci'",
    "ALTER TABLE t ADD note VARCHAR(5) DEFAULT 'x', v VARIANT",
  );
  await expectRefused("ALTER TABLE t ALTER note TYPE VARCHAR(9)", "040053");
  await run("ALTER TABLE t ALTER note TYPE VARCHAR(9) COLLATE 'en-ci'");
  await expectRefused("ALTER TABLE t ALTER note DROP DEFAULT", /added with it/);
  await expectRefused("ALTER TABLE t ALTER v SET NOT NULL", /empty/);
  await run("TRUNCATE t", "ALTER TABLE t ALTER v SET NOT NULL");
});

it("renames a column only once it has left the clustering key", async () => {
  const { run, expectRefused } = await inSchema();
  await run("ALTER TABLE t CLUSTER BY (LEFT(region, 1))");
  await expectRefused("ALTER TABLE t RENAME COLUMN region TO area", /clustering key/);
  await run("ALTER TABLE t DROP CLUSTERING KEY", "ALTER TABLE t RENAME COLUMN region TO area");
});

it("resumes a serverless triggered task only with a target completion interval", async () => {
  const { run, expectRefused } = await inSchema();
  await run("CREATE TASK k WHEN SYSTEM$STREAM_HAS_DATA('x') AS SELECT 1");
  await expectRefused("ALTER TASK k RESUME", "091865");
  await run("ALTER TASK k SET TARGET_COMPLETION_INTERVAL = '5 MINUTES'", "ALTER TASK k RESUME");
});

it("resizes a default warehouse past 4X-Large only with generation 1", async () => {
  const { run, column, expectRefused } = await inSchema();
  await expectRefused("ALTER WAREHOUSE w SET WAREHOUSE_SIZE = X5LARGE", /GENERATION/);
  await run(
    "ALTER WAREHOUSE w SET WAREHOUSE_SIZE = X5LARGE GENERATION = '1'",
    "CREATE WAREHOUSE x WAREHOUSE_SIZE = X5LARGE",
  );
  expect(await column("SHOW WAREHOUSES", "generation")).toEqual(["1", "1"]);
});

it("schedules an alert in whole minutes", async () => {
  const { run, expectRefused } = await inSchema();
  const alert = (schedule) => `CREATE ALERT a SCHEDULE = '${schedule}' IF (EXISTS (SELECT 1)) THEN SELECT 1`;
  await expectRefused(alert("90 SECONDS"), "001422");
  await run(alert("2 MINUTE"));
});

it("lists a replication group's ACCOUNT PARAMETERS as PARAMETERS", async () => {
  const { run, row } = await inSchema();
  await run("CREATE REPLICATION GROUP g OBJECT_TYPES = ROLES, ACCOUNT PARAMETERS ALLOWED_ACCOUNTS = o.a");
  expect(await row("SHOW REPLICATION GROUPS")).toMatchObject({ object_types: "PARAMETERS, ROLES" });
});

it("answers in upper case where quoted names ignore case", async () => {
  const { query } = await inSchema({ quirks: { quotedIdentifiersIgnoreCase: true } });
  const sql = 'SELECT * FROM (SELECT *, 1 AS "one" FROM TABLE(FLATTEN(ARRAY_CONSTRUCT(1))))';
  expect(await query(sql)).toMatchObject([{ ONE: 1 }]);
});

it("leaves a write uncommitted with AUTOCOMMIT off, and fails a task's unless it turns it on", async () => {
  const { mock, run, column, expectRefused } = await inSchema();
  await run(
    "ALTER ACCOUNT SET AUTOCOMMIT = FALSE",
    "DELETE FROM t",
    "ROLLBACK",
    "CREATE TASK k AS INSERT INTO t (id) VALUES (3)",
    "EXECUTE TASK k",
  );
  await expectRefused("ALTER TASK k SET AUTOCOMMIT = FALSE", "001422");
  await run("ALTER TASK k SET AUTOCOMMIT = TRUE", "EXECUTE TASK k");
  expect(mock.taskHistory).toMatchObject([{ state: "FAILED" }, { state: "SUCCEEDED" }]);
  expect(await column("SHOW TABLES", "rows")).toEqual([3]);
});

it("moves a table's change token with each write, also while the clock stands still", async () => {
  const { run, row } = await inSchema({ now: NEW_YEAR });
  const token = async () => Number((await row("SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME('u') AS N")).N);
  await run("CREATE TABLE u (id INT)");
  const fresh = await token();
  expect(fresh).toBe(new Date((await row("SHOW TABLES LIKE 'u'")).created_on).getTime() * 1e6);
  await run("INSERT INTO u VALUES (1)");
  expect(await token()).toBeGreaterThan(fresh);
});

it("clones an alert with its settings, suspended", async () => {
  const { run, row } = await inSchema({ quirks: { extraCells: { ALERTS: { novel: "Y" } } } });
  await run(
    "CREATE ALERT a SCHEDULE = '5 MINUTE' RUNBOOK = 'call' IF (EXISTS (SELECT 1)) THEN SELECT 2",
    "ALTER ALERT a RESUME",
    "CREATE ALERT b CLONE a",
  );
  expect(await row("SHOW ALERTS LIKE 'b'")).toMatchObject({
    state: "suspended",
    runbook: "call",
    action: "SELECT 2",
    novel: "Y",
  });
});
