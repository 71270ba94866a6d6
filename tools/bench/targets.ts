// The targets, each a ratio of two times from the same run: 10 schemas at most, 300 ms and no special setting.
import { medianOf, number } from "./report";
import type { Contender, Result } from "./run";
import type { Scenario } from "./scenarios";

interface Target {
  size: number;
  ours: Scenario;
  other: [Contender, Scenario];
  /** How many times faster than the other it must be or, with `within`, how many times slower it may be. */
  goal: { faster: number } | { within: number };
}

const TARGETS: Target[] = [
  { size: 1000, ours: "plan", other: ["snowddl", "plan"], goal: { faster: 5 } },
  { size: 1000, ours: "plan", other: ["snowplan", "drift"], goal: { within: 1.6 } },
  { size: 10, ours: "plan", other: ["snowddl", "plan"], goal: { faster: 1 } },
  { size: 10, ours: "plan", other: ["snowcap", "plan"], goal: { faster: 1 } },
  { size: 10_000, ours: "plan", other: ["snowddl", "plan"], goal: { faster: 5 } },
  { size: 1000, ours: "apply", other: ["baseline", "up"], goal: { faster: 4 } },
  { size: 1000, ours: "teardown", other: ["baseline", "destroy"], goal: { faster: 2 } },
  { size: 1000, ours: "refresh", other: ["floor", "refresh"], goal: { within: 1.1 } },
];

function targetRow({ size, ours, other, goal }: Target, results: Result[]): string[] {
  const secondsOf = (contender: Contender, scenario: Scenario): number | undefined =>
    medianOf(
      results.filter((it) => it.size === size && it.contender === contender && it.scenario === scenario),
    )?.seconds;
  const [own, theirs] = [secondsOf("snowplan", ours), secondsOf(...other)];
  if (!own || !theirs) return [];
  const [target, measured, isMet] =
    "faster" in goal
      ? [goal.faster === 1 ? "faster" : `${goal.faster}x faster`, theirs / own, theirs / own >= goal.faster]
      : [`within ${goal.within}x`, own / theirs, own / theirs <= goal.within];
  const times = `${number(own, 1)} and ${number(theirs, 1)}`;
  const cells = [
    number(size),
    ours,
    other.join(" "),
    target,
    times,
    `${number(measured, 2)}x`,
    isMet ? "yes" : "**no**",
  ];
  return [`| ${cells.join(" | ")} |`];
}

/** Of the targets that the results have both times for. */
export function targetsTable(results: Result[]): string {
  const plain = results.filter(
    (it) => it.layout === "few" && it.latencyMs === 300 && !it.isBulky && !it.settings,
  );
  return [
    "| Objects | Scenario | Against | Target | Seconds | Measured | Met |",
    "|--:|---|---|---|--:|--:|---|",
    ...TARGETS.flatMap((target) => targetRow(target, plain)),
  ].join("\n");
}
