import { expect, it } from "vitest";
import { connect, inSchema } from "./client";

it("creates each type with its defaults, and makes it current", async () => {
  const { run, query } = await inSchema();
  await run("CREATE INTERACTIVE WAREHOUSE i AUTO_SUSPEND = 60");
  expect(await query("SHOW WAREHOUSES")).toMatchObject([
    {
      name: "I",
      type: "INTERACTIVE",
      state: "STARTED",
      auto_suspend: 86400,
      generation: null,
      is_current: "Y",
      tables: null,
    },
    {
      name: "W",
      size: "X-Small",
      auto_suspend: 600,
      enable_query_acceleration: "true",
      resource_monitor: "null",
      is_current: "N",
    },
  ]);
});

it("never suspends after UNSET AUTO_SUSPEND, and says where a parameter was set", async () => {
  const { run, row } = await inSchema();
  await run("ALTER WAREHOUSE w UNSET AUTO_SUSPEND", "ALTER ACCOUNT SET STATEMENT_TIMEOUT_IN_SECONDS = 9");
  expect(await row("SHOW WAREHOUSES")).toMatchObject({ auto_suspend: null });
  const timeout = "SHOW PARAMETERS LIKE 'statement_timeout%' IN WAREHOUSE w";
  expect(await row(timeout)).toMatchObject({ value: "9", default: "172800", level: "ACCOUNT" });
  await run("ALTER WAREHOUSE w SET STATEMENT_TIMEOUT_IN_SECONDS = 5");
  expect(await row(timeout)).toMatchObject({ value: "5", level: "WAREHOUSE" });
});

it("resizes an interactive warehouse only once it has finished suspending", async () => {
  const { run, column, expectRefused } = await inSchema();
  const resize = "ALTER WAREHOUSE i SET WAREHOUSE_SIZE = '2x-large'";
  await run("CREATE INTERACTIVE WAREHOUSE i INITIALLY_SUSPENDED = FALSE");
  await expectRefused("ALTER WAREHOUSE i RESUME", "090063");
  await expectRefused(resize, "090094");
  await run("ALTER WAREHOUSE i SUSPEND");
  await expectRefused("ALTER WAREHOUSE i SUSPEND", "090064");
  await expectRefused(resize, "090094");
  expect(await column("SHOW WAREHOUSES LIKE 'i'", "state")).toEqual(["SUSPENDING"]);
  expect(await column("SHOW WAREHOUSES LIKE 'i'", "state")).toEqual(["SUSPENDED"]);
  await run(resize);
  expect(await column("SHOW WAREHOUSES LIKE 'i'", "size")).toEqual(["2X-Large"]);
});

it("refuses bad properties as a whole", async () => {
  const { run, row, expectRefused } = await inSchema();
  await run("CREATE INTERACTIVE WAREHOUSE i");
  await expectRefused("CREATE WAREHOUSE w", "002002");
  await expectRefused(
    "ALTER WAREHOUSE w SET COMMENT = 'x' MIN_CLUSTER_COUNT = 2",
    /MIN_CLUSTER_COUNT.*\[mock\]/,
  );
  await expectRefused("ALTER WAREHOUSE w SET MIN_CLUSTER_COUNT = 0", "001422");
  await expectRefused("ALTER WAREHOUSE i SET GENERATION = '2'", "001420");
  await expectRefused("ALTER WAREHOUSE i SET FALLBACK_WAREHOUSE = i", /not a standard/);
  await expectRefused("ALTER INTERACTIVE WAREHOUSE i RESUME", "001003");
  expect(await row("SHOW WAREHOUSES LIKE 'w'")).toMatchObject({ comment: "", min_cluster_count: 1 });
});

it("keeps an attachment through a rename and loses it on a replacement", async () => {
  const { run, column, expectRefused } = await inSchema({ quirks: { attachedTableLimit: 1 } });
  const replace = 'CREATE OR REPLACE INTERACTIVE TABLE "b c" CLUSTER BY (id) AS SELECT * FROM t';
  await run(
    "CREATE INTERACTIVE TABLE a CLUSTER BY (id) AS SELECT * FROM t",
    "CREATE INTERACTIVE WAREHOUSE i",
  );
  await run("ALTER WAREHOUSE i ADD TABLES (a, a)", 'ALTER TABLE a RENAME TO "b c"');
  expect(await column("SHOW WAREHOUSES LIKE 'i'", "tables")).toEqual(['D.S."b c"']);
  await expectRefused("ALTER WAREHOUSE i ADD TABLES (t)", /at most 1/);
  await expectRefused(replace, /interactive warehouse/);
  await run("USE WAREHOUSE w", replace);
  expect(await column("SHOW WAREHOUSES LIKE 'i'", "tables")).toEqual([null]);
});

it("needs a warehouse for compute, and wakes it only then", async () => {
  const { mock, run, column } = await inSchema();
  await (await connect(mock)).expectRefused("SELECT * FROM d.s.t", "000606");
  await run("ALTER WAREHOUSE w SUSPEND", "SHOW WAREHOUSES", "DESC TABLE t");
  await mock.execute("SELECT * FROM d.s.t");
  expect(await column("SHOW WAREHOUSES", "state")).toEqual(["SUSPENDED"]);
  await run("SELECT * FROM t");
  expect(await column("SHOW WAREHOUSES", "state")).toEqual(["STARTED"]);
});

it("lacks the Enterprise features on Standard edition", async () => {
  const { row, expectRefused } = await inSchema({ edition: "standard" });
  expect(await row("SHOW WAREHOUSES")).not.toHaveProperty("max_cluster_count");
  await expectRefused("ALTER WAREHOUSE w SET ENABLE_QUERY_ACCELERATION = TRUE", "001423");
  await expectRefused("CREATE MATERIALIZED VIEW m AS SELECT id FROM t", "000002");
  await expectRefused("ALTER TABLE t SET DATA_RETENTION_TIME_IN_DAYS = 2", "001008");
});
