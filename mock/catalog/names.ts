import { sees } from "../access/rights";
import type { Context } from "../account";
import { compilation, notFound, SqlError } from "../errors";
import { qualified } from "../sql/lexer";
import { ACCOUNT_ID } from "./catalog";
import { depthOf, kindsCalled, underscored } from "./kinds";
import type { Entity, Path, Relation } from "./types";

/** Fills in the parts that a name leaves to the session. */
export function complete({ session }: Context, kind: string, path: Path): Path {
  const missing = depthOf(kind) - path.length;
  if (missing < 0) throw compilation("001003", "42000", `invalid name '${qualified(path)}' [mock]`);
  const prefix = [session.database, session.schema].slice(0, missing);
  const gap = prefix.indexOf(undefined);
  if (gap < 0) return [...(prefix as string[]), ...path];
  const level = gap === 0 ? "database" : "schema";
  throw new SqlError(
    gap === 0 ? "090105" : "090106",
    "22000",
    `Cannot perform operation. This session does not have a current ${level}. ` +
      `Call 'USE ${level.toUpperCase()}', or use a qualified name.`,
  );
}

/** Where a name points. Its database and schema must exist, and the role must see them. */
export function locate(ctx: Context, kind: string, path: Path): { parent: number; name: string } {
  const full = complete(ctx, kind, path);
  let parent = ACCOUNT_ID;
  for (const [at, name] of full.slice(0, -1).entries()) {
    const level = at === 0 ? "DATABASE" : "SCHEMA";
    const container = ctx.catalog.child(parent, level, name);
    if (!container || !sees(ctx, container)) throw notFound(level, qualified(full.slice(0, at + 1)));
    parent = container.id;
  }
  return { parent, name: full.at(-1)! };
}

export function wrongKind(entity: Entity, keyword: string): SqlError {
  const message = `Object found is of type '${underscored(entity.kind)}', not specified type '${underscored(keyword)}'.`;
  return compilation("002203", "42601", message);
}

/** An object that the role cannot see is as good as missing. */
export function lookUp<E extends Entity>(ctx: Context, keyword: string, path: Path): E | undefined {
  const kinds = kindsCalled(keyword);
  const { parent, name } = locate(ctx, keyword, path);
  const entity = ctx.catalog.child<E>(parent, kinds[0]!, name);
  if (!entity || !sees(ctx, entity)) return undefined;
  if (!kinds.includes(entity.kind)) throw wrongKind(entity, keyword);
  return entity;
}

export function find<E extends Entity>(ctx: Context, keyword: string, path: Path): E {
  const entity = lookUp<E>(ctx, keyword, path);
  if (!entity) throw notFound(keyword, qualified(complete(ctx, keyword, path)));
  return entity;
}

/** Like `lookUp`, but a missing database or schema is no error either. */
export function probe<E extends Entity>(ctx: Context, keyword: string, path: Path): E | undefined {
  try {
    return lookUp<E>(ctx, keyword, path);
  } catch (error) {
    if (error instanceof SqlError) return undefined;
    throw error;
  }
}

/** What a query means by a name, whoever may see it. A bare name is also looked for in PUBLIC, as the search path has it. */
export function probeSource<E extends Entity = Relation>(
  { catalog, session }: Context,
  path: Path,
  kind = "TABLE",
): E | undefined {
  const inSchema = (schema: string | undefined): E | undefined => {
    const database = catalog.child(ACCOUNT_ID, "DATABASE", path.at(-3) ?? session.database ?? "");
    const parent = database && catalog.child(database.id, "SCHEMA", schema ?? "");
    return parent && catalog.child<E>(parent.id, kind, path.at(-1)!);
  };
  if (path.length > 3) return undefined;
  return inSchema(path.at(-2) ?? session.schema) ?? (path.length === 1 ? inSchema("PUBLIC") : undefined);
}

/** The context in which an object's own query is resolved. */
export function within(ctx: Context, entity: Entity): Context {
  const [database, schema] = ctx.catalog.pathOf(entity);
  return { ...ctx, session: { ...ctx.session, database, schema } };
}

/** The context in which a view is expanded and a table is refreshed: its own schema, with its owner's privileges. */
export function asOwner(ctx: Context, entity: Entity): Context {
  const home = within(ctx, entity);
  const { executeAs, secondaryRoles = "ALL" } = (entity as Partial<Relation>).refresh ?? {};
  const user = executeAs === undefined ? { secondaryRoles: [] } : { user: executeAs, secondaryRoles };
  return { ...home, session: { ...home.session, role: entity.owner, ...user } };
}

export function fullName(ctx: Context, entity: Entity): string {
  return qualified(ctx.catalog.pathOf(entity));
}

export function sourcesOf(ctx: Context, relation: Relation): Relation[] {
  const home = within(ctx, relation);
  return relation.sources.flatMap((path) => probeSource<Relation>(home, path) ?? []);
}

/** The views and refreshing tables whose query reads whatever has this relation's name. */
export function readersOf(ctx: Context, { name, parent }: Relation): Relation[] {
  return ctx.catalog
    .referring<Relation>(`source:${name}`)
    .filter((reader) => sourcesOf(ctx, reader).some((it) => it.name === name && it.parent === parent));
}
