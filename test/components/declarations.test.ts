import * as pulumi from "@pulumi/pulumi";
import { beforeAll, describe, expect, it } from "vitest";
import * as sf from "../../sdk";
import { startAccount } from "../support/account";
import { collect, columns, ground } from "./collect";

const ORDER_COLUMNS = columns({ id: "NUMBER", region: "VARCHAR", created: "DATE" });

function serving(args = {}) {
  const { schema } = ground();
  const source = new sf.Table("orders", { schema, columns: ORDER_COLUMNS });
  const tables = { orders: { source, clusterBy: ["region"] } };
  new sf.InteractiveServing("api", { schema, tables, targetLag: "5 minutes", ...args });
}

describe("InteractiveServing", () => {
  it("deploys under a prefix without a warning, and lets its reader use both warehouses", async () => {
    const config = { "snowplan:namePrefix": "dev_" };
    const alerts = { emails: ["oncall@example.com"], queuing: false };
    const resources = await collect(
      () => serving({ readers: [new sf.Role("app"), "sysadmin"], alerts }),
      config,
    );
    const account = await startAccount({ config });
    expect((await account.expectUp(resources)).warnings).toEqual([]);
    await account.expectClean(resources);
    const rows = async (sql, ...keys) =>
      (await account.mock.execute(sql)).map((row) => keys.map((key) => row[key]).join(" ")).sort();
    expect(await rows("SHOW GRANTS TO ROLE DEV_API_READER", "privilege", "name")).toEqual([
      "SELECT DEV_SHOP.SERVING.API_ORDERS",
      "USAGE DEV_API",
      "USAGE DEV_API_FALLBACK",
      "USAGE DEV_SHOP",
      "USAGE DEV_SHOP.SERVING",
    ]);
    expect(await rows("SHOW GRANTS OF ROLE DEV_API_READER", "grantee_name")).toEqual(["DEV_APP", "SYSADMIN"]);
    expect(await rows("SHOW ALERTS IN SCHEMA DEV_SHOP.SERVING", "name")).toEqual(
      ["ERROR_RATE", "FALLBACK_RATE", "LAG_BREACH", "LATENCY", "REFRESH_FAILURE"].map((it) => `API_${it}`),
    );
    expect(resources["Alert api-latency"].condition).toContain("warehouse_name = 'DEV_API'");
    expect(resources["Alert api-latency"].action).toContain("SYSTEM$SEND_EMAIL('DEV_API_EMAIL'");
    await account.stack.destroy();
    expect(await rows("SHOW WAREHOUSES LIKE 'DEV%'", "name")).toEqual([]);
  });

  it("takes names and outputs for what exists already, and keeps a quoted name", async () => {
    const account = await startAccount();
    await account.byHand(
      'CREATE DATABASE "Shop"',
      "CREATE WAREHOUSE SHARED",
      'CREATE TABLE "Shop".PUBLIC.ORDERS (ID NUMBER)',
    );
    const resources = await collect(() => {
      new sf.InteractiveServing("api", {
        name: '"Api"',
        schema: pulumi.output('"Shop".public'),
        fallback: Promise.resolve("shared"),
        refreshWarehouse: "shared",
        targetLag: 300,
        tables: { orders: { source: '"Shop".public.orders', clusterBy: ["id"] } },
      });
    });
    await account.expectUp(resources);
    expect(account.writes()).toContain('GRANT USAGE ON WAREHOUSE SHARED TO ROLE "Api_READER"');
    expect(account.writes()).toContain('ALTER WAREHOUSE "Api" ADD TABLES ("Shop".PUBLIC."Api_ORDERS")');
  });
});

describe("DynamicTablePipeline", () => {
  const pipeline = (targetLag, withTotals = true) =>
    collect(() => {
      const { schema, warehouse } = ground();
      const orders = new sf.Table("orders", { schema, columns: ORDER_COLUMNS });
      const known = { query: sf.sql`SELECT id, region FROM ${orders} WHERE region IS NOT NULL` };
      const totals = {
        query: (tables) => sf.sql`SELECT region, COUNT(*) AS n FROM ${tables.known} GROUP BY region`,
      };
      new sf.DynamicTablePipeline("sales", {
        schema,
        warehouse,
        targetLag,
        tables: { known, ...(withTotals && { totals }) },
      });
    });

  it("refreshes every table at the controller's pace, which one statement changes", async () => {
    const account = await startAccount({ runQueries: true, now: new Date("2027-01-04") });
    expect((await account.expectUp(await pipeline("10 minutes"))).warnings).toEqual([]);
    await account.byHand(
      "INSERT INTO shop.serving.orders (id, region) VALUES (1, 'EU'), (2, 'EU'), (3, NULL)",
    );
    await account.mock.advance(600_000);
    expect(await account.mock.execute("SELECT * FROM shop.serving.totals")).toEqual([{ REGION: "EU", N: 2 }]);
    expect(await account.mock.execute("SELECT * FROM shop.serving.sales_controller")).toEqual([]);
    await account.expectUp(await pipeline("1 hour"));
    expect(account.writes()).toEqual([
      "ALTER DYNAMIC TABLE SHOP.SERVING.SALES_CONTROLLER SET TARGET_LAG = '1 hour'",
    ]);
    const smaller = await pipeline("1 hour", false);
    await account.expectUp(smaller);
    await account.expectClean(smaller);
  });
});

describe("a mistake in a component's arguments", () => {
  const window = { from: "22:00", to: "06:00", minClusterCount: 2 };
  const maskingPolicies = [{ column: "region", name: "gov.public.mask" }];
  let masked;
  beforeAll(() =>
    collect(() => {
      const args = { schema: "a.b", warehouse: "w", columns: ORDER_COLUMNS, primaryKey: ["id"] };
      masked = new sf.HybridTable("hot", { ...args, maskingPolicies });
    }),
  );
  const valid = {
    ScalingSchedule: { target: "w", timeZone: "UTC", windows: [window] },
    FanIn: { query: "SELECT 1 AS id", columns: ORDER_COLUMNS, schedule: "5 minutes" },
    HotColdTiering: {
      table: "a.b.c",
      columns: ORDER_COLUMNS,
      primaryKey: ["id"],
      ageColumn: "created",
      keepFor: "9 days",
    },
    HealthAlerts: { emails: ["a@example.com"] },
    InteractiveServing: { targetLag: "5 minutes", tables: { t: { source: "a.b.c", clusterBy: ["id"] } } },
    DynamicTablePipeline: { targetLag: "5 minutes", warehouse: "w" },
  };

  it.each([
    [
      "ScalingSchedule",
      () => ({ windows: [window, { ...window, days: "sun", from: "05:00" }] }),
      "windows[1]: It overlaps windows[0] on SUN",
    ],
    ["ScalingSchedule", () => ({ windows: [{ ...window, days: "funday" }] }), "windows[0].days[0]:"],
    ["ScalingSchedule", () => ({ windows: [{ ...window, to: "10 pm" }] }), "It ends as it starts"],
    ["ScalingSchedule", () => ({ windows: [{ ...window, size: "L" }] }), "otherwise.size: A window sets it"],
    ["ScalingSchedule", () => ({ otherwise: { minClusterCount: 2 } }), "would never change"],
    ["ScalingSchedule", () => ({ timeZone: "PST" }), "is not a time zone"],
    [
      "ScalingSchedule",
      () => ({ timeZone: pulumi.output("UTC") }),
      "timeZone: It decides what the component declares",
    ],
    ["ScalingSchedule", () => ({ warmup: "5 minutes" }), "warmup: There is no such property"],
    ["ScalingSchedule", () => ({ target: undefined }), "target: It is required. [missing-property]"],
    ["FanIn", () => ({ mode: "merge" }), "key: MERGE matches rows by it"],
    ["FanIn", () => ({ key: ["order_id"] }), "key: ORDER_ID is not a column"],
    ["FanIn", () => ({ table: { columns: [] } }), "table.columns: The component sets it"],
    ["HotColdTiering", () => ({ keepFor: 90 }), "keepFor: "],
    ["HotColdTiering", () => ({ ageColumn: "id" }), "Name a date or timestamp column"],
    ["HotColdTiering", () => ({ columns: undefined }), "columns: Give it"],
    ["HotColdTiering", () => ({ table: masked }), 'archive: HybridTable "hot" has maskingPolicies'],
    ["HealthAlerts", () => ({}), "It would watch nothing"],
    ["HealthAlerts", () => ({ queuing: { target: "w", maxPercent: 100 } }), "queuing.maxPercent: "],
    ["HealthAlerts", () => ({ emails: ["a@example.com, b@example.com"] }), "is not one email address"],
    ["InteractiveServing", () => ({ tables: {} }), "Give at least one table"],
    [
      "InteractiveServing",
      () => ({ tables: { t: { clusterBy: ["id"] } } }),
      "tables.t: Give either a source or a query",
    ],
    ["InteractiveServing", () => ({ tables: { t: { source: masked } } }), "has maskingPolicies"],
    [
      "DynamicTablePipeline",
      () => ({ tables: { t: { query: "SELECT 1", targetLag: "1 hour" } } }),
      "tables.t.targetLag: ",
    ],
    [
      "DynamicTablePipeline",
      () => ({ tables: { t: { query: ({ later }) => later } } }),
      "No table before it is called later",
    ],
  ])("%s: refusal %#", async (type, args, message) => {
    let error;
    await collect(() => {
      try {
        new sf[type]("x", { schema: "a.b", ...valid[type], ...args() });
      } catch (thrown) {
        error = thrown;
      }
    });
    expect(error.message).toContain(`${type} "x": `);
    expect(error.message).toContain(message);
    expect(error.stack).toBe(error.message);
  });
});
