import { setTimeout as sleep } from "node:timers/promises";
import type * as Sdk from "snowflake-sdk";
import { quoteName, splitName } from "../sql/identifiers";
import { isLoopback } from "./address";
import type { Credential } from "./authenticators";
import type { ConnectionSettings } from "./credentials";
import { loadDriver } from "./driver";
import { SAVED_CONFIG_HINT, SnowflakeError } from "./errors";
import { Session, within, type DriverError } from "./session";

export interface SessionContext {
  /** SQL identifier text. */
  warehouse?: string;
  /** `DATABASE.SCHEMA`, as SQL identifier text. */
  schema?: string;
  /** Log in for this one statement, which changes its session: CREATE WAREHOUSE, DATABASE and SCHEMA do. */
  isolated?: boolean;
  /** Compile the query, and do not run it. */
  describeOnly?: boolean;
}

const APPLICATION = "pulumi-snowplan";
const LOGIN_TIMEOUT_MS = 20_000;
const RETRY_PAUSES_MS = [250, 1_000];
const UNREACHABLE_FOR_MS = 5_000;
const CONTEXT_NOT_FOUND = "390201";

/** Logs in, and keeps a wrong password from being tried so often that Snowflake locks the user. */
export class Logins {
  private failure?: { error: unknown; until: number };
  private trial?: Promise<unknown>;
  private proven = false;

  constructor(private readonly settings: ConnectionSettings) {}

  async open(context: SessionContext): Promise<Session> {
    while (this.trial) await this.trial;
    if (this.failure && Date.now() < this.failure.until) throw this.failure.error;
    const attempt = this.attempt(context);
    if (!this.proven) this.trial = Promise.allSettled([attempt]).then(() => (this.trial = undefined));
    return attempt;
  }

  /** A dropped session may mean a changed credential, so the next login goes alone again. */
  doubt(): void {
    this.proven = false;
  }

  private async attempt(context: SessionContext): Promise<Session> {
    try {
      const session = await logInWithRetries(this.settings, context);
      this.proven = true;
      return session;
    } catch (error) {
      if (error instanceof SnowflakeError && error.code !== CONTEXT_NOT_FOUND) {
        this.failure = {
          error,
          until: isRefusedCredential(error) ? Infinity : Date.now() + UNREACHABLE_FOR_MS,
        };
      }
      throw error;
    }
  }
}

/** Whether a login failed because Snowflake, or the identity provider, does not take the credential. */
export function isRefusedCredential(error: unknown): boolean {
  return error instanceof SnowflakeError && ![CONTEXT_NOT_FOUND, "UNREACHABLE"].includes(error.code);
}

/** The driver's own retries would take four minutes to report a mistyped account. */
async function logInWithRetries(settings: ConnectionSettings, context: SessionContext): Promise<Session> {
  for (let attempt = 0; ; attempt++) {
    const credential = settings.credential();
    const options = driverOptions(settings, credential, context);
    try {
      const session = await within(LOGIN_TIMEOUT_MS, connect(options, settings));
      if (session) return session;
    } catch (caught) {
      const error = caught as DriverError;
      const pause = RETRY_PAUSES_MS[attempt];
      if (pause === undefined || !isTransient(error)) throw loginError(error, settings, credential);
      await sleep(pause);
      continue;
    }
    throw unreachable(settings, `no answer in ${LOGIN_TIMEOUT_MS / 1000} seconds`);
  }
}

function connect(options: Sdk.ConnectionOptions, settings: ConnectionSettings): Promise<Session> {
  const driver = settings.driver ?? loadDriver();
  // A proxy cannot reach this machine's loopback, and would read a plain http login.
  driver.configure({ useEnvProxy: !isLoopback(new URL(settings.url)) } as Sdk.ConfigureOptions);
  return new Promise((resolve, reject) => {
    const connection = driver.createConnection(options);
    connection.connect((error) => (error ? reject(error) : resolve(new Session(connection))));
  });
}

function driverOptions(
  settings: ConnectionSettings,
  credential: Credential,
  context: SessionContext,
): Sdk.ConnectionOptions {
  const [database, schema] = context.schema ? splitName(context.schema).map((part) => quoteName(part)) : [];
  return {
    ...credential,
    account: settings.account,
    accessUrl: settings.url,
    username: settings.user,
    authenticator: settings.authenticator,
    role: settings.role,
    warehouse: context.warehouse && quoteName(splitName(context.warehouse)[0]!),
    database,
    schema,
    application: APPLICATION,
    queryTag: APPLICATION,
    jsTreatIntegerAsBigInt: true,
    // Collecting rows through the callback sends a failing statement a second time.
    streamResult: true,
    // If the account turns it on, its timer keeps the process alive.
    clientSessionKeepAlive: false,
    sfRetryMaxLoginRetries: 0,
  } as Sdk.ConnectionOptions;
}

function isTransient({ name, response }: DriverError): boolean {
  const status = response?.statusCode ?? 0;
  return name === "NetworkError" || status >= 500 || status === 408 || status === 429;
}

function loginError(
  error: DriverError,
  settings: ConnectionSettings,
  credential: Credential,
): SnowflakeError {
  if (error.name === "NetworkError") return unreachable(settings, error.cause?.code ?? "network error");
  if (error.name === "RequestFailedError") return unreachable(settings, `HTTP ${error.response?.statusCode}`);
  const code = /^\d{6}$/.test(String(error.code)) ? String(error.code) : "LOGIN_FAILED";
  const said = redact(
    [error.message, error.error, error.error_description].filter(Boolean).join(": "),
    credential,
  );
  if (code === CONTEXT_NOT_FOUND) return new SnowflakeError({ code, text: said, sqlState: error.sqlState });
  const { url, user, authenticator, credentialSource } = settings;
  return new SnowflakeError({
    code,
    sqlState: error.sqlState,
    text: `${said}\nLogin: ${user ? `${user} at ` : ""}${url}, by ${authenticator} with the credential from ${credentialSource}`,
    hint: SAVED_CONFIG_HINT,
  });
}

function unreachable({ url }: ConnectionSettings, reason: string): SnowflakeError {
  return new SnowflakeError({
    code: "UNREACHABLE",
    text: `Cannot reach ${url} (${reason}).`,
    hint: isLoopback(new URL(url))
      ? "Start `snowplan mock` and export the variables that it prints, or unset them to use a real account."
      : "Check the account identifier (myorg-myaccount, or a locator with its region), the network and HTTPS_PROXY.",
  });
}

/** An identity provider may quote what it was sent. Hiding a short word in a well-known message would give it away. */
function redact(text: string, { password, token, oauthClientSecret }: Credential): string {
  return [password, token, oauthClientSecret].reduce<string>(
    (result, secret) => (secret && secret.length > 8 ? result.replaceAll(secret, "[secret]") : result),
    text,
  );
}
