// Constraints, and the indexes that enforce them on a hybrid table.
import { authorize } from "../access/requirements";
import { type Context, underWay } from "../account";
import { find } from "../catalog/names";
import type { Constraint, Index, Path, Relation } from "../catalog/types";
import { alreadyExists, invalidIdentifier, invented, SqlError } from "../errors";
import { list } from "../result";
import { quoteName } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import type { Actions } from "./alterations";

export interface ConstraintClause extends Omit<Constraint, "name" | "references"> {
  name?: string;
  references?: { path: Path; columns?: string[]; onDelete: string; onUpdate: string };
  notEnforced?: boolean;
}

export type IndexClause = Pick<Index, "name" | "columns" | "include">;

const RULES = list("RESTRICT, NO ACTION, CASCADE, SET NULL, SET DEFAULT");
const PROPERTIES = list(
  "ENFORCED, NOT ENFORCED, RELY, NORELY, VALIDATE, NOVALIDATE, ENABLE, DISABLE, DEFERRABLE, NOT DEFERRABLE, INITIALLY DEFERRED, INITIALLY IMMEDIATE, MATCH FULL, MATCH SIMPLE, MATCH PARTIAL",
);

export const isHybrid = (relation: Relation): boolean => relation.kind === "HYBRID TABLE";

export const isReshapable = ({ kind }: Relation): boolean => /^(HYBRID |ICEBERG )?TABLE$/.test(kind);

function parseProperties(p: Parser): Pick<ConstraintClause, "rely" | "notEnforced"> {
  const given: string[] = [];
  for (let property; (property = p.acceptAny(PROPERTIES));) given.push(property);
  const rely = given.findLast((it) => it.endsWith("RELY"));
  return {
    notEnforced: given.includes("NOT ENFORCED"),
    rely: rely === undefined ? undefined : rely === "RELY",
  };
}

/** Reads a constraint if one stands next: that of `column`, or else one that lists its columns. */
export function acceptConstraint(p: Parser, column?: string): ConstraintClause | undefined {
  const name = p.accept("CONSTRAINT") ? p.name() : undefined;
  const type = (p.acceptAny(["PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK"]) ??
    (column !== undefined && p.sees("REFERENCES") ? "FOREIGN KEY" : undefined)) as
    Constraint["type"] | undefined;
  if (!type && name !== undefined) throw p.unexpected();
  if (!type) return undefined;
  const clause: ConstraintClause = { name, type, columns: [] };
  if (type === "CHECK") clause.check = p.group();
  else clause.columns = column === undefined ? p.names() : [column];
  if (type === "FOREIGN KEY") {
    p.expect("REFERENCES");
    const references = {
      path: p.path(),
      columns: p.sees("(") ? p.names() : undefined,
      onDelete: "NO ACTION",
      onUpdate: "NO ACTION",
    };
    p.acceptAny(PROPERTIES.filter((it) => it.startsWith("MATCH")));
    for (let event; (event = p.acceptAny(["ON DELETE", "ON UPDATE"]));) {
      references[event === "ON DELETE" ? "onDelete" : "onUpdate"] = p.oneOf(RULES);
    }
    clause.references = references;
  }
  Object.assign(clause, parseProperties(p));
  // After an inline constraint, a comment is the column's.
  if (column === undefined && p.peek(1).type === "string" && p.accept("COMMENT")) clause.comment = p.string();
  return clause;
}

export function parseIndexColumns(p: Parser, name: string): IndexClause {
  return { name, columns: p.names(), include: p.accept("INCLUDE") ? p.names() : [] };
}

function checkColumns(table: Relation, names: string[], indexed: boolean): void {
  for (const name of names) {
    const column = table.columns.find((it) => it.name === name);
    if (!column) throw invalidIdentifier(quoteName(name));
    if (indexed && column.collation)
      throw invented(`Column '${name}' has a collation and cannot be indexed.`, "391464", "0A000");
    if (indexed && /^(VARIANT|OBJECT|ARRAY|MAP|GEO|VECTOR|TIMESTAMP_TZ)/.test(column.type)) {
      throw invented(`Column '${name}' of type ${column.type} cannot be indexed.`);
    }
  }
}

export function addIndex(
  ctx: Context,
  table: Relation,
  clause: IndexClause,
  more: Partial<Index> = {},
): Index {
  checkColumns(table, clause.columns, true);
  checkColumns(table, clause.include, false);
  if (table.indexes.some(({ name }) => name === clause.name)) throw alreadyExists(clause.name);
  const twin = table.indexes.find(
    (it) => it.constraint === undefined && it.columns.join("\0") === clause.columns.join("\0"),
  );
  if (twin && more.constraint === undefined)
    throw invented(`Index '${twin.name}' already has these columns.`);
  const index = { ...clause, unique: false, createdOn: ctx.account.now(), ...more };
  table.indexes.push(index);
  return index;
}

/** Starts the one build that a table can have under way. */
export function startBuild(ctx: Context, table: Relation, index: Index): void {
  if (table.indexes.some(({ building }) => underWay(building))) {
    throw invented(`Another index of table '${table.name}' is being built.`);
  }
  index.building = ctx.account.beginTransition();
}

function resolveReference(
  ctx: Context,
  table: Relation,
  { columns, references }: ConstraintClause,
): Constraint["references"] {
  if (!references) return undefined;
  const { path, onDelete, onUpdate } = references;
  const own = ctx.catalog.pathOf(table);
  const full = [...own.slice(0, 3 - path.length), ...path];
  const target = full.every((part, at) => part === own[at])
    ? table
    : authorize(ctx, "refer to a key", find<Relation>(ctx, "TABLE", full));
  const keys = target.constraints.filter(({ type }) => type === "PRIMARY KEY" || type === "UNIQUE");
  const key = keys.find((it) =>
    references.columns ? it.columns.join("\0") === references.columns.join("\0") : it.type === "PRIMARY KEY",
  );
  if (key?.columns.length !== columns.length)
    throw invented(`Table '${target.name}' has no key that matches the foreign key.`);
  if (isHybrid(table) !== isHybrid(target) || (isHybrid(table) && full[0] !== own[0])) {
    throw invented("A foreign key of a hybrid table joins hybrid tables of one database.");
  }
  if (isHybrid(table) && [onDelete, onUpdate].some((rule) => !RULES.slice(0, 2).includes(rule))) {
    throw invented("A foreign key of a hybrid table takes only RESTRICT or NO ACTION.");
  }
  return { table: target.id, columns: [...key.columns], onDelete, onUpdate };
}

function indexName(table: Relation, { name, type, columns }: ConstraintClause): string {
  if (type === "PRIMARY KEY") return `SYS_INDEX_${table.name}_PRIMARY`;
  return name ?? ["SYS_INDEX", table.name, type.replace(" ", "_"), ...columns].join("_");
}

export function addConstraint(ctx: Context, table: Relation, clause: ConstraintClause): Index | undefined {
  const { type, columns, check, rely, comment } = clause;
  if (clause.notEnforced && isHybrid(table)) {
    if (type === "CHECK") return undefined;
    throw invented("The keys of a hybrid table are always enforced.");
  }
  const name = clause.name ?? `SYS_CONSTRAINT_${ctx.catalog.newId().toString(16).padStart(8, "0")}`;
  checkColumns(table, columns, false);
  if (table.constraints.some((it) => it.name === name)) throw alreadyExists(name);
  if (type === "PRIMARY KEY") {
    if (table.constraints.some((it) => it.type === type))
      throw invented(`Table '${table.name}' already has a primary key.`);
    for (const column of table.columns) column.nullable &&= !columns.includes(column.name);
  }
  table.constraints.push({
    name,
    type,
    columns,
    check,
    rely,
    comment,
    references: resolveReference(ctx, table, clause),
  });
  if (!isHybrid(table) || type === "CHECK") return undefined;
  const index = { name: indexName(table, clause), columns: [...columns], include: [] };
  return addIndex(ctx, table, index, { unique: type !== "FOREIGN KEY", constraint: name });
}

/** The other tables with a foreign key to this one. */
export function referencing({ catalog }: Context, table: Relation): Relation[] {
  return catalog.referring<Relation>(`id:${table.id}`).filter(({ id }) => id !== table.id);
}

type Matcher = (constraint: Constraint) => boolean;

/** A constraint by its name, or else by its type and columns. */
function parseMatcher(p: Parser, type?: Constraint["type"]): Matcher {
  const name = type ? undefined : p.name();
  const columns = type && (type !== "PRIMARY KEY" || p.sees("(")) ? p.names().join() : undefined;
  return (it) =>
    it.name === name || (it.type === type && (columns ?? it.columns.join()) === it.columns.join());
}

function matching(table: Relation, matches: Matcher): Constraint {
  const constraint = table.constraints.find(matches);
  if (!constraint) throw invented(`Table '${table.name}' has no such constraint.`, "002003", "02000");
  return constraint;
}

function dropConstraint(ctx: Context, table: Relation, constraint: Constraint): void {
  if (isHybrid(table) && constraint.type === "PRIMARY KEY")
    throw invented("The primary key of a hybrid table cannot be dropped.");
  const needed = ({ references }: Constraint): boolean =>
    references?.table === table.id && references.columns.join() === constraint.columns.join();
  if (
    constraint.type === "UNIQUE" &&
    referencing(ctx, table).some(({ constraints }) => constraints.some(needed))
  ) {
    throw invented(`A foreign key refers to constraint '${constraint.name}'.`);
  }
  table.constraints = table.constraints.filter((it) => it !== constraint);
  table.indexes = table.indexes.filter((it) => it.constraint !== constraint.name);
}

const add: Actions<Relation>[string] = (p) => {
  // The action's name has taken the first word of the constraint.
  p.at--;
  const clause = acceptConstraint(p);
  if (!clause) throw p.unexpected();
  return async (table, ctx) => {
    const late = clause.type === "UNIQUE" || clause.type === "FOREIGN KEY";
    if (isHybrid(table) && (!late || ctx.quirks.hybridAddConstraint === "refused")) {
      throw new SqlError(
        "000002",
        "0A000",
        `A ${clause.type} constraint can only be defined when a hybrid table is created. [mock]`,
      );
    }
    const index = addConstraint(ctx, table, clause);
    if (!index) return;
    startBuild(ctx, table, index);
    index.violated = await ctx.rows.violates(ctx, table, table.constraints.at(-1)!);
  };
};

function drop(type?: Constraint["type"]): Actions<Relation>[string] {
  return (p) => {
    const matches = parseMatcher(p, type);
    p.acceptAny(["CASCADE", "RESTRICT"]);
    return (table, ctx) => dropConstraint(ctx, table, matching(table, matches));
  };
}

function modify(type?: Constraint["type"]): Actions<Relation>[string] {
  return (p) => {
    const matches = parseMatcher(p, type);
    const { rely } = parseProperties(p);
    return (table) => {
      const constraint = matching(table, matches);
      constraint.rely = rely ?? constraint.rely;
    };
  };
}

const modifyActions = ["ALTER", "MODIFY"].flatMap((verb) => [
  [`${verb} CONSTRAINT`, modify()] as const,
  ...(["PRIMARY KEY", "UNIQUE", "FOREIGN KEY"] as const).map(
    (type) => [`${verb} ${type}`, modify(type)] as const,
  ),
]);

export const constraintActions: Actions<Relation> = {
  ...Object.fromEntries(modifyActions),
  "ADD CONSTRAINT": add,
  "ADD PRIMARY": add,
  "ADD UNIQUE": add,
  "ADD FOREIGN": add,
  "ADD CHECK": add,
  "DROP CONSTRAINT": drop(),
  "DROP PRIMARY KEY": drop("PRIMARY KEY"),
  "DROP UNIQUE": drop("UNIQUE"),
  "DROP FOREIGN KEY": drop("FOREIGN KEY"),
  "RENAME CONSTRAINT": (p) => {
    const from = p.name();
    p.expect("TO");
    const to = p.name();
    return (table) => {
      const constraint = table.constraints.find(({ name }) => name === from);
      if (!constraint) throw invented(`Constraint '${from}' does not exist.`, "002003", "02000");
      if (table.constraints.some(({ name }) => name === to)) throw alreadyExists(to);
      constraint.name = to;
      for (const index of table.indexes.filter((it) => it.constraint === from)) {
        Object.assign(index, { constraint: to, name: index.name === from ? to : index.name });
      }
    };
  },
};
