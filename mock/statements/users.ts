import { decidesGrants } from "../access/requirements";
import type { Context } from "../account";
import type { Entity, SecondaryRoles } from "../catalog/types";
import { list, type Result, type Row, tabulate, trueFalse } from "../result";
import {
  asTyped,
  boolean,
  choice,
  integer,
  listOf,
  nullable,
  pathIn,
  type Reader,
  type Readers,
  secret,
  text,
} from "../sql/properties";
import { alterStatement, propertyActions, renameAction } from "./alterations";
import { createStatement, dropStatement, type Statements } from "./objects";
import { parameterReaders } from "./parameters";
import { releaseGrants } from "./roles";
import { describeStatement, showStatement } from "./show";

const each = (names: string, reader: Reader): Readers =>
  Object.fromEntries(list(names).map((name) => [name, nullable(reader)]));
/** Neither is checked: a default may be made later. */
const objectName: Reader = (raw, property) => pathIn(raw, property).join(".");

const PROPERTIES: Readers = {
  ...each(
    `LOGIN_NAME, DISPLAY_NAME, FIRST_NAME, MIDDLE_NAME, LAST_NAME, EMAIL, COMMENT, RSA_PUBLIC_KEY,
    RSA_PUBLIC_KEY_FP, RSA_PUBLIC_KEY_2, RSA_PUBLIC_KEY_2_FP`,
    text,
  ),
  ...each("DEFAULT_WAREHOUSE, DEFAULT_NAMESPACE, DEFAULT_ROLE", objectName),
  ...each("MUST_CHANGE_PASSWORD, DISABLED, DISABLE_MFA", boolean),
  ...each("DAYS_TO_EXPIRY, MINS_TO_UNLOCK, MINS_TO_BYPASS_MFA", integer()),
  TYPE: nullable(choice("PERSON, SERVICE, LEGACY_SERVICE")),
  DEFAULT_SECONDARY_ROLES: listOf(choice("ALL")),
  ALLOWED_INTERFACES: listOf(text),
  WORKLOAD_IDENTITY: asTyped,
  PASSWORD: nullable(secret),
};
const READERS: Readers = { ...PROPERTIES, ...parameterReaders("USER") };

/** All of a user's roles are secondary roles, unless it says otherwise. */
export function defaultSecondaryRoles(user: Entity | undefined): SecondaryRoles {
  return (user?.props.DEFAULT_SECONDARY_ROLES as string[] | undefined)?.length === 0 ? [] : "ALL";
}

const COLUMNS = `name, created_on, login_name, display_name, first_name, last_name, email, mins_to_unlock, days_to_expiry,
  comment, disabled, must_change_password, snowflake_lock, default_warehouse, default_namespace, default_role,
  default_secondary_roles, ext_authn_duo, ext_authn_uid, mins_to_bypass_mfa, owner, last_success_login, expires_at_time,
  locked_until_time, has_password, has_rsa_public_key, type, has_mfa`;

/** Every role may list the names of users. The rest is for the owner and for MANAGE GRANTS. */
function row(user: Entity, ctx: Context): Partial<Row> {
  const { name, props } = user;
  if (!decidesGrants(ctx, user)) return { created_on: null, owner: null, comment: null };
  return {
    ...Object.fromEntries(Object.entries(props).map(([key, value]) => [key.toLowerCase(), value])),
    login_name: String(props.LOGIN_NAME ?? name).toUpperCase(),
    display_name: props.DISPLAY_NAME ?? name,
    disabled: trueFalse(props.DISABLED),
    must_change_password: trueFalse(props.MUST_CHANGE_PASSWORD),
    default_secondary_roles: JSON.stringify(props.DEFAULT_SECONDARY_ROLES ?? ["ALL"]),
    has_password: trueFalse(props.PASSWORD),
    has_rsa_public_key: trueFalse(props.RSA_PUBLIC_KEY ?? props.RSA_PUBLIC_KEY_2),
    snowflake_lock: "false",
    ext_authn_duo: "false",
    has_mfa: "false",
  };
}

function describe({ name, props }: Entity): Result {
  const values = Object.keys(PROPERTIES).map((property) => ({
    property,
    value: String(props[property] ?? null),
  }));
  return tabulate("property, value, default, description", [{ property: "NAME", value: name }, ...values]);
}

export const users: Statements = {
  "CREATE USER": createStatement("USER", READERS, (_user, ctx, old) => old && releaseGrants(old, ctx)),
  "ALTER USER": alterStatement(
    "USER",
    { ...renameAction(), ...propertyActions({ readers: READERS }) },
    { current: ({ user }) => user },
  ),
  "DROP USER": dropStatement("USER", (user, ctx) => releaseGrants(user, ctx)),
  ...showStatement("USERS", { kind: "USER", columns: COLUMNS, row, listsAll: true }),
  ...describeStatement("USER", describe),
};
