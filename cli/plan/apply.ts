import { count } from "../report/words";
import { isSameStack, shownName } from "../stack";
import { messageOf, say } from "../terminal";
import { failIfRefused } from "./command";
import { departure, type PlanFile, readPlanFile, toPlanFile } from "./file";
import { decryptKey } from "./key";
import { execute } from "./execute";
import { withPlan } from "./make";

async function keyOf({ key, stack }: PlanFile): Promise<string> {
  if ("plain" in key) return key.plain;
  return decryptKey(key.encrypted, stack).catch((error: unknown) => {
    throw new Error(`The stack ${stack} cannot decrypt the plan's key: ${messageOf(error)}`);
  });
}

export async function apply(path: string, options: { stack?: string }): Promise<void> {
  const reviewed = await readPlanFile(path);
  const { stack, destroy } = reviewed;
  if (options.stack !== undefined && !isSameStack(options.stack, stack))
    throw new Error(`${path} is a plan for the stack ${stack}, not ${options.stack}. Nothing was changed.`);
  const key = await keyOf(reviewed);
  await withPlan({ stack, destroy, key, choices: reviewed.choices }, async (made, lifecycle) => {
    const difference = departure(reviewed, toPlanFile(made, reviewed.key));
    if (difference)
      throw new Error(`The plan is out of date: ${difference}. Nothing was changed; plan again.`);
    failIfRefused(made.report);
    await execute(made, lifecycle);
  });
  say(`Applied ${count(reviewed.changes.length, "change")} to ${shownName(stack)}.`);
}
