import { accountOf, belongsTo, isLoopback, parseHost, sameAccount, urlOf } from "./address";
import {
  chooseLogin,
  hasCredential,
  type Authenticator,
  type Credential,
  type Login,
} from "./authenticators";
import type { Driver } from "./driver";
import { ConnectionSettingsError } from "./errors";
import { defaultProfile, namedProfile } from "./profiles";
import { configSource, environmentSource, firstValue, valueOf } from "./sources";
import type { ConfigReader, Source, Value } from "./sources";

export type { ConfigReader };

export interface ConnectionSettings {
  account: string;
  /** Protocol, host and port. */
  url: string;
  user?: string;
  role?: string;
  warehouse?: string;
  authenticator: Authenticator;
  /** Where the credential came from, for messages. */
  credentialSource: string;
  /** A function, so that settings can be printed safely and a rotated token file is read at each login. */
  credential(): Credential;
  /** In the place of snowflake-sdk. */
  driver?: Driver;
}

interface Sources {
  /** Strongest first. */
  used: Source[];
  /** Why each of the others was left out. */
  ignored: string[];
}

export function resolveConnection(config: ConfigReader, env: NodeJS.ProcessEnv): ConnectionSettings {
  const { used, ignored } = gatherSources(config, env);
  const account = firstAccount(used);
  if (!account) {
    throw new ConnectionSettingsError(
      "No Snowflake account is set. Set snowflake:account in the stack's config or SNOWFLAKE_ACCOUNT, or name a " +
        "connections.toml profile with snowflake:profile. To try it without an account, run `snowplan mock`.",
    );
  }
  const user = firstValue(used, "user");
  const ofThisUser = used.filter(({ values, label }) => {
    if (!user || !values.user || values.user.text.toUpperCase() === user.text.toUpperCase()) return true;
    ignored.push(`Credentials in ${label} are not used, because it names another user than ${user.origin}.`);
    return false;
  });
  const login = requireLogin(ofThisUser, env, ignored);
  if (!user && ["SNOWFLAKE", "SNOWFLAKE_JWT"].includes(login.authenticator)) {
    throw new ConnectionSettingsError("No Snowflake user is set. Set snowflake:user or SNOWFLAKE_USER.");
  }
  return {
    account: account.text,
    url: resolveUrl(account, used, login.source).origin,
    user: user?.text,
    role: firstValue(used, "role")?.text,
    warehouse: firstValue(used, "warehouse")?.text,
    authenticator: login.authenticator,
    credentialSource: login.source.label,
    credential: login.read,
  };
}

/** The warehouse that `resolveConnection` would give. Needs no account or credential. */
export function connectionWarehouse(config: ConfigReader, env: NodeJS.ProcessEnv): string | undefined {
  return firstValue(gatherSources(config, env).used, "warehouse")?.text;
}

function gatherSources(config: ConfigReader, env: NodeJS.ProcessEnv): Sources {
  const inConfig = valueOf(config("snowflake:profile"), "snowflake:profile");
  const inEnvironment =
    valueOf(env.SNOWFLAKE_PROFILE, "SNOWFLAKE_PROFILE") ??
    valueOf(env.SNOWFLAKE_DEFAULT_CONNECTION_NAME, "SNOWFLAKE_DEFAULT_CONNECTION_NAME");
  const all = [
    configSource(config),
    ...(inConfig ? [namedProfile(inConfig, env)] : []),
    environmentSource(env),
  ];
  const direct = leaveOutConflicts(all);
  if (inConfig) return direct;
  if (inEnvironment) return leaveOutConflicts([...all, namedProfile(inEnvironment, env)]);
  if (firstAccount(direct.used) && direct.used.some(hasCredential)) return direct;
  const profile = defaultProfile(env);
  return profile ? leaveOutConflicts([...all, profile]) : direct;
}

/** A source that describes another account has nothing to add to this one: not a password, role or warehouse. */
function leaveOutConflicts(all: Source[]): Sources {
  const used: Source[] = [];
  const ignored: string[] = [];
  for (const source of all) {
    const conflict = findConflict(source, used, all);
    if (!conflict) {
      used.push(source);
      continue;
    }
    const { host } = source.values;
    if (host && isLoopback(parseHost(host)) && source.label === "the environment") {
      // Someone who exported a mock's variables does not expect to reach a real account.
      throw new ConnectionSettingsError(
        `${host.origin} points at a mock, but ${conflict}. Remove one of them.`,
      );
    }
    ignored.push(`Nothing from ${source.label} is used, because ${conflict}.`);
  }
  return { used, ignored };
}

function findConflict(source: Source, stronger: Source[], all: Source[]): string | undefined {
  const [account, otherAccount] = [firstAccount(stronger, all), accountOf(source, all)];
  if (account && otherAccount && !sameAccount(account.text, otherAccount.text)) {
    return `${account.origin} names another account than ${otherAccount.origin}`;
  }
  const [host, otherHost] = [firstValue(stronger, "host"), source.values.host];
  if (host && otherHost && parseHost(host).hostname !== parseHost(otherHost).hostname) {
    return `${host.origin} names another host than ${otherHost.origin}`;
  }
  return undefined;
}

function firstAccount(sources: Source[], all: Source[] = sources): Value | undefined {
  return sources.map((source) => accountOf(source, all)).find(Boolean);
}

function requireLogin(sources: Source[], env: NodeJS.ProcessEnv, ignored: string[]): Login {
  let fault =
    "No Snowflake credential is set. Set snowflake:privateKey, snowflake:token or snowflake:password with " +
    "`pulumi config set --secret`, or SNOWFLAKE_PRIVATE_KEY, SNOWFLAKE_TOKEN or SNOWFLAKE_PASSWORD.";
  try {
    const login = chooseLogin(sources, env);
    // Reading it now reports a missing token file along with the other faults of the settings.
    if (login?.read()) return login;
  } catch (error) {
    if (!(error instanceof ConnectionSettingsError)) throw error;
    fault = error.message;
  }
  throw new ConnectionSettingsError([fault, ...ignored].join(" "));
}

function resolveUrl(account: Value, sources: Source[], credentialSource: Source): URL {
  const hostSource = sources.find((source) => source.values.host);
  const values = {
    host: hostSource?.values.host,
    port: firstValue(sources, "port"),
    protocol: firstValue(sources, "protocol"),
  };
  const url = urlOf(account, values);
  if (!hostSource || credentialSource.values.host || accountOf(hostSource, sources)) return url;
  if (belongsTo(url, account.text)) return url;
  throw new ConnectionSettingsError(
    `${values.host?.origin} would send the credential from ${credentialSource.label} to ${url.hostname}, which is ` +
      `not the host of the account in ${account.origin}. Remove it, or set the account in ${hostSource.label} too.`,
  );
}
