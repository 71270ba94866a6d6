import { describe, expect, it } from "vitest";
import { ground, ORDERS_QUERY, SCHEMA, serving } from "../kinds/fixtures";
import { startAccount } from "../support/account";

const without = (resources, ...keys) =>
  Object.fromEntries(Object.entries(resources).filter(([key]) => !keys.includes(key)));
const edited = (key, changes, resources = serving) => ({
  ...resources,
  [key]: { ...resources[key], ...changes },
});

async function filled(options?) {
  const account = await startAccount(options);
  await account.stack.up(serving);
  await account.byHand(
    "INSERT INTO shop.serving.orders VALUES (1, 'EU', 5)",
    `INSERT OVERWRITE INTO shop.serving.history ${ORDERS_QUERY}`,
  );
  account.mock.clearLog();
  const rows = async (table) =>
    Object.values((await account.mock.execute(`SELECT COUNT(*) FROM shop.serving.${table}`))[0])[0];
  return { ...account, rows };
}

describe("the data-loss guard", () => {
  it.each([
    ["a rebuild of a filled table", edited("orders", { transient: true })],
    ["rebuildOn for a filled table", edited("orders", { rebuildOn: 1 })],
    ["a new query for a filled static table", edited("history", { query: `${ORDERS_QUERY} WHERE id > 1` })],
    ["turning a filled static table into auto-refresh", edited("history", { targetLag: "1 hour" })],
    ["the drop of a filled static table", without(serving, "history")],
  ])("refuses %s, and says how to go on", async (_, program) => {
    const { stack, writes } = await filled();
    await expect(stack.up(program)).rejects.toThrow(/loses 1 row.*allowDataLoss: true.*\[data-loss\]/);
    expect(writes()).toEqual([]);
  });

  it("takes an unknown row count for filled", async () => {
    const { stack } = await startAccount({ quirks: { omitColumns: ["rows"] } });
    await stack.up(ground);
    await expect(stack.up(without(ground, "orders"))).rejects.toThrow("an unknown number of rows");
  });

  it("sees rows that arrive between the plan and the statement", async () => {
    const { stack, mock, writes } = await startAccount();
    await stack.up(ground);
    mock.clearLog();
    mock.onStatement(
      ({ sql }) =>
        sql.startsWith("SHOW GRANTS") && mock.execute("INSERT INTO shop.serving.orders VALUES (1, 'EU', 5)"),
    );
    await expect(stack.up(edited("orders", { rebuildOn: 1 }, ground))).rejects.toThrow("[data-loss]");
    expect(writes()).toEqual([]);
  });

  it("names the column that a rename without a hint would lose", async () => {
    const { stack, rows, expectUp } = await filled();
    const [id, region, paid] = ground.orders.columns;
    const renamed = (hint) => edited("orders", { columns: [id, region, { ...paid, name: "fare", ...hint }] });
    await expect(stack.preview(renamed({}))).rejects.toThrow(/column PAID.*previousName/);
    expect((await expectUp(renamed({ previousName: "paid" }))).sql).toEqual([
      "ALTER TABLE SHOP.SERVING.ORDERS RENAME COLUMN PAID TO FARE",
    ]);
    expect(await rows("orders")).toBe(1);
  });

  it("adds a column to a filled table in place, unless it could hold nothing", async () => {
    const { stack, rows, expectUp } = await filled();
    const adding = (column) =>
      edited("orders", {
        columns: [...ground.orders.columns, { name: "tip", type: "NUMBER(8,2)", ...column }],
      });
    await expect(stack.preview(adding({ nullable: false }))).rejects.toThrow("Give it a default");
    expect((await expectUp(adding({}))).sql).toEqual([
      "ALTER TABLE SHOP.SERVING.ORDERS ADD COLUMN TIP NUMBER(8,2)",
    ]);
    expect(await rows("orders")).toBe(1);
  });

  it.each([
    ["a table", "CREATE TABLE shop.spare.theirs (id NUMBER)", "SHOP.SPARE.THEIRS"],
    ["a stage", "CREATE STAGE shop.spare.files", "SHOP.SPARE.FILES"],
    ["a schema", "CREATE SCHEMA shop.theirs", "SHOP.THEIRS"],
    ["a table in PUBLIC", "CREATE TABLE shop.public.theirs (id NUMBER)", "SHOP.PUBLIC.THEIRS"],
  ])("keeps a container that holds %s made by hand", async (_, sql, name) => {
    const { stack, byHand, mock } = await startAccount();
    await stack.up(ground);
    await byHand(sql);
    await expect(stack.destroy()).rejects.toThrow(`still holds: ${name}`);
    expect(await mock.execute("SHOW DATABASES LIKE 'shop'")).toHaveLength(1);
    await stack.destroy({ SNOWPLAN_ALLOW_DATA_LOSS: "true" });
    expect(await mock.execute("SHOW DATABASES LIKE 'shop'")).toEqual([]);
  });

  it("drops a filled table once allowDataLoss is deployed, which sends no SQL", async () => {
    const { stack, expectUp, writes } = await filled();
    const allowed = await expectUp(edited("history", { allowDataLoss: true }));
    expect([allowed.changed, allowed.sql]).toEqual([["history"], []]);
    await stack.up(without(serving, "history"));
    expect(writes()).toEqual(["DROP TABLE IF EXISTS SHOP.SERVING.HISTORY"]);
  });
});

describe("a delete never drops what the program still declares", () => {
  const moved = (changes) => ({ ...without(serving, "batch"), loader: { ...serving.batch, ...changes } });

  it("after a changed Pulumi name", async () => {
    const { stack, writes } = await filled();
    await expect(stack.up(moved({}))).rejects.toThrow(/adopt: true.*aliases/);
    expect((await stack.up(moved({ adopt: true }))).warnings).toContain(
      "BATCH is kept, because the program still declares it.",
    );
    expect(writes()).toEqual([]);
  });

  it("in the retry of a run that failed before its deletes", async () => {
    const { stack, mock, writes } = await filled();
    const program = edited("history", { comment: "new" }, moved({ adopt: true }));
    mock.injectFault({ match: /^COMMENT/, fault: "refuse" });
    await expect(stack.up(program)).rejects.toThrow("Snowflake error");
    expect([...stack.state.keys()]).toEqual(
      expect.arrayContaining(["Warehouse::batch", "Warehouse::loader"]),
    );
    await stack.up(program);
    expect(writes().filter((sql) => sql.startsWith("DROP"))).toEqual([]);
    expect(stack.state.has("Warehouse::batch")).toBe(false);
  });

  it.each([
    ["history", { kind: "DynamicTable", targetLag: "1 hour", clusterBy: undefined }, "interactive table"],
    ["night", { kind: "InteractiveWarehouse" }, "standard warehouse"],
  ])("after a change of kind for %s, even with adopt", async (key, changes, occupant) => {
    const { stack, writes } = await filled();
    await expect(stack.up(edited(key, { ...changes, adopt: true }))).rejects.toThrow(
      `another kind of object (${occupant})`,
    );
    expect(writes()).toEqual([]);
  });
});

describe("adopt", () => {
  it("takes over a whole stack in one run, and does not reload a static table", async () => {
    const { stack, expectUp, expectClean, rows } = await filled();
    stack.state.clear();
    const { sql, plans } = await expectUp(serving, { SNOWPLAN_ADOPT: "true" });
    expect(sql).toEqual([]);
    expect(plans.every(({ hazards }) => hazards[0].type === "adopts")).toBe(true);
    expect(await rows("history")).toBe(1);
    await expectClean(serving);
  });

  it("sends only the ALTERs that are needed", async () => {
    const { byHand, expectUp } = await startAccount();
    await byHand("CREATE WAREHOUSE serve_wh WAREHOUSE_SIZE = SMALL AUTO_SUSPEND = 30 COMMENT = 'theirs'");
    const { sql } = await expectUp({
      serve: { kind: "Warehouse", name: "serve_wh", size: "small", autoSuspend: 60, adopt: true },
    });
    expect(sql).toEqual(["ALTER WAREHOUSE SERVE_WH SET AUTO_SUSPEND = 60"]);
  });

  it("does not rename onto an object that exists", async () => {
    const { stack, byHand, writes } = await filled();
    await byHand(`CREATE TABLE ${SCHEMA}.taken (id NUMBER)`);
    await expect(stack.up(edited("orders", { name: "taken", adopt: true }))).rejects.toThrow(
      "cannot be renamed",
    );
    expect(writes()).toEqual([]);
  });
});
