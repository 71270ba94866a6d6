import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Container, Entity, Grant } from "../catalog/types";
import { invented } from "../errors";
import { status, yesNo } from "../result";
import { text } from "../sql/properties";
import {
  alterStatement,
  createStatement,
  dropStatement,
  propertyActions,
  renameAction,
  type Statement,
  type Statements,
} from "./objects";
import { showStatement } from "./show";

/** The roles granted to a role. */
function grantedRoles({ catalog }: Context, role: string): Entity[] {
  return catalog
    .referring("kind:ROLE")
    .filter(({ grants }) => grants.some((it) => it.grantee === role && !it.toUser));
}

function inherits(ctx: Context, role: string, other: string): boolean {
  return grantedRoles(ctx, role).some(({ name }) => name === other || inherits(ctx, name, other));
}

export function isRoleInSession(ctx: Context, role: string): boolean {
  return role === "PUBLIC" || role === ctx.session.role || inherits(ctx, ctx.session.role, role);
}

/** Rewrites all that mentions a role. With no new name, its grants go and its objects pass to the session's role. */
function replaceRole({ catalog, session }: Context, role: Entity, name?: string): void {
  const swap = (it: string): string => (it === role.name ? (name ?? session.role) : it);
  const rewrite = <G extends Grant>(grants: G[]): G[] =>
    grants
      .filter((it) => name !== undefined || it.toUser || it.grantee !== role.name)
      .map((it) => ({
        ...it,
        grantee: it.toUser ? it.grantee : swap(it.grantee),
        grantedBy: swap(it.grantedBy),
      }));
  for (const entity of catalog.referring<Container>(`role:${role.name}`)) {
    const future = entity.futureGrants && { futureGrants: rewrite(entity.futureGrants) };
    catalog.update(entity, { owner: swap(entity.owner), grants: rewrite(entity.grants), ...future });
  }
}

function refuseSystemRole(role: Entity): void {
  if (role.owner === "")
    throw invented(`Insufficient privileges to operate on role '${role.name}'.`, "003001", "42501");
}

function release(role: Entity, ctx: Context): void {
  refuseSystemRole(role);
  if (role.name === ctx.session.role) throw invented("The current primary role cannot be dropped.");
  replaceRole(ctx, role);
}

function membership(granting: boolean): Statement {
  return (p) => {
    const path = p.path();
    p.expect(granting ? "TO" : "FROM");
    const kind = p.oneOf(["ROLE", "USER"]);
    const granteePath = p.path();
    return (ctx) => {
      const role = find(ctx, "ROLE", path);
      const grantee = find(ctx, kind, granteePath).name;
      const toUser = kind === "USER";
      if (granting && !toUser && (grantee === role.name || inherits(ctx, role.name, grantee))) {
        throw invented("This grant would make a cycle of roles.");
      }
      const grants = role.grants.filter((it) => it.grantee !== grantee || Boolean(it.toUser) !== toUser);
      const grantedBy = ctx.session.role;
      if (granting)
        grants.push({
          privilege: "USAGE",
          grantee,
          toUser,
          grantOption: false,
          grantedBy,
          createdOn: ctx.account.now(),
        });
      ctx.catalog.update(role, { grants });
      return status();
    };
  };
}

export const roles: Statements = {
  "CREATE ROLE": createStatement("ROLE", { COMMENT: text }, (_role, ctx, old) => old && release(old, ctx)),
  "ALTER ROLE": alterStatement(
    "ROLE",
    {
      ...renameAction(({ name }, ctx, old) => replaceRole(ctx, old, name)),
      ...propertyActions({ readers: { COMMENT: text } }),
    },
    { before: refuseSystemRole },
  ),
  "DROP ROLE": dropStatement("ROLE", release),
  "GRANT ROLE": membership(true),
  "REVOKE ROLE": membership(false),
  ...showStatement("ROLES", {
    kind: "ROLE",
    columns: `created_on, name, is_default, is_current, is_inherited, assigned_to_users, granted_to_roles,
      granted_roles, owner, comment`,
    row: ({ name, grants }, ctx) => ({
      is_default: "N",
      is_current: yesNo(name === ctx.session.role),
      is_inherited: yesNo(name === "PUBLIC" || inherits(ctx, ctx.session.role, name)),
      assigned_to_users: grants.filter(({ toUser }) => toUser).length,
      granted_to_roles: grants.filter(({ toUser }) => !toUser).length,
      granted_roles: grantedRoles(ctx, name).length,
    }),
  }),
  "CREATE USER": createStatement("USER", { COMMENT: text, EMAIL: text }),
  "DROP USER": dropStatement("USER"),
  ...showStatement("USERS", {
    kind: "USER",
    columns: "name, created_on, email, comment, owner",
    row: ({ props }) => ({ email: props.EMAIL }),
  }),
};
