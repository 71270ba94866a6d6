import { describe, expect, it } from "vitest";
import { dynamicTable, inSchema, MINUTE } from "./client";

describe("tables", () => {
  it("changes columns within Snowflake's limits", async () => {
    const { run, query, row, expectRefused } = await inSchema();
    await run(
      "ALTER TABLE t RENAME COLUMN region TO area",
      "ALTER TABLE t CLUSTER BY (AREA)",
      "ALTER TABLE t DROP COLUMN paid",
      "ALTER TABLE t ALTER COLUMN area SET DATA TYPE VARCHAR(20), COLUMN id DROP NOT NULL",
      "ALTER TABLE t ADD COLUMN note STRING DEFAULT 'a' COMMENT 'c'",
    );
    await expectRefused("ALTER TABLE t ALTER COLUMN area SET DATA TYPE VARCHAR(5)", "040050");
    await expectRefused("ALTER TABLE t ALTER COLUMN id SET DATA TYPE NUMBER(38,2)", "040052");
    await expectRefused("ALTER TABLE t ALTER COLUMN id SET DATA TYPE DATE", "002108");
    await expectRefused("ALTER TABLE t DROP COLUMN area", /clustering/);
    expect(await query("DESC TABLE t")).toMatchObject([
      { name: "ID", type: "NUMBER(38,0)", "null?": "Y", comment: null },
      { name: "AREA", type: "VARCHAR(20)" },
      { name: "NOTE", type: "VARCHAR(16777216)", default: "'a'", comment: "c" },
    ]);
    expect(await row("SHOW TABLES")).toMatchObject({ cluster_by: "LINEAR(AREA)" });
    expect(await row("SHOW COLUMNS IN SCHEMA d.s")).toMatchObject({
      data_type: '{"type":"FIXED","precision":38,"scale":0,"nullable":true}',
    });
  });

  it("inherits retention and follows a renamed parent", async () => {
    const { run, row, expectRefused } = await inSchema();
    await run("ALTER DATABASE d SET DATA_RETENTION_TIME_IN_DAYS = 7", "ALTER DATABASE d RENAME TO e");
    expect(await row("SHOW TABLES IN DATABASE e")).toMatchObject({ database_name: "E", retention_time: "7" });
    expect(await row("SHOW PARAMETERS LIKE 'DATA_RET%' IN TABLE e.s.t")).toMatchObject({ level: "DATABASE" });
    await expectRefused("SHOW TABLES IN SCHEMA d.s", "002043");
  });

  it("keeps kinds apart", async () => {
    const { run, expectRefused } = await inSchema();
    await run(dynamicTable("a", "1 hour"));
    await expectRefused("CREATE OR REPLACE VIEW a AS SELECT 1 x", "001998");
    await expectRefused("DROP DYNAMIC TABLE t", "002203");
    await expectRefused("ALTER TABLE t RENAME TO a", "002002");
  });

  it("takes the columns of a query, and leaves the old object when a replacement fails", async () => {
    const { run, column, expectRefused } = await inSchema();
    await run(`CREATE VIEW v AS WITH c AS (SELECT * EXCLUDE paid FROM t)
      SELECT c.*, DATEADD(day, 1, CURRENT_DATE) soon, u.paid::FLOAT AS "x y" FROM c LEFT JOIN d.s.t u ON c.id = u.id`);
    await expectRefused("CREATE OR REPLACE VIEW v AS SELECT SUM(nope) AS n FROM t", "000904");
    await expectRefused(
      "CREATE OR REPLACE VIEW v AS SELECT id FROM t WHERE id IN (SELECT 1 FROM nope)",
      "002003",
    );
    expect(await column("DESC VIEW v")).toEqual(["ID", "REGION", "SOON", "x y"]);
  });

  it("manages search optimization", async () => {
    const { run, query } = await inSchema();
    await run(
      "ALTER TABLE t ADD SEARCH OPTIMIZATION ON EQUALITY(id, paid), FULL_TEXT(region)",
      "ALTER TABLE t DROP SEARCH OPTIMIZATION ON EQUALITY(paid)",
    );
    expect(await query("DESCRIBE SEARCH OPTIMIZATION ON t")).toMatchObject([
      { expression_id: 1, method: "EQUALITY", target: "ID" },
      { expression_id: 3, method: "FULL_TEXT DEFAULT_ANALYZER", target: "REGION" },
    ]);
  });
});

describe("dynamic tables", () => {
  it("rewrites the lag and the statement", async () => {
    const { run, row, expectRefused } = await inSchema();
    await run(dynamicTable("a", "90 seconds"));
    expect(await row("SHOW DYNAMIC TABLES")).toMatchObject({
      rows: 2,
      target_lag: "1 minute, 30 seconds",
      refresh_mode: "ADAPTIVE",
      configured_refresh_mode: "AUTO",
      text: expect.stringMatching(
        /lag = .* refresh_mode = 'AUTO' initialize = 'ON_CREATE' warehouse = W AS SELECT \* FROM t$/,
      ),
    });
    await expectRefused(dynamicTable("b", "59 seconds"), "002755");
    await expectRefused("ALTER DYNAMIC TABLE a SET REFRESH_MODE = FULL", "001420");
  });

  it("holds lags in order along a chain, in both directions", async () => {
    const { run, expectRefused } = await inSchema();
    await run(
      dynamicTable("a", "5 minutes"),
      dynamicTable("b", "DOWNSTREAM", "a"),
      dynamicTable("c", "5 minutes", "b"),
    );
    await expectRefused(dynamicTable("e", "1 minute", "a"), /target lag/);
    await expectRefused("ALTER DYNAMIC TABLE c SET TARGET_LAG = '1 minute'", /target lag/);
    await expectRefused("ALTER DYNAMIC TABLE a SET TARGET_LAG = '1 hour'", /target lag/);
  });

  it("cascades a suspension, and resumes all but what a user suspended", async () => {
    const { run, column, expectRefused } = await inSchema();
    await run(
      dynamicTable("a", "1 hour"),
      dynamicTable("b", "1 hour", "a"),
      dynamicTable("c", "1 hour", "a"),
    );
    await run("ALTER DYNAMIC TABLE c SUSPEND", "ALTER DYNAMIC TABLE a SUSPEND");
    expect(await column("SHOW DYNAMIC TABLES", "scheduling_state")).toEqual([
      "SUSPENDED",
      "SUSPENDED",
      "SUSPENDED",
    ]);
    await expectRefused("ALTER DYNAMIC TABLE b RESUME", /before its source/);
    await run("ALTER DYNAMIC TABLE a RESUME");
    expect(await column("SHOW DYNAMIC TABLES", "scheduling_state")).toEqual([
      "ACTIVE",
      "ACTIVE",
      "SUSPENDED",
    ]);
  });

  it("refreshes on the clock, and suspends itself after five failures", async () => {
    const { mock, run, row, expectRefused } = await inSchema();
    await run(dynamicTable("a", "1 minute", "t", "INITIALIZE = ON_SCHEDULE"));
    await expectRefused("SELECT * FROM a", "002741");
    await mock.advance(2 * MINUTE);
    await run("DROP TABLE t");
    await mock.advance(10 * MINUTE);
    expect(await row("SHOW DYNAMIC TABLES")).toMatchObject({ rows: 2, scheduling_state: "SUSPENDED" });
    expect(mock.history.filter(({ state }) => state === "FAILED")).toHaveLength(5);
  });
});

describe("interactive tables and materialized views", () => {
  it("tells static from auto-refresh", async () => {
    const { run, query, expectRefused } = await inSchema();
    await run(
      "CREATE INTERACTIVE TABLE a CLUSTER BY (id, region) TARGET_LAG = '60 seconds' WAREHOUSE = w INITIALIZATION_WAREHOUSE = w AS SELECT * FROM t",
      "CREATE INTERACTIVE TABLE b (id INT) CLUSTER BY (id)",
      "INSERT OVERWRITE INTO b SELECT id FROM t",
      "COMMENT ON TABLE b IS 'c'",
      "ALTER INTERACTIVE TABLE a REFRESH",
    );
    expect(await query("SHOW INTERACTIVE TABLES")).toMatchObject([
      {
        cluster_by: "(id, region)",
        target_lag: "1 minute",
        refresh_warehouse: "W",
        text: expect.stringContaining("dynamic table"),
      },
      { rows: 2, comment: "c", target_lag: null, text: null, scheduling_state: null },
    ]);
    await expectRefused("ALTER INTERACTIVE TABLE b SET TARGET_LAG = '1 hour'", "001420");
    await expectRefused("ALTER INTERACTIVE TABLE a UNSET TARGET_LAG", "001422");
    await expectRefused("ALTER INTERACTIVE TABLE a CLUSTER BY (id)", "001003");
    await expectRefused("DELETE FROM b", /not allowed/);
    await expectRefused(dynamicTable("c", "1 hour", "b"), /interactive/);
    await expectRefused("CREATE MATERIALIZED VIEW m AS SELECT id FROM b", /standard materialized/);
  });

  it.each([
    ["ALTER TABLE t ADD COLUMN x INT", "false"],
    ["ALTER TABLE t DROP COLUMN paid", "true"],
    ["ALTER TABLE t RENAME TO u", "true"],
    ["CREATE OR REPLACE TABLE t (id INT)", "true"],
    ["ALTER MATERIALIZED VIEW m SUSPEND", "true"],
  ])("after %s a view's invalid is %s", async (change, invalid) => {
    const { run, row } = await inSchema();
    await run("CREATE MATERIALIZED VIEW m AS SELECT id FROM t", change);
    expect(await row("SHOW MATERIALIZED VIEWS")).toMatchObject({ invalid });
  });
});

describe("hybrid tables", () => {
  it("builds one index at a time, and lists keys and checks", async () => {
    const { run, query, row, column, expectRefused } = await inSchema();
    await run(
      "CREATE OR REPLACE HYBRID TABLE p (id INT PRIMARY KEY, tier VARCHAR, CONSTRAINT known CHECK (tier IN ('A','B')))",
      "CREATE HYBRID TABLE c (id INT, p INT NOT NULL DEFAULT 0, PRIMARY KEY (id), INDEX by_p (p) INCLUDE (id))",
      "ALTER TABLE c ADD CONSTRAINT fk FOREIGN KEY (p) REFERENCES p(id)",
    );
    await expectRefused("CREATE INDEX both ON c (p, id)", /being built/);
    expect(await query("SHOW INDEXES IN TABLE c")).toMatchObject([
      { name: "BY_P", columns: "[P]", included_columns: "[ID]", status: "ACTIVE" },
      { name: "FK", status: "BUILD IN PROGRESS" },
      { name: "SYS_INDEX_C_PRIMARY", is_unique: "Y" },
    ]);
    expect(await row("SHOW IMPORTED KEYS IN SCHEMA d.s")).toMatchObject({
      fk_name: "FK",
      pk_table_name: "P",
      pk_column_name: "ID",
    });
    expect(await column("SHOW PRIMARY KEYS IN SCHEMA d.s", "table_name")).toEqual(["C", "P"]);
    expect(
      await column(
        "SELECT * FROM d.information_schema.check_constraints WHERE constraint_table = 'P'",
        "CHECK_CLAUSE",
      ),
    ).toEqual(["tier IN ('A','B')"]);
    await expectRefused("DROP TABLE p", /foreign key/);
    await expectRefused("ALTER TABLE c CLUSTER BY (id)", "391407");
    await expectRefused("CREATE HYBRID TABLE n (id INT)", /primary key/);
    await run("ALTER TABLE c DROP CONSTRAINT fk", "DROP INDEX d.s.c.by_p", "DROP TABLE p");
    expect(await column("SHOW INDEXES IN SCHEMA d.s")).toEqual(["SYS_INDEX_C_PRIMARY"]);
  });
});

describe("listings", () => {
  it("pages past 10,000 rows, and fails or cuts off without paging", async () => {
    const { mock, column, expectRefused } = await inSchema();
    for (let n = 10_000; n < 20_001; n++)
      await mock.execute(`CREATE MATERIALIZED VIEW d.s.v${n} AS SELECT id FROM t`);
    await expectRefused("SHOW VIEWS IN SCHEMA d.s", "090153");
    expect(await mock.execute("SHOW MATERIALIZED VIEWS IN ACCOUNT")).toHaveLength(10_000);
    expect(await column("SHOW VIEWS IN SCHEMA d.s LIMIT 10000 FROM 'V19998'")).toEqual(["V19999", "V20000"]);
  });

  it("takes a thousand columns and a query of a megabyte", async () => {
    const { run, column } = await inSchema();
    const items = Array.from({ length: 1000 }, (_, n) => `id${" + paid".repeat(150)} AS c${n}`);
    await run(`CREATE VIEW v AS SELECT ${items.join(", ")} FROM t`);
    expect(await column("DESC VIEW v")).toHaveLength(1000);
  });

  it("matches LIKE as Snowflake does, and omits or adds columns on request", async () => {
    const { run, column, row } = await inSchema({
      quirks: { omitColumns: { TABLES: ["rows"] }, extraColumns: ["new"] },
    });
    await run("CREATE TABLE a_b (x INT)", "CREATE TABLE axb (x INT)", "CREATE STAGE files URL = 's3://x'");
    expect(await column("SHOW TABLES LIKE 'a_b'")).toEqual(["AXB", "A_B"]);
    expect(await column(String.raw`SHOW TABLES LIKE 'a\\_b'`)).toEqual(["A_B"]);
    expect(await row("SHOW TABLES")).not.toHaveProperty("rows");
    expect(await row("SHOW STAGES IN DATABASE d")).toMatchObject({ name: "FILES", new: null });
  });
});

it("clones a database with its jobs stopped and its unqualified names moved", async () => {
  const { run, query, column, expectRefused } = await inSchema();
  await run(
    dynamicTable("near", "1 hour"),
    dynamicTable("far", "1 hour", "d.s.t"),
    "CREATE HYBRID TABLE h (id INT PRIMARY KEY)",
    "CREATE INTERACTIVE TABLE i (id INT) CLUSTER BY (id)",
    "CREATE TASK a SCHEDULE = '1 M' AS SELECT 1",
    "CREATE TASK b AFTER a AS SELECT 1",
    "ALTER TASK a RESUME",
  );
  await expectRefused("CREATE SCHEMA d.copy CLONE d.s", "391411");
  await run("CREATE DATABASE e CLONE d", "USE SCHEMA e.s");
  expect(await column("SHOW TABLES")).toEqual(["FAR", "H", "NEAR", "T"]);
  expect(await query("SHOW TASKS")).toMatchObject([
    { state: "suspended" },
    { predecessors: '[\n  "E.S.A"\n]' },
  ]);
  await run("TRUNCATE TABLE t", "ALTER DYNAMIC TABLE near REFRESH", "ALTER DYNAMIC TABLE far REFRESH");
  expect(await query("SHOW DYNAMIC TABLES")).toMatchObject([
    { rows: 2, is_clone: "true" },
    { rows: 0, scheduling_state: "SUSPENDED" },
  ]);
});
