import { type Size, SIZES } from "./warehouse-parts";
import { estimateCost } from "./cost";
import { append } from "../../model/program";
import { type Declarations, declared, isKnown, isRefreshed, ofKinds } from "../lookups";
import type { Rule, RuleEntry } from "../../model/rule";

const LINKS = ["AttachedTable", "FallbackWarehouse"];
const INTERACTIVE_TIMEOUT = 5;

function scheduledResumes(program: Declarations): Set<unknown> {
  const resuming = program
    .ofKind("ScalingTask")
    .filter((task) => task.spec.action === "RESUME" || !isKnown(task, "action"));
  return new Set(resuming.map(({ spec }) => spec.target));
}

/** The standard warehouses that suspend when idle, and that nothing starts again. */
function stranded(program: Declarations): Map<unknown, RuleEntry> {
  const resumed = scheduledResumes(program);
  const stays = (entry: RuleEntry): boolean =>
    entry.spec.autoResume === false && entry.spec.autoSuspend !== 0 && isKnown(entry, "autoSuspend");
  const found = program.ofKind("Warehouse").filter((entry) => stays(entry) && !resumed.has(entry.name));
  return new Map(resumed.has(undefined) ? [] : found.map((entry) => [entry.name, entry]));
}

function sizeOf(entry: RuleEntry | undefined): number {
  return SIZES.indexOf(entry?.spec.size as Size);
}

export const warehouseRules: Rule[] = [
  {
    code: "needs-interactive-warehouse",
    severity: "error",
    doc: "A table is attached to a standard warehouse, or a fallback is set on one.",
    *check({ program }) {
      for (const entry of ofKinds(program, ...LINKS)) {
        const warehouse = declared(program, "warehouse", entry.spec.warehouse);
        if (warehouse?.kind !== "Warehouse") continue;
        const message = `${warehouse.label} is a standard warehouse, which has no attached tables and no fallback. Name an interactive one.`;
        yield { entry, property: "warehouse", message };
      }
    },
  },
  {
    code: "needs-standard-warehouse",
    severity: "error",
    doc: "An interactive warehouse would load or refresh a table, run a task or alert, or serve as a fallback.",
    *check({ program, connectionWarehouse }) {
      const cause = "is interactive, and stops every statement after 5 seconds";
      const interactive = new Map<unknown, RuleEntry>(
        program.ofKind("InteractiveWarehouse").map((entry) => [entry.name, entry]),
      );
      if (interactive.size === 0) return;
      for (const entry of program.all()) {
        for (const property of LINKS.includes(entry.kind)
          ? ["fallback"]
          : ["warehouse", "initializationWarehouse"]) {
          const warehouse = interactive.get(entry.spec[property]);
          if (warehouse)
            yield { entry, property, message: `${warehouse.label} ${cause}. Name a standard warehouse.` };
        }
      }
      const onConnection = ofKinds(program, "InteractiveTable", "MaterializedView").filter(
        (entry) => entry.spec.warehouse === undefined && isKnown(entry, "warehouse"),
      );
      const ofConnection = onConnection.length > 0 && interactive.get(connectionWarehouse());
      if (!ofConnection) return;
      const message = `It would be built on the connection's warehouse, but ${ofConnection.label} ${cause}. Name a standard warehouse here.`;
      for (const entry of onConnection) yield { entry, property: "warehouse", message };
    },
  },
  {
    code: "too-many-attached",
    severity: "error",
    doc: "An interactive warehouse has more attached tables than `snowplan:maxAttachedTables`.",
    *check({ program, settings: { maxAttachedTables: most } }) {
      const attached = new Map<string, RuleEntry[]>();
      for (const entry of program.ofKind("AttachedTable"))
        append(attached, String(entry.spec.warehouse), entry);
      for (const [warehouse, tables] of attached) {
        const entry = tables[most];
        const message = `${warehouse} would have ${tables.length} attached tables, and takes ${most}. Attach fewer, or set snowplan:maxAttachedTables if Snowflake raised the limit.`;
        if (entry) yield { entry, message };
      }
    },
  },
  {
    code: "fallback-cannot-resume",
    severity: "error",
    doc: "A fallback warehouse suspends when idle and nothing resumes it, so the queries sent to it would fail.",
    *check({ program }) {
      const asleep = stranded(program);
      for (const entry of program.ofKind("FallbackWarehouse")) {
        const fallback = asleep.get(entry.spec.fallback);
        if (!fallback) continue;
        const message = `${fallback.label} suspends when idle and has autoResume: false, so queries sent to it would fail. Turn autoResume on, or set autoSuspend: "never".`;
        yield { entry, property: "fallback", message };
      }
    },
  },
  {
    code: "over-budget",
    severity: "error",
    doc: "The most that the stack's warehouses can use in a month is above `snowplan:maxMonthlyCredits`; see [Cost](cost.md).",
    *check({ program, settings }) {
      const ceiling = settings.maxMonthlyCredits;
      if (ceiling === undefined) return;
      // A value that is not known yet may lower the cost. Its warehouse counts once it is known, before it is deployed.
      const all = ofKinds(program, "Warehouse", "InteractiveWarehouse", "ScalingTask");
      const open = all.filter(({ unknown }) =>
        unknown.some((key) => key !== "comment" && key !== "resourceMonitor"),
      );
      const unsure = new Set(
        open.map(({ kind, name, spec }) => (kind === "ScalingTask" ? spec.target : name)),
      );
      if (unsure.has(undefined)) return;
      const { credits, warehouses } = estimateCost(
        all.filter(({ name }) => !unsure.has(name)),
        settings,
      );
      if (credits.most <= ceiling) return;
      const dearest = warehouses.reduce((left, right) =>
        right.credits.most > left.credits.most ? right : left,
      );
      const entry = declared(program, "warehouse", dearest.name) as RuleEntry;
      const message =
        credits.most === Infinity
          ? `Its query acceleration has no limit, so it can pass snowplan:maxMonthlyCredits, which is ${ceiling}. Set queryAccelerationMaxScaleFactor above 0.`
          : `The stack can use ${credits.most} credits a month, ${dearest.credits.most} of them here, and snowplan:maxMonthlyCredits is ${ceiling}. Lower a size, a cluster count or query acceleration, or raise the ceiling.`;
      yield { entry, message };
    },
  },
  {
    code: "warehouse-cannot-resume",
    severity: "warning",
    doc: "Refreshes, a task or an alert run on a warehouse that suspends when idle and that nothing resumes.",
    *check({ program }) {
      const asleep = stranded(program);
      for (const entry of program.all().filter((each) => isRefreshed(each) || each.spec.enabled === true)) {
        const warehouse = asleep.get(entry.spec.warehouse);
        if (!warehouse) continue;
        const message = `${warehouse.label} has autoResume: false, so every run fails once it has suspended. Turn autoResume on.`;
        yield { entry, property: "warehouse", message };
      }
    },
  },
  {
    code: "attached-without-base",
    severity: "warning",
    doc: "An interactive materialized view is attached to a warehouse, and this stack does not attach its base table there.",
    *check({ program }) {
      for (const entry of program.ofKind("AttachedTable")) {
        const view = declared(program, "relation", entry.spec.table);
        const base = view?.kind === "MaterializedView" && view.spec.interactive ? view.sources[0] : undefined;
        const warehouse = String(entry.spec.warehouse);
        if (!base || declared(program, "attachment", `${warehouse} / ${base}`)) continue;
        yield {
          entry,
          message: `Snowflake needs the view's base on the same warehouse. Attach ${base} to ${warehouse} too.`,
        };
      }
    },
  },
  {
    code: "no-fallback",
    severity: "warning",
    doc: "An interactive warehouse has no fallback in this stack, so queries that take over 5 seconds fail.",
    *check({ program }) {
      const message =
        "Queries that take over 5 seconds fail on it. Declare a FallbackWarehouse to have them run again elsewhere.";
      for (const entry of program.ofKind("InteractiveWarehouse"))
        if (!declared(program, "fallback", entry.name)) yield { entry, message };
    },
  },
  {
    code: "fallback-smaller",
    severity: "warning",
    doc: "A fallback is smaller than its interactive warehouse, though it gets the heaviest queries.",
    *check({ program }) {
      for (const entry of program.ofKind("FallbackWarehouse")) {
        const warehouse = declared(program, "warehouse", entry.spec.warehouse);
        const fallback = declared(program, "warehouse", entry.spec.fallback);
        if (!fallback || !isKnown(fallback, "size") || sizeOf(warehouse) <= Math.max(0, sizeOf(fallback)))
          continue;
        const message = `${fallback.label} gets the heaviest queries, but is the smaller of the two. Make it ${String(warehouse?.spec.size)} or larger.`;
        yield { entry, property: "fallback", message };
      }
    },
  },
  {
    code: "interactive-timeout",
    severity: "warning",
    doc: "An interactive warehouse has a statement timeout above 5 seconds, which Snowflake stores and ignores.",
    *check({ program }) {
      const message =
        "An interactive warehouse stops a statement after 5 seconds whatever this says. Lower it, and use a fallback for longer queries.";
      for (const entry of program.ofKind("InteractiveWarehouse")) {
        const seconds = Number(entry.spec.statementTimeoutInSeconds);
        if (seconds > INTERACTIVE_TIMEOUT || seconds === 0)
          yield { entry, property: "statementTimeoutInSeconds", message };
      }
    },
  },
];
