// When schedules fire within a period that stands for any other, and that repeats.
import { cronTimes } from "../../../sql/schedules";
import { parseSeconds } from "../../../sql/durations";
import { remembered, TYPICAL_YEAR, zoneOffset } from "../../../sql/time-zones";
import { HOUR } from "./rates";

const DAY = 24 * HOUR;
const WEEK_DAYS = 7;
const YEAR_DAYS = 365;
const MOST_FIRINGS = 100_000;

interface Pattern {
  followsCalendar: boolean;
  firingsPerDay: number;
  /** Seconds into a period of so many days. */
  times(days: number): number[];
}

export interface Timetable<Task> {
  seconds: number;
  firings: { at: number; task: Task }[];
}

/** Seconds ahead of UTC as the period starts. Only the difference between zones matters, so it is held all year. */
const offsetOf = remembered((zone) => zoneOffset(zone, TYPICAL_YEAR) / 1000);

/** The library is slow for each firing, so it is asked only for the days, and once for all who share them. */
const matchingDays = remembered((dayFields) => {
  const midnights = cronTimes(`USING CRON 0 0 ${dayFields} UTC`, new Date(TYPICAL_YEAR - 1000));
  const lastDay = dayFields.startsWith("* * ") && !dayFields.includes("L") ? WEEK_DAYS : YEAR_DAYS;
  const days: number[] = [];
  for (;;) {
    const day = ((midnights?.next().getTime() ?? Infinity) - TYPICAL_YEAR) / 1000 / DAY;
    if (day >= lastDay) break;
    days.push(day);
  }
  return { days: new Set(days), cycle: lastDay };
});

const patternOf = remembered((schedule): Pattern => {
  const fields = cronTimes(schedule)?.fields;
  if (!fields) {
    const interval = parseSeconds(schedule);
    return {
      followsCalendar: (WEEK_DAYS * DAY) % interval !== 0 && interval > HOUR,
      firingsPerDay: DAY / interval,
      times: (days) => Array.from({ length: Math.ceil((days * DAY) / interval) }, (_, run) => run * interval),
    };
  }
  const words = schedule.split(" ");
  const matching = matchingDays(words.slice(4, 7).join(" "));
  const offset = offsetOf(words[7] as string);
  const ofDay = fields.hour.values.flatMap((hour) =>
    fields.minute.values.map((minute) => hour * HOUR + minute * 60),
  );
  return {
    followsCalendar: matching.cycle === YEAR_DAYS,
    firingsPerDay: (ofDay.length * matching.days.size) / matching.cycle,
    times: (days) =>
      Array.from({ length: days }, (_, day) => day)
        .filter((day) => matching.days.has(day % matching.cycle))
        .flatMap((day) => ofDay.map((time) => ((day + days) * DAY + time - offset) % (days * DAY))),
  };
});

/** A week, or a year if a schedule names days of the month or months; less of it if they fire very often. */
export function timetable<Task extends { schedule: string }>(tasks: readonly Task[]): Timetable<Task> {
  const patterns = tasks.map(({ schedule }) => patternOf(schedule));
  const firingsPerDay = patterns.reduce((sum, pattern) => sum + pattern.firingsPerDay, 0);
  const affordableDays = WEEK_DAYS * Math.max(1, Math.floor(MOST_FIRINGS / firingsPerDay / WEEK_DAYS));
  const days = patterns.some((pattern) => pattern.followsCalendar)
    ? Math.min(YEAR_DAYS, affordableDays)
    : WEEK_DAYS;
  const firings = tasks.flatMap((task, index) =>
    (patterns[index] as Pattern).times(days).map((at) => ({ at, task })),
  );
  return { seconds: days * DAY, firings: firings.sort((left, right) => left.at - right.at) };
}
