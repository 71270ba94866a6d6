// How a selection reaches the engine, and the selections that it would reject only partway through the run.
import { reachable } from "../../provider/model/reachable";
import { isBookkeeping, pulumiName } from "../stack";
import type { Sources } from "./changes";
import type { PlannedChange } from "./report";

function refuse(change: PlannedChange, reason: string): void {
  change.refusals = [...change.refusals, { code: "left-out", message: `${reason} Select that one too.` }];
}

/** Nothing can stand on a resource that is new and is left out. Between two of ours, the planner has seen to that. */
export function refuseWithoutNew(
  updates: readonly PlannedChange[],
  { deployment: { roster }, steps }: Sources,
): void {
  const listed = new Set(updates.map(({ urn }) => urn));
  const registered = new Map(steps.map((step) => [step.urn, step]));
  const isMissing = (urn: string): boolean => {
    const { op, newState } = registered.get(urn) ?? {};
    return op === "create" && newState !== undefined && !isBookkeeping(newState) && !listed.has(urn);
  };
  for (const change of updates) {
    const { dependencies = [], parent = "", provider = "" } = registered.get(change.urn)?.newState ?? {};
    // A reference to a provider is its URN and then its id.
    const needs = [...dependencies, parent, provider.slice(0, provider.lastIndexOf("::"))];
    const missing = [...needs, ...(roster.get(change.urn)?.declared?.dependsOn ?? [])].find(
      (urn) => isMissing(urn) && (change.otherProvider || !roster.get(urn)),
    );
    if (missing) refuse(change, `It needs ${pulumiName(missing)}, which is new and is left out.`);
  }
}

/** A resource cannot be deleted while one that depends on it stays. */
export function refuseStillNeeded(
  removals: readonly PlannedChange[],
  { deployment, stack, selection }: Sources,
): void {
  const going = new Map(removals.map((change) => [change.urn, change]));
  for (const saved of stack.resources) {
    const { urn, parent = "", dependencies = [] } = saved;
    const resource = deployment.roster.get(urn);
    if (going.has(urn) || isBookkeeping(saved)) continue;
    if (resource ? selection.isSelected(resource) : selection.selectsUrn(urn)) continue;
    for (const change of [parent, ...dependencies].flatMap((it) => going.get(it) ?? [])) {
      if (change.refusals.every(({ code }) => code !== "left-out"))
        refuse(change, `${pulumiName(urn)} depends on it and is left out.`);
    }
  }
}

/** The engine's flags for a selection. `leftOut` has the URNs that it leaves out, and `removed` all that the program no longer has. */
export function selectionFlags(
  changes: readonly PlannedChange[],
  { stack, selection }: Sources,
  leftOut: readonly string[],
  removed: ReadonlySet<string>,
): string[] {
  if (leftOut.length === 0) return [];
  const standsOn = new Map(
    stack.resources.map(({ urn, parent, dependencies = [] }) => [urn, [...dependencies, parent ?? ""]]),
  );
  const going = new Set(changes.flatMap(({ urn }) => (removed.has(urn) ? urn : [])));
  const isLeftOut = new Set(leftOut);
  // The engine deletes nothing that a resource still depends on in the state, so those that let go of it are targets too.
  const lettingGo = [...standsOn].flatMap(([urn, below]) =>
    !isLeftOut.has(urn) && below.some((it) => going.has(it)) ? urn : [],
  );
  const targets = new Set([...changes.map(({ urn }) => urn), ...lettingGo]);
  // With --target it insists on deleting whatever is removed and stood on a target, however indirectly.
  const underRemoved = reachable(
    leftOut.filter((urn) => removed.has(urn)),
    standsOn,
  );
  const canTarget = ![...targets].some((urn) => underRemoved.has(urn));
  // With --exclude it silently keeps whatever an excluded resource stood on.
  const underLeftOut = reachable(leftOut, standsOn);
  const kept = changes.find(({ urn }) => going.has(urn) && underLeftOut.has(urn));
  if (kept && !canTarget && changes.every(({ refusals }) => refusals.length === 0)) {
    const message =
      "Pulumi cannot delete it while other deletes are left out. Select all the deletes, or none.";
    kept.refusals = [{ code: "left-out", message }];
  }
  return kept || (canTarget && selection.choices.target.length > 0)
    ? [...targets].map((urn) => `--target=${urn}`)
    : leftOut.map((urn) => `--exclude=${urn}`);
}
