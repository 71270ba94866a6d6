// Has the engine carry out a plan, and nothing else.
import { listen } from "../../provider/pulumi/channel";
import type { Lifecycle } from "../../provider/pulumi/lifecycle";
import { pulumiText, runPulumi } from "../pulumi";
import { withScratchFile } from "../scratch";
import { say } from "../terminal";
import { saveJournalAhead } from "./journal-ahead";
import type { MadePlan } from "./make";

/** Few enough for any system's limit on a command line. */
const URNS_A_CALL = 100;

async function unprotect(urns: readonly string[], stack: string): Promise<void> {
  for (let start = 0; start < urns.length; start += URNS_A_CALL)
    await pulumiText(["state", "unprotect", "--yes", ...urns.slice(start, start + URNS_A_CALL)], { stack });
}

/** The provider plans once more as it goes, since the account can still move, and stops at what was not reviewed. */
function update(made: MadePlan, env: NodeJS.ProcessEnv): Promise<{ succeeded: boolean }> {
  return withScratchFile(JSON.stringify(made.reviewed), (file) =>
    runPulumi(["up", "--yes", "--skip-preview", "--refresh=false", ...made.engineFlags], {
      stack: made.stack.name,
      live: true,
      env: { ...env, SNOWPLAN_READ_LIVE: "true", SNOWPLAN_PLAN_KEY: made.key, SNOWPLAN_REVIEWED_FILE: file },
    }),
  );
}

/** A destroy runs no program, so the provider would see one resource at a time. It passes each delete on to this plan. */
async function tearDown(
  made: MadePlan,
  env: NodeJS.ProcessEnv,
  lifecycle: Lifecycle,
): Promise<{ succeeded: boolean }> {
  const { deployment } = lifecycle;
  deployment.isPreview = false;
  deployment.review.holdTo(made.reviewed, made.key);
  const listener = await listen({ delete: lifecycle.delete.bind(lifecycle) });
  const args = ["destroy", "--yes", "--skip-preview", "--refresh=false", ...made.engineFlags];
  return runPulumi(args, {
    stack: made.stack.name,
    live: true,
    env: { ...env, SNOWPLAN_PLANNER: listener.address },
  }).finally(listener.close);
}

export async function execute(made: MadePlan, lifecycle: Lifecycle): Promise<void> {
  // Without any target, the engine would take everything.
  if (made.report.changes.length === 0 && made.choices.target.length > 0) return;
  const { toUnprotect } = made;
  const hasJournal = await saveJournalAhead(made, lifecycle.deployment, new Set(toUnprotect));
  if (hasJournal)
    say(
      "The state is saved once, at the end. If this run is killed, `pulumi cancel` and `pulumi up` recover it.",
    );
  else await unprotect(toUnprotect, made.stack.name);
  const env = { PULUMI_SKIP_CHECKPOINTS: String(hasJournal) };
  const { succeeded } = await (made.report.destroy ? tearDown(made, env, lifecycle) : update(made, env));
  if (succeeded) return;
  const protection =
    toUnprotect.length > 0 ? " What was to be deleted stays unprotected until the next pulumi up." : "";
  throw new Error(
    `The run stopped partway, for the cause above. A new plan shows what is left.${protection}`,
  );
}
