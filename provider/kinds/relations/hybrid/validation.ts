// Snowflake's limits within one hybrid table.
import { conflictIf, type Problem } from "../../../model/problems";
import { isStructured, typeFamily } from "../../../sql/data-types";
import { validateColumns } from "../columns";
import type { HybridColumn, Shaped } from "./columns";
import { columnsOf, type Key, KEY_PROPERTIES, sameDefinition } from "./keys";

const NEVER_STORED = ["VARIANT", "OBJECT", "ARRAY", "GEOGRAPHY", "GEOMETRY"];

function repeated(items: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return items.find((item) => seen.has(item) || !seen.add(item));
}

function validateColumn(column: HybridColumn, { primaryKey }: Shaped): Problem[] {
  const { name, type, autoincrement } = column;
  return [
    ...conflictIf(
      autoincrement && (column.default !== undefined || !["NUMBER", "FLOAT"].includes(typeFamily(type))),
      "columns",
      `${name} has autoincrement, which needs a numeric type and no default. Change those, or remove it.`,
    ),
    ...conflictIf(
      isStructured(type),
      "columns",
      `${name} has a structured type, which a hybrid table cannot hold. Use ARRAY or OBJECT without brackets.`,
    ),
    ...conflictIf(
      column.nullable === true && primaryKey.includes(name),
      "columns",
      `${name} is in the primary key, so it cannot be nullable. Remove nullable.`,
    ),
  ];
}

function validateKey(property: string, key: Key, types: ReadonlyMap<string, string>): Problem[] {
  // The docs disagree on TIMESTAMP_TZ in a secondary index, so that is left to Snowflake.
  const neverIndexed = [...NEVER_STORED, "VECTOR", ...(property === "indexes" ? [] : ["TIMESTAMP_TZ"])];
  const missing = columnsOf(key).find((name) => !types.has(name));
  const twice = repeated(columnsOf(key));
  const unfit =
    key.columns.find((name) => neverIndexed.includes(types.get(name) ?? "")) ??
    key.include?.find((name) => NEVER_STORED.includes(types.get(name) ?? ""));
  return [
    ...conflictIf(
      missing,
      property,
      `${missing} is not one of the columns. Check its spelling, or declare it.`,
    ),
    ...conflictIf(twice, property, `${twice} is named twice. Name it once.`),
    ...conflictIf(
      unfit,
      property,
      `${unfit} has the type ${types.get(unfit ?? "")}, which Snowflake cannot index here. Use another column or type.`,
    ),
    ...conflictIf(
      key.referencedColumns && key.referencedColumns.length !== key.columns.length,
      property,
      "columns and referencedColumns differ in length. Give one referenced column for each column.",
    ),
  ];
}

function validateDistinct({
  primaryKey,
  indexes = [],
  unique = [],
  foreignKeys = [],
  checks = [],
}: Shaped): Problem[] {
  const name = repeated(
    [...indexes, ...unique, ...foreignKeys, ...checks].flatMap((item) => item.name ?? []),
  );
  const listOf = ({ columns }: Key): string => columns.join(", ");
  const keyed = repeated([{ columns: primaryKey }, ...unique].map(listOf));
  const indexed = repeated(indexes.map(listOf));
  const foreign = foreignKeys.find((key) =>
    foreignKeys.some((other) => other !== key && sameDefinition(other, key)),
  );
  return [
    ...conflictIf(name, "indexes", `${name} is the name of two indexes or constraints. Give each its own.`),
    ...conflictIf(keyed, "unique", `(${keyed}) is a key already. Remove the second.`),
    ...conflictIf(indexed, "indexes", `Two indexes are on (${indexed}). Remove one, or change the order.`),
    ...conflictIf(foreign, "foreignKeys", `Two foreign keys are the same. Remove one.`),
  ];
}

export function validateHybridTable(spec: Shaped): Problem[] {
  const types = new Map(spec.columns.map(({ name, type }) => [name, typeFamily(type)]));
  return [
    ...validateColumns(spec.columns),
    ...spec.columns.flatMap((column) => validateColumn(column, spec)),
    ...validateKey("primaryKey", { columns: spec.primaryKey }, types),
    ...KEY_PROPERTIES.flatMap((property) =>
      (spec[property] ?? []).flatMap((key) => validateKey(property, key, types)),
    ),
    ...validateDistinct(spec),
  ];
}
