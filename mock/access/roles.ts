// Who can hold a privilege, and which roles a session has.
import type { Context, Session } from "../account";
import { ACCOUNT_ID, type Catalog } from "../catalog/catalog";
import type { Entity } from "../catalog/types";

export const ADMIN_ROLE = "ACCOUNTADMIN";
/** No name starts with this. */
const BY_ID = "\0";

/** How a grant names who holds it: an account role by its name; a database role, user or share by its id. */
export function granteeKey({ kind, name, id }: Entity): string {
  return kind === "ROLE" ? name : BY_ID + id;
}

export function granteeOf(catalog: Catalog, key: string): Entity | undefined {
  return key.startsWith(BY_ID) ? catalog.get(Number(key.slice(1))) : catalog.child(ACCOUNT_ID, "ROLE", key);
}

/** The same grantee in a clone, where ids differ. */
export function mappedGrantee(key: string, mapped: (id: number) => number): string {
  return key.startsWith(BY_ID) ? BY_ID + mapped(Number(key.slice(1))) : key;
}

/** The roles granted directly to a role or user. */
export const rolesGrantedTo = (catalog: Catalog, key: string): Entity[] => catalog.referring(`member:${key}`);

/** These grantees and every role that they inherit. */
export function withInherited(catalog: Catalog, keys: string[]): Set<string> {
  const found = new Set(keys);
  for (const key of found) for (const role of rolesGrantedTo(catalog, key)) found.add(granteeKey(role));
  return found;
}

/** The session's user and all that it was granted. A login may name a user that does not exist. */
export function rolesOfUser({ catalog, session }: Context): Set<string> {
  const user = catalog.child(ACCOUNT_ID, "USER", session.user);
  return withInherited(catalog, user ? [granteeKey(user)] : []);
}

const remembered = new WeakMap<Session, { state: string; catalog: Catalog; roles: Set<string> }>();

/** The primary and secondary roles and PUBLIC, with all that they inherit. */
export function activeRoles(ctx: Context): Set<string> {
  const { catalog, session } = ctx;
  const { role, secondaryRoles } = session;
  // A listing asks once for each object.
  const state = JSON.stringify([catalog.revision, role, secondaryRoles]);
  const last = remembered.get(session);
  if (last?.state === state && last.catalog === catalog) return last.roles;
  const granted = [...rolesOfUser(ctx)];
  const secondary = granted.filter((key) => secondaryRoles === "ALL" || secondaryRoles.includes(key));
  const roles = withInherited(catalog, [role, "PUBLIC", ...secondary]);
  remembered.set(session, { state, catalog, roles });
  return roles;
}

export function isAdmin(ctx: Context): boolean {
  return ctx.session.role === ADMIN_ROLE || activeRoles(ctx).has(ADMIN_ROLE);
}

/** The same session without its secondary roles, which do not count for creating an object. */
export function asPrimaryRole(ctx: Context): Context {
  return { ...ctx, session: { ...ctx.session, secondaryRoles: [] } };
}

/** The same session, for looking up what takes no privilege. */
export function asAdmin(ctx: Context): Context {
  return { ...ctx, session: { ...ctx.session, role: ADMIN_ROLE } };
}
