// On a self-managed backend the engine writes the whole state twice for each change, which is most of a large run.
// It may write it just once, at the end, if the state already holds a journal from which a killed run can be finished.
import type { Deployment } from "../../provider/pulumi/deployment";
import { type Journal, JOURNAL_OUTPUT, writeJournal } from "../../provider/pulumi/journal";
import { JOURNAL, PROVIDER_STUB, TYPE_PREFIX } from "../../provider/pulumi/state";
import { pulumiJson, pulumiText } from "../pulumi";
import { asSecret, type EngineResource, type Exported, isJournal, isSelfManaged, ourKind } from "../stack";
import type { MadePlan } from "./make";

/** Saving the journal takes about as long as this many changes do, whatever the size of the state. */
const FEWEST_CHANGES = 20;
/** Changes times resources. Below this, all the saves together take only a few seconds. */
const LEAST_WORK = 40_000;

function isWanted({ report, stack }: MadePlan): boolean {
  const wish = process.env.PULUMI_SKIP_CHECKPOINTS?.trim();
  if (wish) return /^(1|true)$/i.test(wish);
  const changes = report.changes.length;
  return changes >= FEWEST_CHANGES && changes * Math.max(changes, stack.resources.length) >= LEAST_WORK;
}

/** The engine's options as they are in this state, which is what a killed run leaves. */
function removalsIn(resources: readonly EngineResource[]): Journal["removals"] {
  const spared = resources.filter((it) => ourKind(it) && (it.retainOnDelete || it.deletedWith));
  return Object.fromEntries(spared.map((it) => [it.urn, it.retainOnDelete ? "retain" : "unsure"]));
}

/** As the engine saves the gate's first read. In an empty state it has no provider, and the engine adds the default one. */
function asResource(journal: Journal, { urn, provider }: { urn: string; provider?: string }): EngineResource {
  const [stack, project] = urn.split("::");
  const type = TYPE_PREFIX + JOURNAL;
  const inputs = { __provider: PROVIDER_STUB };
  return {
    urn: [stack, project, type, "snowplan-start"].join("::"),
    type,
    id: JOURNAL,
    custom: true,
    external: true,
    provider,
    inputs,
    outputs: { ...inputs, [JOURNAL_OUTPUT]: asSecret(writeJournal(journal)[JOURNAL_OUTPUT]) },
  };
}

/**
 * Writes the journal of the whole plan into the state, and lifts `protect` from `unprotected` in the same write.
 * Returns false, with nothing written, if the run should save each step.
 */
export async function saveJournalAhead(
  made: MadePlan,
  { roster, allSlices }: Deployment,
  unprotected: ReadonlySet<string>,
): Promise<boolean> {
  const { stack, report, isAllOurs } = made;
  const [change] = report.changes;
  if (!change || !isAllOurs || !isSelfManaged(stack.name) || !isWanted(made)) return false;
  await roster.intend(allSlices);
  // Exported again: the plan's copy has its secrets in the clear, and may have waited long for a confirmation.
  const exported = await pulumiJson<Exported>(["stack", "export"], { stack: stack.name });
  const {
    resources = [],
    pending_operations: pending = [],
    manifest,
    secrets_providers,
  } = exported.deployment ?? {};
  // An import forgets pending operations, which are all that is known of another provider's interrupted create.
  const losesPending = pending.some(({ resource }) => !resource.type.startsWith(TYPE_PREFIX));
  if (losesPending || manifest?.time !== stack.savedAt || !secrets_providers) return false;

  const kept = resources
    .filter((it) => !isJournal(it))
    .map((it) => (unprotected.has(it.urn) ? { ...it, protect: false } : it));
  // A refresh must come to the journal before our resources.
  const position = kept.findIndex(ourKind);
  const journal = { ...roster.nextJournal(), removals: removalsIn(resources) };
  kept.splice(position < 0 ? kept.length : position, 0, asResource(journal, kept[position] ?? change));
  const input = JSON.stringify({ ...exported, deployment: { ...exported.deployment, resources: kept } });
  await pulumiText(["stack", "import"], { stack: stack.name, input });
  return true;
}
