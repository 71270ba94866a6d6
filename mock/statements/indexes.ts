// The secondary indexes of hybrid tables, and the listings of indexes and keys.
import { authorizeAlter } from "../access/requirements";
import { type Context, poll } from "../account";
import { find } from "../catalog/names";
import type { Constraint, Index, Relation } from "../catalog/types";
import { invented, notFound } from "../errors";
import { type Row, status, trueFalse, yesNo } from "../result";
import { addIndex, isHybrid, parseIndexColumns, startBuild } from "./constraints";
import { parseCreation, type Statement, type Statements } from "./objects";
import { commonCells, inScope, limited, parseLike, parseLimit, parseScope, shown } from "./show";

function withoutIndex(table: Relation, name: string): Index[] {
  const index = table.indexes.find((it) => it.name === name);
  if (index?.constraint !== undefined)
    throw invented(`Index '${name}' enforces a constraint. Drop the constraint instead.`);
  return table.indexes.filter((it) => it !== index);
}

const createIndex: Statement = (p) => {
  const { path, orReplace, ifNotExists } = parseCreation(p, "INDEX");
  if (path.length > 1) throw p.unexpected(p.peek(-2));
  p.expect("ON");
  const tablePath = p.path();
  const clause = parseIndexColumns(p, path[0]!);
  return (ctx) => {
    const table = find<Relation>(ctx, "TABLE", tablePath);
    authorizeAlter(ctx, table, ["CREATE INDEX"]);
    if (!isHybrid(table)) throw invented(`Table '${table.name}' is not a hybrid table.`);
    if (ifNotExists && table.indexes.some(({ name }) => name === clause.name)) return status();
    const draft = { ...table, indexes: orReplace ? withoutIndex(table, clause.name) : [...table.indexes] };
    startBuild(ctx, draft, addIndex(ctx, draft, clause));
    ctx.catalog.update(table, draft);
    return status();
  };
};

const dropIndex: Statement = (p) => {
  const ifExists = p.accept("IF EXISTS");
  const path = p.path();
  if (path.length < 2) throw p.unexpected();
  return (ctx) => {
    if (path.length > 3 && ctx.quirks.dropIndexByFullName === "refused")
      throw invented("An index name has too many qualifiers.", "001003", "42000");
    const table = find<Relation>(ctx, "TABLE", path.slice(0, -1));
    authorizeAlter(ctx, table, ["DROP INDEX"]);
    const indexes = withoutIndex(table, path.at(-1)!);
    if (indexes.length === table.indexes.length && !ifExists) throw notFound("INDEX", path.at(-1)!);
    ctx.catalog.update(table, { indexes });
    return status();
  };
};

function indexStatus({ building, violated }: Index): Partial<Row> {
  if (poll(building)) return { status: "BUILD IN PROGRESS", status_info: "" };
  if (!violated) return { status: "ACTIVE", status_info: "" };
  return { status: "BUILD VALIDATION FAILURE", status_info: "Existing rows violate the constraint. [mock]" };
}

const showIndexes: Statement = (p) => {
  const like = parseLike(p);
  const scope = parseScope(p, ["TABLE"]);
  const limit = parseLimit(p);
  const from = limit !== undefined && p.accept("FROM") ? p.string() : "";
  return (ctx) => {
    const all = inScope<Relation>(ctx, "TABLE", scope, isHybrid)
      .flatMap((table) =>
        table.indexes.filter(({ name }) => like(name) && name > from).map((index) => ({ table, index })),
      )
      .sort((a, b) => Number(a.index.name > b.index.name) - Number(a.index.name < b.index.name));
    const records = limited(all, limit).map(({ table, index }) => ({
      ...commonCells(table, ctx),
      ...indexStatus(index),
      created_on: new Date(index.createdOn),
      name: index.name,
      is_unique: yesNo(index.unique),
      table: table.name,
      columns: `[${index.columns.join(", ")}]`,
      included_columns: `[${index.include.join(", ")}]`,
    }));
    const columns = `created_on, name, is_unique, table, columns, included_columns, database_name, schema_name, owner,
      status, status_info, owner_role_type`;
    return shown(ctx, "INDEXES", columns, records);
  };
};

function place(ctx: Context, table: Relation, column: string | undefined, prefix = ""): Partial<Row> {
  const [database, schema] = ctx.catalog.pathOf(table);
  return {
    [`${prefix}database_name`]: database,
    [`${prefix}schema_name`]: schema,
    [`${prefix}table_name`]: table.name,
    [`${prefix}column_name`]: column,
  };
}

function keyCells(
  ctx: Context,
  table: Relation,
  { name, columns, references, rely, comment }: Constraint,
  at: number,
): Partial<Row> {
  const shared = {
    created_on: new Date(table.createdOn),
    key_sequence: at + 1,
    rely: trueFalse(rely),
    comment,
  };
  const target = references && ctx.catalog.get<Relation>(references.table);
  if (!target) return { ...shared, ...place(ctx, table, columns[at]), constraint_name: name };
  return {
    ...shared,
    ...place(ctx, target, references.columns[at], "pk_"),
    ...place(ctx, table, columns[at], "fk_"),
    update_rule: references.onUpdate,
    delete_rule: references.onDelete,
    fk_name: name,
    pk_name: target.constraints.find(
      (key) => !key.references && key.columns.join() === references.columns.join(),
    )?.name,
    deferrability: "NOT DEFERRABLE",
  };
}

function showKeys(what: string, type: Constraint["type"], columns: string): Statements {
  const statement: Statement = (p) => {
    const scope = parseScope(p, ["TABLE"]);
    if (scope.path) scope.level ??= "TABLE";
    return (ctx) => {
      const records = inScope<Relation>(ctx, "TABLE", scope, () => true).flatMap((table) =>
        table.constraints
          .filter((it) => it.type === type)
          .flatMap((it) => it.columns.map((_, at) => keyCells(ctx, table, it, at))),
      );
      return shown(ctx, what, columns, limited(records, undefined, true));
    };
  };
  return { [`SHOW ${what}`]: statement };
}

const KEY_COLUMNS =
  "created_on, database_name, schema_name, table_name, column_name, key_sequence, constraint_name, rely, comment";

export const indexes: Statements = {
  "CREATE INDEX": createIndex,
  "DROP INDEX": dropIndex,
  "SHOW INDEXES": showIndexes,
  ...showKeys("PRIMARY KEYS", "PRIMARY KEY", KEY_COLUMNS),
  ...showKeys("UNIQUE KEYS", "UNIQUE", KEY_COLUMNS),
  ...showKeys(
    "IMPORTED KEYS",
    "FOREIGN KEY",
    `created_on, pk_database_name, pk_schema_name, pk_table_name, pk_column_name, fk_database_name, fk_schema_name,
      fk_table_name, fk_column_name, key_sequence, update_rule, delete_rule, fk_name, pk_name, deferrability, rely, comment`,
  ),
};
