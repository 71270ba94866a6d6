import { describe, expect, it } from "vitest";
import { SCHEMA } from "../kinds/fixtures";
import { deployed, grant, ORDERS, planner, withReader } from "./fixtures";

const said = ({ refusals }) => refusals.map(({ code, message }) => `${code}: ${message}`).join("\n");

describe("dropping a role", () => {
  const { reader, ...rest } = withReader;

  it("is refused while someone holds it or it owns something, and names all that would go", async () => {
    const account = await deployed({ ...withReader, read: grant(ORDERS, ["SELECT"]) });
    await account.byHand(
      "CREATE USER ANN",
      "GRANT ROLE READER TO USER ANN",
      "GRANT OWNERSHIP ON WAREHOUSE NIGHT TO ROLE READER",
      `GRANT SELECT ON FUTURE VIEWS IN SCHEMA ${SCHEMA} TO ROLE READER`,
    );
    await expect(account.stack.up(rest)).rejects.toThrow(
      "Dropping READER takes it from USER ANN; hands WAREHOUSE NIGHT to the deploying role; " +
        `ends its SELECT on FUTURE VIEWS IN SCHEMA ${SCHEMA}.`,
    );
    await account.expectUp({ ...rest, reader: { ...reader, allowDataLoss: true } });
    await account.expectUp(rest);
    expect(await account.mock.execute("SHOW ROLES LIKE 'READER'")).toEqual([]);
  });

  it("only names the privileges that nobody could use", async () => {
    const account = await deployed(withReader);
    await account.byHand(`GRANT INSERT ON ${ORDERS} TO ROLE READER`);
    const { plans } = await account.stack.up(rest);
    expect(plans[0].hazards).toEqual([
      { type: "downtime", message: `Dropping READER ends its INSERT on ${ORDERS}.` },
    ]);
  });
});

describe("a resource monitor", () => {
  const inputs = { name: "budget", creditQuota: 100, suspendAt: 90 };
  const budget = { kind: "ResourceMonitor", ...inputs };
  const batch = { kind: "Warehouse", name: "batch" };

  it("is dropped with its last declared use, but not while it limits another warehouse", async () => {
    const account = await deployed({ budget, batch: { ...batch, resourceMonitor: "budget" } });
    await account.byHand("CREATE WAREHOUSE OTHER RESOURCE_MONITOR = BUDGET");
    await expect(account.stack.up({ batch })).rejects.toThrow("lifts the credit limit of OTHER.");
    await account.byHand("DROP WAREHOUSE OTHER");
    await account.expectUp({ batch });
    expect(account.writes()).toEqual([
      "ALTER WAREHOUSE BATCH UNSET RESOURCE_MONITOR",
      "DROP RESOURCE MONITOR IF EXISTS BUDGET",
    ]);
  });

  it("keeps thresholds set by hand when the declared ones change", async () => {
    const account = await deployed({ budget });
    await account.byHand(
      "ALTER RESOURCE MONITOR BUDGET TRIGGERS ON 50 PERCENT DO NOTIFY ON 90 PERCENT DO SUSPEND",
    );
    await account.expectUp({ budget: { ...budget, suspendAt: 80 } });
    expect(await account.mock.execute("SHOW RESOURCE MONITORS")).toMatchObject([
      { notify_at: "50%", suspend_at: "80%" },
    ]);
  });

  it("guards the credits that it has counted, and the account that it limits", async () => {
    const { mock } = await deployed({ budget });
    const plans = planner(mock, budget.kind, inputs, (rows) =>
      rows.map((row) => ({ ...row, used_credits: "45.00", level: "ACCOUNT" })),
    );
    expect(said(await plans.update({ frequency: "DAILY" }))).toMatch(/^data-loss: .* 45 credits/);
    expect((await plans.update({ creditQuota: 50 })).hazards).toMatchObject([{ type: "downtime" }]);
    expect((await plans.update({ creditQuota: 51 })).hazards).toEqual([]);
    expect(said(await plans.delete())).toContain("the whole account");
  });
});

describe("a replication group", () => {
  const inputs = {
    name: "recovery",
    allowedDatabases: ["shop", "store"],
    allowedAccounts: ["acme.west", "acme.east"],
  };
  const program = (name = "shop") => ({
    shop: { kind: "Database", name },
    store: { kind: "Database", name: "store" },
    group: { kind: "ReplicationGroup", ...inputs, allowedDatabases: [name, "store"] },
  });
  const inWest = {
    organization_name: "ACME",
    account_name: "WEST",
    account_locator: "W1",
    object_types: "",
    allowed_accounts: "",
  };
  const withRow = async (other) => {
    const { mock } = await deployed(program());
    return planner(mock, "ReplicationGroup", inputs, (rows, sql) =>
      sql === "SHOW REPLICATION GROUPS" ? [{ ...rows[0], ...inWest, ...other }, ...rows] : rows,
    );
  };

  it("follows a renamed database with no SQL", async () => {
    const account = await deployed(program());
    await account.expectUp(program("market"));
    expect(account.writes()).toEqual(["ALTER DATABASE SHOP RENAME TO MARKET"]);
    await account.expectClean(program("market"));
  });

  it("refuses what would cost a secondary its objects", async () => {
    const plans = await withRow({ is_primary: "false" });
    expect(said(await plans.update({ allowedDatabases: ["shop"] }))).toMatch(
      /^data-loss: .* drop STORE in ACME.WEST/,
    );
    expect(said(await plans.update({ objectTypes: ["databases", "users"] }))).toContain("locally made USERS");
    expect(said(await plans.update({ objectTypes: ["users"], allowedDatabases: undefined }))).toContain(
      "replicated DATABASES",
    );
    expect(said(await plans.update({ allowedAccounts: ["acme.east"] }))).toContain(
      "ACME.WEST gets no more refreshes",
    );
    expect(said(await plans.update({ allowedAccounts: ["acme.west"] }))).toBe("");
    expect(said(await plans.delete())).toMatch(/^cannot-change: .* secondary in ACME.WEST/);
  });

  it("is told from another account's primary of the same name", async () => {
    const plans = await withRow({ primary: "ACME.WEST.RECOVERY" });
    expect(await plans.update({})).toMatchObject({ action: "none" });
  });
});
