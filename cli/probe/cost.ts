import type { Settings } from "../../provider/model/settings";
import { creditsPerHour, HOUR, minimumSeconds } from "../../provider/kinds/warehouses/cost/rates";
import { STATEMENT_LIMIT_SECONDS, TIME_LIMIT_SECONDS } from "./run";

export interface Cost {
  standard: number;
  /** Of the hour that one start of an interactive warehouse bills. */
  interactive: number;
}

/** The most that a probe uses, in credits. */
export function mostCredits(settings: Settings): Cost {
  const credits = (interactive: boolean, seconds: number): number =>
    Math.ceil((100 * creditsPerHour({ interactive, size: "XSMALL" }, settings) * seconds) / HOUR) / 100;
  // After the last statement, the warehouse stops within a minute. The one serverless task is counted as another.
  const seconds = TIME_LIMIT_SECONDS + STATEMENT_LIMIT_SECONDS + 2 * minimumSeconds(false);
  return { standard: credits(false, seconds), interactive: credits(true, minimumSeconds(true)) };
}
