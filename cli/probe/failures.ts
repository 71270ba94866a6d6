// What a failed statement says about a guess. Of an error, only its code is kept: its text may name the account's objects.
import { NotTried, type Reason } from "../../guesses/guess";
import { SnowflakeError } from "../../provider/snowflake/errors";

/** 002003 and 002043 mean both "missing" and "not authorized"; 000606 and 090073 are for a warehouse that cannot be used. */
const DENIED = /^(003001|003011|003041|002003|002043|000606|090073)$/;
const DENIED_TEXT = /privilege|not authorized|access control/i;
const UNSUPPORTED = /^(000002|001423)$/;
/** Our deadline, a cancellation, Snowflake's own timeout, and its internal error. */
const UNDECIDED = /^(DEADLINE|000604|000630|000603)$/;
/** Those of a login or a session, and the driver's own. */
const CONNECTION = /^(390|40)\d+$|\D/;

/** Whether Snowflake looked at the statement and did not run it. */
export function isRefusal(error: unknown): error is SnowflakeError {
  return error instanceof SnowflakeError && !UNDECIDED.test(error.code) && !CONNECTION.test(error.code);
}

export function isDenial({ code, sqlState, text }: SnowflakeError): boolean {
  return DENIED.test(code) || sqlState === "42501" || DENIED_TEXT.test(text);
}

function reasonFor(error: SnowflakeError): Reason {
  if (UNDECIDED.test(error.code)) return "no-answer";
  if (isDenial(error)) return "privilege";
  return UNSUPPORTED.test(error.code) || error.sqlState === "0A000" ? "feature" : "set-up";
}

/** Any other error, such as a lost connection, is returned as it is and ends the probe. */
export function asNotTried(error: unknown, sql: string): unknown {
  if (!(error instanceof SnowflakeError) || !(UNDECIDED.test(error.code) || isRefusal(error))) return error;
  // A scratch name has digits or quotes, so the words stop before the first name.
  const statement = /^([A-Z]+ )*/.exec(sql)?.[0].trim() ?? "";
  return new NotTried(reasonFor(error), { statement, code: error.code });
}
