import { createHash, createPublicKey, verify } from "node:crypto";
import { type Reply, refusal } from "./wire";

/** With these, a login must prove itself with one of the secrets given. */
export interface Credentials {
  user?: string;
  password?: string;
  /** A programmatic access token, an OAuth token or a workload identity token. */
  token?: string;
  /** In PEM, for key-pair logins. */
  publicKey?: string;
}

/** What a login sent. */
export interface Login {
  account?: string;
  user?: string;
  authenticator: string;
  password?: string;
  token?: string;
  provider?: string;
  role?: string;
  warehouse?: string;
  database?: string;
  schema?: string;
  sessionParameters: Record<string, string | number | boolean>;
  /** The request's whole `data` object. */
  data: Record<string, unknown>;
}

export function readLogin(data: Record<string, unknown>, query: URLSearchParams): Login {
  const field = (name: string): string | undefined =>
    typeof data[name] === "string" ? data[name] : undefined;
  return {
    account: field("ACCOUNT_NAME"),
    user: field("LOGIN_NAME"),
    authenticator: (field("AUTHENTICATOR") ?? "SNOWFLAKE").toUpperCase(),
    password: field("PASSWORD"),
    token: field("TOKEN"),
    provider: field("PROVIDER"),
    role: query.get("roleName") ?? undefined,
    warehouse: query.get("warehouse") ?? undefined,
    database: query.get("databaseName") ?? undefined,
    schema: query.get("schemaName") ?? undefined,
    sessionParameters: (data.SESSION_PARAMETERS ?? {}) as Login["sessionParameters"],
    data,
  };
}

const same = (a: string | undefined, b: string): boolean => a?.toUpperCase() === b.toUpperCase();

function validJwt({ token = "", account, user }: Login, publicKey: string): boolean {
  const [header, payload = "", signature = ""] = token.split(".");
  const key = createPublicKey(publicKey);
  if (!verify("sha256", Buffer.from(`${header}.${payload}`), key, Buffer.from(signature, "base64url")))
    return false;
  const claims = JSON.parse(Buffer.from(payload, "base64url").toString()) as { iss?: string; sub?: string };
  const fingerprint = createHash("sha256")
    .update(key.export({ type: "spki", format: "der" }))
    .digest("base64");
  const subject = `${account}.${user}`.toUpperCase();
  return claims.sub === subject && claims.iss === `${subject}.SHA256:${fingerprint}`;
}

/** The refusal that a login earns, if any. */
export function checkLogin(login: Login, account: string, credentials?: Credentials): Reply | undefined {
  const incorrect = refusal("390100", "Incorrect username or password was specified.");
  if (!same(login.account, account)) return incorrect;
  if (!credentials) return undefined;
  const { user, password, token, publicKey } = credentials;
  if (user !== undefined && login.user !== undefined && !same(login.user, user)) return incorrect;
  const tokenRefusal = (code: string, message: string): Reply | undefined =>
    token !== undefined && login.token === token ? undefined : refusal(code, message);
  switch (login.authenticator) {
    case "SNOWFLAKE_JWT":
      return publicKey && validJwt(login, publicKey) ? undefined : refusal("390144", "JWT token is invalid.");
    case "OAUTH":
      return tokenRefusal("390303", "Invalid OAuth access token.");
    case "PROGRAMMATIC_ACCESS_TOKEN":
      return tokenRefusal("394400", "Programmatic access token is invalid.");
    case "WORKLOAD_IDENTITY":
      return tokenRefusal("390100", "The workload identity token is invalid. [mock]");
    default:
      return password !== undefined && login.password === password ? undefined : incorrect;
  }
}
