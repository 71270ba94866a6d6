import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { oneLine, stringLiteral, templateText } from "../../cli/import/code";
import { LINK_SOURCES } from "../../cli/import/links";
import { KINDS } from "../../provider/kinds";
import { GOVERNANCE } from "../kinds/fixtures";
import { startAccount } from "../support/account";
import { ACCESS, imported, OTHER_KINDS, SHOP } from "./fixtures";

async function accountWith(...statements: string[]) {
  const account = await startAccount();
  await account.byHand(...SHOP, ...statements);
  return account;
}

const specOf = ({ found }, name) => found.find((object) => object.name === name)?.spec;
const notesOn = ({ notes }, name) =>
  notes
    .filter(({ about }) => about === name)
    .map(({ text }) => text)
    .join("\n");
const SERVING = { schema: ["shop.serving"] };

describe("snowplan import", () => {
  it("finds an object of every kind, with SHOW and DESCRIBE only", async () => {
    const account = await accountWith(...ACCESS, ...OTHER_KINDS, "CREATE VIEW V AS SELECT 1 AS one");
    const { found, notes } = await imported(account, "all");
    // Snowflake holds nothing for a ScheduledCapacity but the scaling tasks, which are imported.
    const kinds = KINDS.filter(({ name }) => name !== "ScheduledCapacity");
    expect(new Set(found.map(({ kind }) => kind.name))).toEqual(new Set(kinds.map(({ name }) => name)));
    expect(notes.filter(({ text }) => /left out/i.test(text))).toEqual([]);
    expect(account.mock.log.filter(({ sql }) => !/^(SHOW|DESCRIBE) /.test(sql))).toEqual([]);
    expect(kinds.filter((kind) => kind.linkedBy && !LINK_SOURCES[kind.name])).toEqual([]);
  });

  it("writes references in dependency order, and leaves out defaults and what a scaling task sets", async () => {
    const { source } = await imported(await accountWith(), { ...SERVING, warehouse: ["api, batch"] });
    expect(source).toContain(
      'const api = new sf.InteractiveWarehouse("api", { maxClusterCount: 3, adopt: true });',
    );
    expect(source).toContain('const serving = new sf.Schema("serving", { database: "SHOP", adopt: true });');
    expect(source).toContain("query: sf.sql`SELECT id, region, paid FROM ${orders} WHERE paid > 0`,");
    expect(source).toContain(
      'new sf.AttachedTable("api-history", { warehouse: api, table: history, adopt: true });',
    );
    expect(source).toMatch(/sf\.ScalingTask\("morning"[^;]+target: api,[^;]+minClusterCount: 2/);
    expect(source).toMatch(/"orders",[^]+"paid",[^]+"orders-live",[^]+"tidy",[^]+"after-tidy"/);
  });

  it("refers by name to what was not chosen", async () => {
    const { source } = await imported(await accountWith(), { warehouse: ["API"] });
    expect(source).toContain('table: "SHOP.SERVING.HISTORY"');
    expect(source).toContain('fallback: "BATCH"');
  });

  it("does not reload a static table whose query is added before the first up", async () => {
    const account = await accountWith();
    const spec = specOf(await imported(account, SERVING), "SHOP.SERVING.HISTORY");
    const history = { kind: "InteractiveTable", ...spec, adopt: true, query: "SELECT * FROM orders" };
    await account.expectUp({ history });
    expect(account.writes()).toEqual([]);
    await account.expectClean({ history });
  });

  it("reads policies only on request", async () => {
    const account = await accountWith(
      ...GOVERNANCE,
      "ALTER TABLE SHOP.SERVING.ORDERS ADD ROW ACCESS POLICY GOV.PUBLIC.ROWS_A ON (region)",
    );
    expect(specOf(await imported(account, SERVING), "SHOP.SERVING.ORDERS").rowAccessPolicy).toBeUndefined();
    await expect(imported(account, SERVING, { policies: true })).rejects.toThrow("SNOWFLAKE_WAREHOUSE");
    await account.byHand("CREATE WAREHOUSE ADMIN");
    const { source } = await imported(account, SERVING, {
      policies: true,
      config: { "snowflake:warehouse": "admin" },
    });
    const queries = account.mock.log.filter(({ sql }) => sql.startsWith("SELECT"));
    expect(new Set(queries.map(({ warehouse }) => warehouse))).toEqual(new Set(["ADMIN"]));
    expect(source).toContain('rowAccessPolicy: { name: "GOV.PUBLIC.ROWS_A", on: ["region"] }');
  });

  it("lists what it cannot express, and leaves out what the first up would change", async () => {
    const account = await accountWith(
      "CREATE TAG OWNER",
      "CREATE TABLE BASE (ID NUMBER AUTOINCREMENT, N NUMBER)",
      "CREATE MATERIALIZED VIEW BROKEN AS SELECT n FROM base",
      "ALTER TABLE BASE RENAME TO RENAMED",
      "CREATE ROLE KEEPER",
      "GRANT OWNERSHIP ON TABLE RENAMED TO ROLE KEEPER",
    );
    const result = await imported(account, { ...SERVING, role: ["keeper"] });
    expect(notesOn(result, "SHOP.SERVING.OWNER")).toBe("Left out: no resource stands for this tag.");
    expect(notesOn(result, "SHOP.SERVING.RENAMED")).toContain("AUTOINCREMENT on the column ID");
    expect(notesOn(result, "SHOP.SERVING.BROKEN")).toMatch(/^Left out: Snowflake marked it invalid/);
    expect(notesOn(result, "KEEPER")).toContain("OWNERSHIP on TABLE SHOP.SERVING.RENAMED");
    expect(result.source).not.toContain("broken");
  });

  it("takes a stack's name prefix off, and refuses what lacks it", async () => {
    const account = await accountWith("CREATE WAREHOUSE DEV_LOAD");
    const config = { "snowplan:namePrefix": "DEV_" };
    const result = await imported(account, "all", { config });
    expect(result.source.match(/new sf.*/g)).toEqual([expect.stringContaining('new sf.Warehouse("load", {')]);
    expect(result.source).not.toContain("name:");
    await expect(imported(account, { warehouse: ["api"] }, { config })).rejects.toThrow("namePrefix");
  });

  it("sends as many statements for 200 more tables", async () => {
    const account = await accountWith();
    await imported(account, SERVING);
    const statements = account.mock.log.length;
    for (let n = 0; n < 100; n++) {
      const refreshed = `DYNAMIC TABLE D${n} TARGET_LAG = '1 hour' WAREHOUSE = BATCH AS SELECT id FROM T${n}`;
      await account.byHand(`CREATE TABLE T${n} (ID NUMBER)`, `CREATE ${refreshed}`);
    }
    expect((await imported(account, SERVING)).found.length).toBeGreaterThan(200);
    expect(account.mock.log).toHaveLength(statements);
  });

  it.each([
    [{ warehouse: ["nope"] }, "The warehouse NOPE does not exist"],
    [{ schema: ["nope.serving"] }, "The schema NOPE.SERVING does not exist"],
    [{ schema: ["serving"] }, "--schema takes DATABASE.SCHEMA"],
    [{ database: ["a b"] }, "is not a Snowflake name"],
  ])("refuses %j", async (choice, message) => {
    await expect(imported(await accountWith(), choice)).rejects.toThrow(message);
  });

  it("keeps any text as text in the code", () => {
    const pieces = fc.constantFrom(
      "`",
      "${",
      "$",
      "{",
      "\\",
      "\r",
      "\n",
      "*/",
      '"',
      "'",
      "\u2028",
      "\0",
      "1",
      "\uD800",
    );
    const texts = fc.string({ unit: fc.oneof(pieces, fc.string({ unit: "binary", maxLength: 1 })) });
    const property = fc.property(texts, (text) => {
      const source = `// ${oneLine(text)}\n[${stringLiteral(text)}, \`${templateText(text)}\`]`;
      expect([...runInNewContext(Buffer.from(source).toString())]).toEqual([text, text]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
