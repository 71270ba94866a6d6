// How CREATE OR ALTER changes the columns of a table or view.
import type { Context } from "../account";
import type { Column, Constraint, Relation } from "../catalog/types";
import { invented } from "../errors";
import type { ColumnChange } from "../rows/store";
import { admitColumn, changeDefault, changeNullability, changeType, removeColumn } from "./column-changes";

type Adapt = (column: Column, wanted: Column) => void;

/** Columns go from anywhere and come only at the end. One under a new name is a new column. */
export function redefineColumns(draft: Relation, wanted: Relation, adapt: Adapt): ColumnChange[] {
  const wantedAs = ({ name }: Column): Column | undefined => wanted.columns.find((it) => it.name === name);
  const kept = draft.columns.filter(wantedAs);
  if (kept.some(({ name }, at) => wanted.columns[at]!.name !== name))
    throw invented(
      `CREATE OR ALTER cannot change the order of the columns of '${draft.name}', and adds them only at the end.`,
    );
  const dropped = draft.columns.filter((column) => !kept.includes(column));
  const added = wanted.columns.slice(kept.length);
  const modified = kept.filter((column) => {
    const before = [column.type, column.nullable, column.default].join();
    adapt(column, wantedAs(column)!);
    column.comment = wantedAs(column)!.comment;
    return before !== [column.type, column.nullable, column.default].join();
  });
  draft.columns.push(...added);
  for (const column of dropped) removeColumn(draft, column);
  if (modified.length > 0) draft.version++;
  return [
    ...modified.map((column) => ({ type: "modified" as const, column })),
    ...added.map((column) => ({ type: "added" as const, column })),
    ...dropped.map((column) => ({ type: "dropped" as const, column })),
  ];
}

export async function redefineTable(ctx: Context, draft: Relation, wanted: Relation): Promise<void> {
  const changes = redefineColumns(
    draft,
    wanted,
    (column, { type, collation, nullable, default: value, identity }) => {
      changeType(column, type, collation);
      if (nullable !== column.nullable) changeNullability(column, draft, nullable);
      if (identity !== undefined && identity !== column.identity)
        throw invented(`Column '${column.name}' cannot be given an identity.`);
      if ((value ?? identity) !== (column.default ?? column.identity)) changeDefault(column, value);
    },
  );
  for (const { type, column } of changes) if (type === "added") admitColumn(draft, column);
  const shape = ({ type, columns, check }: Constraint): string => JSON.stringify([type, columns, check]);
  // A constraint without a name of its own keeps the one that Snowflake gave it.
  for (const it of wanted.constraints.filter(({ name }) => name.startsWith("SYS_CONSTRAINT_")))
    it.name = draft.constraints.find((old) => shape(old) === shape(it))?.name ?? it.name;
  draft.constraints = wanted.constraints;
  for (const change of changes) await ctx.rows.altered(ctx, draft, change);
}
