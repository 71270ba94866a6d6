// From windows in a week to the times at which a warehouse must change. Times are minutes since Sunday 00:00.
import { isDeepStrictEqual } from "node:util";
import type { Capacity } from "../../provider/kinds/warehouses/scheduled-capacity";
import { SIZES } from "../../provider/kinds/warehouses/warehouse-parts";
import { excerpt, TextError } from "../../provider/sql/text-error";

const DAY = 24 * 60;
const WEEK = 7 * DAY;
const DAY_NAMES = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const DAY_GROUPS: [RegExp, string][] = [
  [/^weekdays?$/, "mon-fri"],
  [/^weekends?$/, "sat-sun"],
  [/^(daily|every ?day)$/, "sun-sat"],
];

export interface Window {
  days: number[];
  /** Minutes into the day. An end that is not after the start is on the next day. */
  from: number;
  to: number;
  capacity: Capacity;
}

export interface Shift {
  days: number[];
  time: number;
  capacity: Capacity;
}

/** Reads `mon`, `Monday`, `fri-mon`, `sat, sun`, `weekdays`, `weekends` and `daily`. */
export function parseDays(text: string): number[] {
  return text.split(",").flatMap((given) => {
    const item = given.trim().toLowerCase();
    const range = DAY_GROUPS.find(([spelling]) => spelling.test(item))?.[1] ?? item;
    const ends = range
      .split(/\s*[-–]\s*|\s+to\s+/)
      .map((word) => DAY_NAMES.findIndex((day) => word.length >= 3 && `${day}s`.startsWith(word)));
    const [first = -1, last = first] = ends;
    if (ends.length > 2 || ends.includes(-1))
      throw new TextError(
        `${excerpt(given)} is not a day. Write such as "mon", "mon-fri", "weekends" or "daily".`,
      );
    return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, offset) => (first + offset) % 7);
  });
}

/** Reads `08:00`, `8:00`, `24:00` and `8:30 pm`. */
export function parseTime(text: string): number {
  const [, hours, minutes, half] = /^(\d\d?)(?::([0-5]\d)(?::00)?)?\s*([ap]m)?$/i.exec(text.trim()) ?? [];
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const time = hour * 60 + Number(minutes ?? 0);
  const isValid = half ? Number(hours) >= 1 && Number(hours) <= 12 : minutes !== undefined && time <= DAY;
  if (!isValid)
    throw new TextError(`${excerpt(text)} is not a time of day. Write such as "08:00" or "20:30".`);
  return time;
}

export function dayName(day: number): string {
  return String(DAY_NAMES[day]).slice(0, 3).toUpperCase();
}

export function clockTime(time: number): string {
  return [Math.floor(time / 60), time % 60].map((part) => String(part).padStart(2, "0")).join(":");
}

function inWeek(time: number): number {
  return (time + WEEK) % WEEK;
}

function spans({ days, from, to }: Window): { start: number; length: number }[] {
  return days.map((day) => ({
    start: inWeek(day * DAY + from),
    length: to > from ? to - from : to + DAY - from,
  }));
}

function covers(window: Window, time: number): boolean {
  return spans(window).some(({ start, length }) => inWeek(time - start) < length);
}

/** Two windows that share a minute, by their places in the list, and that minute in words. */
export function findOverlap(windows: readonly Window[]): { places: number[]; at: string } | undefined {
  for (const { start } of windows.flatMap(spans)) {
    const places = windows.flatMap((window, place) => (covers(window, start) ? [place] : []));
    if (places.length > 1)
      return { places, at: `${dayName(Math.floor(start / DAY))} ${clockTime(start % DAY)}` };
  }
  return undefined;
}

/** Enough for both. They set the same properties. */
function larger(a: Capacity, b: Capacity): Capacity {
  const most = (key: "minClusterCount" | "maxClusterCount"): Capacity =>
    a[key] === undefined ? {} : { [key]: Math.max(a[key], b[key] ?? 0) };
  return {
    ...(a.size && { size: SIZES.findLast((size) => size === a.size || size === b.size) }),
    ...most("minClusterCount"),
    ...most("maxClusterCount"),
    ...(a.suspended !== undefined && { suspended: a.suspended && b.suspended }),
  };
}

/**
 * At each moment the warehouse has the most that is asked for within the next `warmUp` minutes. So it
 * grows early, shrinks on time, and stays up through a gap too short to warm up again.
 */
export function shiftsOf(windows: readonly Window[], otherwise: Capacity, warmUp: number): Shift[] {
  const asked = (time: number): Capacity =>
    windows.find((window) => covers(window, time))?.capacity ?? otherwise;
  const edges = windows.flatMap(spans).flatMap(({ start, length }) => [start, inWeek(start + length)]);
  const held = (time: number): Capacity =>
    [time, ...edges.filter((edge) => inWeek(edge - time) <= warmUp)].map(asked).reduce(larger);
  const candidates = new Set(edges.flatMap((edge) => [edge, inWeek(edge - warmUp)]));
  const shifts: Shift[] = [];
  for (const moment of [...candidates].sort((a, b) => a - b)) {
    const capacity = held(moment);
    if (isDeepStrictEqual(capacity, held(inWeek(moment - 1)))) continue;
    const [day, time] = [Math.floor(moment / DAY), moment % DAY];
    const alike = shifts.find((shift) => shift.time === time && isDeepStrictEqual(shift.capacity, capacity));
    if (alike) alike.days.push(day);
    else shifts.push({ days: [day], time, capacity });
  }
  return shifts;
}
