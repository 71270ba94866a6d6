import { describe, expect, it } from "vitest";
import { statesIn } from "../../cli/stack";
import { ground, ORDERS_QUERY, SCHEMA, serving } from "../kinds/fixtures";
import { startAccount } from "../support/account";
import { driftIn, savedStack, sqlIn } from "./support";

const dynamic = (name, more) => ({
  kind: "DynamicTable",
  name,
  schema: SCHEMA,
  warehouse: "batch",
  targetLag: "1 hour",
  query: ORDERS_QUERY,
  ...more,
});
const program = {
  ...serving,
  batch: { ...ground.batch, size: "SMALL" },
  night: { ...ground.night, comment: "pin 1234", secrets: ["comment"] },
  paid: dynamic("paid"),
  resting: dynamic("resting", { suspended: true }),
  behind: dynamic("behind", { query: "SELECT id FROM resting" }),
  tidy: {
    kind: "Task",
    name: "tidy",
    schema: SCHEMA,
    schedule: "1 minute",
    body: "DELETE FROM nowhere",
    suspendTaskAfterNumFailures: 1,
  },
  ids: {
    kind: "MaterializedView",
    name: "ids",
    schema: SCHEMA,
    warehouse: "batch",
    query: "SELECT a FROM shop.public.theirs",
  },
};

async function deployed() {
  const account = await startAccount();
  await account.byHand("CREATE DATABASE SHOP", "CREATE TABLE SHOP.PUBLIC.THEIRS (A NUMBER)");
  await account.stack.up({ ...program, shop: { ...ground.shop, adopt: true } });
  account.mock.clearLog();
  return account;
}

describe("drift", () => {
  it("finds none in a fresh stack, and only lists to do so", async () => {
    const account = await deployed();
    await account.byHand(`ALTER DYNAMIC TABLE ${SCHEMA}.RESTING SUSPEND`);
    expect(await driftIn(account)).toMatchObject({ checked: Object.keys(program).length, findings: [] });
    expect(account.mock.log.filter(({ sql }) => !/^(SHOW|DESCRIBE) /.test(sql))).toEqual([]);
  });

  it.each([
    [
      "ALTER WAREHOUSE BATCH SET WAREHOUSE_SIZE = LARGE",
      { type: "changed", properties: [{ property: "size", from: "LARGE", to: "SMALL" }] },
    ],
    [`DROP DYNAMIC TABLE ${SCHEMA}.PAID`, { type: "missing", name: `${SCHEMA}.PAID` }],
    [`ALTER DYNAMIC TABLE ${SCHEMA}.PAID SUSPEND`, { type: "suspended", byHand: true }],
    [
      `ALTER WAREHOUSE API ADD TABLES (${SCHEMA}.HISTORY)`,
      { type: "unmanaged", name: `API / ${SCHEMA}.HISTORY`, byHand: true },
    ],
    [
      "CREATE OR REPLACE TABLE SHOP.PUBLIC.THEIRS (A NUMBER)",
      { kind: "MaterializedView", properties: [{ property: "health" }] },
    ],
  ])("finds %s, with SQL that repairs it", async (sql, expected) => {
    const account = await deployed();
    await account.byHand(sql);
    const { findings } = await driftIn(account);
    expect(findings).toMatchObject([expected]);
    expect(account.writes()).toEqual([]);
    await account.byHand(`USE SCHEMA ${SCHEMA}`, ...sqlIn(findings));
    expect((await driftIn(account)).findings).toEqual([]);
  });

  it("says why Snowflake suspended a task", async () => {
    const account = await deployed();
    await account.mock.advance(120_000);
    expect((await driftIn(account)).findings).toMatchObject([
      {
        type: "suspended",
        name: `${SCHEMA}.TIDY`,
        cause: expect.stringContaining("SUSPENDED_DUE_TO_ERRORS"),
      },
    ]);
  });

  it("still finds a change after a refresh, and shows neither side of a secret", async () => {
    const account = await deployed();
    await account.byHand("ALTER WAREHOUSE NIGHT SET COMMENT = 'pin 9876'");
    await account.stack.refresh();
    const { findings } = await driftIn(account);
    expect(sqlIn(findings)).toEqual(["ALTER WAREHOUSE NIGHT SET COMMENT = '[secret]'"]);
    expect(JSON.stringify(findings)).not.toContain("pin ");
  });

  it("leaves an attachment to the other stack that declares it", async () => {
    const account = await deployed();
    const ours = account.stack.state;
    account.stack.state = new Map();
    await account.stack.up({
      theirs: { kind: "AttachedTable", warehouse: "api", table: `${SCHEMA}.HISTORY` },
    });
    const theirs = statesIn(savedStack(account));
    account.stack.state = ours;
    expect((await driftIn(account)).findings).toHaveLength(1);
    expect((await driftIn(account, theirs)).findings).toEqual([]);
  });

  it("reads 200 tables in as many statements as 20", async () => {
    const statementsFor = async (tables) => {
      const account = await startAccount();
      const names = Array.from({ length: tables }, (_, index) => `t${index}`);
      await account.stack.up({
        ...ground,
        ...Object.fromEntries(names.map((name) => [name, dynamic(name)])),
      });
      account.mock.clearLog();
      await driftIn(account);
      return account.mock.log.length;
    };
    expect(await statementsFor(200)).toBe(await statementsFor(20));
  });
});
