import pLimit from "p-limit";
import type { FaultedChange, Trial } from "./faults";

/** Several at once, since much of a trial's time goes to the pauses of a wait or a retry. */
const TRIALS_AT_ONCE = 6;

/** Runs them all, whatever fails. */
export async function runTrials(
  change: FaultedChange,
  trials: readonly Trial[],
): Promise<{ orphans: number; failures: string[] }> {
  const limit = pLimit(TRIALS_AT_ONCE);
  const outcomes = await Promise.allSettled(trials.map((trial) => limit(() => change.run(trial))));
  return {
    orphans: outcomes.reduce((sum, it) => sum + (it.status === "fulfilled" ? it.value : 0), 0),
    failures: outcomes.flatMap((it) => (it.status === "rejected" ? (it.reason as Error).message : [])),
  };
}
