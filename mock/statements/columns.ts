// Column definitions, as CREATE and ADD COLUMN write them.
import type { Context } from "../account";
import type { Column, Relation } from "../catalog/types";
import { compilation, invalidIdentifier } from "../errors";
import { list } from "../result";
import { acceptType, parseType, withDefaultLength } from "../sql/data-types";
import { keyword, quoteName } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { optionalWith } from "../sql/properties";
import { acceptConstraint, type ConstraintClause } from "./constraints";
import { resolveTags, tagClause, type TagValue } from "./labels";
import { effective } from "./parameters";
import { attachPolicy, parsePolicyClause, type PolicyClause } from "./policy-uses";

export interface ColumnClause {
  column: Omit<Column, "type"> & { type?: string };
  tags: TagValue[];
  policies: PolicyClause[];
  constraints: ConstraintClause[];
}

const AFTER_DEFAULT = new Set([
  ",",
  ...list(
    "NOT, COMMENT, COLLATE, WITH, MASKING, PROJECTION, TAG, CONSTRAINT, PRIMARY, UNIQUE, REFERENCES, CHECK, FOREIGN, AUTOINCREMENT, IDENTITY",
  ),
]);

export function columnNamed(relation: Relation, name: string): Column {
  const column = relation.columns.find((it) => it.name === name);
  if (!column) throw invalidIdentifier(quoteName(name));
  return column;
}

export function duplicateColumn(name: string): Error {
  return compilation("002025", "42S21", `duplicate column name '${name}'`);
}

function parseIdentity(p: Parser): string {
  let [start, step] = p.sees("(") ? p.listOf(() => p.number()) : [1, 1];
  if (p.acceptAny(["START", "START WITH", "START =", "START WITH ="])) start = p.number();
  if (p.acceptAny(["INCREMENT", "INCREMENT BY", "INCREMENT =", "INCREMENT BY ="])) step = p.number();
  return `IDENTITY START ${start} INCREMENT ${step} ${p.acceptAny(["ORDER", "NOORDER"]) ?? "NOORDER"}`;
}

/** Snowflake echoes a default with its words in upper case. */
function parseDefault(p: Parser): string {
  const tokens = p.until((word) => AFTER_DEFAULT.has(word) && p.word(-1) !== "IS");
  return tokens
    .map(
      (token, at) =>
        (at > 0 && tokens[at - 1]!.end < token.start ? " " : "") + (keyword(token) || p.text([token])),
    )
    .join("");
}

export function plainColumn(name: string, type?: string): ColumnClause {
  return { column: { name, type, nullable: true }, tags: [], policies: [], constraints: [] };
}

export function parseColumn(p: Parser, needsType: boolean): ColumnClause {
  const name = p.name();
  const clause = plainColumn(name, needsType ? parseType(p) : acceptType(p));
  const { column } = clause;
  const virtual = (): void => {
    column.expression = p
      .text(p.until((word) => word === "VIRTUAL" || AFTER_DEFAULT.has(word)))
      .replace(/^\((.*)\)$/s, "$1");
    p.accept("VIRTUAL");
  };
  const policy = (kind: string) => () => clause.policies.push(parsePolicyClause(p, kind, name));
  const options: Record<string, () => unknown> = {
    "NOT NULL": () => (column.nullable = false),
    NULL: () => (column.nullable = true),
    DEFAULT: () => (column.default = parseDefault(p)),
    AUTOINCREMENT: () => (column.identity = parseIdentity(p)),
    IDENTITY: () => (column.identity = parseIdentity(p)),
    AS: virtual,
    "GENERATED ALWAYS AS": virtual,
    COLLATE: () => (column.collation = p.string().toLowerCase()),
    COMMENT: () => (column.comment = p.string()),
    ...optionalWith({
      "MASKING POLICY": policy("MASKING POLICY"),
      "PROJECTION POLICY": policy("PROJECTION POLICY"),
    }),
    ...tagClause(p, clause.tags),
  };
  for (;;) {
    const option = p.acceptAny(options);
    const constraint = option === undefined ? acceptConstraint(p, name) : undefined;
    if (option !== undefined) options[option]!();
    else if (constraint) clause.constraints.push(constraint);
    else return clause;
  }
}

/** Adds columns with their tags and policies. `types` are the query's, for columns that name none. */
export function addColumns(
  ctx: Context,
  relation: Relation,
  clauses: ColumnClause[],
  types: string[] = [],
): Column[] {
  const names = new Set(relation.columns.map(({ name }) => name));
  const inherited = String(effective(ctx, relation, "DEFAULT_DDL_COLLATION")) || undefined;
  const added = clauses.map(({ column, tags }, at) => {
    if (names.has(column.name)) throw duplicateColumn(column.name);
    names.add(column.name);
    const type = withDefaultLength(column.type ?? types[at] ?? "VARCHAR", ctx.quirks);
    const collation = column.collation ?? (type.startsWith("VARCHAR") ? inherited : undefined);
    return { ...column, type, collation, tags: tags.length > 0 ? resolveTags(ctx, tags) : undefined };
  });
  relation.columns = [...relation.columns, ...added];
  for (const policy of clauses.flatMap(({ policies }) => policies)) attachPolicy(ctx, relation, policy);
  return added;
}
