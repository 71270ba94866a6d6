// Column types in one spelling, whether a program declares them or SHOW COLUMNS reports them.
import { z } from "zod";
import { isReserved, joinName, splitName } from "./identifiers";
import { parseJsonCell } from "./json-cells";
import { excerpt, TextError, unlessUnreadable } from "./text-error";
import { isName, splitAtCommas, type Token, tokenize } from "./tokens";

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
const PLAIN = /^(FLOAT|BOOLEAN|DATE|VARIANT|OBJECT|ARRAY|GEOGRAPHY|GEOMETRY|UUID|FILE|IPADDRESS)$/;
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
/** An interval runs from a unit to a later one of the same list. */
const INTERVAL_UNITS = [
  ["YEAR", "MONTH"],
  ["DAY", "HOUR", "MINUTE", "SECOND"],
];

interface DataType {
  /** The whole spelling or, if it has members, what stands before their brackets. */
  name: string;
  members?: Member[];
}

interface Member {
  /** Only in an OBJECT. Its letter case counts, even without quotes. */
  key?: string;
  type: DataType;
  notNull: boolean;
}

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
  if (family === "DECFLOAT") return (first ?? 38) === 38 ? family : undefined;
  const longest = DEFAULT_LENGTHS[family]?.at(-1);
  if (longest && first === undefined) return family;
  if (longest) return first && first <= longest ? `${family}(${first})` : undefined;
  if (/^TIME(STAMP_(NTZ|LTZ|TZ))?$/.test(family))
    return (first ?? 9) <= 9 ? `${family}(${first ?? 9})` : undefined;
  return PLAIN.test(family) && first === undefined ? family : undefined;
}

function interval(text: string): string | undefined {
  const [, first = "", digits = "9", ownFraction, last, lastFraction] =
    /^INTERVAL ([A-Z]+)(?:\(([1-9])(?:,(\d))?\)| (?=TO)|$)(?:TO ([A-Z]+)(?:\((\d)\))?)?$/.exec(text) ?? [];
  const units = INTERVAL_UNITS.find((list) => list.includes(first));
  if (!units || (last && units.indexOf(last) <= units.indexOf(first))) return undefined;
  if (first === "SECOND") return `INTERVAL SECOND(${digits},${ownFraction ?? 9})`;
  if (ownFraction || (lastFraction && last !== "SECOND")) return undefined;
  const end = last === "SECOND" ? `SECOND(${lastFraction ?? 9})` : last;
  return `INTERVAL ${first}(${digits})${end ? ` TO ${end}` : ""}`;
}

function scalar(tokens: readonly Token[]): string | undefined {
  const written = tokens.map((token) => token.text).join(" ");
  // Only a full name tells a user-defined type from a misspelt one.
  if (tokens.length === 5 && tokens[1]?.key === "." && tokens[3]?.key === ".")
    return joinName(splitName(written));
  const text = written
    .toUpperCase()
    .replace(/ ?([(),]) ?/g, "$1")
    .replace(/^TIMESTAMP(\(\d\))(WITH.*)/, "TIMESTAMP $2$1");
  const dimension = /^VECTOR\((?:INT|FLOAT),([1-9]\d*)\)$/.exec(text)?.[1];
  if (Number(dimension) <= MAX_DIMENSION) return text;
  const { family, sizes } = split(text);
  return interval(text) ?? canonical(FAMILY_OF.get(family) ?? family, sizes);
}

/** Whether Snowflake has a type of this name with these members. */
const TAKES_MEMBERS: Record<string, (members: Member[]) => boolean> = {
  ARRAY: (members) => members.length === 1,
  OBJECT: (members) => new Set(members.map(({ key }) => key)).size === members.length,
  MAP: ([key, ...values]) =>
    values.length === 1 && /^(VARCHAR(\(\d+\))?|NUMBER\(\d+,0\))$/.test(key?.type.name ?? ""),
  PERIOD: ([element, ...more]) =>
    more.length === 0 && !element?.notNull && /^(DATE$|TIME\w*\()/.test(element?.type.name ?? ""),
};

function parseMember(tokens: readonly Token[], hasKey: boolean): Member | undefined {
  const [first] = tokens;
  const notNull = tokens.at(-2)?.key === "NOT" && tokens.at(-1)?.key === "NULL";
  const type = parse(tokens.slice(hasKey ? 1 : 0, notNull ? -2 : undefined));
  if (!type || !hasKey) return type && { type, notNull };
  if (!isName(first)) return undefined;
  return { key: first.type === "word" ? first.text : splitName(first.text)[0], type, notNull };
}

function parse(tokens: readonly Token[]): DataType | undefined {
  const name = tokens[0]?.type === "word" ? tokens[0].key : "";
  const takes = TAKES_MEMBERS[name];
  if (!takes || tokens[1]?.key !== "(" || tokens.at(-1)?.key !== ")") {
    const spelling = scalar(tokens);
    return spelling ? { name: spelling } : undefined;
  }
  const items = tokens.length > 3 ? splitAtCommas(tokens.slice(2, -1)) : [];
  const members = items.flatMap((item) => parseMember(item, name === "OBJECT") ?? []);
  return members.length === items.length && takes(members) ? { name, members } : undefined;
}

function spellKey(key: string): string {
  const isBare = /^[A-Za-z_][\w$]*$/.test(key) && !isReserved(key.toUpperCase());
  return isBare ? key : `"${key.replaceAll('"', '""')}"`;
}

function spell({ name, members }: DataType): string {
  const items = members?.map(({ key, type, notNull }, index) => {
    // The key of a MAP is never NULL, and Snowflake's syntax has no place to say so.
    const suffix = notNull && !(name === "MAP" && index === 0) ? " NOT NULL" : "";
    return `${key === undefined ? "" : `${spellKey(key)} `}${spell(type)}${suffix}`;
  });
  return items ? `${name}(${items.join(", ")})` : name;
}

function parsed(text: string): DataType | undefined {
  return unlessUnreadable(() => parse(tokenize(text)));
}

export function parseDataType(input: string): string {
  const type = parsed(input);
  if (type) return spell(type);
  throw new TextError(
    `${excerpt(input)} is not a column type. Use such as NUMBER(12,2), VARCHAR(10), TIMESTAMP_LTZ or ARRAY(DATE), ` +
      "or DATABASE.SCHEMA.NAME for a user-defined type.",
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
  get elementType() {
    return reportedType.nullish();
  },
  get keyType() {
    return reportedType.nullish();
  },
  get valueType() {
    return reportedType.nullish();
  },
  get fields() {
    return z.array(z.object({ fieldName: z.string(), fieldType: reportedType })).nullish();
  },
});

function fromReport(report: z.infer<typeof reportedType>): DataType {
  const { type, precision, scale, length, dimension, vectorElementType } = report;
  const family = { FIXED: "NUMBER", REAL: "FLOAT", TEXT: "VARCHAR" }[type] ?? type;
  if (family === "VECTOR")
    return { name: `VECTOR(${vectorElementType?.type === "FIXED" ? "INT" : "FLOAT"},${dimension})` };
  const member = (inner: typeof report, key?: string): Member => ({
    key,
    type: fromReport(inner),
    notNull: !inner.nullable && family !== "PERIOD",
  });
  if (report.fields)
    return { name: family, members: report.fields.map((it) => member(it.fieldType, it.fieldName)) };
  const members = [report.elementType, report.keyType, report.valueType].flatMap((it) =>
    it ? [member(it)] : [],
  );
  if (members.length > 0) return { name: family, members };
  const sizes = family === "NUMBER" ? [precision, scale] : [family.startsWith("TIME") ? scale : length];
  const known = sizes.filter((size) => typeof size === "number");
  return { name: canonical(family, known) ?? family };
}

/** Reads the JSON in the `data_type` column of SHOW COLUMNS. */
export function readDataType(cell: string): { type: string; nullable: boolean } {
  const report = parseJsonCell(cell, reportedType, "a column type");
  return { type: spell(fromReport(report)), nullable: report.nullable };
}

/** `NUMBER` for `NUMBER(12,2)`. */
export function typeFamily(type: string): string {
  return type.replace(/\(.*/s, "");
}

export function isStructured(type: string): boolean {
  return /^(ARRAY|OBJECT|MAP)\(/.test(type);
}

/** Snowflake does not document how SHOW COLUMNS describes an interval, a period or a user-defined type. */
function isUndocumented({ name, members = [] }: DataType): boolean {
  return /^(INTERVAL|PERIOD)|\./.test(name) || members.some(({ type }) => isUndocumented(type));
}

function sameType(live: DataType, declared: DataType): boolean {
  // A user-defined type may be reported as the type that it is based on.
  if (declared.name.includes(".") && !live.name.includes(".")) return true;
  if (live.name !== declared.name) {
    const { family, sizes } = split(live.name);
    return family === declared.name && DEFAULT_LENGTHS[family]?.includes(sizes[0] ?? 0) === true;
  }
  if (live.members?.length !== declared.members?.length) return false;
  return (live.members ?? []).every(({ key, type, notNull }, index) => {
    const other = declared.members?.[index] as Member;
    return key === other.key && notNull === other.notNull && sameType(type, other.type);
  });
}

export function sameDataType(live: string, declared: string): boolean {
  if (live === declared) return true;
  const [reported, wanted] = [parsed(live), parsed(declared)];
  if (!wanted) return false;
  return reported ? sameType(reported, wanted) : isUndocumented(wanted);
}

/** Whether the declaration went from one type to another, of which SHOW COLUMNS may give the same report. */
export function changesUnreported(previous: string, declared: string): boolean {
  const types = previous === declared ? [] : [parsed(previous), parsed(declared)];
  return types.some((type) => type && isUndocumented(type));
}

/** Whether SET DATA TYPE can do it: a longer VARCHAR, or another precision at the same scale. */
export function convertsInPlace(live: string, declared: string): boolean {
  const [from, to] = [split(live), split(declared)];
  if (from.family !== to.family) return false;
  if (from.family === "NUMBER") return from.sizes[1] === to.sizes[1];
  return from.family === "VARCHAR" && (to.sizes[0] ?? 16_777_216) >= (from.sizes[0] ?? Infinity);
}
