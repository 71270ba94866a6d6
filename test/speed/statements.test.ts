import { describe, expect, test } from "vitest";
import { asResources, mixedStack, withEdits } from "../../tools/bench/objects";
import { isRead } from "../../tools/simulator/statements";
import { startAccount } from "../support/account";

const READ_LIVE = { SNOWPLAN_READ_LIVE: "true" };

async function start(options?) {
  const account = await startAccount(options);
  /** What was sent while `work` ran. */
  async function sentBy(work: () => Promise<unknown>) {
    account.mock.clearLog();
    await work();
    const all = account.mock.log.map(({ sql }) => sql);
    return { reads: all.filter(isRead), writes: account.writes() };
  }
  return { ...account, sentBy };
}

async function deployed(size: number, layout: "few" | "many", options?) {
  const account = await start(options);
  const objects = mixedStack(size, layout);
  await account.stack.up(asResources(objects));
  return { ...account, objects, resources: asResources(objects) };
}

test("1,000 objects in 10 schemas stay within the statements promised", { timeout: 120_000 }, async () => {
  const { stack, sentBy } = await start();
  const objects = mixedStack(1000, "few");
  expect(objects).toHaveLength(1000);

  const preview = await sentBy(() => stack.preview(asResources(objects), READ_LIVE));
  expect(preview.reads).toEqual(["SHOW DATABASES LIMIT 10000", "SHOW WAREHOUSES"]);

  const up = await sentBy(() => stack.up(asResources(objects)));
  expect(up.reads.length).toBeLessThanOrEqual(200);

  const refresh = await sentBy(async () => expect((await stack.refresh()).changed).toEqual([]));
  expect(refresh.reads.length).toBeLessThanOrEqual(100);

  const edit = await sentBy(() => stack.up(asResources(withEdits(objects, 1, "Edited"))));
  expect(edit.writes).toEqual(["ALTER DYNAMIC TABLE SHOP.AREA_0.PAID_0 SET COMMENT = 'Edited'"]);
  expect(edit.reads.length).toBeLessThanOrEqual(3);
  expect(edit.reads.join()).not.toContain("IN DATABASE");
});

describe("reading ahead", () => {
  test("a plan lists each kind once for the whole database", async () => {
    const { stack, resources, sentBy } = await deployed(100, "many");
    const { reads } = await sentBy(async () =>
      expect((await stack.preview(resources, READ_LIVE)).changed).toEqual([]),
    );
    expect(reads.filter((sql) => sql.includes("IN SCHEMA"))).toEqual([]);
    expect(new Set(reads).size).toBe(reads.length);
    expect(reads).toHaveLength(12);
  });

  test("a stack in one schema does not list the rest of its database", async () => {
    const { stack, sentBy } = await deployed(40, "few");
    const { reads } = await sentBy(() => stack.refresh());
    expect(reads.filter((sql) => sql.includes("IN DATABASE"))).toEqual([
      "SHOW SCHEMAS IN DATABASE SHOP LIMIT 10000",
    ]);
  });

  test("a refresh spends one statement on each kind that it guessed wrong, however many schemas there are", async () => {
    const { stack, sentBy } = await start();
    const used = ["Database", "Schema", "Table"];
    await stack.up(asResources(mixedStack(400, "many").filter(({ kind }) => used.includes(kind))));
    const { reads } = await sentBy(() => stack.refresh());
    expect(reads.filter((sql) => sql.startsWith("SHOW ALERTS"))).toEqual([
      "SHOW ALERTS IN DATABASE SHOP LIMIT 10000",
    ]);
  });

  test("objects of the same name in other schemas are kept apart", async () => {
    const { stack, byHand, resources } = await deployed(100, "many");
    await byHand("ALTER TABLE SHOP.AREA_3.REFUNDS_0 ADD COLUMN EXTRA DATE", "DROP VIEW SHOP.AREA_4.RECENT_0");
    const expected = ["SHOP.AREA_3.REFUNDS_0", "SHOP.AREA_4.RECENT_0"];
    const mayLose = { ...READ_LIVE, SNOWPLAN_ALLOW_DATA_LOSS: "true" };
    expect((await stack.preview(resources, mayLose)).changed.sort()).toEqual(expected);
    expect((await stack.refresh()).changed.sort()).toEqual(expected);
  });

  test("listings that do not name the schema are not split by it", async () => {
    const { mock, stack, resources } = await deployed(100, "many");
    mock.quirks.omitColumns = { VIEWS: ["schema_name"] };
    expect((await stack.preview(resources, READ_LIVE)).changed).toEqual([]);
  });

  test("a refused listing of the database is made up for schema by schema", async () => {
    const { mock, stack, resources } = await deployed(100, "many");
    mock.injectFault({ match: /^SHOW (?!SCHEMAS).* IN DATABASE/, times: Infinity, fault: "refuse" });
    expect((await stack.preview(resources, READ_LIVE)).changed).toEqual([]);
    expect((await stack.refresh()).changed).toEqual([]);
  });

  test("a schema that may not be read is an error, though the database's listing just lacks it", async () => {
    const { mock, stack, byHand, resources } = await deployed(100, "many");
    // The mock enforces no privileges, so an empty schema stands for one whose objects are hidden.
    await byHand("CREATE OR REPLACE SCHEMA SHOP.AREA_4");
    mock.injectFault({ match: /^SHOW .* IN SCHEMA SHOP.AREA_4/, times: Infinity, fault: "refuse" });
    await expect(stack.preview(resources, READ_LIVE)).rejects.toThrow("003001");
  });

  test("a listing of the database that reaches 10,000 rows is not trusted", async () => {
    const { stack, byHand, resources, sentBy } = await deployed(100, "many");
    const columns = Array.from({ length: 1000 }, (_, index) => `C${index} DATE`).join(", ");
    // The cut falls inside the last schema, so that it has rows and lacks some.
    for (let index = 0; index < 9; index++)
      await byHand(`CREATE TABLE SHOP.AREA_0.WIDE_${index} (${columns})`);
    await byHand(`CREATE TABLE SHOP.AREA_4.AA_WIDE (${columns})`);
    await byHand("ALTER TABLE SHOP.AREA_4.VISITS_0 ADD COLUMN EXTRA DATE");
    const { reads } = await sentBy(async () => {
      const { changed } = await stack.preview(resources, { ...READ_LIVE, SNOWPLAN_ALLOW_DATA_LOSS: "true" });
      expect(changed).toEqual(["SHOP.AREA_4.VISITS_0"]);
    });
    expect(reads).toContain("SHOW COLUMNS IN SCHEMA SHOP.AREA_4");
  });
});

test("a table of a large schema is checked by itself before it is dropped", async () => {
  const { stack, byHand, sentBy } = await start();
  await byHand("CREATE DATABASE D");
  for (let index = 0; index < 250; index++) await byHand(`CREATE TABLE D.PUBLIC.OTHER_${index} (ID NUMBER)`);
  const columns = [{ name: "ID", type: "NUMBER" }];
  await stack.up({ own: { kind: "Table", schema: "D.PUBLIC", name: "OWN", columns } });
  const { reads, writes } = await sentBy(() => stack.destroy());
  expect(reads.filter((sql) => sql.startsWith("SHOW TABLES"))).toEqual([
    "SHOW TABLES IN SCHEMA D.PUBLIC LIMIT 10000",
    "SHOW TABLES LIKE 'OWN' IN SCHEMA D.PUBLIC",
  ]);
  expect(writes).toEqual(["DROP TABLE IF EXISTS D.PUBLIC.OWN"]);
});
