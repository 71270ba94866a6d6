// After a kill, the next plain run takes over what the killed one made, and nothing that someone else did.
import { describe, expect, it } from "vitest";
import { ground, SCHEMA, serving } from "../kinds/fixtures";
import { startAccount } from "../support/account";

const extra = { kind: "Warehouse", name: "extra", size: "small" };
const inSchema = (name) => ({
  ...ground,
  serving: { ...ground.serving, name },
  orders: { ...ground.orders, schema: `shop.${name}` },
});

async function deployed(resources = ground, options = {}) {
  const account = await startAccount(options);
  const { mock, stack } = account;
  await stack.up(resources);
  await account.byHand(`INSERT INTO ${SCHEMA}.orders (id) VALUES (1)`);
  await mock.advance(1);
  /** The statement runs, unless `before`. Nothing after it does, and nothing more is saved. */
  const killAt = async (statement, program, { before = false, ...kill } = {}) => {
    const at = (sql) => statement.test(sql);
    expect((await stack.up(program, {}, { kill: { at, isBefore: before, ...kill } })).wasKilled).toBe(true);
    mock.clearLog();
  };
  return { ...account, killAt };
}

describe("an object that a killed run has made", () => {
  it("is taken over, and then changed as the program says by now", async () => {
    const { killAt, expectUp, expectClean, writes } = await deployed();
    await killAt(/^CREATE WAREHOUSE/, { ...ground, extra });
    const program = { ...ground, extra: { ...extra, size: "large" } };
    await expectUp(program);
    expect(writes()).toEqual(["ALTER WAREHOUSE EXTRA SET WAREHOUSE_SIZE = LARGE"]);
    await expectClean(program);
  });

  it("is reported with its DROP for as long as no resource has it", async () => {
    const { killAt, stack, writes, byHand } = await deployed();
    await killAt(/^CREATE WAREHOUSE/, { ...ground, extra });
    const report = expect.stringContaining("DROP WAREHOUSE IF EXISTS EXTRA;");
    expect((await stack.up(ground)).warnings).toEqual([report]);
    expect((await stack.up(ground)).warnings).toEqual([report]);
    expect(writes()).toEqual([]);
    await byHand("DROP WAREHOUSE extra");
    expect((await stack.up(ground)).warnings).toEqual([]);
  });

  it("is forgotten once it is dropped, also by a run that is killed", async () => {
    const { killAt, byHand, expectUp, expectClean } = await deployed();
    await killAt(/^CREATE WAREHOUSE/, { ...ground, extra });
    await expectUp(ground);
    await byHand("DROP WAREHOUSE extra");
    const program = { ...ground, batch: { ...ground.batch, comment: "new" } };
    await killAt(/COMMENT/, program);
    await expectUp(program);
    await expectClean(program);
  });

  it("is reported under its name before and after a plan that moves it", async () => {
    const { killAt, stack } = await deployed();
    const note = { kind: "View", name: "note", schema: SCHEMA, query: "SELECT 1 AS one" };
    await killAt(/^CREATE VIEW/, { ...ground, note });
    expect((await stack.preview(inSchema("moved"))).warnings).toEqual([
      expect.stringContaining(
        "After this plan has run: DROP VIEW IF EXISTS SHOP.MOVED.NOTE; Until then: DROP VIEW IF EXISTS SHOP.SERVING.NOTE;",
      ),
    ]);
  });

  it("survives a second kill", async () => {
    const { killAt, expectUp, writes } = await deployed();
    await killAt(/^CREATE WAREHOUSE/, { ...ground, extra });
    await killAt(/^ALTER WAREHOUSE/, { ...ground, extra: { ...extra, size: "large" } });
    await expectUp({ ...ground, extra: { ...extra, size: "large" } });
    expect(writes()).toEqual([]);
  });
});

describe("an object that someone else has made since the intent was saved", () => {
  it.each([
    ["with another definition", ["CREATE WAREHOUSE extra WAREHOUSE_SIZE = LARGE"]],
    [
      "as another role",
      [
        "CREATE WAREHOUSE extra WAREHOUSE_SIZE = SMALL",
        "GRANT OWNERSHIP ON WAREHOUSE extra TO ROLE SYSADMIN",
      ],
    ],
    ["long after the run", [24, "CREATE WAREHOUSE extra WAREHOUSE_SIZE = SMALL"]],
  ])("is not taken over if made %s", async (_, steps) => {
    const { killAt, stack, mock } = await deployed();
    await killAt(/^CREATE WAREHOUSE/, { ...ground, extra }, { before: true });
    for (const step of steps)
      await (typeof step === "number" ? mock.advance(step * 3_600_000) : mock.execute(step));
    await expect(stack.up({ ...ground, extra })).rejects.toThrow("[already-exists]");
  });

  it("is not taken over if it was made earlier and renamed", async () => {
    const { killAt, stack, byHand, mock } = await deployed();
    await byHand("CREATE WAREHOUSE theirs WAREHOUSE_SIZE = SMALL");
    await mock.advance(1000);
    await killAt(/^CREATE WAREHOUSE/, { ...ground, extra }, { before: true });
    await byHand("ALTER WAREHOUSE theirs RENAME TO extra");
    await expect(stack.up({ ...ground, extra })).rejects.toThrow("[already-exists]");
  });

  it("is not taken over after a run that left the resource out", async () => {
    const { stack, byHand } = await deployed();
    await stack.up({ ...ground, extra }, {}, { exclude: ["extra"] });
    await byHand("CREATE WAREHOUSE extra WAREHOUSE_SIZE = SMALL");
    await expect(stack.up({ ...ground, extra })).rejects.toThrow("[already-exists]");
  });
});

describe("an edit that is taken back after a kill", () => {
  const api = { kind: "InteractiveWarehouse", name: "api" };
  const other = { ...ground.orders, name: "other", comment: "the second" };
  const swapped = {
    ...ground,
    orders: { ...ground.orders, name: "other" },
    other: { ...other, name: "orders" },
  };

  const ones = { kind: "View", name: "ones", schema: SCHEMA, query: "SELECT 1 AS one" };
  const served = (name, key) => ({
    ...ground,
    api: { ...api, name },
    live: { ...serving.history, name: "live", targetLag: "1 hour", clusterBy: [key] },
    attached: { kind: "AttachedTable", warehouse: name, table: `${SCHEMA}.live` },
  });

  it.each([
    ["a schema's rename", ground, inSchema("moved"), /RENAME/],
    ["a resize", { ...ground, api }, { ...ground, api: { ...api, size: "small" } }, /SUSPEND$/],
    ["a new property", ground, { ...ground, batch: { ...ground.batch, comment: "new" } }, /COMMENT/],
    ["a delete", { ...ground, extra }, ground, /^DROP/],
    ["a schema's rename beside a delete in it", { ...ground, ones }, inSchema("moved"), /RENAME/],
    [
      "a warehouse's rename before a rebuild that it serves",
      served("api", "region"),
      served("front", "id"),
      /ADD TABLES/,
    ],
    ["the start of a swap", { ...ground, other }, swapped, /RENAME TO \S+ASIDE$/],
    ["the middle of a swap", { ...ground, other }, swapped, /OTHER RENAME TO \S+ORDERS$/],
    ["the end of a swap", { ...ground, other }, swapped, /ASIDE RENAME/],
  ])("undoes %s, with or without a refresh", async (_, before, after, statement) => {
    for (const refreshes of [false, true]) {
      const account = await deployed(before);
      const expected = await account.snapshot();
      await account.killAt(statement, after);
      if (refreshes) await account.stack.refresh();
      await account.expectUp(before);
      expect(await account.snapshot()).toEqual(expected);
      await account.expectClean(before);
      expect(await account.mock.execute(`SHOW TABLES LIKE 'orders' IN SCHEMA ${SCHEMA}`)).toMatchObject([
        { rows: 1 },
      ]);
    }
  });

  it.each([true, false])(
    "reads policies on a warehouse that was being renamed (killed before it: %s)",
    async (before) => {
      const on = (name) => ({
        ...ground,
        batch: { ...ground.batch, name },
        expire: {
          kind: "StorageLifecyclePolicy",
          name: "expire",
          schema: SCHEMA,
          warehouse: name,
          signature: [{ name: "n", type: "NUMBER" }],
          body: "n < 0",
        },
        orders: {
          ...ground.orders,
          warehouse: name,
          comment: name,
          allowDataLoss: true,
          storageLifecyclePolicy: { name: `${SCHEMA}.expire`, on: ["id"] },
        },
      });
      const { killAt, stack, expectUp, expectClean } = await deployed(on("batch"));
      await killAt(/RENAME/, on("loads"), { before });
      await stack.refresh();
      await expectUp(on("batch"));
      await expectClean(on("batch"));
    },
  );

  it("resumes another stack's root, though no resource is left to do it", async () => {
    const { killAt, stack, byHand, mock } = await deployed();
    await byHand(
      `CREATE TASK ${SCHEMA}.root SCHEDULE = '60 MINUTES' AS SELECT 1`,
      `ALTER TASK ${SCHEMA}.root RESUME`,
    );
    await killAt(/SUSPEND$/, {
      ...ground,
      child: { kind: "Task", name: "child", schema: SCHEMA, after: ["root"], body: "SELECT 1" },
    });
    await stack.up(ground);
    expect(await mock.execute(`SHOW TASKS IN SCHEMA ${SCHEMA}`)).toMatchObject([
      { name: "ROOT", state: "started" },
    ]);
  });
});

describe("a swap of two objects that were created in the same millisecond", () => {
  const SAME_TIME = { now: new Date(), quirks: { sharedCreationTimes: true } };
  const swapOf = (first, second) => [
    { ...ground, first: { ...first, name: "a" }, second: { ...second, name: "b" } },
    { ...ground, first: { ...first, name: "b" }, second: { ...second, name: "a" } },
  ];
  const ENDS = [
    ["before its first statement", /RENAME/, true],
    ["after its last", /ASIDE RENAME/, false],
  ];

  it.each(ENDS)(
    "tells two like tables apart by their rows, if it is killed %s",
    async (_, statement, before) => {
      const [old, swapped] = swapOf(ground.orders, ground.orders);
      const { killAt, byHand, expectUp, mock } = await deployed(old, SAME_TIME);
      await byHand(`INSERT INTO ${SCHEMA}.a (id) VALUES (1), (2)`);
      await killAt(statement, swapped, { before });
      await expectUp(swapped);
      expect(await mock.execute(`SHOW TABLES LIKE 'b' IN SCHEMA ${SCHEMA}`)).toMatchObject([{ rows: 2 }]);
    },
  );

  it.each(ENDS)("does not guess between two like roles, if it is killed %s", async (_, statement, before) => {
    const [old, swapped] = swapOf({ kind: "Role" }, { kind: "Role" });
    const { killAt, byHand, stack, expectUp, mock, writes } = await deployed(old, SAME_TIME);
    await byHand("GRANT ROLE a TO ROLE sysadmin");
    await killAt(statement, swapped, { before });
    await expect(stack.up(swapped)).rejects.toThrow(
      /was A before that run to A\$SNOWPLAN_ASIDE.*\[unfinished-swap\]/,
    );
    expect(writes()).toEqual([]);
    await byHand(`ALTER ROLE ${before ? "a" : "b"} RENAME TO a$SNOWPLAN_ASIDE`);
    await expectUp(swapped);
    expect(await mock.execute("SHOW GRANTS OF ROLE b")).toMatchObject([{ grantee_name: "SYSADMIN" }]);
  });
});

describe("a task whose rename was killed between the new task and the drop of the old", () => {
  const task = (name, more) => ({ kind: "Task", name, schema: SCHEMA, body: "SELECT 1", ...more });
  const graph = (name) => ({
    ...ground,
    root: task(name, { schedule: "1 hour" }),
    child: task("child", { after: [name] }),
  });

  it.each([
    ["gets a third name", graph("third")],
    ["is removed", ground],
  ])("leaves no copy behind if it then %s", async (_, program) => {
    const account = await deployed(graph("first"));
    await account.killAt(/ADD AFTER/, graph("second"));
    await account.expectUp(program);
    expect(await account.snapshot()).toEqual(await (await deployed(program)).snapshot());
  });

  it.each(["first", "second"])("survives a second kill on the way to the %s name", async (name) => {
    const account = await deployed(graph("first"));
    await account.killAt(/ADD AFTER/, graph("second"));
    await account.mock.advance(1000);
    await account.killAt(/REMOVE AFTER/, graph(name));
    await account.expectUp(graph(name));
    expect(await account.snapshot()).toEqual(await (await deployed(graph(name))).snapshot());
  });
});
