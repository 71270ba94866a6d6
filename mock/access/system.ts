// The roles that every account has, and the SNOWFLAKE database as far as it can be granted.
import type { Account } from "../account";
import { ACCOUNT_ID } from "../catalog/catalog";
import type { Entity } from "../catalog/types";
import { list } from "../result";

export const SYSTEM_DATABASE = "SNOWFLAKE";

/** ACCOUNTADMIN needs no privileges here, since it is never checked. */
const SYSTEM_ROLES: Record<string, { grantedTo?: string; privileges?: string }> = {
  ACCOUNTADMIN: {},
  ORGADMIN: {},
  PUBLIC: {},
  SECURITYADMIN: { grantedTo: "ACCOUNTADMIN", privileges: "MANAGE GRANTS" },
  SYSADMIN: { grantedTo: "ACCOUNTADMIN", privileges: "CREATE DATABASE, CREATE WAREHOUSE" },
  USERADMIN: { grantedTo: "SECURITYADMIN", privileges: "CREATE ROLE, CREATE USER" },
};
const SYSTEM_DATABASE_ROLES =
  list(`ALERT_VIEWER, CLASSIFICATION_ADMIN, CORE_VIEWER, CORTEX_USER, DATA_METRIC_USER,
  GOVERNANCE_ADMIN, GOVERNANCE_VIEWER, MONITORING_VIEWER, OBJECT_VIEWER, SECURITY_VIEWER, USAGE_VIEWER`);

/** Adds whichever of them the catalog lacks. */
export function addSystemObjects(account: Account): void {
  const { catalog } = account;
  const ensure = (kind: string, name: string, parent: number): Entity => {
    const entity = catalog.child(parent, kind, name) ?? account.newEntity(kind, name, parent, "");
    if (!catalog.get(entity.id)) catalog.add(entity);
    return entity;
  };
  const grant = (privilege: string, on: Entity, grantee: string): void => {
    if (on.grants.some((it) => it.privilege === privilege && it.grantee === grantee)) return;
    const added = {
      privilege,
      grantee,
      grantOption: on.kind === "ACCOUNT",
      grantedBy: "",
      createdOn: on.createdOn,
    };
    catalog.update(on, { grants: [...on.grants, added] });
  };
  for (const [name, { grantedTo, privileges }] of Object.entries(SYSTEM_ROLES)) {
    const role = ensure("ROLE", name, ACCOUNT_ID);
    if (grantedTo) grant("USAGE", role, grantedTo);
    for (const privilege of privileges ? list(privileges) : []) grant(privilege, catalog.account, name);
  }
  const { id } = ensure("APPLICATION", SYSTEM_DATABASE, ACCOUNT_ID);
  for (const name of SYSTEM_DATABASE_ROLES) ensure("DATABASE ROLE", name, id);
}
