// What a clone of a database or schema holds.
import { seesWithContainers } from "../access/rights";
import { mappedGrantee } from "../access/roles";
import type { Context } from "../account";
import { isRelation } from "../catalog/kinds";
import { sourcesOf } from "../catalog/names";
import type { Container, Entity, Job, Path, Relation, Stream } from "../catalog/types";
import { SqlError } from "../errors";
import type { Parser } from "../sql/parser";
import { LIFECYCLE } from "./policy-uses";

export interface CloneClause {
  source: Path;
  ignoreHybridTables: boolean;
}

export function acceptClone(p: Parser): CloneClause | undefined {
  if (!p.accept("CLONE")) return undefined;
  const source = p.path();
  p.accept("IGNORE TABLES WITH INSUFFICIENT DATA RETENTION");
  const ignoreHybridTables = p.accept("IGNORE HYBRID TABLES");
  p.accept("INCLUDE INTERNAL STAGES");
  return { source, ignoreHybridTables };
}

/** The id of an object's copy, or its own if it lies outside the clone. */
type Mapping = (id: number) => number;

function mappedTags(tags: Entity["tags"], mapped: Mapping): Entity["tags"] {
  return Object.fromEntries(Object.entries(tags).map(([id, value]) => [mapped(Number(id)), value]));
}

function detachRelation(copy: Relation, mapped: Mapping): void {
  copy.cloned = copy.reclusterSuspended = true;
  copy.policies = copy.policies.filter(({ kind }) => kind !== LIFECYCLE || copy.refresh);
  // A materialized view that is cloned with its base table refers to the cloned one, however it names it.
  if (copy.base) copy.base.id = mapped(copy.base.id);
  for (const use of copy.policies) use.policy = mapped(use.policy);
  for (const column of copy.columns) column.tags &&= mappedTags(column.tags, mapped);
  for (const { references } of copy.constraints) if (references) references.table = mapped(references.table);
}

function detachReferences(copy: Entity, mapped: Mapping): void {
  const { grants, futureGrants = [], inheritedGrants = [], contacts = {}, props } = copy as Container;
  copy.owner = mappedGrantee(copy.owner, mapped);
  for (const grant of [...grants, ...futureGrants, ...inheritedGrants])
    grant.grantee = mappedGrantee(grant.grantee, mapped);
  for (const [purpose, id] of Object.entries(contacts)) contacts[purpose] = mapped(id);
  props.MASKING_POLICIES &&= (props.MASKING_POLICIES as string[]).map((id) => String(mapped(Number(id))));
  if (copy.kind !== "STREAM") return;
  const stream = copy as Stream;
  Object.assign(stream, { source: mapped(stream.source), bases: stream.bases.map(mapped) });
}

function detachJob(copy: Job, mapped: Mapping): void {
  Object.assign(copy, { started: false, failures: 0, resumedOn: undefined, after: copy.after.map(mapped) });
  copy.finalizes &&= mapped(copy.finalizes);
}

/** Queries are copied as written, so only their unqualified names move to the clone. */
function settle(ctx: Context, copy: Relation, isCopy: (relation: Relation) => boolean): void {
  const sources = sourcesOf(ctx, copy);
  if (copy.refresh)
    copy.refresh.suspended ??= sources.some((it) => it.refresh && isCopy(it)) ? "UPSTREAM" : "USER";
}

/** The objects that a clone takes, parents first. It is called before anything changes, since it may refuse. */
export function clonedObjects(
  ctx: Context,
  source: Container,
  { ignoreHybridTables }: CloneClause,
): Entity[] {
  const objects = ctx.catalog
    .descendants(source)
    .filter((it) => it.kind !== "EXTERNAL TABLE" && it.session === undefined && seesWithContainers(ctx, it))
    .filter(
      (it) => !(isRelation(it) && it.interactive) && !(ignoreHybridTables && it.kind === "HYBRID TABLE"),
    );
  if (source.kind === "SCHEMA" && objects.some(({ kind }) => kind === "HYBRID TABLE")) {
    throw new SqlError("391411", "0A000", "This feature is not supported for hybrid tables: 'CLONE'.");
  }
  return objects;
}

/** Copies the objects into a clone. Returns what is left to do once the clone is in the catalog under its name. */
export async function fillClone(
  ctx: Context,
  clone: Container,
  source: Container,
  objects: Entity[],
): Promise<() => void> {
  const { account, catalog } = ctx;
  const copies = objects.map((original) => {
    const { id, createdOn } = account.newEntity(original.kind, original.name, clone.id, original.owner);
    return { ...structuredClone(original), id, createdOn };
  });
  const ids = new Map([[source.id, clone.id], ...objects.map(({ id }, at) => [id, copies[at]!.id] as const)]);
  const mapped: Mapping = (id) => ids.get(id) ?? id;
  clone.tags = mappedTags({ ...source.tags, ...clone.tags }, mapped);
  for (const [at, copy] of copies.entries()) {
    Object.assign(copy, { parent: mapped(copy.parent), tags: mappedTags(copy.tags, mapped) });
    detachReferences(copy, mapped);
    if (copy.kind === "TASK" || copy.kind === "ALERT") detachJob(copy as Job, mapped);
    if (isRelation(copy)) {
      detachRelation(copy, mapped);
      await ctx.rows.cloned(ctx, copy, objects[at] as Relation);
    }
    catalog.add(copy);
  }
  const copyIds = new Set(ids.values());
  return () => {
    for (const copy of copies) if (isRelation(copy)) settle(ctx, copy, ({ id }) => copyIds.has(id));
  };
}
