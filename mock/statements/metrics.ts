// Data metric functions on tables and views. They are recorded and never run.
import type { Context } from "../account";
import { complete } from "../catalog/names";
import type { MetricUse, Relation } from "../catalog/types";
import { schedule } from "../clock/schedule";
import { alreadyExists, invalidValue, invented, notFound } from "../errors";
import { list } from "../result";
import { qualified } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { parseOptions, withExamples } from "../sql/properties";
import type { Actions } from "./alterations";
import { columnNamed } from "./columns";
import { isHybrid } from "./constraints";
import { inScope } from "./show";

const SYSTEM_METRICS =
  list(`ACCEPTED_VALUES, AVG, BLANK_COUNT, BLANK_PERCENT, DUPLICATE_COUNT, FRESHNESS, MAX, MIN,
  NULL_COUNT, NULL_PERCENT, ROW_COUNT, STDDEV, UNIQUE_COUNT`);
const MINUTES = [5, 15, 30, 60, 720, 1440];

export const metricSchedule = withExamples(["'5 MINUTE'"], (raw, property, ctx) => {
  const minutes = /^(\d+) (M|MINUTES?)$/i.exec(raw.text)?.[1];
  if (/^USING\s/i.test(raw.text)) return schedule(raw, property, ctx);
  if (!/^(TRIGGER_ON_CHANGES|)$/i.test(raw.text) && !MINUTES.includes(Number(minutes)))
    throw invalidValue(raw.text, property);
  return raw.text;
});

function parseUse(p: Parser): MetricUse {
  const metric = p.path();
  p.expect("ON");
  const columns = p.accept("( )") ? [] : p.listOf(() => p.until((word) => word === ","));
  return { metric, columns: columns.filter((tokens) => tokens.length === 1).map(([name]) => name!.value) };
}

/** The options after a function are read and not kept. */
export function parseMetricUses(p: Parser): MetricUse[] {
  const expectations = (): void => {
    do {
      p.name();
      p.group();
    } while (p.word(2) === "(" && p.accept(","));
  };
  return p.separated(() => {
    const use = parseUse(p);
    parseOptions(p, {
      "WITHIN GROUP": () => p.group(),
      "GROUP LIMIT": () => p.number(),
      FILTER: () => p.group(),
      EXPECTATION: expectations,
      "EXECUTE AS ROLE": () => p.name(),
    });
    return use;
  });
}

function resolved(ctx: Context, relation: Relation, { metric, columns }: MetricUse): MetricUse {
  ctx.account.requireEnterprise("DATA METRIC FUNCTION");
  for (const column of columns) columnNamed(relation, column);
  const path = complete(ctx, "FUNCTION", metric);
  const name = path[2]!;
  const exists =
    qualified(path.slice(0, 2)) === "SNOWFLAKE.CORE"
      ? SYSTEM_METRICS.includes(name)
      : inScope(
          ctx,
          "FUNCTION",
          { level: "SCHEMA", path: path.slice(0, 2) },
          (it) => it.kind === "DATA METRIC FUNCTION" && it.name.startsWith(`${name}(`),
        ).length > 0;
  if (!exists) throw notFound("FUNCTION", qualified(path));
  return { metric: path, columns };
}

const same = (a: MetricUse, b: MetricUse): boolean =>
  JSON.stringify([a.metric, a.columns]) === JSON.stringify([b.metric, b.columns]);

export function addMetrics(ctx: Context, relation: Relation, uses: MetricUse[]): void {
  for (const use of uses.map((it) => resolved(ctx, relation, it))) {
    if (isHybrid(relation) || relation.interactive)
      throw invented(`'${relation.name}' cannot have a data metric function.`);
    if (relation.metrics?.some((it) => same(it, use))) throw alreadyExists(qualified(use.metric));
    relation.metrics = [...(relation.metrics ?? []), use];
  }
}

function held(ctx: Context, relation: Relation, use: MetricUse): MetricUse {
  const found = relation.metrics?.find((it) => same(it, resolved(ctx, relation, use)));
  if (!found) throw invented(`'${relation.name}' does not have that data metric function.`);
  return found;
}

export const metricActions: Actions<Relation> = {
  "ADD DATA METRIC FUNCTION": (p) => {
    const uses = parseMetricUses(p);
    return (draft, ctx) => addMetrics(ctx, draft, uses);
  },
  "DROP DATA METRIC FUNCTION": (p) => {
    const uses = p.separated(() => parseUse(p));
    return (draft, ctx) => {
      const dropped = uses.map((use) => held(ctx, draft, use));
      draft.metrics = draft.metrics!.filter((it) => !dropped.includes(it));
    };
  },
  "MODIFY DATA METRIC FUNCTION": (p) => {
    const changes = p.separated(() => {
      const use = parseUse(p);
      const state = p.acceptAny(["SUSPEND", "RESUME"]);
      if (!state) p.until();
      return { use, state };
    });
    return (draft, ctx) => {
      for (const { use, state } of changes) {
        const found = held(ctx, draft, use);
        if (state) found.suspended = state === "SUSPEND";
      }
    };
  },
};
