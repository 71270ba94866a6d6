// `npm run soak`: the random edits and the faults of the tests, at full length.
import { Command } from "commander";
import pLimit from "p-limit";
import { FAULTS, runFaults, SCENARIOS } from "./soak/faults";
import { type EditTally, runRandomEdits } from "./soak/random-edits";

const ROUNDS_PER_STACK = 50;
const SCENARIOS_AT_ONCE = 2;

async function soakEdits(wanted: number, firstSeed: number): Promise<void> {
  const total: EditTally = { rounds: 0, edits: 0, byHand: 0, refused: 0, statements: 0 };
  let seed = firstSeed;
  for (; total.edits + total.byHand < wanted; seed++) {
    const tally = await runRandomEdits(seed, ROUNDS_PER_STACK);
    for (const key of Object.keys(total) as (keyof EditTally)[]) total[key] += tally[key];
    console.error(`seed ${seed}: ${total.edits + total.byHand} of ${wanted} changes`);
  }
  console.table({ stacks: seed - firstSeed, ...total });
}

async function soakFaults(): Promise<void> {
  // Several at once, since much of the time goes to the driver's pauses before a retry.
  const limit = pLimit(SCENARIOS_AT_ONCE);
  const tallies = await Promise.all(
    Object.entries(SCENARIOS).map(([name, scenario]) =>
      limit(() => runFaults(scenario, FAULTS).finally(() => console.error(`faults: ${name}`))),
    ),
  );
  const sum = (key: "runs"): number => tallies.reduce((total, tally) => total + tally[key], 0);
  console.table({
    scenarios: tallies.length,
    "faulted runs": sum("runs"),
  });
}

const options = new Command("soak")
  .option("--changes <count>", "how many edits and changes by hand to apply", Number, 10_000)
  .option("--seed <number>", "the first stack's seed", Number, 1)
  .option("--no-faults", "leave out the faults")
  .parse()
  .opts<{ changes: number; seed: number; faults: boolean }>();

soakEdits(options.changes, options.seed)
  .then(() => (options.faults ? soakFaults() : undefined))
  .catch((error: Error) => {
    console.error(error.message);
    process.exit(1);
  });
