// The check that a run sent what its preview showed.
import assert from "node:assert/strict";
import type { PlanRecord } from "../../provider/pulumi/reporter";
import { isRead } from "../simulator/statements";

type Shown = Pick<PlanRecord, "urn" | "after" | "action"> & { steps: readonly { sql: string }[] };

/** For each slice, the positions of those that must have ended before it starts. Deletes come after all the rest. */
function earlierOnes(plans: readonly Shown[]): number[][] {
  const positions = new Map(plans.map(({ urn }, position) => [urn, position]));
  const changes = plans.flatMap(({ action }, position) => (action === "delete" ? [] : position));
  const earlier: number[][] = [];
  for (const [position, { urn, after, action }] of plans.entries()) {
    const direct = after.flatMap((other) => positions.get(other) ?? []);
    assert.ok(
      direct.every((other) => other < position),
      `The preview shows ${urn} before something that it comes after.`,
    );
    const all = direct.flatMap((other) => [other, ...(earlier[other] as number[])]);
    earlier.push([...new Set([...all, ...(action === "delete" ? changes : [])])]);
  }
  return earlier;
}

/**
 * Every statement that was shown ran as often as it was shown, and no other write did. Each slice's statements ran
 * in their order, and after all of the slices that it comes after. `sent` is all that the run sent, reads included.
 */
export function assertRanAsPreviewed(plans: readonly Shown[], sent: readonly string[]): void {
  const slices = plans.map(({ steps }) => steps.map(({ sql }) => sql));
  const shown = slices.flat();
  // A step that waits for something is a read. The run may repeat it, to poll.
  const ran = sent.filter((sql) => !isRead(sql) || shown.includes(sql));
  const writesIn = (statements: readonly string[]): string[] => statements.filter((sql) => !isRead(sql));
  const differences = difference(writesIn(shown), writesIn(ran));
  if (differences) assert.fail(differences);

  const earlier = earlierOnes(plans);
  const done = slices.map(() => 0);
  const hasEnded = (slice: number): boolean => done[slice] === slices[slice]?.length;
  const deadEnds = new Set<string>();
  let furthest = 0;
  // Several slices can have the same statement, so each that could have sent it is tried.
  const explains = (position: number): boolean => {
    furthest = Math.max(furthest, position);
    const sql = ran[position];
    if (sql === undefined) return slices.every((_, slice) => hasEnded(slice));
    if (deadEnds.size > 0 && deadEnds.has(`${position} ${done.join()}`)) return false;
    for (const [slice, statements] of slices.entries()) {
      const next = done[slice] as number;
      if (statements[next] !== sql || !earlier[slice]?.every(hasEnded)) continue;
      done[slice] = next + 1;
      if (explains(position + 1)) return true;
      done[slice] = next;
    }
    if (isRead(sql) && explains(position + 1)) return true;
    deadEnds.add(`${position} ${done.join()}`);
    return false;
  };
  if (explains(0)) return;
  const fault = furthest < ran.length ? `This ran out of turn: ${ran[furthest]}` : "A step did not run.";
  assert.fail([fault, "Shown:", ...shown, "Ran:", ...ran].join("\n"));
}

function difference(shown: readonly string[], ran: readonly string[]): string {
  const extra = [...ran];
  const missing = shown.filter((sql) => !(extra.includes(sql) && extra.splice(extra.indexOf(sql), 1)));
  return [
    ...missing.map((sql) => `Shown, and not run: ${sql}`),
    ...extra.map((sql) => `Run, and not shown: ${sql}`),
  ].join("\n");
}
