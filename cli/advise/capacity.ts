// Whether a warehouse needs a larger size or more clusters.
import { type Size, SIZES } from "../../provider/kinds/warehouses/warehouse-parts";
import { count } from "../report/words";
import {
  atItsSize,
  changing,
  duration,
  type Finding,
  percent,
  rounded,
  rowsOf,
  type Rule,
  sum,
  type Topic,
} from "./findings";
import type { Warehouse } from "./subjects";

const SPILLING = { leastQueries: 3, leastShareOfTime: 0.2 };
const QUEUING = { leastQueries: 20, leastShareOfQueries: 0.05, leastShareOfTime: 0.1 };
const CACHE = { leastHours: 12, warmShare: 0.8, leastShareOfHours: 0.75 };
/** One size up at best halves a query's time, and an interactive warehouse gives it 5 seconds. */
const FALLBACK = { leastRuns: 10, leastShareOfRuns: 0.2, mostSeconds: 10, shown: 3 };

/** The working set that Snowflake documents for each interactive size. */
const CACHE_SIZES = ["350 GB", "600 GB", "1.2 TB", "2.5 TB", "5.5 TB", "11 TB", "22 TB", "44 TB"];

const nextSize = (size: Size): Size | undefined => SIZES[SIZES.indexOf(size) + 1];

function oneSizeUp(warehouse: Warehouse, topic: Topic, evidence: string[]): Finding {
  const resize = warehouse.interactive ? " A resize suspends it and empties its cache." : "";
  const remark = `One size up doubles the credits an hour.${resize}`;
  return changing(warehouse, { size: nextSize(warehouse.values.size) }, { topic, evidence, remark });
}

export const spilling: Rule = (warehouse, history) => {
  const [load] = atItsSize(warehouse, history.load);
  if (!load) return [];
  const share = load.spillingSeconds / load.runSeconds;
  const isCostly = load.spilling >= SPILLING.leastQueries && share >= SPILLING.leastShareOfTime;
  if (!isCostly && load.spillingRemotely < SPILLING.leastQueries) return [];
  return [
    oneSizeUp(warehouse, "spilling", [
      `${rounded(load.spilling)} of ${rounded(load.queries)} queries spilled 1 GB or more, ${rounded(load.spillingRemotely)} of them to remote storage.`,
      `They took ${percent(share)} of the execution time. In all, ${rounded(load.spilledBytes / 2 ** 30)} GB was spilled.`,
    ]),
  ];
};

export const queuing: Rule = (warehouse, history, settings) => {
  const [load] = atItsSize(warehouse, history.load);
  if (!load || load.queued < QUEUING.leastQueries || load.queued / load.queries < QUEUING.leastShareOfQueries)
    return [];
  const share = load.queuedSeconds / (load.queuedSeconds + load.runSeconds);
  if (share < QUEUING.leastShareOfTime) return [];
  const { maxClusterCount, scalingPolicy } = warehouse.values;
  const evidence = [
    `${rounded(load.queued)} of ${rounded(load.queries)} queries waited for a busy warehouse, for ${duration(load.queuedSeconds)}: ${percent(share)} of all query time.`,
    `Queries ran on up to ${load.mostClusters} of its ${count(maxClusterCount, "cluster")}.`,
  ];
  const found = { topic: "queuing", evidence } as const;
  const without = (remark: string): Finding[] => [{ ...found, about: warehouse, edits: [], remark }];
  if (spilling(warehouse, history, settings).some(({ edits }) => edits.length > 0)) {
    return without("Queries that spill hold up the others. Raise the size first, and look again.");
  }
  if (load.mostClusters >= maxClusterCount) {
    const remark = "The added cluster is billed only while it runs. More than one needs Enterprise Edition.";
    return [changing(warehouse, { maxClusterCount: maxClusterCount + 1 }, { ...found, remark })];
  }
  if (scalingPolicy !== "ECONOMY")
    return without(
      "It had clusters to spare. If the queues come at fixed times, raise the minimum before them with a scaling task.",
    );
  return [
    changing(
      warehouse,
      { scalingPolicy: "STANDARD" },
      { ...found, remark: "Clusters then start sooner, and run for longer." },
    ),
  ];
};

/** A cache that is only warming up is cold for an hour or two. One that is too small stays cold. */
export const cache: Rule = (warehouse, history) => {
  const hours = atItsSize(warehouse, history.cacheHours);
  const cold = hours.filter(({ cachedShare }) => cachedShare < CACHE.warmShare);
  if (cold.length < CACHE.leastHours || cold.length / hours.length < CACHE.leastShareOfHours) return [];
  const { size } = warehouse.values;
  return [
    oneSizeUp(warehouse, "cache", [
      `In ${cold.length} of ${hours.length} hours with queries, under ${percent(CACHE.warmShare)} of the bytes came from the cache: ${percent(sum(cold, (hour) => hour.cachedShare) / cold.length)} on average.`,
      `The cache of size ${size} holds about ${CACHE_SIZES[SIZES.indexOf(size)]}.`,
    ]),
  ];
};

export const fallback: Rule = (warehouse, history) => {
  // What stopped falling back before the last resize is cured.
  const resized = rowsOf(warehouse, history.load).length > atItsSize(warehouse, history.load).length;
  const since = atItsSize(warehouse, history.load)[0]?.firstSecond ?? (resized ? Infinity : 0);
  const shapes = rowsOf(warehouse, history.fallbacks).filter(
    ({ fallbacks, runs, lastSecond }) =>
      fallbacks >= FALLBACK.leastRuns && fallbacks / runs >= FALLBACK.leastShareOfRuns && lastSecond >= since,
  );
  const describe = (some: typeof shapes): string[] => [
    ...some
      .slice(0, FALLBACK.shown)
      .map(
        ({ hash, fallbacks, runs, medianSeconds, queryId }) =>
          `The query with hash ${hash} fell back in ${rounded(fallbacks)} of ${rounded(runs)} runs, and then took a median ${duration(medianSeconds)} (one is ${queryId}).`,
      ),
    ...(some.length > FALLBACK.shown ? [`So did ${some.length - FALLBACK.shown} more.`] : []),
  ];
  const near = shapes.filter(({ medianSeconds }) => medianSeconds <= FALLBACK.mostSeconds);
  const far = shapes.filter((shape) => !near.includes(shape));
  const remark =
    "One size up is unlikely to bring these under 5 seconds. Make them more selective, or send them to a standard warehouse.";
  return [
    ...(near.length > 0 ? [oneSizeUp(warehouse, "fallback", describe(near))] : []),
    ...(far.length > 0
      ? [{ topic: "fallback" as const, about: warehouse, edits: [], evidence: describe(far), remark }]
      : []),
  ];
};
