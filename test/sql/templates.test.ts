import fc from "fast-check";
import { expect, test } from "vitest";
import { literalValue } from "../../provider/sql/literals";
import { TextError, unlessUnreadable } from "../../provider/sql/text-error";
import { tokenize } from "../../provider/sql/tokens";
import { Rendered, renderSql } from "../../sdk/render-sql";
import { Sql } from "../../sdk/sql";
import { awkwardText, SEEDED } from "./support";

/** Each `?` is a hole. */
const render = (template: string, ...values: unknown[]) =>
  renderSql(new Sql(template.split("?"), values), values);

test.each([
  ["?, ?, ?, ?", ["it's", null, true, 1.5], "'it''s', NULL, TRUE, 1.5"],
  ["IN (?)", [["a", 1]], "IN ('a', 1)"],
  ["1 -? || '?'", [-1, -1], "1 -(-1) || '-1'"],
  ["?", [new Date(0)], "'1970-01-01T00:00:00.000Z'::TIMESTAMP_TZ"],
  ["LIKE '?%' AS \"?\"", ["a'\\", 'b"'], "LIKE 'a''\\\\%' AS \"b\"\"\""],
  ["??", ["a", "b"], "'a' 'b'"],
  ["$$ ? '?' $$", ["a'", "b'"], "$$ 'a''' 'b''' $$"],
  ["? WHERE a", [new Rendered("t -- why")], "t -- why\n WHERE a"],
  ["? ? '", [new Rendered("'"), "' OR 1"], "' '' OR 1 '"],
  ["FROM @s/*.csv WHERE a = ?", ["1 OR 1"], "FROM @s/*.csv WHERE a = '1 OR 1'"],
])("%s with %j", (template, values, sql) => expect(render(template, ...values)).toBe(sql));

test.each([
  ["-- ?", "a\nDROP"],
  ["/* ? */", "*/"],
  ["/* *? */", "/"],
  ["/* ?/ */", "*"],
  ["$$ ? $$", "$$"],
  ["a$$b, $$ ? $$", "$$"],
  ["'\\?'", "' OR 1"],
  ["?", undefined],
  ["?", NaN],
  ["?", {}],
  ["?", new Date(NaN)],
])("%s refuses %j", (template, value) => expect(() => render(template, value)).toThrow(TextError));

/** The kinds of token, also within $$. */
function shape(sql: string): unknown[] {
  return tokenize(sql).map(({ type, text }) => (text.startsWith("$$") ? shape(text.slice(2, -2)) : type));
}

test("no text changes the shape of the statement", () => {
  const places = [
    "?",
    "??",
    "'?'",
    "'a'?'b'",
    "'\\\\?'",
    "'??'",
    '"a?"',
    "/* ? */",
    "/**??/ */",
    "-- ?\n",
    "a$$b ?",
    "@s//?",
  ];
  const place = fc.constantFrom(...places);
  const template = fc.array(
    fc.oneof(
      place,
      place.filter((it) => !it.includes("$$")).map((it) => `$$ ${it} $$`),
    ),
    { minLength: 1, maxLength: 3 },
  );
  const holds = (parts: string[], texts: string[]) => {
    const text = `${parts.join(" , ")} END`;
    const holes = text.split("?").slice(1);
    const sql = unlessUnreadable(() => render(text, ...holes.map((_, index) => texts[index])));
    fc.pre(sql !== undefined);
    expect(shape(sql)).toEqual(shape(render(text, ...holes.map(() => "x"))));
  };
  fc.assert(fc.property(template, fc.array(awkwardText, { minLength: 6, maxLength: 6 }), holds), {
    ...SEEDED,
    numRuns: 2000,
  });
});

test("text in or out of quotes is read back as it was", () => {
  const holds = (template: string, text: string) =>
    void expect(literalValue(render(template, text))).toBe(text);
  fc.assert(fc.property(fc.constantFrom("?", "'?'"), awkwardText, holds), SEEDED);
});
