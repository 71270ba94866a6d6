const HOUR_MS = 3_600_000;
const MONTH_MS = 730 * HOUR_MS;

/** The first day of a year, not a leap year, that stands for any other. */
export const TYPICAL_YEAR = Date.UTC(2029, 0, 1);

export function remembered<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => known.get(key) ?? (known.set(key, compute(key)).get(key) as T);
}

const offsetFormat = remembered(
  (timeZone) => new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }),
);

/** Milliseconds ahead of UTC. */
export function zoneOffset(zone: string, time: number): number {
  const [, sign = "", hours = 0, minutes = 0] =
    /GMT([+-])(\d+):(\d+)/.exec(offsetFormat(zone).format(time)) ?? [];
  return Number(`${sign}1`) * (Number(hours) + Number(minutes) / 60) * HOUR_MS;
}

/** The local times, as if in UTC, of the hours that daylight saving skips or repeats in a typical year. */
export const shiftedHours = remembered((zone) => {
  const hours: Date[] = [];
  for (let month = TYPICAL_YEAR; month < TYPICAL_YEAR + 12 * MONTH_MS; month += MONTH_MS) {
    let [before, after] = [month, month + MONTH_MS];
    const [from, to] = [zoneOffset(zone, before), zoneOffset(zone, after)];
    if (from === to) continue;
    while (after - before > 1) {
      const middle = Math.floor((before + after) / 2);
      if (zoneOffset(zone, middle) === from) before = middle;
      else after = middle;
    }
    hours.push(new Date(after + Math.min(from, to)));
  }
  return hours;
});
