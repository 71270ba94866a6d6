import { z } from "zod";
import { parseJsonCell } from "./json-cells";
import { excerpt, TextError } from "./text-error";

const FAMILIES: Record<string, string> = {
  NUMBER: "NUMBER|DECIMAL|DEC|NUMERIC|INT|INTEGER|BIGINT|SMALLINT|TINYINT|BYTEINT",
  FLOAT: "FLOAT|FLOAT4|FLOAT8|DOUBLE|DOUBLE PRECISION|REAL",
  VARCHAR: "VARCHAR|STRING|TEXT|NVARCHAR|NVARCHAR2|VARCHAR2|CHAR VARYING|NCHAR VARYING|CHARACTER VARYING",
  CHAR: "CHAR|CHARACTER|NCHAR",
  BINARY: "BINARY|VARBINARY",
  BOOLEAN: "BOOLEAN|BOOL",
  TIMESTAMP_NTZ: "TIMESTAMP_NTZ|TIMESTAMPNTZ|TIMESTAMP|DATETIME|TIMESTAMP WITHOUT TIME ZONE",
  TIMESTAMP_LTZ: "TIMESTAMP_LTZ|TIMESTAMPLTZ|TIMESTAMP WITH LOCAL TIME ZONE",
  TIMESTAMP_TZ: "TIMESTAMP_TZ|TIMESTAMPTZ|TIMESTAMP WITH TIME ZONE",
};
const PLAIN = [
  "FLOAT",
  "DECFLOAT",
  "BOOLEAN",
  "DATE",
  "VARIANT",
  "OBJECT",
  "ARRAY",
  "GEOGRAPHY",
  "GEOMETRY",
  "UUID",
];
const MAX_DIMENSION = 4096;
const FAMILY_OF = new Map(
  Object.entries(FAMILIES).flatMap(([family, names]) =>
    names.split("|").map((name) => [name, family] as const),
  ),
);
/** What a type without a length gets, before and after Snowflake raised its limits. */
const DEFAULT_LENGTHS: Record<string, number[]> = {
  VARCHAR: [16_777_216, 134_217_728],
  BINARY: [8_388_608, 67_108_864],
};

function split(type: string): { family: string; sizes: number[] } {
  const [, family = "", sizes] = /^([A-Z][A-Z0-9_ ]*)(?:\((\d+(?:,\d+)?)\))?$/.exec(type) ?? [];
  return { family, sizes: sizes?.split(",").map(Number) ?? [] };
}

function canonical(family: string, [first, second]: number[]): string | undefined {
  if (family === "NUMBER") {
    const [precision = 38, scale = 0] = [first, second];
    const fits = precision >= 1 && precision <= 38 && scale <= Math.min(precision, 37);
    return fits ? `NUMBER(${precision},${scale})` : undefined;
  }
  if (second !== undefined) return undefined;
  if (family === "CHAR") return canonical("VARCHAR", [first ?? 1]);
  const longest = DEFAULT_LENGTHS[family]?.at(-1);
  if (longest && first === undefined) return family;
  if (longest) return first && first <= longest ? `${family}(${first})` : undefined;
  if (/^TIME(STAMP_(NTZ|LTZ|TZ))?$/.test(family))
    return (first ?? 9) <= 9 ? `${family}(${first ?? 9})` : undefined;
  return PLAIN.includes(family) && first === undefined ? family : undefined;
}

export function parseDataType(input: string): string {
  const text = input
    .trim()
    .toUpperCase()
    .split(/\s+/)
    .join(" ")
    .replace(/ ?([(),]) ?/g, "$1")
    .replace(/^TIMESTAMP(\(\d\))(WITH.*)/, "TIMESTAMP $2$1");
  const dimension = /^VECTOR\((?:INT|FLOAT),([1-9]\d*)\)$/.exec(text)?.[1];
  if (Number(dimension) <= MAX_DIMENSION) return text;
  const { family, sizes } = split(text);
  const type = canonical(FAMILY_OF.get(family) ?? family, sizes);
  if (type) return type;
  throw new TextError(
    `${excerpt(input)} is not a column type. Use such as NUMBER(12,2), VARCHAR(10) or TIMESTAMP_LTZ.`,
  );
}

const reportedType = z.object({
  type: z.string().toUpperCase(),
  precision: z.number().nullish(),
  scale: z.number().nullish(),
  length: z.number().nullish(),
  dimension: z.number().optional(),
  vectorElementType: z.object({ type: z.string() }).optional(),
  nullable: z.boolean().default(true),
});

/** Reads the JSON in the `data_type` column of SHOW COLUMNS. */
export function readDataType(cell: string): { type: string; nullable: boolean } {
  const { type, precision, scale, length, dimension, vectorElementType, nullable } = parseJsonCell(
    cell,
    reportedType,
    "a column type",
  );
  const family = { FIXED: "NUMBER", REAL: "FLOAT", TEXT: "VARCHAR" }[type] ?? type;
  if (family === "VECTOR") {
    return {
      type: `VECTOR(${vectorElementType?.type === "FIXED" ? "INT" : "FLOAT"},${dimension})`,
      nullable,
    };
  }
  const sizes = family === "NUMBER" ? [precision, scale] : [family.startsWith("TIME") ? scale : length];
  const known = sizes.filter((size) => typeof size === "number");
  return { type: canonical(family, known) ?? family, nullable };
}

/** `NUMBER` for `NUMBER(12,2)`. */
export function typeFamily(type: string): string {
  return type.replace(/\(.*/, "");
}

export function sameDataType(live: string, declared: string): boolean {
  const { family, sizes } = split(live);
  return (
    live === declared || (family === declared && DEFAULT_LENGTHS[family]?.includes(sizes[0] ?? 0) === true)
  );
}

/** Whether SET DATA TYPE can do it: a longer VARCHAR, or another precision at the same scale. */
export function convertsInPlace(live: string, declared: string): boolean {
  const [from, to] = [split(live), split(declared)];
  if (from.family !== to.family) return false;
  if (from.family === "NUMBER") return from.sizes[1] === to.sizes[1];
  return from.family === "VARCHAR" && (to.sizes[0] ?? 16_777_216) >= (from.sizes[0] ?? Infinity);
}
