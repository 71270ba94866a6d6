// What a session's roles hold on an object, and whether they can see it.
import type { Context } from "../account";
import type { Catalog } from "../catalog/catalog";
import { isRelation, POLICY_KINDS } from "../catalog/kinds";
import type { BulkGrant, Entity } from "../catalog/types";
import { SqlError } from "../errors";
import { list } from "../result";
import { activeRoles, granteeKey, granteeOf, isAdmin, rolesOfUser } from "./roles";

export const OWNERSHIP = "OWNERSHIP";
const MANAGED_WAREHOUSE = list("MODIFY, MONITOR, OPERATE");

/** Whether a grant on all objects of a kind, present or future, reaches this object. */
export function covers(on: string, { kind }: Entity): boolean {
  return on === kind || (on === "TABLE" && kind === "HYBRID TABLE");
}

/** The inherited grants that reach an object, each with the container that it was made on. */
export function inheritedGrantsOn(catalog: Catalog, entity: Entity): (BulkGrant & { from: Entity })[] {
  return catalog
    .lineage(entity)
    .slice(1)
    .flatMap((from) =>
      (from.inheritedGrants ?? [])
        .filter(({ on }) => covers(on, entity))
        .map((grant) => ({ ...grant, from })),
    );
}

function privilegesOn(ctx: Context, entity: Entity): string[] {
  const roles = activeRoles(ctx);
  const held = [...entity.grants, ...inheritedGrantsOn(ctx.catalog, entity)]
    .filter(({ grantee }) => roles.has(grantee))
    .map(({ privilege }) => privilege);
  if (roles.has(entity.owner)) held.push(OWNERSHIP);
  if (entity.kind === "WAREHOUSE" && holdsGlobal(ctx, "MANAGE WAREHOUSES")) held.push(...MANAGED_WAREHOUSE);
  return held;
}

export function holdsGlobal(ctx: Context, privilege: string): boolean {
  return isAdmin(ctx) || privilegesOn(ctx, ctx.catalog.account).includes(privilege);
}

/** MANAGE GRANTS, on the account or on a container of the object. Owning the container does not imply it. */
export function managesGrants(ctx: Context, entity: Entity): boolean {
  return (
    isAdmin(ctx) || ctx.catalog.lineage(entity).some((it) => privilegesOn(ctx, it).includes("MANAGE GRANTS"))
  );
}

function holdsSomething(ctx: Context, entity: Entity): boolean {
  const { kind, name, inheritedGrants = [] } = entity;
  if (kind === "ACCOUNT" || kind === "APPLICATION" || (kind === "SCHEMA" && name === "INFORMATION_SCHEMA"))
    return true;
  const roles = activeRoles(ctx);
  if (privilegesOn(ctx, entity).length > 0 || inheritedGrants.some(({ grantee }) => roles.has(grantee)))
    return true;
  if (kind.endsWith("ROLE")) return [roles, rolesOfUser(ctx)].some((keys) => keys.has(granteeKey(entity)));
  // A database role comes with the use of its database.
  return (
    kind === "DATABASE" &&
    ctx.catalog.children(entity.id, "DATABASE ROLE").some((role) => roles.has(granteeKey(role)))
  );
}

/** A global APPLY reaches the policies or tags of its kind, and what they can be put on. */
function governs(ctx: Context, entity: Entity): boolean {
  const applies = (kind: string): boolean => holdsGlobal(ctx, `APPLY ${kind}`);
  return isRelation(entity) ? [...POLICY_KINDS, "TAG"].some(applies) : applies(entity.kind);
}

/** Whether SHOW lists the object and its name resolves, given that the names of its containers do. */
export function sees(ctx: Context, entity: Entity): boolean {
  if (entity.session !== undefined && entity.session !== ctx.session.id) return false;
  return isAdmin(ctx) || holdsSomething(ctx, entity) || managesGrants(ctx, entity) || governs(ctx, entity);
}

export function seesWithContainers(ctx: Context, entity: Entity): boolean {
  return ctx.catalog.lineage(entity).every((it) => sees(ctx, it));
}

/** Whether the role owns the object or has one of the privileges on it, and has some privilege on each container. */
export function holds(ctx: Context, entity: Entity, anyOf: string): boolean {
  if (isAdmin(ctx)) return true;
  const wanted = [OWNERSHIP, ...list(anyOf)];
  const [, ...containers] = ctx.catalog.lineage(entity);
  return (
    privilegesOn(ctx, entity).some((it) => wanted.includes(it)) &&
    containers.every((it) => holdsSomething(ctx, it))
  );
}

export function insufficient(
  { session, catalog }: Context,
  { kind, name }: Entity,
  missing: string,
): SqlError {
  const role = granteeOf(catalog, session.role)?.name ?? session.role;
  return new SqlError(
    "003001",
    "42501",
    `SQL access control error:\nInsufficient privileges to operate on ${kind.toLowerCase()} '${name}'. ` +
      `Role ${role} lacks ${list(missing).join(" or ")}. [mock]`,
  );
}

export function demand(ctx: Context, entity: Entity, anyOf: string): void {
  if (!holds(ctx, entity, anyOf)) throw insufficient(ctx, entity, anyOf);
}
