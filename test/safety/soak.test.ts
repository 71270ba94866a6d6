// A sample of `npm run soak`.
import { describe, expect, it } from "vitest";
import { FaultedChange, TRANSPORT_FAULTS } from "../../tools/soak/faults";
import { runRandomEdits } from "../../tools/soak/random-edits";
import { SCENARIOS } from "../../tools/soak/scenarios";
import { runTrials } from "../../tools/soak/trials";

/** So many of the trials, spread evenly. */
const sample = (trials, count) =>
  trials.filter((_, index) => index % (2 * Math.floor(trials.length / count / 2) + 1) === 0);

async function expectToSurvive(change, trials) {
  expect(trials.length).toBeGreaterThan(1);
  expect((await runTrials(change, trials)).failures).toEqual([]);
}

describe("random edits and changes by hand", () => {
  it.each([1, 4])("converge in one apply, as previewed, with seed %i", async (seed) => {
    const tally = await runRandomEdits(seed, 20);
    expect(tally.edits).toBeGreaterThan(20);
  });
});

describe("a kill or a refusal", () => {
  it.each(Object.entries(SCENARIOS))("%s", async (_, scenario) => {
    const change = await FaultedChange.of(scenario);
    await expectToSurvive(change, [...sample(change.kills(), 4), ...sample(change.failures(["refuse"]), 2)]);
  });
});

// The driver pauses for seconds before it retries.
describe.concurrent("a 503, a lost reply or an expired login", () => {
  it.each(["resize a running interactive warehouse", "rebuild an auto-refresh table", "add a child"])(
    "%s",
    async (name) => {
      const change = await FaultedChange.of(SCENARIOS[name]);
      const inTurn = change
        .failures(TRANSPORT_FAULTS)
        .filter(({ fault, position }) => fault === TRANSPORT_FAULTS[position % 3]);
      await expectToSurvive(change, inTurn);
    },
  );
});
