// What CREATE and ALTER share across all kinds of table and view.
import { authorize } from "../access/requirements";
import type { Context } from "../account";
import { asOwner, find, sourcesOf, wrongKind } from "../catalog/names";
import type { Entity, Relation, Warehouse } from "../catalog/types";
import { compilation, invalidIdentifier, invented, SqlError, unsupported } from "../errors";
import type { Result } from "../result";
import type { AnalysedQuery } from "../rows/store";
import { analyse } from "../sql/analysis";
import { plainColumns } from "../sql/expression-shape";
import { quoteName, tokenize } from "../sql/lexer";
import { parseOptions, type Readers, readProps } from "../sql/properties";
import { type Actions, renameAction } from "./alterations";
import { addColumns, type ColumnClause, plainColumn } from "./columns";
import { addConstraint, addIndex, isHybrid } from "./constraints";
import { inTransientParent, keepTransience } from "./containers";
import { type Definition, parseClusterBy } from "./definitions";
import { addMetrics } from "./metrics";
import { create } from "./objects";
import { foldsQuotedNames } from "./parameters";
import { attachPolicy, LIFECYCLE } from "./policy-uses";
import { checkRetention } from "./retention";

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
    query?.columns.some(({ unnamed }) => unnamed) &&
    relation.kind.endsWith("TABLE") &&
    !relation.interactive
  ) {
    throw compilation("002022", "42601", "Missing column specification");
  }
  const derived = (): ColumnClause[] => query?.columns.map(({ name }) => plainColumn(name)) ?? [];
  relation.openColumns = columns.length === 0 && (query?.open ?? true);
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
    model: Relation | undefined,
  ): boolean | Promise<boolean>;
  /** For CREATE OR ALTER: changes the object into `wanted`, whose properties and clustering key it already has. */
  redefine?(draft: Relation, wanted: Relation): void | Promise<void>;
}

/** `moves` has, by a table's id, the one that takes its place on every warehouse, if any does. */
export function moveAttachments({ catalog }: Context, moves: Record<number, [number] | []>): void {
  for (const warehouse of catalog.referring<Warehouse>("kind:WAREHOUSE")) {
    warehouse.tables = warehouse.tables.flatMap((id) => moves[id] ?? id);
  }
}

/** A copy of another table's columns and what is on them. With rows, it also takes that table's settings. */
function copyModel(
  ctx: Context,
  relation: Relation,
  { path, withRows }: NonNullable<Definition["model"]>,
): Relation {
  const model = find<Relation>(ctx, withRows ? "TABLE" : "OBJECT", path);
  if (withRows && (model.interactive || isHybrid(model)))
    throw unsupported(`CLONE of ${model.kind.toLowerCase()}`);
  if (withRows && relation.kind === "DYNAMIC TABLE" && !model.refresh) throw wrongKind(model, relation.kind);
  const { columns, openColumns, constraints, indexes, policies, clusterBy, search, metrics, props, tags } =
    structuredClone(model);
  for (const { references } of constraints)
    if (references?.table === model.id) references.table = relation.id;
  Object.assign(relation, { columns, openColumns, constraints, tags: { ...tags, ...relation.tags } });
  relation.indexes = isHybrid(relation) ? indexes : [];
  relation.policies = policies.filter(({ kind }) => kind !== LIFECYCLE || relation.kind === "DYNAMIC TABLE");
  if (!isHybrid(relation)) relation.clusterBy ??= clusterBy;
  if (!withRows) return model;
  const inherited = relation.kind === model.kind ? props : {};
  Object.assign(relation, {
    search,
    metrics,
    cloned: true,
    reclusterSuspended: true,
    props: { ...inherited, ...relation.props },
  });
  return authorize(ctx, "read rows", model);
}

/** COPY TAGS and COPY = (COMMENTS). A column counts as the same if its name and type are. */
function copyFromReplaced(relation: Relation, old: Relation, copies: Set<string>): void {
  const [tags, comments] = [copies.has("TAGS"), copies.has("COMMENTS")];
  if (tags) Object.assign(relation.tags, old.tags);
  if (comments && old.props.COMMENT !== undefined) relation.props.COMMENT = old.props.COMMENT;
  for (const column of relation.columns) {
    const before = old.columns.find(({ name, type }) => name === column.name && type === column.type);
    if (tags && before?.tags) column.tags = { ...column.tags, ...before.tags };
    if (comments) column.comment = before?.comment ?? column.comment;
  }
}

interface Defined {
  relation: Relation;
  /** Where its query is resolved. */
  home: Context;
  query?: AnalysedQuery;
  model?: Relation;
}

/** Works out what a definition describes. Nothing changes yet. */
async function define(
  ctx: Context,
  base: Entity,
  old: Relation | undefined,
  definition: Definition,
  rules: RelationRules,
): Promise<Defined> {
  const { creation, modifiers, clusterBy } = definition;
  const relation: Relation = {
    ...base,
    props: readProps(ctx, creation.kind, rules.readers, definition.assignments),
    transient: modifiers.has("TRANSIENT") || creation.temporary || inTransientParent(ctx, base),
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
  const home = rules.keepsQuery ? asOwner(ctx, relation) : ctx;
  const analysed = definition.query && {
    sql: definition.query.sql,
    ...analyse(home, definition.query.parsed),
  };
  const query = analysed && (await ctx.rows.compiled(home, analysed));
  if (rules.keepsQuery && query) {
    const [listed] = definition.columns;
    if (old && readsFrom(ctx, query, old))
      throw invented(`The definition of '${base.name}' refers to itself.`);
    Object.assign(relation, {
      query: query.sql,
      queryColumns: analysed.open ? undefined : analysed.columns,
      columnList: listed && (listed.column.type ? "types" : "names"),
      text: definition.text,
      sources: query.sources.map(({ path }) => path),
    });
  }
  checkRetention(relation, ctx);
  const model = definition.model && copyModel(ctx, relation, definition.model);
  if (!model) defineColumns(ctx, relation, definition, query);
  if (clusterBy) checkClusterBy(relation, foldsQuotedNames(ctx));
  const constraints = [...definition.columns.flatMap((it) => it.constraints), ...definition.constraints];
  // A foreign key may refer to a key of this very table.
  for (const it of constraints.toSorted((a, b) => Number(!!a.references) - Number(!!b.references)))
    addConstraint(ctx, relation, it);
  for (const index of definition.indexes) addIndex(ctx, relation, index);
  return { relation, home, query, model };
}

/** CREATE OR ALTER leaves these as they are if it does not name them. */
const SPARED = ["CHANGE_TRACKING", "ROW_TIMESTAMP", "DATA_METRIC_SCHEDULE"];

async function redefine(
  ctx: Context,
  draft: Relation,
  definition: Definition,
  rules: RelationRules,
): Promise<void> {
  const { relation: wanted } = await define(
    ctx,
    draft,
    ctx.catalog.get<Relation>(draft.id),
    definition,
    rules,
  );
  keepTransience(draft, wanted.transient);
  const spared = Object.entries(draft.props).filter(([name]) => SPARED.includes(name));
  draft.props = { ...Object.fromEntries(spared), ...wanted.props };
  draft.clusterBy = wanted.clusterBy;
  await rules.redefine!(draft, wanted);
}

export function createRelation(ctx: Context, definition: Definition, rules: RelationRules): Promise<Result> {
  const { creation, columns, policies, metrics, copies } = definition;
  const governs =
    policies.length + metrics.length + copies.size > 0 ||
    columns.some((it) => it.policies.length + it.tags.length > 0);
  if (creation.orAlter && (governs || definition.model || (definition.query && !rules.keepsQuery)))
    throw unsupported("CREATE OR ALTER with policies, tags, LIKE, CLONE or the load of a table");
  const build = async (base: Entity, old: Relation | undefined): Promise<Relation> => {
    const { relation, home, query, model } = await define(ctx, base, old, definition, rules);
    for (const policy of policies) attachPolicy(ctx, relation, policy);
    addMetrics(ctx, relation, metrics);
    if (old) copyFromReplaced(relation, old, copies);
    if (model && creation.copyGrants) relation.grants = model.grants;
    const loads = await rules.finish(relation, query, old, model);
    if (model && relation.cloned) await ctx.rows.cloned(ctx, relation, model);
    else if (!definition.backfillFrom) await ctx.rows.created(home, relation, loads ? query : undefined);
    else if (loads) await ctx.rows.refreshed(home, relation, query!);
    if (old && !ctx.quirks.replaceDetaches) moveAttachments(ctx, { [old.id]: [relation.id] });
    return relation;
  };
  return create<Relation>(ctx, creation, build, (draft) => redefine(ctx, draft, definition, rules));
}

/** What a relation keeps of its query, for a clone or a redefinition to take over. */
export function queryOf({
  query,
  sources,
  queryColumns,
  columnList,
  openColumns,
}: Relation): Partial<Relation> {
  return { query, sources, queryColumns, columnList, openColumns };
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
  if (!ctx.quirks.attachmentFollowsRename) moveAttachments(ctx, { [draft.id]: [] });
  if (draft.interactive && !ctx.quirks.grantFollowsRename) draft.grants = [];
  draft.version++;
});

export const clusteringActions: Actions<Relation> = {
  "CLUSTER BY": (p) => {
    const clusterBy = parseClusterBy(p);
    return (draft) => checkClusterBy(Object.assign(draft, { clusterBy }), p.foldQuoted);
  },
  "DROP CLUSTERING KEY": () => (draft) => (draft.clusterBy = undefined),
  // Manual reclustering is deprecated, and does nothing here.
  RECLUSTER: (p) => {
    parseOptions(p, { WHERE: () => p.until() });
    return () => undefined;
  },
  "SUSPEND RECLUSTER": () => (draft) => (draft.reclusterSuspended = true),
  "RESUME RECLUSTER": () => (draft) => (draft.reclusterSuspended = false),
};
