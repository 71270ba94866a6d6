import { createPrivateKey, type KeyObject } from "node:crypto";
import { requireEncryption } from "./address";
import { ConnectionSettingsError } from "./errors";
import { expandHome, readText } from "./profiles";
import { firstValue, letters, variableName, type Setting, type Source, type Value } from "./sources";

/** The settings that each authenticator can take its credential from, in the order of inference. */
const CREDENTIALS = {
  WORKLOAD_IDENTITY: ["workloadIdentityProvider"],
  OAUTH_CLIENT_CREDENTIALS: ["oauthClientSecret"],
  SNOWFLAKE_JWT: ["privateKey", "privateKeyPath"],
  OAUTH: ["token", "tokenFilePath"],
  SNOWFLAKE: ["password"],
  PROGRAMMATIC_ACCESS_TOKEN: ["token", "tokenFilePath", "password"],
} satisfies Record<string, Setting[]>;

export type Authenticator = keyof typeof CREDENTIALS;

const AUTHENTICATORS = Object.keys(CREDENTIALS) as Authenticator[];
const SHORT_NAMES = new Map<string, Authenticator>([
  ["jwt", "SNOWFLAKE_JWT"],
  ["pat", "PROGRAMMATIC_ACCESS_TOKEN"],
]);
const INTERACTIVE = /^(externalbrowser|oauthauthorizationcode|usernamepasswordmfa|okta|https:.*)$/;
const IDENTITY_PROVIDERS = ["AWS", "AZURE", "GCP", "OIDC"];

/** The driver's options that prove who the user is. */
export interface Credential {
  password?: string;
  token?: string;
  privateKey?: string;
  oauthClientId?: string;
  oauthClientSecret?: string;
  oauthTokenRequestUrl?: string;
  oauthScope?: string;
  oauthHttpAllowed?: boolean;
  workloadIdentityProvider?: string;
  workloadIdentityAzureEntraIdResource?: string;
}

export interface Login {
  authenticator: Authenticator;
  /** The source that holds the secret. */
  source: Source;
  read(): Credential;
}

export function hasCredential(source: Source): boolean {
  return inferAuthenticator(source) !== undefined;
}

/** The first source that says how to log in decides. Undefined if none does. */
export function chooseLogin(sources: Source[], env: NodeJS.ProcessEnv): Login | undefined {
  const authenticator = chooseAuthenticator(sources);
  if (!authenticator) return undefined;
  // A source set up for another authenticator keeps its secrets: its token is not the one meant here.
  const usable = sources.filter(({ values }) => {
    return !values.authenticator || findAuthenticator(values.authenticator) === authenticator;
  });
  const need = (settings: Setting[]): { source: Source; setting: Setting; value: Value } => {
    for (const source of usable) {
      const setting = settings.find((setting) => source.values[setting]);
      if (setting) return { source, setting, value: source.values[setting]! };
    }
    const names = settings.map((setting) => `snowflake:${setting} (${variableName("SNOWFLAKE_", setting)})`);
    throw new ConnectionSettingsError(`The authenticator ${authenticator} needs ${names.join(" or ")}.`);
  };
  const secret = (settings: Setting[]): { source: Source; origin: string; text(): string } => {
    const { source, setting, value } = need(settings);
    const text = (): string => (setting.endsWith("Path") ? readSecretFile(value, env) : value.text);
    return { source, origin: value.origin, text };
  };

  const { source, origin, text } = secret(CREDENTIALS[authenticator]);
  const beside = (setting: Setting): Value | undefined => firstValue([source, ...sources], setting);
  switch (authenticator) {
    case "SNOWFLAKE":
      return { authenticator, source, read: () => ({ password: text() }) };
    case "OAUTH":
    case "PROGRAMMATIC_ACCESS_TOKEN":
      return { authenticator, source, read: () => ({ token: text() }) };
    case "SNOWFLAKE_JWT": {
      const privateKey = decodeKey({ text: text(), origin }, beside("privateKeyPassphrase"));
      return { authenticator, source, read: () => ({ privateKey }) };
    }
    case "OAUTH_CLIENT_CREDENTIALS": {
      const endpoint = beside("oauthTokenRequestUrl") ?? need(["oauthTokenRequestUrl"]).value;
      if (!URL.canParse(endpoint.text)) throw new ConnectionSettingsError(`${endpoint.origin} is not a URL.`);
      requireEncryption(new URL(endpoint.text), endpoint.origin);
      const credential = {
        oauthClientId: (beside("oauthClientId") ?? need(["oauthClientId"]).value).text,
        oauthClientSecret: text(),
        oauthTokenRequestUrl: endpoint.text,
        oauthScope: beside("oauthScope")?.text,
        oauthHttpAllowed: new URL(endpoint.text).protocol === "http:",
      };
      return { authenticator, source, read: () => credential };
    }
    case "WORKLOAD_IDENTITY": {
      const workloadIdentityProvider = text().toUpperCase();
      if (!IDENTITY_PROVIDERS.includes(workloadIdentityProvider)) {
        throw new ConnectionSettingsError(`${origin} must be one of ${IDENTITY_PROVIDERS.join(", ")}.`);
      }
      const token = workloadIdentityProvider === "OIDC" ? secret(CREDENTIALS.OAUTH) : undefined;
      const read = (): Credential => ({
        workloadIdentityProvider,
        workloadIdentityAzureEntraIdResource: beside("workloadIdentityEntraResource")?.text,
        token: token?.text(),
      });
      return { authenticator, source: token?.source ?? source, read };
    }
  }
}

function chooseAuthenticator(sources: Source[]): Authenticator | undefined {
  const decider = sources.find((source) => source.values.authenticator || hasCredential(source));
  if (!decider) return undefined;
  if (decider.values.authenticator) return requireAuthenticator(decider.values.authenticator);
  // A later source that has only an authenticator can still say what kind of token this is.
  const stated = sources.find((source) => source.values.authenticator && !hasCredential(source));
  const named = stated && findAuthenticator(stated.values.authenticator!);
  return named && supplies(decider, named) ? named : inferAuthenticator(decider);
}

function inferAuthenticator(source: Source): Authenticator | undefined {
  return AUTHENTICATORS.find((authenticator) => supplies(source, authenticator));
}

function supplies(source: Source, authenticator: Authenticator): boolean {
  return CREDENTIALS[authenticator].some((setting) => source.values[setting]);
}

function findAuthenticator({ text }: Value): Authenticator | undefined {
  return AUTHENTICATORS.find((name) => letters(name) === letters(text)) ?? SHORT_NAMES.get(letters(text));
}

function requireAuthenticator(value: Value): Authenticator {
  const authenticator = findAuthenticator(value);
  if (authenticator) return authenticator;
  const fault = INTERACTIVE.test(letters(value.text))
    ? "would ask a person to confirm each login, and a deployment logs in several times"
    : "is not a known authenticator";
  throw new ConnectionSettingsError(
    `${value.origin} ${fault}. Use one of ${AUTHENTICATORS.toSorted().join(", ")}.`,
  );
}

function readSecretFile(path: Value, env: NodeJS.ProcessEnv): string {
  let text: string;
  try {
    text = readText(expandHome(path.text, env)).trim();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new ConnectionSettingsError(`The file named by ${path.origin} cannot be read (${code}).`);
  }
  if (!text) throw new ConnectionSettingsError(`The file named by ${path.origin} is empty.`);
  return text;
}

/** Unencrypted PKCS#8, so that a bad key or passphrase is reported here and not as an OpenSSL error at login. */
function decodeKey(key: Value, passphrase: Value | undefined): string {
  const pem = repairPem(key.text);
  let decoded: KeyObject;
  try {
    decoded = createPrivateKey({ key: pem, passphrase: passphrase?.text ?? "" });
  } catch {
    throw new ConnectionSettingsError(`The private key from ${key.origin} ${keyFault(pem, passphrase)}.`);
  }
  if (decoded.asymmetricKeyType !== "rsa") {
    throw new ConnectionSettingsError(`The private key from ${key.origin} must be an RSA key.`);
  }
  return decoded.export({ type: "pkcs8", format: "pem" }).toString();
}

function keyFault(pem: string, passphrase: Value | undefined): string {
  if (pem.includes("PUBLIC KEY")) return "is a public key";
  if (!pem.includes("ENCRYPTED")) return "is not a whole key in PEM form (-----BEGIN PRIVATE KEY----- ...)";
  if (passphrase) return `cannot be decrypted with the passphrase from ${passphrase.origin}`;
  return "is encrypted. Set snowflake:privateKeyPassphrase or SNOWFLAKE_PRIVATE_KEY_PASSPHRASE";
}

/** CI variables turn a key's line ends into "\n" or spaces, and often keep the quotes around it. */
function repairPem(text: string): string {
  const unescaped = text.replace(/\\+[rn]/g, "\n").replace(/\s*\n\s*/g, "\n");
  const [, label, body] = /-----BEGIN ([A-Z ]+)-----([^]*?)-----END \1-----/.exec(unescaped) ?? [];
  if (!label || !body) return unescaped;
  // A traditional encrypted key has headers, which a blank line must follow.
  const [, type, cipher, data = body] = /(Proc-Type: \S+)\s+(DEK-Info: \S+)([^]*)/.exec(body) ?? [];
  const lines = data.replace(/\s/g, "").match(/.{1,64}/g) ?? [];
  const headers = type ? [type, cipher, ""] : [];
  return [`-----BEGIN ${label}-----`, ...headers, ...lines, `-----END ${label}-----`, ""].join("\n");
}
