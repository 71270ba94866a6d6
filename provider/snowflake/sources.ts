import { ConnectionSettingsError } from "./errors";

/** Reads one key of the stack's config, such as "snowflake:account". */
export type ConfigReader = (key: string) => string | undefined;

/** Each setting's other spellings, in the official provider, the Snowflake CLI, SnowSQL and the drivers. */
const ALIASES = {
  account: [],
  organizationName: [],
  accountName: [],
  region: [],
  host: [],
  port: [],
  protocol: [],
  user: ["username"],
  role: ["roleName"],
  warehouse: ["warehouseName"],
  authenticator: [],
  password: [],
  token: ["oauthAccessToken"],
  tokenFilePath: [],
  privateKey: ["privateKeyRaw"],
  privateKeyPath: ["privateKeyFile"],
  privateKeyPassphrase: ["privateKeyFilePwd", "privateKeyPass", "privateKeyPwd"],
  oauthClientId: [],
  oauthClientSecret: [],
  oauthTokenRequestUrl: ["oauthEndpoint"],
  oauthScope: [],
  workloadIdentityProvider: [],
  workloadIdentityEntraResource: [],
} satisfies Record<string, string[]>;

export type Setting = keyof typeof ALIASES;

/** Spaces may be part of these. Only the line end that `echo` or an editor adds is removed. */
const VERBATIM: Setting[] = ["password", "privateKeyPassphrase"];

/** Messages name a value's origin, never its text: people do paste credentials into the wrong variable. */
export interface Value {
  text: string;
  origin: string;
}

export interface Source {
  label: string;
  values: Partial<Record<Setting, Value>>;
}

export function readSource(label: string, lookUp: (spelling: string) => Value | undefined): Source {
  const values: Source["values"] = {};
  for (const setting of Object.keys(ALIASES) as Setting[]) {
    for (const spelling of [setting, ...ALIASES[setting]]) {
      const found = lookUp(spelling);
      if (!found?.text.trim()) continue;
      const text = VERBATIM.includes(setting) ? found.text.replace(/[\r\n]+$/, "") : found.text.trim();
      const earlier = (values[setting] ??= { text, origin: found.origin });
      if (earlier.text !== text) {
        throw new ConnectionSettingsError(
          `${earlier.origin} and ${found.origin} are the same setting with different values. Remove one.`,
        );
      }
    }
  }
  return { label, values };
}

export function configSource(config: ConfigReader): Source {
  return readSource("the stack's config", (spelling) => {
    const origin = `snowflake:${spelling}`;
    return valueOf(config(origin), origin);
  });
}

export function environmentSource(env: NodeJS.ProcessEnv): Source {
  return readSource("the environment", (spelling) => {
    // The Snowflake CLI reads this one without a prefix.
    const unprefixed = spelling === "privateKeyPassphrase" && !env.SNOWFLAKE_PRIVATE_KEY_PASSPHRASE;
    const origin = variableName(unprefixed ? "" : "SNOWFLAKE_", spelling);
    return valueOf(env[origin], origin);
  });
}

export function variableName(prefix: string, spelling: string): string {
  return (prefix + spelling.replace(/[A-Z]/g, "_$&")).toUpperCase();
}

export function valueOf(text: string | undefined, origin: string): Value | undefined {
  return text?.trim() ? { text, origin } : undefined;
}

export function firstValue(sources: Source[], setting: Setting): Value | undefined {
  return sources.find((source) => source.values[setting])?.values[setting];
}

/** What is left of a word once letter case and separators no longer count. */
export function letters(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, "");
}
