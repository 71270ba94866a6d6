#!/usr/bin/env node
// Only the options live here. Each subcommand loads its code when it runs, so that help is quick.
import { Command, InvalidArgumentError } from "commander";
import { fail } from "./terminal";

export function wholeNumber(most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from 0 to ${most}.`);
  };
}

const program = new Command("snowplan")
  .description("Plans, drift and cost for a Pulumi stack that uses pulumi-snowplan.")
  .version((require("pulumi-snowplan/package.json") as { version: string }).version)
  .option("-C, --cwd <folder>", "run as if started in this folder")
  .hook("preAction", (root) => {
    const { cwd } = root.opts<{ cwd?: string }>();
    if (cwd) process.chdir(cwd);
  });

// A subcommand loads lazily: .action((options) => (require("./x") as typeof import("./x")).run(options))

program.parseAsync().catch(fail);
