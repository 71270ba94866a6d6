import { compilation } from "../errors";
import type { Quirks } from "../quirks";
import { list } from "../result";
import type { Parser } from "./parser";

const SPELLINGS: Record<string, string> = {
  NUMBER: "NUMBER, DECIMAL, DEC, NUMERIC",
  INTEGER: "INT, INTEGER, BIGINT, SMALLINT, TINYINT, BYTEINT",
  FLOAT: "FLOAT, FLOAT4, FLOAT8, DOUBLE, DOUBLE PRECISION, REAL",
  VARCHAR:
    "VARCHAR, VARCHAR2, STRING, TEXT, NVARCHAR, NVARCHAR2, CHAR VARYING, CHARACTER VARYING, NCHAR VARYING",
  CHAR: "CHAR, CHARACTER, NCHAR",
  BINARY: "BINARY, VARBINARY",
  TIMESTAMP_NTZ: "TIMESTAMP, DATETIME, TIMESTAMP_NTZ, TIMESTAMPNTZ, TIMESTAMP WITHOUT TIME ZONE",
  TIMESTAMP_LTZ: "TIMESTAMP_LTZ, TIMESTAMPLTZ, TIMESTAMP WITH LOCAL TIME ZONE",
  TIMESTAMP_TZ: "TIMESTAMP_TZ, TIMESTAMPTZ, TIMESTAMP WITH TIME ZONE",
};
const PLAIN = list(
  "BOOLEAN, DATE, TIME, VARIANT, OBJECT, ARRAY, MAP, GEOGRAPHY, GEOMETRY, VECTOR, FILE, UUID, DECFLOAT",
);
const FAMILIES: Record<string, string> = Object.fromEntries([
  ...Object.entries(SPELLINGS).flatMap(([family, spellings]) => list(spellings).map((it) => [it, family])),
  ...PLAIN.map((family) => [family, family]),
]);
const MAX_VARCHAR = 134217728;

/** Reads a type, if one stands next. A length that is left out stays out: see `withDefaultLength`. */
export function acceptType(p: Parser): string | undefined {
  const spelling = p.acceptAny(FAMILIES);
  if (spelling === undefined) return undefined;
  const family = FAMILIES[spelling]!;
  if (family === "INTEGER") return "NUMBER(38,0)";
  if (["VECTOR", "MAP", "ARRAY", "OBJECT"].includes(family)) {
    return p.sees("(") ? `${family}(${p.expressions().join(", ").toUpperCase()})` : family;
  }
  if (!/^(NUMBER|VARCHAR|CHAR|BINARY|TIME)/.test(family)) return family;
  const [size, scale = 0] = p.sees("(") ? p.listOf(() => p.number()) : [];
  const check = (valid: boolean): void => {
    if (!valid) throw compilation("002040", "42601", `Invalid size for data type ${spelling}. [mock]`);
  };
  if (family === "NUMBER") {
    const precision = size ?? 38;
    check(precision >= 1 && precision <= 38 && scale >= 0 && scale <= Math.min(precision, 37));
    return `NUMBER(${precision},${scale})`;
  }
  if (family.startsWith("TIME")) {
    check((size ?? 9) >= 0 && (size ?? 9) <= 9);
    return `${family}(${size ?? 9})`;
  }
  check(size === undefined || (size >= 1 && size <= MAX_VARCHAR));
  if (family === "CHAR") return `VARCHAR(${size ?? 1})`;
  return size === undefined ? family : `${family}(${size})`;
}

export function parseType(p: Parser): string {
  const type = acceptType(p);
  if (type !== undefined) return type;
  if (p.peek().type !== "word") throw p.unexpected();
  throw compilation("002040", "42601", `Unsupported data type '${p.word()}'.`);
}

export function withDefaultLength(type: string, { defaultVarcharLength }: Quirks): string {
  if (type === "VARCHAR") return `VARCHAR(${defaultVarcharLength})`;
  return type === "BINARY" ? `BINARY(${defaultVarcharLength / 2})` : type;
}

export function splitType(type: string): { family: string; size: number; scale: number } {
  const [family, size, scale] = type.split(/[(,)]/);
  return { family: family!, size: Number(size ?? 0), scale: Number(scale ?? 0) };
}

/** Whether a column of the first type can take every value of the second. */
export function holdsValuesOf(type: string, other: string): boolean {
  const [wide, narrow] = [splitType(type), splitType(other)];
  return (
    type === other ||
    (wide.family === narrow.family && wide.scale === narrow.scale && wide.size >= narrow.size)
  );
}

/** The `data_type` cell of SHOW COLUMNS. */
export function typeAsJson(type: string, nullable: boolean, collation?: string): string {
  const { family, size, scale } = splitType(type);
  const byteLength = Math.min(size * 4, Math.max(size, 16777216));
  const shapes: Record<string, object> = {
    NUMBER: { type: "FIXED", precision: size, scale, nullable },
    FLOAT: { type: "REAL", nullable },
    VARCHAR: { type: "TEXT", length: size, byteLength, nullable, fixed: false, collation },
    BINARY: { type: "BINARY", length: size, byteLength: size, nullable, fixed: true },
  };
  if (family === "VECTOR") {
    const vectorElementType = JSON.parse(typeAsJson(type.includes("INT") ? "NUMBER(38,0)" : "FLOAT", false));
    return JSON.stringify({ type: family, nullable, vectorElementType, dimension: scale });
  }
  const precision = family.startsWith("TIME") ? { precision: 0, scale: size } : {};
  return JSON.stringify(shapes[family] ?? { type: family, ...precision, nullable });
}

/** What tells a function or procedure from others of its name. Where it is defined, its arguments have names. */
export function parseSignature(p: Parser, defined: boolean): string {
  const argument = (): string => {
    const tokens = p.over(p.until((word) => word === ","));
    // A name may also be that of a type, and outside a definition it is optional.
    const startsType = (ahead: number): boolean =>
      tokens.word(ahead) === "TABLE" || Object.hasOwn(FAMILIES, tokens.word(ahead));
    if (defined || startsType(1)) tokens.next();
    tokens.acceptAny(["IN", "INPUT", "OUT", "OUTPUT"]);
    if (!tokens.accept("TABLE")) return splitType(parseType(tokens)).family;
    return `TABLE${parseSignature(tokens, defined)}`;
  };
  return `(${p.accept("( )") ? "" : p.listOf(argument).join(", ")})`;
}
