import type { DuckDBType } from "@duckdb/node-api";
import type { Cell, Result, WireType } from "../../result";
import { splitType } from "../../sql/data-types";

const STORED_AS: Record<string, string> = {
  FLOAT: "DOUBLE",
  DECFLOAT: "DOUBLE",
  BOOLEAN: "BOOLEAN",
  BINARY: "BLOB",
  DATE: "DATE",
  TIME: "TIME",
  TIMESTAMP_NTZ: "TIMESTAMP",
  TIMESTAMP_LTZ: "TIMESTAMPTZ",
  TIMESTAMP_TZ: "TIMESTAMPTZ",
  VARIANT: "JSON",
  STATISTICS: "JSON",
  OBJECT: "JSON",
  ARRAY: "JSON",
  MAP: "JSON",
};

/** Whole numbers of more digits than this are kept in 64 bits, which the engine's functions take as counts. */
const MAX_SMALL_PRECISION = 17;

const SENT_AS: [RegExp, WireType][] = [
  [/\]$|^(JSON|STRUCT|MAP)/, "variant"],
  [/^DECIMAL|INT(EGER)?$/, "fixed"],
  [/^(DOUBLE|FLOAT)/, "real"],
  [/^BOOLEAN/, "boolean"],
  [/^DATE/, "date"],
  [/^TIMESTAMP WITH/, "timestamp_ltz"],
  [/^TIMESTAMP/, "timestamp_ntz"],
];

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** The engine's type for one of Snowflake's. */
export function storedType(type: string): string {
  const { family, size, scale } = splitType(type);
  if (family !== "NUMBER") return STORED_AS[family] ?? "VARCHAR";
  return scale === 0 && size > MAX_SMALL_PRECISION ? "BIGINT" : `DECIMAL(${size},${scale})`;
}

export function wireColumn(name: string, type: DuckDBType): Result["columns"][number] {
  const spelling = type.alias ?? type.toString();
  const sent = SENT_AS.find(([pattern]) => pattern.test(spelling))?.[1] ?? "text";
  return { name, type: sent, ...("scale" in type && { scale: type.scale }) };
}

export function cellOf(value: unknown, type: DuckDBType): Cell {
  if (value === null) return null;
  if (type.alias === "JSON") return JSON.parse(value as string) as Cell;
  if (Array.isArray(value) && "valueType" in type) return value.map((item) => cellOf(item, type.valueType));
  if (value instanceof Uint8Array) return Buffer.from(value).toString("hex").toUpperCase();
  if (typeof value !== "bigint") return value as Cell;
  if (type.toString() === "TIME") return new Date(Number(value / 1000n)).toISOString().slice(11, 19);
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}
