import { createInterface } from "node:readline/promises";
import { pulumiText, runPulumi } from "../pulumi";
import { print } from "../report/print";
import { isSameStack, shownName } from "../stack";
import { say } from "../terminal";
import { failIfRefused } from "./command";
import { makePlan } from "./make";
import { planView } from "./view";

/** Few enough for any system's limit on a command line. */
const URNS_A_CALL = 100;

export interface DestroyOptions {
  stack?: string;
  allowDataLoss?: boolean;
  yes?: boolean;
}

async function confirm(stack: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Error("There is no terminal to confirm on. Pass --yes to go ahead.");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once("close", () => resolve(""));
    terminal
      .question(`To destroy all this, type the stack's name (${shownName(stack)}): `)
      .then(resolve, () => resolve(""));
  });
  terminal.close();
  if (!isSameStack(answer, stack)) throw new Error("Not confirmed. Nothing was changed.");
}

export async function destroy(options: DestroyOptions): Promise<void> {
  const { allowDataLoss = false, yes = false } = options;
  const made = await makePlan({ stack: options.stack, destroy: true, allowDataLoss });
  const { name: stack, resources } = made.stack;
  print("text", made.report, planView(made.report));
  failIfRefused(made.report);
  if (resources.length === 0) return;
  if (!yes) await confirm(stack);

  // Without --allow-data-loss, a protected resource was refused above.
  const urns = resources.filter(({ state, protect }) => state && protect).map(({ urn }) => urn);
  for (let start = 0; start < urns.length; start += URNS_A_CALL)
    await pulumiText(["state", "unprotect", "--yes", ...urns.slice(start, start + URNS_A_CALL)], { stack });
  const env = allowDataLoss ? { SNOWPLAN_ALLOW_DATA_LOSS: "true" } : {};
  const { succeeded } = await runPulumi(["destroy", "--yes", "--skip-preview"], { stack, env, live: true });
  if (succeeded) return say(`Destroyed ${shownName(stack)}.`);
  const protection = urns.length > 0 ? " What is left stays unprotected until the next pulumi up." : "";
  throw new Error(`The destroy stopped partway, for the cause above.${protection}`);
}
