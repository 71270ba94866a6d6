import { describe, expect, it } from "vitest";
import { connect, dynamicTable, HOUR, inSchema, newMock } from "./client";

const SETUP = [
  "CREATE WAREHOUSE w",
  "CREATE INTERACTIVE WAREHOUSE i",
  "CREATE DATABASE d",
  "CREATE SCHEMA s",
  "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR) CHANGE_TRACKING = TRUE",
  "CREATE TABLE untracked (id INT)",
  "CREATE VIEW v AS SELECT * FROM t",
  dynamicTable("dt", "1 hour"),
  "CREATE TASK k WAREHOUSE = w SCHEDULE = '1 HOUR' AS SELECT 1",
  "CREATE MASKING POLICY m AS (v VARCHAR) RETURNS VARCHAR -> '*'",
  "CREATE TAG g",
  "CREATE NOTIFICATION INTEGRATION n TYPE = EMAIL ENABLED = TRUE",
  "CREATE RESOURCE MONITOR rm",
  "CREATE USER u",
  "CREATE ROLE other",
  "CREATE ROLE r",
];

async function prepare(mock, grants) {
  await mock.reset();
  for (const sql of [...SETUP, ...grants.map((grant) => `GRANT ${grant} TO ROLE r`)]) await mock.execute(sql);
  return (sql) => mock.execute(sql, { role: "r" });
}

const DATABASE = "USAGE ON DATABASE d";
const SCHEMA = [DATABASE, "USAGE ON SCHEMA d.s"];
const creating = (kind) => [DATABASE, `CREATE ${kind} ON SCHEMA d.s`];
const WAREHOUSE = "USAGE ON WAREHOUSE w";
const READ = "SELECT ON TABLE t";
const OWN = "OWNERSHIP ON TABLE t";
const REFRESHES = "TARGET_LAG = '1 hour' WAREHOUSE = w";

/** Each statement, with the least that lets a role run it. */
const REQUIREMENTS: [string, string[]][] = [
  ["CREATE DATABASE x", ["CREATE DATABASE ON ACCOUNT"]],
  ["CREATE INTERACTIVE WAREHOUSE x FALLBACK_WAREHOUSE = w", ["CREATE WAREHOUSE ON ACCOUNT", WAREHOUSE]],
  ["CREATE NOTIFICATION INTEGRATION x TYPE = EMAIL", ["CREATE NOTIFICATION INTEGRATION ON ACCOUNT"]],
  ["CREATE SCHEMA d.x", ["CREATE SCHEMA ON DATABASE d"]],
  ["CREATE SCHEMA d.x CLONE d.s", ["CREATE SCHEMA ON DATABASE d", "USAGE ON SCHEMA d.s"]],
  ["CREATE DATABASE ROLE d.x", ["CREATE DATABASE ROLE ON DATABASE d"]],
  ["CREATE TABLE d.s.x (id INT REFERENCES d.s.t (id))", [...creating("TABLE"), "REFERENCES ON TABLE t"]],
  ["CREATE OR REPLACE TABLE d.s.t (id INT)", [...creating("TABLE"), OWN]],
  ["CREATE HYBRID TABLE d.s.x (id INT PRIMARY KEY)", creating("HYBRID TABLE")],
  [
    "CREATE INTERACTIVE TABLE d.s.x CLUSTER BY (id) AS SELECT * FROM d.s.t",
    [...creating("INTERACTIVE TABLE"), READ],
  ],
  ["CREATE VIEW d.s.x AS SELECT * FROM v", [...creating("VIEW"), "SELECT ON VIEW v"]],
  [
    `CREATE DYNAMIC TABLE d.s.x ${REFRESHES} AS SELECT * FROM t`,
    [...creating("DYNAMIC TABLE"), READ, WAREHOUSE],
  ],
  [
    `CREATE DYNAMIC TABLE d.s.x ${REFRESHES} AS SELECT * FROM dt`,
    [...creating("DYNAMIC TABLE"), "SELECT ON DYNAMIC TABLE dt", "OPERATE ON DYNAMIC TABLE dt", WAREHOUSE],
  ],
  [
    `CREATE DYNAMIC TABLE d.s.x ${REFRESHES} EXECUTE AS USER u AS SELECT * FROM t`,
    [...creating("DYNAMIC TABLE"), READ, WAREHOUSE, "IMPERSONATE ON USER u"],
  ],
  ["CREATE STREAM d.s.x ON TABLE d.s.untracked", [...creating("STREAM"), "OWNERSHIP ON TABLE untracked"]],
  ["CREATE TASK d.s.x AS SELECT 1", [...creating("TASK"), "EXECUTE MANAGED TASK ON ACCOUNT"]],
  [
    "CREATE ALERT d.s.x WAREHOUSE = w IF (EXISTS (SELECT 1)) THEN SELECT 1",
    [...creating("ALERT"), WAREHOUSE, "EXECUTE ALERT ON ACCOUNT"],
  ],
  ["CREATE AGENT d.s.x", creating("AGENT")],
  ["ALTER TASK d.s.k RESUME", [...SCHEMA, "OWNERSHIP ON TASK k", "EXECUTE TASK ON ACCOUNT", WAREHOUSE]],
  ["ALTER TASK d.s.k RESUME", [...SCHEMA, "OPERATE ON TASK k"]],
  ["ALTER WAREHOUSE w SUSPEND", ["OPERATE ON WAREHOUSE w"]],
  ["ALTER WAREHOUSE w SET WAREHOUSE_SIZE = SMALL", ["MANAGE WAREHOUSES ON ACCOUNT"]],
  ["ALTER WAREHOUSE i ADD TABLES (d.s.t)", [...SCHEMA, READ, "MANAGE ATTACHED TABLES ON WAREHOUSE i"]],
  ["ALTER SCHEMA d.s SET COMMENT = 'x'", [DATABASE, "MODIFY ON SCHEMA d.s"]],
  ["ALTER DYNAMIC TABLE d.s.dt SET TARGET_LAG = '2 hours'", [...SCHEMA, "OPERATE ON DYNAMIC TABLE dt"]],
  ["ALTER TABLE d.s.t RENAME TO d.s.x", [...creating("TABLE"), OWN]],
  ["ALTER TABLE d.s.t ADD SEARCH OPTIMIZATION", [DATABASE, "ADD SEARCH OPTIMIZATION ON SCHEMA d.s", OWN]],
  [
    "ALTER TABLE d.s.t MODIFY COLUMN name SET MASKING POLICY d.s.m",
    [...SCHEMA, OWN, "APPLY ON MASKING POLICY m"],
  ],
  [
    "ALTER TABLE d.s.t MODIFY COLUMN name SET MASKING POLICY d.s.m",
    [...SCHEMA, "APPLY MASKING POLICY ON ACCOUNT"],
  ],
  ["ALTER TABLE d.s.t SET TAG d.s.g = 'x'", [...SCHEMA, OWN, "APPLY ON TAG g"]],
  ["DROP TABLE d.s.t", [...SCHEMA, OWN]],
  ["SELECT * FROM d.s.v", [...SCHEMA, "SELECT ON VIEW v"]],
  ["SELECT * FROM d.s.t", [DATABASE, "INHERITED SELECT ON ALL TABLES IN SCHEMA d.s"]],
  ["INSERT OVERWRITE INTO d.s.t VALUES (1, 'a')", [...SCHEMA, "INSERT ON TABLE t", "DELETE ON TABLE t"]],
  ["TRUNCATE TABLE d.s.t", [...SCHEMA, "TRUNCATE ON TABLE t"]],
  ["CALL SYSTEM$SEND_EMAIL('n', 'a@example.com', 's', 'b')", ["USAGE ON INTEGRATION n"]],
  [
    "CREATE VIEW d.s.x AS SELECT * FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY",
    [...creating("VIEW"), "IMPORTED PRIVILEGES ON DATABASE snowflake"],
  ],
  [
    "CREATE VIEW d.s.x AS SELECT * FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY",
    [...creating("VIEW"), "DATABASE ROLE snowflake.governance_viewer"],
  ],
  ["GRANT SELECT ON TABLE d.s.t TO ROLE other", [...SCHEMA, OWN]],
  ["GRANT SELECT ON FUTURE TABLES IN SCHEMA d.s TO ROLE other", ["MANAGE GRANTS ON ACCOUNT"]],
  ["GRANT ROLE other TO USER u", ["OWNERSHIP ON ROLE other"]],
];

it.each(REQUIREMENTS)("%s takes %j, and no less", async (sql, grants) => {
  const mock = await newMock();
  await (
    await prepare(mock, grants)
  )(sql);
  for (const missing of grants) {
    const asRole = await prepare(
      mock,
      grants.filter((grant) => grant !== missing),
    );
    await expect(asRole(sql), missing).rejects.toMatchObject({
      code: expect.stringMatching(/^(003001|002003|002043|003041)$/),
    });
  }
});

it.each([
  ["ALTER WAREHOUSE w SET AUTO_SUSPEND = 60", ["USAGE, OPERATE ON WAREHOUSE w"]],
  ["ALTER WAREHOUSE w RENAME TO x", ["ALL ON WAREHOUSE w"]],
  ["ALTER WAREHOUSE w SET RESOURCE_MONITOR = rm", ["OWNERSHIP ON WAREHOUSE w", "ALL ON RESOURCE MONITOR rm"]],
  ["CREATE RESOURCE MONITOR x", ["ALL ON ACCOUNT"]],
  ["ALTER ACCOUNT SET TIMEZONE = 'UTC'", ["ALL ON ACCOUNT"]],
  ["ALTER DYNAMIC TABLE d.s.dt SET COMMENT = 'x'", [...SCHEMA, "ALL ON DYNAMIC TABLE dt"]],
  ["COMMENT ON TABLE d.s.t IS 'x'", [...SCHEMA, "ALL ON TABLE t"]],
  ["SELECT * FROM d.s.t", ["MANAGE GRANTS ON ACCOUNT", READ]],
  ["CREATE INTERACTIVE TABLE d.s.x (id INT) CLUSTER BY (id)", creating("TABLE")],
  ["GRANT SELECT ON TABLE d.s.t TO ROLE other", [...SCHEMA, READ]],
  ["GRANT SELECT ON FUTURE TABLES IN SCHEMA d.s TO ROLE other", [DATABASE, "OWNERSHIP ON SCHEMA d.s"]],
  ["GRANT OWNERSHIP ON TABLE d.s.t TO ROLE other", [...SCHEMA, OWN]],
  ["GRANT EXECUTE TASK ON ACCOUNT TO ROLE other", ["MANAGE GRANTS ON ACCOUNT"]],
])("%s is refused with only %j", async (sql, grants) => {
  const asRole = await prepare(await newMock(), grants);
  await expect(asRole(sql)).rejects.toMatchObject({ code: "003001", sqlState: "42501" });
});

describe("what a role sees", () => {
  it("is only what it has a privilege on, or everything with MANAGE GRANTS", async () => {
    const mock = await newMock();
    const asRole = await prepare(mock, [...SCHEMA, READ, "SELECT ON DYNAMIC TABLE dt"]);
    const names = async (what, run = asRole) => (await run(`SHOW ${what}`)).map(({ name }) => name);
    expect(await names("OBJECTS IN ACCOUNT")).toEqual(["DT", "T"]);
    expect(await names("SCHEMAS IN DATABASE d")).toEqual(["INFORMATION_SCHEMA", "S"]);
    expect(await names("ROLES")).toEqual(["PUBLIC", "R"]);
    for (const what of [
      "WAREHOUSES",
      "TASKS IN ACCOUNT",
      "TAGS IN ACCOUNT",
      "INTEGRATIONS",
      "RESOURCE MONITORS",
    ])
      expect(await names(what)).toEqual([]);
    expect(await asRole("SHOW DYNAMIC TABLES IN SCHEMA d.s")).toMatchObject([{ text: "", warehouse: "" }]);
    expect(await asRole("SHOW USERS LIKE 'u'")).toMatchObject([{ name: "U", owner: null }]);
    await expect(asRole("SHOW TABLES IN SCHEMA d.public")).rejects.toMatchObject({ code: "002043" });
    expect(await names("VIEWS IN ACCOUNT", (sql) => mock.execute(sql, { role: "securityadmin" }))).toEqual([
      "V",
    ]);
  });

  it("does not stop it from dropping, with its schema, a table that it cannot see", async () => {
    const mock = await newMock();
    const asRole = await prepare(mock, [DATABASE, "OWNERSHIP ON SCHEMA d.s"]);
    expect(await asRole("DROP TABLE IF EXISTS d.s.t")).toMatchObject([
      { status: expect.stringContaining("already dropped") },
    ]);
    await expect(asRole("CREATE TABLE IF NOT EXISTS d.s.t (id INT)")).rejects.toMatchObject({
      code: "003041",
    });
    await asRole("DROP SCHEMA d.s");
    expect(await mock.execute("SHOW TABLES IN ACCOUNT")).toEqual([]);
  });

  it("leaves out of POLICY_REFERENCES what it may not apply, though DESCRIBE and GET_DDL tell", async () => {
    const mock = await newMock();
    const asRole = await prepare(mock, [...SCHEMA, OWN]);
    const references =
      "SELECT policy_name FROM TABLE(d.INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => 'd.s.t', REF_ENTITY_DOMAIN => 'table'))";
    expect(await asRole(references)).toEqual([]);
    await mock.execute("ALTER TABLE t MODIFY COLUMN name SET MASKING POLICY m");
    await expect(asRole(references)).rejects.toMatchObject({ code: "003001" });
    await mock.execute("CREATE ROW ACCESS POLICY p AS (id INT) RETURNS BOOLEAN -> TRUE");
    await mock.execute("ALTER TABLE t ADD ROW ACCESS POLICY p ON (id)");
    await mock.execute("GRANT APPLY ON ROW ACCESS POLICY p TO ROLE r");
    expect(await asRole(references)).toEqual([{ POLICY_NAME: "P" }]);
    expect(await asRole("DESCRIBE TABLE d.s.t")).toMatchObject([
      { "policy name": null },
      { "policy name": "D.S.M" },
    ]);
    const [{ DDL }] = await asRole("SELECT GET_DDL('table', 'd.s.t') AS ddl");
    expect(DDL).toMatch(
      /NAME VARCHAR\(\d+\) WITH MASKING POLICY D.S.M[^]*WITH ROW ACCESS POLICY D.S.P ON \(ID\)/,
    );
    await expect(asRole("ALTER TABLE d.s.t MODIFY COLUMN name UNSET MASKING POLICY")).rejects.toMatchObject({
      code: "003001",
    });
  });
});

describe("roles", () => {
  it("pass privileges up from PUBLIC, granted roles and database roles", async () => {
    const mock = await newMock();
    const asRole = await prepare(mock, ["ROLE other"]);
    for (const sql of [
      "CREATE DATABASE ROLE reader",
      `GRANT ${READ} TO DATABASE ROLE reader`,
      "GRANT DATABASE ROLE reader TO ROLE other",
      "GRANT USAGE ON SCHEMA s TO ROLE public",
    ])
      await mock.execute(sql);
    expect(await asRole("SHOW TABLES IN SCHEMA d.s")).toMatchObject([{ name: "T" }]);
    expect((await mock.execute("SHOW GRANTS ON TABLE t"))[1]).toMatchObject({
      granted_to: "DATABASE_ROLE",
      grantee_name: "READER",
    });
    await expect(mock.execute(`GRANT ${WAREHOUSE} TO DATABASE ROLE reader`)).rejects.toThrow(
      /in its database/,
    );
    await mock.execute("DROP DATABASE ROLE reader");
    expect(await asRole("SHOW DATABASES")).toEqual([]);
  });

  it("of a login must exist, and its secondary ones count for all but CREATE", async () => {
    const { mock, run } = await inSchema();
    await run(
      "CREATE ROLE first",
      "CREATE ROLE second",
      "CREATE USER u DEFAULT_ROLE = first",
      "GRANT ROLE second TO USER u",
    );
    await run("GRANT ALL ON DATABASE d TO ROLE second", "GRANT OPERATE ON WAREHOUSE w TO ROLE second");
    await expect(connect(mock, { role: "nobody" })).rejects.toMatchObject({ code: "390189" });
    const user = await connect(mock, { username: "u", warehouse: "w" });
    expect(await user.row("SELECT CURRENT_ROLE() AS r, CURRENT_WAREHOUSE() AS w")).toEqual({
      R: "FIRST",
      W: null,
    });
    await user.run("ALTER WAREHOUSE w SUSPEND");
    await user.expectRefused("CREATE SCHEMA d.x", "003001");
    await user.run("USE SECONDARY ROLES NONE");
    await user.expectRefused("ALTER WAREHOUSE w RESUME", "002003");
  });
});

describe("grants", () => {
  it("in a managed access schema are for its owner to make, future ones too", async () => {
    const mock = await newMock();
    const asRole = await prepare(mock, [...SCHEMA, OWN]);
    await mock.execute("ALTER SCHEMA s ENABLE MANAGED ACCESS");
    await expect(asRole("GRANT SELECT ON TABLE d.s.t TO ROLE other")).rejects.toMatchObject({
      code: "003001",
    });
    await mock.execute("GRANT OWNERSHIP ON SCHEMA s TO ROLE r COPY CURRENT GRANTS");
    await asRole("GRANT SELECT ON TABLE d.s.t TO ROLE other");
    await asRole("GRANT SELECT ON FUTURE VIEWS IN SCHEMA d.s TO ROLE other");
  });

  it("passed on with the grant option hold up a REVOKE, unless it cascades", async () => {
    const mock = await newMock();
    const asRole = await prepare(mock, SCHEMA);
    await mock.execute(`GRANT ${READ} TO ROLE r WITH GRANT OPTION`);
    await expect(asRole("GRANT ALL ON TABLE d.s.t TO ROLE other")).rejects.toMatchObject({ code: "003011" });
    await asRole("REVOKE SELECT ON TABLE d.s.t FROM ROLE r");
    expect(await mock.execute("SHOW GRANTS ON TABLE t")).toMatchObject([
      {},
      { grantee_name: "R" },
      { grantee_name: "OTHER", granted_by: "R" },
    ]);
    await expect(mock.execute(`REVOKE ${READ} FROM ROLE r`)).rejects.toMatchObject({ code: "003036" });
    await mock.execute(`REVOKE ${READ} FROM ROLE r CASCADE`);
    expect(await mock.execute("SHOW GRANTS ON TABLE t")).toHaveLength(1);
  });

  it("are listed with where they are inherited from, and as Snowflake names them", async () => {
    const { run, query } = await inSchema();
    await run(
      'CREATE ROLE "my-role"',
      'GRANT INHERITED SELECT ON ALL TABLES IN DATABASE d TO ROLE "my-role"',
    );
    await run(
      'GRANT IMPORTED PRIVILEGES ON DATABASE snowflake TO ROLE "my-role"',
      'REVOKE SELECT ON TABLE t FROM ROLE "my-role"',
    );
    expect(await query("SHOW GRANTS ON TABLE t")).toMatchObject([
      { privilege: "OWNERSHIP", is_inherited: "false" },
      {
        grantee_name: '"my-role"',
        is_inherited: "true",
        inherited_from: "DATABASE",
        inherited_from_database: "D",
      },
    ]);
    expect(await query('SHOW GRANTS TO ROLE "my-role"')).toMatchObject([
      { privilege: "USAGE", granted_on: "APPLICATION", name: "SNOWFLAKE" },
      { privilege: "SELECT", granted_on: "TABLE", name: "" },
    ]);
    await run('REVOKE INHERITED SELECT ON ALL TABLES IN DATABASE d FROM ROLE "my-role"');
    expect(await query("SHOW INHERITED GRANTS IN DATABASE d")).toEqual([]);
  });
});

it("runs tasks, refreshes and views as their owner", async () => {
  const mock = await newMock();
  const asRole = await prepare(mock, [
    DATABASE,
    "ALL ON SCHEMA d.s",
    READ,
    WAREHOUSE,
    "EXECUTE TASK ON ACCOUNT",
  ]);
  await asRole("CREATE TASK d.s.load WAREHOUSE = w SCHEDULE = '1 HOUR' AS INSERT INTO t VALUES (1, 'a')");
  await asRole("ALTER TASK d.s.load RESUME");
  await asRole(`CREATE DYNAMIC TABLE d.s.own ${REFRESHES} AS SELECT * FROM t`);
  await asRole("CREATE VIEW d.s.seen AS SELECT * FROM t");
  await mock.execute(`REVOKE ${READ} FROM ROLE r`);
  await mock.advance(HOUR);
  const states = Object.fromEntries(mock.history.map(({ name, state }) => [name, state]));
  expect(states).toEqual({ DT: "SUCCEEDED", OWN: "FAILED", LOAD: "FAILED" });
  await expect(mock.execute("SELECT * FROM seen")).rejects.toThrow(/Failure during expansion/);
});

it("lets nobody create anything in the SNOWFLAKE database", async () => {
  await (await inSchema()).expectRefused("CREATE SCHEMA snowflake.mine", "003001");
});
