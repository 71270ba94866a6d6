import { describe, expect, it } from "vitest";
import { quoteName } from "../../provider/sql/identifiers";
import { literal } from "../../provider/sql/literals";
import { everyKind } from "../kinds/fixtures";
import { startAccount } from "../support/account";

const AWKWARD = [
  "driver's log",
  "ends in \\",
  "costs $$",
  "a.b",
  'say "hi"',
  "x; DROP DATABASE shop; --",
  "two\nlines\r\n",
  "表 été 🙂",
  "50%_/*",
  "a / b, [c]",
  "null",
];

describe("users' text stays text", () => {
  it.each(AWKWARD)("in the names, comments and bodies of every kind: %j", async (text) => {
    const { mock, stack, expectUp, expectClean } = await startAccount();
    const awkward = (suffix) =>
      everyKind({
        name: (stem) => quoteName(`${stem}${text}`),
        comment: text + suffix,
        value: literal(text + suffix),
      });
    for (const suffix of ["", text]) {
      await expectUp(awkward(suffix));
      await expectClean(awkward(suffix));
      const listed = await Promise.all(
        [
          "WAREHOUSES",
          "TABLES IN ACCOUNT",
          "MATERIALIZED VIEWS IN ACCOUNT",
          "TASKS IN ACCOUNT",
          "ALERTS IN ACCOUNT",
        ].map((objects) => mock.execute(`SHOW ${objects}`)),
      );
      expect(
        listed.flat().filter(({ name, comment }) => !name.endsWith(text) || comment !== text + suffix),
      ).toEqual([]);
    }
    await stack.destroy();
    expect(await mock.execute("SHOW WAREHOUSES")).toEqual([]);
  });

  it("tells a quoted name from the bare one beside it", async () => {
    const { mock, expectUp, expectClean } = await startAccount();
    const table = (name) => ({
      kind: "Table",
      schema: 'fleet."v1.2"',
      name,
      columns: [{ name, type: "DATE" }],
    });
    const program = {
      fleet: { kind: "Database", name: "fleet" },
      schema: { kind: "Schema", database: "fleet", name: '"v1.2"' },
      quoted: table('"Stops"'),
      bare: table("Stops"),
    };
    await expectUp(program);
    await expectClean(program);
    expect((await mock.execute("SHOW TABLES IN DATABASE fleet")).map(({ name }) => name).sort()).toEqual([
      "STOPS",
      "Stops",
    ]);
  });

  it("is clean on an account that ignores the case of quoted names", async () => {
    const { byHand, expectUp, expectClean } = await startAccount();
    await byHand("ALTER ACCOUNT SET QUOTED_IDENTIFIERS_IGNORE_CASE = TRUE");
    const program = everyKind({ name: (stem) => `"${stem}"` });
    await expectUp(program);
    await expectClean(program);
  });
});
