import { describe, expect, it } from "vitest";
import { CLASS_KINDS, NAMED_KINDS, pluralOf, ROUTINE_KINDS } from "../../mock/catalog/kinds";
import { connect, dynamicTable, HOUR, inSchema } from "./client";

describe("a stream", () => {
  it("names its source in every scope, follows a rename, and goes stale on a replacement", async () => {
    const { run, row, query } = await inSchema();
    await run("CREATE STREAM public.changes ON TABLE t APPEND_ONLY = TRUE", "ALTER TABLE t RENAME TO u");
    const listed = { table_name: "D.S.U", source_type: "Table", mode: "APPEND_ONLY", stale: "false" };
    for (const scope of ["SCHEMA d.public", "DATABASE d", "ACCOUNT"])
      expect(await query(`SHOW STREAMS IN ${scope}`)).toMatchObject([listed]);
    expect(await row("SHOW TABLES")).toMatchObject({ change_tracking: "ON" });
    await run("CREATE OR REPLACE TABLE u (id INT) CHANGE_TRACKING = TRUE");
    expect(await row("DESC STREAM public.changes")).toMatchObject({ stale: "true" });
  });

  it("on a view goes stale with a base table, and comes back with it", async () => {
    const { mock, run, row } = await inSchema();
    await run("CREATE VIEW v AS SELECT * FROM t", "CREATE STREAM x ON VIEW v");
    expect(await row("SHOW STREAMS")).toMatchObject({
      table_name: "D.S.V",
      source_type: "View",
      base_tables: "D.S.T",
    });
    await run("DROP TABLE t");
    expect(await row("SHOW STREAMS")).toMatchObject({ stale: "true" });
    await run("UNDROP TABLE t");
    expect(await row("SHOW STREAMS")).toMatchObject({ stale: "false" });
    await mock.advance(15 * 24 * HOUR);
    expect(await row("SHOW STREAMS")).toMatchObject({ stale: "true" });
  });

  it("in a clone follows the cloned table", async () => {
    const { run, row } = await inSchema();
    await run(dynamicTable("dt", "1 hour"), "CREATE STREAM x ON DYNAMIC TABLE dt", "CREATE SCHEMA c CLONE s");
    expect(await row("SHOW STREAMS IN SCHEMA c")).toMatchObject({
      table_name: "D.C.DT",
      source_type: "Dynamic Table",
    });
  });
});

it("creates, lists, renames and drops every kind that it knows only by name", async () => {
  const { mock } = await inSchema();
  for (const kind of [...NAMED_KINDS, ...CLASS_KINDS]) {
    const [defined, signature] = ROUTINE_KINDS.includes(kind) ? ["(a INT)", "(NUMBER)"] : ["", ""];
    const list = () =>
      mock.execute(`SHOW ${CLASS_KINDS.includes(kind) ? kind : pluralOf(kind)} IN SCHEMA d.s`);
    await mock.execute(`CREATE ${kind} d.s.x${defined} SOME = (THING = 1) COMMENT = 'c'`);
    await mock.execute(`ALTER ${kind} d.s.x${signature} RENAME TO d.s.y`);
    expect(await list(), kind).toMatchObject([{ name: "Y", schema_name: "S" }]);
    await mock.execute(`DROP ${kind} d.s.y${signature}`);
    expect(await list(), kind).toEqual([]);
  }
});

it("tells functions of one name apart by their arguments", async () => {
  const { run, column } = await inSchema();
  await run(
    "CREATE FUNCTION f(a INT) RETURNS INT AS 'a'",
    "CREATE FUNCTION f(text STRING) RETURNS INT AS '1'",
  );
  await run(
    "CREATE PROCEDURE p() RETURNS INT LANGUAGE SQL AS BEGIN RETURN 1; END",
    "DROP FUNCTION f(NUMBER)",
  );
  expect(await column("SHOW USER FUNCTIONS", "arguments")).toEqual(["F(VARCHAR)"]);
});

it("lists event, external and Iceberg tables as tables too", async () => {
  const { run, query, column } = await inSchema();
  await run(
    "CREATE EVENT TABLE a",
    "CREATE STAGE files",
    "CREATE EXTERNAL TABLE b (day DATE AS (value:day::DATE)) PARTITION BY (day) LOCATION = @files/logs FILE_FORMAT = (TYPE = JSON)",
    "CREATE ICEBERG TABLE c (id INT) CATALOG = 'SNOWFLAKE' BASE_LOCATION = 'c'",
  );
  expect(await query("SHOW TABLES")).toMatchObject([
    { is_event: "Y" },
    { is_external: "Y" },
    { is_iceberg: "Y" },
    { name: "T" },
  ]);
  expect(await column("SHOW EXTERNAL TABLES")).toEqual(["B"]);
  expect(await column("DESC TABLE b", "kind")).toEqual(["COLUMN", "VIRTUAL"]);
});

describe("UNDROP", () => {
  it("brings back the latest table of a name, with its rows and grants", async () => {
    const { run, column, expectRefused } = await inSchema();
    await run("GRANT SELECT ON TABLE t TO ROLE public", "CREATE OR REPLACE TABLE t (other INT)");
    await expectRefused("UNDROP TABLE t", "002002");
    expect(await column("SHOW TABLES HISTORY", "dropped_on")).toEqual([null, expect.any(Date)]);
    await run("ALTER TABLE t RENAME TO u", "UNDROP TABLE t");
    expect(await column("SELECT id FROM t ORDER BY id", "ID")).toEqual([1, 2]);
    expect(await column("SHOW GRANTS ON TABLE t", "grantee_name")).toEqual(["ACCOUNTADMIN", "PUBLIC"]);
  });

  it.each(["SCHEMA d.s", "DATABASE d"])(
    "of %s brings back all but hybrid tables, with tasks suspended",
    async (container) => {
      const { run, column } = await inSchema();
      await run(
        dynamicTable("dt", "1 hour"),
        "CREATE HYBRID TABLE h (id INT PRIMARY KEY)",
        "CREATE TASK k SCHEDULE = '1 M' AS SELECT 1",
        "ALTER TASK k RESUME",
      );
      await run(
        "DROP DYNAMIC TABLE dt",
        "UNDROP DYNAMIC TABLE dt",
        `DROP ${container}`,
        `UNDROP ${container}`,
      );
      expect(await column("SHOW TABLES IN SCHEMA d.s")).toEqual(["DT", "T"]);
      expect(await column("SHOW TASKS IN SCHEMA d.s", "state")).toEqual(["suspended"]);
    },
  );

  it("ends with the retention", async () => {
    const { mock, run, expectRefused } = await inSchema();
    await run(
      "CREATE TABLE none (id INT) DATA_RETENTION_TIME_IN_DAYS = 0",
      "DROP TABLE none",
      "DROP TABLE t",
    );
    await expectRefused("UNDROP TABLE none", /purged/);
    await mock.advance(25 * HOUR);
    await expectRefused("UNDROP TABLE t", /purged/);
  });
});

describe("a dynamic table", () => {
  it("keeps its frozen rows through a refresh, loses them in a replacement, and gets them from a backfill", async () => {
    const { run, column } = await inSchema();
    const ids = (table) => column(`SELECT id FROM ${table} ORDER BY id`, "ID");
    await run(
      dynamicTable("a", "1 hour", "t", "FROZEN WHERE (id < 2)"),
      "TRUNCATE t",
      "INSERT INTO t (id) VALUES (0), (3)",
    );
    await run(
      "ALTER DYNAMIC TABLE a REFRESH",
      dynamicTable("b", "1 hour", "t", "FROZEN WHERE (id < 2) BACKFILL FROM a"),
    );
    expect([await ids("a"), await ids("b")]).toEqual([
      [1, 3],
      [1, 3],
    ]);
    await run(
      dynamicTable("a", "1 hour", "t", "FROZEN WHERE (id < 2)").replace("CREATE", "CREATE OR REPLACE"),
    );
    expect(await ids("a")).toEqual([0, 3]);
  });

  it("copies comments and tags from the one it replaces, for columns of the same name and type", async () => {
    const { run, query, column, row } = await inSchema();
    await run("CREATE TAG g", dynamicTable("a", "1 hour", "t", "COMMENT = 'old'"));
    await run(
      "ALTER DYNAMIC TABLE a MODIFY id COMMENT 'kept', region COMMENT 'lost'",
      "ALTER DYNAMIC TABLE a MODIFY COLUMN id SET TAG g = 'v'",
    );
    await run(
      "CREATE OR REPLACE DYNAMIC TABLE a TARGET_LAG = '1 hour' WAREHOUSE = w COMMENT = 'new' COPY = (COMMENTS, TAGS) AS SELECT id, region::TEXT AS region FROM t",
    );
    expect(await column("DESC TABLE a", "comment")).toEqual(["kept", null]);
    expect(await row("SHOW DYNAMIC TABLES")).toMatchObject({ comment: "old" });
    expect(
      await query(
        "SELECT column_name FROM TABLE(INFORMATION_SCHEMA.TAG_REFERENCES_ALL_COLUMNS('a', 'table'))",
      ),
    ).toEqual([{ COLUMN_NAME: "ID" }]);
  });

  it("that requires a user refreshes only in a copy of a session", async () => {
    const { mock, run, expectRefused } = await inSchema();
    await expectRefused(dynamicTable("a", "1 hour", "t", "REQUIRE USER"), /ON_SCHEDULE/);
    await run(dynamicTable("a", "1 hour", "t", "INITIALIZE = ON_SCHEDULE REQUIRE USER"));
    await mock.advance(2 * HOUR);
    await expectRefused("ALTER DYNAMIC TABLE a REFRESH", /COPY SESSION/);
    await run("ALTER DYNAMIC TABLE a REFRESH COPY SESSION");
    expect(mock.history).toMatchObject([{ state: "SUCCEEDED" }]);
  });
});

it("lists the mask that a tag brings to a column", async () => {
  const { run, query } = await inSchema();
  await run(
    "CREATE MASKING POLICY m AS (v VARCHAR) RETURNS VARCHAR -> '*'",
    "CREATE TAG g",
    "ALTER TAG g SET MASKING POLICY m",
    "ALTER TABLE t SET TAG g = 'v'",
  );
  expect(
    await query(
      "SELECT * FROM TABLE(SNOWFLAKE.INFORMATION_SCHEMA.POLICY_REFERENCES(REF_ENTITY_NAME => 't', REF_ENTITY_DOMAIN => 'table'))",
    ),
  ).toMatchObject([{ POLICY_NAME: "M", REF_COLUMN_NAME: "REGION", TAG_NAME: "G" }]);
});

it("gives an adaptive warehouse its own properties and states", async () => {
  const { run, row, expectRefused } = await inSchema();
  await run("CREATE ADAPTIVE WAREHOUSE a WITH QUERY_THROUGHPUT_MULTIPLIER = 6", "ALTER WAREHOUSE a DISABLE");
  expect(await row("SHOW WAREHOUSES LIKE 'a'")).toMatchObject({
    type: "ADAPTIVE",
    state: "DISABLED",
    size: null,
    max_query_performance_level: "X-Large",
  });
  await expectRefused("ALTER WAREHOUSE a SET WAREHOUSE_SIZE = SMALL", "001420");
  await expectRefused("ALTER WAREHOUSE w SET QUERY_THROUGHPUT_MULTIPLIER = 6", "001420");
  await expectRefused("SELECT * FROM t", /disabled/);
});

it("shows a temporary table to its session alone, until that ends", async () => {
  const { mock, connection, run, column } = await inSchema();
  await run("CREATE TEMP TABLE x LIKE t");
  expect(await column("SHOW TABLES", "kind")).toEqual(["TABLE", "TEMPORARY"]);
  expect(await (await connect(mock)).column("SHOW TABLES")).toEqual(["T"]);
  await new Promise((resolve) => connection.destroy(resolve));
  await mock.execute("CREATE TABLE d.s.x (id INT)");
});

describe("CREATE OR ALTER", () => {
  it("keeps a table's rows and grants, drops a renamed column, and resets what it leaves out", async () => {
    const { run, row, query, column, expectRefused } = await inSchema();
    await run(
      "GRANT SELECT ON TABLE t TO ROLE public",
      "ALTER TABLE t SET COMMENT = 'c' CHANGE_TRACKING = TRUE",
    );
    const { created_on } = await row("SHOW TABLES");
    await run("CREATE OR ALTER TABLE t (id INT NOT NULL, region VARCHAR(20), total NUMBER(12,2))");
    expect(await query("SELECT * FROM t WHERE id = 1")).toEqual([{ ID: 1, REGION: "EU", TOTAL: null }]);
    expect(await row("SHOW TABLES")).toMatchObject({ created_on, comment: "", change_tracking: "ON" });
    expect(await column("SHOW GRANTS ON TABLE t", "privilege")).toContain("SELECT");
    await expectRefused("CREATE OR ALTER TABLE t (region VARCHAR(20), id INT)", /order/);
    await expectRefused("CREATE OR ALTER TABLE t (id VARCHAR)", "002108");
    await expectRefused("CREATE OR ALTER TRANSIENT TABLE t (id INT)", /transient/);
    await expectRefused("CREATE OR ALTER TABLE t AS SELECT 1 AS id", "000002");
    expect(await column("DESC TABLE t")).toEqual(["ID", "REGION", "TOTAL"]);
  });

  it("gives a dynamic table a new query without a refresh, and thaws its frozen region", async () => {
    const { run, row, column, expectRefused } = await inSchema();
    const define = (columns, options = "") =>
      `CREATE OR ALTER DYNAMIC TABLE a TARGET_LAG = '1 hour' WAREHOUSE = w ${options} AS SELECT ${columns} FROM t`;
    await run(
      define("id", "FROZEN WHERE (id < 2) ROW_TIMESTAMP = TRUE"),
      define("id, region", "REFRESH_MODE = FULL"),
    );
    expect(await row("SHOW DYNAMIC TABLES")).toMatchObject({
      immutable_where: null,
      refresh_mode: "FULL",
      text: expect.stringContaining("id, region"),
    });
    expect(await row("SHOW TABLES")).toMatchObject({ row_timestamp: "ON" });
    expect(await column("SELECT region FROM a", "REGION")).toEqual([null, null]);
    await run("ALTER DYNAMIC TABLE a REFRESH");
    expect(await column("SELECT region FROM a ORDER BY id", "REGION")).toEqual(["EU", "US"]);
    await expectRefused(define("id, paid AS region"), /type/);
    await expectRefused(define("paid, id"), /order/);
    await expectRefused(define("id", "COPY GRANTS"), "000002");
  });

  it("keeps a view's policies, and makes a task serverless if it names no warehouse", async () => {
    const { run, row, column, expectRefused } = await inSchema();
    await run(
      "CREATE MASKING POLICY m AS (v VARCHAR) RETURNS VARCHAR -> '*'",
      "CREATE VIEW v (region WITH MASKING POLICY m) AS SELECT region FROM t",
    );
    await run("CREATE OR ALTER SECURE VIEW v AS SELECT region, id FROM t");
    expect(await column("DESC VIEW v", "policy name")).toEqual(["D.S.M", null]);
    await run(
      "CREATE OR ALTER TASK k WAREHOUSE = w SCHEDULE = '1 M' AS SELECT 1",
      "CREATE TASK child AFTER k AS SELECT 1",
    );
    await run("CREATE OR ALTER TASK k SCHEDULE = '2 M' AS SELECT 2", "ALTER TASK k RESUME");
    expect(await row("SHOW TASKS ROOT ONLY")).toMatchObject({
      name: "K",
      warehouse: null,
      definition: "SELECT 2",
    });
    await expectRefused("CREATE OR ALTER TASK k AS SELECT 3", "091421");
  });

  it.each([
    ["WAREHOUSE", ""],
    ["DATABASE", ""],
    ["SCHEMA", ""],
    ["ROLE", ""],
    ["TAG", ""],
    ["STAGE", ""],
    ["STREAM", "ON TABLE t"],
  ])("resets the comment of a %s, and keeps the object", async (kind, rest) => {
    const { run, row } = await inSchema();
    await run(`CREATE OR ALTER ${kind} x ${rest} COMMENT = 'c'`);
    const { created_on } = await row(`SHOW ${kind}S LIKE 'x'`);
    await run(`CREATE OR ALTER ${kind} x ${rest}`);
    expect(await row(`SHOW ${kind}S LIKE 'x'`)).toMatchObject({ created_on, comment: "" });
  });

  it.each([
    "HYBRID TABLE x (id INT PRIMARY KEY)",
    "INTERACTIVE TABLE x (id INT) CLUSTER BY (id)",
    "MATERIALIZED VIEW x AS SELECT id FROM t",
  ])("is refused for a %s", async (rest) => {
    await (await inSchema()).expectRefused(`CREATE OR ALTER ${rest}`, "000002");
  });
});
