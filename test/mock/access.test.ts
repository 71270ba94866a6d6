import { expect, it } from "vitest";
import { connect, inSchema } from "./client";

it("keeps grants through a replacement only with COPY GRANTS, which future grants then skip", async () => {
  const { run, column } = await inSchema();
  await run(
    "CREATE ROLE r",
    "GRANT SELECT ON TABLE t TO ROLE r",
    "GRANT UPDATE ON FUTURE TABLES IN DATABASE d TO ROLE r",
    "GRANT INSERT ON FUTURE TABLES IN SCHEMA d.s TO ROLE r",
  );
  await run("CREATE OR REPLACE TABLE t (id INT) COPY GRANTS");
  expect(await column("SHOW GRANTS ON TABLE t", "privilege")).toEqual(["OWNERSHIP", "SELECT"]);
  await run("CREATE OR REPLACE TABLE t (id INT)");
  expect(await column("SHOW GRANTS ON TABLE t", "privilege")).toEqual(["OWNERSHIP", "INSERT"]);
  expect(await column("SHOW FUTURE GRANTS TO ROLE r")).toEqual(["D.<TABLE>", "D.S.<TABLE>"]);
});

it("moves ownership, and follows a renamed or dropped role", async () => {
  const { run, query, column, expectRefused } = await inSchema();
  await run(
    "CREATE OR REPLACE ROLE r",
    "GRANT ROLE r TO ROLE ACCOUNTADMIN",
    "CREATE INTERACTIVE WAREHOUSE i",
    "GRANT MANAGE ATTACHED TABLES ON WAREHOUSE i TO ROLE r",
    "GRANT EXECUTE TASK ON ACCOUNT TO ROLE r",
  );
  await expectRefused("GRANT MANAGE ATTACHED TABLES ON WAREHOUSE w TO ROLE r", /Invalid object type/);
  await expectRefused("GRANT OWNERSHIP ON WAREHOUSE i TO ROLE r", "003036");
  await run(
    "GRANT OWNERSHIP ON WAREHOUSE i TO ROLE r COPY CURRENT GRANTS",
    "ALTER ROLE r RENAME TO q",
    "USE ROLE q",
  );
  expect(await column("SHOW GRANTS TO ROLE q", "privilege")).toEqual([
    "EXECUTE TASK",
    "OWNERSHIP",
    "MANAGE ATTACHED TABLES",
  ]);
  expect(await query("SHOW GRANTS OF ROLE q")).toMatchObject([{ role: "Q", grantee_name: "ACCOUNTADMIN" }]);
  expect(await column("SHOW ROLES LIKE 'q'", "is_current")).toEqual(["Y"]);
  await run("USE ROLE ACCOUNTADMIN", "DROP ROLE IF EXISTS q");
  expect(await column("SHOW GRANTS ON WAREHOUSE i", "grantee_name")).toEqual(["ACCOUNTADMIN"]);
});

it("reads back policies and tags, on a warehouse", async () => {
  const { mock, run, query, expectRefused } = await inSchema();
  const policies =
    "SELECT * FROM TABLE(d.INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => 'd.s.u', REF_ENTITY_DOMAIN => 'TABLE'))";
  await run(
    "CREATE MASKING POLICY m AS (v VARCHAR) RETURNS VARCHAR -> '*'",
    "CREATE ROW ACCESS POLICY r AS (id INT) RETURNS BOOLEAN -> id > 0",
    "CREATE TAG g",
    "CREATE TABLE u (id INT, name VARCHAR WITH MASKING POLICY m WITH TAG (g = 'own')) WITH ROW ACCESS POLICY r ON (id) WITH TAG (g = 'all')",
  );
  expect(await query(policies)).toMatchObject([
    { POLICY_KIND: "MASKING_POLICY", REF_COLUMN_NAME: "NAME" },
    { POLICY_KIND: "ROW_ACCESS_POLICY", REF_ARG_COLUMN_NAMES: '[ "ID" ]' },
  ]);
  expect(
    await query("SELECT * FROM TABLE(d.INFORMATION_SCHEMA.TAG_REFERENCES_ALL_COLUMNS('d.s.u', 'table'))"),
  ).toMatchObject([
    { COLUMN_NAME: "ID", LEVEL: "TABLE", TAG_VALUE: "all" },
    { COLUMN_NAME: "NAME", LEVEL: "COLUMN", TAG_VALUE: "own" },
  ]);
  await (await connect(mock)).expectRefused(policies, "000606");
  await expectRefused("ALTER TABLE u ADD ROW ACCESS POLICY r ON (id)", "003549");
  await expectRefused("DROP MASKING POLICY m", "003531");
  await run("CREATE OR REPLACE TABLE u (id INT)", "DROP MASKING POLICY m");
  expect(await query(policies)).toEqual([]);
});

it("holds a lifecycle policy to its tier", async () => {
  const { run, row, expectRefused } = await inSchema();
  await run(
    "CREATE STORAGE LIFECYCLE POLICY p AS (id INT) RETURNS BOOLEAN -> id < 0 ARCHIVE_TIER = COOL ARCHIVE_FOR_DAYS = 90",
    "ALTER TABLE t ADD STORAGE LIFECYCLE POLICY p ON (id)",
  );
  await expectRefused("ALTER STORAGE LIFECYCLE POLICY p SET ARCHIVE_FOR_DAYS = 89", "001422");
  await expectRefused("ALTER STORAGE LIFECYCLE POLICY p SET ARCHIVE_TIER = COLD", /cannot be changed/);
  await expectRefused("ALTER TABLE t DROP COLUMN id", /policy/);
  await run("ALTER STORAGE LIFECYCLE POLICY p UNSET ARCHIVE_FOR_DAYS");
  expect(await row("DESC STORAGE LIFECYCLE POLICY p")).toMatchObject({
    body: "id < 0",
    archive_for_days: null,
    archive_tier: "COOL",
  });
});

it("replaces a monitor's triggers as a whole", async () => {
  const { run, row, expectRefused } = await inSchema();
  await run(
    "CREATE RESOURCE MONITOR m WITH CREDIT_QUOTA = 10 TRIGGERS ON 90 PERCENT DO SUSPEND",
    "ALTER WAREHOUSE w SET RESOURCE_MONITOR = m",
    "ALTER RESOURCE MONITOR m TRIGGERS ON 50 PERCENT DO NOTIFY ON 75 PERCENT DO NOTIFY",
  );
  expect(await row("SHOW RESOURCE MONITORS")).toMatchObject({
    credit_quota: "10.00",
    level: "WAREHOUSE",
    notify_at: "50%,75%",
    suspend_at: null,
  });
  await expectRefused("ALTER RESOURCE MONITOR m SET NOTIFY_USERS = (nobody)", "090268");
  await expectRefused("ALTER RESOURCE MONITOR m SET FREQUENCY = DAILY", /together/);
});

it("keeps a database in one replication group", async () => {
  const { run, row, column, expectRefused } = await inSchema();
  const group = (name) =>
    `CREATE REPLICATION GROUP ${name} OBJECT_TYPES = WAREHOUSES, DATABASES ALLOWED_DATABASES = d ALLOWED_ACCOUNTS = org.far REPLICATION_SCHEDULE = '10 MINUTE'`;
  await run(group("g"), "CREATE DATABASE e", "ALTER REPLICATION GROUP g ADD e TO ALLOWED_DATABASES");
  await expectRefused(group("h"), /already belongs/);
  expect(await row("SHOW REPLICATION GROUPS")).toMatchObject({
    object_types: "DATABASES, WAREHOUSES",
    is_primary: "true",
    replication_schedule: "10 MINUTE",
  });
  expect(await column("SHOW DATABASES IN REPLICATION GROUP g")).toEqual(["D", "E"]);
});

it("tells other tools about the session's roles, and lists nothing of the kinds that it lacks", async () => {
  const { run, query, expectRefused } = await inSchema();
  await run("CREATE ROLE held", "CREATE ROLE other", "GRANT ROLE held TO ROLE ACCOUNTADMIN");
  await run("USE SECONDARY ROLES ALL");
  const [row] = await query(
    "SELECT IS_ROLE_IN_SESSION('HELD') AS held, IS_ROLE_IN_SESSION('OTHER') AS other, CURRENT_AVAILABLE_ROLES() AS roles",
  );
  expect(row).toMatchObject({ HELD: true, OTHER: false });
  expect(JSON.parse(row.ROLES)).toContain("HELD");
  expect(await query("SHOW EVENT TABLES IN SCHEMA d.s")).toEqual([]);
  await expectRefused("SHOW EVENT TABLES IN SCHEMA d.missing", "002043");
});
