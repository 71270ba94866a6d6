// The engine's tables have no constraints. The catalog's are checked by counting the rows that break them.
import type { Context } from "../../account";
import type { Constraint, Relation } from "../../catalog/types";
import { invented, SqlError } from "../../errors";
import { splitType } from "../../sql/data-types";
import { quoted } from "./values";

export interface Rule {
  /** A query, in Snowflake's dialect, for how many rows break the rule. */
  count: string;
  error: SqlError;
}

const pathOf = (ctx: Context, table: Relation): string => ctx.catalog.pathOf(table).map(quoted).join(".");

function countWhere(ctx: Context, table: Relation, condition: string): string {
  return `SELECT COUNT(*) FROM ${pathOf(ctx, table)} WHERE ${condition}`;
}

/** A query for how many rows break a constraint. A key with a NULL in it breaks none. */
export function countBreaches(
  ctx: Context,
  table: Relation,
  { columns, check, references }: Constraint,
): string {
  if (check !== undefined) return countWhere(ctx, table, `NOT (${check}\n)`);
  const keys = columns.map((column) => `c.${quoted(column)}`);
  const rows = `${pathOf(ctx, table)} c WHERE ${keys.map((key) => `${key} IS NOT NULL`).join(" AND ")}`;
  if (!references)
    return `SELECT (SELECT COUNT(*) FROM ${rows}) - COUNT(*) FROM (SELECT DISTINCT ${keys.join(", ")} FROM ${rows})`;
  const parent = references.table === table.id ? table : ctx.catalog.get<Relation>(references.table);
  if (!parent) return "SELECT 0";
  const matches = references.columns.map((column, at) => `p.${quoted(column)} = ${keys[at]}`).join(" AND ");
  return `SELECT COUNT(*) FROM ${rows} AND NOT EXISTS (SELECT 1 FROM ${pathOf(ctx, parent)} p WHERE ${matches})`;
}

const duplicate = (name: string): SqlError =>
  new SqlError("200001", "22000", `Duplicate key value violates unique constraint "${name}"`);

function errorOf(table: Relation, { type, name, check }: Constraint): SqlError {
  if (type === "PRIMARY KEY") return new SqlError("200001", "22000", "A primary key already exists.");
  if (type === "UNIQUE") return duplicate(name);
  if (type === "FOREIGN KEY")
    return new SqlError("200009", "22000", `Foreign key constraint "${name}" was violated.`);
  const message = `Operation on table ${table.name} failed because CHECK constraint ${name}, which requires that ${check}, was violated`;
  return new SqlError("001185", "23514", message);
}

export function columnRules(ctx: Context, table: Relation, columns = table.columns): Rule[] {
  return columns.flatMap(({ name, type, nullable }) => {
    const { family, size } = splitType(type);
    const rules: Rule[] = [];
    if (!nullable) {
      const error = new SqlError("100072", "22000", "NULL result in a non-nullable column");
      rules.push({ count: countWhere(ctx, table, `${quoted(name)} IS NULL`), error });
    }
    if (family === "VARCHAR" && size > 0 && size < ctx.quirks.defaultVarcharLength) {
      const error = invented(`String for column ${name} is too long and would be truncated`, "100078");
      rules.push({ count: countWhere(ctx, table, `LENGTH(${quoted(name)}::VARCHAR) > ${size}`), error });
    }
    return rules;
  });
}

/** What a write to the table must not break. Only hybrid tables enforce their keys. */
export function rulesOf(ctx: Context, table: Relation): Rule[] {
  const hybrid = table.kind === "HYBRID TABLE";
  const own = table.constraints
    .filter(({ type }) => hybrid || type === "CHECK")
    .map((constraint) => ({
      count: countBreaches(ctx, table, constraint),
      error: errorOf(table, constraint),
    }));
  const indexes = table.indexes
    .filter(({ unique, constraint }) => unique && constraint === undefined)
    .map(({ name, columns }) => ({
      count: countBreaches(ctx, table, { name, columns, type: "UNIQUE" }),
      error: duplicate(name),
    }));
  const error = new SqlError("200008", "22000", "Foreign keys that reference key values still exist.");
  const children = (hybrid ? ctx.catalog.referring<Relation>(`id:${table.id}`) : []).flatMap((child) =>
    child.constraints
      .filter(({ references }) => references?.table === table.id)
      .map((constraint) => ({ count: countBreaches(ctx, child, constraint), error })),
  );
  return [...columnRules(ctx, table), ...own, ...indexes, ...children];
}
