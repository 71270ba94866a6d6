// Rules for tables that are refreshed from others, directly or through views.
import { someOf } from "../../model/words";
import { DOWNSTREAM, lagSeconds } from "../../sql/durations";
import { isKeyword, tokenize } from "../../sql/tokens";
import { cycles, topDown } from "../../model/graphs";
import { type Declarations, isKnown, isRefreshed, sourcesOf } from "../lookups";
import type { Rule, RuleEntry } from "../../model/rule";

type Test = (entry: RuleEntry) => unknown;

const isView: Test = ({ kind }) => kind === "View";
const isInteractive: Test = ({ kind, spec }) =>
  kind === "InteractiveTable" || (kind === "MaterializedView" && spec.interactive);

function lagOf({ spec }: RuleEntry): number {
  return lagSeconds(spec.targetLag as string | undefined) ?? 0;
}

function mentions({ spec }: RuleEntry, ...words: string[]): boolean {
  return tokenize(String(spec.query)).some((_, index, tokens) => isKeyword(tokens, index, ...words));
}

function relationGraph(program: Declarations): [RuleEntry[], (entry: RuleEntry) => RuleEntry[]] {
  const relations = program.all().filter(({ id }) => id.startsWith("relation:"));
  return [relations, (entry) => sourcesOf(program, entry)];
}

const orders = new WeakMap<Declarations, [reader: RuleEntry, sources: RuleEntry[]][]>();

/** Worked out once for all rules. */
function sourcesFirst(program: Declarations): [RuleEntry, RuleEntry[]][] {
  const order =
    orders.get(program) ??
    topDown(...relationGraph(program)).map((entry) => [entry, sourcesOf(program, entry)]);
  orders.set(program, order);
  return order;
}

/** Each refreshed table with a source that `weighs` something, the heaviest, which may lie behind those to look `through`. */
export function* fedBy(
  program: Declarations,
  weighs: Test,
  through = isView,
): Iterable<[RuleEntry, RuleEntry]> {
  const heaviest = new Map<RuleEntry, { source: RuleEntry; weight: number }>();
  for (const [entry, sources] of sourcesFirst(program)) {
    for (const source of sources) {
      const behind = through(source) ? heaviest.get(source) : undefined;
      const found = behind ?? { source, weight: Number(weighs(source) ?? 0) };
      if (found.weight > (heaviest.get(entry)?.weight ?? 0)) heaviest.set(entry, found);
    }
    const source = heaviest.get(entry)?.source;
    if (source && isRefreshed(entry)) yield [entry, source];
  }
}

/** Snowflake allows it where it derives a unique key: from a grouping, or from the primary key of a source. */
function incrementalOnFull(certain: boolean): Rule["check"] {
  return function* ({ program }) {
    const keyless = new Map<RuleEntry, boolean>();
    const isKeyless = (full: RuleEntry): boolean =>
      isKnown(full, "query") &&
      sourcesOf(program, full).filter(({ kind }) => kind === "Table").length === full.sources.length &&
      !mentions(full, "GROUP", "QUALIFY", "DISTINCT");
    for (const [entry, source] of fedBy(program, ({ spec }) => spec.refreshMode === "FULL")) {
      if (entry.spec.refreshMode !== "INCREMENTAL") continue;
      if (!keyless.has(source)) keyless.set(source, isKeyless(source));
      const message = `It reads ${source.label}, which is refreshed in full. Snowflake takes that only if it finds a unique key in that table. Give both the same mode.`;
      if (keyless.get(source) === certain) yield { entry, property: "refreshMode", message };
    }
  };
}

export const pipelineRules: Rule[] = [
  {
    code: "query-cycle",
    severity: "error",
    doc: "Tables or views read each other in a circle, so none can be created first.",
    *check({ program }) {
      for (const [entry, ...others] of cycles(...relationGraph(program))) {
        const through = others.length > 0 ? `, through ${someOf(others.map(({ label }) => label))}` : "";
        yield {
          entry,
          property: "query",
          message: `It reads itself${through}. Read from another table, or qualify the name.`,
        };
      }
    },
  },
  {
    code: "no-base-table",
    severity: "error",
    doc: "The query of a dynamic table or a materialized view reads no table.",
    *check({ program }) {
      for (const entry of [...program.ofKind("DynamicTable"), ...program.ofKind("MaterializedView")]) {
        if (entry.sources.length > 0 || !isKnown(entry, "query")) continue;
        // These name a table in ways that are not followed.
        if (mentions(entry, "IDENTIFIER", "TABLE", "DYNAMIC_TABLE_REFRESH_BOUNDARY")) continue;
        yield {
          entry,
          property: "query",
          message: "It reads no table, and Snowflake needs one. Add a FROM, or use a view.",
        };
      }
    },
  },
  {
    code: "interactive-source",
    severity: "error",
    doc: "A dynamic table reads an interactive table or an interactive materialized view.",
    *check({ program }) {
      for (const [entry, source] of fedBy(program, isInteractive)) {
        const message = `It reads ${source.label}, and nothing interactive can feed a dynamic table. Read that one's own source instead.`;
        if (entry.kind === "DynamicTable") yield { entry, property: "query", message };
      }
    },
  },
  {
    code: "lag-below-source",
    severity: "error",
    doc: "A table's lag is shorter than that of a table that it reads, also through views and downstream tables.",
    *check({ program }) {
      const passesOn: Test = (entry) => isView(entry) || entry.spec.targetLag === DOWNSTREAM;
      for (const [entry, source] of fedBy(program, lagOf, passesOn)) {
        if (lagOf(entry) === 0 || lagOf(entry) >= lagOf(source)) continue;
        const message = `${String(entry.spec.targetLag)} is below the ${String(source.spec.targetLag)} of ${source.label}, which feeds it. Raise this lag, or lower that one.`;
        yield { entry, property: "targetLag", message };
      }
    },
  },
  {
    code: "incremental-on-full",
    severity: "error",
    doc: "An incremental dynamic table reads one that is refreshed in full and has no unique key.",
    check: incrementalOnFull(true),
  },
  {
    code: "source-suspended",
    severity: "error",
    doc: "A table declares `suspended: false` below a suspended one. Snowflake suspends it too, and cannot resume it.",
    *check({ program }) {
      const isPaused: Test = (entry) => isRefreshed(entry) && entry.spec.suspended;
      for (const [entry, source] of fedBy(program, isPaused, (each) => isView(each) || isRefreshed(each))) {
        const message = `It cannot run while ${source.label}, which feeds it, is suspended. Leave suspended out here, or resume that one.`;
        if (entry.spec.suspended === false) yield { entry, property: "suspended", message };
      }
    },
  },
  {
    code: "change-tracking-off",
    severity: "error",
    doc: "A table or view declares `changeTracking: false`, and a table that is refreshed from its changes reads it.",
    *check({ program }) {
      for (const [reader, entry] of fedBy(program, ({ spec }) => spec.changeTracking === false)) {
        if (reader.spec.refreshMode === "FULL" || !isKnown(reader, "refreshMode")) continue;
        const message = `${reader.label} is refreshed from its changes, and turns this on. Leave it out, or set it to true.`;
        yield { entry, property: "changeTracking", message };
      }
    },
  },
  {
    code: "incremental-needs-key",
    severity: "warning",
    doc: "An incremental dynamic table reads one that is refreshed in full, which works only if Snowflake derives a unique key for that.",
    check: incrementalOnFull(false),
  },
  {
    code: "interactive-chain",
    severity: "warning",
    doc: "An auto-refresh interactive table reads another interactive table. Snowflake forbids that for dynamic tables, on which these are built.",
    *check({ program }) {
      for (const [entry, source] of fedBy(program, isInteractive)) {
        const message = `Snowflake will probably refuse to refresh it from ${source.label}. Read that one's own source instead.`;
        if (entry.kind === "InteractiveTable") yield { entry, property: "query", message };
      }
    },
  },
  {
    code: "downstream-unread",
    severity: "warning",
    doc: "A table with a downstream lag has no refreshed table below it in this stack, so it may never be refreshed.",
    *check({ program }) {
      if (!program.all().every((entry) => isKnown(entry, "query", "targetLag"))) return;
      const pulling = new Set(program.all().filter(isRefreshed));
      const read = new Set<RuleEntry>();
      for (const reader of pulling) {
        for (const source of sourcesOf(program, reader)) (isView(source) ? pulling : read).add(source);
      }
      const message =
        "No refreshed table of this stack reads it, so nothing would refresh it. Give it a lag of its own.";
      for (const entry of program.ofKind("DynamicTable"))
        if (entry.spec.targetLag === DOWNSTREAM && !read.has(entry))
          yield { entry, property: "targetLag", message };
    },
  },
  {
    code: "refresh-mode-auto",
    severity: "warning",
    doc: "A dynamic table leaves its refresh mode to Snowflake, whose choice can change between releases.",
    *check({ program }) {
      const message =
        'Snowflake chooses it, and may choose otherwise at the next rebuild. Set "INCREMENTAL" or "FULL".';
      for (const entry of program.ofKind("DynamicTable")) {
        const isAuto = (entry.spec.refreshMode ?? "AUTO") === "AUTO" && isKnown(entry, "refreshMode");
        if (isAuto) yield { entry, property: "refreshMode", message };
      }
    },
  },
];
