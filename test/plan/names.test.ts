// Names that are freed and taken in one run, and other edits that used to need two.
import { describe, expect, it } from "vitest";
import { ground, ORDERS_QUERY, SCHEMA, serving } from "../kinds/fixtures";
import { startAccount } from "../support/account";

const table = (name, more = {}) => ({ ...ground.orders, name, ...more });
const task = (name, more) => ({ kind: "Task", name, schema: SCHEMA, body: "SELECT 1", ...more });
const lagging = (name, targetLag, source) => ({
  kind: "DynamicTable",
  name,
  schema: SCHEMA,
  warehouse: "batch",
  targetLag,
  query: `SELECT id FROM ${SCHEMA}.${source}`,
});

async function deployed(resources, ...byHand) {
  const account = await startAccount();
  await account.stack.up(resources);
  await account.byHand(...byHand);
  const rowCounts = async (schema = SCHEMA) =>
    Object.fromEntries(
      (await account.mock.execute(`SHOW TABLES IN SCHEMA ${schema}`)).map(({ name, rows }) => [name, rows]),
    );
  /** One run does what was previewed, and leaves what a fresh deployment would. */
  const expectOneRun = async (after) => {
    await account.expectUp(after);
    await account.expectClean(after);
    const fresh = await startAccount();
    await fresh.stack.up(after);
    expect(await account.snapshot()).toEqual(await fresh.snapshot());
  };
  return { ...account, rowCounts, expectOneRun };
}

const FILL = `INSERT INTO ${SCHEMA}.orders (id) VALUES (1), (2)`;

describe("a name that one resource gives up", () => {
  it("goes to a new table, while the old one keeps its rows", async () => {
    const account = await deployed(ground, FILL);
    await account.expectOneRun({ ...ground, a_new: table("orders"), orders: table("orders_old") });
    expect(await account.rowCounts()).toEqual({ ORDERS: 0, ORDERS_OLD: 2 });
  });

  it("is never adopted away from its owner", async () => {
    const account = await deployed(ground, FILL);
    await account.expectUp({
      ...ground,
      a_new: table("orders", { adopt: true }),
      orders: table("orders_old"),
    });
    expect(await account.rowCounts()).toEqual({ ORDERS: 0, ORDERS_OLD: 2 });
  });

  it("takes along the grants and attachments that still name it", async () => {
    const links = {
      reader: { kind: "Role", name: "reader" },
      read: { kind: "Grant", role: "reader", on: `TABLE ${SCHEMA}.HISTORY`, privileges: ["SELECT"] },
      attached: { kind: "AttachedTable", warehouse: "api", table: `${SCHEMA}.HISTORY` },
    };
    const account = await deployed({ ...serving, ...links });
    await account.expectOneRun({
      ...serving,
      ...links,
      next: serving.history,
      history: { ...serving.history, name: "old" },
    });
  });

  it("goes to a new schema, with a table of the same name in it", async () => {
    const account = await deployed(ground, FILL);
    await account.expectOneRun({
      ...ground,
      serving: { ...ground.serving, name: "old" },
      orders: table("orders", { schema: "shop.old" }),
      next: ground.serving,
      nextOrders: ground.orders,
    });
    expect([await account.rowCounts("shop.old"), await account.rowCounts()]).toEqual([
      { ORDERS: 2 },
      { ORDERS: 0 },
    ]);
  });

  it("goes to a table that the old one now reads", async () => {
    const view = (name, query) => ({ kind: "View", name, schema: SCHEMA, query });
    const account = await deployed({ ...ground, report: view("report", ORDERS_QUERY) });
    await account.expectOneRun({
      ...ground,
      report: view("summary", "SELECT id FROM report"),
      source: table("report"),
    });
  });

  it("is refused if the same run deletes its owner", async () => {
    const { stack, mock, writes } = await deployed(ground);
    const { night: _, ...rest } = ground;
    mock.clearLog();
    await expect(stack.up({ ...rest, batch: { ...ground.batch, name: "night" } })).rejects.toThrow(
      "[already-exists]",
    );
    expect(writes()).toEqual([]);
  });
});

describe("names in a cycle", () => {
  it("are swapped between tables", async () => {
    const account = await deployed({ ...ground, other: table("other") }, FILL);
    await account.expectOneRun({ ...ground, orders: table("other"), other: table("orders") });
    expect(await account.rowCounts()).toEqual({ ORDERS: 0, OTHER: 2 });
  });

  it("go round three warehouses", async () => {
    const sized = (...names) =>
      Object.fromEntries(
        names.map((name, index) => [`w${index}`, { kind: "Warehouse", name, autoSuspend: 60 + index }]),
      );
    const account = await deployed(sized("a", "b", "c"));
    await account.expectOneRun(sized("b", "c", "a"));
  });

  it("are swapped between schemas, whose tables follow", async () => {
    const account = await deployed(ground, FILL);
    await account.expectOneRun({
      ...ground,
      serving: ground.spare,
      spare: ground.serving,
      orders: table("orders", { schema: "shop.spare" }),
    });
    expect(await account.rowCounts("shop.spare")).toEqual({ ORDERS: 2 });
  });

  it("are swapped between tasks, which Snowflake cannot rename", async () => {
    const tasks = (first, second) => ({
      ...ground,
      hourly: task(first, { schedule: "1 hour" }),
      daily: task(second, { schedule: "24 hours" }),
      child: task("child", { after: [first] }),
    });
    const account = await deployed(tasks("a", "b"));
    await account.expectOneRun(tasks("b", "a"));
  });

  it("are swapped between two children of one root, which is resumed once after each move", async () => {
    const tasks = (first, second) => ({
      ...ground,
      root: task("root", { schedule: "1 hour" }),
      one: task(first, { after: ["root"] }),
      two: task(second, { after: ["root"], body: "SELECT 2" }),
    });
    await (await deployed(tasks("a", "b"))).expectOneRun(tasks("b", "a"));
  });

  it("are swapped between a root and its child, under a task that keeps naming one of them", async () => {
    const tasks = (first, second) => ({
      ...ground,
      root: task(first, { schedule: "1 hour" }),
      child: task(second, { after: [first] }),
      last: task("last", { after: ["b"] }),
    });
    await (await deployed(tasks("a", "b"))).expectOneRun(tasks("b", "a"));
  });

  it("do not reload a static table that --target left out of its source's swap", async () => {
    const program = (source, other) => ({
      ...serving,
      orders: table(source),
      other: table(other),
      history: { ...serving.history, query: `SELECT id, region FROM ${SCHEMA}.${source}` },
    });
    const { stack, expectUp, writes } = await deployed(program("orders", "other"));
    await stack.up(program("other", "orders"), {}, { target: ["orders", "other"] });
    await expectUp(program("other", "orders"));
    expect(writes()).toEqual([]);
  });
});

describe("one run", () => {
  const chain = {
    ...ground,
    paid: lagging("paid", "1 minute", "orders"),
    daily: lagging("daily", "2 minutes", "paid"),
  };
  const raised = { ...ground, paid: lagging("paid", "1 hour", "orders") };
  const roots = {
    ...ground,
    one: task("one", { schedule: "1 hour" }),
    two: task("two", { schedule: "2 hours" }),
  };
  const graph = (mover, stayer, leaf) => ({
    ...roots,
    mover: task("mover", { after: [mover] }),
    stayer: task("stayer", { after: [stayer] }),
    leaf: task("leaf", { after: leaf }),
  });
  const tied = graph("one", "one", ["mover", "stayer"]);
  const inSpare = (resources, ...keys) => ({
    ...resources,
    ...Object.fromEntries(keys.map((key) => [key, { ...resources[key], schema: "shop.spare" }])),
  });

  it.each([
    ["raises a lag while its reader is deleted", chain, raised],
    [
      "raises a lag while its reader is renamed",
      chain,
      { ...raised, daily: lagging("weekly", "2 hours", "paid") },
    ],
    [
      "raises a lag while its reader moves away",
      chain,
      { ...raised, daily: lagging("daily", "2 minutes", "orders") },
    ],
    ["moves a task whose child goes along", tied, graph("two", "one", ["mover"])],
    ["moves a task whose child stays behind", tied, graph("two", "one", ["stayer"])],
    ["moves both predecessors of a task", tied, graph("two", "two", ["mover", "stayer"])],
    ["moves a graph to another schema", tied, inSpare(tied, "one", "mover", "stayer", "leaf")],
    ["puts a root under another", tied, { ...tied, one: task("one", { after: ["two"] }) }],
    [
      "renames a task while a child leaves it",
      tied,
      { ...graph("one", "one", ["stayer"]), mover: task("moved", { after: ["one"] }) },
    ],
  ])("%s", async (_, before, after) => {
    await (await deployed(before)).expectOneRun(after);
  });

  it("rebuilds a table while a warehouse and a role that use it by hand are renamed", async () => {
    const before = { ...serving, reader: { kind: "Role", name: "reader" } };
    const account = await deployed(
      before,
      `ALTER WAREHOUSE api ADD TABLES (${SCHEMA}.history)`,
      `GRANT SELECT ON TABLE ${SCHEMA}.history TO ROLE reader`,
    );
    await account.expectUp({
      ...serving,
      api: { ...serving.api, name: "front" },
      reader: { kind: "Role", name: "viewer" },
      history: { ...serving.history, clusterBy: ["id"] },
    });
    expect(await account.mock.execute("SHOW WAREHOUSES LIKE 'front'")).toMatchObject([
      { tables: `${SCHEMA}.HISTORY` },
    ]);
    expect(await account.mock.execute("SHOW GRANTS TO ROLE viewer")).toMatchObject([{ privilege: "SELECT" }]);
  });
});
