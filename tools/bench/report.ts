// Results as Markdown tables, one for each case.
import { append } from "../../provider/model/program";
import { LAYOUTS } from "./objects";
import { type Contender, CONTENDERS, type Result } from "./run";
import { SCENARIOS } from "./scenarios";

export const number = (value: number | undefined, digits = 0): string =>
  value?.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? "";

function grouped(results: Result[], keyOf: (result: Result) => string): Map<string, Result[]> {
  const groups = new Map<string, Result[]>();
  for (const result of results) append(groups, keyOf(result), result);
  return groups;
}

export function caseTitle({ size, layout, latencyMs, isBulky, settings = {} }: Result): string {
  const schemas = LAYOUTS[layout](size);
  return [
    `${number(size)} objects in ${schemas} ${schemas === 1 ? "schema" : "schemas"}`,
    `${latencyMs} ms`,
    ...(isBulky ? ["bulky"] : []),
    ...Object.entries(settings).map(([name, value]) => `\`${name}=${value}\``),
  ].join(", ");
}

const HEADER = [
  "| Scenario | Contender | Seconds | x snowplan | Statements | Logins | Peak MB | Provider MB | CPU s: engine, program, provider, snowplan | State MB | Other CPU s |",
  "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|",
];

export function medianOf(runs: Result[]): Result | undefined {
  return runs.toSorted((left, right) => left.seconds - right.seconds)[Math.floor(runs.length / 2)];
}

/** Of several runs, the one with the median time, and the range of all. `ours` are those to compare it with. */
export function tableRow(runs: Result[], ours: Result[]): string {
  const median = medianOf(runs) as Result;
  const { scenario, contender, declared, seconds, statements, peakMB, roles, stateBytes } = median;
  const times = runs.map((it) => it.seconds);
  const range = ` (${number(Math.min(...times), 1)} to ${number(Math.max(...times), 1)})`;
  const reference = contender === "snowplan" ? undefined : medianOf(ours);
  const processes = [roles.engine, roles.program, roles.provider, roles.command];
  const cells = [
    scenario,
    declared ? `${contender}, ${number(declared)} objects` : contender,
    number(seconds, 1) + (runs.length > 1 ? range : ""),
    number(reference && seconds / reference.seconds, 2),
    number(statements),
    number(median.logins),
    number(peakMB),
    number(roles.provider?.peakMB),
    roles.engine ? processes.map((it) => number(it?.cpuSeconds ?? 0, 1)).join(", ") : "",
    ["up", "refresh"].includes(scenario) && stateBytes ? number(stateBytes / 1e6, 2) : "",
    number(median.otherCpuSeconds),
  ];
  return `| ${cells.join(" | ")} |`;
}

export function tables(results: Result[]): string {
  const sections = [...grouped(results, caseTitle)].map(([title, ofCase]) => {
    const rows = SCENARIOS.flatMap((scenario) => {
      const runsOf = (contender: Contender): Result[] =>
        ofCase.filter((it) => it.scenario === scenario && it.contender === contender);
      return CONTENDERS.map(runsOf)
        .filter((runs) => runs.length > 0)
        .map((runs) => tableRow(runs, runsOf("snowplan")));
    });
    return [`### ${title}`, "", ...HEADER, ...rows].join("\n");
  });
  return sections.join("\n\n");
}
