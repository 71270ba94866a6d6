import { describe, expect, it } from "vitest";
import * as sf from "../../sdk";
import { startAccount } from "../support/account";
import { collect, columns, ground, HOUR, MINUTE } from "./collect";

const NOW = new Date("2027-01-04T12:00:00Z");

async function deploy(resources) {
  const account = await startAccount({ runQueries: true, now: NOW });
  expect((await account.expectUp(resources)).warnings).toEqual([]);
  await account.byHand("USE SCHEMA SHOP.SERVING");
  const rows = (from) => account.mock.execute(`SELECT * FROM ${from} ORDER BY 1, 2`);
  const ids = async (from) => (await rows(from)).map(({ ID }) => ID);
  const runs = () => account.mock.history.filter(({ kind }) => kind === "TASK");
  return { ...account, rows, ids, runs };
}

describe.each(["FULL", "MERGE"])("FanIn by %s", (mode) => {
  const JOIN = "SELECT o.id, o.status, c.tier FROM orders o LEFT JOIN customers c ON c.id = o.customer";
  const program = (query) =>
    collect(() => {
      const where = ground();
      const keyed = { ...where, primaryKey: ["id"] };
      new sf.HybridTable("orders", {
        ...keyed,
        columns: columns({ id: "INT", customer: "INT", status: "TEXT" }),
      });
      new sf.HybridTable("customers", { ...keyed, columns: columns({ id: "INT", tier: "TEXT" }) });
      const shape = { key: ["id"], columns: columns({ id: "INT", status: "TEXT", tier: "TEXT" }) };
      new sf.FanIn("report", { ...where, ...shape, query, mode, schedule: "15 minutes" });
    });

  it("equals the join after inserts, updates to old rows and deletes, and keeps its grants", async () => {
    const resources = await program(`${JOIN}; -- as pasted from a worksheet`);
    const { byHand, mock, rows, expectClean } = await deploy(resources);
    await byHand("GRANT SELECT ON TABLE report TO ROLE PUBLIC");
    for (const change of [
      "INSERT INTO orders VALUES (1, 1, 'new'), (2, 1, NULL), (3, 2, 'new'), (4, NULL, 'new')",
      "INSERT INTO customers VALUES (1, 'gold'), (2, 'bronze')",
      "UPDATE orders SET status = IFF(status IS NULL, 'found', NULL) WHERE id < 3",
      "UPDATE customers SET tier = 'silver' WHERE id = 1",
      "UPDATE orders SET id = 9 WHERE id = 4",
      "DELETE FROM customers WHERE id = 2",
      "DELETE FROM orders WHERE id = 1",
      "DELETE FROM orders",
    ]) {
      await byHand(change);
      expect(await rows("report")).not.toEqual(await rows(`(${JOIN})`));
      await mock.advance(15 * MINUTE);
      expect(mock.history.at(-1).error?.message).toBeUndefined();
      expect(await rows("report"), change).toEqual(await rows(`(${JOIN})`));
    }
    expect(await mock.execute("SHOW GRANTS ON TABLE report")).toContainEqual(
      expect.objectContaining({ privilege: "SELECT", grantee_name: "PUBLIC" }),
    );
    await expectClean(resources);
  });

  it("keeps a NULL key, and a repeated one unless it merges", async () => {
    const query = "SELECT customer AS id, status, NULL::TEXT AS tier FROM orders";
    const { byHand, mock, rows, ids, runs } = await deploy(await program(query));
    await byHand("INSERT INTO orders VALUES (1, NULL, 'a'), (2, 7, 'b')");
    await mock.advance(30 * MINUTE);
    expect(await rows("report")).toEqual(await rows(`(${query})`));
    await byHand("INSERT INTO orders VALUES (3, 7, 'c')");
    await mock.advance(15 * MINUTE);
    expect(await ids("report")).toEqual(mode === "FULL" ? [7, 7, null] : [7, null]);
    if (mode === "MERGE") expect(runs().at(-1).error.message).toContain("several rows for one key");
  });
});

describe("HotColdTiering", () => {
  const TASK = "Task orders-age-off";
  const program = (more = {}) =>
    collect(() => {
      const where = ground();
      const all = columns({ id: "INT", note: "TEXT", created: "TIMESTAMP_LTZ", ...more });
      const table = new sf.HybridTable("orders", { ...where, primaryKey: ["id"], columns: all });
      new sf.HotColdTiering("orders", {
        ...where,
        table,
        ageColumn: "created",
        keepFor: "1 day",
        schedule: "1 hour",
      });
    });

  /** Rows 1 and 2 are old. Row 3 becomes old half a second into the first run. */
  async function filled(resources) {
    const account = await deploy(resources);
    const ago = (ms) => `'${new Date(Number(NOW) - ms).toISOString()}'`;
    await account.byHand(
      `INSERT INTO orders VALUES (1, 'a', ${ago(99 * HOUR)}), (2, NULL, ${ago(48 * HOUR)}),
        (3, 'c', ${ago(23 * HOUR - 500)}), (4, 'd', ${ago(0)}), (5, 'e', NULL)`,
    );
    return { ...account, before: await account.rows("orders") };
  }

  /** Another writer's commit, which a transaction sees from its next statement on. */
  async function withMeanwhile(statement) {
    const resources = await program();
    resources[TASK].body = resources[TASK].body.replace("DELETE FROM", `${statement}; DELETE FROM`);
    return filled(resources);
  }

  it("moves the old rows, and the view shows each row once", async () => {
    const resources = await program();
    const { mock, ids, rows, before, expectClean } = await filled(resources);
    await mock.advance(HOUR);
    expect([await ids("orders_archive"), await ids("orders")]).toEqual([
      [1, 2],
      [3, 4, 5],
    ]);
    await mock.advance(HOUR);
    expect(await ids("orders_archive")).toEqual([1, 2, 3]);
    expect(await rows("orders_all")).toEqual(before);
    await expectClean(resources);
  });

  it("loses and doubles nothing when it fails at any of its statements", async () => {
    const { mock, ids, rows, runs, before } = await filled(await program());
    // The column check, BEGIN, the copy, two deletes and COMMIT. Each run is tried three times.
    for (let statement = 1; statement <= 6; statement++) {
      mock.failInTask({ statement, times: 3 });
      await mock.advance(HOUR);
      expect(runs().at(-1).error.message).toContain(`Statement ${statement} `);
      expect(await ids("orders_archive")).toEqual([]);
      expect(await rows("orders_all")).toEqual(before);
    }
    mock.failInTask({ statement: 7, times: 3 });
    await mock.advance(HOUR);
    expect(runs().at(-1).state).toBe("SUCCEEDED");
    expect(await ids("orders_archive")).toEqual([1, 2, 3]);
    expect(await rows("orders_all")).toEqual(before);
  });

  it("leaves a row that changed after it was copied, and archives its new version later", async () => {
    const { mock, ids, rows, before } = await withMeanwhile(
      "UPDATE orders SET note = 'changed' WHERE id = 2",
    );
    const changed = before.map((row) => (row.ID === 2 ? { ...row, NOTE: "changed" } : row));
    await mock.advance(HOUR);
    expect([await ids("orders_archive"), await rows("orders_all")]).toEqual([[1], changed]);
    await mock.advance(HOUR);
    expect([await ids("orders_archive"), await rows("orders_all")]).toEqual([[1, 2, 3], changed]);
  });

  it("does not delete an old row that arrived after the copy", async () => {
    const { mock, ids } = await withMeanwhile("INSERT INTO orders VALUES (6, 'late', '2020-01-01')");
    await mock.advance(HOUR);
    expect([await ids("orders_archive"), await ids("orders")]).toEqual([
      [1, 2],
      [3, 4, 5, 6],
    ]);
  });

  it("does not bring back a row that was deleted after it was copied", async () => {
    const { mock, ids, runs } = await withMeanwhile("DELETE FROM orders WHERE id = 2");
    await mock.advance(HOUR);
    expect(runs().at(-1).error.message).toContain("deleted while it was being archived");
    expect(await ids("orders_archive")).toEqual([]);
  });

  it("moves nothing while the table has a column that the archive lacks", async () => {
    const { mock, byHand, ids, rows, runs, expectUp } = await filled(await program());
    await byHand("ALTER TABLE orders ADD COLUMN paid INT", "UPDATE orders SET paid = 10 * id");
    await mock.advance(HOUR);
    expect([runs().at(-1).state, await ids("orders_archive")]).toEqual(["FAILED", []]);
    await expectUp(await program({ paid: "INT" }));
    await mock.advance(HOUR);
    expect((await rows("orders_archive")).map(({ PAID }) => PAID)).toEqual([10, 20, 30]);
  });

  it("refuses to drop a filled archive", async () => {
    const resources = await program();
    const { mock, stack, ids } = await filled(resources);
    await mock.advance(HOUR);
    const others = Object.entries(resources).filter(([key]) => !key.includes("orders-"));
    await expect(stack.up(Object.fromEntries(others))).rejects.toThrow(/ORDERS_ARCHIVE.*\[data-loss]/);
    expect(await ids("orders_archive")).toEqual([1, 2]);
  });
});
