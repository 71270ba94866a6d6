// Whether to turn the query acceleration service on or off, and its scale factor.
import { changing, duration, percent, rounded, rowsOf, type Rule, sum } from "./findings";
import type { Estimate, History } from "./history";

const ELIGIBLE = { leastSeconds: 600, leastShareOfTime: 0.1 };
/** A smaller change in time or credits is taken for noise. */
const LEAST_CHANGE = 0.1;
/** The factor is the smallest that gives this much of the best estimated saving. */
const ENOUGH_OF_BEST = 0.9;
const COMPARISON = { leastDays: 3, leastQueries: 10 };
const LARGEST_FACTOR = 100;

function secondsAt(estimates: Estimate[], factor: number): number {
  return sum(estimates, ({ originalQueryTime, estimatedQueryTimes }) => {
    const within = Object.entries(estimatedQueryTimes).filter(([it]) => Number(it) <= factor);
    return Math.min(originalQueryTime, ...within.map(([, seconds]) => seconds));
  });
}

export const eligibility: Rule = (warehouse, history) => {
  const samples = rowsOf(warehouse, history.eligible);
  const [totals] = samples;
  if (!totals || totals.seconds < ELIGIBLE.leastSeconds) return [];
  const share = Math.min(1, totals.seconds / sum(rowsOf(warehouse, history.load), (it) => it.runSeconds));
  if (share < ELIGIBLE.leastShareOfTime) return [];
  const evidence = [
    `${duration(totals.seconds)} in ${rounded(totals.queries)} queries was eligible for acceleration: ${percent(share)} of the execution time.`,
  ];
  const found = {
    topic: "acceleration",
    evidence,
    remark: "The service is billed apart, by the second, and needs Enterprise Edition.",
  } as const;
  const estimates = samples.flatMap(({ estimate }) => estimate ?? []);
  if (estimates.length === 0) return [changing(warehouse, { enableQueryAcceleration: true }, found)];

  const original = sum(estimates, (it) => it.originalQueryTime);
  const saving = (factor: number): number => original - secondsAt(estimates, factor);
  const best = saving(LARGEST_FACTOR);
  if (best <= original * LEAST_CHANGE) return [];
  const factors = estimates.flatMap((it) => Object.keys(it.estimatedQueryTimes).map(Number));
  const factor = Math.min(...factors.filter((it) => saving(it) >= best * ENOUGH_OF_BEST));
  evidence.push(
    `For ${estimates.length} of the largest, Snowflake estimates ${duration(original - saving(factor))} at scale factor ${factor} against ${duration(original)} now, and ${duration(original - best)} at best.`,
  );
  return [
    changing(warehouse, { enableQueryAcceleration: true, queryAccelerationMaxScaleFactor: factor }, found),
  ];
};

type Days = History["accelerationDays"];

function perQuery(days: Days): { seconds: number; credits: number } | undefined {
  const queries = sum(days, (day) => day.queries);
  if (days.length < COMPARISON.leastDays || queries < COMPARISON.leastQueries) return undefined;
  return {
    seconds: sum(days, (day) => day.runSeconds) / queries,
    credits: sum(days, (day) => day.credits + day.serviceCredits) / queries,
  };
}

/** Compares the days before the service was first used with those since. */
export const payoff: Rule = (warehouse, history) => {
  const days = rowsOf(warehouse, history.accelerationDays);
  const first = days.findIndex(({ serviceCredits }) => serviceCredits > 0);
  if (first < 0) return [];
  const [before, after] = [perQuery(days.slice(0, first)), perQuery(days.slice(first))];
  if (!before || !after) return [];
  const evidence = [
    `Queries that it can accelerate took ${duration(before.seconds)} on average before it was first used, and ${duration(after.seconds)} since.`,
    `The warehouse and the service used ${rounded(before.credits)} credits for each such query before, and ${rounded(after.credits)} since. The service's part was ${rounded(sum(days, (day) => day.serviceCredits))} credits in all.`,
  ];
  const found = { topic: "acceleration", evidence } as const;
  if (after.seconds > before.seconds * (1 - LEAST_CHANGE)) {
    const isDearer = after.credits > before.credits * (1 + LEAST_CHANGE);
    return isDearer ? [changing(warehouse, { enableQueryAcceleration: false }, found)] : [];
  }
  const wishes = days
    .slice(first)
    .map(({ wantedFactor }) => wantedFactor)
    .filter(Boolean)
    .sort((a, b) => a - b);
  const wanted = Math.min(Math.floor(wishes[Math.floor(wishes.length / 2)] ?? 0), LARGEST_FACTOR);
  // A factor of zero is no limit.
  if (wanted <= (warehouse.values.queryAccelerationMaxScaleFactor || Infinity)) return [];
  evidence.push(`The typical accelerated query could have used scale factor ${wanted}.`);
  return [
    changing(
      warehouse,
      { queryAccelerationMaxScaleFactor: wanted },
      { ...found, remark: "The service may then use more credits an hour." },
    ),
  ];
};
