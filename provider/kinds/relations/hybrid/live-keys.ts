// Keys and indexes as Snowflake lists them, for a whole schema at a time.
import { mapCells } from "../../../model/kind";
import type { Effect } from "../../../model/steps";
import { append } from "../../../model/program";
import type { Account, Cell, Listing, Row } from "../../../model/world";
import { quoteName, splitName, storedName } from "../../../sql/identifiers";
import { nameOfParts, sameList } from "../policies";
import { isYes } from "../../../model/values";
import type { ForeignKey, Key, Keyed, KeyProperty } from "./keys";

function byTable(objects: string, nameColumn: string): Listing {
  return { objects, namespace: "relation", nameColumn, single: (name) => `SHOW ${objects} IN TABLE ${name}` };
}

export const INDEXES = byTable("INDEXES", "table");
const PRIMARY_KEYS = byTable("PRIMARY KEYS", "table_name");
const UNIQUE_KEYS = byTable("UNIQUE KEYS", "table_name");
const IMPORTED_KEYS: Listing = {
  ...byTable("IMPORTED KEYS", "fk_table_name"),
  nameOf: (row) => nameOfParts(...tableColumns("fk").map((column) => row[column])),
  mapNames: (row, map) =>
    mapCells(mapCells(row, "relation", tableColumns("fk"), map), "relation", tableColumns("pk"), map),
};

function tableColumns(side: "pk" | "fk"): string[] {
  return ["database", "schema", "table"].map((part) => `${side}_${part}_name`);
}

/** For the drop of a foreign key, which takes the index behind it along. */
export function withoutForeignKey(table: string, key: Key): Effect[] {
  const stored = storedName(key.name ?? "");
  return [
    { listing: IMPORTED_KEYS, name: table, edit: (rows) => rows.filter((row) => row.fk_name !== stored) },
    {
      listing: INDEXES,
      name: table,
      edit: (rows) => rows.filter((row) => row !== indexRow(rows, "foreignKeys", key)),
    },
  ];
}

/** For a foreign key that is put back on another table than the resource's own. */
export function withForeignKey(table: string, key: ForeignKey): Effect {
  const side = (prefix: "pk" | "fk", name: string, column = ""): Row => ({
    ...Object.fromEntries(tableColumns(prefix).map((cell, index) => [cell, splitName(name)[index]])),
    [`${prefix}_column_name`]: storedName(column),
  });
  const added = key.columns.map((column, index) => ({
    ...side("fk", table, column),
    ...side("pk", key.references, key.referencedColumns[index]),
    fk_name: storedName(key.name ?? ""),
    key_sequence: index + 1,
  }));
  return {
    listing: IMPORTED_KEYS,
    name: table,
    edit: (rows) => [...rows.filter((row) => row.fk_name !== added[0]?.fk_name), ...added],
  };
}

/** A foreign key with the table that has it. */
export type HeldKey = ForeignKey & { name: string; table: string };

/** The rows of each key, in the order of its columns. */
function grouped(rows: readonly Row[], ...identity: string[]): [Row, ...Row[]][] {
  const groups = new Map<string, Row[]>();
  for (const row of rows.toSorted((left, right) => Number(left.key_sequence) - Number(right.key_sequence)))
    append(groups, JSON.stringify(identity.map((column) => row[column])), row);
  return [...groups.values()] as [Row, ...Row[]][];
}

function namesIn(rows: readonly Row[], column: string): string[] {
  return rows.map((row) => quoteName(String(row[column])));
}

function foreignKeysIn(rows: readonly Row[]): HeldKey[] {
  return grouped(rows, "fk_schema_name", "fk_table_name", "fk_name").map((group) => {
    const [row] = group;
    return {
      table: nameOfParts(row.fk_database_name, row.fk_schema_name, row.fk_table_name),
      name: quoteName(String(row.fk_name)),
      columns: namesIn(group, "fk_column_name"),
      references: nameOfParts(row.pk_database_name, row.pk_schema_name, row.pk_table_name),
      referencedColumns: namesIn(group, "pk_column_name"),
    };
  });
}

export async function liveForeignKeys(table: string, account: Account): Promise<ForeignKey[]> {
  return foreignKeysIn(await account.findAll(IMPORTED_KEYS, table)).map(({ table: _, ...key }) => key);
}

/** Those of other tables. They cannot come from another database. */
export async function foreignKeysTo(table: string, account: Account): Promise<HeldKey[]> {
  const rows = await account.list(IMPORTED_KEYS, quoteName(splitName(table)[0] as string));
  return foreignKeysIn(rows).filter((key) => key.references === table && key.table !== table);
}

/** Whether SHOW INDEXES quotes a name that needs it is not documented, so both forms are read. */
function listedName(text: string): string {
  return quoteName(/^".*"$/s.test(text) ? text.slice(1, -1).replaceAll('""', '"') : text);
}

function indexName(row: Row): string {
  return listedName(String(row.name));
}

/** Reads a cell such as `[A, B]`. */
function listedColumns(cell: Cell | undefined): string[] {
  const names = String(cell ?? "")
    .slice(1, -1)
    .match(/(?:"[^"]*")+(?=,|$)|[^, ][^,]*/g);
  return names?.map(listedName) ?? [];
}

function indexIn(row: Row): Key {
  const include = listedColumns(row.included_columns);
  return {
    name: indexName(row),
    columns: listedColumns(row.columns),
    ...(include.length > 0 && { include }),
  };
}

function isGenerated(row: Row): boolean {
  return String(row.name).startsWith("SYS_INDEX_");
}

/** The index that stands behind a key. It has the constraint's name, a generated one or, after a rename, the former. */
export function indexRow(
  rows: readonly Row[],
  property: KeyProperty,
  key: Key,
  declaredIndexes: readonly Key[] = [],
): Row | undefined {
  const named = rows.find((row) => indexName(row) === key.name);
  if (named || property === "indexes") return named;
  const alike = rows.filter(
    (row) =>
      isYes(row.is_unique) === (property === "unique") &&
      sameList(indexIn(row).columns, key.columns) &&
      !declaredIndexes.some(({ name }) => name === indexName(row)),
  );
  return alike.find(isGenerated) ?? alike[0];
}

export async function liveKeys(
  table: string,
  declaredIndexes: readonly Key[] | undefined,
  account: Account,
): Promise<Required<Omit<Keyed, "checks">>> {
  const [primary, unique, foreignKeys, indexes] = await Promise.all([
    account.findAll(PRIMARY_KEYS, table),
    account.findAll(UNIQUE_KEYS, table),
    liveForeignKeys(table, account),
    account.findAll(INDEXES, table),
  ]);
  const backing = foreignKeys.map((key) => indexRow(indexes, "foreignKeys", key, declaredIndexes));
  return {
    primaryKey: namesIn(grouped(primary).flat(), "column_name"),
    unique: grouped(unique, "constraint_name").map((group) => ({
      name: quoteName(String(group[0].constraint_name)),
      columns: namesIn(group, "column_name"),
    })),
    foreignKeys,
    indexes: indexes
      .filter((row) => !isYes(row.is_unique) && !isGenerated(row) && !backing.includes(row))
      .map(indexIn),
  };
}
