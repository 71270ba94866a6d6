import { type Size, SIZES } from "../warehouse-parts";
import type { Settings } from "../../../model/settings";

export const HOUR = 3600;

export interface Range {
  least: number;
  /** Infinity where nothing limits it. */
  most: number;
}

export interface Hardware {
  interactive: boolean;
  size: Size;
  generation?: string;
}

export function timesXSmall(size: Size): number {
  return 2 ** SIZES.indexOf(size);
}

/** Snowflake's default is generation 2, in the sizes that it has. */
function isGeneration2({ size, generation }: Omit<Hardware, "interactive">): boolean {
  return generation !== "1" && timesXSmall(size) <= timesXSmall("X4LARGE");
}

/** For one cluster. */
export function creditsPerHour(hardware: Hardware, settings: Settings): number {
  const gen2Rate = settings.gen2Rate ?? (settings.cloud === "AZURE" ? 1.25 : 1.35);
  const standardRate = isGeneration2(hardware) ? gen2Rate : settings.gen1Rate;
  return (hardware.interactive ? settings.interactiveRate : standardRate) * timesXSmall(hardware.size);
}

/** What a cluster is billed for, however soon it stops. */
export function minimumSeconds(interactive: boolean): number {
  return interactive ? HOUR : 60;
}

export function hundredths(amount: number): number {
  return Math.round(amount * 100) / 100;
}
