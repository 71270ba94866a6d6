// CREATE and DROP as every kind has them.
import { authorize, authorizeCreate } from "../access/requirements";
import { covers, sees } from "../access/rights";
import type { Context } from "../account";
import { ROUTINE_KINDS, underscored } from "../catalog/kinds";
import { complete, find, locate, lookUp } from "../catalog/names";
import type { Container, Entity, Path } from "../catalog/types";
import { alreadyExists, capitalized, compilation, invented, unsupported } from "../errors";
import { type Result, status } from "../result";
import { parseSignature } from "../sql/data-types";
import { qualified } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { type Clauses, parseOptions, type Readers, readProps } from "../sql/properties";
import { applyChange, type Change } from "./alterations";
import {
  contactClause,
  type Contacts,
  resolveContacts,
  resolveTags,
  tagClause,
  type TagValue,
} from "./labels";
import { destroy } from "./retention";

export type Execution = (ctx: Context) => Result | Promise<Result>;
/** Parses what follows its keywords. Nothing runs until the whole statement has been understood. */
export type Statement = (p: Parser) => Execution;
/** By the keywords that start them. */
export type Statements = Record<string, Statement>;

export interface Creation {
  kind: string;
  path: Path;
  orReplace: boolean;
  orAlter: boolean;
  ifNotExists: boolean;
  temporary: boolean;
  copyGrants?: boolean;
  /** Of an integration. */
  category?: string;
  tags: TagValue[];
  contacts: Contacts;
}

/** The name of a function or procedure ends in its signature. */
export function parseName(p: Parser, kind: string, defined = false): Path {
  const path = p.path();
  return ROUTINE_KINDS.includes(kind) ? path.with(-1, path.at(-1)! + parseSignature(p, defined)) : path;
}

/** `modifiers` are those that the kind takes besides OR REPLACE. */
export function parseCreation(p: Parser, kind: string, modifiers: string[] = []): Creation {
  const refused = [...p.modifiers].find((word) => word !== "OR REPLACE" && !modifiers.includes(word));
  if (refused) throw unsupported(`CREATE ${refused} ${kind}`);
  const [orReplace, orAlter] = [p.modifiers.has("OR REPLACE"), p.modifiers.has("OR ALTER")];
  const early = p.accept("IF NOT EXISTS");
  const path = parseName(p, kind, true);
  // Older scripts have it after the name.
  const ifNotExists = early || p.accept("IF NOT EXISTS");
  if ([orReplace, orAlter, ifNotExists].filter(Boolean).length > 1)
    throw invented("OR REPLACE, OR ALTER and IF NOT EXISTS are incompatible.");
  const temporary = p.modifiers.has("TEMPORARY");
  return {
    kind,
    path,
    orReplace,
    orAlter,
    ifNotExists,
    temporary,
    tags: [],
    contacts: [],
  };
}

export function labelClauses(p: Parser, { tags, contacts }: Creation): Clauses {
  return { ...tagClause(p, tags), ...contactClause(p, contacts) };
}

/** Any future grant in the schema for a kind hides those in the database. */
function applyFutureGrants(ctx: Context, entity: Entity): void {
  const nearest = ctx.catalog
    .lineage(entity)
    .slice(1, -1)
    .map((container) =>
      ((container as Partial<Container>).futureGrants ?? []).filter(({ on }) => covers(on, entity)),
    )
    .find((grants) => grants.length > 0);
  for (const { on: _on, ...grant } of nearest ?? []) {
    if (grant.privilege === "OWNERSHIP") entity.owner = grant.grantee;
    else entity.grants.push({ ...grant, createdOn: entity.createdOn });
  }
}

function replaces(ctx: Context, old: Entity, kind: string): boolean {
  const pair = [old.kind, kind].sort().join();
  return (
    old.kind === kind ||
    pair === "HYBRID TABLE,TABLE" ||
    (pair === "INTERACTIVE TABLE,TABLE" && ctx.quirks.replaceTableWithInteractive === "accepted")
  );
}

/**
 * `build` may refuse, and then an object that was to be replaced stays as it is. `redefine` takes its place where
 * CREATE OR ALTER finds the object.
 */
export async function create<E extends Entity>(
  ctx: Context,
  creation: Creation,
  build: (base: Entity, old: E | undefined) => E | Promise<E>,
  redefine?: Change<E>,
): Promise<Result> {
  const { kind, path, orReplace, orAlter, ifNotExists, temporary, copyGrants, tags, contacts } = creation;
  const { parent, name } = locate(ctx, kind, path);
  const old = ctx.catalog.child<E>(parent, kind, name);
  if (orAlter && (tags.length > 0 || copyGrants))
    throw unsupported("CREATE OR ALTER with tags or COPY GRANTS");
  if (!temporary && !(old && orAlter)) authorizeCreate(ctx, kind, parent, creation.category);
  if (
    (old && temporary !== (old.session !== undefined)) ||
    (old?.session ?? ctx.session.id) !== ctx.session.id
  )
    throw unsupported(`a temporary object with the name of another, ${name}`);
  if (old && !sees(ctx, old)) {
    const message = `${capitalized(kind)} '${name}' already exists, but current role has no privileges on it.`;
    throw compilation("003041", "42710", message);
  }
  if (old && !(orAlter ? old.kind === kind : replaces(ctx, old, kind))) {
    throw compilation("001998", "42710", `Object '${name}' already exists as ${underscored(old.kind)}`);
  }
  if (old && ifNotExists) return status(`${name} already exists, statement succeeded.`);
  if (old && !orReplace && !orAlter) throw alreadyExists(qualified(complete(ctx, kind, path)));
  if (old) authorize(ctx, "drop", old);
  if (old && orAlter) return applyChange(ctx, old, redefine!);
  const base: Entity = {
    ...ctx.account.newEntity(kind, name, parent, ctx.session.role),
    tags: resolveTags(ctx, tags),
    contacts: resolveContacts(ctx, contacts),
    session: temporary ? ctx.session.id : undefined,
  };
  const entity = await build(base, old);
  if (old && copyGrants) entity.grants = old.grants;
  else if (entity.grants.length === 0) applyFutureGrants(ctx, entity);
  entity.grants = entity.grants.map((grant) => ({ ...grant, grantedBy: entity.owner }));
  if (old) await destroy(ctx, old);
  ctx.catalog.add(entity);
  return status(`${capitalized(kind.replace(/^(HYBRID|INTERACTIVE) /, ""))} ${name} successfully created.`);
}

/** CREATE for a kind that is nothing but its properties. */
export function createStatement(
  kind: string,
  readers: Readers,
  check?: (entity: Entity, ctx: Context, old?: Entity) => void,
  modifiers: string[] = [],
): Statement {
  return (p) => {
    const creation = parseCreation(p, kind, modifiers);
    if (!p.sees("WITH TAG")) p.accept("WITH");
    const assignments = parseOptions(p, tagClause(p, creation.tags));
    const define = (entity: Entity, ctx: Context, old?: Entity): Entity => {
      entity.props = readProps(ctx, kind, readers, assignments);
      check?.(entity, ctx, old);
      return entity;
    };
    return (ctx) => create(ctx, creation, (base, old) => define(base, ctx, old), define);
  };
}

/** `before` may refuse, or tidy up what refers to the object. */
export function dropStatement<E extends Entity>(
  kind: string,
  before?: (entity: E, ctx: Context, option?: string) => void,
): Statement {
  return (p) => {
    const ifExists = p.accept("IF EXISTS");
    const path = parseName(p, kind);
    const option = p.acceptAny(["CASCADE", "RESTRICT"]);
    return async (ctx) => {
      const entity = (ifExists ? lookUp : find)<E>(ctx, kind, path);
      if (!entity) return status(`Drop statement executed successfully (${path.at(-1)} already dropped).`);
      authorize(ctx, "drop", entity);
      before?.(entity, ctx, option);
      await destroy(ctx, entity);
      return status(`${entity.name} successfully dropped.`);
    };
  };
}
