// Account roles and database roles.
import { decidesGrants } from "../access/requirements";
import { insufficient, OWNERSHIP } from "../access/rights";
import { activeRoles, granteeKey, granteeOf, rolesGrantedTo, withInherited } from "../access/roles";
import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Container, Entity, Grant } from "../catalog/types";
import { invented } from "../errors";
import { type Row, status, yesNo } from "../result";
import { type Readers, text } from "../sql/properties";
import { alterStatement, propertyActions, renameAction } from "./alterations";
import { checkReach, findGrantee, parseGrantee } from "./grant-targets";
import { newGrant } from "./grants";
import { createStatement, dropStatement, type Statement, type Statements } from "./objects";
import { showStatement } from "./show";

/** The changes that rewrite an object's mentions of a grantee. With no new key, its grants go and its objects pass to `heir`. */
function withGrantee(
  entity: Entity,
  key: string,
  newKey: string | undefined,
  heir: string,
): Partial<Container> {
  const swap = (it: string): string => (it === key ? (newKey ?? heir) : it);
  const rewrite = <G extends Grant>(grants: G[]): G[] =>
    grants
      .filter((it) => newKey !== undefined || it.grantee !== key)
      .map((it) => ({ ...it, grantee: swap(it.grantee), grantedBy: swap(it.grantedBy) }));
  const { futureGrants, inheritedGrants } = entity as Partial<Container>;
  return {
    owner: swap(entity.owner),
    grants: rewrite(entity.grants),
    ...(futureGrants && { futureGrants: rewrite(futureGrants) }),
    ...(inheritedGrants && { inheritedGrants: rewrite(inheritedGrants) }),
  };
}

/** Takes away all that a role, user or share holds, before it is dropped or replaced. */
export function releaseGrants(grantee: Entity, { catalog, session }: Context, newKey?: string): void {
  const key = granteeKey(grantee);
  for (const entity of catalog.referring(`role:${key}`))
    catalog.update(entity, withGrantee(entity, key, newKey, session.role));
}

function followRename(role: Entity, ctx: Context, old: Entity): void {
  if (role.kind !== "ROLE") return;
  releaseGrants(old, ctx, role.name);
  for (const entity of [role, ...ctx.catalog.dropped.flatMap(({ entities }) => entities)])
    Object.assign(entity, withGrantee(entity, old.name, role.name, role.name));
}

function refuseSystemRole(role: Entity): void {
  if (role.owner === "")
    throw invented(`Insufficient privileges to operate on role '${role.name}'.`, "003001", "42501");
}

function release(role: Entity, ctx: Context): void {
  refuseSystemRole(role);
  if (granteeKey(role) === ctx.session.role) throw invented("The current primary role cannot be dropped.");
  releaseGrants(role, ctx);
}

function membership(kind: string, granting: boolean): Statement {
  return (p) => {
    const paths = p.separated(() => p.path());
    const named = parseGrantee(p, granting ? "TO" : "FROM");
    return (ctx) => {
      const grantee = findGrantee(ctx, named);
      const key = granteeKey(grantee);
      for (const role of paths.map((path) => find(ctx, kind, path))) {
        if (!decidesGrants(ctx, role)) throw insufficient(ctx, role, OWNERSHIP);
        checkReach(ctx, grantee, role);
        if (granting && withInherited(ctx.catalog, [granteeKey(role)]).has(key))
          throw invented("This grant would make a cycle of roles.");
        const held = role.grants.find((it) => it.grantee === key);
        if (held?.grantedBy === "" && !granting)
          throw insufficient(ctx, role, "the right to revoke what Snowflake granted");
        const others = role.grants.filter((it) => it !== held);
        const grants = granting ? [...others, held ?? newGrant(ctx, "USAGE", key, ctx.session.role)] : others;
        ctx.catalog.update(role, { grants });
      }
      return status();
    };
  };
}

function row(role: Entity, ctx: Context): Partial<Row> {
  const { catalog, session } = ctx;
  const key = granteeKey(role);
  const members = role.grants.flatMap(({ grantee }) => granteeOf(catalog, grantee) ?? []);
  const granted = rolesGrantedTo(catalog, key);
  const count = (entities: Entity[], kind: string): number =>
    entities.filter((it) => it.kind === kind).length;
  return {
    is_default: "N",
    is_current: yesNo(key === session.role),
    is_inherited: yesNo(key !== session.role && activeRoles(ctx).has(key)),
    assigned_to_users: count(members, "USER"),
    granted_to_roles: count(members, "ROLE"),
    granted_to_database_roles: count(members, "DATABASE ROLE"),
    granted_roles: count(granted, "ROLE"),
    granted_database_roles: count(granted, "DATABASE ROLE"),
  };
}

export const ROLE_READERS: Readers = { COMMENT: text };

function family(kind: string, columns: string): Statements {
  return {
    [`CREATE ${kind}`]: createStatement(kind, ROLE_READERS, (_role, ctx, old) => old && release(old, ctx), [
      "OR ALTER",
    ]),
    [`ALTER ${kind}`]: alterStatement(
      kind,
      { ...renameAction(followRename), ...propertyActions({ readers: ROLE_READERS }) },
      { before: refuseSystemRole },
    ),
    [`DROP ${kind}`]: dropStatement(kind, release),
    [`GRANT ${kind}`]: membership(kind, true),
    [`REVOKE ${kind}`]: membership(kind, false),
    ...showStatement(`${kind}S`, {
      kind,
      row,
      columns: `created_on, name, is_default, is_current, is_inherited, ${columns}`,
    }),
  };
}

export const roles: Statements = {
  ...family("ROLE", "assigned_to_users, granted_to_roles, granted_roles, owner, comment"),
  ...family(
    "DATABASE ROLE",
    "granted_to_roles, granted_to_database_roles, granted_database_roles, owner, comment, owner_role_type",
  ),
};
