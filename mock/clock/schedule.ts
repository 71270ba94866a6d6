import { CronExpressionParser } from "cron-parser";
import { SqlError, uncoded } from "../errors";
import type { Quirks } from "../quirks";
import type { Reader } from "../sql/properties";

const UNIT_SECONDS: Record<string, number> = { S: 1, M: 60, H: 3600 };
const WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
/** Far enough to reach a 29 February. */
const HORIZON_DAYS = 8 * 366;

/** The first firing after a time. An interval counts from `since`, when the job was resumed. */
export type Schedule = (after: number, since: number) => number;

function invalid(): SqlError {
  const message =
    "Invalid schedule was specified. Please refer to the docs on what constitutes a valid schedule.";
  return new SqlError("091086", "42601", message);
}

export function intervalSeconds(text: string): number | undefined {
  const [, count, unit] = /^(\d+)\s(S|M|H|SECONDS?|MINUTES?|HOURS?)$/.exec(text.toUpperCase()) ?? [];
  return unit === undefined ? undefined : Number(count) * UNIT_SECONDS[unit.charAt(0)]!;
}

/** How far a zone's clocks are ahead of UTC at a time. */
function zoneOffset(zone: string): (time: number) => number {
  try {
    // Intl also knows offsets, and abbreviations such as PST, that are not in the tz database.
    if (/^(?!UTC|GMT|UCT|[CEMW]ET|[EMH]ST|PRC|ROK)[A-Z]{3}$|^[+-]/i.test(zone)) throw new RangeError(zone);
    const format = new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" });
    return (time) => {
      const [, sign, hours = 0, minutes = 0] = /GMT(?:([+-])(\d+):(\d+))?/.exec(format.format(time))!;
      return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
    };
  } catch {
    const advice = "Please specify time zones accepted by the TIMEZONE parameter.";
    throw new SqlError(
      "091404",
      "42601",
      `Invalid schedule was specified. "${zone}" is not a recognized time zone. ${advice}`,
    );
  }
}

function cronFields(fields: string[]): ReturnType<typeof CronExpressionParser.parse>["fields"] {
  const weekday = fields[4]!.replace(/[A-Z]{3}/g, (name) => String(WEEKDAYS.indexOf(name)));
  const expression = [...fields.slice(0, 4), weekday].join(" ");
  if (/[?#HW]|L-/.test(expression.replace("JUL", "7")) || /(^|[,-])7|(^|,)L/.test(weekday)) throw invalid();
  try {
    return CronExpressionParser.parse(expression).fields;
  } catch {
    throw invalid();
  }
}

/** Matches the wall clock, so a time in a repeated hour fires twice and one in a skipped hour not at all. */
function cron(words: string[]): Schedule {
  if (words.length !== 6) throw invalid();
  const fields = words.slice(0, 5).map((field) => field.toUpperCase());
  const { minute, hour, dayOfMonth, month, dayOfWeek } = cronFields(fields);
  const offsetAt = zoneOffset(words[5]!);
  const has = (field: { values: readonly unknown[] }, value: unknown): boolean =>
    field.values.includes(value);
  const firesOn = (day: Date): boolean => {
    const endsMonthWithin = (days: number): boolean =>
      new Date(+day + days * DAY_MS).getUTCMonth() !== day.getUTCMonth();
    const byDate = has(dayOfMonth, day.getUTCDate()) || (has(dayOfMonth, "L") && endsMonthWithin(1));
    const byWeekday =
      has(dayOfWeek, day.getUTCDay()) || (has(dayOfWeek, `${day.getUTCDay()}L`) && endsMonthWithin(7));
    const either = fields[2] !== "*" && fields[4] !== "*";
    return has(month, day.getUTCMonth() + 1) && (either ? byDate || byWeekday : byDate && byWeekday);
  };
  const timesOfDay = hour.values.flatMap((h) => minute.values.map((m) => (h * 60 + m) * MINUTE_MS));
  return (after) => {
    const today = Math.floor((after + offsetAt(after)) / DAY_MS) * DAY_MS;
    for (let day = today; day < today + HORIZON_DAYS * DAY_MS; day += DAY_MS) {
      if (!firesOn(new Date(day))) continue;
      const offsets = new Set([offsetAt(day - DAY_MS), offsetAt(day + 2 * DAY_MS)]);
      const firsts = [...offsets].flatMap((offset) => {
        const holds = (time: number): boolean => time > after && offsetAt(time) === offset;
        const first = timesOfDay.find((time) => holds(day + time - offset));
        return first === undefined ? [] : day + first - offset;
      });
      if (firsts.length > 0) return Math.min(...firsts);
    }
    throw uncoded("No valid time could be found under the schedule and/or interval specified");
  };
}

export function every(ms: number): Schedule {
  return (after, since) => since + (Math.floor(Math.max(0, after - since) / ms) + 1) * ms;
}

export function parseSchedule(text: string, { bareLastWeekday }: Quirks): Schedule {
  if (/^USING\s+CRON\s/i.test(text)) {
    const lastDay = { refused: "L", Saturday: "SAT", Sunday: "SUN" }[bareLastWeekday];
    const words = text.trim().split(/\s+/).slice(2);
    return cron(words.map((word, at) => (at === 4 ? word.replace(/\bL\b/gi, lastDay) : word)));
  }
  const seconds = intervalSeconds(text);
  if (!seconds) throw invalid();
  if (seconds < 10) throw uncoded("Cannot set schedule less than 10 seconds.");
  if (seconds > 691_200) throw uncoded("Cannot set schedule greater than 11,520 minutes.");
  return every(seconds * 1000);
}

/** Kept as written. */
export const schedule: Reader = ({ text }, _property, { account, quirks }) => {
  parseSchedule(text, quirks)(account.now(), account.now());
  return text;
};
