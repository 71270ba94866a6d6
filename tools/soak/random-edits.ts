// Random edits and changes by hand, each of which must converge in one apply.
import assert from "node:assert/strict";
import fc from "fast-check";
import type { RunResult } from "../simulator/stack";
import { BY_HAND, KNOBS, type Model, PLAIN, programOf } from "./model";
import { isRead, type MockOptions, Rig } from "./rig";

export interface EditTally {
  rounds: number;
  edits: number;
  byHand: number;
  /** Rounds that a rule or the data-loss guard stopped in the preview. */
  refused: number;
  statements: number;
}

const FIRST: Model = { ...PLAIN, booking: true };
const GUARDED = ["ordersNote", "ordersRegionLength", "ordersRebuild", "historyClustering"];

const edit = fc.oneof(
  ...Object.entries(KNOBS).map(([knob, values]) =>
    fc.constantFrom<unknown>(...values).map((value) => [knob, value] as const),
  ),
);

const round = fc.record({
  edits: fc.array(edit, { minLength: 1, maxLength: 16, size: "max" }),
  byHand: fc.array(fc.constantFrom(...BY_HAND), { maxLength: 1 }),
});

/** A refusal ends with its code; an error from Snowflake does not. */
function isRefusal(error: unknown): boolean {
  return (
    /\[[a-z-]+\]$/.test((error as Error).message) &&
    !/already-exists|name-taken/.test((error as Error).message)
  );
}

async function previewed(rig: Rig, model: Model): Promise<RunResult | undefined> {
  return rig.stack.preview(programOf(model)).catch((error: unknown) => {
    if (isRefusal(error)) return undefined;
    throw error;
  });
}

async function converge(rig: Rig, model: Model, preview: RunResult): Promise<void> {
  assert.deepEqual(rig.writes(), [], "the preview wrote");
  await rig.stack.up(programOf(model));
  const shown = preview.sql.filter((sql) => !isRead(sql));
  assert.deepEqual(rig.writes().toSorted(), shown.toSorted());
  await rig.assertClean(model);
  await rig.assertNothingLost(model);
}

/** The edits that the preview accepts: all, else those that lose nothing, else none. */
async function accepted(
  rig: Rig,
  model: Model,
  edits: readonly (readonly [string, unknown])[],
): Promise<[Model, RunResult, boolean]> {
  for (const attempt of [edits, edits.filter(([knob]) => !GUARDED.includes(knob))]) {
    const edited: Model = { ...model, ...Object.fromEntries(attempt) };
    const preview = await previewed(rig, edited);
    if (preview) return [edited, preview, attempt === edits];
  }
  return [model, await rig.stack.preview(programOf(model)), false];
}

/** One stack, taken through so many rounds. */
export function runRandomEdits(seed: number, rounds: number, options?: MockOptions): Promise<EditTally> {
  return Rig.using(FIRST, options, async (rig) => {
    const tally: EditTally = { rounds, edits: 0, byHand: 0, refused: 0, statements: 0 };
    let model = FIRST;
    for (const [index, { edits, byHand }] of fc
      .sample(round, { seed, numRuns: rounds, unbiased: true })
      .entries()) {
      const before = model;
      const changed = (): string[] =>
        (Object.keys(model) as (keyof Model)[]).filter((knob) => model[knob] !== before[knob]);
      try {
        for (const statements of byHand) {
          for (const sql of statements) await rig.byHand(model, sql).catch(() => undefined);
          await rig.stack.refresh();
        }
        rig.mock.clearLog();
        const [edited, preview, isWhole] = await accepted(rig, model, edits);
        model = edited;
        if (!isWhole) tally.refused++;
        await converge(rig, model, preview);
        tally.edits += changed().length;
        tally.byHand += byHand.length;
        tally.statements += rig.writes().length;
      } catch (error) {
        const changes = changed().map((knob) => [
          knob,
          before[knob as keyof Model],
          model[knob as keyof Model],
        ]);
        throw new Error(
          `${(error as Error).message}\n${JSON.stringify({ seed, round: index, changes, byHand })}`,
          { cause: error },
        );
      }
    }
    return tally;
  });
}
