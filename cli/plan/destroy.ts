import { createInterface } from "node:readline/promises";
import { print } from "../report/print";
import { isSameStack, shownName } from "../stack";
import { say } from "../terminal";
import { failIfRefused } from "./command";
import { execute } from "./execute";
import { withPlan } from "./make";
import { NO_CHOICES } from "./selection";
import { planView } from "./view";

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

export async function destroy({ stack, allowDataLoss = false, yes = false }: DestroyOptions): Promise<void> {
  const choices = { ...NO_CHOICES, allowDataLoss: allowDataLoss ? ["*"] : [] };
  await withPlan({ stack, destroy: true, choices }, async (made, lifecycle) => {
    const { name, resources } = made.stack;
    print("text", made.report, planView(made.report));
    failIfRefused(made.report);
    if (resources.length === 0) return;
    if (!yes) await confirm(name);
    await execute(made, lifecycle);
    say(`Destroyed ${shownName(name)}.`);
  });
}
