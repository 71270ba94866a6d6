import { type CronExpression, CronExpressionParser } from "cron-parser";
import { parseSeconds } from "./durations";
import { excerpt, TextError } from "./text-error";

const MIN_INTERVAL = 10;
const MAX_INTERVAL = 8 * 86_400;
const MAX_CRON_LENGTH = 1000;
const DAY_NAMES = /SUN|MON|TUE|WED|THU|FRI|SAT|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC/g;
// Node also takes abbreviations such as PST, which are not in the tz database that Snowflake uses.
const SHORT_ZONES = /^(UTC|UCT|GMT|EST|MST|HST|CET|EET|MET|WET|PRC|ROC|ROK)$/i;

const knownZones = new Map<string, string>();
const validFields = new Set<string>();

export function parseTimeZone(input: string): string {
  const zone = input.trim();
  const known = knownZones.get(zone);
  if (known) return known;
  const refusal = new TextError(
    `${excerpt(zone)} is not a time zone. Use UTC or a tz name such as Europe/Paris.`,
  );
  if (!/^[a-z]/i.test(zone) || (zone.length === 3 && !SHORT_ZONES.test(zone))) throw refusal;
  let resolved: string;
  try {
    resolved = new Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions().timeZone;
  } catch {
    throw refusal;
  }
  // Mend the letter case, but do not swap a name for its alias.
  knownZones.set(zone, resolved.toLowerCase() === zone.toLowerCase() ? resolved : zone);
  return parseTimeZone(zone);
}

const FIELDS = ["minute", "hour", "dayOfMonth", "month", "dayOfWeek"] as const;

/** The library refuses a list that gives a value twice, as `MON-FRI,WED` does, so each item is read alone. */
function withoutRepeats(list: string, position: number): string {
  if (!list.includes(",")) return list;
  const values = [...new Set(list.split(","))].flatMap((item): (string | number)[] => {
    if (item.endsWith("L") && !item.endsWith("JUL")) return [item];
    const alone = FIELDS.map((_, index) => (index === position ? item || "," : "*")).join(" ");
    const { values } = CronExpressionParser.parse(alone).fields[FIELDS[position] as (typeof FIELDS)[number]];
    return values.map((value) => (FIELDS[position] === "dayOfWeek" ? Number(value) % 7 : value));
  });
  return [...new Set(values)].join(",");
}

/** The times at which a parsed schedule fires after `from`; undefined for an interval. */
export function cronTimes(schedule: string, from?: Date): CronExpression | undefined {
  if (!schedule.startsWith("USING CRON ")) return undefined;
  const words = schedule.split(" ").slice(2);
  // The library's week ends on a second Sunday, which `1/2` would reach. A bare L is the week's last day.
  const weekdays = (words[4] ?? "").replace(/(^|,)(\w+)\//g, "$1$2-6/").replace(/\bL\b/g, "6");
  return CronExpressionParser.parse([...words.slice(0, 4), weekdays].map(withoutRepeats).join(" "), {
    tz: words[5],
    currentDate: from,
  });
}

function parseCron(text: string): string {
  const words = text.replace(/^(using\s+)?cron\s+/i, "").split(/\s+/);
  const example = 'Write five fields and a time zone, such as "USING CRON 0 8 * * MON-FRI UTC".';
  if (words.length !== 6 || text.length > MAX_CRON_LENGTH)
    throw new TextError(`${excerpt(text)} is not a schedule. ${example}`);
  // A step without a start counts from the field's first value.
  const fields = words
    .slice(0, 5)
    .join(" ")
    .toUpperCase()
    .replace(/(^|[ ,])\//g, "$1*/");
  const schedule = `USING CRON ${fields} ${parseTimeZone(words[5] as string)}`;
  if (/[^\d\s*,/L-]/.test(fields.replace(DAY_NAMES, "")) || /(^|[,-])0*7/.test(words[4] as string)) {
    throw new TextError(
      `Snowflake's cron has no ?, #, W, H or weekday 7 (Sunday is 0): ${excerpt(text)}. ${example}`,
    );
  }
  try {
    // Whether a date ever comes does not depend on the zone, and UTC is the quickest.
    if (!validFields.has(fields)) cronTimes(`USING CRON ${fields} UTC`)?.next();
    validFields.add(fields);
  } catch (error) {
    throw new TextError(
      `${excerpt(text)} is not a valid cron schedule: ${(error as Error).message}. ${example}`,
    );
  }
  return schedule;
}

export function parseSchedule(input: string): string {
  const text = input.trim();
  if (/cron|\*|^[\d,/-]+\s+\d/i.test(text)) return parseCron(text);
  if (!/[a-z]/i.test(text)) throw new TextError(`${excerpt(text)} has no unit. Write such as "5 minutes".`);
  const seconds = parseSeconds(text);
  if (seconds < MIN_INTERVAL || seconds > MAX_INTERVAL) {
    throw new TextError(
      `${excerpt(text)} is out of range. An interval is 10 seconds to 8 days; use cron beyond that.`,
    );
  }
  return seconds % 60 ? `${seconds} SECONDS` : `${seconds / 60} MINUTE${seconds === 60 ? "" : "S"}`;
}

function scheduleKey(schedule: string): string {
  const times = cronTimes(schedule);
  if (!times) return schedule;
  const { minute, hour, dayOfMonth, month, dayOfWeek } = times.fields;
  const [, , , , monthDay, , weekday, zone] = schedule.split(" ");
  const weekdays = new Set(dayOfWeek.values.map((day) => (day === 7 ? 0 : day)));
  const values = [minute.values, hour.values, dayOfMonth.values, month.values, [...weekdays].sort()];
  // With both day fields restricted either may match, so `*` and `1-31` differ.
  return JSON.stringify([values, monthDay === "*", weekday === "*", zone?.toLowerCase()]);
}

export function sameSchedule(left: string, right: string): boolean {
  return left === right || scheduleKey(left) === scheduleKey(right);
}
