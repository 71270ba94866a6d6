// SHOW as every kind has it: LIKE, scopes, paging and the limit of 10,000 rows.
import { sees } from "../access/rights";
import { asAdmin, granteeOf } from "../access/roles";
import type { Context } from "../account";
import { ACCOUNT_ID } from "../catalog/catalog";
import { depthOf, kindsCalled, underscored } from "../catalog/kinds";
import { complete, find, probe } from "../catalog/names";
import type { Entity, Path } from "../catalog/types";
import { cannotOperate, invented, SqlError } from "../errors";
import type { ColumnChoice } from "../quirks";
import { list, type Result, type Row, tabulate } from "../result";
import type { Parser } from "../sql/parser";
import { parseName, type Statement, type Statements } from "./objects";
import { droppedFrom } from "./retention";

export const MAX_ROWS = 10_000;
const TERSE_COLUMNS = "created_on, name, kind, database_name, schema_name";

export interface Listing<E> {
  /** Whose namespace is listed. */
  kind: string;
  columns: string | ((ctx: Context) => string);
  includes?(entity: E, ctx: Context): boolean;
  /** The cells beyond those of `commonCells`. */
  row?(entity: E, ctx: Context): Partial<Row>;
  /** It stops at 10,000 rows without a word, where others fail. */
  cutsOff?: boolean;
  /** It takes neither STARTS WITH nor LIMIT. */
  unpaged?: boolean;
  /** It takes HISTORY, which adds what UNDROP can bring back. */
  history?: boolean;
  /** Keywords before LIMIT that narrow it. */
  only?: Record<string, (entity: E) => boolean>;
  /** Every role sees all of them. */
  listsAll?: boolean;
  /** For a kind that Standard Edition lacks: the quirk that says what its listing does there. */
  onStandard?: "materializedViewsOnStandard" | "policiesOnStandard";
}

export interface Scope {
  level?: string;
  path?: Path;
}

export function parseLike(p: Parser): (name: string) => boolean {
  if (!p.accept("LIKE")) return () => true;
  const source = p.string().replace(/\\[^]|%+|[^]/gu, (part) => {
    if (part.startsWith("%")) return ".*";
    return part === "_" ? "." : `\\u{${[...part].at(-1)!.codePointAt(0)!.toString(16)}}`;
  });
  const pattern = new RegExp(`^${source}$`, "isu");
  return (name) => pattern.test(name);
}

export function parseScope(p: Parser, extraLevels: string[] = []): Scope {
  if (!p.accept("IN")) return {};
  const level = p.acceptAny(["ACCOUNT", "DATABASE", "SCHEMA", ...extraLevels]);
  const named = level !== "ACCOUNT" && !p.done && !p.sees("STARTS WITH") && !p.sees("LIMIT");
  return { level, path: named || level === undefined ? p.path() : undefined };
}

function container(ctx: Context, depth: number, { level, path }: Scope): Entity {
  const current = [ctx.session.database, ctx.session.schema].filter((name) => name !== undefined);
  if (level === "ACCOUNT" || depth === 1) return ctx.catalog.account;
  if (level === undefined && path === undefined) {
    const schema = depth === 3 && current.length === 2 ? probe(ctx, "SCHEMA", current) : undefined;
    return (
      schema ??
      (current.length > 0 ? probe(ctx, "DATABASE", current.slice(0, 1)) : undefined) ??
      ctx.catalog.account
    );
  }
  // Without a keyword, a lone name is a schema of the current database, or else a database.
  const isDatabase = depth === 2 || (path?.length === 1 && !probe(ctx, "SCHEMA", path));
  const kind = level ?? (isDatabase ? "DATABASE" : "SCHEMA");
  const found = probe(ctx, kind, complete(ctx, kind, path ?? current.slice(0, depthOf(kind))));
  if (!found) throw cannotOperate();
  return found;
}

const byName = (a: Entity, b: Entity): number => (a.name < b.name ? -1 : 1);

/** The databases or schemas in a scope, or the account, that hold objects of a kind. */
function parentsIn(ctx: Context, kind: string, scope: Scope): Entity[] {
  const depth = depthOf(kind);
  const root = container(ctx, depth, scope);
  let parents = [root];
  for (let level = root.id === ACCOUNT_ID ? 1 : depthOf(root.kind) + 1; level < depth; level++) {
    parents = parents.flatMap(({ id }) =>
      ctx.catalog
        .children(id, level === 1 ? "DATABASE" : "SCHEMA")
        .filter((it) => sees(ctx, it))
        .sort(byName),
    );
  }
  return parents;
}

/** The objects of a kind's namespace that the role sees in a scope, by database, schema and name. */
export function inScope<E extends Entity>(
  ctx: Context,
  kind: string,
  scope: Scope,
  keep: (entity: E) => boolean,
): E[] {
  if (scope.level === "TABLE" || scope.level === "VIEW")
    return [find<E>(ctx, "OBJECT", scope.path ?? [])].filter(keep);
  return parentsIn(ctx, kind, scope).flatMap(({ id }) =>
    ctx.catalog
      .children<E>(id, kind)
      .filter((it) => keep(it) && sees(ctx, it))
      .sort(byName),
  );
}

export function commonCells(entity: Entity, { catalog }: Context): Partial<Row> {
  const [database_name, schema_name] = catalog.pathOf(entity).slice(0, -1);
  const owner = granteeOf(catalog, entity.owner);
  return {
    created_on: new Date(entity.createdOn),
    name: entity.name,
    database_name,
    schema_name,
    owner: owner?.name ?? entity.owner,
    owner_role_type: underscored(owner?.kind ?? "ROLE"),
    comment: entity.props.COMMENT ?? "",
  };
}

/** Lays out a listing, with the columns that the quirks take away or add. */
export function shown({ quirks }: Context, what: string, columns: string, records: Partial<Row>[]): Result {
  const chosen = (choice: ColumnChoice): string[] => (Array.isArray(choice) ? choice : (choice[what] ?? []));
  const kept = list(columns).filter((name) => !chosen(quirks.omitColumns).includes(name));
  const cells = quirks.extraCells[what];
  const names = [...chosen(quirks.extraColumns), ...Object.keys(cells ?? {}), ...kept];
  return tabulate([...new Set(names)], cells ? records.map((record) => ({ ...record, ...cells })) : records);
}

export function parseLimit(p: Parser): number | undefined {
  const limit = p.accept("LIMIT") ? p.number() : undefined;
  if (limit !== undefined && (limit < 1 || limit > MAX_ROWS))
    throw invented(`LIMIT must be from 1 to ${MAX_ROWS}.`);
  return limit;
}

export function limited<T>(items: T[], limit: number | undefined, cutsOff = false): T[] {
  if (limit === undefined && !cutsOff && items.length > MAX_ROWS) {
    throw new SqlError(
      "090153",
      "22000",
      `The result set size exceeded the max number of rows(${MAX_ROWS}) supported for SHOW statements. Use LIMIT option to limit result set to a smaller number of rows.`,
    );
  }
  return items.slice(0, limit ?? MAX_ROWS);
}

export function showStatement<E extends Entity>(what: string, listing: Listing<E>): Statements {
  const { kind, columns, row, cutsOff, unpaged } = listing;
  const includes = listing.includes ?? ((entity: E) => kindsCalled(kind).includes(entity.kind));
  const statement: Statement = (p) => {
    const history = listing.history && p.accept("HISTORY");
    const like = parseLike(p);
    const scope = depthOf(kind) > 1 ? parseScope(p) : {};
    if (depthOf(kind) === 1) p.accept("IN ACCOUNT");
    const prefix = !unpaged && p.accept("STARTS WITH") ? p.string() : "";
    const only = listing.only?.[p.acceptAny(listing.only) ?? ""];
    const limit = unpaged ? undefined : parseLimit(p);
    const from = limit !== undefined && p.accept("FROM") ? p.string() : undefined;
    return (ctx) => {
      const side = listing.onStandard && ctx.account.edition === "standard" && ctx.quirks[listing.onStandard];
      if (side === "unsupported") ctx.account.requireEnterprise(what);
      if (side === "refused") throw invented(`This edition has no ${what}.`);
      const wanted = ({ name }: E): boolean =>
        (from === undefined || name > from) && name.startsWith(prefix) && like(name);
      const keep = (entity: E): boolean => wanted(entity) && includes(entity, ctx) && (!only || only(entity));
      const live = inScope<E>(listing.listsAll ? asAdmin(ctx) : ctx, kind, scope, keep);
      const dropped = history ? parentsIn(ctx, kind, scope).flatMap(({ id }) => droppedFrom(ctx, id)) : [];
      const droppedOn = new Map(dropped.map((it) => [it.entities[0] as E, new Date(it.droppedOn)]));
      const records = limited([...live, ...[...droppedOn.keys()].filter(keep)], limit, cutsOff).map((it) => ({
        ...commonCells(it, ctx),
        ...row?.(it, ctx),
        dropped_on: droppedOn.get(it),
      }));
      const all = (typeof columns === "string" ? columns : columns(ctx)) + (history ? ", dropped_on" : "");
      return shown(ctx, what, p.modifiers.has("TERSE") ? TERSE_COLUMNS : all, records);
    };
  };
  return { [`SHOW ${what}`]: statement };
}

export function describeStatement<E extends Entity>(
  keyword: string,
  describe: (entity: E, ctx: Context) => Result,
  spelling = keyword,
): Statements {
  const statement: Statement = (p) => {
    const path = parseName(p, keyword);
    if (keyword === "OBJECT") p.accept("TYPE = COLUMNS");
    return (ctx) => describe(find<E>(ctx, keyword, path), ctx);
  };
  return { [`DESCRIBE ${spelling}`]: statement };
}
