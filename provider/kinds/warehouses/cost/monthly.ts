// Plays one warehouse through its scaling schedule, under the lightest load and under the heaviest.
import type { ScalingTaskSpec } from "../../scheduled/scaling-task";
import type { WarehouseSpec } from "../warehouse";
import type { Settings } from "../../../model/settings";
import { Meter } from "./meter";
import { creditsPerHour, HOUR, minimumSeconds, type Range, timesXSmall } from "./rates";
import { type Timetable, timetable } from "./timetable";

const HOURS_A_MONTH = 730;
const DEFAULT_AUTO_SUSPEND = 600;
const DEFAULT_SCALE_FACTOR = 8;

export type Metered = Partial<WarehouseSpec> & { interactive: boolean; suspended?: boolean };

/** Zero without query acceleration, and Infinity for Snowflake's 0, which is no limit. */
function accelerationFactor(warehouse: Metered, settings: Settings): number {
  // Snowflake turns it on for every new standard warehouse, in the editions that have it.
  const { enableQueryAcceleration = settings.edition !== "STANDARD" } = warehouse;
  if (warehouse.interactive || !enableQueryAcceleration) return 0;
  return (warehouse.queryAccelerationMaxScaleFactor ?? DEFAULT_SCALE_FACTOR) || Infinity;
}

function play(
  warehouse: Metered,
  period: Timetable<ScalingTaskSpec>,
  bound: keyof Range,
  settings: Settings,
): number {
  const { interactive, generation, autoResume = true, autoSuspend = DEFAULT_AUTO_SUSPEND } = warehouse;
  let { size = "XSMALL", minClusterCount = 1, maxClusterCount = 1 } = warehouse;
  const isBusy = bound === "most";
  const wakes = isBusy && autoResume;
  // One query a day keeps an interactive warehouse up, so it is not taken to fall idle.
  const idleSeconds = isBusy || interactive || autoSuspend === 0 ? Infinity : autoSuspend;
  const factor = isBusy ? accelerationFactor(warehouse, settings) : 0;
  const meter = new Meter(minimumSeconds(interactive));
  let runsUntil = wakes || (!warehouse.suspended && idleSeconds === Infinity) ? Infinity : 0;

  const settle = (now: number): void => {
    const acceleration = factor && factor * settings.gen1Rate * timesXSmall(size);
    meter.scaleTo(runsUntil > now ? (isBusy ? maxClusterCount : minClusterCount) : 0);
    meter.setRates(creditsPerHour({ interactive, size, generation }, settings), acceleration);
  };
  const advance = (now: number): void => {
    if (runsUntil > 0 && runsUntil <= now) {
      meter.advance(runsUntil);
      meter.scaleTo(0);
      runsUntil = 0;
    }
    meter.advance(now);
  };
  const fire = (task: ScalingTaskSpec, now: number): void => {
    const restarts = interactive && task.size !== undefined && task.size !== size;
    if (restarts || task.action === "SUSPEND") meter.scaleTo(0);
    size = task.size ?? size;
    minClusterCount = task.minClusterCount ?? minClusterCount;
    maxClusterCount = Math.max(minClusterCount, task.maxClusterCount ?? maxClusterCount);
    if (task.action === "SUSPEND" && !wakes) runsUntil = 0;
    if (task.action === "RESUME" && runsUntil === 0) runsUntil = now + idleSeconds;
    settle(now);
  };

  settle(0);
  // The first lap only finds the state that the schedule leaves behind for the second.
  for (const start of [0, period.seconds]) {
    meter.credits = 0;
    for (const { at, task } of period.firings) {
      advance(start + at);
      fire(task, start + at);
    }
    advance(start + period.seconds);
  }
  return (meter.credits * HOURS_A_MONTH * HOUR) / period.seconds;
}

export function monthlyCredits(
  warehouse: Metered,
  tasks: readonly ScalingTaskSpec[],
  settings: Settings,
): Range {
  const period = timetable(tasks);
  const least = play(warehouse, period, "least", settings);
  // A light load can cost more than a steady one, where each start is billed its minimum anew.
  return { least, most: Math.max(least, play(warehouse, period, "most", settings)) };
}
