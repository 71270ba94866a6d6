// What CREATE and ALTER share across all kinds of table and view.
import type { Context } from "../account";
import { sourcesOf, within } from "../catalog/names";
import type { Entity, Relation, Warehouse } from "../catalog/types";
import { compilation, invalidIdentifier, invented, SqlError } from "../errors";
import type { Result } from "../result";
import type { AnalysedQuery } from "../rows/store";
import { analyse } from "../sql/analysis";
import { plainColumns } from "../sql/expression-shape";
import { quoteName, tokenize } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { type Assignments, type Clauses, parseOptions, type Readers, readProps } from "../sql/properties";
import { parseQuery, type Query } from "../sql/query";
import { addColumns, type ColumnClause, parseColumn } from "./columns";
import {
  acceptConstraint,
  addConstraint,
  addIndex,
  type ConstraintClause,
  type IndexClause,
  isHybrid,
  parseIndexColumns,
} from "./constraints";
import { checkRetention, inTransientParent } from "./containers";
import {
  type Actions,
  create,
  type Creation,
  optionalWith,
  parseCreation,
  renameAction,
  tagClause,
} from "./objects";
import { attachPolicy, LIFECYCLE, parsePolicyClause, type PolicyClause } from "./policy-uses";
import { foldsQuotedNames } from "./parameters";

export interface Definition {
  creation: Creation;
  modifiers: Set<string>;
  columns: ColumnClause[];
  constraints: ConstraintClause[];
  indexes: IndexClause[];
  assignments: Assignments;
  policies: PolicyClause[];
  clusterBy?: string[];
  copyTags?: boolean;
  frozenWhere?: string;
  query?: { sql: string; parsed: Query };
  /** The statement as typed: up to its options, and whole. */
  head: string;
  text: string;
}

function parseClusterBy(p: Parser): string[] {
  p.accept("LINEAR");
  return p.expressions();
}

function parseElements(p: Parser, definition: Definition): void {
  p.listOf(() => {
    const constraint = acceptConstraint(p);
    if (constraint) definition.constraints.push(constraint);
    else if (definition.creation.kind === "HYBRID TABLE" && p.word(2) === "(" && p.accept("INDEX")) {
      definition.indexes.push(parseIndexColumns(p, p.name()));
    } else definition.columns.push(parseColumn(p, false));
  });
}

export function parseDefinition(p: Parser, kind: string, modifiers: string[] = []): Definition {
  const creation = parseCreation(p, kind, modifiers);
  const definition: Definition = {
    creation,
    modifiers: p.modifiers,
    columns: [],
    constraints: [],
    indexes: [],
    assignments: new Map(),
    policies: [],
    head: "",
    text: "",
  };
  creation.copyGrants = p.accept("COPY GRANTS");
  if (p.sees("(")) parseElements(p, definition);
  definition.head = p.textSince(0);
  const policy = (policyKind: string): Clauses =>
    optionalWith({ [policyKind]: () => definition.policies.push(parsePolicyClause(p, policyKind)) });
  const frozen = (): string => (definition.frozenWhere = p.group());
  definition.assignments = parseOptions(p, {
    "CLUSTER BY": () => (definition.clusterBy = parseClusterBy(p)),
    ...(kind !== "MATERIALIZED VIEW" && { "COPY GRANTS": () => (creation.copyGrants = true) }),
    ...(["TABLE", "DYNAMIC TABLE"].includes(kind) && { "COPY TAGS": () => (definition.copyTags = true) }),
    ...(kind === "DYNAMIC TABLE" && { "FROZEN WHERE": frozen, "IMMUTABLE WHERE": frozen }),
    ...policy("ROW ACCESS POLICY"),
    ...policy("AGGREGATION POLICY"),
    ...policy("JOIN POLICY"),
    ...policy(LIFECYCLE),
    ...tagClause(p, creation.tags),
  });
  if (p.accept("AS")) {
    const from = p.at;
    const parsed = parseQuery(p);
    definition.query = { sql: p.textSince(from), parsed };
  } else if (kind.endsWith("VIEW") || kind === "DYNAMIC TABLE" || definition.columns.length === 0)
    throw p.unexpected();
  else if (definition.columns.some(({ column }) => !column.type))
    throw invented("A column has no type.", "001003", "42000");
  definition.text = p.sql.slice(p.tokens[0]!.start).trimEnd();
  return definition;
}

function checkClusterBy(relation: Relation, foldQuoted: boolean): void {
  if (isHybrid(relation))
    throw new SqlError("391407", "0A000", "CLUSTER BY cannot be set for a hybrid table.");
  if (relation.kind === "VIEW") throw invented("A view cannot be clustered.", "001003", "42000");
  const unknown = clusteringColumns(relation, foldQuoted).find(
    (name) => !relation.columns.some((it) => it.name === name),
  );
  if (unknown !== undefined && !relation.openColumns) throw invalidIdentifier(quoteName(unknown));
}

export function clusteringColumns({ clusterBy = [] }: Relation, foldQuoted = false): string[] {
  return clusterBy.flatMap((expression) => plainColumns(tokenize(expression, foldQuoted)));
}

function defineColumns(
  ctx: Context,
  relation: Relation,
  { columns }: Definition,
  query?: AnalysedQuery,
): void {
  if (query && columns.length > 0 && !query.open && columns.length !== query.columns.length) {
    throw compilation("002026", "42601", "Invalid column definition list");
  }
  if (
    columns.length === 0 &&
    query!.columns.some(({ unnamed }) => unnamed) &&
    relation.kind.endsWith("TABLE") &&
    !relation.interactive
  ) {
    throw compilation("002022", "42601", "Missing column specification");
  }
  const derived = (): ColumnClause[] =>
    query!.columns.map(({ name }) => ({
      column: { name, nullable: true },
      tags: [],
      policies: [],
      constraints: [],
    }));
  relation.openColumns = columns.length === 0 && query!.open;
  addColumns(
    ctx,
    relation,
    columns.length > 0 ? columns : derived(),
    query?.columns.map(({ type }) => type),
  );
}

export interface RelationRules {
  readers: Readers;
  /** Its query is kept, and resolved in its own schema. */
  keepsQuery: boolean;
  /** The kind's own checks and fields. Returns whether the query is run now. */
  finish(
    relation: Relation,
    query: AnalysedQuery | undefined,
    old: Relation | undefined,
  ): boolean | Promise<boolean>;
}

function keepAttachments({ catalog }: Context, old: Entity, successor: Entity): void {
  for (const warehouse of catalog.referring<Warehouse>("kind:WAREHOUSE")) {
    warehouse.tables = warehouse.tables.map((id) => (id === old.id ? successor.id : id));
  }
}

export function createRelation(ctx: Context, definition: Definition, rules: RelationRules): Promise<Result> {
  const { creation, modifiers, clusterBy } = definition;
  return create<Relation>(ctx, creation, async (base, old) => {
    const relation: Relation = {
      ...base,
      props: readProps(ctx, creation.kind, rules.readers, definition.assignments),
      tags: { ...(definition.copyTags && old?.tags), ...base.tags },
      transient: modifiers.has("TRANSIENT") || inTransientParent(ctx, base),
      secure: modifiers.has("SECURE"),
      interactive: creation.kind === "INTERACTIVE TABLE",
      clusterBy,
      columns: [],
      rows: 0,
      constraints: [],
      indexes: [],
      policies: [],
      search: [],
      sources: [],
      version: 0,
    };
    const home = rules.keepsQuery ? within(ctx, relation) : ctx;
    const query = definition.query && {
      sql: definition.query.sql,
      ...analyse(home, definition.query.parsed),
    };
    if (rules.keepsQuery && query) {
      if (old && readsFrom(ctx, query, old))
        throw invented(`The definition of '${base.name}' refers to itself.`);
      Object.assign(relation, {
        query: query.sql,
        text: definition.text,
        sources: query.sources.map(({ path }) => path),
      });
    }
    checkRetention(relation, ctx);
    defineColumns(ctx, relation, definition, query);
    if (clusterBy) checkClusterBy(relation, foldsQuotedNames(ctx));
    const constraints = [...definition.columns.flatMap((it) => it.constraints), ...definition.constraints];
    // A foreign key may refer to a key of this very table.
    for (const it of constraints.toSorted((a, b) => Number(!!a.references) - Number(!!b.references)))
      addConstraint(ctx, relation, it);
    for (const index of definition.indexes) addIndex(ctx, relation, index);
    const loads = await rules.finish(relation, query, old);
    for (const policy of definition.policies) attachPolicy(ctx, relation, policy);
    await ctx.rows.created(home, relation, loads ? query : undefined);
    if (old && !ctx.quirks.replaceDetaches) keepAttachments(ctx, old, relation);
    return relation;
  });
}

function readsFrom(ctx: Context, query: AnalysedQuery, target: Relation): boolean {
  const seen = new Set(query.sources.map(({ relation }) => relation));
  for (const relation of seen) for (const source of sourcesOf(ctx, relation)) seen.add(source);
  return seen.has(target);
}

export const renameRelation = renameAction<Relation>((draft, ctx, old) => {
  if (isHybrid(draft) && ctx.catalog.pathOf(draft)[0] !== ctx.catalog.pathOf(old)[0]) {
    throw invented("A hybrid table cannot move to another database.");
  }
  draft.version++;
});

export const clusteringActions: Actions<Relation> = {
  "CLUSTER BY": (p) => {
    const clusterBy = parseClusterBy(p);
    return (draft) => checkClusterBy(Object.assign(draft, { clusterBy }), p.foldQuoted);
  },
  "DROP CLUSTERING KEY": () => (draft) => (draft.clusterBy = undefined),
  "SUSPEND RECLUSTER": () => (draft) => (draft.reclusterSuspended = true),
  "RESUME RECLUSTER": () => (draft) => (draft.reclusterSuspended = false),
};
