import { excerpt, TextError } from "./text-error";

const UNITS = [
  { name: "day", seconds: 86_400, spelling: /^d(ays?)?$/ },
  { name: "hour", seconds: 3600, spelling: /^h(rs?|ours?)?$/ },
  { name: "minute", seconds: 60, spelling: /^m(ins?|inutes?)?$/ },
  { name: "second", seconds: 1, spelling: /^(s(ecs?|econds?)?)?$/ },
] as const;

export const DOWNSTREAM = "DOWNSTREAM";

/** Reads `90`, `5m`, `1.5 Hours` and `1 minute, 30 seconds`. A bare number is seconds. */
export function parseSeconds(input: string | number): number {
  const text = String(input).trim().toLowerCase();
  const terms = [...text.matchAll(/(\d+(?:\.\d+)?)\s*([a-z]*)[\s,]*/gy)];
  const amounts = terms.map(([, amount, unit = ""]) => {
    const isAmbiguous = unit === "" && terms.length > 1;
    return isAmbiguous
      ? NaN
      : Number(amount) * (UNITS.find(({ spelling }) => spelling.test(unit))?.seconds ?? NaN);
  });
  const seconds = Number(amounts.reduce((sum, amount) => sum + amount, 0).toFixed(6));
  if (!text || terms.map(([term]) => term).join("") !== text || !Number.isSafeInteger(seconds)) {
    throw new TextError(
      `${excerpt(String(input))} is not a duration. Write whole seconds, or such as "5 minutes".`,
    );
  }
  return seconds;
}

/** In the largest unit that fits exactly, since Snowflake may not take a compound duration. */
export function formatSeconds(seconds: number): string {
  const unit = UNITS.find((candidate) => seconds % candidate.seconds === 0) ?? UNITS[3];
  const amount = seconds / unit.seconds;
  return `${amount} ${unit.name}${amount === 1 ? "" : "s"}`;
}

export function parseLag(input: string | number): string {
  return String(input).trim().toUpperCase() === DOWNSTREAM ? DOWNSTREAM : formatSeconds(parseSeconds(input));
}

/** Undefined for a table that has no lag of its own. */
export function lagSeconds(lag: string | null | undefined): number | undefined {
  return !lag || lag === DOWNSTREAM ? undefined : parseSeconds(lag);
}
