const LONGEST_STATEMENT_SHOWN = 2_000;

const NO_CONTEXT = "The object's schema does not exist, or the role lacks USAGE on it or on its database.";
const OTHER_KIND = "An object of another kind has this name. Rename or drop it, or choose another name.";
const EXPIRED_TOKEN = "The token is invalid or has expired.";

const HINTS: Record<string, string> = {
  "000606":
    "The statement needs a warehouse. Set the resource's `warehouse` or snowflake:warehouse to one that exists and on which the role has USAGE.",
  "000630": "Raise STATEMENT_TIMEOUT_IN_SECONDS for the warehouse or the user, or use a larger warehouse.",
  "000904": "A column or function that the SQL names does not exist. Unquoted names are read in upper case.",
  "001003": "Snowflake cannot parse the statement. Check the SQL that the program gives this resource.",
  "001423": "The account's edition or region lacks this feature.",
  "001998": OTHER_KIND,
  "002002": "To manage the existing object, set `adopt: true`. Otherwise choose another name.",
  "002003":
    "Snowflake gives this answer both for a missing object and for one the role may not see. Check the name and the role's grants.",
  "002043": "The database or schema does not exist, or the role lacks USAGE on it.",
  "002203": OTHER_KIND,
  "003001": "Grant the privilege to the connection's role, or set snowflake:role to one that has it.",
  "003041": "The object exists, but the connection's role has no privilege on it.",
  "090073": "A resource monitor has suspended the warehouse. Raise its quota, or use another warehouse.",
  "090105": NO_CONTEXT,
  "090106": NO_CONTEXT,
  "390100": "Check the user and the password.",
  "390102": "The user is locked after failed logins. Wait, or have an administrator unlock it.",
  "390144":
    "Check that the user's RSA_PUBLIC_KEY belongs to this private key, and that the account, the user and this machine's clock are right.",
  "390186": "The role is not granted to the user. Check snowflake:role or SNOWFLAKE_ROLE.",
  "390189": "The role does not exist or is not granted to the user. Check snowflake:role or SNOWFLAKE_ROLE.",
  "390201": "The warehouse, database or schema does not exist, or the role lacks USAGE on it.",
  "390303": `${EXPIRED_TOKEN} For a programmatic access token, set the authenticator to PROGRAMMATIC_ACCESS_TOKEN.`,
  "390318": EXPIRED_TOKEN,
};

export const SAVED_CONFIG_HINT =
  "A plain `pulumi refresh` or `pulumi destroy` uses the config saved by the last `pulumi up`: " +
  "if the credentials in the config have changed since, add `--run-program`.";

export const UNKNOWN_OUTCOME_HINT =
  "The statement may or may not have taken effect. The next run starts from what Snowflake has then.";

/** The connection's settings are missing, malformed or at odds with each other. Nothing has been sent. */
export class ConnectionSettingsError extends Error {
  override readonly name = "ConnectionSettingsError";
}

export interface Failure {
  /** Snowflake's or the driver's six digits, or one of UNREACHABLE, LOGIN_FAILED, DEADLINE, SESSION_LOST and CLOSED. */
  code: string;
  text: string;
  sqlState?: string;
  statement?: string;
  queryId?: string;
  /** Follows the usual hint for the code. */
  hint?: string;
}

/** Has no `cause`: the driver's errors carry the request, and with it the credential. */
export class SnowflakeError extends Error {
  override readonly name = "SnowflakeError";
  readonly code: string;
  /** What Snowflake said, without the statement or hint. */
  readonly text: string;
  readonly sqlState?: string;
  /** Absent when the login failed, in which case the statement was not sent. */
  readonly statement?: string;

  constructor(failure: Failure) {
    super(describe(failure));
    this.code = failure.code;
    this.text = failure.text;
    this.sqlState = failure.sqlState;
    this.statement = failure.statement;
  }
}

function describe({ code, text, sqlState, statement, queryId, hint }: Failure): string {
  const hints = [HINTS[code], hint].filter(Boolean).join(" ");
  return [
    `Snowflake error ${code}${sqlState ? ` (${sqlState})` : ""}: ${text}`,
    statement && `Statement: ${shorten(statement)}`,
    queryId && `Query ID: ${queryId}`,
    hints && `Hint: ${hints}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function shorten(statement: string): string {
  const excess = statement.length - LONGEST_STATEMENT_SHOWN;
  if (excess <= 0) return statement;
  const half = LONGEST_STATEMENT_SHOWN / 2;
  return `${statement.slice(0, half)}\n... ${excess} characters left out ...\n${statement.slice(-half)}`;
}
