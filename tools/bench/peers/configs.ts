// The same objects in each peer's own format, for the kinds that it has. JSON is YAML.
import type { Spec } from "../../../provider/model/kind";
import type { BenchObject } from "../objects";

/** Contents by path. */
export type Files = Record<string, object>;

export interface PeerConfig {
  files: Files;
  /** How many of the objects it declares. */
  declared: number;
}

interface Column {
  name: string;
  type: string;
  nullable?: boolean;
}

type Translations = Record<string, (args: Spec) => object>;

const lastPart = (name: string): string => name.split(".").at(-1) as string;
const snakeCase = (kind: string): string => kind.replace(/\B[A-Z]/g, "_$&").toLowerCase();

const SNOWDDL: Translations = {
  Database: () => ({}),
  Schema: () => ({}),
  Warehouse: ({ name, size, autoSuspend }) => ({ [String(name)]: { size, auto_suspend: autoSuspend } }),
  Table: ({ columns, comment }) => ({
    columns: Object.fromEntries(
      (columns as Column[]).map(({ name, type, nullable }) => [
        name,
        nullable === false ? `${type} NOT NULL` : type,
      ]),
    ),
    comment,
  }),
  DynamicTable: ({ query, targetLag, warehouse, refreshMode, comment }) => ({
    text: query,
    target_lag: targetLag,
    warehouse,
    refresh_mode: refreshMode,
    comment,
  }),
  View: ({ query, comment }) => ({ text: query, comment }),
  MaterializedView: ({ query, comment }) => ({ text: query, comment }),
  Task: ({ body, schedule, warehouse, after, comment }) => ({
    body,
    schedule,
    warehouse,
    after: (after as string[] | undefined)?.map(lastPart),
    comment,
  }),
  Alert: ({ schedule, condition, action, comment }) => ({ schedule, condition, action, comment }),
};

function snowddlPath({ kind, key, args }: BenchObject): string {
  if (kind === "Warehouse") return "warehouse.yaml";
  if (!args.schema) return `${key.replace(".", "/")}/params.yaml`;
  return `${String(args.schema).replace(".", "/")}/${snakeCase(kind)}/${String(args.name)}.yaml`;
}

export function snowddlConfig(objects: BenchObject[]): PeerConfig {
  const entries = objects.flatMap((it) => {
    const contents = SNOWDDL[it.kind]?.(it.args);
    return contents ? [[snowddlPath(it), contents] as const] : [];
  });
  return { files: Object.fromEntries(entries), declared: entries.length };
}

const SNOWCAP: Translations = {
  Database: () => ({}),
  Schema: ({ database }) => ({ database }),
  Warehouse: ({ size, autoSuspend }) => ({ warehouse_size: size, auto_suspend: autoSuspend }),
  Table: ({ columns }) => ({
    columns: (columns as Column[]).map(({ name, type, nullable }) => ({
      name,
      data_type: type,
      not_null: nullable === false,
    })),
  }),
  DynamicTable: ({ query, targetLag, warehouse, refreshMode }) => ({
    columns: ["ID", "REGION", "PAID"].map((name) => ({ name })),
    as_: query,
    target_lag: targetLag,
    warehouse,
    refresh_mode: refreshMode,
  }),
  View: ({ query }) => ({ as_: query }),
  MaterializedView: ({ query }) => ({ as_: query }),
  Task: ({ body, schedule, warehouse, after }) => ({
    as_: body,
    schedule,
    warehouse,
    after,
    state: "STARTED",
  }),
  Alert: ({ schedule, condition, action }) => ({ schedule, condition, then: action, state: "STARTED" }), // oxlint-disable-line no-thenable
};

export function snowcapConfig(objects: BenchObject[]): PeerConfig {
  const lists: Record<string, object[]> = {};
  for (const { kind, args } of objects) {
    const own = SNOWCAP[kind]?.(args);
    if (!own) continue;
    const [database, schema] = (args.schema as string | undefined)?.split(".") ?? [];
    const shared = { name: args.name, database, schema, comment: args.comment, owner: "ACCOUNTADMIN" };
    (lists[`${snakeCase(kind)}s`] ??= []).push({ ...shared, ...own });
  }
  return { files: { "snowcap.yml": lists }, declared: Object.values(lists).flat().length };
}
