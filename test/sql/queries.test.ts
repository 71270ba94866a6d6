import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { quoteName } from "../../provider/sql/identifiers";
import {
  onlySource,
  querySources,
  renameInQuery,
  resolvedKey,
  selectList,
  splitClusteringKey,
  splitDefinition,
} from "../../provider/sql/queries";
import { awkwardText, SEEDED } from "./support";

const SCHEMA = "D.S";

describe("sources", () => {
  test.each([
    ["SELECT * FROM a x, o.b JOIN e.o.c ON x.i = c.i, e..f", "A D.O.B E.O.C E.PUBLIC.F"],
    ['SELECT * FROM "a" LEFT JOIN (b JOIN c USING (i, j)) ON TRUE', '"a" B C'],
    ["SELECT (SELECT 1 FROM a) FROM (SELECT * FROM b) WHERE i IN (SELECT i FROM c) ORDER BY i, j", "A B C"],
    ["SELECT 1 FROM a GROUP BY i, j UNION ALL SELECT 1 FROM b LIMIT 1", "A B"],
    ["SELECT EXTRACT(year FROM d), i IS DISTINCT FROM j, 'FROM x' FROM a -- JOIN y", "A"],
    ["SELECT NTH_VALUE(i, 2) FROM FIRST OVER (ORDER BY j) FROM a", "A"],
    ["SELECT LISTAGG(i) WITHIN GROUP (ORDER BY i) FROM a", "A"],
    ['SELECT limit, "LIMIT", v:from FROM a JOIN b ON limit = 1 JOIN c', "A B C"],
    ["SELECT * FROM a, LATERAL FLATTEN(input => v), TABLE(f(x, y)), @stage", "A"],
    ["SELECT * FROM (SELECT 1 FROM a) JOIN b ON v = [x, y]", "A B"],
    ["SELECT * FROM VALUES (1, DATE '2020-01-01'), (2, DATE '2020-01-02') v, a", "A"],
    ["SELECT * FROM a START WITH i = 1 CONNECT BY i = PRIOR j, k = PRIOR l", "A"],
    ["WITH x AS (SELECT * FROM a), y (i) AS (SELECT * FROM x) SELECT * FROM y, s.x", "A X"],
    ["WITH a AS (SELECT * FROM a) SELECT * FROM a", "A"],
    ["WITH r AS (SELECT 1 FROM a UNION ALL SELECT 1 FROM r) SELECT * FROM r", "A"],
    ["SELECT * FROM (WITH x AS (SELECT 1), y AS (SELECT 2) SELECT * FROM x, y), x", "X"],
    [`SELECT ${"n".repeat(300)}, a."" FROM a`, "A"],
    ["SELECT 1", ""],
  ])("of %s", (sql, sources) => {
    expect(
      querySources(sql, SCHEMA)
        .map((name) => name.replace(/^D\.S\./, ""))
        .join(" "),
    ).toBe(sources);
  });

  test.each([
    ["SELECT EXTRACT(day FROM d) FROM a x WHERE f(i) LIMIT 1", "D.S.A"],
    ["SELECT * FROM a, b", undefined],
    ["SELECT * FROM a NATURAL JOIN a", undefined],
    ["SELECT * FROM (SELECT i FROM a)", undefined],
  ])("the only one of %s", (sql, source) => expect(onlySource(sql, SCHEMA)).toBe(source));
});

describe("renames", () => {
  const moved = (name: string) => (name === "D.S.A" ? "D.S.NEW" : name);

  test.each([
    ["SELECT a, 'd.s.a', d.s.a.i FROM a -- a", "SELECT a, 'd.s.a', D.S.NEW.i FROM D.S.NEW -- a"],
    ['SELECT v:d.s.a FROM"A"x JOIN b', "SELECT v:d.s.a FROM D.S.NEW x JOIN b"],
    ["WITH a AS (SELECT * FROM a) SELECT * FROM a", "WITH a AS (SELECT * FROM D.S.NEW) SELECT * FROM a"],
  ])("in %s", (sql, renamed) => expect(renameInQuery(sql, SCHEMA, moved)).toBe(renamed));

  test("spellings of a source are equal, and those of a variant's path are not", () => {
    expect(resolvedKey("select * from a", SCHEMA, moved)).toBe(resolvedKey("SELECT * FROM s.new", "D.OTHER"));
    expect(resolvedKey("SELECT v:a.b.c FROM t", SCHEMA)).not.toBe(
      resolvedKey("SELECT v:a.b.C FROM t", SCHEMA),
    );
  });

  test("any name is found and can be changed to any other", () => {
    const name = awkwardText.filter(Boolean).map((stored) => `X.Y.${quoteName(stored)}`);
    const holds = (from: string, to: string) => {
      const query = (table: string) => `SELECT 1 FROM t JOIN ${table} ON TRUE`;
      expect(querySources(query(from), SCHEMA)).toEqual(["D.S.T", from]);
      expect(renameInQuery(query(from), SCHEMA, (found) => (found === from ? to : found))).toBe(query(to));
    };
    fc.assert(fc.property(name, name, holds), SEEDED);
  });
});

test.each([
  ['SELECT DISTINCT a, t.b, "c d", f(x, y) AS e, 1 g FROM t', 'A|B|"c d"|E|G'],
  ["SELECT *, t.* EXCLUDE a, a * b, COUNT(*), COUNT(t.*) n FROM t", "?|?|?|?|N"],
  ["SELECT CASE WHEN a THEN b END, CASE WHEN a THEN b END c, a AND b, v:k, a::int, $1 FROM t", "?|C|?|?|?|?"],
  ["SELECT a::DOUBLE PRECISION, d + INTERVAL '1' DAY, SUM(a) OVER w, day FROM t", "?|?|?|DAY"],
  ["SELECT LISTAGG(a) WITHIN GROUP (ORDER BY a) AS l, limit FROM t", "L|LIMIT"],
  ["(WITH c AS (SELECT x FROM t) SELECT 1 AS a UNION SELECT 2 AS b)", "A"],
])("the columns of %s", (sql, names) => {
  expect(
    selectList(sql)
      .map(({ name }) => name ?? "?")
      .join("|"),
  ).toBe(names);
});

test.each([
  ["create dynamic table t lag = '1 hour' comment = ' as ' as SELECT a AS b FROM s;", "SELECT a AS b FROM s"],
  ["CREATE DYNAMIC TABLE t CLUSTER BY (CAST(a AS INT)) EXECUTE AS USER u AS(SELECT ';')", "(SELECT ';')"],
  ["create view execute as\r\nSELECT 1", "SELECT 1"],
  ["", undefined],
])("the query in %j", (text, query) => expect(splitDefinition(text)?.query).toBe(query));

test.each([
  ['LINEAR(a, substr("b,", 1, 2))', ["a", 'substr("b,", 1, 2)']],
  ["(a, b)", ["a", "b"]],
  ["(a), (b)", ["(a)", "(b)"]],
  ["linear", ["linear"]],
  ["LINEAR()", []],
])("the clustering key %s", (cell, key) => expect(splitClusteringKey(cell)).toEqual(key));
