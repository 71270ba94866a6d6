import { describe, expect, it } from "vitest";
import { GUESSES, TOPICS } from "../../guesses";
import { QUIRKS } from "../../mock";
import { withDefaults } from "../../mock/quirks";
import { namesWith, newMock, only, probeOn } from "./support";

const editionFor = (name) => (name.endsWith("OnStandard") ? "standard" : "enterprise");
const ONLY_ON_STANDARD = Object.keys(GUESSES).filter((name) => editionFor(name) === "standard");

it("every quirk is a guess with a probe, apart from the mock's settings", () => {
  expect(Object.keys(withDefaults()).filter((name) => !GUESSES[name]?.probe)).toEqual([
    "omitColumns",
    "extraColumns",
    "extraCells",
    "emptyText",
    "quotedIdentifiersIgnoreCase",
    "sharedCreationTimes",
    "transitionPolls",
    "transitionMs",
    "longStatementMs",
  ]);
  expect(Object.values(TOPICS).flatMap(Object.keys)).toEqual(Object.keys(QUIRKS));
});

it("the mock names a quirk that it does not know", async () => {
  await expect(newMock({ quirks: { nope: true } })).rejects.toThrow(/Unknown quirk "nope"/);
});

describe("alone, a probe finds the side that the mock takes", () => {
  it.each(Object.entries(QUIRKS))("of %s", async (name, sides) => {
    for (const side of sides) {
      const mock = await newMock({ quirks: { [name]: side }, edition: editionFor(name) });
      const { findings, error } = await probeOn(mock, { guesses: only(name) });
      expect(error).toBeUndefined();
      expect(findings[name]).toEqual({ outcome: side === sides[0] ? "holds" : "differs", side });
    }
  });
});

describe("together, the probes do not mislead each other", () => {
  /** Some side of another guess leaves nothing to try these with. */
  const DEPENDENT = ["clusteredInteractiveView", "attachmentAfterSwap"];

  it.each([
    ["the second sides", () => 1],
    ["the last sides", () => -1],
    ["alternate sides", (at) => at % 2],
    ["the other alternate sides", (at) => 1 - (at % 2)],
  ])("on %s", async (_, choose) => {
    const quirks = Object.fromEntries(
      Object.entries(QUIRKS).map(([name, sides], at) => [name, sides.at(choose(at))]),
    );
    const { findings } = await probeOn(await newMock({ quirks }));
    for (const [name, { outcome, side }] of Object.entries(findings)) {
      if (outcome === "not tried") expect([...DEPENDENT, ...ONLY_ON_STANDARD]).toContain(name);
      else expect(side, name).toBe(quirks[name]);
    }
  });

  it("on the first sides, whatever the account's own settings", async () => {
    const mock = await newMock({ quirks: { quotedIdentifiersIgnoreCase: true, extraColumns: ["budget"] } });
    await mock.execute(
      "ALTER ACCOUNT SET AUTOCOMMIT = FALSE DEFAULT_DDL_COLLATION = 'en-ci' DATA_RETENTION_TIME_IN_DAYS = 0 TIMEZONE = 'Pacific/Auckland'",
    );
    const { findings } = await probeOn(mock);
    expect([namesWith(findings, "differs"), namesWith(findings, "not tried")]).toEqual([
      [],
      ONLY_ON_STANDARD,
    ]);
  });
});
