import pLimit from "p-limit";
import type { State } from "../../provider/pulumi/state";
import { withRun } from "../open-run";
import { type Format, print } from "../report/print";
import { readStack, shownName, type Stack, stackNames, statesIn } from "../stack";
import { messageOf, withProgress } from "../terminal";
import { findDrift, type StackDrift } from "./find";
import { lostInRefreshes } from "./refreshed";
import { driftView } from "./view";

const STACKS_AT_ONCE = 4;

export interface DriftOptions {
  stack?: string[];
  allStacks?: boolean;
  format: Format;
}

async function checkStack(stack: Stack, everyState: readonly State[]): Promise<StackDrift> {
  const [found, lost] = await Promise.all([
    withRun(stack.config, (run) => findDrift(stack, run, everyState)),
    lostInRefreshes(stack),
  ]);
  return { ...found, findings: [...lost, ...found.findings] };
}

async function checkStacks(
  names: (string | undefined)[],
  update: (detail: string) => void,
): Promise<StackDrift[]> {
  // Of several stacks, one that fails must not hide the others.
  const failure = (stack: string | undefined, error: unknown): StackDrift => {
    if (stack === undefined || names.length === 1) throw error;
    return { stack: shownName(stack), checked: 0, findings: [], warnings: [], error: messageOf(error) };
  };
  const limit = pLimit(STACKS_AT_ONCE);
  update("reading the state");
  const asked = await Promise.all(
    names.map((name) => limit(() => readStack(name)).catch((error: unknown) => failure(name, error))),
  );
  // `--stack prod --stack acme/prod` may be one stack.
  const read = [...new Map(asked.map((it) => ["resources" in it ? it.name : it, it])).values()];
  const states = read.flatMap((stack) => ("resources" in stack ? statesIn(stack) : []));
  const check = (stack: Stack): Promise<StackDrift> =>
    limit(() => checkStack(stack, states)).catch((error: unknown) => failure(stack.name, error));
  update(`comparing ${states.length} resources with the account`);
  return Promise.all(read.map(async (stack) => ("resources" in stack ? check(stack) : stack)));
}

export async function drift({ stack, allStacks, format }: DriftOptions): Promise<void> {
  const names = allStacks ? await stackNames() : [...new Set(stack ?? [undefined])];
  if (names.length === 0) throw new Error("This project has no stacks.");
  const stacks = await withProgress("Looking for drift", (update) => checkStacks(names, update));
  print(format, { stacks }, driftView(stacks));
  const failed = stacks.find(({ error }) => error);
  if (failed) throw new Error(`The stack ${failed.stack} could not be checked: ${failed.error}`);
  process.exitCode = stacks.some(({ findings }) => findings.length > 0) ? 2 : 0;
}
