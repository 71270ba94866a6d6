import { afterAll, beforeAll, expect, test } from "vitest";
import { requirePackages } from "../../mock/rows/engine/duckdb";
import { afterStart, HOUR, MINUTE, openShop, START } from "./fixtures";

let shop;
beforeAll(async () => {
  shop = await openShop();
  await shop.run(
    "CREATE TABLE t (id NUMBER, name VARCHAR, paid NUMBER(12,2), doc VARIANT)",
    `INSERT INTO t SELECT column1, column2, column3, PARSE_JSON(column4) FROM VALUES
      (1, 'a', 1.25, '{"p99.9": 7, "Kind": "x", "tags": ["u", "v"]}'), (2, 'b', 2.5, '{"p99.9": 30}'), (3, NULL, NULL, NULL)`,
  );
});
afterAll(() => shop.mock.close());

test.each([
  ["ARRAY_CONSTRUCT('a', 'b', 'c')[0]::VARCHAR", "a"],
  ["['a', 'b', 'c'][1 + 1]::STRING", "c"],
  ["SPLIT('a,b', ',')[0]::VARCHAR", "a"],
  ["GET(ARRAY_CONSTRUCT(5, 6), 1)::INT", 6],
  ["ARRAY_CONSTRUCT(5, 6)[2]", null],
  ["ARRAY_SIZE(ARRAY_CONSTRUCT())", 0],
  [`PARSE_JSON('{"a": [{"count": 4}]}'):a[0]:count::INT`, 4],
  [`PARSE_JSON('{"a": {"B": "x"}}'):a.B::VARCHAR`, "x"],
  [`PARSE_JSON('{"a": 1}'):A`, null],
  ["OBJECT_CONSTRUCT('a', 1, 'b', NULL)", { a: 1 }],
  ["TO_JSON({'a': [1, 'x']})", '{"a":[1,"x"]}'],
  ["CURRENT_TIMESTAMP", START],
  ["SYSDATE()", START],
  ["CURRENT_DATE", afterStart(-12 * HOUR)],
  ["DATEADD(minute, -10, CURRENT_TIMESTAMP())::TIMESTAMP_NTZ", afterStart(-10 * MINUTE)],
  ["TIMEADD('hours', 1 + 1, '2026-03-02 10:00:00')", START],
  ["CURRENT_TIMESTAMP() - INTERVAL '90 minutes'", afterStart(-90 * MINUTE)],
  ["DATEDIFF('second', DATEADD(mi, -2, CURRENT_TIMESTAMP()), CURRENT_TIMESTAMP())", 120],
  ["DATEDIFF(hour, '2026-01-01 10:59:00', '2026-01-01 11:00:00')", 1],
  ["DATE_TRUNC(day, CURRENT_TIMESTAMP())", afterStart(-12 * HOUR)],
  ["DATE_PART(epoch_second, CURRENT_TIMESTAMP())", +START / 1000],
  ["EXTRACT(hour FROM CURRENT_TIMESTAMP())", 12],
  ["HOUR(CONVERT_TIMEZONE('Asia/Tokyo', CURRENT_TIMESTAMP()))", 21],
  ["TO_TIMESTAMP_LTZ(0)", new Date(0)],
  ["7 / 2", 3.5],
  ["DIV0(1, 0) + ZEROIFNULL(NULL) + .5", 0.5],
  ["NULLIFZERO(0)", null],
  ["LENGTH(UUID_STRING())", 36],
  ["5000000000::INT", 5_000_000_000],
  ["ROUND(2.345, 2)::VARCHAR || TO_VARCHAR(1)", "2.351"],
  ["TRY_CAST('x' AS NUMBER)", null],
  ["CASE WHEN 1 IS DISTINCT FROM NULL THEN 2 END::VARCHAR", "2"],
  ["IFF(EQUAL_NULL(NULL, NULL), 'y', 'n')", "y"],
  ["GREATEST(1, NULL)", null],
  ["CONCAT('a', NULL)", null],
  ["UPPER('it\\'s sf_native_ \\\\ ''x''')", "IT'S SF_NATIVE_ \\ 'X'"],
  ["LEFT('abc', 2) || SUBSTR('abc', 3) || $$'$$", "abc'"],
  ["HASH(1, 'a') = HASH(1, 'a') AND HASH(1, 'a') <> HASH(1, 'b')", true],
])("%s", async (expression, value) => {
  expect(await shop.rows(`SELECT ${expression}`)).toEqual([[value]]);
});

test.each([
  [`SELECT id FROM t WHERE doc:"p99.9"::FLOAT > 10`, [2]],
  [`SELECT id FROM t WHERE doc:"p99.9" > 10`, [2]],
  [`SELECT SUM(doc:"p99.9") FROM t`, [37]],
  ["SELECT id FROM t WHERE doc:Kind = 'x'", [1]],
  [
    "SELECT f.value::VARCHAR || f.index FROM t, LATERAL FLATTEN(input => t.doc:tags) f ORDER BY 1",
    ["u0", "v1"],
  ],
  ["SELECT value::STRING FROM t a, TABLE(FLATTEN(doc:tags)) ORDER BY 1", ["u", "v"]],
  ["SELECT name FROM t ORDER BY name DESC", [null, "b", "a"]],
  ["SELECT name FROM t ORDER BY name", ["a", "b", null]],
  ["SELECT LISTAGG(name, '+') WITHIN GROUP (ORDER BY id DESC) FROM t", ["b+a"]],
  ["SELECT ARRAY_AGG(id) WITHIN GROUP (ORDER BY id DESC) FROM t", [[3, 2, 1]]],
  ["SELECT COUNT_IF(id > 5) FROM t", [0]],
  ["SELECT PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY id) FROM t", [2]],
  ["SELECT SUM(paid * id) FROM shop.s.t WHERE shop.s.t.id IN (SELECT id FROM s.t)", [6.25]],
  ["SELECT id FROM t QUALIFY ROW_NUMBER() OVER (ORDER BY id DESC) = 1", [3]],
  ["SELECT id * 2 AS twice FROM t WHERE twice = 4", [4]],
  ["WITH t AS (SELECT id + 10 AS id FROM t), u (n) AS (SELECT MAX(id) FROM t) SELECT n FROM u", [13]],
  [
    "WITH r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT n FROM r ORDER BY n",
    [1, 2, 3],
  ],
  ["SELECT COUNT(*) FROM t a JOIN t b USING (name) LEFT JOIN t c ON a.id = c.id + 1, t", [6]],
  ["SELECT id FROM t MINUS SELECT $1 FROM (VALUES (1), (2))", [3]],
  ["SELECT SUM(n) FROM (SELECT SEQ4() + 1 AS n FROM TABLE(GENERATOR(ROWCOUNT => 100)))", [5050]],
  [
    "SELECT COUNT(DISTINCT ['a', 'b', 'c'][UNIFORM(0, 2, RANDOM())]::VARCHAR) FROM TABLE(GENERATOR(ROWCOUNT => 500))",
    [3],
  ],
])("%s", async (sql, values) => {
  expect(await shop.column(sql)).toEqual(values);
});

test("columns are named as Snowflake names them", async () => {
  const [row] = await shop.mock.execute(`SELECT count(*), MIN(id) AS "low", MAX(id) high FROM t`);
  expect(row).toEqual({ "COUNT(*)": 3, low: 1, HIGH: 3 });
});

test("RESULT_SCAN reads the last result", async () => {
  await shop.run("SHOW WAREHOUSES");
  expect(await shop.rows(`SELECT "name", "auto_suspend" FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))`)).toEqual([
    ["WH", 600],
  ]);
});

test.each([
  ["SELECT paid / (id - id) FROM t", "100051"],
  ["SELECT name::NUMBER FROM t", "100038"],
  ["SELECT a.id FROM t a JOIN t b ON a.id = b.id WHERE missing = 1", "000904"],
  ["SELECT no_such_function(id) FROM t", "002140"],
  ["SELECT * FROM t AT (OFFSET => -60)", "000002"],
  ["SELECT * FROM TABLE(read_text('package.json'))", "000002"],
])("%s is refused with %s", async (sql, code) => {
  await expect(shop.mock.execute(sql)).rejects.toMatchObject({ code });
});

test("the engine can load no extension and open no file", async () => {
  const settings = ["enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions"];
  const sql = `SELECT ${settings.map((name) => `current_setting('${name}')`).join(", ")}`;
  expect(await shop.rows(sql)).toEqual([[false, false, false]]);
});

test("a missing package is named, with the command that installs it", () => {
  const resolve = (name) => require.resolve(name.replace("@polyglot-sql/sdk", "./absent"));
  expect(() => requirePackages(resolve)).toThrow(/needs @polyglot-sql\/sdk .* npm install --save-dev/);
});
