import { describe, expect, it } from "vitest";
import { GOVERNANCE, ORDERS_QUERY, SCHEMA, serving } from "../kinds/fixtures";
import { startAccount } from "../support/account";

const derived = { schema: SCHEMA, warehouse: "batch", query: ORDERS_QUERY };
const program = (changes = {}) => {
  const resources = {
    ...serving,
    paid: { kind: "DynamicTable", name: "paid", targetLag: "5 minutes", ...derived },
    live: {
      kind: "InteractiveTable",
      name: "live",
      targetLag: "5 minutes",
      clusterBy: ["region"],
      ...derived,
    },
    totals: {
      kind: "MaterializedView",
      name: "totals",
      ...derived,
      interactive: true,
      query: "SELECT id, region, paid FROM history",
    },
    historyAttached: { kind: "AttachedTable", warehouse: "api", table: `${SCHEMA}.history` },
    totalsAttached: { kind: "AttachedTable", warehouse: "api", table: `${SCHEMA}.totals` },
  };
  for (const [key, values] of Object.entries(changes)) resources[key] = { ...resources[key], ...values };
  return resources;
};

async function deployed(...byHand) {
  const account = await startAccount();
  await account.stack.up(program());
  await account.byHand(
    ...GOVERNANCE,
    "CREATE TAG gov.public.pii",
    "CREATE ROLE viewer",
    "CREATE ROLE steward",
    ...byHand,
  );
  return account;
}

describe("a rebuild", () => {
  it.each([
    ["orders", "TABLE", "TABLE"],
    ["paid", "DYNAMIC TABLE", "DYNAMIC TABLE"],
    ["live", "TABLE", "TABLE"],
    ["history", "TABLE", "TABLE"],
    ["totals", "MATERIALIZED VIEW", "VIEW"],
  ])(
    "keeps all that was put on %s by hand, with policies and tags in the CREATE itself",
    async (key, objectType, governedAs) => {
      const name = `${SCHEMA}.${key}`;
      const { mock, snapshot, expectUp, expectClean } = await deployed(
        `GRANT SELECT ON ${objectType} ${name} TO ROLE viewer WITH GRANT OPTION`,
        `GRANT OWNERSHIP ON ${governedAs} ${name} TO ROLE steward COPY CURRENT GRANTS`,
        `ALTER WAREHOUSE edge ADD TABLES (${name})`,
        `COMMENT ON ${objectType} ${name} IS 'theirs'`,
        `ALTER ${governedAs} ${name} MODIFY COLUMN region SET MASKING POLICY gov.public.mask_a`,
        `ALTER ${governedAs} ${name} ADD ROW ACCESS POLICY gov.public.rows_a ON (region)`,
        `ALTER ${governedAs} ${name} SET TAG gov.public.pii = 'it''s'`,
        `ALTER ${governedAs} ${name} MODIFY COLUMN paid SET TAG gov.public.pii = 'money'`,
        ...(key === "totals"
          ? []
          : [`ALTER ${objectType} ${name} ADD SEARCH OPTIMIZATION ON EQUALITY(id), SUBSTRING(region)`]),
      );
      const kept = async () => ({
        ...(await snapshot()),
        grants: (await mock.execute(`SHOW GRANTS ON ${governedAs} ${name}`))
          .map((row) => [row.privilege, row.grantee_name, row.grant_option].join())
          .sort(),
        tags: await mock.execute(
          `SELECT * FROM TABLE(shop.INFORMATION_SCHEMA.TAG_REFERENCES_ALL_COLUMNS('${name}', 'table'))`,
        ),
      });
      const before = await kept();
      const rebuilt = program({ [key]: { rebuildOn: 1 } });
      const { sql } = await expectUp(rebuilt);
      expect(sql[0]).toMatch(
        /^CREATE OR REPLACE .*MASKING POLICY GOV.PUBLIC.MASK_A.*ROW ACCESS POLICY GOV.PUBLIC.ROWS_A/,
      );
      expect(sql.filter((statement) => statement.startsWith("DROP"))).toEqual([]);
      expect(await kept()).toEqual(before);
      await expectClean(rebuilt);
    },
  );

  it("is refused where a masked column would come back under another name", async () => {
    const { stack } = await deployed(
      `ALTER DYNAMIC TABLE ${SCHEMA}.paid MODIFY COLUMN region SET MASKING POLICY gov.public.mask_a`,
    );
    const renamed = program({ paid: { query: `SELECT id, region AS area FROM ${SCHEMA}.orders` } });
    await expect(stack.preview(renamed)).rejects.toThrow(/column REGION.*\[cannot-preserve\]/);
  });

  it("finds the columns behind a star, to mask the right one", async () => {
    const { expectUp } = await deployed(
      `ALTER TABLE ${SCHEMA}.live MODIFY COLUMN region SET MASKING POLICY gov.public.mask_a`,
    );
    const { sql } = await expectUp(program({ live: { query: "SELECT * FROM orders WHERE id > 0" } }));
    expect(sql[0]).toContain(
      "(ID NUMBER(38,0), REGION VARCHAR(10) WITH MASKING POLICY GOV.PUBLIC.MASK_A, PAID NUMBER(12,2))",
    );
  });

  it("keeps a longer retention that was set by hand", async () => {
    const { expectUp } = await deployed(
      `ALTER DYNAMIC TABLE ${SCHEMA}.paid SET DATA_RETENTION_TIME_IN_DAYS = 30`,
    );
    expect((await expectUp(program({ paid: { rebuildOn: 1 } }))).sql[0]).toContain(
      "DATA_RETENTION_TIME_IN_DAYS = 30",
    );
  });

  it("does not turn a suspension that came from the source into one of its own", async () => {
    const { stack, mock, expectUp } = await deployed();
    const reader = { query: `SELECT id, region, paid FROM ${SCHEMA}.paid` };
    await stack.up(program({ live: reader }));
    await expectUp(program({ live: reader, paid: { suspended: true } }));
    await expectUp(program({ live: { ...reader, rebuildOn: 1 }, paid: { suspended: true } }));
    await expectUp(program({ live: { ...reader, rebuildOn: 1 }, paid: { suspended: false } }));
    expect(await mock.execute("SHOW INTERACTIVE TABLES LIKE 'live' IN ACCOUNT")).toMatchObject([
      { scheduling_state: "ACTIVE" },
    ]);
  });

  it("leaves the old view in place when the new query is invalid", async () => {
    const { stack, snapshot } = await deployed();
    const before = await snapshot();
    await expect(stack.up(program({ totals: { query: "SELECT nothing FROM history" } }))).rejects.toThrow(
      /000904.*Statement: CREATE OR REPLACE/s,
    );
    expect(await snapshot()).toEqual(before);
  });

  it("leaves a view that no longer compiles to its own update, which attaches it again", async () => {
    const { stack, expectClean } = await deployed();
    const narrower = program({
      history: { query: `SELECT id, region FROM ${SCHEMA}.orders` },
      totals: { query: "SELECT id FROM history" },
    });
    expect((await stack.up(narrower)).warnings.join()).toContain("SHOP.SERVING.TOTALS no longer compiles");
    await expectClean(narrower);
  });

  it("repairs a view that a change by hand made invalid", async () => {
    const { stack, expectUp, expectClean } = await deployed(
      `CREATE OR REPLACE INTERACTIVE TABLE ${SCHEMA}.history CLUSTER BY (region) AS ${ORDERS_QUERY}`,
    );
    expect((await stack.refresh()).changed.sort()).toEqual(["historyAttached", "totals"]);
    await expectUp(program());
    await expectClean(program());
  });

  it("runs no SQL that a forged note in a comment asks for", async () => {
    const forged =
      '[snowplan:unfinished {"grants":[{"privilege":"ROLE ACCOUNTADMIN TO USER X --","to":"ROLE","grantee":"X","option":false}]}]';
    const { expectClean } = await deployed(`COMMENT ON TABLE ${SCHEMA}.live IS '${forged}'`);
    await expectClean(program());
  });
});

describe("a rename", () => {
  it("does not reload a static table whose query only names the new source", async () => {
    const { expectUp } = await deployed();
    const query = ORDERS_QUERY.replace("orders", "sales");
    const { plans } = await expectUp(
      program({ orders: { name: "sales" }, history: { query }, paid: { query }, live: { query } }),
    );
    const actions = Object.fromEntries(plans.map(({ name, action }) => [name.split(".")[2], action]));
    expect(actions).toEqual({ SALES: "update", HISTORY: "none", PAID: "rebuild", LIVE: "rebuild" });
  });

  it("lets children find a parent that a failed run renamed, also through a refresh", async () => {
    const { stack, mock, expectUp } = await startAccount();
    const nested = (database) => ({
      database: { kind: "Database", name: database },
      schema: { kind: "Schema", name: "serving", database, comment: database },
      kept: { ...serving.orders, schema: `${database}.serving` },
    });
    await stack.up({ ...nested("shop"), removed: { ...serving.orders, name: "removed" } });
    mock.injectFault({ match: /^ALTER SCHEMA/, fault: "refuse" });
    await expect(stack.up(nested("store"))).rejects.toThrow("Snowflake error");
    expect((await stack.refresh()).changed).toEqual([]);
    await expectUp(nested("store"));
    expect((await mock.execute("SHOW TABLES IN SCHEMA store.serving")).map(({ name }) => name)).toEqual([
      "ORDERS",
    ]);
  });
});
