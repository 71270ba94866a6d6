// Where the columns of a hybrid table differ from those of a standard one.
import type { Change, Property } from "../../../model/kind";
import type { World } from "../../../model/world";
import { quoteName } from "../../../sql/identifiers";
import {
  type Column,
  columnDefinition,
  type ColumnDiff,
  columnRebuildReasons,
  columns,
  columnSchema,
  diffColumns,
} from "../columns";
import { COLUMNS } from "../../../model/listings";
import { liveColumns } from "../live-columns";
import { cellText, flag, listOf, sameSet } from "../../../model/values";
import type { Keyed } from "./keys";

export type HybridColumn = Column & { autoincrement?: boolean };
export type Shaped = Keyed & { columns: HybridColumn[] };

function counts(column: HybridColumn): boolean {
  return column.autoincrement === true;
}

function sameCounters(left: readonly HybridColumn[], right: readonly HybridColumn[]): boolean {
  const counters = (list: readonly HybridColumn[]): string[] => list.filter(counts).map(({ name }) => name);
  return sameSet(counters(left), counters(right));
}

export const hybridColumns: Property<HybridColumn[]> & { required: true } = {
  ...columns,
  schema: listOf(
    columnSchema.extend({
      autoincrement: flag.schema.optional().describe("Numbers new rows by itself, in no particular order."),
    }),
    1,
  ),
  equal: (live, declared) => columns.equal(live, declared) && sameCounters(live, declared),
  equalAsDeclared: (before, after) => columns.equalAsDeclared(before, after) && sameCounters(before, after),
};

export function hybridColumnDefinition(column: HybridColumn, governance: string | undefined): string {
  return columnDefinition(
    counts(column) ? { ...column, type: `${column.type} AUTOINCREMENT` } : column,
    governance,
  );
}

/** The columns of the primary key are NOT NULL whether or not the program says so, so they read as declared. */
export async function liveHybridColumns(
  table: string,
  spec: Partial<Shaped>,
  primaryKey: readonly string[],
  world: World,
): Promise<HybridColumn[]> {
  const [found, rows] = await Promise.all([liveColumns(table, world), world.account.findAll(COLUMNS, table)]);
  const counters = rows
    .filter((row) => cellText(row.autoincrement))
    .map((row) => quoteName(String(row.column_name)));
  return found.map(({ default: value, ...column }) => ({
    ...column,
    ...(counters.includes(column.name) ? { autoincrement: true } : value !== undefined && { default: value }),
    ...(primaryKey.includes(column.name) && {
      nullable: spec.columns?.find(({ name }) => name === column.name)?.nullable ?? true,
    }),
  }));
}

export function diffHybridColumns(change: Change<Shaped>): ColumnDiff {
  const diff = diffColumns(change);
  const kept = diff.kept.map((pair) =>
    change.desired.primaryKey.includes(pair.declared.name)
      ? { ...pair, live: { ...pair.live, nullable: pair.declared.nullable } }
      : pair,
  );
  return { ...diff, kept };
}

export function hybridRebuildReasons(diff: ColumnDiff): string[] {
  return [
    ...columnRebuildReasons(diff),
    ...diff.added.filter(counts).map(({ name }) => `the new column ${name} has autoincrement`),
    ...diff.kept.flatMap(({ live, declared }) => [
      ...(counts(live) === counts(declared)
        ? []
        : [`autoincrement of ${declared.name} cannot change in place`]),
      ...((live.nullable ?? true) === (declared.nullable ?? true)
        ? []
        : [`NOT NULL of ${declared.name} cannot change in place`]),
    ]),
  ];
}

/** The names that columns have once the declared ones are renamed. */
export function afterRenames(names: readonly string[], declared: readonly Column[] = []): string[] {
  return names.map((name) => declared.find(({ previousName }) => previousName === name)?.name ?? name);
}
