import { SqlError } from "../errors";
import type { Reader } from "./properties";

const UNITS = { day: 86400, hour: 3600, minute: 60, second: 1 };
const MIN_LAG_SECONDS = 60;

/** Seconds, or DOWNSTREAM. */
export const lag: Reader = ({ text }) => {
  if (text.toUpperCase() === "DOWNSTREAM") return "DOWNSTREAM";
  const [, count, unit = "second"] =
    /^(\d+)(?:\s+(second|minute|hour|day)s?)?$/.exec(text.toLowerCase()) ?? [];
  const seconds = Number(count) * UNITS[unit as keyof typeof UNITS];
  if (seconds >= MIN_LAG_SECONDS) return seconds;
  const cause = count
    ? `Dynamic Tables do not support lag values under ${MIN_LAG_SECONDS} second(s).`
    : "[mock]";
  throw new SqlError("002755", "22023", `Invalid TARGET_LAG value '${text}'. ${cause}`);
};

/** As SHOW rewrites it: 90 seconds is `1 minute, 30 seconds`. */
export function formatLag(value: unknown): string {
  if (typeof value !== "number") return String(value);
  let left = value;
  return Object.entries(UNITS)
    .flatMap(([unit, seconds]) => {
      const count = Math.floor(left / seconds);
      left %= seconds;
      return count === 0 ? [] : `${count} ${unit}${count === 1 ? "" : "s"}`;
    })
    .join(", ");
}
