// The declared columns of a table, and the statements that take the live ones there.
import { z } from "zod";
import type { Change, Property } from "../../model/kind";
import { conflictIf, type Problem, Refusal } from "../../model/problems";
import { hazard, type Step } from "../../model/steps";
import { changesUnreported, convertsInPlace, parseDataType, sameDataType } from "../../sql/data-types";
import { parseExpression } from "../../sql/fragments";
import { clauses, literal } from "../../sql/literals";
import { sqlKey } from "../../sql/queries";
import { tokenize } from "../../sql/tokens";
import type { Governance } from "./governance";
import { describeRows } from "./row-guard";
import { sameMeaning } from "../../model/sql-values";
import { flag, identifier, listOf, parsedScalar, parsedText } from "../../model/values";

export const columnSchema = z.strictObject({
  name: identifier.schema.describe("The column's name."),
  type: parsedText(parseDataType).describe("Such as `NUMBER(12,2)`, `VARCHAR(10)` or `TIMESTAMP_LTZ`."),
  nullable: flag.schema.optional().describe("`false` for NOT NULL."),
  default: parsedScalar(parseExpression, "string | number | boolean")
    .optional()
    .describe("A SQL expression, such as `'new'` or `CURRENT_TIMESTAMP()`."),
  comment: parsedText((text) => text)
    .optional()
    .describe("A comment on the column."),
  previousName: identifier.schema
    .optional()
    .describe("Its former name, so that it is renamed and not dropped. It can stay after the rename."),
});

export type Column = z.infer<typeof columnSchema>;
type ColumnsChange = Change<{ columns: Column[] }>;

function isConstant(expression: string): boolean {
  return tokenize(expression).every(
    ({ type, key }) => type === "string" || type === "number" || ["-", "TRUE", "FALSE", "NULL"].includes(key),
  );
}

/** Snowflake rewrites a default that is not a constant, so that only its presence can be compared. */
function sameDefault(live: string | undefined, declared: string | undefined): boolean {
  if (live === undefined || declared === undefined)
    return live === declared || declared?.toUpperCase() === "NULL";
  return (
    !isConstant(declared) ||
    !isConstant(live) ||
    sameMeaning(live, declared) ||
    Number(live) === Number(declared)
  );
}

function sameColumn(live: Column | undefined, declared: Column): boolean {
  if (
    !live ||
    !sameDataType(live.type, declared.type) ||
    (live.nullable ?? true) !== (declared.nullable ?? true)
  )
    return false;
  return (
    sameDefault(live.default, declared.default) &&
    (declared.comment === undefined || (live.comment ?? "") === declared.comment)
  );
}

function byName(list: readonly Column[] | null | undefined): Map<string | undefined, Column> {
  return new Map(list?.map((column) => [column.name, column]));
}

function declaredKey(list: readonly Column[]): string {
  const keys = list.map((column) => [
    column.name,
    column.type,
    column.nullable ?? true,
    sqlKey(column.default ?? ""),
    column.comment,
  ]);
  return keys
    .map((key) => JSON.stringify(key))
    .sort()
    .join();
}

export const columns = {
  schema: listOf(columnSchema, 1),
  equal(live, declared) {
    const liveByName = byName(live);
    return (
      live.length === declared.length &&
      declared.every((column) => sameColumn(liveByName.get(column.name), column))
    );
  },
  equalAsDeclared: (before, after) => declaredKey(before) === declaredKey(after),
  mapNames: (list, map) => list.map((column) => ({ ...column, name: map("identifier", column.name) })),
  doc: "The columns. Their order does not count. Dropping one needs `allowDataLoss`.",
  required: true,
  pinned: true,
} satisfies Property<Column[]>;

export function validateColumns(list: readonly Column[]): Problem[] {
  const seen = new Set<string>();
  const names = [...list.map(({ name }) => name), ...list.flatMap(({ previousName }) => previousName ?? [])];
  const repeated = names.find((name) => seen.has(name) || !seen.add(name));
  return conflictIf(
    repeated,
    "columns",
    `${repeated} is the name or previousName of two columns. Give each its own.`,
  );
}

/** The policies and tags of a column, which follow it through a rename. */
export function columnGovernance({ name, previousName }: Column, governance: Governance): string | undefined {
  return governance.columns.get(name) ?? governance.columns.get(previousName ?? "");
}

export function columnDefinition(column: Column, governance?: string): string {
  return clauses(
    column.name,
    column.type,
    column.nullable === false && "NOT NULL",
    column.default !== undefined && `DEFAULT ${column.default}`,
    governance,
    column.comment && `COMMENT ${literal(column.comment)}`,
  );
}

export interface ColumnDiff {
  kept: { live: Column; declared: Column; previous?: Column }[];
  added: Column[];
  dropped: Column[];
}

export function diffColumns({ previous, desired, live, changed }: ColumnsChange): ColumnDiff {
  const diff: ColumnDiff = { kept: [], added: [], dropped: [] };
  if (!changed.has("columns")) return diff;
  const [remaining, deployed] = [byName(live.values.columns), byName(previous?.columns)];
  for (const declared of desired.columns) {
    const found = remaining.get(declared.name) ?? remaining.get(declared.previousName);
    if (found) diff.kept.push({ live: found, declared, previous: deployed.get(found.name) });
    else diff.added.push(declared);
    remaining.delete(found?.name);
  }
  return { ...diff, dropped: [...remaining.values()] };
}

export function columnRebuildReasons({ kept, added }: ColumnDiff): string[] {
  const computed = added.filter((column) => column.default !== undefined && !isConstant(column.default));
  return [
    ...computed.map(({ name }) => `the new column ${name} has a default that is not a constant`),
    ...kept.flatMap(({ live, declared, previous }) => {
      if (!sameDataType(live.type, declared.type) && !convertsInPlace(live.type, declared.type)) {
        return [`the column ${declared.name} cannot change from ${live.type} to ${declared.type} in place`];
      }
      if (previous && changesUnreported(previous.type, declared.type))
        return [
          `the column ${declared.name} cannot change from ${previous.type} to ${declared.type} in place`,
        ];
      if (declared.default === undefined) return [];
      const isEdited =
        previous?.default !== undefined &&
        !sameMeaning(previous.default, declared.default) &&
        !sameMeaning(live.default ?? "", declared.default);
      return isEdited || !sameDefault(live.default, declared.default)
        ? [`the default of ${declared.name} cannot be set in place`]
        : [];
    }),
  ];
}

function modifications({ live, declared, previous }: ColumnDiff["kept"][number]): string[] {
  const comment = declared.comment ?? (previous?.comment === undefined ? live.comment : undefined);
  const actions = [
    !sameDataType(live.type, declared.type) && `SET DATA TYPE ${declared.type}`,
    (live.nullable ?? true) !== (declared.nullable ?? true) &&
      `${declared.nullable === false ? "SET" : "DROP"} NOT NULL`,
    live.default !== undefined && declared.default === undefined && "DROP DEFAULT",
    (live.comment ?? "") !== (comment ?? "") && (comment ? `COMMENT ${literal(comment)}` : "UNSET COMMENT"),
  ];
  return actions.filter((action) => action !== false).map((action) => `COLUMN ${declared.name} ${action}`);
}

/** Whether the views on the table stop working. */
export function breaksViews({ kept, dropped }: ColumnDiff): boolean {
  return (
    dropped.length > 0 ||
    kept.some(
      (pair) =>
        pair.live.name !== pair.declared.name ||
        modifications(pair).some((action) => !/ COMMENT\b/.test(action)),
    )
  );
}

/** Renames, additions and changes. Drops are apart, so that they can come last. */
export function alterColumns(alter: string, { kept, added }: ColumnDiff): Step[] {
  const modified = kept.flatMap(modifications);
  const additions = added.map((column) => columnDefinition(column));
  return [
    ...kept
      .filter(({ live, declared }) => live.name !== declared.name)
      .map(({ live, declared }) => `RENAME COLUMN ${live.name} TO ${declared.name}`),
    ...(added.length > 0 ? [`ADD COLUMN ${additions.join(", ")}`] : []),
    ...(modified.length > 0 ? [`ALTER ${modified.join(", ")}`] : []),
  ].map((statement) => ({ sql: `${alter} ${statement}` }));
}

export function dropColumns(alter: string, table: string, { dropped }: ColumnDiff): Step[] {
  if (dropped.length === 0) return [];
  const names = dropped.map(({ name }) => name).join(", ");
  const message = `Dropping the column ${names} of ${table} loses its values. To keep it, declare it; to rename it, set previousName on the new column.`;
  return [{ sql: `${alter} DROP COLUMN ${names}`, hazards: [hazard("loses-data", message)] }];
}

export function refuseEmptyRequiredColumn({ name, live }: ColumnsChange, { added }: ColumnDiff): void {
  const column = added.find((candidate) => candidate.nullable === false && candidate.default === undefined);
  if (!column || !describeRows(live.row)) return;
  const message = `${name} has rows, so the new column ${column.name} cannot be NOT NULL without a value. Give it a default.`;
  throw new Refusal({ code: "cannot-change", property: "columns", message });
}
