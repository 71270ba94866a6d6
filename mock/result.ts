export type Cell = string | number | boolean | Date | null | object;
export type Row = Record<string, Cell>;

export type WireType =
  "text" | "fixed" | "real" | "boolean" | "date" | "timestamp_ltz" | "timestamp_ntz" | "variant";

export interface Result {
  /** `dataType` is the type as DESCRIBE spells it, where that is known, and then stands in for `type`. */
  columns: { name: string; type: WireType; scale?: number; dataType?: string }[];
  rows: Cell[][];
}

function wireType(cell: Cell | undefined): WireType {
  if (typeof cell === "number") return Number.isInteger(cell) ? "fixed" : "real";
  if (typeof cell === "boolean") return "boolean";
  if (cell instanceof Date) return "timestamp_ltz";
  return typeof cell === "object" && cell !== null ? "variant" : "text";
}

/** Splits a comma-separated list, the compact way in which the mock writes columns and keywords. */
export function list(text: string): string[] {
  return text.trim().split(/\s*,\s*/);
}

/** Lays records out in the given columns. What a record lacks is NULL. */
export function tabulate(columns: string | string[], records: Partial<Row>[]): Result {
  const names = typeof columns === "string" ? list(columns) : columns;
  const rows = records.map((record) => names.map((name) => record[name] ?? null));
  return {
    columns: names.map((name, at) => ({ name, type: wireType(rows.find((row) => row[at] !== null)?.[at]) })),
    rows,
  };
}

export function single(column: string, cell: Cell): Result {
  return { columns: [{ name: column, type: wireType(cell) }], rows: [[cell]] };
}

export function status(message = "Statement executed successfully."): Result {
  return single("status", message);
}

export function asObjects({ columns, rows }: Result): Row[] {
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, at) => [name, row[at] ?? null])));
}

export const yesNo = (flag: unknown): string => (flag ? "Y" : "N");
export const onOff = (flag: unknown): string => (flag ? "ON" : "OFF");
export const trueFalse = (flag: unknown): string => (flag ? "true" : "false");
export const timestamp = (ms: number | undefined): Date | null => (ms === undefined ? null : new Date(ms));
