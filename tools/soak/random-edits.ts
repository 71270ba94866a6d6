// Random edits and changes by hand, each of which must converge in one apply.
import assert from "node:assert/strict";
import fc from "fast-check";
import { pulumiName, type Resources, type Selection } from "../simulator/stack";
import { seededChoices } from "../simulator/steps";
import { BY_HAND, type Model, programOf } from "./model";
import { expectedRefusals } from "./refusals";
import { Rig, type RigOptions } from "./rig";
import { edits, editsBetween, explained, FIRST, pace, takenBack } from "./rounds";

export interface EditTally {
  rounds: number;
  edits: number;
  byHand: number;
  refusals: number;
  /** Runs with --target or --exclude. */
  partialRuns: number;
  statements: number;
}

const round = fc.record({
  edits,
  pace,
  byHand: fc.array(fc.constantFrom(...BY_HAND), { maxLength: 1 }),
  flag: fc.constantFrom(undefined, undefined, undefined, "target" as const, "exclude" as const),
});

/** Sees each refusal that the model expects, in a run that then sends nothing, and takes back the edits behind it. */
async function withoutRefused(rig: Rig, before: Model, edited: Model, tally: EditTally): Promise<Model> {
  const expected = expectedRefusals(before, edited);
  if (expected.length === 0) return edited;
  const failure = await rig.up(programOf(edited)).then(
    () => "The run passed.",
    (error: Error) => error.message,
  );
  const lines = failure.split("\n").filter((line) => /\[[a-z-]+\]$/.test(line.trim()));
  const seen = lines.map((line) => expected.find(({ message }) => message.test(line)));
  assert.ok(
    seen.length > 0 && seen.every(Boolean),
    `Expected ${expected.map(({ message }) => message).join(" or ")}, and got: ${failure}`,
  );
  assert.deepEqual(rig.writes(), [], "statements ran before the refusal");
  tally.refusals++;
  const knobs = seen.flatMap((refusal) => refusal?.knobs ?? []);
  return withoutRefused(rig, before, takenBack(edited, before, knobs), tally);
}

/**
 * Some of the changing resources, with those that they cannot do without: their dependencies, the holders of the
 * names that they take and, for a delete, what stood on it. Those that they only follow may be left out.
 */
async function randomSelection(
  rig: Rig,
  program: Resources,
  flag: keyof Selection,
  seed: number,
): Promise<Selection> {
  const stack = await rig.stack.copy();
  const { changed, dependencies, plans } = await stack.preview(program);
  const saved = [...stack.state].map(([urn, it]) => ({ ...it, name: pulumiName(urn) }));
  const choose = seededChoices(seed);
  const selected = new Set(changed.sort().filter(() => choose(3) === 0));
  for (const name of selected) {
    const lastPart = (fullName: unknown): unknown => String(fullName).split(".").at(-1);
    const wanted = lastPart(plans.find(({ urn }) => pulumiName(urn) === name)?.name);
    const others = saved.filter((it) =>
      program[name]
        ? lastPart(it.outputs.fullyQualifiedName) === wanted
        : it.dependencies.map(pulumiName).includes(name),
    );
    for (const other of [...(dependencies[name] ?? []), ...others.map((it) => it.name)]) selected.add(other);
  }
  // An empty list is no flag at all.
  if (flag === "target") return { target: ["database", ...selected] };
  return { exclude: changed.filter((name) => !selected.has(name)) };
}

/** One stack, taken through so many rounds. */
export function runRandomEdits(seed: number, rounds: number, options: RigOptions = {}): Promise<EditTally> {
  return Rig.using(options, async (rig) => {
    const tally: EditTally = { rounds, edits: 0, byHand: 0, refusals: 0, partialRuns: 0, statements: 0 };
    let model = FIRST;
    await rig.deploy(model);
    for (const [index, drawn] of fc.sample(round, { seed, numRuns: rounds, unbiased: true }).entries()) {
      const { byHand, flag } = drawn;
      const before = model;
      let selection: Selection | undefined;
      model = { ...before, ...drawn.edits };
      const context = (): object => ({
        seed,
        round: index,
        from: editsBetween(FIRST, before),
        ...drawn,
        edits: editsBetween(before, model),
        selection,
      });
      await explained(context, async () => {
        for (const statements of byHand) {
          for (const sql of statements) await rig.byHand(before, sql).catch(() => undefined);
          await rig.stack.refresh();
        }
        model = await withoutRefused(rig, before, model, tally);
        const program = programOf(model);
        selection = flag && (await randomSelection(rig, program, flag, drawn.pace.seed));
        for (const part of selection ? [selection, {}] : [{}]) {
          await rig.upAsPreviewed(program, {}, { ...drawn.pace, ...part });
          tally.statements += rig.writes().length;
        }
        await rig.assertClean(program);
        await rig.assertNothingLost(model);
      });
      tally.edits += Object.keys(editsBetween(before, model)).length;
      tally.byHand += byHand.length;
      if (selection) tally.partialRuns++;
    }
    return tally;
  });
}
