import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type StackOnMock, stackOnMock } from "./on-mock";
import { declareOrders } from "./orders";

const lacksPulumi = spawnSync("pulumi", ["version"]).error !== undefined;

describe.skipIf(lacksPulumi && !process.env.CI)("the orders stack", () => {
  let test: StackOnMock;
  beforeAll(async () => {
    test = await stackOnMock();
    await test.up(() => declareOrders({ lag: "5 minutes" }));
  });
  afterAll(() => test?.close());

  it("changes its lag in place", async () => {
    const sql = await test.up(() => declareOrders({ lag: "10 minutes" }));
    expect(sql).toEqual(["ALTER DYNAMIC TABLE SHOP.SALES.PAID SET TARGET_LAG = '10 minutes'"]);
  });

  it("undoes a resize made by hand", async () => {
    await test.mock.execute("ALTER WAREHOUSE BATCH SET WAREHOUSE_SIZE = XLARGE");
    await test.up(() => declareOrders({ lag: "10 minutes" }));
    expect(await test.mock.execute("SHOW WAREHOUSES")).toMatchObject([{ name: "BATCH", size: "Small" }]);
  });

  it("refuses to drop a column", async () => {
    const columns = [
      { name: "id", type: "NUMBER" },
      { name: "paid", type: "NUMBER(12,2)" },
    ];
    await expect(test.up(() => declareOrders({ lag: "10 minutes", columns }))).rejects.toThrow("[data-loss]");
    expect(await test.mock.execute("SHOW COLUMNS IN TABLE SHOP.SALES.ORDERS")).toHaveLength(3);
  });
});
