// Joins the plan with what only the engine and the state know: other providers' resources, and Pulumi's options.
import { inverted } from "../../provider/model/graphs";
import type { Problem } from "../../provider/model/problems";
import { reachable } from "../../provider/model/reachable";
import { emptyPlan } from "../../provider/model/steps";
import { desiredSpec, type Slice } from "../../provider/plan/member";
import type { Deployment } from "../../provider/pulumi/deployment";
import { digest, type Digests, digestsOf } from "../../provider/pulumi/review";
import type { Resource } from "../../provider/pulumi/roster";
import { workIn } from "../report/work";
import {
  type EngineResource,
  isBookkeeping,
  ourKind,
  pulumiName,
  type SavedResource,
  type Stack,
} from "../stack";
import { refuseStillNeeded, refuseWithoutNew } from "./left-out";
import type { EngineStep } from "./preview";
import type { PlannedChange } from "./report";
import type { Selection } from "./selection";

export interface DigestedChange extends PlannedChange {
  digests: Digests;
}

const ENGINE_ACTIONS: Record<string, PlannedChange["action"]> = {
  create: "create",
  update: "update",
  replace: "replace",
  import: "adopt",
  "import-replacement": "replace",
};

const REMOVING_OPS = ["delete", "discard"];

/** All that goes into the list of changes. */
export interface Sources {
  deployment: Deployment;
  steps: readonly EngineStep[];
  stack: Stack;
  selection: Selection;
  key: string;
}

type Options = Pick<EngineResource, "urn" | "protect" | "retainOnDelete">;

/** Options that the engine saves without calling it an update. */
function editedOptions(before: Options | undefined, after: Options | undefined): PlannedChange["properties"] {
  if (!before || !after) return [];
  return (["urn", "protect", "retainOnDelete"] as const)
    .map((property) => ({ property, from: before[property] ?? false, to: after[property] ?? false }))
    .filter(({ from, to }) => from !== to);
}

function protection({ protect, retainOnDelete, state }: SavedResource): Problem[] {
  if (!protect) return [];
  const remedy = retainOnDelete
    ? "first deploy it with protect: false. With retainOnDelete, its object then stays in the account."
    : state?.kind.holdsData?.(state.spec)
      ? "first deploy it with allowDataLoss: true. To tear down a throwaway stack, run `snowplan destroy --allow-data-loss`."
      : "first deploy it with protect: false.";
  return [{ code: "protected", message: `Pulumi protects it from removal. If that is meant, ${remedy}` }];
}

function withoutSql(
  { urn, type, dependencies = [] }: EngineResource,
  action: PlannedChange["action"],
): DigestedChange {
  const nothing = { ...workIn(emptyPlan("none")), unknown: [], digests: { inputs: "", statements: [] } };
  return {
    urn,
    action,
    kind: type,
    name: pulumiName(urn),
    otherProvider: true,
    dependsOn: dependencies,
    ...nothing,
  };
}

function ourChange(slice: Slice, { deployment, key }: Sources): DigestedChange {
  const record = deployment.script.recordOf(slice);
  const { urn, kind, name, unknown, after, condition } = record;
  const action = record.action === "none" ? "update" : record.action;
  const digests = digestsOf(key, desiredSpec(slice.member), slice);
  return {
    urn,
    action,
    kind,
    name,
    otherProvider: false,
    dependsOn: after,
    ...workIn(record),
    unknown,
    condition,
    digests,
  };
}

function ourUpdates(sources: Sources, saved: ReadonlyMap<string, SavedResource>): DigestedChange[] {
  const registered = new Map(sources.steps.map(({ urn, newState }) => [urn, newState]));
  return sources.deployment.allSlices.flatMap((slice) => {
    const {
      urn,
      savedUrn = urn,
      application,
      declared,
      isLeftAlone,
      saved: state,
    } = slice.member as Resource;
    if (isLeftAlone || (!declared && state)) return [];
    const before = saved.get(savedUrn);
    const retainOnDelete =
      application?.removal === "unsure" ? before?.retainOnDelete : application?.removal === "retain";
    const options = editedOptions(
      before,
      registered.get(urn) ?? { urn, protect: application?.protect, retainOnDelete },
    );
    if (!slice.changesState && slice.steps.length + options.length === 0) return [];
    const change = ourChange(slice, sources);
    return { ...change, properties: [...change.properties, ...options] };
  });
}

function ourRemovals(
  sources: Sources,
  saved: ReadonlyMap<string, SavedResource>,
  removed: ReadonlySet<string>,
): DigestedChange[] {
  const { deployment, selection } = sources;
  return deployment.allSlices.flatMap((slice) => {
    const resource = slice.member as Resource;
    const before = saved.get(resource.urn);
    if (resource.declared || !before?.state || !selection.isSelected(resource)) return [];
    const { retainOnDelete, deletedWith = "", state } = before;
    const isSpared = retainOnDelete === true || removed.has(deletedWith);
    const planned = ourChange(isSpared ? { ...slice, ...emptyPlan("delete") } : slice, sources);
    // The remedy for a loss of data lifts the protection too.
    const isCovered =
      state.kind.holdsData?.(state.spec) && planned.refusals.some(({ code }) => code === "data-loss");
    const refusals = [
      ...planned.refusals,
      ...(isCovered || selection.allowsDataLoss(resource) ? [] : protection(before)),
    ];
    const change = {
      ...planned,
      action: retainOnDelete ? ("forget" as const) : ("delete" as const),
      dependsOn: before.dependencies ?? [],
    };
    if (!change.condition) return { ...change, refusals };
    return {
      ...change,
      refusals: [],
      warnings: [
        ...change.warnings,
        ...refusals.map(({ message }) => `Its delete would be refused. ${message}`),
      ],
    };
  });
}

function othersUpdates({ deployment, steps, stack, selection, key }: Sources): DigestedChange[] {
  const holding = new Set([
    ...deployment.roster.all.flatMap((it) => (selection.isSelected(it) && it.application?.components) || []),
    ...steps.flatMap(({ urn, newState }) =>
      newState && !ourKind(newState) && selection.selectsUrn(urn) ? selection.componentsAbove(urn) : [],
    ),
  ]);
  // The engine masks secret inputs, so the config that they may come from stands in.
  const config = Object.fromEntries(
    Object.entries(stack.config).filter(([name]) => !name.startsWith("snowflake:")),
  );
  return steps.flatMap(({ op, urn, oldState, newState, diffReasons = [] }) => {
    const options = editedOptions(oldState, newState);
    const action = op === "same" && options.length > 0 ? "update" : ENGINE_ACTIONS[op];
    if (!action || !newState || isBookkeeping(newState) || ourKind(newState)) return [];
    // What is selected cannot be made without the new components that it is inside.
    if (!selection.selectsUrn(urn) && !(action === "create" && holding.has(urn))) return [];
    const properties = [...diffReasons.toSorted().map((property) => ({ property })), ...options];
    return {
      ...withoutSql(newState, action),
      properties,
      digests: { inputs: digest(key, [newState.inputs, config]), statements: [] },
    };
  });
}

/** Found from the state, since the preview ends before the engine's deletes. */
export function removedResources({ steps, stack, deployment }: Sources): SavedResource[] {
  const kept = new Set([
    ...steps
      .filter(({ op }) => !REMOVING_OPS.includes(op))
      .flatMap(({ urn, oldState }) => [urn, oldState?.urn]),
    ...deployment.roster.all.flatMap(({ declared, savedUrn }) => (declared ? savedUrn : [])),
  ]);
  return stack.resources.filter((it) => !isBookkeeping(it) && (it.delete === true || !kept.has(it.urn)));
}

/** Each change depends on the nearest other changes, through whatever stays as it is. */
function withNearestDependencies(
  changes: readonly DigestedChange[],
  dependencies: ReadonlyMap<string, string[]>,
): DigestedChange[] {
  const changing = new Set(changes.map(({ urn }) => urn));
  const throughUnchanged = new Map([...dependencies].filter(([urn]) => !changing.has(urn)));
  return changes.map((change) => ({
    ...change,
    dependsOn: [...reachable(change.dependsOn, throughUnchanged)].filter((urn) => changing.has(urn)).sort(),
  }));
}

/** Our changes keep the plan's order. Those of other providers come before them, unless they stand on one of ours. */
export function listChanges(sources: Sources): DigestedChange[] {
  const { deployment, stack, steps, selection } = sources;
  const saved = new Map(stack.resources.map((it) => [it.urn, it]));
  const removed = removedResources(sources);
  const savedDependencies = new Map(stack.resources.map(({ urn, dependencies = [] }) => [urn, dependencies]));
  const newDependencies = new Map([
    ...steps.map(({ urn, newState }) => [urn, newState?.dependencies ?? []] as [string, string[]]),
    ...deployment.allSlices.map(
      ({ member, needs }) => [member.urn, needs.map(({ urn }) => urn)] as [string, string[]],
    ),
  ]);
  const split = (changes: DigestedChange[], dependencies: Map<string, string[]>): DigestedChange[][] => {
    const dependents = inverted([...dependencies.keys()], (urn) => dependencies.get(urn) ?? []);
    const onOurs = reachable(
      deployment.roster.all.map(({ urn }) => urn),
      dependents,
    );
    return [changes.filter(({ urn }) => !onOurs.has(urn)), changes.filter(({ urn }) => onOurs.has(urn))];
  };
  const othersRemovals = removed
    .filter((it) => !it.state && selection.selectsUrn(it.urn))
    .map((it) => ({
      ...withoutSql(it, it.retainOnDelete || it.external ? "forget" : "delete"),
      refusals: protection(it),
    }));
  const [first = [], onOurs = []] = split(othersUpdates(sources), newDependencies);
  const [last = [], beforeOurs = []] = split(othersRemovals.reverse(), savedDependencies);
  const updates = [...first, ...ourUpdates(sources, saved), ...onOurs];
  const removals = [
    ...beforeOurs,
    ...ourRemovals(sources, saved, new Set(removed.map(({ urn }) => urn))),
    ...last,
  ];
  refuseWithoutNew(updates, sources);
  refuseStillNeeded(removals, sources);
  return [
    ...withNearestDependencies(updates, newDependencies),
    ...withNearestDependencies(removals, savedDependencies),
  ];
}
