import { print } from "../report/print";
import { isSameStack, shownName } from "../stack";
import { ask, say } from "../terminal";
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
  const answer = await ask(`To destroy all this, type the stack's name (${shownName(stack)}): `);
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
