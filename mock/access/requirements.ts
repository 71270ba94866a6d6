// What each statement needs, from the "Access control requirements" of Snowflake's reference. Of a list, one
// privilege is enough, and owning the object always is. Every name in a statement must be one that the role can see.
import type { Context } from "../account";
import { ACCOUNT_ID } from "../catalog/catalog";
import { POLICY_KINDS, TABLE_KINDS } from "../catalog/kinds";
import { asOwner } from "../catalog/names";
import type { Container, Entity, Grant, Job, Relation } from "../catalog/types";
import { notFound } from "../errors";
import { list } from "../result";
import { demand, holds, holdsGlobal, insufficient, managesGrants, OWNERSHIP } from "./rights";
import { activeRoles, asPrimaryRole, granteeKey, isAdmin } from "./roles";
import { SYSTEM_DATABASE } from "./system";

/** No such privilege can be granted, so only ACCOUNTADMIN passes. */
const ADMIN_ONLY = "the role ACCOUNTADMIN";

/** On the container. Any other kind takes CREATE and its name. */
const TO_CREATE: Record<string, string> = { "RESOURCE MONITOR": ADMIN_ONLY };

/** On the object, by the action or by `SET` or `UNSET` and the property. Anything else takes OWNERSHIP. */
const TO_ALTER: Record<string, [action: RegExp, anyOf: string][]> = {
  ACCOUNT: [[/^/, ADMIN_ONLY]],
  WAREHOUSE: [
    [/^(SUSPEND|RESUME|ABORT)/, "OPERATE"],
    [/^(ADD|DROP) TABLES/, "MANAGE ATTACHED TABLES, MODIFY"],
    [/^(UN)?SET RESOURCE_MONITOR/, ADMIN_ONLY],
    [/^(SET|UNSET|ENABLE|DISABLE)/, "MODIFY"],
  ],
  DATABASE: [[/^(SET|UNSET)/, "MODIFY"]],
  SCHEMA: [[/^(SET|UNSET)/, "MODIFY"]],
  "DYNAMIC TABLE": [[/^(SUSPEND|RESUME)$|^REFRESH|SET (TARGET_LAG|\w*WAREHOUSE)$/, "OPERATE"]],
  TASK: [[/^(SUSPEND|RESUME)/, "OPERATE"]],
  ALERT: [[/^(SUSPEND|RESUME)/, "OPERATE"]],
  "RESOURCE MONITOR": [[/^/, "MODIFY"]],
  "REPLICATION GROUP": [[/^(SET|UNSET|ADD|REMOVE)/, "MODIFY"]],
};

/** Renaming one of these also takes the privilege to create it. */
const RENAMED_AS_CREATED = ["DATABASE", "SCHEMA", ...TABLE_KINDS];

/** On an object that a statement uses. */
const TO_USE = {
  // Also to compile a query without running it, by EXPLAIN or `describeOnly`.
  "read rows": "SELECT",
  INSERT: "INSERT",
  UPDATE: "UPDATE",
  DELETE: "DELETE",
  TRUNCATE: "TRUNCATE",
  "run on a warehouse": "USAGE",
  "watch a warehouse": "MONITOR, OPERATE",
  "send through an integration": "USAGE",
  "assign a resource monitor": ADMIN_ONLY,
  "clone a container": "USAGE",
  "replicate a database": "MONITOR",
  "refer to a key": "REFERENCES",
  "turn on change tracking": OWNERSHIP,
  "add search optimization in a schema": "ADD SEARCH OPTIMIZATION",
  "refresh a source": "OPERATE",
  "watch refreshes": "MONITOR, OPERATE",
  "run a task or alert": "OPERATE",
  "link to a task": OWNERSHIP,
  "run as a user": "IMPERSONATE",

  "swap with": OWNERSHIP,
  drop: OWNERSHIP,
};
export type Use = keyof typeof TO_USE;

/** The views of ACCOUNT_USAGE that take GOVERNANCE_VIEWER. The others that the mock has take USAGE_VIEWER. */
const GOVERNANCE_VIEWS = list("QUERY_HISTORY, AGGREGATE_QUERY_HISTORY, QUERY_ACCELERATION_ELIGIBLE");
/** Only ACCOUNTADMIN, or a holder with the grant option, passes these on. */
const GRANTED_BY_ADMIN = /^EXECUTE (MANAGED )?(TASK|ALERT)$/;
const GOVERNANCE_ACTION = new RegExp(
  `^(?:SET|UNSET|ADD|DROP)(?: ALL)? (${POLICY_KINDS.join("|")}|TAG|CONTACT)$`,
);

function need(ctx: Context, entity: Entity, anyOf: string): void {
  if (anyOf === ADMIN_ONLY && !isAdmin(ctx)) throw insufficient(ctx, entity, anyOf);
  demand(ctx, entity, anyOf);
}

export const may = (ctx: Context, use: Use, entity: Entity): boolean => holds(ctx, entity, TO_USE[use]);

export function authorize<E extends Entity>(ctx: Context, use: Use, entity: E): E {
  need(ctx, entity, TO_USE[use]);
  return entity;
}

/** Secondary roles do not count here. `category` is that of an integration, which has a narrower privilege too. */
export function authorizeCreate(ctx: Context, kind: string, parent: number, category?: string): void {
  const anyOf = TO_CREATE[kind] ?? `CREATE ${kind}${category ? `, CREATE ${category} ${kind}` : ""}`;
  const container = ctx.catalog.get(parent)!;
  if (container.kind === "APPLICATION") throw insufficient(ctx, container, anyOf);
  need(asPrimaryRole(ctx), container, anyOf);
}

export function authorizeAlter(ctx: Context, entity: Entity, actions: string[]): void {
  if (isAdmin(ctx)) return;
  for (const action of actions) {
    // With the global privilege, a policy or tag goes on any object.
    const applied = GOVERNANCE_ACTION.exec(action.replace(/POLICIES$/, "POLICY"))?.[1];
    if (applied && holdsGlobal(ctx, `APPLY ${applied}`)) continue;
    const rules = applied ? undefined : TO_ALTER[entity.kind];
    need(ctx, entity, rules?.find(([pattern]) => pattern.test(action))?.[1] ?? OWNERSHIP);
  }
}

export function authorizeRename(ctx: Context, entity: Entity, parent: number): void {
  if (parent !== entity.parent || RENAMED_AS_CREATED.includes(entity.kind))
    authorizeCreate(ctx, entity.kind, parent);
}

/** Whether the role may put this policy, tag or contact on an object that it owns, and take it off. */
export function mayApply(ctx: Context, applied: Entity): boolean {
  return holdsGlobal(ctx, `APPLY ${applied.kind}`) || holds(ctx, applied, "APPLY");
}

export function authorizeApply(ctx: Context, applied: Entity): Entity {
  if (!mayApply(ctx, applied)) throw insufficient(ctx, applied, "APPLY");
  return applied;
}

/** The definition of a secure view is for its owner, and that of a dynamic table for those who may watch it. */
export function mayReadDefinition(ctx: Context, relation: Relation): boolean {
  if (relation.secure) return holds(ctx, relation, OWNERSHIP);
  return !relation.refresh || may(ctx, "watch refreshes", relation);
}

/** Whether POLICY_REFERENCES tells the role that this policy is on this object. */
export function mayListPolicy(ctx: Context, policy: Entity, on: Entity): boolean {
  return (
    holdsGlobal(ctx, `APPLY ${policy.kind}`) || (holds(ctx, policy, "APPLY") && holds(ctx, on, OWNERSHIP))
  );
}

/** The owner of a task or alert needs these to resume or run it. Creating a task takes all but EXECUTE TASK. */
export function authorizeJob(ctx: Context, job: Job, step: "create" | "run"): void {
  const { kind, props, executeAs } = job;
  const owner = asOwner(ctx, job);
  const { account } = ctx.catalog;
  if (step === "run" || kind === "ALERT") need(owner, account, `EXECUTE ${kind}`);
  const warehouse = ctx.catalog.child(ACCOUNT_ID, "WAREHOUSE", String(props.WAREHOUSE));
  if (!props.WAREHOUSE) need(owner, account, `EXECUTE MANAGED ${kind}`);
  else if (warehouse) authorize(owner, "run on a warehouse", warehouse);
  if (executeAs !== undefined) authorizeImpersonation(owner, executeAs);
}

export function authorizeImpersonation(ctx: Context, name: string): void {
  const user = ctx.catalog.child(ACCOUNT_ID, "USER", name);
  if (!user) throw notFound("USER", name);
  authorize(ctx, "run as a user", user);
}

/** IMPORTED PRIVILEGES on the SNOWFLAKE database, or the database role that has the view. */
export function mayReadUsage(ctx: Context, view: string): boolean {
  const database = ctx.catalog.child(ACCOUNT_ID, "APPLICATION", SYSTEM_DATABASE)!;
  if (holds(ctx, database, "USAGE")) return true;
  const name = GOVERNANCE_VIEWS.includes(view) ? "GOVERNANCE_VIEWER" : "USAGE_VIEWER";
  return activeRoles(ctx).has(granteeKey(ctx.catalog.child(database.id, "DATABASE ROLE", name)!));
}

/** Whether the history functions show the role this task's runs or this table's refreshes. */
export function mayWatchRuns(ctx: Context, entity: Entity | undefined, kind: "TASK" | "OBJECT"): boolean {
  if (kind === "TASK" && holdsGlobal(ctx, "MONITOR EXECUTION")) return true;
  return entity !== undefined && may(ctx, "watch refreshes", entity);
}

function managedSchemaOf({ catalog }: Context, entity: Entity): Container | undefined {
  const parent = catalog.get<Container>(entity.parent);
  return parent?.managedAccess ? parent : undefined;
}

/** The owner decides who has an object, or in a managed access schema the schema's owner. So does MANAGE GRANTS. */
export function decidesGrants(ctx: Context, entity: Entity): boolean {
  return managesGrants(ctx, entity) || holds(ctx, managedSchemaOf(ctx, entity) ?? entity, OWNERSHIP);
}

/** The role in whose name the session may grant a privilege, if there is one. */
export function grantorOf(ctx: Context, entity: Entity, privilege: string): string | undefined {
  if (GRANTED_BY_ADMIN.test(privilege) ? isAdmin(ctx) : decidesGrants(ctx, entity))
    return entity.owner || ctx.session.role;
  if (managedSchemaOf(ctx, entity)) return undefined;
  const roles = activeRoles(ctx);
  return entity.grants.find((it) => it.privilege === privilege && it.grantOption && roles.has(it.grantee))
    ?.grantee;
}

/** A role revokes only what it granted, unless it manages grants. Nobody revokes what Snowflake granted. */
export function mayRevoke(ctx: Context, entity: Entity, { grantedBy }: Grant): boolean {
  if (grantedBy === "") return false;
  if (managesGrants(ctx, entity) || managedSchemaOf(ctx, entity)) return decidesGrants(ctx, entity);
  return activeRoles(ctx).has(grantedBy);
}

/** Future and inherited grants take MANAGE GRANTS. The owner of a managed access schema needs none for future ones. */
export function authorizeBulkGrant(ctx: Context, container: Container, future: boolean): void {
  if (
    managesGrants(ctx, container) ||
    (future && container.managedAccess && holds(ctx, container, OWNERSHIP))
  )
    return;
  throw insufficient(ctx, container, "MANAGE GRANTS");
}

/** Without MANAGE GRANTS, an object can only be handed to a role below the one that decides on it. */
export function authorizeTransfer(ctx: Context, entity: Entity, newOwner: string): void {
  if (!decidesGrants(ctx, entity)) throw insufficient(ctx, entity, OWNERSHIP);
  if (!managesGrants(ctx, entity) && !activeRoles(ctx).has(newOwner))
    throw insufficient(ctx, entity, "MANAGE GRANTS");
}
