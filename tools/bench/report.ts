// Results as Markdown tables, one for each case.
import { append } from "../../provider/plan/program";
import { LAYOUTS } from "./objects";
import { CONTENDERS, type Result, SCENARIOS } from "./run";

const number = (value: number | undefined, digits = 0): string =>
  value?.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? "";

function grouped(results: Result[], keyOf: (result: Result) => string): Map<string, Result[]> {
  const groups = new Map<string, Result[]>();
  for (const result of results) append(groups, keyOf(result), result);
  return groups;
}

export function caseTitle({ size, layout, latencyMs, parallel }: Result): string {
  const schemas = LAYOUTS[layout](size);
  const setting = parallel ? `, \`--parallel ${parallel}\`` : "";
  return `${number(size)} objects in ${schemas} ${schemas === 1 ? "schema" : "schemas"}, ${latencyMs} ms${setting}`;
}

const HEADER = [
  "| Scenario | Contender | Seconds | Statements | Peak MB | Provider MB | CPU s: engine, program, provider | State MB | Other CPU s |",
  "|---|---|--:|--:|--:|--:|--:|--:|--:|",
];

/** Of several runs, the one with the median time, and the range of all. */
export function tableRow(runs: Result[]): string {
  const sorted = runs.toSorted((left, right) => left.seconds - right.seconds);
  const median = sorted[Math.floor(sorted.length / 2)] as Result;
  const { scenario, contender, declared, seconds, statements, peakMB, roles, stateBytes } = median;
  const range = ` (${number(sorted[0]?.seconds, 1)} to ${number(sorted.at(-1)?.seconds, 1)})`;
  const processes = [roles.engine, roles.program, roles.provider];
  const cells = [
    scenario,
    declared ? `${contender}, ${number(declared)} objects` : contender,
    number(seconds, 1) + (runs.length > 1 ? range : ""),
    number(statements),
    number(peakMB),
    number(roles.provider?.peakMB),
    roles.provider ? processes.map((it) => number(it?.cpuSeconds ?? 0, 1)).join(", ") : "",
    ["up", "refresh"].includes(scenario) && stateBytes ? number(stateBytes / 1e6, 2) : "",
    number(median.otherCpuSeconds),
  ];
  return `| ${cells.join(" | ")} |`;
}

export function tables(results: Result[]): string {
  const rank = ({ scenario, contender }: Result): number =>
    SCENARIOS.indexOf(scenario) * CONTENDERS.length + CONTENDERS.indexOf(contender);
  const sections = [...grouped(results, caseTitle)].map(([title, ofCase]) => {
    const ordered = ofCase.toSorted((left, right) => rank(left) - rank(right));
    const rows = [...grouped(ordered, (it) => String(rank(it))).values()].map(tableRow);
    return [`### ${title}`, "", ...HEADER, ...rows].join("\n");
  });
  return sections.join("\n\n");
}
