import { describe, expect, it } from "vitest";
import { startAccount } from "../support/account";
import { ground, ORDERS_QUERY, SCHEMA } from "./fixtures";
import { runCases } from "./runner";
import { commentCase, renameCases, setting } from "./shared-cases";

const ALTER = "ALTER STORAGE LIFECYCLE POLICY";
const base = { name: "old_rows", schema: SCHEMA, signature: [{ name: "n", type: "INT" }], body: "n < 100" };
const cool = (archiveForDays) => ({ archiveTier: "cool", archiveForDays });
const LOSES = { hazards: ["loses-data"] };

runCases({
  kind: "StorageLifecyclePolicy",
  around: ground,
  base,
  drop: "DROP STORAGE LIFECYCLE POLICY $",
  cases: [
    ...renameCases(ALTER, "OLD_ROWS"),
    { to: { body: "n < 200" }, refused: "data-loss", drift: [`${ALTER} $ SET BODY -> n < 5`] },
    { to: { body: "n < 200", allowDataLoss: true }, sql: [`${ALTER} $ SET BODY -> n < 200`], ...LOSES },
    { from: cool(90), to: { body: "n < 200", ...cool(90) }, drift: [`${ALTER} $ SET BODY -> n < 5`] },
    { to: { body: "N<100 -- old" }, sql: [] },
    {
      to: { signature: [{ name: "n", type: "FLOAT" }] },
      rebuilds: true,
      drift: ["CREATE OR REPLACE STORAGE LIFECYCLE POLICY $ AS (n INT) RETURNS BOOLEAN -> n < 100"],
    },
    {
      to: { ...cool(90), body: "n < 200" },
      sql: ["SET ARCHIVE_TIER = COOL", "SET ARCHIVE_FOR_DAYS = 90", "SET BODY -> n < 200"].map(
        (sql) => `${ALTER} $ ${sql}`,
      ),
    },
    {
      from: cool(180),
      to: { ...cool(180), archiveTier: "cold" },
      rebuilds: true,
      drift: [
        "CREATE OR REPLACE STORAGE LIFECYCLE POLICY $ AS (n INT) RETURNS BOOLEAN -> n < 100 ARCHIVE_TIER = COOL ARCHIVE_FOR_DAYS = 180",
      ],
    },
    setting(ALTER, "archiveForDays", 200, "ARCHIVE_FOR_DAYS = 200", "100", { from: cool(90), to: cool(200) }),
    { from: cool(200), to: cool(90), refused: "data-loss" },
    { from: cool(200), to: cool(undefined), refused: "data-loss" },
    {
      from: cool(200),
      to: { ...cool(undefined), allowDataLoss: true },
      sql: [`${ALTER} $ UNSET ARCHIVE_FOR_DAYS`],
      ...LOSES,
    },
    commentCase(ALTER),
    { to: { warehouse: "batch" }, sql: [] },
  ],
});

const use = (name) => ({ storageLifecyclePolicy: { name, on: ["id"] } });
const policy = (values = {}) => ({ kind: "StorageLifecyclePolicy", ...base, ...values });
const derived = { name: "kept", schema: SCHEMA, warehouse: "batch", query: ORDERS_QUERY };
const TABLES = [
  { ...ground.orders, name: "kept", warehouse: "batch" },
  { kind: "DynamicTable", ...derived, targetLag: "1 hour" },
  { kind: "InteractiveTable", ...derived, clusterBy: ["id"] },
];

async function policiesInUse(account) {
  const rows = Object.values<Record<string, unknown>[]>(await account.snapshot()).flat();
  return rows.flatMap((row) => row.POLICY_NAME ?? []);
}

describe.each(TABLES)("on a $kind", (table) => {
  const program = (ofTable = {}, ofPolicy = {}) => ({
    ...ground,
    policy: policy(ofPolicy),
    kept: { ...table, ...ofTable },
  });

  it("is refused in the preview of a new stack if it deletes, unless the table allows it", async () => {
    const account = await startAccount();
    await expect(account.stack.preview(program(use("old_rows")))).rejects.toThrow(
      /deletes rows of .*\[data-loss]/,
    );
    await account.expectUp(program({ ...use("old_rows"), allowDataLoss: true }));
    expect(await policiesInUse(account)).toEqual(["OLD_ROWS"]);
    await account.expectUp(program({ ...use("old_rows"), rebuildOn: 2 }));
    expect(await policiesInUse(account)).toEqual(["OLD_ROWS"]);
  });

  it("is refused with a rebuild too", async () => {
    const account = await startAccount();
    await account.expectUp(program());
    await expect(account.stack.up(program({ ...use("old_rows"), rebuildOn: 2 }))).rejects.toThrow(
      "deletes rows",
    );
    expect(await policiesInUse(account)).toEqual([]);
  });

  it("guards the archive against a rebuild and a drop, although the table counts no rows", async () => {
    const account = await startAccount();
    await account.expectUp(program(use("old_rows"), cool(90)));
    await expect(account.stack.up(program({ ...use("old_rows"), rebuildOn: 2 }, cool(90)))).rejects.toThrow(
      "in its archive",
    );
    await expect(account.stack.destroy()).rejects.toThrow("in its archive");
    await account.stack.destroy({ SNOWPLAN_ALLOW_DATA_LOSS: "true" });
    expect(account.stack.state.size).toBe(0);
  });

  it("follows a renamed policy", async () => {
    const account = await startAccount();
    await account.expectUp(program(use("old_rows"), cool(90)));
    const renamed = program(use("stale"), { ...cool(90), name: "stale" });
    await account.expectUp(renamed);
    expect(account.writes()).toEqual([`${ALTER} ${SCHEMA}.OLD_ROWS RENAME TO ${SCHEMA}.STALE`]);
    await account.expectClean(renamed);
  });
});

describe("a new signature", () => {
  const wider = { signature: [{ name: "m", type: "INT" }], body: "m < 100", ...cool(90) };

  it("is refused while a table uses the policy, and a second policy takes over in one run", async () => {
    const account = await startAccount();
    const orders = (name) => ({ ...ground.orders, warehouse: "batch", ...use(name) });
    await account.expectUp({ ...ground, orders: orders("old_rows"), first: policy(cool(90)) });
    await expect(
      account.stack.preview({ ...ground, orders: orders("old_rows"), first: policy(wider) }),
    ).rejects.toThrow(/ORDERS uses .*\[cannot-change]/);
    await account.expectUp({ ...ground, orders: orders("next"), second: policy({ ...wider, name: "next" }) });
    expect(await policiesInUse(account)).toEqual(["NEXT"]);
  });

  it("keeps its grants, also if the run stops after the replacement", async () => {
    const account = await startAccount();
    await account.expectUp({ ...ground, policy: policy() });
    await account.byHand(
      "CREATE ROLE steward",
      `GRANT APPLY ON STORAGE LIFECYCLE POLICY ${SCHEMA}.old_rows TO ROLE steward`,
    );
    const changed = { ...ground, policy: policy(wider) };
    account.mock.injectFault({ match: /^GRANT/, fault: "refuse" });
    await expect(account.stack.up(changed)).rejects.toThrow("GRANT APPLY");
    await account.expectUp(changed);
    expect(await account.mock.execute("SHOW GRANTS TO ROLE steward")).toMatchObject([{ privilege: "APPLY" }]);
    await account.expectClean(changed);
  });
});
