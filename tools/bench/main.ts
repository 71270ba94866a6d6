// npm run bench: see docs/performance.md.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { Command, InvalidArgumentError, Option } from "commander";
import { type Layout, LAYOUTS } from "./objects";
import { caseTitle, tableRow, tables } from "./report";
import { CONTENDERS, type Result, runCase, type Selection, timeHelp } from "./run";
import { recipeOf, SCENARIOS } from "./scenarios";
import { targetsTable } from "./targets";

/** Above this, building the whole state again at each step takes the engine hours. */
const LARGEST_WRITTEN = 1000;

interface Options extends Selection {
  sizes: number[];
  layouts: Layout[];
  latencies: number[];
  bulky?: boolean;
  set?: Record<string, string>;
  out: string;
  append?: boolean;
}

function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

function listOf<T>(flags: string, all: readonly T[], parse: (text: string) => T): Option {
  return new Option(flags, "separated by commas")
    .default(all, all.join(","))
    .argParser((text) => text.split(",").map((item) => parse(item.trim())));
}

function someOf(flags: string, all: readonly string[]): Option {
  return listOf(flags, all, (text) => {
    if (all.includes(text)) return text;
    throw new InvalidArgumentError(`Choose from ${all.join(", ")}.`);
  });
}

function withSetting(text: string, earlier?: Record<string, string>): Record<string, string> {
  const [, name, value = ""] = /^(\w+)=(.*)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Give NAME=value, such as PULUMI_PARALLEL=32.");
  return { ...earlier, [name]: value };
}

async function bench(options: Options): Promise<void> {
  const { sizes, layouts, latencies, bulky: isBulky, set: settings, out } = options;
  writeFileSync(out, "", { flag: options.append ? "a" : "w" });
  const report = (result: Result): void => {
    appendFileSync(out, `${JSON.stringify(result)}\n`);
    console.error(`${caseTitle(result)} ${tableRow([result], [])}`);
  };
  const help = await timeHelp();
  for (const layout of layouts) {
    for (const latencyMs of latencies) {
      for (const size of sizes) {
        const isRepeat = layouts.find((it) => LAYOUTS[it](size) === LAYOUTS[layout](size)) !== layout;
        const scenarios = options.scenarios.filter(
          (it) => size <= LARGEST_WRITTEN || !recipeOf(it).savesEachStep,
        );
        if (!isRepeat && scenarios.length > 0)
          await runCase({ size, layout, latencyMs, isBulky, settings }, { ...options, scenarios }, report);
      }
    }
  }
  const lines = readFileSync(out, "utf8").split("\n").filter(Boolean);
  const results = lines.map((line) => JSON.parse(line) as Result);
  console.log(`${tables(results)}\n\n### Targets\n\n${targetsTable(results)}`);
  console.log(`\n\`snowplan --help\`: ${help.toFixed(0)} ms`);
}

new Command("npm run bench --")
  .description("Measures stacks on the real engine against the mock. The whole matrix takes hours.")
  .addOption(listOf("--sizes <objects>", [10, 100, 1000, 10_000], atLeast(10)))
  .addOption(someOf("--layouts <names>", Object.keys(LAYOUTS)))
  .addOption(listOf("--latencies <ms>", [300, 0], atLeast(0)))
  .addOption(someOf("--scenarios <names>", SCENARIOS))
  .addOption(someOf("--contenders <names>", CONTENDERS))
  .option("--bulky", "give each stack a table of 1,000 columns and two queries of 1 MB")
  .option("--set <NAME=value>", "a variable of the engine, for all contenders; repeatable", withSetting)
  .option("--repeats <runs>", "of each scenario that changes nothing", atLeast(1), 1)
  .option("--out <file>", "gets each result as it comes, a line of JSON", "bench.jsonl")
  .option("--append", "keep the results in that file, and report them too")
  .action(bench)
  .parseAsync()
  .catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
