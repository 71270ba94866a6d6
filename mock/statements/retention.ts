// Time Travel: how long it lasts, and bringing back what was dropped.
import { authorize, authorizeCreate } from "../access/requirements";
import { sees } from "../access/rights";
import { granteeOf } from "../access/roles";
import type { Context } from "../account";
import { isRelation } from "../catalog/kinds";
import { locate } from "../catalog/names";
import type { Dropped, Entity, Job, Warehouse } from "../catalog/types";
import { alreadyExists, capitalized, compilation, uncoded } from "../errors";
import { list, status } from "../result";
import { suspendedJob } from "./jobs";
import type { Statement, Statements } from "./objects";
import { effective } from "./parameters";

const RETENTION = "DATA_RETENTION_TIME_IN_DAYS";
export const DAY_MS = 86_400_000;
/** The kinds that each keyword of UNDROP brings back. */
const UNDROPS: Record<string, string[]> = {
  TABLE: list("TABLE, INTERACTIVE TABLE, EVENT TABLE, ICEBERG TABLE"),
  ...Object.fromEntries(
    list("DYNAMIC TABLE, ICEBERG TABLE, SCHEMA, DATABASE, TAG").map((kind) => [kind, [kind]]),
  ),
};
const RECOVERABLE = new Set(Object.values(UNDROPS).flat());

type Stored = Entity & { transient?: boolean };

export function checkRetention(entity: Stored, ctx: Context): void {
  const days = Number(entity.props[RETENTION] ?? 0);
  if (days > 1 && (entity.transient || ctx.account.edition === "standard")) {
    throw compilation("001008", "22023", `invalid value [${days}] for parameter '${RETENTION}'`);
  }
}

export function retentionDays(entity: Stored, ctx: Context): number {
  const days = Math.max(
    ...[RETENTION, `MIN_${RETENTION}`].map((name) => Number(effective(ctx, entity, name))),
  );
  return Math.min(days, entity.transient ? 1 : Infinity);
}

async function forget(ctx: Context, entities: Entity[]): Promise<void> {
  for (const entity of entities) if (isRelation(entity)) await ctx.rows.dropped(ctx, entity);
}

/** Takes an object out of the catalog, with all that it holds. */
export async function destroy(ctx: Context, entity: Entity): Promise<void> {
  const { catalog } = ctx;
  const entities = [entity, ...catalog.descendants(entity)];
  const days = RECOVERABLE.has(entity.kind) && entity.session === undefined ? retentionDays(entity, ctx) : 0;
  const recoverable = (it: Entity): boolean =>
    days > 0 && it.kind !== "HYBRID TABLE" && it.session === undefined;
  await forget(
    ctx,
    entities.filter((it) => !recoverable(it)),
  );
  for (const it of entities) catalog.remove(it);
  const now = ctx.account.now();
  if (days > 0)
    catalog.dropped.push({
      entities: entities.filter(recoverable),
      droppedOn: now,
      expires: now + days * DAY_MS,
    });
  while (catalog.dropped[0] && catalog.dropped[0].expires <= now)
    await forget(ctx, catalog.dropped.shift()!.entities);
}

/** What UNDROP could bring back into a container, oldest first. */
export function droppedFrom(ctx: Context, parent: number): Dropped[] {
  const now = ctx.account.now();
  return ctx.catalog.dropped.filter(
    ({ entities: [entity], expires }) => entity!.parent === parent && expires > now && sees(ctx, entity!),
  );
}

function restore(ctx: Context, { entities }: Dropped): void {
  const { catalog, session } = ctx;
  for (const entity of entities) {
    if (entity.kind === "TASK")
      Object.assign(entity, suspendedJob(ctx, entity as Job, "SCHEMA_OR_DATABASE_DELETED"));
    catalog.add(entity);
  }
  // Roles may have been dropped meanwhile.
  for (const entity of entities) {
    const owner = entity.owner === "" || granteeOf(catalog, entity.owner) ? entity.owner : session.role;
    catalog.update(entity, {
      owner,
      grants: entity.grants.filter(({ grantee }) => granteeOf(catalog, grantee)),
    });
  }
  const ids = new Set(entities.map(({ id }) => id));
  for (const warehouse of catalog.referring<Warehouse>("kind:WAREHOUSE"))
    warehouse.tables = warehouse.tables.filter((id) => !ids.has(id));
}

function undrop(keyword: string): Statement {
  return (p) => {
    const path = p.path();
    return (ctx) => {
      const { parent, name } = locate(ctx, keyword, path);
      if (ctx.catalog.child(parent, keyword, name)) throw alreadyExists(name);
      const dropped = droppedFrom(ctx, parent).findLast(
        ({ entities: [entity] }) => entity!.name === name && UNDROPS[keyword]!.includes(entity!.kind),
      );
      if (!dropped) throw uncoded(`${capitalized(keyword)} ${name} did not exist or was purged.`);
      authorizeCreate(ctx, authorize(ctx, "drop", dropped.entities[0]!).kind, parent);
      ctx.catalog.dropped.splice(ctx.catalog.dropped.indexOf(dropped), 1);
      restore(ctx, dropped);
      return status(`${capitalized(keyword)} ${name} successfully restored.`);
    };
  };
}

export const undrops: Statements = Object.fromEntries(
  Object.keys(UNDROPS).map((keyword) => [`UNDROP ${keyword}`, undrop(keyword)]),
);
