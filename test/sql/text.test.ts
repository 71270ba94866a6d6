import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseBody, parseExpression, parseQuery } from "../../provider/sql/fragments";
import {
  canonicalName,
  joinName,
  parentName,
  resolveName,
  splitName,
  splitNameList,
} from "../../provider/sql/identifiers";
import { literal, literalValue } from "../../provider/sql/literals";
import { sameSql } from "../../provider/sql/queries";
import { TextError, unlessUnreadable } from "../../provider/sql/text-error";
import { tokenize, unwrap } from "../../provider/sql/tokens";
import { awkwardText, SEEDED } from "./support";

const texts = (sql: string) => tokenize(sql).map(({ text }) => text);
const storedName = awkwardText.filter((text) => text !== "");

describe("tokens", () => {
  test.each([
    ["a--;\r\nb/*;*/c//;", ["a", "b", "c"]],
    ["'a''b\\'' $$'$$", ["'a''b\\''", "$$'$$"]],
    ['"a""b".c$$d', ['"a""b"', ".", "c$$d"]],
    ["@s/*.csv, $1::int->>1e-5", ["@s/*.csv", ",", "$1", "::", "int", "->>", "1e-5"]],
  ])("of %j", (sql, expected) => expect(texts(sql)).toEqual(expected));

  test.each(["'a", "'a\\'", "'a''", '"a', "$$a$", "/*/"])("%j is never closed", (sql) => {
    expect(() => tokenize(sql)).toThrow(/never closed/);
  });

  test("nest 500 deep, and no deeper", () => {
    expect(tokenize("(".repeat(500)).at(-1)?.depth).toBe(499);
    expect(() => tokenize("(".repeat(501))).toThrow(/deeper than 500/);
  });

  test.each([
    ["((a));;", "a"],
    ["((a) + (b))", "(a)+(b)"],
    ["(a), (b)", "(a),(b)"],
    ["(()", "(()"],
  ])("%j unwrapped", (sql, inner) =>
    expect(
      unwrap(tokenize(sql))
        .map(({ text }) => text)
        .join(""),
    ).toBe(inner),
  );

  test("any layout between them means the same", () => {
    const layout = fc.constantFrom(" ", "\r\n", "\t", " /* ' */ ", " -- $$\n");
    const holds = (sql: string, gap: string) => {
      const tokens = unlessUnreadable(() => tokenize(sql)) ?? [];
      for (const { text, start } of tokens) expect(sql.startsWith(text, start)).toBe(true);
      const relaid = tokenize(tokens.map(({ text }) => text).join(gap));
      expect(relaid.map(({ key }) => key)).toEqual(tokens.map(({ key }) => key));
    };
    fc.assert(fc.property(awkwardText, layout, holds), SEEDED);
  });

  test.each([
    ["select id from t;", '(SELECT "ID" FROM T)', true],
    ["'it''s'", "$$it's$$", true],
    ["SELECT 1 INTO :total", "select 1 into :TOTAL", true],
    ["'a'", "'A'", false],
    ['"id"', "id", false],
    ["'a b'", "'a' 'b'", false],
    ["v:Key.x", "v:key.x", false],
    ["v[0].Key", "v[0].key", false],
  ])("%j and %j are the same: %s", (left, right, same) => expect(sameSql(left, right)).toBe(same));
});

describe("names", () => {
  test.each([
    [" shop . serving ", "SHOP.SERVING"],
    ["\uFEFForders\r\n", "ORDERS"],
    ['"ORDERS"."Orders"', 'ORDERS."Orders"'],
    ["order", '"ORDER"'],
    ['"a.""b"', '"a.""b"'],
  ])("%j is %s", (text, name) => expect(canonicalName(text)).toBe(name));

  test.each(["", '""', "a.", "a..b", "1a", "a b", "a;b", '"a"b', "é", "a".repeat(256)])(
    "%j is refused",
    (text) => {
      expect(() => splitName(text)).toThrow(TextError);
    },
  );

  test("the limit counts characters", () => expect(splitName(`"${"😀".repeat(255)}"`)).toHaveLength(1));

  test("a short name is completed from the schema", () => {
    const names = [["T"], ["X", "T"], ["Y", "X", "T"]].map((parts) => resolveName(parts, 'D."s.1"'));
    expect(names).toEqual(['D."s.1".T', "D.X.T", "Y.X.T"]);
    expect(names.map(parentName)).toEqual(['D."s.1"', "D.X", "Y.X"]);
  });

  test("any stored name is one token, and comes back from a list", () => {
    const lists = fc.array(fc.array(storedName, { minLength: 1, maxLength: 3 }), { maxLength: 3 });
    const holds = (list: string[][], comma: string) => {
      const names = list.map(joinName);
      expect(names.map(splitName)).toEqual(list);
      expect(names.map((name) => texts(name).length)).toEqual(list.map((parts) => parts.length * 2 - 1));
      expect(splitNameList(`[${names.join(comma)}]`)).toEqual(names);
    };
    fc.assert(fc.property(lists, fc.constantFrom(",", ", ", ",\n"), holds), SEEDED);
  });
});

describe("literals", () => {
  test("Snowflake's escapes", () =>
    expect(literalValue("'\\101\\x42\\u0043\\z\\0\\n''\\''")).toBe("ABCz\0\n''"));

  test("any text is one token on one line, and comes back", () => {
    const holds = (text: string) => {
      expect(texts(literal(text))).toEqual([literal(text)]);
      expect(literal(text)).not.toMatch(/\p{Cc}/u);
      expect(literalValue(literal(text))).toBe(text);
    };
    fc.assert(fc.property(awkwardText, holds), SEEDED);
  });
});

describe("fragments", () => {
  test("lose only what is around them", () => {
    expect(parseQuery("\uFEFF (select ';');; -- done\r\n")).toBe("(select ';')");
    expect(parseExpression("/* key */ f(a, CAST(b AS INT)) -- why")).toBe("f(a, CAST(b AS INT))");
  });

  test.each([
    ["SELECT 1; DROP TABLE t", /second statement/],
    ["SELECT 1 ->> SELECT 2", /second statement/],
    ["SELECT 1) OR (1", /brackets/],
    ["SELECT [", /brackets/],
    ["SELECT [1)", /brackets/],
    ["DROP TABLE t", /not a query/],
    ["-- nothing\n;", /empty/],
  ])("%j is no query", (sql, message) => expect(() => parseQuery(sql)).toThrow(message));

  test("over 1 MiB is refused", () =>
    expect(() => parseQuery(`SELECT '${"é".repeat(2 ** 19)}'`)).toThrow(/1 MiB/));

  test.each(["a, b", "TRUE AS DROP TABLE t"])("%j is no expression", (sql) => {
    expect(() => parseExpression(sql)).toThrow(/more than one/);
  });

  test.each([
    "CALL p()",
    "EXECUTE IMMEDIATE $$ BEGIN SELECT 1; END $$",
    "DECLARE n INT; BEGIN n := 1; END",
    "BEGIN name := 1; END",
    "BEGIN BEGIN; DELETE FROM t; COMMIT; BEGIN TRANSACTION; COMMIT; END",
    "BEGIN IF (a) THEN BEGIN SELECT 1; END; END IF; FOR i IN 1 TO 2 DO SELECT 1; END FOR; END",
    "BEGIN CASE (a) WHEN 1 THEN SELECT 1; END CASE; EXCEPTION WHEN OTHER THEN RAISE; END",
    "BEGIN SELECT CASE WHEN a THEN CASE WHEN b THEN 1 END END; END",
    'BEGIN SELECT begin, end, "END", a AS begin FROM t ORDER BY end; END',
    "BEGIN CASE WHEN n = 1 THEN SELECT 1; ELSE SELECT 2; END; END",
    "BEGIN CASE CASE WHEN a THEN 1 END WHEN CASE WHEN b THEN 1 END THEN CASE WHEN c THEN NULL; END; END; END",
    "BEGIN IF (a) THEN NULL; ELSEIF (b) THEN CASE (c) WHEN 1 THEN NULL; END; ELSE BEGIN NULL; END; END IF; END",
    "BEGIN FOR i IN REVERSE 1 TO 2 LOOP CONTINUE inner_loop; END LOOP inner_loop; END whole",
    "BEGIN WHILE (a) DO LOOP BREAK w; END LOOP; END WHILE w; WHILE (b) LOOP EXIT; END LOOP; END",
    "BEGIN REPEAT BEGIN n := n + 1; END; UNTIL (n > 8) END REPEAT counting; END",
    "DECLARE c CURSOR FOR SELECT 1; BEGIN OPEN c; FETCH c INTO n; CLOSE c; FOR r IN c DO NULL; END FOR; END",
    "BEGIN LET r RESULTSET := ASYNC (SELECT 1); AWAIT r; CANCEL r; ASYNC (CALL p()); AWAIT ALL; RETURN TABLE(r); END",
    "DECLARE p PROCEDURE (n INT) RETURNS INT AS BEGIN RETURN n; END; repeat INT; BEGIN CALL p(1); END",
    "DECLARE p PROCEDURE () RETURNS TABLE () AS DECLARE n INT; BEGIN NULL; END; BEGIN loop := 1; END",
    "BEGIN DECLARE e EXCEPTION; BEGIN RAISE e; EXCEPTION WHEN e OR f CONTINUE THEN BEGIN NULL; END; END; END",
    "BEGIN SELECT CASE WHEN a THEN begin ELSE 1 END, a AS begin INTO :x, :y FROM t; END",
    "BEGIN SHOW TABLES ->> SELECT * FROM $1; END",
    "BEGIN ALTER ALERT a MODIFY ACTION BEGIN SELECT 1; END; END",
    "CREATE OR REPLACE PROCEDURE p() RETURNS INT EXECUTE AS CALLER AS BEGIN RETURN 1; END",
    "WITH p AS PROCEDURE () RETURNS INT LANGUAGE SQL AS BEGIN RETURN 1; END CALL p()",
  ])("%j is one body", (sql) => expect(parseBody(`${sql};\n`)).toBe(sql));

  test.each([
    "SELECT 1; SELECT 2",
    "BEGIN SELECT 1; END; DROP TABLE t",
    "BEGIN SELECT 1; END; BEGIN SELECT 2; END",
    "BEGIN SELECT begin FROM t; END; DROP TABLE t; END",
    "BEGIN; DROP TABLE t; BEGIN SELECT 1; END",
    "BEGIN SELECT 1;",
    "DECLARE n INT",
    "DECLARE p PROCEDURE () RETURNS INT AS BEGIN RETURN 1; END",
    "BEGIN CASE WHEN a THEN SELECT 1; END",
    "BEGIN CASE WHEN a THEN SELECT 1; END; END; DROP TABLE t",
    "BEGIN IF (a) THEN SELECT 1; END; END",
    "BEGIN SELECT 1; END IF",
    "BEGIN SELECT 1; END DROP TABLE t",
    "SELECT (1; DROP TABLE t)",
    "CREATE TASK t AS BEGIN SELECT 1; END; DROP TABLE t",
  ])("%j is not", (sql) => expect(() => parseBody(sql)).toThrow(TextError));

  test.each([
    ["query", "SELECT ", parseQuery],
    ["expression", "a ", parseExpression],
    ["body", "CALL ", parseBody],
  ])("an accepted %s stays inside the brackets around it", (_, start, parse) => {
    const holds = (text: string) => {
      const parsed = unlessUnreadable(() => parse(start + text));
      fc.pre(parsed !== undefined);
      const tokens = tokenize(`(${parsed}\n) after`);
      expect(tokens.filter(({ depth, key }) => depth < 1 || key === ";").map(({ text }) => text)).toEqual([
        "(",
        ")",
        "after",
      ]);
      expect(parse(parsed)).toBe(parsed);
    };
    fc.assert(fc.property(awkwardText, holds), SEEDED);
  });
});
