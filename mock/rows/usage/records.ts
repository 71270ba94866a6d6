// Checks the rows that a test gives, and completes them.
import { randomUUID } from "node:crypto";
import { type Cell, list, type Row } from "../../result";
import { qualified } from "../../sql/lexer";
import { type UsageView, type View, VIEWS } from "./views";

const STATISTICS = list("sum, avg, stddev, min, median, p90, p99, p99.9, max");
const WITHOUT_SUM = list(
  "PERCENTAGE_SCANNED_FROM_CACHE, QUERY_LOAD_PERCENT, QUERY_ACCELERATION_UPPER_LIMIT_SCALE_FACTOR",
);

function statistics(column: string, given: object = {}): object {
  const fields = STATISTICS.slice(WITHOUT_SUM.includes(column) ? 1 : 0);
  const unknown = Object.keys(given).find((field) => !fields.includes(field));
  if (unknown !== undefined)
    throw new Error(`${column} has no field "${unknown}". It has ${fields.join(", ")}.`);
  return { ...Object.fromEntries(fields.map((field) => [field, 0])), ...given };
}

function neutral(column: string, type: string): Cell {
  if (type === "STATISTICS") return statistics(column);
  if (type === "ARRAY") return [];
  if (type === "BOOLEAN") return false;
  return /^(NUMBER|FLOAT)/.test(type) ? 0 : null;
}

function checked(column: string, type: string, value: Cell): Cell {
  if (value === null) return null;
  if (type.startsWith("TIMESTAMP") && typeof value !== "boolean") {
    const time = new Date(value as string | number | Date);
    if (!Number.isNaN(time.getTime())) return time;
  }
  if (type === "STATISTICS" && typeof value === "object") return statistics(column, value);
  if (type === "OBJECT" && typeof value === "object") return value;
  if (type === "ARRAY" && Array.isArray(value)) return value;
  if (/^(NUMBER|FLOAT)/.test(type) && Number.isFinite(value)) return value;
  if ((type === "VARCHAR" && typeof value === "string") || (type === "BOOLEAN" && typeof value === "boolean"))
    return value;
  throw new Error(
    `${column} is ${type === "STATISTICS" ? "OBJECT" : type}, and cannot hold ${JSON.stringify(value)}.`,
  );
}

const blanks = new Map<View, Row>();

function blankOf(view: View): Row {
  if (!blanks.has(view)) {
    const neutrals = Object.entries(view.types).map(([column, type]) => [column, neutral(column, type)]);
    blanks.set(view, { ...Object.fromEntries(neutrals), ...view.defaults });
  }
  return blanks.get(view)!;
}

/** A whole row of a view. One that gives no time ends `now`. */
export function completeRow(name: UsageView, given: Partial<Row>, now: number): Row {
  const view: View = VIEWS[name];
  const row = { ...blankOf(view) };
  for (const [key, value] of Object.entries(given)) {
    const column = key.toUpperCase();
    if (!Object.hasOwn(view.types, column)) throw new Error(`${name} has no column ${column}.`);
    if (value !== undefined) row[column] = checked(column, view.types[column]!, value);
  }
  const span = view.spanMs?.(row) ?? 0;
  row[view.end] ??= new Date(row[view.start] ? Number(row[view.start]) + span : now);
  row[view.start] ??= new Date(Number(row[view.end]) - span);
  for (const column of ["QUERY_START_TIME", "REFRESH_START_TIME"])
    if (column in row) row[column] ??= row[view.start]!;
  if ("QUERY_ID" in row) row.QUERY_ID ??= randomUUID();
  const path = [row.DATABASE_NAME, row.SCHEMA_NAME, row.NAME];
  if ("QUALIFIED_NAME" in row && path.every(Boolean)) row.QUALIFIED_NAME ??= qualified(path as string[]);
  return row;
}
