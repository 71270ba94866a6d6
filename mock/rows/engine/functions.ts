// Calls that cannot be left to the translator: the clock, the session, and those that it gets wrong.
import type { Context } from "../../account";
import type { Job } from "../../catalog/types";
import { invented } from "../../errors";
import { list } from "../../result";
import { literal } from "../../sql/lexer";
import { sessionValue } from "../session-values";
import { hasMacro, macro } from "./macros";

const DATE_PARTS: Record<string, string> = {
  year: "Y, YY, YYYY, YR, YRS, YEAR, YEARS",
  quarter: "Q, QTR, QTRS, QUARTER, QUARTERS",
  month: "MM, MON, MONS, MONTH, MONTHS",
  week: "W, WK, WEEK, WEEKS",
  day: "D, DD, DAY, DAYS",
  hour: "H, HH, HR, HRS, HOUR, HOURS",
  minute: "M, MI, MIN, MINS, MINUTE, MINUTES",
  second: "S, SEC, SECS, SECOND, SECONDS",
  millisecond: "MS, MSEC, MILLISECOND, MILLISECONDS",
  microsecond: "US, USEC, MICROSECOND, MICROSECONDS",
};

function datePart(written = ""): string {
  const spelling = written.replaceAll(/['"]/g, "").toUpperCase();
  const part = Object.keys(DATE_PARTS).find((name) => list(DATE_PARTS[name]!).includes(spelling));
  if (!part) throw invented(`${written} is not a valid date/time component.`, "002151", "22023");
  return `'${part}'`;
}

const asTime = (value = ""): string => (/^'[^']*'$/.test(value) ? `CAST(${value} AS TIMESTAMP)` : value);

const moment = (time: number): string => `CAST('${new Date(time).toISOString()}' AS TIMESTAMPTZ)`;

function alertTime({ session, catalog }: Context, which: "this" | "last"): string {
  const alert = session.job && catalog.get<Job>(session.job.id);
  if (alert?.kind !== "ALERT")
    throw invented("The functions of SNOWFLAKE.ALERT can only be called in an alert.");
  const time = which === "this" ? session.job!.scheduledTime : alert.lastSuccess;
  return time === undefined ? "CAST(NULL AS TIMESTAMPTZ)" : moment(time);
}

/** The functions whose value the mock knows. Some may be written without parentheses. */
export function knownValue(ctx: Context, name: string, called: boolean): string | undefined {
  const now = moment(ctx.account.now());
  if (/^(CURRENT_TIMESTAMP|LOCALTIMESTAMP)$/.test(name)) return now;
  if (name === "CURRENT_DATE") return `CAST(${now} AS DATE)`;
  if (/^(CURRENT_TIME|LOCALTIME)$/.test(name)) return `CAST(CAST(${now} AS TIMESTAMP) AS TIME)`;
  if (!called) return undefined;
  if (/^(GETDATE|SYSTIMESTAMP|NOW)$/.test(name)) return now;
  if (name === "SYSDATE") return `CAST(${now} AS TIMESTAMP)`;
  if (name === "SNOWFLAKE.ALERT.SCHEDULED_TIME") return alertTime(ctx, "this");
  if (name === "SNOWFLAKE.ALERT.LAST_SUCCESSFUL_SCHEDULED_TIME") return alertTime(ctx, "last");
  const value = sessionValue(ctx, name);
  return value === undefined ? undefined : literal(value);
}

/** A call, given its arguments after rewriting. */
export function rewriteCall(name: string, values: string[]): string {
  const [first, second, third] = values;
  const all = values.join(", ");
  if (/^(DATE|TIME|TIMESTAMP)ADD$/.test(name))
    return macro("DATEADD", datePart(first), second!, asTime(third));
  if (/^(DATE|TIME|TIMESTAMP)DIFF$/.test(name)) return macro("DATEDIFF", datePart(first), second!, third!);
  if (/^SEQ[1248]$/.test(name)) return "(ROW_NUMBER() OVER () - 1)";
  if (/^(SUM|AVG)$/.test(name) && first?.startsWith("sf_GET(")) return `${name}(CAST(${first} AS DOUBLE))`;
  switch (name) {
    case "DATE_TRUNC":
      return `DATE_TRUNC(${datePart(first)}, ${asTime(second)})`;
    case "UNIFORM":
      return macro(/^[\d\s-]+$/.test(first! + second!) ? "UNIFORM_WHOLE" : "UNIFORM_REAL", first!, second!);
    case "CONCAT":
      return `(${values.map((value) => `(${value})`).join(" || ")})`;
    case "HASH":
      return macro("HASH_BITS", `sf_native_json_array(${all})`);
    case "ARRAY_CONSTRUCT":
      return `sf_native_json_array(${all})`;
    case "OBJECT_CONSTRUCT":
      return macro("WITHOUT_NULLS", rewriteCall("OBJECT_CONSTRUCT_KEEP_NULL", values));
    case "OBJECT_CONSTRUCT_KEEP_NULL":
      return `sf_native_json_object(${all})`;
    default:
      return hasMacro(name) ? macro(name, ...values) : `${name}(${all})`;
  }
}
