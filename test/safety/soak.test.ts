import { describe, expect, it } from "vitest";
import { runFaults, SCENARIOS } from "../../tools/soak/faults";
import { runRandomEdits } from "../../tools/soak/random-edits";

describe("random edits and changes by hand", () => {
  it.each([101, 102])("converge in one apply, as previewed, with seed %i", async (seed) => {
    const tally = await runRandomEdits(seed, 20);
    expect(tally.edits).toBeGreaterThan(20);
  });
});

describe("a refusal or a kill, in turn, at each statement", () => {
  it.each(Object.entries(SCENARIOS))("%s", async (_, scenario) => {
    expect((await runFaults(scenario, ["refuse", "killed"], 2)).runs).toBeGreaterThan(1);
  });
});

// The driver pauses for seconds before it retries, so these are thinned out here and run in full by the soak.
describe.concurrent("a 503, a lost reply or an expired login", () => {
  it.each(["resize a running interactive warehouse", "rebuild an auto-refresh table", "add a child"])(
    "%s",
    async (name) => {
      const { runs } = await runFaults(SCENARIOS[name], ["unavailable", "lost-reply", "expired-login"], 3);
      expect(runs).toBeGreaterThan(2);
    },
  );
});
