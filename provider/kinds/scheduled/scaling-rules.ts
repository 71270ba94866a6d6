import { interactiveWarehouse } from "../warehouses/interactive-warehouse";
import type { ScalingTaskSpec } from "./scaling-task";
import { scaledBy } from "../warehouses/warehouse-parts";
import { warehouse as standardWarehouse } from "../warehouses/warehouse";
import { timetable } from "../warehouses/cost/timetable";
import type { Spec } from "../../model/kind";
import { append } from "../../model/program";
import { type Declarations, declared, isKnown } from "../lookups";
import type { Rule, RuleEntry, Violation } from "../../model/rule";

const SHAPE = ["size", "minClusterCount", "maxClusterCount"] as const;

type Shape = Required<Pick<ScalingTaskSpec, (typeof SHAPE)[number]>>;

/** The started scaling tasks of each declared warehouse. */
function scaled(program: Declarations): Map<RuleEntry, RuleEntry[]> {
  const tasks = new Map<RuleEntry, RuleEntry[]>();
  for (const task of program.ofKind("ScalingTask")) {
    const target = declared(program, "warehouse", task.spec.target);
    if (target && task.spec.enabled) append(tasks, target, task);
  }
  return tasks;
}

/** Those whose every size and cluster count is known. One that is adopted may have any maximum. */
function fullyKnown(program: Declarations): [RuleEntry, RuleEntry[]][] {
  if (!program.ofKind("ScalingTask").every((task) => isKnown(task, "target", "enabled"))) return [];
  return [...scaled(program)].filter(
    ([target, tasks]) =>
      [target, ...tasks].every((entry) => isKnown(entry, ...SHAPE)) &&
      !(target.spec.adopt && target.spec.maxClusterCount === undefined),
  );
}

function reshaped(shape: Partial<Shape>, spec: Spec): Shape {
  const { size, minClusterCount, maxClusterCount } = spec as Partial<Shape>;
  return {
    size: size ?? shape.size ?? "XSMALL",
    minClusterCount: minClusterCount ?? shape.minClusterCount ?? 1,
    maxClusterCount: maxClusterCount ?? shape.maxClusterCount ?? 1,
  };
}

/** Why the warehouse could not be declared in this shape, by its own kind's checks. */
function misfit(target: RuleEntry, shape: Shape): { property?: string; message: string } | undefined {
  const kind = target.kind === "Warehouse" ? standardWarehouse : interactiveWarehouse;
  for (const property of SHAPE) {
    const issue = kind.properties[property]?.schema.safeParse(shape[property]).error?.issues[0];
    if (issue) return { property, message: issue.message };
  }
  return kind.validate?.({ ...target.spec, name: target.name, ...shape })[0];
}

/** What the task sets and, for the rest, the values in its favour that the warehouse ever has. */
function* certainMisfits(target: RuleEntry, tasks: readonly RuleEntry[]): Iterable<Violation> {
  const initial = reshaped({}, target.spec);
  const lowest = tasks.reduce(
    (least, { spec }) => Math.min(least, Number(spec.minClusterCount ?? least)),
    initial.minClusterCount,
  );
  const highest = tasks.reduce(
    (most, { spec }) => Math.max(most, Number(spec.maxClusterCount ?? most)),
    initial.maxClusterCount,
  );
  for (const entry of tasks) {
    const own = reshaped({ minClusterCount: lowest, size: target.spec.size as Shape["size"] }, entry.spec);
    const needed = Number(target.spec.maxClusterCount ?? Math.min(own.minClusterCount, highest));
    const problem = misfit(target, { ...own, maxClusterCount: Number(entry.spec.maxClusterCount ?? needed) });
    if (problem)
      yield {
        entry,
        message: `It would fail on ${target.label}, at ${problem.property}: ${problem.message}`,
      };
  }
}

/** Plays the schedule twice, so that the second lap starts from what the first left behind. */
function misfitInTurn(target: RuleEntry, tasks: readonly RuleEntry[]): Violation | undefined {
  const timed = tasks.map((entry) => ({ entry, schedule: String(entry.spec.schedule) }));
  const isChanged = (property: string): boolean => tasks.some(({ spec }) => spec[property] !== undefined);
  // An interval's times depend on when it was started.
  if (!isChanged("maxClusterCount") || !timed.every(({ schedule }) => schedule.startsWith("USING CRON")))
    return undefined;
  const { firings } = timetable(timed);
  let shape = firings.reduce((last, { task }) => reshaped(last, task.entry.spec), reshaped({}, target.spec));
  const fitting = new Set<string>();
  for (const { task } of firings) {
    shape = reshaped(shape, task.entry.spec);
    const key = Object.values(shape).join();
    const problem = !fitting.has(key) && misfit(target, shape);
    fitting.add(key);
    if (!problem) continue;
    const message = `When it runs, other tasks have left ${target.label} so that it fails at ${problem.property}: ${problem.message} One task can set both counts.`;
    return { entry: task.entry, message };
  }
  return undefined;
}

export const scalingRules: Rule[] = [
  {
    code: "scaling-beyond-limit",
    severity: "error",
    doc: "A scaling task sets a size or cluster count that its warehouse cannot have, such as a minimum above every maximum that it is given.",
    check: ({ program }) =>
      fullyKnown(program).flatMap(([target, tasks]) => [...certainMisfits(target, tasks)]),
  },
  {
    code: "scaling-conflict",
    severity: "error",
    doc: "A scaling task sets a property that its warehouse also declares, so each run of the task would be drift.",
    *check({ program }) {
      for (const [entry, tasks] of scaled(program)) {
        const setters = new Map(
          tasks.flatMap((task) => scaledBy(task.spec).map((key) => [key, task] as const)),
        );
        for (const [property, task] of setters) {
          const message = `${task.label} also sets it, so each would undo the other. Leave it out here.`;
          if (entry.spec[property] !== undefined) yield { entry, property, message };
        }
      }
    },
  },
  {
    code: "scaling-order",
    severity: "warning",
    doc: "At the time that a scaling task runs, the size or cluster counts that other tasks left in force make it fail.",
    check: ({ program }) =>
      fullyKnown(program).flatMap(([target, tasks]) => misfitInTurn(target, tasks) ?? []),
  },
  {
    code: "never-resumed",
    severity: "warning",
    doc: "A scaling task suspends a warehouse that has no auto-resume, and no task of this stack resumes it.",
    *check({ program }) {
      for (const [target, tasks] of scaled(program)) {
        const entry = tasks.find(({ spec }) => spec.action === "SUSPEND");
        const resumes = tasks.some((task) => task.spec.action === "RESUME" || !isKnown(task, "action"));
        const message = `${target.label} has autoResume: false, so it stays suspended. Add a task with action: "resume".`;
        if (entry && !resumes && target.spec.autoResume === false)
          yield { entry, property: "action", message };
      }
    },
  },
];
