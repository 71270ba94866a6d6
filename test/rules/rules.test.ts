import { Program } from "../../provider/model/program";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PROBLEM_CODES } from "../../provider/model/problems";
import { checkRules, RULES } from "../../provider/kinds/rules";
import {
  attached,
  type Case,
  CASES,
  dynamic,
  fallback,
  many,
  materialized,
  served,
  table,
  task,
} from "./cases";
import { interactive, resource, scaling, settingsOf, standard } from "./program";

function check(given: Case | Case["program"]) {
  const {
    program: entries,
    config,
    connection,
  } = Array.isArray(given) ? ({ program: given } as Case) : given;
  return checkRules({
    program: new Program(entries),
    entries,
    settings: settingsOf(config),
    connectionWarehouse: () => connection,
  });
}

const textsOf = (code: string, given: Case | Case["program"]) =>
  check(given).flatMap((finding) => (finding.code === code ? [finding.text] : []));

describe.each(Object.entries(CASES))("%s", (code, { fires, silent }) => {
  test.each(fires)("says %j", (says, given) =>
    expect(textsOf(code, given)).toEqual([expect.stringContaining(says)]),
  );
  test("is silent on what is allowed", () =>
    expect(silent.map((given) => textsOf(code, given))).toEqual(silent.map(() => [])));
});

test("every rule has cases here, or is named by another test", () => {
  const folder = join(__dirname, "..");
  const tests = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".test.ts"))
    .map((file) => readFileSync(join(folder, file), "utf8"));
  const isTested = (code: string) =>
    CASES[code]
      ? CASES[code].fires.length * CASES[code].silent.length > 0
      : tests.some((text) => text.includes(code));
  expect(RULES.map(({ code }) => code).filter((code) => !isTested(code))).toEqual([]);
});

test("no code has two meanings", () => {
  const codes = [...RULES.map(({ code }) => code), ...Object.keys(PROBLEM_CODES)];
  expect(codes).toEqual([...new Set(codes)]);
});

test("a sound serving stack has no finding", () => {
  const program = [
    resource("Database", "shop"),
    resource("Schema", "serving", { database: "shop" }),
    standard("batch", { size: "SMALL", autoSuspend: 60, enableQueryAcceleration: true }),
    table("orders"),
    dynamic("paid", "orders", { refreshMode: "INCREMENTAL" }),
    served("live", "paid", { targetLag: "10 minutes" }),
    served("history", "orders"),
    materialized("totals", "history", {
      interactive: true,
      query: "SELECT region, SUM(paid) AS total FROM history GROUP BY region",
    }),
    interactive("api", { size: "XSMALL", maxClusterCount: 3 }),
    fallback(),
    ...["live", "history", "totals"].map((name) => attached(name)),
    scaling("morning", "0 8 * * * UTC", { minClusterCount: 2 }),
    scaling("evening", "0 20 * * * UTC", { minClusterCount: 1 }),
    task("tidy", [], { body: "DELETE FROM orders WHERE id < 0" }),
  ];
  expect(check(program)).toEqual([]);
});

test("a warning can be silenced, and an error cannot", () => {
  const program = [interactive("api"), dynamic("a", "a")];
  const codes = (silence: string) => check({ program, config: { silence } }).map(({ code }) => code);
  expect(codes("")).toEqual(["no-fallback", "query-cycle", "refresh-mode-auto"]);
  expect(codes("no-fallback, query-cycle")).toEqual(["query-cycle", "refresh-mode-auto"]);
});

test("10,000 resources in chains give a few lines", () => {
  const program = [
    ...many(5000, (index) =>
      dynamic(`d${index}`, `d${index + 1}`, { targetLag: index ? "downstream" : "1 minute" }),
    ),
    dynamic("d5000", "t"),
    ...many(5000, (index) => task(`t${index}`, [`t${(index + 1) % 5000}`])),
  ];
  const findings = check(program);
  expect(findings.map(({ code }) => code)).toEqual([
    "lag-below-source",
    ...Array(3).fill("refresh-mode-auto"),
    "task-cycle",
    "task-graph-size",
  ]);
  expect(findings[3]?.text).toMatch(
    /^The same goes for DynamicTable "d2", .* and 4994 more\. \[refresh-mode-auto\]$/,
  );
});
