// Refusals come before any statement, and --target and --exclude get past those that they leave out.
import { describe, expect, it } from "vitest";
import { planOf, sqlIn, without } from "../cli/support";
import { ground, SCHEMA } from "../kinds/fixtures";
import { startAccount } from "../support/account";

const RESIZE = "ALTER WAREHOUSE BATCH SET WAREHOUSE_SIZE = LARGE";
const resized = { ...ground, batch: { ...ground.batch, size: "large" } };
const narrowed = { ...ground.orders, columns: ground.orders.columns.slice(0, 1) };

async function filled(resources = ground) {
  const account = await startAccount();
  await account.stack.up(resources);
  await account.byHand(`INSERT INTO ${SCHEMA}.orders (id) VALUES (1)`, "CREATE ROLE theirs");
  account.mock.clearLog();
  return account;
}

describe.each([
  ["a change", { ...resized, orders: narrowed }, "orders", "[data-loss]"],
  ["a delete", without(resized, "orders"), "orders", "[data-loss]"],
  ["a new resource", { ...resized, taken: { kind: "Role", name: "theirs" } }, "taken", "[already-exists]"],
])("the refusal of %s", (_, program, refused, code) => {
  it("comes before any statement", async () => {
    const { stack, writes } = await filled();
    await expect(stack.up(program)).rejects.toThrow(code);
    await expect(stack.up(program, {}, { target: ["batch", refused] })).rejects.toThrow(code);
    expect(writes()).toEqual([]);
  });

  it.each([{ target: ["batch"] }, { exclude: [refused] }])(
    "does not stop a run with %j",
    async (selection) => {
      const { stack, writes } = await filled();
      expect((await stack.preview(program, {}, selection)).sql).toEqual([RESIZE]);
      await stack.up(program, {}, selection);
      expect(writes()).toEqual([RESIZE]);
    },
  );

  it("does not stop a plan that excludes it", async () => {
    const { report } = await planOf(await filled(), program, { choices: { exclude: [`*::${refused}`] } });
    expect(sqlIn(report.changes)).toEqual([RESIZE]);
  });
});

describe("a refusal behind a changing dependency", () => {
  const program = { ...ground, serving: { ...ground.serving, comment: "new" }, orders: narrowed };
  const COMMENT = "ALTER SCHEMA SHOP.SERVING SET COMMENT = 'new'";

  it("comes before any statement, and --target gets past it", async () => {
    const { stack, writes } = await filled();
    await expect(stack.up(program)).rejects.toThrow(/ORDERS: .*\[data-loss\]/);
    expect(writes()).toEqual([]);
    await stack.up(program, {}, { target: ["serving"] });
    expect(writes()).toEqual([COMMENT]);
  });

  it("names the switch that --exclude needs", async () => {
    const { stack, writes } = await filled();
    await expect(stack.up(program, {}, { exclude: ["orders"] })).rejects.toThrow(
      "SNOWPLAN_DEFER_REFUSALS=true",
    );
    await stack.up(program, { SNOWPLAN_DEFER_REFUSALS: "true" }, { exclude: ["orders"] });
    expect(writes()).toEqual([COMMENT]);
  });
});

describe("a slice", () => {
  const task = (name, more) => ({ kind: "Task", name, schema: SCHEMA, body: "SELECT 1", ...more });
  const graph = (body) => ({
    ...ground,
    root: task("root", { schedule: "1 hour" }),
    left: task("west", { after: ["root"], body }),
    right: task("east", { after: ["root"], body }),
  });

  it.each(["left", "right"])("resumes the root when %s runs without its sibling", async (target) => {
    const { stack, writes } = await filled(graph("SELECT 1"));
    await stack.up(graph("SELECT 2"), {}, { target: [target] });
    expect(writes().map((sql) => sql.split(" ")[3])).toEqual(["SUSPEND", "MODIFY", "RESUME"]);
  });

  it("does not count on a rename that is left out", async () => {
    const history = {
      kind: "InteractiveTable",
      name: "history",
      schema: SCHEMA,
      warehouse: "batch",
      targetLag: "1 hour",
      query: "SELECT id FROM orders",
    };
    const program = (role, key) => ({
      ...ground,
      reader: { kind: "Role", name: role },
      history: { ...history, clusterBy: [key] },
    });
    const { stack, byHand, writes } = await filled(program("reader", "id"));
    await byHand(`GRANT SELECT ON TABLE ${SCHEMA}.history TO ROLE reader`);
    const grant = `GRANT SELECT ON INTERACTIVE TABLE ${SCHEMA}.HISTORY TO ROLE READER`;
    const selection = { target: ["history"] };
    expect((await stack.preview(program("viewer", "id + 1"), {}, selection)).sql).toContain(grant);
    await stack.up(program("viewer", "id + 1"), {}, selection);
    expect(writes()).toContain(grant);
  });

  it("keeps an object that a second resource has taken over, whichever is targeted first", async () => {
    const { stack, writes } = await filled();
    const moved = { ...without(ground, "night"), evening: { ...ground.night, adopt: true } };
    await stack.up(moved, {}, { target: ["evening"] });
    expect((await stack.up(moved, {}, { target: ["night"] })).changed).toEqual(["night"]);
    expect(writes()).toEqual([]);
  });
});

describe("snowplan plan", () => {
  it("allows the loss of just the resource that is named", async () => {
    const account = await filled({ ...ground, other: { ...ground.orders, name: "other" } });
    const program = { ...ground, orders: narrowed, other: { ...narrowed, name: "other" } };
    const { report } = await planOf(account, program, {
      choices: { allowDataLoss: [" shop.serving.Orders"] },
    });
    expect(report.changes.map(({ name, refusals }) => [name, refusals.length])).toEqual([
      [`${SCHEMA}.ORDERS`, 0],
      [`${SCHEMA}.OTHER`, 1],
    ]);
  });

  it("refuses a name that stands for no resource", async () => {
    await expect(planOf(await filled(), resized, { choices: { exclude: ["ordrs"] } })).rejects.toThrow(
      "--exclude ordrs names no resource",
    );
  });

  it("refuses a target that needs what is left out", async () => {
    const program = {
      ...ground,
      extra: { ...ground.spare, name: "extra" },
      inside: { ...ground.orders, schema: "shop.extra" },
    };
    const { report } = await planOf(await filled(), program, { choices: { target: ["shop.extra.orders"] } });
    expect(report.changes).toMatchObject([{ refusals: [{ code: "left-out" }] }]);
  });

  it("leaves alone what ignoreChanges names", async () => {
    const program = {
      ...ground,
      api: { kind: "InteractiveWarehouse", name: "api", size: "small", ignoreChanges: ["size"] },
    };
    const account = await filled(program);
    await account.byHand(
      "ALTER WAREHOUSE api SUSPEND",
      "SHOW WAREHOUSES",
      "SHOW WAREHOUSES",
      "ALTER WAREHOUSE api SET WAREHOUSE_SIZE = LARGE",
    );
    expect((await planOf(account, program)).report.changes).toEqual([]);
  });

  it("advises how to keep a retained table that is protected", async () => {
    const options = { "Table::orders": { protect: true, retainOnDelete: true } };
    const [{ refusals }] = (await planOf(await filled(), without(ground, "orders"), { options })).report
      .changes;
    expect(refusals[0].message).toMatch(/protect: false.*stays in the account/);
    expect(refusals[0].message).not.toContain("allowDataLoss");
  });
});
