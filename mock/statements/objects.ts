// CREATE, ALTER and DROP as every kind has them.
import type { Context } from "../account";
import { isRelation, underscored } from "../catalog/kinds";
import { complete, find, locate, lookUp } from "../catalog/names";
import type { Container, Entity, Path, Props } from "../catalog/types";
import { alreadyExists, capitalized, compilation, invalidProperty, invented, unsupported } from "../errors";
import { type Result, status } from "../result";
import { qualified } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { type Clauses, parseOptions, type Readers, readProps } from "../sql/properties";

export type Execution = (ctx: Context) => Result | Promise<Result>;
/** Parses what follows its keywords. Nothing runs until the whole statement has been understood. */
export type Statement = (p: Parser) => Execution;
/** By the keywords that start them. */
export type Statements = Record<string, Statement>;

export interface Creation {
  kind: string;
  path: Path;
  orReplace: boolean;
  ifNotExists: boolean;
  copyGrants?: boolean;
  tags: TagValue[];
}

export interface TagValue {
  tag: Path;
  value: string;
}

export function parseCreation(p: Parser, kind: string, modifiers: string[] = []): Creation {
  const refused = [...p.modifiers].find((word) => word !== "OR REPLACE" && !modifiers.includes(word));
  if (refused) throw unsupported(`CREATE ${refused} ${kind}`);
  const orReplace = p.modifiers.has("OR REPLACE");
  const ifNotExists = p.accept("IF NOT EXISTS");
  if (orReplace && ifNotExists) throw invented("OR REPLACE and IF NOT EXISTS are incompatible.");
  return { kind, path: p.path(), orReplace, ifNotExists, tags: [] };
}

/** Clauses that may also be written with WITH before them. */
export function optionalWith(clauses: Clauses): Clauses {
  return Object.fromEntries(
    Object.entries(clauses).flatMap(([phrase, parse]) => [
      [phrase, parse],
      [`WITH ${phrase}`, parse],
    ]),
  );
}

export function parseTagValue(p: Parser): TagValue {
  const tag = p.path();
  p.expect("=");
  return { tag, value: p.string() };
}

export function tagClause(p: Parser, tags: TagValue[]): Clauses {
  return optionalWith({ TAG: () => tags.push(...p.listOf(() => parseTagValue(p))) });
}

export function resolveTags(ctx: Context, tags: TagValue[]): Entity["tags"] {
  return Object.fromEntries(tags.map(({ tag, value }) => [find(ctx, "TAG", tag).id, value]));
}

export function withoutTags(ctx: Context, tags: Entity["tags"], unset: Path[]): Entity["tags"] {
  const ids = unset.map((tag) => String(find(ctx, "TAG", tag).id));
  return Object.fromEntries(Object.entries(tags).filter(([id]) => !ids.includes(id)));
}

/** Any future grant in the schema for a kind hides those in the database. */
function applyFutureGrants(ctx: Context, entity: Entity): void {
  const nearest = ctx.catalog
    .lineage(entity)
    .slice(1, -1)
    .map((container) => (container as Container).futureGrants.filter(({ on }) => on === entity.kind))
    .find((grants) => grants.length > 0);
  for (const { on: _on, ...grant } of nearest ?? []) {
    if (grant.privilege === "OWNERSHIP") entity.owner = grant.grantee;
    else entity.grants.push({ ...grant, createdOn: entity.createdOn });
  }
}

/** Takes an object out of the catalog, with all that it holds. */
export async function destroy(ctx: Context, entity: Entity): Promise<void> {
  for (const child of ctx.catalog.children(entity.id)) await destroy(ctx, child);
  if (isRelation(entity)) await ctx.rows.dropped(ctx, entity);
  ctx.catalog.remove(entity);
}

function replaces(ctx: Context, old: Entity, kind: string): boolean {
  const pair = [old.kind, kind].sort().join();
  return (
    old.kind === kind ||
    pair === "HYBRID TABLE,TABLE" ||
    (pair === "INTERACTIVE TABLE,TABLE" && ctx.quirks.replaceTableWithInteractive === "accepted")
  );
}

/** `build` may refuse, and then an object that was to be replaced stays as it is. */
export async function create<E extends Entity>(
  ctx: Context,
  { kind, path, orReplace, ifNotExists, copyGrants, tags }: Creation,
  build: (base: Entity, old: E | undefined) => E | Promise<E>,
): Promise<Result> {
  const { parent, name } = locate(ctx, kind, path);
  const old = ctx.catalog.child<E>(parent, kind, name);
  if (old && !replaces(ctx, old, kind)) {
    throw compilation("001998", "42710", `Object '${name}' already exists as ${underscored(old.kind)}`);
  }
  if (old && ifNotExists) return status(`${name} already exists, statement succeeded.`);
  if (old && !orReplace) throw alreadyExists(qualified(complete(ctx, kind, path)));
  const base = {
    ...ctx.account.newEntity(kind, name, parent, ctx.session.role),
    tags: resolveTags(ctx, tags),
  };
  const entity = await build(base, old);
  if (old && copyGrants) entity.grants = old.grants;
  else applyFutureGrants(ctx, entity);
  if (old) await destroy(ctx, old);
  ctx.catalog.add(entity);
  return status(`${capitalized(kind.replace(/^(HYBRID|INTERACTIVE) /, ""))} ${name} successfully created.`);
}

/** CREATE for a kind that is nothing but its properties. */
export function createStatement(
  kind: string,
  readers: Readers,
  check?: (entity: Entity, ctx: Context, old?: Entity) => void,
): Statement {
  return (p) => {
    const creation = parseCreation(p, kind);
    const assignments = parseOptions(p, tagClause(p, creation.tags));
    return (ctx) =>
      create(ctx, creation, (base, old) => {
        const entity = { ...base, props: readProps(ctx, kind, readers, assignments) };
        check?.(entity, ctx, old);
        return entity;
      });
  };
}

/** `before` may refuse, or tidy up what refers to the object. */
export function dropStatement<E extends Entity>(
  kind: string,
  before?: (entity: E, ctx: Context, option?: string) => void,
): Statement {
  return (p) => {
    const ifExists = p.accept("IF EXISTS");
    const path = p.path();
    if (["FUNCTION", "PROCEDURE"].includes(kind)) p.group();
    const option = p.acceptAny(["CASCADE", "RESTRICT"]);
    return async (ctx) => {
      const entity = (ifExists ? lookUp : find)<E>(ctx, kind, path);
      if (!entity) return status(`Drop statement executed successfully (${path.at(-1)} already dropped).`);
      before?.(entity, ctx, option);
      await destroy(ctx, entity);
      return status(`${entity.name} successfully dropped.`);
    };
  };
}

/** Works on a copy, which the catalog takes over only if nothing refuses. */
export type Change<E> = (draft: E, ctx: Context) => unknown;
export type Actions<E> = Record<string, (p: Parser) => Change<E>>;

export interface AlterHooks<E> {
  before?(entity: E, ctx: Context, action: string): void;
  /** Sees the changed copy, and may still refuse. */
  check?(draft: E, ctx: Context, old: E): void;
}

export function alterStatement<E extends Entity>(
  keyword: string,
  actions: Actions<E>,
  hooks: AlterHooks<E> = {},
): Statement {
  return (p) => {
    const ifExists = p.accept("IF EXISTS");
    const path = p.path();
    const action = p.oneOf(actions);
    const change = actions[action]!(p);
    return async (ctx) => {
      const entity = (ifExists ? lookUp : find)<E>(ctx, keyword, path);
      if (!entity) return status();
      hooks.before?.(entity, ctx, action);
      const draft = structuredClone(entity);
      await change(draft, ctx);
      hooks.check?.(draft, ctx, entity);
      ctx.catalog.update(entity, draft);
      return status();
    };
  };
}

export function renameAction<E extends Entity>(
  follow?: (renamed: E, ctx: Context, old: E) => void,
): Actions<E> {
  return {
    "RENAME TO": (p) => {
      const path = p.path();
      return (draft, ctx) => {
        const { parent, name } = locate(ctx, draft.kind, path);
        if (ctx.catalog.child(parent, draft.kind, name))
          throw alreadyExists(qualified(complete(ctx, draft.kind, path)));
        Object.assign(draft, { parent, name });
        follow?.(draft, ctx, ctx.catalog.get<E>(draft.id)!);
      };
    },
  };
}

export function swapAction<E extends Entity>(follow?: (draft: E, other: E) => void): Actions<E> {
  return {
    "SWAP WITH": (p) => {
      const path = p.path();
      return (draft, ctx) => {
        const other = find<E>(ctx, draft.kind, path);
        if (other.kind !== draft.kind) throw invented(`A ${draft.kind} can only be swapped with another.`);
        const { parent, name } = other;
        follow?.(draft, other);
        ctx.catalog.update<Entity>(other, { parent: draft.parent, name: draft.name });
        Object.assign(draft, { parent, name });
      };
    },
  };
}

export const tagActions: Actions<Entity> = {
  "SET TAG": (p) => {
    const tags = p.separated(() => parseTagValue(p));
    return (draft, ctx) => Object.assign(draft.tags, resolveTags(ctx, tags));
  },
  "UNSET TAG": (p) => {
    const tags = p.separated(() => p.path());
    return (draft, ctx) => (draft.tags = withoutTags(ctx, draft.tags, tags));
  },
};

export interface PropertyRules<E> {
  readers: Readers | ((entity: E, ctx: Context) => Readers);
  /** What error messages call the object, if not its kind. */
  label?(entity: E): string;
  /** These come after the properties have changed. */
  set?(draft: E, ctx: Context, given: Props): void;
  unset?(draft: E, ctx: Context, name: string): void;
}

/** SET and UNSET, of properties and of tags. */
export function propertyActions<E extends Entity>({
  readers,
  label,
  set,
  unset,
}: PropertyRules<E>): Actions<E> {
  const readersOf = (entity: E, ctx: Context): Readers =>
    typeof readers === "function" ? readers(entity, ctx) : readers;
  return {
    ...tagActions,
    SET: (p) => {
      const assignments = parseOptions(p);
      if (assignments.size === 0) throw p.unexpected();
      return (draft, ctx) => {
        const given = readProps(ctx, label?.(draft) ?? draft.kind, readersOf(draft, ctx), assignments);
        Object.assign(draft.props, given);
        set?.(draft, ctx, given);
      };
    },
    UNSET: (p) => {
      const names = p.separated(() => p.take("word"));
      return (draft, ctx) => {
        for (const name of names) {
          if (!readersOf(draft, ctx)[name]) throw invalidProperty(name, label?.(draft) ?? draft.kind);
          delete draft.props[name];
          unset?.(draft, ctx, name);
        }
      };
    },
  };
}
