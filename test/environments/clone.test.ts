import { describe, expect, it } from "vitest";
import { SimulatedStack } from "../../tools/simulator/stack";
import { GOVERNANCE } from "../kinds/fixtures";
import { startAccount } from "../support/account";

/** One program for every environment. `edits` go over its resources. */
function pipeline(
  { database = "SHOP", schemaName = "SALES", warehouse = "BATCH", lag = "5 minutes" },
  edits = {},
) {
  const schema = `${database}.${schemaName}`;
  const refreshed = { kind: "DynamicTable", schema, warehouse, targetLag: lag, refreshMode: "FULL" };
  const resources = {
    batch: { kind: "Warehouse", name: warehouse },
    database: { kind: "Database", name: database },
    schema: { kind: "Schema", name: schemaName, database },
    orders: {
      kind: "Table",
      name: "orders",
      schema,
      columns: [
        { name: "id", type: "NUMBER" },
        { name: "region", type: "VARCHAR" },
      ],
    },
    paid: { ...refreshed, name: "paid", query: "SELECT id FROM orders" },
    counted: { ...refreshed, name: "counted", query: "SELECT COUNT(*) AS n FROM paid" },
    spelled: { ...refreshed, name: "spelled", query: `SELECT id FROM ${schema}.ORDERS` },
    view: { kind: "View", name: "recent", schema, query: `SELECT id FROM ${schema}.ORDERS` },
    totals: {
      kind: "MaterializedView",
      name: "totals",
      schema,
      warehouse,
      query: `SELECT id FROM ${schema}.ORDERS`,
    },
    live: {
      kind: "InteractiveTable",
      name: "live",
      schema,
      warehouse,
      clusterBy: ["id"],
      query: "SELECT id FROM orders",
    },
    root: {
      kind: "Task",
      name: "root",
      schema,
      warehouse,
      schedule: "60 minutes",
      body: `DELETE FROM ${schema}.ORDERS WHERE id < 0`,
    },
    child: {
      kind: "Task",
      name: "child",
      schema,
      after: ["root"],
      body: `DELETE FROM ${schema}.ORDERS WHERE id = 0`,
    },
    alert: {
      kind: "Alert",
      name: "watch",
      schema,
      schedule: "60 minutes",
      condition: `SELECT 1 FROM ${schema}.ORDERS`,
      action: "SELECT 1",
    },
  };
  const edited = Object.entries(resources).filter(([key]) => edits[key] !== null);
  return Object.fromEntries(edited.map(([key, resource]) => [key, { ...resource, ...edits[key] }]));
}

const DEV = { database: "DEV", warehouse: "DEV_BATCH" };
const dev = (edits = {}, settings = {}) =>
  pipeline({ ...DEV, ...settings }, { database: { cloneOf: "SHOP" }, ...edits });

/** An account with prod deployed by another stack. */
async function besideProd(edits = {}) {
  const account = await startAccount({ config: { "snowflake:warehouse": "ADMIN" } });
  await account.byHand("CREATE WAREHOUSE ADMIN", ...GOVERNANCE);
  await new SimulatedStack({ env: account.mock.env }).up(pipeline({}, edits));
  await account.byHand("INSERT INTO SHOP.SALES.ORDERS VALUES (1, 'a'), (2, 'b')");
  return account;
}

/** Everything that a schema's objects say they read, write or run on, and whether they run. */
async function definitionsIn({ mock }, schema) {
  const rows = [];
  for (const objects of ["DYNAMIC TABLES", "VIEWS", "TASKS", "ALERTS"])
    rows.push(...(await mock.execute(`SHOW ${objects} IN SCHEMA ${schema}`)));
  return rows
    .filter((row) => row.is_materialized !== "true")
    .map((row) => ({
      name: row.name,
      sql: [row.text?.split(" AS SELECT ")[1], row.definition, row.condition, row.action].join(" "),
      warehouse: row.warehouse,
      state: row.scheduling_state ?? row.state,
    }));
}

/** The schema is like prod's, but names its own tables and warehouse. */
async function expectOnItsOwn(account, schema) {
  const prod = JSON.stringify(await definitionsIn(account, "SHOP.SALES"));
  const expected = prod.replaceAll("SHOP.SALES", schema).replaceAll("BATCH", "DEV_BATCH");
  expect(await definitionsIn(account, schema)).toEqual(JSON.parse(expected));
}

const rebuilt = ({ plans }) =>
  plans
    .filter(({ reasons }) => reasons.length > 0)
    .map(({ name }) => name)
    .sort();

describe("cloneOf", () => {
  it.each([
    ["a database", dev(), "DEV.SALES"],
    [
      "a schema",
      pipeline(
        { schemaName: "TRIAL", warehouse: "DEV_BATCH" },
        { database: null, schema: { cloneOf: "SHOP.SALES" } },
      ),
      "SHOP.TRIAL",
    ],
  ])("starts %s from prod, and rebuilds only what would still read prod", async (_, program, schema) => {
    const account = await besideProd();
    const prod = await definitionsIn(account, "SHOP.SALES");

    expect(rebuilt(await account.expectUp(program))).toEqual([`${schema}.RECENT`, `${schema}.SPELLED`]);

    await expectOnItsOwn(account, schema);
    expect(await definitionsIn(account, "SHOP.SALES")).toEqual(prod);
    expect(await account.mock.execute(`SHOW TABLES LIKE 'ORDERS' IN SCHEMA ${schema}`)).toMatchObject([
      { rows: 2 },
    ]);
    await account.expectClean(program);
  });

  it("does not rebuild a cloned materialized view for a later edit", async () => {
    const account = await besideProd();
    await account.expectUp(dev());
    await account.expectUp(dev({ totals: { comment: "ours" } }));
    expect(account.writes()).toEqual(["ALTER MATERIALIZED VIEW DEV.SALES.TOTALS SET COMMENT = 'ours'"]);
  });

  it("keeps a cloned materialized view on the cloned table when that is reshaped", async () => {
    const account = await besideProd();
    const columns = [
      { name: "id", type: "NUMBER", nullable: false },
      { name: "region", type: "VARCHAR" },
    ];
    await account.expectUp(dev({ orders: { columns }, totals: null }));
    expect(await account.mock.execute("SHOW MATERIALIZED VIEWS IN SCHEMA DEV.SALES")).toMatchObject([
      { source_database_name: "DEV", invalid: "false" },
    ]);
  });

  it("raises the lags of a cloned chain", async () => {
    const account = await besideProd();
    await account.expectUp(dev({}, { lag: "1 hour" }));
    await account.expectClean(dev({}, { lag: "1 hour" }));
  });

  it("keeps suspended what the program says, and takes a task off prod's warehouse", async () => {
    const account = await besideProd();
    await account.expectUp(dev({ counted: { suspended: true }, root: { warehouse: undefined } }));
    expect(await definitionsIn(account, "DEV.SALES")).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ name: "COUNTED", state: "SUSPENDED" }),
        expect.objectContaining({ name: "ROOT", state: "started", warehouse: null }),
      ]),
    );
  });

  it("keeps the policies of a table that it rebuilds", async () => {
    const rowAccessPolicy = { name: "GOV.PUBLIC.ROWS_A", on: ["region"] };
    const query = (database) => `SELECT region FROM ${database}.SALES.ORDERS`;
    const account = await besideProd({ spelled: { query: query("SHOP"), rowAccessPolicy } });
    await account.expectUp(dev({ spelled: { query: query("DEV") } }));
    expect(account.writes().find((sql) => sql.includes("REPLACE DYNAMIC"))).toContain("GOV.PUBLIC.ROWS_A");
  });

  it("names what comes along undeclared and still reads prod", async () => {
    const account = await besideProd();
    const { plans } = await account.expectUp(dev({ view: null, counted: null }));
    expect(plans.flatMap(({ hazards }) => hazards).filter(({ type }) => type === "adopts")).toEqual([
      {
        type: "adopts",
        message: expect.stringContaining("DEV.SALES.RECENT comes with the clone and still names SHOP"),
      },
    ]);
  });

  it.each([/^CREATE DATABASE/, /PAID RESUME/, /REPLACE DYNAMIC/, /CHILD MODIFY/, /ROOT RESUME/])(
    "finishes a first run that failed at %s",
    async (match) => {
      const account = await besideProd();
      account.mock.injectFault({ match, fault: "refuse", times: 9 });
      await expect(account.stack.up(dev())).rejects.toThrow(match.source.replace("^", ""));
      account.mock.clearFaults();
      await account.stack.up(dev());
      await expectOnItsOwn(account, "DEV.SALES");
    },
  );

  it("still wants adopt for an object that the clone did not bring", async () => {
    const account = await besideProd();
    await account.expectUp(dev());
    await account.byHand("CREATE VIEW DEV.SALES.MINE AS SELECT 1 AS one");
    const mine = { kind: "View", name: "mine", schema: "DEV.SALES", query: "SELECT 2 AS two" };
    await expect(account.stack.up({ ...dev(), mine })).rejects.toThrow("[already-exists]");
    await account.mock.advance(1000);
    await account.byHand("CREATE VIEW SHOP.SALES.MINE AS SELECT 2 AS two");
    await expect(account.stack.up({ ...dev(), mine })).rejects.toThrow("[already-exists]");
  });

  it("refuses a source that is missing", async () => {
    const { stack } = await startAccount();
    await expect(stack.preview(dev())).rejects.toThrow("cloneOf: SHOP does not exist");
  });
});
