import { describe, expect, it } from "vitest";
import { GUESSES } from "../../guesses";
import { QUIRKS } from "../../mock";
import { everyKind, ground, ORDERS_QUERY, SCHEMA, serving } from "../kinds/fixtures";
import { startAccount } from "../support/account";

const many = (count, make) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => make(n)).map((resource) => [resource.name, resource]),
  );
const dynamicTable = (name, schema = SCHEMA) => ({
  kind: "DynamicTable",
  name,
  schema,
  warehouse: "batch",
  targetLag: "1 hour",
  query: ORDERS_QUERY,
});

describe("listings", () => {
  it("serve 400 warehouses and 400 dynamic tables in 4 schemas with a handful of statements", async () => {
    const { stack, mock } = await startAccount();
    await stack.up({
      ...ground,
      ...many(4, (n) => ({ kind: "Schema", database: "shop", name: `s${n}` })),
      ...many(400, (n) => ({ kind: "Warehouse", name: `w${n}`, size: "small" })),
      ...many(400, (n) => dynamicTable(`t${n}`, `shop.s${n % 4}`)),
    });
    mock.clearLog();
    expect((await stack.refresh()).changed).toEqual([]);
    const count = (objects) => mock.log.filter(({ sql }) => sql.startsWith(`SHOW ${objects}`)).length;
    expect(count("WAREHOUSES")).toBe(1);
    expect(count("DYNAMIC TABLES")).toBeLessThanOrEqual(4);
    expect(mock.log.length).toBeLessThanOrEqual(15);
    expect(JSON.stringify([...stack.state.values()])).not.toContain("created_on");
  });

  it("reach past 10,000 rows, whether they page or cut off", async () => {
    const { stack, byHand, expectClean, mock } = await startAccount();
    const program = {
      ...ground,
      last: { ...ground.orders, name: "zebra" },
      zone: { kind: "Warehouse", name: "zone_wh" },
    };
    await stack.up(program);
    for (let n = 0; n < 10_001; n++)
      await byHand(`CREATE TABLE ${SCHEMA}.t${n} (id INT)`, `CREATE WAREHOUSE w${n}`);
    await expectClean(program);
    await mock.execute(`ALTER TABLE ${SCHEMA}.zebra ALTER COLUMN id SET NOT NULL`);
    expect((await stack.refresh()).changed).toEqual(["last"]);
    expect((await stack.up(program)).sql).toEqual([
      `ALTER TABLE ${SCHEMA}.ZEBRA ALTER COLUMN ID DROP NOT NULL`,
    ]);
  });

  it("are all that a preview or a refresh sends, and use no warehouse", async () => {
    const { stack, mock } = await startAccount();
    await stack.preview(everyKind());
    const first = mock.log.slice();
    await stack.up(everyKind());
    mock.clearLog();
    await stack.refresh();
    await stack.preview(everyKind({ comment: "edited" }));
    expect(
      [...first, ...mock.log].filter(({ sql, warehouse }) => warehouse || !/^(SHOW|DESCRIBE) /.test(sql)),
    ).toEqual([]);
  });
});

describe("an error is never read as gone", () => {
  it("when a listing is refused", async () => {
    const { stack, mock } = await startAccount();
    await stack.up(serving);
    mock.injectFault({ match: /^SHOW INTERACTIVE TABLES/, fault: "refuse", times: Infinity });
    await expect(stack.refresh()).rejects.toThrow("SHOW INTERACTIVE TABLES");
    expect(stack.state.has("InteractiveTable::history")).toBe(true);
  });

  it("though a dropped database takes all in it", async () => {
    const { stack, byHand, expectUp, expectClean } = await startAccount();
    await stack.up(everyKind());
    await byHand("DROP DATABASE shop");
    await stack.refresh();
    expect([...stack.state.keys()]).toEqual(expect.arrayContaining(["Warehouse::batch"]));
    expect(stack.state.size).toBe(3);
    await expectUp(everyKind());
    await expectClean(everyKind());
  });
});

describe("accounts differ", () => {
  const converges = async (quirks) => {
    const { stack, expectUp, expectClean } = await startAccount({ quirks });
    for (const program of [everyKind(), everyKind({ comment: "edited", value: "'US'" })]) {
      await expectUp(program);
      await expectClean(program);
    }
    return (await stack.destroy({ SNOWPLAN_ALLOW_DATA_LOSS: "true" })).changed;
  };

  const sides = Object.entries(QUIRKS).flatMap(([quirk, values]) =>
    values.slice(1).map((value) => ({ [quirk]: value })),
  );
  /** The provider still depends on these guesses. When it stops, rewrite the guess's `ifWrong`. */
  const HARMFUL = [
    "interactiveTableText",
    "interactiveTableComment",
    "interactivePolicyReferences",
    "interactiveViewText",
    "interactiveViewKeyword",
  ];
  const isHarmful = (quirks) => HARMFUL.some((name) => name in quirks);

  it.each(sides.filter(isHarmful))(
    "and the probe warns that a stack does not converge with %j",
    async (quirks) => {
      await expect(converges(quirks)).rejects.toThrow(/Snowflake error|to deeply equal/);
      expect(GUESSES[Object.keys(quirks)[0]].ifWrong).toBeDefined();
    },
  );

  it.each([
    ...sides.filter((quirks) => !isHarmful(quirks)),
    { extraColumns: ["budget", "reserved_2"] },
    {
      omitColumns: [
        "min_cluster_count",
        "max_cluster_count",
        "generation",
        "configured_refresh_mode",
        "overlap_policy",
        "initialization_warehouse",
      ],
    },
    { omitColumns: ["tables"] },
  ])("and a stack converges with %j", async (quirks) => {
    expect(await converges(quirks)).toHaveLength(Object.keys(everyKind()).length);
  });

  it("and an empty text warns, keeps the query and replaces nothing", async () => {
    const { stack, expectClean } = await startAccount({ quirks: { emptyText: true } });
    const program = { ...ground, paid: dynamicTable("paid") };
    await stack.up(program);
    expect((await stack.refresh()).warnings.join()).toContain(
      "SHOP.SERVING.PAID to this role, so it was not checked",
    );
    await expectClean(program);
  });
});

describe("no statement runs on an interactive warehouse", () => {
  it("though creating one makes it current", async () => {
    const { stack, mock } = await startAccount();
    await stack.up(everyKind());
    const others = mock.log.filter(({ sql }) => !sql.startsWith("CREATE INTERACTIVE WAREHOUSE"));
    expect(others.filter(({ warehouse }) => warehouse === "API")).toEqual([]);
  });

  it("that another stack owns", async () => {
    const { stack, byHand } = await startAccount();
    await byHand("CREATE INTERACTIVE WAREHOUSE theirs");
    await expect(
      stack.preview({ ...ground, paid: { ...dynamicTable("paid"), warehouse: "theirs" } }),
    ).rejects.toThrow("[interactive-compute]");
  });
});
