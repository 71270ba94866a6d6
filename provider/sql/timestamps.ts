import { excerpt, TextError } from "./text-error";

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)(?:[T\s]+(\d\d?:\d\d)(?::[\d.]+)?)?\s*(?:Z|UTC|([+-]\d\d):?(\d\d))?$/i;

/** A time to the minute as `2030-01-31 08:00`, in UTC, which is also what text without an offset means. */
export function parseMinute(text: string): string {
  const [, day = "", time = "00:00", hours = "+00", minutes = "00"] = TIMESTAMP.exec(text.trim()) ?? [];
  const instant = new Date(`${day}T${time.padStart(5, "0")}:00${hours}:${minutes}`);
  // Date reads 30 February as a day in March.
  if (Number.isNaN(instant.getTime()) || !new Date(day).toISOString().startsWith(day))
    throw new TextError(
      `${excerpt(text)} is not a time. Write such as "2030-01-31 08:00" (UTC) or "2030-01-31 08:00 +01:00".`,
    );
  return instant.toISOString().slice(0, 16).replace("T", " ");
}
