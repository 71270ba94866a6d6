// The provider's planner, run in this process on a stack's exported state.
import type { ReportOptions } from "../provider/pulumi/deployment";
import { Lifecycle } from "../provider/pulumi/lifecycle";
import type { Run } from "../provider/pulumi/run";
import { TYPE_PREFIX } from "../provider/pulumi/state";
import type { Stack } from "./stack";

const EVERYTHING: ReportOptions = { isSelected: () => true, allowsDataLoss: () => false };

/** The commands print reports of their own. */
const SILENT = { script: async (): Promise<void> => undefined, note: async (): Promise<void> => undefined };

export async function openPlanner(stack: Stack, run: Run, options = EVERYTHING): Promise<Lifecycle> {
  const lifecycle = new Lifecycle(run, SILENT, options);
  const ours = stack.resources.filter(
    ({ type, delete: isReplaced }) => type.startsWith(TYPE_PREFIX) && !isReplaced,
  );
  const saved = Object.fromEntries(ours.map(({ urn, outputs = {} }) => [urn, outputs]));
  await lifecycle.deployment.open({ saved, isPreview: true });
  // Unlike a program, an export shows the options that spare a resource its delete.
  for (const { urn, retainOnDelete } of ours) {
    const resource = lifecycle.deployment.roster.get(urn);
    if (resource) resource.removal = retainOnDelete ? "retain" : undefined;
  }
  return lifecycle;
}

/** Planning goes on past an error, which no report can show. */
export function failOnError({ deployment }: Lifecycle): void {
  const failed = deployment.allSlices.find(({ error }) => error !== undefined);
  if (failed) throw new Error(deployment.script.refusalsOf(failed).join("\n"));
}
