// What a reviewer reads is all there is, in the order in which it runs.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringLiteral, templateText } from "../../cli/import/code";
import { planView } from "../../cli/plan/view";
import { asMarkdown } from "../../cli/report/markdown";
import { asJson } from "../../cli/report/print";
import { asSql } from "../../cli/report/sql";
import { asText } from "../../cli/report/text";
import { printable } from "../../provider/plan/describe";
import { tokenize } from "../../provider/sql/tokens";
import { startAccount } from "../support/account";
import { change, report } from "./reports";

const INVISIBLE = [
  ..."\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068\u2069\u200E\u200F\u061C",
  ..."\u200B\u200C\u200D\u2060\uFEFF\u00AD\u034F\u3164\u2028\uFE0F\u009B\u{E0041}\u{E0100}",
];
const ORDINARY = [
  "Größe, 注文, 주문, הזמנות, طلبات",
  "سفارش\u200Cها",
  "क्\u200Dष",
  "คำ\u200Bสั่ง",
  "葛\u{E0100}飾",
  "👩🏽\u200D💻 ❤\uFE0F\u200D🔥 1\uFE0F\u20E3",
  "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
];

const keysOf = (sql) => tokenize(sql).map(({ key }) => key);
const scriptOf = (sql) => asSql(planView(report([change("T", { statements: [{ sql }] })])));

function everyFormat(text) {
  const edited = change(`"${text}"`, {
    action: "update",
    properties: [{ property: "comment", from: "", to: text }],
    statements: [{ sql: `COMMENT ON TABLE T IS '${text}'` }],
    hazards: [{ type: "downtime", message: text }],
  });
  const plan = report([edited], [text]);
  const view = planView(plan);
  expect(JSON.parse(asJson(plan))).toEqual(JSON.parse(JSON.stringify(plan)));
  return [
    asText(view, { width: 80, color: false }),
    asMarkdown(view),
    asSql(view),
    asJson(plan),
    stringLiteral(text),
    templateText(text),
  ];
}

describe("an invisible character", () => {
  it.each(INVISIBLE.map((it) => [it.codePointAt(0).toString(16), it]))("%s is shown", (_, character) => {
    for (const output of everyFormat(`a${character}b`)) {
      expect(output).not.toContain(character);
      expect(output).toMatch(/a(\\u[0-9a-f]{4})+b/);
    }
  });

  it.each(ORDINARY)("stays where %s needs it", (text) => {
    for (const output of everyFormat(text)) expect(output).toContain(text);
  });

  it.each([
    ["🏴\u{E0064}\u{E007F}", "🏴\\udb40\\udc64\\udb40\\udc7f"],
    ["❤\uFE0F\uFE0F", "❤\uFE0F\\ufe0f"],
    ["ب\u200C\u200C\u202E", "ب\u200C\\u200c\\u202e"],
  ])("cannot hide behind an emoji or a letter: %#", (text, shown) => expect(printable(text)).toBe(shown));

  it("is shown in the graph", () => {
    expect(everyFormat("a\u202Eb")[1]).toContain("<br/>#34;a#92;u202eb#34;");
  });

  it("is shown in the engine's errors, after secrets are masked", async () => {
    const { stack, byHand, mock } = await startAccount();
    await byHand('CREATE ROLE "a\u202Eb"');
    await expect(stack.up({ r: { kind: "Role", name: '"a\u202Eb"' } })).rejects.toThrow(/^[^\u202E]*$/);
    mock.injectFault({ match: /^CREATE ROLE/, fault: "refuse" });
    const secret = { kind: "Role", name: '"c\u202Ed"', comment: "\uFEFFpin", secrets: ["comment"] };
    await expect(stack.up({ secret })).rejects.toThrow(`CREATE ROLE "c\\u202ed" COMMENT = '[secret]'`);
  });
});

describe("--format sql", () => {
  it("means what the statement means, wherever such a character stands", () => {
    const inside = fc.array(fc.constantFrom("a", "\\\\", "\\\u202E", "\u202E", "\u{E0041}", "\u2028"));
    const quotes = fc.constantFrom(["'", "'"], ['"x', '"'], ["$$", "$$"], ["/*", "*/"]);
    const token = fc.tuple(quotes, inside).map(([[open, close], parts]) => open + parts.join("") + close);
    const holds = (tokens) => {
      const sql = `SELECT ${tokens.join(" ")}`;
      expect(keysOf(scriptOf(sql))).toEqual(keysOf(`${sql};`));
    };
    fc.assert(fc.property(fc.array(token), holds), { seed: 11 });
  });

  it("puts a legible copy before a statement that has one in a name", () => {
    expect(scriptOf('DROP TABLE "a\u202Eb"')).toMatch(
      /-- warning: .*\n-- DROP TABLE "a\\u202eb";\nDROP TABLE "a\u202Eb";/,
    );
  });
});
