// Compiling without running, and what readers do when their source's columns change.
import { describe, expect, it } from "vitest";
import { connect, dynamicTable, inSchema } from "./client";

describe.each([false, true])("with runQueries %s", (runQueries) => {
  it("describes and explains a query without a warehouse", async () => {
    const { mock, run, row } = await inSchema({ runQueries });
    await run("ALTER WAREHOUSE w SUSPEND");
    const other = await connect(mock, { database: "d", schema: "s" });
    expect(await other.describe("SELECT id, region AS r, NULL::DATE AS d FROM t")).toEqual([
      "ID fixed",
      "R text",
      "D date",
    ]);
    expect(await other.column("EXPLAIN SELECT * FROM t", "objects")).toEqual([null, null, "D.S.T"]);
    await run("EXPLAIN SELECT * FROM t");
    expect((await row("SHOW WAREHOUSES")).state).toMatch(/SUSPEND/);
  });

  it("places an unknown column, and needs SELECT", async () => {
    const session = await inSchema({ runQueries });
    await expect(session.describe("SELECT id,\n  idd FROM t")).rejects.toThrow(
      "error line 2 at position 2\ninvalid identifier 'IDD'",
    );
    await session.expectRefused("EXPLAIN SELECT id FORM t WHERE", "001003");
    await session.expectRefused("EXPLAIN SELECT * FROM INFORMATION_SCHEMA.TABLES", "003001");
    await session.run(
      "CREATE ROLE r",
      "GRANT USAGE ON DATABASE d TO ROLE r",
      "GRANT USAGE ON SCHEMA s TO ROLE r",
      "GRANT INSERT ON TABLE t TO ROLE r",
      "USE ROLE r",
      "USE SECONDARY ROLES NONE",
    );
    await session.expectRefused("EXPLAIN SELECT * FROM t", "003001");
    await expect(session.describe("SELECT * FROM t")).rejects.toMatchObject({ code: "003001" });
  });

  it("takes column changes through SELECT * in dynamic tables, and in no other reader", async () => {
    const { run, column, row, expectRefused } = await inSchema({ runQueries });
    await run(
      dynamicTable("a", "1 hour"),
      dynamicTable("b", "1 hour", "a"),
      "CREATE DYNAMIC TABLE listed (x, y, z) TARGET_LAG = '1 hour' WAREHOUSE = w AS SELECT * FROM t",
      "CREATE INTERACTIVE TABLE i CLUSTER BY (id) TARGET_LAG = '1 hour' WAREHOUSE = w AS SELECT * FROM b",
      "CREATE VIEW v AS SELECT * FROM t",
      "CREATE MATERIALIZED VIEW m AS SELECT * FROM t",
      "ALTER TABLE t ADD COLUMN coupon VARCHAR(20)",
      "ALTER DYNAMIC TABLE b REFRESH",
    );
    expect(await column("DESC TABLE b")).toEqual(["ID", "REGION", "PAID", "COUPON"]);
    expect(Object.keys(await row("SELECT * FROM m"))).toEqual(["ID", "REGION", "PAID"]);
    await expectRefused("SELECT * FROM v", /declared 3 column\(s\), but view query produces 4/);
    await expectRefused("ALTER DYNAMIC TABLE listed REFRESH", /cannot be refreshed/);
    await expectRefused("ALTER INTERACTIVE TABLE i REFRESH", /cannot be refreshed/);
    expect((await row("SHOW INTERACTIVE TABLES")).last_completed_refresh_state).toBe("FAILED");

    await run("ALTER TABLE t DROP COLUMN coupon", "ALTER INTERACTIVE TABLE i REFRESH", "SELECT * FROM v");
    expect((await row("SHOW INTERACTIVE TABLES")).last_completed_refresh_state).toBe("SUCCEEDED");
    await run("CREATE OR REPLACE TABLE t (id DATE, region VARCHAR(10), paid NUMBER(12,2))");
    await expectRefused("ALTER INTERACTIVE TABLE i REFRESH", /cannot change from NUMBER/);
    expect((await row("SHOW INTERACTIVE TABLES")).last_completed_refresh_state).toBe("UPSTREAM_FAILED");
  });
});

it.each([
  ["SELECT a.id FROM t a JOIN t b ON a.id = b.idd", "position 40\ninvalid identifier 'B.IDD'"],
  ["SELECT id FROM t a JOIN t b ON TRUE", "ambiguous column name 'ID'"],
  ["SELECT SUM(d) AS s FROM (SELECT NULL::DATE AS d)", "Invalid argument types for function 'SUM'"],
  ["SELECT SUMM(id) AS s FROM t", "Unknown function SUMM"],
])("finds the mistake in %s only with its engine", async (query, message) => {
  const [exact, lenient] = await Promise.all([inSchema({ runQueries: true }), inSchema()]);
  await expect(exact.describe(query)).rejects.toThrow(message);
  await expect(exact.query(`CREATE VIEW v AS ${query}`)).rejects.toThrow(/compilation error/);
  expect(await lenient.describe(query)).toHaveLength(1);
});

it("gives a computed column the same type in a description and in a table", async () => {
  const session = await inSchema({ runQueries: true });
  const query = "SELECT IFF(id > 1, 'a', 'b') AS label, paid > 0 AS is_paid FROM t";
  await session.run(`CREATE TABLE u AS ${query}`);
  expect(await session.describe(query)).toEqual(["LABEL text", "IS_PAID boolean"]);
  expect(await session.column("DESC TABLE u", "type")).toEqual(["VARCHAR(16777216)", "BOOLEAN"]);
});
