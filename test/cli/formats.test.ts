import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { driftView } from "../../cli/drift/view";
import { planView } from "../../cli/plan/view";
import { asMarkdown, LONGEST_COMMENT } from "../../cli/report/markdown";
import { asSql } from "../../cli/report/sql";
import { asText } from "../../cli/report/text";
import { shownValues } from "../../cli/report/view";
import { foldSql } from "../../cli/report/words";
import { tokenize } from "../../provider/sql/tokens";
import { change, HOSTILE, hostileReport, largeReport, report } from "./reports";

const textOf = (view, color = false) => asText(view, { width: 80, color });
const keysOf = (sql) => tokenize(sql).map(({ key }) => key);
const graphIn = (markdown) => /```mermaid\n([^]*?)\n```/.exec(markdown)[1];

describe("text", () => {
  it("fits 80 columns", () => {
    expect(
      textOf(planView(largeReport))
        .split("\n")
        .filter((line) => line.length > 80),
    ).toEqual([]);
  });

  it("has escape codes only for its own colours", () => {
    expect(textOf(planView(hostileReport))).not.toMatch(/[^\P{Cc}\n]/u);
    expect(textOf(planView(report([change("T")])), true)).toContain("\u001B[32m+ create Table T");
  });

  it("folds SQL without changing its tokens", () => {
    const word = fc.constantFrom(
      "AS",
      "a.b",
      "=",
      "(",
      ")",
      ",",
      "'x  y z'",
      '"p q"',
      "$$ a b $$",
      "-- c d\n",
      "/* e f */",
      "\n",
      " ",
    );
    fc.assert(
      fc.property(fc.array(word, { maxLength: 60, size: "max" }), (words) => {
        const sql = ["CREATE", ...words].join(" ");
        expect(keysOf(foldSql(sql, 24).join("\n"))).toEqual([...keysOf(sql), ";"]);
      }),
      { seed: 5 },
    );
  });

  it("shows two long values where they differ", () => {
    const same = "SELECT a, ".repeat(100);
    const [from, to] = shownValues({
      property: "query",
      from: `${same}old ${same}`,
      to: `${same}new ${same}`,
    });
    expect([from, to]).toEqual([expect.stringMatching(/^….{0,40}old.{0,120}…$/), from.replace("old", "new")]);
  });

  it("puts the drift of several stacks in one table, and hides no failure", () => {
    const finding = {
      ...change("BATCH"),
      type: "changed",
      properties: [{ property: "size", from: "LARGE", to: "SMALL" }],
    };
    const text = textOf(
      driftView([
        { stack: "dev", checked: 0, findings: [], warnings: [], error: "no login" },
        { stack: "prod", checked: 12, findings: [finding], warnings: [] },
      ]),
    );
    expect(text).toMatch(/^dev( +\?){5}\nprod +12 +1 +0 +0 +0$/m);
    expect(text).toContain("size: declared SMALL but live LARGE");
    expect(text).toContain(
      "1 stack could not be checked. 1 finding in 12 resources.\nError in dev: no login",
    );
  });
});

describe("SQL", () => {
  it("holds the exact statements and nothing else that runs", () => {
    const statements = hostileReport.changes.flatMap((it) => it.statements.map(({ sql }) => `${sql};`));
    const script = asSql(planView(hostileReport));
    expect(keysOf(script)).toEqual(keysOf(statements.join("")));
    expect(script).toContain(hostileReport.changes[1].statements[0].sql.replace("\u001B", "\\u001b"));
  });

  it("sets the session that a statement needs, and comments out what is refused", () => {
    const refused = change("R", {
      statements: [{ sql: "DROP\rTABLE\nR" }],
      refusals: [{ code: "data-loss", message: "No." }],
    });
    const loading = change("L", { statements: [{ sql: "SELECT 1 -- why", warehouse: "W", schema: "D.S" }] });
    expect(keysOf(asSql(planView(report([refused, loading]))))).toEqual(
      keysOf("USE WAREHOUSE W; USE SCHEMA D.S; SELECT 1;"),
    );
  });
});

describe("Markdown", () => {
  it("fits a comment for 1,000 changes, with the dangerous one in it", () => {
    const markdown = asMarkdown(planView(largeReport));
    expect(markdown.length).toBeLessThanOrEqual(LONGEST_COMMENT);
    expect(markdown.slice(0, 300)).toContain("cannot run**: `SHOP.SERVING.LEDGER`");
    expect(markdown).toContain("DROP TABLE IF EXISTS SHOP.SERVING.LEDGER;");
    const omitted = Number(/\*\*(\d+) more objects did not fit/.exec(markdown)[1]);
    expect(omitted + markdown.match(/^```sql$/gm).length).toBe(1000);
    expect(graphIn(markdown)).toContain("create DynamicTable<br/>333 objects");
  });

  it("fits a comment when every part is huge", () => {
    const names = Array.from({ length: 300 }, (_, index) => `${HOSTILE.repeat(3)}${index}`);
    const huge = (name) =>
      change(name, {
        kind: name,
        warnings: names.slice(0, 9),
        statements: [{ sql: `SELECT '${"`".repeat(3000)}'` }],
      });
    expect(
      asMarkdown(planView({ ...report(names.map(huge), names), warnings: names })).length,
    ).toBeLessThanOrEqual(LONGEST_COMMENT);
  });

  it("keeps names and comments inside code", () => {
    const markdown = asMarkdown(planView(hostileReport));
    const outsideCode = markdown
      .replace(/^(`{3,})\w+\n[^]*?\n\1$/gm, "")
      .replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "")
      .replace(/<code>(&#\d+;|[\p{L}\p{N} ])*<\/code>/gu, "");
    expect(outsideCode).not.toMatch(/[<>@[\]`$&]|#1|:tada|www\.|\*z|^# /m);
    expect(graphIn(markdown).split("\n")[2]).toMatch(
      /^ {2}n1\["update Table<br\/>(#\d+;|[\w ])+"\]:::plain$/,
    );
  });

  it("draws no link that a longer path implies", () => {
    const changes = [change("A"), change("B", { dependsOn: ["A"] }), change("C", { dependsOn: ["A", "B"] })];
    expect(graphIn(asMarkdown(planView(report(changes)))).match(/n\d --> n\d/g)).toEqual([
      "n0 --> n1",
      "n1 --> n2",
    ]);
  });
});
