import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { KINDS } from "../../provider/kinds";
import { attachedTables, predecessors } from "../../provider/model/listings";
import { NOTE_START, splitNote, withNote } from "../../provider/model/notes";
import { readScalingBody } from "../../provider/kinds/scheduled/scaling-body";
import { parseDataType, readDataType } from "../../provider/sql/data-types";
import { parseLag } from "../../provider/sql/durations";
import { parseBody, parseExpression, parseQuery } from "../../provider/sql/fragments";
import { splitName, splitNameList } from "../../provider/sql/identifiers";
import { literal } from "../../provider/sql/literals";
import {
  onlySource,
  resolvedKey,
  selectList,
  splitClusteringKey,
  splitDefinition,
} from "../../provider/sql/queries";
import { parseSchedule } from "../../provider/sql/schedules";
import { TextError } from "../../provider/sql/text-error";
import { renderSql } from "../../sdk/render-sql";
import { Sql } from "../../sdk/sql";
import { fieldsOf } from "../../tools/generate/type-text";
import { awkwardText, longRuns, manyTokens, SEEDED } from "./support";

const READERS: ((text: string) => unknown)[] = [
  splitName,
  splitNameList,
  literal,
  parseLag,
  parseSchedule,
  parseDataType,
  readDataType,
  parseQuery,
  parseExpression,
  parseBody,
  selectList,
  splitDefinition,
  splitClusteringKey,
  readScalingBody,
  (text) => onlySource(text, "D.S"),
  (text) => resolvedKey(text, "D.S"),
  (text) => predecessors({ predecessors: text }),
  (text) => splitNote(NOTE_START + text),
  (text) => renderSql(new Sql([text, ""], []), [text]),
];

function expectResultsOrShortMessages(text: string) {
  for (const read of READERS) {
    try {
      read(text);
    } catch (error) {
      expect(error).toBeInstanceOf(TextError);
      expect((error as Error).message.length).toBeLessThan(1500);
    }
  }
}

describe("every reader gives a result or a TextError", () => {
  test("on any text", () => {
    const start = fc.constantFrom(
      "",
      "SELECT ",
      "SELECT * FROM ",
      "BEGIN ",
      "0 8 * * ",
      "OBJECT(a ",
      '{"type":',
    );
    fc.assert(
      fc.property(start, awkwardText, (head, rest) => expectResultsOrShortMessages(head + rest)),
      SEEDED,
    );
  });

  test.each([...longRuns(1_000_000), ...manyTokens(10_000)])("on %s", (_, text) =>
    expectResultsOrShortMessages(text),
  );

  test("on a query of 1 MB", () => {
    const names = Array.from({ length: 10_000 }, (_, index) => `C${index}`);
    const sql = `SELECT ${names.map((name) => `'${"x".repeat(88)}' AS ${name}`).join(", ")} FROM t`;
    expect(selectList(parseQuery(sql)).map(({ name }) => name)).toEqual(names);
    expectResultsOrShortMessages(sql);
  });
});

const properties = KINDS.flatMap((kind) =>
  Object.entries(kind.properties).map(([key, property]) => ({ title: `${kind.name}.${key}`, property })),
);

describe("cells of SHOW", () => {
  const cell = fc.oneof(awkwardText, fc.integer(), fc.boolean(), fc.constantFrom(null, "", "null", "[]"));

  test("are read as a value, as unset or as not reported", () => {
    const holds = (value: string | number | boolean | null) => {
      for (const { title, property } of properties) expect(property.read?.(value), title).not.toBeNaN();
    };
    fc.assert(fc.property(cell, holds), { ...SEEDED, numRuns: 150 });
  });

  test.each([
    [null, []],
    [0, []],
    ['D.S.A, D.S."b,]"', ["D.S.A", 'D.S."b,]"']],
    ["[D.S.A]", ["D.S.A"]],
    [2, undefined],
    ["2", undefined],
    [undefined, undefined],
  ])("the attached tables in %j", (tables, names) => expect(attachedTables({ tables })).toEqual(names));

  test("a note comes back from after any comment, and no comment is taken for one", () => {
    const holds = (comment: string, resume: boolean) => {
      const note = { resume, views: ['D.S."a]"'] };
      expect(splitNote(withNote(comment, note))).toEqual({ comment, note });
      expect(splitNote(comment)).toEqual({ comment });
    };
    fc.assert(fc.property(awkwardText, fc.boolean(), holds), SEEDED);
  });

  test("a note holds no SQL", () => {
    const forged = withNote("", { warehouses: ["W; DROP DATABASE D"] });
    expect(splitNote(forged)).toEqual({ comment: forged });
  });
});

describe("a value in normal form is parsed to itself", () => {
  const TYPED = [
    0,
    1,
    2,
    60,
    86_400,
    true,
    ..."FALSE|never|1.5 hours|2 days|0 8 * * mon utc|x-small|2XL|gen2|int|char(3)|select 1; -- c|equality(a)".split(
      "|",
    ),
    ...'a|"a"|a.b|a."b c".order|a@example.com|2030-01-01|warehouse a|future tables in schema a.b'.split("|"),
  ];

  test.each(properties)("$title", ({ property: { schema } }) => {
    // The spellings that a choice takes are in its TypeScript type.
    const options = (of: typeof schema) => String(of.meta()?.tsType).match(/(?<=")[\w -]+(?=")/g) ?? [];
    const scalars = (of: typeof schema) => [
      ...TYPED,
      ...options(of),
      ...fc.sample(awkwardText, { ...SEEDED, numRuns: 30 }),
    ];
    const candidates = (of: typeof schema): unknown[] => {
      const item = (of.meta()?.itemSchema as typeof schema | undefined) ?? of;
      const fields = fieldsOf(item).map(({ name, schema: field }) => [name, accepted(field)] as const);
      if (fields.length === 0) return scalars(item).flatMap((value) => [value, [value]]);
      return TYPED.map((_, turn) =>
        Object.fromEntries(fields.map(([name, values]) => [name, values[turn % values.length]])),
      );
    };
    const accepted = (of: typeof schema) => candidates(of).filter((value) => of.safeParse(value).success);
    const values = accepted(schema).map((input) => schema.parse(input));
    expect(values.length, "add a valid input to TYPED").toBeGreaterThan(0);
    expect(values.map((value) => schema.parse(value))).toEqual(values);
  });
});
