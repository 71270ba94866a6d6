import { mapCells } from "./kind";
import { canonicalName, splitNameList } from "../sql/identifiers";
import { parseJsonCell } from "../sql/json-cells";
import { unlessUnreadable } from "../sql/text-error";
import { z } from "zod";
import type { Namespace } from "./ids";
import type { Listing, Row } from "./world";

function paged(objects: string, namespace: Namespace): Listing {
  return { objects, namespace, paged: true };
}

function inSchemas(objects: string, namespace: Namespace): Listing {
  return { ...paged(objects, namespace), spansDatabase: true };
}

/** Each of many resources may go through a whole listing, so a row's cell is parsed only once. */
function oncePerRow<T>(parse: (row: Row) => T): (row: Row) => T {
  const parsed = new WeakMap<Row, T>();
  return (row) => {
    if (!parsed.has(row)) parsed.set(row, parse(row));
    return parsed.get(row) as T;
  };
}

/** Undefined where the account lacks the `tables` column, or gives only a count in it. */
export const attachedTables = oncePerRow(({ tables }): readonly string[] | undefined => {
  if (tables === null || /^0?$/.test(String(tables))) return [];
  return typeof tables === "string" ? unlessUnreadable(() => splitNameList(tables)) : undefined;
});

const textList = z.array(z.string());
const predecessorsIn = oncePerRow((row) =>
  parseJsonCell(String(row.predecessors || "[]"), textList, "a list of tasks").map(canonicalName),
);

export function predecessors(row: Row | undefined): string[] {
  // In a plan, a task and the copy that takes its place have one name.
  return row ? [...new Set(predecessorsIn(row))] : [];
}

export const WAREHOUSES: Listing = {
  objects: "WAREHOUSES",
  namespace: "warehouse",
  mapNames(row, map) {
    const tables = attachedTables(row);
    return tables?.length ? { ...row, tables: tables.map((table) => map("relation", table)).join(",") } : row;
  },
};
export const ROLES = paged("ROLES", "role");
export const DATABASES = paged("DATABASES", "database");
export const SCHEMAS = paged("SCHEMAS", "schema");
export const TABLES = inSchemas("TABLES", "relation");
export const DYNAMIC_TABLES = inSchemas("DYNAMIC TABLES", "relation");
export const INTERACTIVE_TABLES = inSchemas("INTERACTIVE TABLES", "relation");
export const VIEWS = inSchemas("VIEWS", "relation");
export const MATERIALIZED_VIEWS: Listing = {
  ...inSchemas("MATERIALIZED VIEWS", "relation"),
  paged: false,
  mapNames: (row, map) =>
    mapCells(row, "relation", ["source_database_name", "source_schema_name", "source_table_name"], map),
};
export const LIFECYCLE_POLICIES: Listing = {
  objects: "STORAGE LIFECYCLE POLICIES",
  namespace: "lifecycle-policy",
};
export const TASKS: Listing = {
  ...inSchemas("TASKS", "task"),
  mapNames(row, map) {
    const tasks = new Set(predecessors(row).map((task) => map("task", task)));
    return tasks.size > 0 ? { ...row, predecessors: JSON.stringify([...tasks]) } : row;
  },
};
export const ALERTS = inSchemas("ALERTS", "alert");
export const COLUMNS: Listing = {
  objects: "COLUMNS",
  namespace: "relation",
  spansDatabase: true,
  nameColumn: "table_name",
  single: (name) => `SHOW COLUMNS IN TABLE ${name}`,
};

/** Without COLUMNS, which is too large to fetch on a guess. */
export const COMMON_LISTINGS = [
  TABLES,
  DYNAMIC_TABLES,
  INTERACTIVE_TABLES,
  VIEWS,
  MATERIALIZED_VIEWS,
  TASKS,
  ALERTS,
];
