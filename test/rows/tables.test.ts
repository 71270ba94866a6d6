import { describe, expect, test, vi } from "vitest";
import { DuckDb } from "../../mock/rows/engine/duckdb";
import { withRun } from "../../cli/open-run";
import { afterStart, HOUR, START, startShop } from "./fixtures";

const FILLED = [
  "CREATE TABLE t (id NUMBER NOT NULL, name VARCHAR(3))",
  "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
];

describe.each([true, undefined])("with runQueries: %s", (runQueries) => {
  test("rows follow a rename, column changes and a replacement that reads them", async () => {
    const { run, rows, mock } = await startShop({ runQueries });
    await run(
      ...FILLED,
      "ALTER TABLE t RENAME TO u",
      "ALTER TABLE u RENAME COLUMN name TO label",
      "ALTER TABLE u ADD COLUMN n NUMBER DEFAULT 7, gone DATE",
      "ALTER TABLE u ALTER COLUMN label SET DATA TYPE VARCHAR(9)",
      "ALTER TABLE u DROP COLUMN gone",
      "INSERT INTO u (id, label) VALUES (3, 'longer')",
      "CREATE OR REPLACE TABLE u AS SELECT *, id / 2 AS half FROM u WHERE id > 1",
      "ALTER SCHEMA s RENAME TO moved",
    );
    expect(await rows("SELECT * FROM shop.moved.u ORDER BY id")).toEqual([
      [2, "b", 7, 1],
      [3, "longer", 7, 1.5],
    ]);
    expect(await mock.execute("SHOW TABLES IN DATABASE shop")).toMatchObject([{ name: "U", rows: 2 }]);
  });

  test("defaults and identities are filled in at the time of the insert", async () => {
    const { run, rows, mock } = await startShop({ runQueries });
    await run(
      "CREATE TABLE t (id NUMBER IDENTITY (10, 5), seen TIMESTAMP_NTZ DEFAULT CURRENT_TIMESTAMP(), n NUMBER)",
      "INSERT INTO t (n) VALUES (1)",
    );
    await mock.advance(HOUR);
    await run("INSERT INTO t VALUES (DEFAULT, DEFAULT, 2)");
    expect(await rows("SELECT * FROM t ORDER BY n")).toEqual([
      [10, START, 1],
      [15, afterStart(HOUR), 2],
    ]);
  });

  test("a transaction is undone by a rollback and kept by a commit", async () => {
    const { run, column } = await startShop({ runQueries });
    await run(...FILLED, "BEGIN", "DELETE FROM t", "ROLLBACK", "BEGIN", "INSERT INTO t VALUES (3, 'c')");
    expect(await column("SELECT COUNT(*) FROM t")).toEqual([3]);
    await run("COMMIT", "BEGIN", "DELETE FROM t WHERE id = 1", "ROLLBACK");
    expect(await column("SELECT id FROM t ORDER BY id")).toEqual([1, 2, 3]);
  });

  test("views are current, and a static table is not", async () => {
    const { run, column } = await startShop({ runQueries });
    await run(
      ...FILLED,
      "CREATE VIEW v (n) AS SELECT id FROM t",
      "CREATE MATERIALIZED VIEW total AS SELECT SUM(id) AS n FROM t",
      "CREATE INTERACTIVE TABLE fixed CLUSTER BY (n) AS SELECT n FROM v",
      "INSERT INTO t VALUES (4, 'd')",
    );
    const sums = "SELECT SUM(n) FROM v UNION ALL SELECT n FROM total UNION ALL SELECT SUM(n) FROM fixed";
    expect(await column(sums)).toEqual([7, 7, 3]);
    await run("INSERT OVERWRITE INTO fixed SELECT n FROM v");
    expect(await column(sums)).toEqual([7, 7, 7]);
  });
});

test("the engine is not loaded until a statement needs rows", async () => {
  const open = vi.spyOn(DuckDb, "open");
  const { run } = await startShop({ runQueries: undefined });
  await run(
    ...FILLED,
    "CREATE DYNAMIC TABLE d TARGET_LAG = '1 hour' WAREHOUSE = wh AS SELECT * FROM t",
    "SELECT CURRENT_ROLE(), 1",
    "DROP DYNAMIC TABLE d",
  );
  expect(open).not.toHaveBeenCalled();
  await run("DELETE FROM t WHERE id = 1");
  expect(open).toHaveBeenCalledOnce();
  open.mockRestore();
});

test("a write that was only counted, and fails on rows, is reported and not skipped", async () => {
  const { run } = await startShop({ runQueries: undefined });
  await run(...FILLED, "INSERT INTO t VALUES (NULL, 'x')");
  await expect(run("SELECT * FROM t")).rejects.toThrow(/an earlier one.*non-nullable.*runQueries: true/);
});

test("UPDATE, DELETE, MERGE and INSERT OVERWRITE change and count the rows that they match", async () => {
  const { run, rows, mock } = await startShop();
  await run(
    ...FILLED,
    "CREATE TABLE s AS SELECT * FROM VALUES (1, NULL), (2, 'x'), (3, 'y') AS v (id, name)",
  );
  const merge = `MERGE INTO t AS target USING (SELECT * FROM s) source ON target.id = source.id
    WHEN MATCHED AND source.name IS NULL THEN DELETE
    WHEN MATCHED THEN UPDATE SET target.name = source.name, id = target.id
    WHEN NOT MATCHED THEN INSERT VALUES (source.id, source.name);`;
  expect(await mock.execute(merge)).toEqual([
    { "number of rows inserted": 1, "number of rows updated": 1, "number of rows deleted": 1 },
  ]);
  expect(await rows("UPDATE t SET t.name = t.name || s.name FROM s WHERE s.id = t.id AND s.id = 3")).toEqual([
    [1, 0],
  ]);
  expect(await rows("INSERT OVERWRITE INTO t SELECT id + 1, name FROM t")).toEqual([[2]]);
  expect(await rows("DELETE FROM t USING s WHERE s.id = t.id")).toEqual([[1]]);
  expect(await rows("SELECT * FROM t")).toEqual([[4, "yy"]]);
});

test.each([
  ["INSERT INTO t VALUES (3, 'c'), (NULL, 'd')", "100072"],
  ["UPDATE t SET name = 'long'", "100078"],
  ["INSERT OVERWRITE INTO t SELECT 1 / (id - 2), name FROM t", "100051"],
  ["CREATE OR REPLACE TABLE t (id NUMBER NOT NULL) AS SELECT NULL", "100072"],
  [
    "MERGE INTO t USING (SELECT 1 AS id, name FROM t) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET name = s.name",
    "100090",
  ],
])("%s is refused with %s and changes nothing", async (sql, code) => {
  const { run, rows } = await startShop();
  await run(...FILLED);
  await expect(run(sql)).rejects.toMatchObject({ code });
  expect(await rows("SELECT * FROM t ORDER BY id")).toEqual([
    [1, "a"],
    [2, "b"],
  ]);
});

test("the driver reads typed values, and not another session's uncommitted rows", async () => {
  const { run, mock } = await startShop();
  await run(...FILLED, "BEGIN", "DELETE FROM t");
  await withRun(
    () => undefined,
    async (other) => {
      const query = (sql) => other.query(sql, { warehouse: "WH" });
      const sql =
        "SELECT COUNT(*) AS n, SUM(id / 4)::NUMBER(5,2) AS part, AVG(id) AS mean, MIN(id) = 1 AS ok FROM shop.s.t";
      expect(await query(sql)).toEqual([{ N: 2, PART: 0.75, MEAN: 1.5, OK: true }]);
      await expect(query("DELETE FROM shop.s.t")).rejects.toThrow(/locked/);
    },
    mock.env,
  );
});

const HYBRID = [
  "CREATE HYBRID TABLE customers (id NUMBER PRIMARY KEY, email VARCHAR UNIQUE)",
  `CREATE HYBRID TABLE orders (id NUMBER PRIMARY KEY, customer NUMBER REFERENCES customers (id), status VARCHAR,
    CONSTRAINT known CHECK (status IN ('NEW', 'SENT')))`,
  "INSERT INTO customers VALUES (1, 'a@example.com'), (2, NULL), (3, NULL)",
  "INSERT INTO orders VALUES (1, 1, 'NEW'), (2, NULL, NULL)",
];

test("a hybrid table enforces its constraints, and a standard table not its keys", async () => {
  const { run, column } = await startShop();
  await run(...HYBRID, "CREATE TABLE plain (id NUMBER PRIMARY KEY)", "INSERT INTO plain VALUES (1), (1)");
  for (const [sql, code] of [
    ["INSERT INTO orders VALUES (1, 1, 'NEW')", "200001"],
    ["INSERT INTO orders VALUES (NULL, 1, 'NEW')", "100072"],
    ["UPDATE customers SET email = 'a@example.com'", "200001"],
    ["INSERT INTO orders VALUES (3, 1, 'LOST')", "001185"],
    ["INSERT INTO orders VALUES (3, 9, 'NEW')", "200009"],
    ["DELETE FROM customers", "200008"],
    ["CREATE HYBRID TABLE twice (id NUMBER PRIMARY KEY) AS SELECT id FROM plain", "200001"],
  ]) {
    await expect(run(sql), sql).rejects.toMatchObject({ code });
  }
  await run("DELETE FROM customers WHERE id = 3");
  expect(await column("SELECT COUNT(*) FROM orders UNION ALL SELECT COUNT(*) FROM customers")).toEqual([
    2, 2,
  ]);
});

test("a foreign key that old rows break fails its build, and still refuses new ones", async () => {
  const { run, mock } = await startShop({ runQueries: undefined });
  await run(
    ...HYBRID,
    "CREATE HYBRID TABLE notes (id NUMBER PRIMARY KEY, customer NUMBER) AS SELECT 1, 9",
    "ALTER TABLE notes ADD CONSTRAINT owner FOREIGN KEY (customer) REFERENCES customers (id)",
    "INSERT INTO notes VALUES (2, 1)",
  );
  await mock.advance(HOUR);
  expect(await mock.execute("SHOW INDEXES IN TABLE notes")).toContainEqual(
    expect.objectContaining({ status: "BUILD VALIDATION FAILURE" }),
  );
  await expect(run("INSERT INTO notes VALUES (3, 8)")).rejects.toMatchObject({ code: "200009" });
});

test.each([true, undefined])(
  "a clone has the rows, and then goes its own way (runQueries: %s)",
  async (runQueries) => {
    const { run, column } = await startShop({ runQueries });
    await run(
      ...FILLED,
      "CREATE SCHEMA c CLONE s",
      "CREATE DATABASE copy CLONE shop",
      "INSERT INTO shop.s.t VALUES (3, 'c')",
      "TRUNCATE TABLE shop.c.t",
    );
    const counts = ["shop.s.t", "shop.c.t", "copy.s.t", "copy.c.t"].map(
      (name) => `SELECT COUNT(*) FROM ${name}`,
    );
    expect(await column(counts.join(" UNION ALL "))).toEqual([3, 0, 2, 2]);
  },
);
