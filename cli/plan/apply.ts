import { runPulumi } from "../pulumi";
import { count } from "../report/words";
import { withScratchFile } from "../scratch";
import { isSameStack, shownName } from "../stack";
import { messageOf, say } from "../terminal";
import { failIfRefused } from "./command";
import { departure, type PlanFile, readPlanFile, toPlanFile } from "./file";
import { decryptKey } from "./key";
import { makePlan } from "./make";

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
  const made = await makePlan({ stack, destroy, key });
  const now = toPlanFile(made, reviewed.key);
  const difference = departure(reviewed, now);
  if (difference) throw new Error(`The plan is out of date: ${difference}. Nothing was changed; plan again.`);
  failIfRefused(made.report);

  // The account can still move during the run, so the provider checks each resource's statements once more.
  const allowed = now.changes.flatMap(({ digests }) => digests.statements).join("\n");
  const { succeeded } = await withScratchFile(allowed, (file) =>
    runPulumi([destroy ? "destroy" : "up", "--yes", "--skip-preview", "--refresh=false"], {
      stack,
      live: true,
      env: { SNOWPLAN_READ_LIVE: "true", SNOWPLAN_PLAN_KEY: key, SNOWPLAN_REVIEWED_FILE: file },
    }),
  );
  if (!succeeded)
    throw new Error("The run stopped partway, for the cause above. A new plan shows what is left.");
  say(`Applied ${count(now.changes.length, "change")} to ${shownName(stack)}.`);
}
