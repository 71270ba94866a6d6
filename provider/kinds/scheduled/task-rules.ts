import { someOf } from "../../model/words";
import { writtenTables } from "../../sql/name-uses";
import { cronTimes } from "../../sql/schedules";
import { remembered, shiftedHours } from "../../sql/time-zones";
import { tokenize } from "../../sql/tokens";
import { components, cycles, inverted } from "../../model/graphs";
import { type Declarations, declared, isKnown, ofKinds } from "../lookups";
import type { Rule, RuleEntry } from "../../model/rule";

const MOST_TASKS = 1000;
const MOST_CHILDREN = 100;

function predecessorNames({ spec }: RuleEntry): string[] {
  return (spec.after as string[] | undefined) ?? [];
}

function taskGraph(program: Declarations): [RuleEntry[], (task: RuleEntry) => RuleEntry[]] {
  return [
    ofKinds(program, "Task", "ScalingTask"),
    (task) => predecessorNames(task).flatMap((name) => declared(program, "task", name) ?? []),
  ];
}

/** The hour in which daylight saving can skip or repeat a run; empty if none. */
const riskyHour = remembered((schedule): string => {
  const [, , , , monthDay, , , zone] = schedule.split(" ");
  const shifts = zone ? shiftedHours(zone) : [];
  const fields = shifts.length > 0 ? cronTimes(schedule)?.fields : undefined;
  // What runs every hour keeps its pace.
  if (!fields || fields.hour.values.length === 24) return "";
  const has = (values: readonly (number | string)[], value: number): boolean =>
    values.some((each) => parseInt(String(each), 10) === value);
  const shift = shifts.find(
    (time) =>
      has(fields.hour.values, time.getUTCHours()) &&
      has(fields.month.values, time.getUTCMonth() + 1) &&
      (monthDay !== "*" || has(fields.dayOfWeek.values, time.getUTCDay())),
  );
  return shift?.toISOString().slice(11, 16) ?? "";
});

export const taskRules: Rule[] = [
  {
    code: "task-cycle",
    severity: "error",
    doc: "Tasks run after each other in a circle. Snowflake creates them, and then cannot start them.",
    *check({ program }) {
      for (const [entry, ...others] of cycles(...taskGraph(program))) {
        const message = `It runs after itself, through ${someOf(others.map(({ label }) => label))}. Take one link out.`;
        yield { entry, property: "after", message };
      }
    },
  },
  {
    code: "task-roots",
    severity: "error",
    doc: "A graph of tasks has more than one task without predecessors. Snowflake cannot start it.",
    *check({ program }) {
      for (const graph of components(...taskGraph(program))) {
        const [entry, ...others] = graph.filter(
          (task) => predecessorNames(task).length === 0 && isKnown(task, "after"),
        );
        if (!entry || others.length === 0) continue;
        const message = `A graph has one root, and this one also has ${someOf(others.map(({ label }) => label))}. Put one root before them all.`;
        yield { entry, message };
      }
    },
  },
  {
    code: "task-graph-size",
    severity: "error",
    doc: "A graph has more than 1,000 tasks, or a task has more than 100 children.",
    *check({ program }) {
      for (const graph of components(...taskGraph(program))) {
        const message = `Its graph has ${graph.length} tasks, and Snowflake takes ${MOST_TASKS}. Split the graph.`;
        if (graph.length > MOST_TASKS) yield { entry: graph[0] as RuleEntry, message };
      }
      for (const [entry, { length }] of inverted(...taskGraph(program))) {
        const message = `${length} tasks run after it, and Snowflake takes ${MOST_CHILDREN}. Add a task between.`;
        if (length > MOST_CHILDREN) yield { entry, message };
      }
    },
  },
  {
    code: "interactive-dml",
    severity: "error",
    doc: "A task or alert changes the rows of an interactive table, which takes only INSERT OVERWRITE.",
    *check({ program }) {
      if (program.ofKind("InteractiveTable").length === 0) return;
      for (const entry of ofKinds(program, "Task", "Alert")) {
        const property = entry.kind === "Task" ? "body" : "action";
        const tokens = tokenize(String(entry.spec[property] ?? ""));
        const table = writtenTables(tokens, String(entry.spec.schema))
          .map((name) => declared(program, "relation", name))
          .find((written) => written?.kind === "InteractiveTable");
        if (!table) continue;
        const message = `It changes rows of ${table.label}, which takes only INSERT OVERWRITE. Change the table's source, and give it a targetLag.`;
        yield { entry, property, message };
      }
    },
  },
  {
    code: "daylight-saving",
    severity: "warning",
    doc: "A cron time falls in the hour that daylight saving skips or repeats, so a run is lost or doubled.",
    *check({ program }) {
      for (const entry of program.all()) {
        const hour = typeof entry.spec.schedule === "string" && riskyHour(entry.spec.schedule);
        if (!hour) continue;
        const message = `When the clocks change, the hour from ${hour} is skipped or repeated, and its runs with it. Use UTC, or another hour.`;
        yield { entry, property: "schedule", message };
      }
    },
  },
];
