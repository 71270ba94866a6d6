// `npm run soak`: the random edits and the faults of the tests, at full length. It goes on past a failure.
import { Command, Option } from "commander";
import { FaultedChange, TRANSPORT_FAULTS } from "./soak/faults";
import { randomKilledEdits, runKilledEdits } from "./soak/killed-edits";
import { runRandomEdits } from "./soak/random-edits";
import type { RigOptions } from "./soak/rig";
import { SCENARIOS } from "./soak/scenarios";
import { runTrials } from "./soak/trials";

type Tally = Record<string, number>;
type Job = [title: string, work: () => Promise<object>];

function seeded(first: number, count: number, work: (seed: number) => Promise<object>): Job[] {
  return Array.from({ length: count }, (_, index) => [`seed ${first + index}`, () => work(first + index)]);
}

async function killedEdits(seed: number, rounds: number, options: RigOptions): Promise<Tally> {
  return { kills: await runKilledEdits(randomKilledEdits(seed, rounds), options) };
}

function faults(seed: number): Job[] {
  return Object.entries(SCENARIOS).map(([name, scenario]) => [
    name,
    async () => {
      const change = await FaultedChange.of(scenario, seed);
      const [kills, others] = [change.kills(), change.failures(["refuse", ...TRANSPORT_FAULTS])];
      const { orphans, failures } = await runTrials(change, [...kills, ...others]);
      for (const failure of failures) console.error(`${name}: ${failure}`);
      const counts = {
        statements: change.statements.length,
        kills: kills.length,
        otherFaults: others.length,
      };
      return { ...counts, orphans, failures: failures.length };
    },
  ]);
}

const PARTS: Record<string, (seed: number) => Job[]> = {
  edits: (first) => seeded(first, 40, (seed) => runRandomEdits(seed, 50)),
  "killed-edits": (first) =>
    seeded(first, 20, (seed) => killedEdits(seed, 25, { sharedCreationTimes: false })),
  faults,
  "engine-edits": (first) => seeded(first, 3, (seed) => runRandomEdits(seed, 10, { through: "engine" })),
  "engine-kills": (first) => seeded(first, 3, (seed) => killedEdits(seed, 10, { through: "engine" })),
};

async function soak(parts: readonly string[], seed: number): Promise<void> {
  for (const part of parts) {
    const total: Tally = { stacks: 0, failures: 0 };
    for (const [title, work] of PARTS[part]?.(seed) ?? []) {
      console.error(`${part}: ${title}`);
      const tally = await work().catch((error: Error) => {
        console.error(error.message);
        return { failures: 1 };
      });
      for (const [key, count] of Object.entries({ stacks: 1, ...tally }))
        total[key] = (total[key] ?? 0) + count;
    }
    console.table({ [part]: total });
    if (total.failures) process.exitCode = 1;
  }
}

const { parts, seed } = new Command("soak")
  .addOption(
    new Option("--parts <names...>", "what to run").choices(Object.keys(PARTS)).default(Object.keys(PARTS)),
  )
  .option("--seed <number>", "the first stack's seed", Number, 1)
  .parse()
  .opts<{ parts: string[]; seed: number }>();

void soak(parts, seed);
