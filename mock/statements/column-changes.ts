import type { Context } from "../account";
import type { Column, Relation } from "../catalog/types";
import { compilation, invented } from "../errors";
import { acceptType, parseType, splitType, withDefaultLength } from "../sql/data-types";
import { isName, quoteName, tokenize } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import type { Actions, Change } from "./alterations";
import { addColumns, columnNamed, duplicateColumn, parseColumn } from "./columns";
import { addConstraint, isHybrid, isReshapable, referencing } from "./constraints";
import { parseTagValue, resolveTags, withoutTags } from "./labels";
import { attachPolicy, detachPolicy, parsePolicyClause } from "./policy-uses";
import { clusteringColumns } from "./relations";
import { addSearchPaths } from "./search-optimization";

type ColumnChange = (column: Column, table: Relation, ctx: Context) => unknown;
type ColumnAction = (p: Parser, name: string) => ColumnChange;

/** A change to a column's definition, which only plain and hybrid tables take and which invalidates materialized views. */
function structural(change: ColumnChange): ColumnChange {
  return async (column, table, ctx) => {
    if (!isReshapable(table)) throw invented(`The columns of '${table.name}' cannot be redefined.`);
    change(column, table, ctx);
    table.version++;
    await ctx.rows.altered(ctx, table, { type: "modified", column });
  };
}

export function changeType(column: Column, type: string, collation: string | undefined): void {
  const [from, to] = [splitType(column.type), splitType(type)];
  const refuse = (code: string, why = ""): Error =>
    compilation(
      code,
      "22000",
      `cannot change column ${column.name} from type ${column.type} to ${type}${why}`,
    );
  if (from.family !== to.family || (!/VARCHAR|NUMBER/.test(to.family) && type !== column.type))
    throw refuse("002108");
  if (to.family === "VARCHAR" && to.size < from.size)
    throw refuse("040050", " because reducing the byte-length of a varchar is not supported.");
  if (to.family === "NUMBER" && to.scale !== from.scale)
    throw refuse("040052", " because changing the scale of a number is not supported.");
  if (collation !== column.collation) throw refuse("040053", " because they have incompatible collations.");
  column.type = type;
}

function retype(p: Parser, given = parseType(p)): ColumnChange {
  const collation = p.accept("COLLATE") ? p.string().toLowerCase() : undefined;
  return structural((column, _table, { quirks }) =>
    changeType(column, withDefaultLength(given, quirks), collation),
  );
}

export function changeNullability(column: Column, table: Relation, nullable: boolean): void {
  if (isHybrid(table)) throw invented("NOT NULL cannot be changed on a hybrid table.");
  if (!nullable && table.rows > 0 && /^(VARIANT|ARRAY|OBJECT)/.test(column.type))
    throw invented(
      `Semi-structured column '${column.name}' can only be set NOT NULL while the table is empty.`,
    );
  column.nullable = nullable;
}

/** Without a value, it drops the default. */
export function changeDefault(column: Column, value?: string): void {
  if (value === undefined && column.addedWithDefault)
    throw invented(`The default of column '${column.name}' was added with it and cannot be dropped.`);
  if (value !== undefined && ![value, column.default].every((it) => it?.endsWith(".NEXTVAL")))
    throw compilation("000002", "0A000", "Unsupported feature 'Alter Column Set Default'.");
  Object.assign(column, { default: value, identity: undefined });
}

const nullability =
  (nullable: boolean): ColumnAction =>
  () =>
    structural((column, table) => changeNullability(column, table, nullable));

const setPolicy =
  (kind: string): ColumnAction =>
  (p, name) => {
    const clause = parsePolicyClause(p, kind, name);
    const force = p.accept("FORCE");
    return (_column, table, ctx) => attachPolicy(ctx, table, clause, force);
  };

/** A list whose commas could also start the next column. */
function untilNextColumn<T>(p: Parser, item: () => T): T[] {
  const items = [item()];
  while (p.word(1) !== "COLUMN" && !/^(UN)?SET$/.test(p.word(2)) && p.accept(",")) items.push(item());
  return items;
}

export const COLUMN_ACTIONS: Record<string, ColumnAction> = {
  "SET DATA TYPE": (p) => retype(p),
  TYPE: (p) => retype(p),
  "SET NOT NULL": nullability(false),
  "NOT NULL": nullability(false),
  "DROP NOT NULL": nullability(true),
  "DROP DEFAULT": () => structural((column) => changeDefault(column)),
  "SET DEFAULT": (p) => {
    const value = p.text(p.until((word) => word === ",")).toUpperCase();
    return structural((column) => changeDefault(column, value));
  },
  COMMENT: (p) => {
    const comment = p.string();
    return (column) => (column.comment = comment);
  },
  "UNSET COMMENT": () => (column) => (column.comment = undefined),
  "SET MASKING POLICY": setPolicy("MASKING POLICY"),
  "SET PROJECTION POLICY": setPolicy("PROJECTION POLICY"),
  "UNSET MASKING POLICY": (_p, name) => (_column, table, ctx) =>
    detachPolicy(ctx, table, "MASKING POLICY", name),
  "UNSET PROJECTION POLICY": (_p, name) => (_column, table, ctx) =>
    detachPolicy(ctx, table, "PROJECTION POLICY", name),
  "SET TAG": (p) => {
    const tags = untilNextColumn(p, () => parseTagValue(p));
    return (column, _table, ctx) => (column.tags = { ...column.tags, ...resolveTags(ctx, tags) });
  },
  "UNSET TAG": (p) => {
    const tags = untilNextColumn(p, () => p.path());
    return (column, _table, ctx) => (column.tags = withoutTags(ctx, column.tags ?? {}, tags));
  },
};

const modify: Actions<Relation>[string] = (p) => {
  const parts: string[] = [];
  const item = (): [string, ColumnChange] => {
    p.accept("COLUMN");
    const name = p.name();
    const type = acceptType(p);
    const action = type ? "TYPE" : p.oneOf(COLUMN_ACTIONS);
    parts.push(/POLICY|TAG/.test(action) ? action : "MODIFY");
    return [name, type ? retype(p, type) : COLUMN_ACTIONS[action]!(p, name)];
  };
  const changes = p.sees("(") ? p.listOf(item) : p.separated(item);
  const changeAll: Change<Relation> = async (table, ctx) => {
    for (const [name, change] of changes) await change(columnNamed(table, name), table, ctx);
  };
  return Object.assign(changeAll, { parts });
};

export const modifyColumnActions: Actions<Relation> = { ALTER: modify, MODIFY: modify };

/** Checks a column that is added to a table which may have rows. */
export function admitColumn(table: Relation, column: Column): void {
  if (column.default?.includes("(") && !column.default.startsWith("'"))
    throw invented("A column can only be added with a constant default.");
  if (table.rows > 0 && !column.nullable && column.default === undefined) {
    throw invented(
      `Non-nullable column '${column.name}' cannot be added to non-empty table '${table.name}' unless it has a non-null default value.`,
    );
  }
  column.addedWithDefault = column.default !== undefined;
}

const add: Actions<Relation>[string] = (p) => {
  const ifNotExists = p.accept("IF NOT EXISTS");
  const item = (): ReturnType<typeof parseColumn> => {
    p.accept("COLUMN");
    return parseColumn(p, true);
  };
  const all = p.sees("(") ? p.listOf(item) : p.separated(item);
  return async (table, ctx) => {
    const clauses = all.filter(
      ({ column }) => !ifNotExists || !table.columns.some(({ name }) => name === column.name),
    );
    const added = addColumns(ctx, table, clauses);
    for (const column of added) admitColumn(table, column);
    for (const constraint of clauses.flatMap((it) => it.constraints)) addConstraint(ctx, table, constraint);
    if (table.searchesAllColumns) addSearchPaths(table);
    for (const column of added) await ctx.rows.altered(ctx, table, { type: "added", column });
  };
};

export function removeColumn(table: Relation, { name }: Column): void {
  const refuse = (why: string): Error => invented(`Column '${name}' cannot be dropped: ${why}.`);
  if (table.columns.length === 1) throw refuse("it is the only one");
  if (clusteringColumns(table).includes(name)) throw refuse("it belongs to the clustering key");
  if (table.indexes.some((index) => [...index.columns, ...index.include].includes(name)))
    throw refuse("it is used by an index");
  if (table.policies.some((use) => use.column !== name && use.arguments.includes(name)))
    throw refuse("a policy uses it");
  table.columns = table.columns.filter((it) => it.name !== name);
  table.constraints = table.constraints.filter(({ columns }) => !columns.includes(name));
  table.policies = table.policies.filter(({ column }) => column !== name);
  table.search = table.search.filter(({ column }) => column !== name);
  table.metrics = table.metrics?.filter(({ columns }) => !columns.includes(name));
  table.version++;
}

const drop: Actions<Relation>[string] = (p) => {
  const ifExists = p.accept("IF EXISTS");
  const column = (): string => (p.accept("COLUMN"), p.name());
  const names = p.sees("(") ? p.listOf(column) : p.separated(column);
  return async (table, ctx) => {
    const present = names.filter((name) => !ifExists || table.columns.some((it) => it.name === name));
    const columns = present.map((name) => columnNamed(table, name));
    for (const column of columns) removeColumn(table, column);
    for (const column of columns) await ctx.rows.altered(ctx, table, { type: "dropped", column });
  };
};

function followRename(ctx: Context, table: Relation, from: string, to: string): void {
  const renamed = (names: string[]): string[] => names.map((name) => (name === from ? to : name));
  const inExpression = (sql: string): string =>
    tokenize(sql)
      .filter((token) => isName(token) && token.value === from)
      .reduceRight((text, { start, end }) => text.slice(0, start) + quoteName(to) + text.slice(end), sql);

  for (const it of [...table.constraints, ...table.indexes, ...(table.metrics ?? [])])
    it.columns = renamed(it.columns);
  for (const it of table.constraints) it.check &&= inExpression(it.check);
  for (const index of table.indexes) index.include = renamed(index.include);
  for (const use of table.policies)
    Object.assign(use, { arguments: renamed(use.arguments), column: use.column === from ? to : use.column });
  for (const path of table.search.filter(({ column }) => column === from)) {
    Object.assign(path, { column: to, target: to + path.target.slice(from.length) });
  }
  for (const { references } of [table, ...referencing(ctx, table)].flatMap(
    ({ constraints }) => constraints,
  )) {
    if (references?.table === table.id) references.columns = renamed(references.columns);
  }
}

export const reshapeActions: Actions<Relation> = {
  ADD: add,
  "ADD COLUMN": add,
  DROP: drop,
  "DROP COLUMN": drop,
  "RENAME COLUMN": (p) => {
    const from = p.name();
    p.expect("TO");
    const to = p.name();
    return async (table, ctx) => {
      const column = columnNamed(table, from);
      if (table.columns.some(({ name }) => name === to)) throw duplicateColumn(to);
      if (clusteringColumns(table).includes(from))
        throw invented(`Cannot rename column '${from}', which belongs to a clustering key.`);
      column.name = to;
      table.version++;
      await ctx.rows.altered(ctx, table, { type: "renamed", column, from });
      followRename(ctx, table, from, to);
    };
  },
};
