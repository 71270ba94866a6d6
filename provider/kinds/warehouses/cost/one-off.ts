import type { Size } from "../warehouse-parts";
import type { Settings } from "../../../model/settings";
import { creditsPerHour, hundredths, type Range, timesXSmall } from "./rates";

/** Snowflake's figure for an X-Small. It says only that larger sizes are faster; each is taken to double it. */
const WARMED_BYTES_A_SECOND = { slowest: 300e6, fastest: 400e6 };

/** Something that empties all or part of an interactive warehouse's cache. */
export interface Disruption {
  /** `resume` also stands for creating it running; `rebuild` also for attaching a table. */
  cause: "resume" | "resize" | "rebuild";
  /** Afterwards; X-Small if left out. */
  size?: Size;
  minClusterCount?: number;
  /** Of every attached table or, for a rebuild, of those rebuilt. */
  bytes: number;
}

export interface OneOffCost {
  /** The hour that each cluster is billed as it starts; 0 if none starts. */
  credits: number;
  money: number;
  warmingSeconds: Range;
}

export function oneOffCost(
  { cause, size = "XSMALL", minClusterCount = 1, bytes }: Disruption,
  settings: Settings,
): OneOffCost {
  const credits =
    cause === "rebuild" ? 0 : minClusterCount * creditsPerHour({ interactive: true, size }, settings);
  const seconds = (speed: number): number => Math.ceil(bytes / speed / timesXSmall(size));
  return {
    credits: hundredths(credits),
    money: hundredths(credits * settings.creditPrice),
    warmingSeconds: {
      least: seconds(WARMED_BYTES_A_SECOND.fastest),
      most: seconds(WARMED_BYTES_A_SECOND.slowest),
    },
  };
}
