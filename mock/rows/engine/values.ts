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
  [/^TIMESTAMP( WITH|TZ)/, "timestamp_ltz"],
  [/^TIMESTAMP/, "timestamp_ntz"],
];

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** The engine's type for one of Snowflake's. */
export function storedType(type: string): string {
  const { family, size, scale } = splitType(type);
  if (family !== "NUMBER") return STORED_AS[family] ?? "VARCHAR";
  return scale === 0 && size > MAX_SMALL_PRECISION ? "BIGINT" : `DECIMAL(${size},${scale})`;
}

const SNOWFLAKE_TYPES: Record<WireType, string> = {
  variant: "VARIANT",
  fixed: "NUMBER(38,0)",
  real: "FLOAT",
  boolean: "BOOLEAN",
  date: "DATE",
  timestamp_ltz: "TIMESTAMP_LTZ(9)",
  timestamp_ntz: "TIMESTAMP_NTZ(9)",
  text: "VARCHAR",
};

const sentAs = (spelling: string): WireType =>
  SENT_AS.find(([pattern]) => pattern.test(spelling))?.[1] ?? "text";

/** Snowflake's type for one of the engine's. A guess stands unless it is of another sort, such as text for a number. */
export function snowflakeType(engineType: string, guess?: string): string {
  const sortOf = (type: string): string => sentAs(type).replace(/real/, "fixed").replace(/_.tz/, "");
  if (guess && (engineType === '"NULL"' || sortOf(storedType(guess)) === sortOf(engineType))) return guess;
  return engineType.startsWith("DECIMAL")
    ? engineType.replace("DECIMAL", "NUMBER")
    : SNOWFLAKE_TYPES[sentAs(engineType)];
}

export function wireColumn(name: string, type: DuckDBType): Result["columns"][number] {
  return { name, type: sentAs(type.alias ?? type.toString()), ...("scale" in type && { scale: type.scale }) };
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
