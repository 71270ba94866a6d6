// The stacks that are measured: the same mix of kinds at every size.
import type { Spec } from "../../provider/model/kind";
import type { Resources } from "../simulator/stack";

export interface BenchObject {
  kind: string;
  /** Its Pulumi name: for all but links, its fully qualified name. */
  key: string;
  /** Other objects are given by their keys, in queries too. */
  args: Spec;
  /** The keys that stand in `args`. */
  uses: string[];
}

/** Schemas for a number of objects. */
export const LAYOUTS = {
  few: (size: number): number => Math.min(10, Math.ceil(size / 100)),
  many: (size: number): number => Math.ceil(size / 20),
};
export type Layout = keyof typeof LAYOUTS;

export const DATABASE = "SHOP";
export const WAREHOUSE = "BATCH";
const OBJECTS_PER_INTERACTIVE_WAREHOUSE = 200;
const KEY = /\b(SHOP(\.\w+)*|BATCH|API_\d+)\b/g;

const COLUMNS = [
  { name: "ID", type: "NUMBER(38,0)", nullable: false },
  { name: "REGION", type: "VARCHAR(10)" },
  { name: "PAID", type: "NUMBER(12,2)" },
  { name: "SEEN", type: "TIMESTAMP_NTZ(9)" },
];

function object(kind: string, key: string, args: Spec): BenchObject {
  return { kind, key, args, uses: [...new Set(JSON.stringify(args).match(KEY))].filter((it) => it !== key) };
}

/** Twenty objects of one schema, each after those that it uses. */
function pipeline(schema: string, number: number, api: string): BenchObject[] {
  const at = (name: string): string => `${schema}.${name}_${number}`;
  const inSchema = (kind: string, name: string, args: Spec): BenchObject =>
    object(kind, at(name), { schema, name: `${name}_${number}`, comment: "First version", ...args });
  const select = (source: string): string => `SELECT ID, REGION, PAID FROM ${at(source)} WHERE PAID > 0`;
  const table = (name: string): BenchObject =>
    inSchema("Table", name, { columns: COLUMNS, allowDataLoss: true });
  const refreshed = { warehouse: WAREHOUSE, targetLag: "10 minutes" };
  const dynamic = (name: string, source: string): BenchObject =>
    inSchema("DynamicTable", name, { ...refreshed, refreshMode: "INCREMENTAL", query: select(source) });
  const interactive = (name: string, source: string): BenchObject =>
    inSchema("InteractiveTable", name, { ...refreshed, clusterBy: ["REGION"], query: select(source) });
  const task = (name: string, start: Spec): BenchObject =>
    inSchema("Task", name, { ...start, body: `DELETE FROM ${at("ORDERS")} WHERE ID < 0` });
  return [
    table("ORDERS"),
    dynamic("PAID", "ORDERS"),
    interactive("LIVE", "PAID"),
    object("AttachedTable", `${at("LIVE")} on ${api}`, { warehouse: api, table: at("LIVE") }),
    task("TIDY", { schedule: "60 minutes" }),
    inSchema("View", "RECENT", { query: select("ORDERS") }),
    table("REFUNDS"),
    dynamic("REFUNDED", "REFUNDS"),
    dynamic("SETTLED", "PAID"),
    task("TIDY_AGAIN", { after: [at("TIDY")] }),
    inSchema("Alert", "NEGATIVE", {
      schedule: "60 minutes",
      condition: `SELECT 1 FROM ${at("ORDERS")} WHERE PAID < 0`,
      action: `DELETE FROM ${at("REFUNDS")} WHERE PAID < 0`,
    }),
    table("VISITS"),
    inSchema("MaterializedView", "VISITED", { warehouse: WAREHOUSE, query: select("VISITS") }),
    dynamic("SESSIONS", "VISITS"),
    dynamic("FUNNEL", "SESSIONS"),
    task("NIGHTLY", { warehouse: WAREHOUSE, schedule: "USING CRON 0 5 * * * UTC" }),
    interactive("FUNNEL_LIVE", "FUNNEL"),
    table("STOCK"),
    inSchema("View", "IN_STOCK", { query: select("STOCK") }),
    dynamic("VALUED", "STOCK"),
  ];
}

/** Exactly `size` objects, each after those that it uses. */
export function mixedStack(size: number, layout: Layout): BenchObject[] {
  const numbered = (count: number, stem: string): string[] =>
    Array.from({ length: count }, (_, index) => `${stem}_${index}`);
  const schemas = numbered(LAYOUTS[layout](size), "AREA");
  const apis = numbered(Math.ceil(size / OBJECTS_PER_INTERACTIVE_WAREHOUSE), "API");
  const objects = [
    object("Database", DATABASE, { name: DATABASE }),
    object("Warehouse", WAREHOUSE, { name: WAREHOUSE, size: "SMALL", autoSuspend: 60 }),
    ...apis.flatMap((name) => [
      object("InteractiveWarehouse", name, { name, size: "XSMALL" }),
      object("FallbackWarehouse", `${name} fallback`, { warehouse: name, fallback: WAREHOUSE }),
    ]),
    ...schemas.map((name) => object("Schema", `${DATABASE}.${name}`, { database: DATABASE, name })),
  ];
  const remaining = size - objects.length;
  let pipelines = 0;
  for (const [index, name] of schemas.entries()) {
    const end = objects.length + Math.floor((remaining + index) / schemas.length);
    for (let number = 0; objects.length < end; number++) {
      const api = apis[pipelines++ % apis.length] as string;
      objects.push(...pipeline(`${DATABASE}.${name}`, number, api).slice(0, end - objects.length));
    }
  }
  return objects;
}

/** With a new comment on `count` objects spread over the stack, the first of them a dynamic table. */
export function withEdits(objects: BenchObject[], count: number, comment: string): BenchObject[] {
  const editable = objects.filter(({ args }) => args.comment).slice(1);
  const stride = editable.length / count;
  const edited = new Set(Array.from({ length: count }, (_, index) => editable[Math.floor(index * stride)]));
  return objects.map((it) => (edited.has(it) ? { ...it, args: { ...it.args, comment } } : it));
}

/** With a new name for every `stride`th object of the kind. What refers to them by key follows. */
export function withRenames(objects: BenchObject[], kind: string, stride: number): BenchObject[] {
  const renamed = new Set(
    objects.filter((it) => it.kind === kind).filter((_, index) => index % stride === 0),
  );
  return objects.map((it) =>
    renamed.has(it) ? { ...it, args: { ...it.args, name: `${String(it.args.name)}_NEW` } } : it,
  );
}

/** The first table gets 1,000 columns, and the first two queries nearly the 1 MB that a statement may have. */
export function withBulk(objects: BenchObject[]): BenchObject[] {
  const more = Array.from({ length: 1000 - COLUMNS.length }, (_, index) => ({
    name: `MEASURE_${index}`,
    type: "NUMBER(12,2)",
  }));
  const ids = Array.from({ length: 125_000 }, (_, index) => 100_000 + index).join(", ");
  const table = objects.find(({ args }) => args.columns);
  const queries = objects.filter(({ args }) => args.query).slice(0, 2);
  return objects.map((it) => {
    if (it === table) return { ...it, args: { ...it.args, columns: [...COLUMNS, ...more] } };
    const query = `${String(it.args.query)} AND ID NOT IN (${ids})`;
    return queries.includes(it) ? { ...it, args: { ...it.args, query } } : it;
  });
}

export function asResources(objects: BenchObject[]): Resources {
  return Object.fromEntries(objects.map(({ kind, key, args }) => [key, { kind, ...args }]));
}
