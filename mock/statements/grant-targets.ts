// What a GRANT or REVOKE is on, and who it is for.
import { authorizeBulkGrant } from "../access/requirements";
import { covers } from "../access/rights";
import { asAdmin } from "../access/roles";
import type { Context } from "../account";
import { ALL_KINDS, depthOf, pluralOf } from "../catalog/kinds";
import { find, fullName } from "../catalog/names";
import type { Container, Entity, Grant, Path } from "../catalog/types";
import { invented } from "../errors";
import { list } from "../result";
import type { Parser } from "../sql/parser";
import { parseName } from "./objects";
import { inScope } from "./show";

const KIND_BY_PLURAL = Object.fromEntries(ALL_KINDS.map((kind) => [pluralOf(kind), kind]));
const GRANTEE_KINDS = list("ROLE, DATABASE ROLE, USER, SHARE");

export interface Named {
  kind: string;
  path: Path;
}

export interface Target extends Named {
  bulk?: { when: "ALL" | "FUTURE" | "INHERITED"; level: string };
}

/** One list of grants that a statement changes: an object's own, or a container's for a kind. */
export interface Holder {
  entity: Entity;
  kind: string;
  field: "grants" | "futureGrants" | "inheritedGrants";
}

export function parseObject(p: Parser): Named {
  if (p.accept("ACCOUNT")) return { kind: "ACCOUNT", path: [] };
  // Without a keyword, it is a table or view.
  const kind = (p.word(1) === "." ? undefined : p.acceptAny(ALL_KINDS)) ?? "OBJECT";
  return { kind, path: parseName(p, kind) };
}

export function findObject(ctx: Context, { kind, path }: Named): Entity {
  return kind === "ACCOUNT" ? ctx.catalog.account : find(ctx, kind, path);
}

export function parseTarget(p: Parser, inherited = false): Target {
  p.expect("ON");
  const when = inherited ? p.oneOf(["ALL"]) : p.acceptAny(["ALL", "FUTURE"]);
  if (!when) return parseObject(p);
  const kind = KIND_BY_PLURAL[p.oneOf(KIND_BY_PLURAL)]!;
  p.expect("IN");
  const level = p.oneOf(["DATABASE", "SCHEMA", ...(inherited ? ["ACCOUNT"] : [])]);
  if (level !== "ACCOUNT" && depthOf(level) >= depthOf(kind)) throw p.unexpected(p.peek(-1));
  const path = level === "ACCOUNT" ? [] : p.path();
  return { kind, path, bulk: { when: inherited ? "INHERITED" : (when as "ALL" | "FUTURE"), level } };
}

export function holdersOf(ctx: Context, target: Target): Holder[] {
  const { kind, path, bulk } = target;
  const own = (entity: Entity): Holder => ({ entity, kind: entity.kind, field: "grants" });
  if (!bulk) return [own(findObject(ctx, target))];
  const entity = findObject(ctx, { kind: bulk.level, path });
  if (bulk.when === "ALL")
    return inScope(ctx, kind, { level: bulk.level, path }, (it) => covers(kind, it) && it.owner !== "").map(
      own,
    );
  authorizeBulkGrant(ctx, entity as Container, bulk.when === "FUTURE");
  return [{ entity, kind, field: bulk.when === "FUTURE" ? "futureGrants" : "inheritedGrants" }];
}

export function rewriteGrants(
  ctx: Context,
  { entity, kind, field }: Holder,
  change: (grants: Grant[]) => Grant[],
): void {
  if (field === "grants") return ctx.catalog.update(entity, { grants: change(entity.grants) });
  const all = (entity as Container)[field] ?? [];
  const changed = change(all.filter(({ on }) => on === kind)).map((grant) => ({ ...grant, on: kind }));
  ctx.catalog.update(entity, { [field]: [...all.filter(({ on }) => on !== kind), ...changed] });
}

export function parseGrantee(p: Parser, preposition: string): Named {
  p.expect(preposition);
  return { kind: p.acceptAny(GRANTEE_KINDS) ?? "ROLE", path: p.path() };
}

/** A role can be granted something by a role that cannot see it. */
export function findGrantee(ctx: Context, { kind, path }: Named): Entity {
  return find(asAdmin(ctx), kind, path);
}

/** A database role holds nothing outside its database, nor any account role. */
export function checkReach(ctx: Context, grantee: Entity, entity: Entity): void {
  const reaches = ctx.catalog
    .lineage(entity)
    .some(({ id, kind }) => id === grantee.parent || kind === "APPLICATION");
  if (grantee.kind === "DATABASE ROLE" && !reaches)
    throw invented(`Database role ${fullName(ctx, grantee)} can only be granted what is in its database.`);
}
