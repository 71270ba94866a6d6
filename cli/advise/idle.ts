import { creditsPerHour, HOUR } from "../../provider/kinds/warehouses/cost/rates";
import { count } from "../report/words";
import { changing, duration, percent, rounded, rowsOf, type Rule, sum } from "./findings";

const LEAST_CREDITS = 1;
const LEAST_SHARE_OF_CREDITS = 0.2;
/** A start is billed for a minute anyway. */
const SHORTEST_SECONDS = 60;
/** Suspending empties the cache, so a warehouse that lives off it waits longer. */
const CACHING = { leastShare: 0.5, seconds: 300 };

export const idle: Rule = (warehouse, history, settings) => {
  const [metered] = rowsOf(warehouse, history.credits);
  if (!metered) return [];
  const load = rowsOf(warehouse, history.load);
  const cached = sum(load, (it) => it.cachedBytes) / sum(load, (it) => it.scannedBytes);
  const shorter = cached >= CACHING.leastShare ? CACHING.seconds : SHORTEST_SECONDS;
  const current = warehouse.values.autoSuspend || Infinity;
  if (current <= shorter) return [];
  const pauses = rowsOf(warehouse, history.pauses).filter(({ meanSeconds }) => meanSeconds > shorter);
  const seconds = sum(pauses, (it) => it.pauses * (Math.min(it.meanSeconds, current) - shorter));
  const rate = creditsPerHour({ ...warehouse.values, interactive: false }, settings);
  // With no queries there are no pauses between them, and all of its time was idle.
  const saved =
    load.length === 0 ? metered.idleCredits : Math.min((seconds / HOUR) * rate, metered.idleCredits);
  if (saved < LEAST_CREDITS || saved / metered.credits < LEAST_SHARE_OF_CREDITS) return [];
  const evidence = [
    `${rounded(metered.idleCredits)} of its ${rounded(metered.credits)} credits (${percent(metered.idleCredits / metered.credits)}) went on idle time.`,
    `It had ${count(
      sum(pauses, (it) => it.pauses),
      "pause",
    )} of over ${duration(shorter)} between queries. Suspending sooner would have saved about ${rounded(saved)} credits.`,
  ];
  const remark = `Suspending empties its cache${cached > 0 ? `, which served ${percent(cached)} of the bytes scanned` : ""}.`;
  const stuck =
    warehouse.spec.autoResume === false ? " Its `autoResume` is off, so something must resume it." : "";
  return [changing(warehouse, { autoSuspend: shorter }, { topic: "idle", evidence, remark: remark + stuck })];
};
