// One stack through a series of edits, each of which is killed. A twin on another account gets the same edits unharmed.
import assert from "node:assert/strict";
import fc from "fast-check";
import { isRead } from "../simulator/statements";
import type { Pace } from "../simulator/steps";
import { type Model, programOf } from "./model";
import { expectedRefusals } from "./refusals";
import { Rig, type RigOptions } from "./rig";
import { edits, editsBetween, explained, FIRST, killAtWrite, pace, takenBack } from "./rounds";

export interface KilledEdit {
  edits: Partial<Model>;
  /** The statement, or a number that picks one. */
  at: RegExp | number;
  isTakenBack?: boolean;
  refreshes?: boolean;
  savesOnlyJournal?: boolean;
  pace?: Pace;
}

export function randomKilledEdits(seed: number, rounds: number): KilledEdit[] {
  const killedEdit = fc.record({
    edits,
    at: fc.nat(),
    isTakenBack: fc.boolean(),
    refreshes: fc.boolean(),
    savesOnlyJournal: fc.boolean(),
    pace,
  });
  return fc.sample(killedEdit, { seed, numRuns: rounds, unbiased: true });
}

/** What these pass on to the tables below lasts until those are rebuilt, and the twin rebuilds some that a killed run does not. */
const LEFT_ALONE = ["ordersRegionLength", "dailySuspended"] as const;

/** Without the edits that would be refused, on the way there or back. */
function allowed(before: Model, edited: Model, isTakenBack: boolean): Model {
  const [refusal] = [
    ...expectedRefusals(before, edited),
    ...(isTakenBack ? expectedRefusals(edited, before) : []),
  ];
  return refusal ? allowed(before, takenBack(edited, before, refusal.knobs), isTakenBack) : edited;
}

/** The first of the series is the first deployment, and is never taken back. Returns how many runs were killed. */
export function runKilledEdits(
  series: readonly KilledEdit[],
  options: RigOptions = {},
  first = FIRST,
): Promise<number> {
  return Rig.using({}, (twin) =>
    Rig.using(options, async (rig) => {
      let [model, kills] = [first, 0];
      for (const [index, killed] of series.entries()) {
        const { at, refreshes } = killed;
        // test/cli/killed.test.ts has that mode on the real engine.
        const savesOnlyJournal = killed.savesOnlyJournal && options.through !== "engine";
        const [before, isTakenBack] = [model, index > 0 && killed.isTakenBack === true];
        const edited = allowed(
          before,
          takenBack({ ...before, ...killed.edits }, before, LEFT_ALONE),
          isTakenBack,
        );
        model = isTakenBack ? before : edited;
        let killedRun: string[] = [];
        const context = (): object => ({
          round: index,
          from: editsBetween(first, before),
          ...killed,
          isTakenBack,
          edits: editsBetween(before, edited),
          killedRun,
        });
        await explained(context, async () => {
          await twin.up(programOf(edited));
          const count = twin.writes().length;
          if (count > 0) {
            const kill =
              typeof at === "number"
                ? killAtWrite(at % count, savesOnlyJournal)
                : { at: (sql: string) => !isRead(sql) && at.test(sql) };
            assert.ok(
              (await rig.up(programOf(edited), {}, { ...killed.pace, kill })).wasKilled,
              "the run was not killed",
            );
            killedRun = rig.writes();
            kills++;
          }
          if (refreshes) await rig.stack.refresh();
          const program = programOf(model);
          // On the real engine nothing comes between `pulumi cancel` and a plain `pulumi up`.
          const run = (): Promise<unknown> =>
            options.through === "engine" ? rig.up(program) : rig.upAsPreviewed(program, {}, killed.pace);
          await (isTakenBack ? Promise.all([twin.up(program), rig.withoutOrphans(program, run)]) : run());
          assert.deepEqual(await rig.snapshot(), await twin.snapshot());
          await rig.assertClean(program);
          if (index === 0) await Promise.all([rig.fill(model), twin.fill(model)]);
          await rig.assertNothingLost(model);
        });
      }
      return kills;
    }),
  );
}
