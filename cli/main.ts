#!/usr/bin/env node
// Only the options live here. Each subcommand loads its code when it runs, so that help is quick.
import { Command, InvalidArgumentError, Option } from "commander";
import { HAZARD_TYPES } from "../provider/model/steps";
import { exitOnInterrupt } from "./interrupts";
import { stopEngines } from "./pulumi";
import { fail } from "./terminal";

const STACK = ["-s, --stack <name>", "the Pulumi stack; by default the selected one"] as const;
const FORMATS = ["text", "markdown", "json", "sql"];

function oneOf(choices: readonly string[], typed: string): string {
  const choice = typed.trim().toLowerCase().replace(/[_ ]/g, "-");
  if (choices.includes(choice)) return choice;
  throw new InvalidArgumentError(`Choose from ${choices.join(", ")}.`);
}

function repeated(name: string, earlier: string[] = []): string[] {
  return [...earlier, name];
}

function formatOption(formats = FORMATS): Option {
  return new Option("--format <format>", formats.join(", "))
    .default("text")
    .argParser((typed) => oneOf(formats, typed));
}

function wholeNumber(most: number, least = 0): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

const program = new Command("snowplan")
  .description("Plans, drift and cost for a Pulumi stack that uses pulumi-snowplan.")
  .version((require("pulumi-snowplan/package.json") as { version: string }).version)
  .option("-C, --cwd <folder>", "run as if started in this folder")
  .hook("preAction", (root) => {
    const { cwd } = root.opts<{ cwd?: string }>();
    if (cwd) process.chdir(cwd);
    exitOnInterrupt(stopEngines);
  });

program
  .command("plan")
  .summary("show every change with its SQL, hazards and cost")
  .description(
    "Compares the program with the account, and shows every change with its SQL, hazards and cost. It changes nothing.",
  )
  .option(...STACK)
  .option("--destroy", "show the teardown of the stack")
  .option(
    "-t, --target <name>",
    "plan only this resource: a Pulumi name, a URN or a full name in Snowflake, with * for any text (repeatable)",
    repeated,
  )
  .option("--exclude <name>", "leave this resource out (repeatable)", repeated)
  .option(
    "--allow-data-loss <name>",
    "as allowDataLoss on this resource, for this plan alone (repeatable)",
    repeated,
  )
  .addOption(formatOption())
  .option(
    "--fail-on <hazard>",
    `fail if the plan has one of these (repeat, or use commas): ${HAZARD_TYPES.join(", ")}`,
    (typed, earlier: string[] = []) => [...earlier, ...typed.split(",").map((it) => oneOf(HAZARD_TYPES, it))],
  )
  .option("--out <file>", "save the plan, for `snowplan apply`")
  .addHelpText("after", "\nExit code: 0 for no change, 2 for changes, 1 for an error or a refusal.")
  .action((options) => (require("./plan/command") as typeof import("./plan/command")).plan(options));

program
  .command("apply")
  .summary("run a saved plan, and nothing else")
  .description(
    "Runs a plan saved by `snowplan plan --out`. It refuses before any DDL if the program or the account has moved since.",
  )
  .argument("<file>", "the saved plan")
  .option("-s, --stack <name>", "refuse a plan for any other stack")
  .action((file, options) => (require("./plan/apply") as typeof import("./plan/apply")).apply(file, options));

program
  .command("drift")
  .summary("compare what was deployed with what is live")
  .description(
    "Compares what was last deployed with what is live, and shows the SQL that repairs it. It changes nothing, and does not run the program.",
  )
  .option(STACK[0], `${STACK[1]} (repeatable)`, repeated)
  .addOption(
    new Option("--all-stacks", "every stack of the project in one organization, in one table").conflicts(
      "stack",
    ),
  )
  .addOption(formatOption())
  .addHelpText("after", "\nExit code: 0 for no drift, 2 for drift, 1 for an error.")
  .action((options) => (require("./drift/command") as typeof import("./drift/command")).drift(options));

program
  .command("import")
  .summary("write a program for objects that exist")
  .description(
    "Reads the chosen objects and writes a TypeScript program that takes them over without any DDL. " +
      "It changes nothing, and lists what the program does not express.",
  )
  .option("--database <names...>", "databases, with all their schemas")
  .option("--schema <names...>", "schemas, as DATABASE.SCHEMA, with all they hold")
  .option("--warehouse <names...>", "warehouses, with their attached tables and fallback")
  .option("--role <names...>", "roles, with their grants")
  .option("--resource-monitor <names...>", "resource monitors")
  .option("--integration <names...>", "email notification integrations")
  .option("--replication-group <names...>", "replication groups")
  .option("--all", "everything that the role sees, except what Snowflake or a share provides")
  .option("--policies", "also read the policies on tables and views, which runs a warehouse")
  .option("-o, --out <file>", "write to this file instead of stdout")
  .option("--force", "overwrite that file")
  .option("-s, --stack <name>", "connect as this stack does, instead of by the environment alone")
  .action((options) => (require("./import") as typeof import("./import")).run(options));

program
  .command("advise")
  .summary("propose edits from the usage history")
  .description(
    "Needs a standard warehouse, and uses credits. Reads the usage history and proposes edits to the program, each with its evidence. It changes nothing.",
  )
  .option(...STACK)
  .option("--warehouse <name>", "runs the queries; by default the connection's")
  .option("--days <number>", "how much history to read", wholeNumber(365, 1), 7)
  .addOption(formatOption(FORMATS.filter((format) => format !== "sql")))
  .addHelpText("after", "\nExit code: 0 for no edit, 2 for edits, 1 for an error.")
  .action((options) => (require("./advise/command") as typeof import("./advise/command")).advise(options));

program
  .command("destroy")
  .summary("tear down a stack")
  .description("Shows the teardown of a stack, asks, and runs it.")
  .option(...STACK)
  .option("--allow-data-loss", "also drop protected and filled tables")
  .option("-y, --yes", "do not ask")
  .action((options) => (require("./plan/destroy") as typeof import("./plan/destroy")).destroy(options));

program
  .command("probe")
  .summary("try this package's guesses about Snowflake on your account")
  .description(
    "Tries this package's guesses about Snowflake in a scratch database, for under one credit, and says what each result means for you. " +
      "It shows what it will make and cost, asks first, and cleans up. Outside a Pulumi project, it connects by the environment or a profile.",
  )
  .option(STACK[0], "connect as this stack does; in a project, by default the selected one")
  .option("--interactive", "also start an interactive warehouse, which bills a full hour (0.6 credits)")
  .option("-o, --out <file>", "where to save the report, for the mock", "snowplan-probe.json")
  .option("-y, --yes", "do not ask")
  .addHelpText("after", "\nExit code: 0 if all that were tried hold, 2 if some differ, 1 for an error.")
  .action((options) => (require("./probe/command") as typeof import("./probe/command")).probe(options));

program
  .command("mock")
  .summary("serve a mock of the Snowflake API")
  .description("Serves a mock of the Snowflake API on loopback, and prints the variables that point at it.")
  .option("--port <number>", "by default a free one", wholeNumber(65_535))
  .option("--catalog <file>", "keep the account's objects in this file between runs")
  .option("--probe-report <file>", "behave like the account on which `snowplan probe` wrote this")
  .option("--latency <ms>", "added to every login and statement", wholeNumber(60_000))
  .action((options) => (require("./mock") as typeof import("./mock")).serveMock(options));

// A reader such as `head` may stop early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || fail(error));
// Cleaning up goes on after the terminal has closed.
process.stderr.on("error", () => undefined);

program.parseAsync().catch(async (error: unknown) => {
  fail(error);
  // The driver would go on posting a statement that got no answer, for many minutes.
  await Promise.all([process.stdout, process.stderr].map((it) => new Promise((done) => it.write("", done))));
  process.exit();
});
