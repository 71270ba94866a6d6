// The keys, indexes and constraints of a hybrid table, as they are declared and written.
import { z } from "zod";
import type { NameMap } from "../../../model/ids";
import type { Properties, SpecOf, Value } from "../../../model/kind";
import { clauses, inBrackets } from "../../../sql/literals";
import { sameList } from "../policies";
import { expression, sameMeaning } from "../../../model/sql-values";
import { identifier, identifiers, listOf, reference, sameSet } from "../../../model/values";

/** An index, a unique key or a foreign key: whatever Snowflake builds in the background. */
export interface Key {
  name?: string;
  columns: string[];
  include?: string[];
  references?: string;
  referencedColumns?: string[];
}

export interface ForeignKey extends Key {
  references: string;
  referencedColumns: string[];
}

export interface Check {
  name: string;
  expression: string;
}

/** In the order in which they are added: a foreign key may refer to a unique key of its own table. */
export const KEY_PROPERTIES = ["unique", "indexes", "foreignKeys"] as const;
export type KeyProperty = (typeof KEY_PROPERTIES)[number];

export function sameDefinition(left: Key, right: Key): boolean {
  return (
    sameList(left.columns, right.columns) &&
    sameSet(left.include ?? [], right.include ?? []) &&
    left.references === right.references &&
    sameList(left.referencedColumns, right.referencedColumns)
  );
}

export function sameKey(live: Key, declared: Key): boolean {
  return sameDefinition(live, declared) && (declared.name === undefined || live.name === declared.name);
}

export function columnsOf({ columns, include = [] }: Key): string[] {
  return [...columns, ...include];
}

function sameItems<T>(same: (live: T, declared: T) => boolean): (live: T[], declared: T[]) => boolean {
  return (live, declared) =>
    live.length === declared.length && declared.every((item) => live.some((other) => same(other, item)));
}

function mapKey<K extends Key>(key: K, map: NameMap): K {
  const entries = Object.entries(key).map(([field, value]: [string, string | string[] | undefined]) => {
    const mapOne = (name: string): string => map(field === "references" ? "relation" : "identifier", name);
    return [field, typeof value === "string" ? mapOne(value) : value?.map(mapOne)];
  });
  return Object.fromEntries(entries) as K;
}

function keyList<K extends Key>(schema: z.ZodType<K>): Value<K[]> & { fresh: K[] } {
  return {
    schema: listOf(schema),
    equal: sameItems(sameKey),
    mapNames: (keys, map) => keys.map((key) => mapKey(key, map)),
    fresh: [],
  };
}

const constraintName = identifier.schema.optional().describe("Left out, Snowflake makes one up.");
const keyColumns = identifiers.schema.describe("The columns, in order.");

const checks: Value<Check[]> = {
  schema: listOf(
    z.strictObject({
      name: identifier.schema.describe("The name that a violation reports."),
      expression: expression.schema.describe("What every row must meet, such as `seats > 0`."),
    }),
  ),
  equal: sameItems(
    (live, declared) => live.name === declared.name && sameMeaning(live.expression, declared.expression),
  ),
  mapNames: (list, map) => list.map((check) => ({ ...check, name: map("identifier", check.name) })),
};

export const keyProperties = {
  primaryKey: {
    ...identifiers,
    doc: "The columns of the primary key, in order. They are NOT NULL.",
    required: true,
    change: "rebuild",
  },
  indexes: {
    ...keyList<Key>(
      z.strictObject({
        name: identifier.schema.describe("The index's name."),
        columns: keyColumns,
        include: identifiers.schema.optional().describe("Other columns to store in the index."),
      }),
    ),
    doc: "All its secondary indexes. Adding one waits for its build.",
  },
  unique: {
    ...keyList<Key>(z.strictObject({ name: constraintName, columns: keyColumns })),
    doc: "All its unique keys. Adding one waits for its build, and fails if rows violate it.",
  },
  foreignKeys: {
    ...keyList<ForeignKey>(
      z.strictObject({
        name: constraintName,
        columns: keyColumns,
        references: reference("relation", "relative", ["HybridTable"]).schema.describe(
          "A hybrid table in the same database.",
        ),
        referencedColumns: identifiers.schema.describe(
          "Its primary key or a unique key, in that key's order.",
        ),
      }),
    ),
    doc: "All its foreign keys. Adding one waits for its build, and fails if rows violate it.",
    relative: true,
  },
  checks: {
    ...checks,
    doc: "CHECK constraints. One can be renamed or dropped in place; adding or changing one rebuilds the table.",
    fresh: [],
    unreadable: "at all",
  },
} satisfies Properties;

export type Keyed = SpecOf<typeof keyProperties>;

export function indexColumns({ columns, include }: Key): string {
  return clauses(inBrackets(columns), include && `INCLUDE ${inBrackets(include)}`);
}

export function constraintClause({ name, columns, references, referencedColumns = [] }: Key): string {
  return clauses(
    name && `CONSTRAINT ${name}`,
    references ? "FOREIGN KEY" : "UNIQUE",
    inBrackets(columns),
    references && `REFERENCES ${references} ${inBrackets(referencedColumns)}`,
  );
}

/** What follows the columns in a CREATE. */
export function keyClauses(spec: Keyed): string[] {
  return [
    `PRIMARY KEY ${inBrackets(spec.primaryKey)}`,
    ...[...(spec.unique ?? []), ...(spec.foreignKeys ?? [])].map(constraintClause),
    ...(spec.checks ?? []).map((check) => `CONSTRAINT ${check.name} CHECK (${check.expression})`),
    ...(spec.indexes ?? []).map((index) => `INDEX ${index.name} ${indexColumns(index)}`),
  ];
}

/** Whether a foreign key can refer to these columns. */
export function hasKeyOn({ primaryKey, unique = [] }: Keyed, columns: readonly string[]): boolean {
  return [primaryKey, ...unique.map((key) => key.columns)].some((key) => sameList(key, columns));
}
