// Joins the engine's steps, the provider's plans and the saved state into one ordered list of changes.
import { isDeepStrictEqual } from "node:util";
import { fullName, idOf } from "../../provider/model/kind";
import { planDelete } from "../../provider/plan/planner";
import type { Problem } from "../../provider/model/problems";
import { emptyPlan } from "../../provider/model/steps";
import type { PlanRecord } from "../../provider/pulumi/reporter";
import { digest, type Digests, digestsOf } from "../../provider/pulumi/review";
import type { Run } from "../../provider/pulumi/run";
import { workIn } from "../report/work";
import {
  type EngineResource,
  ourKind,
  planMasked,
  pulumiName,
  type SavedResource,
  type Stack,
} from "../stack";
import type { EngineStep, Preview } from "./preview";
import type { PlannedChange } from "./report";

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

/** The stack itself and default providers come and go with the rest. */
function isBookkeeping({ type, urn }: EngineResource): boolean {
  return (
    type === "pulumi:pulumi:Stack" ||
    (type.startsWith("pulumi:providers:") && /^default(_|$)/.test(pulumiName(urn)))
  );
}

function changeOf(resource: EngineResource, action: PlannedChange["action"]): DigestedChange {
  const { urn, type, dependencies = [] } = resource;
  const kind = ourKind(resource);
  return {
    urn,
    action,
    kind: kind ?? type,
    name: pulumiName(urn),
    otherProvider: kind === undefined,
    dependsOn: dependencies,
    ...workIn(emptyPlan("none")),
    unknown: [],
    digests: { inputs: "", statements: [] },
  };
}

/** Options that the engine saves without calling it an update. */
function editedOptions({ oldState, newState }: EngineStep): PlannedChange["properties"] {
  if (!oldState || !newState) return [];
  return (["urn", "protect", "retainOnDelete"] as const)
    .map((property) => ({ property, from: oldState[property] ?? false, to: newState[property] ?? false }))
    .filter(({ from, to }) => !isDeepStrictEqual(from, to));
}

function plannedByProvider(change: DigestedChange, record: PlanRecord): DigestedChange {
  const { name, unknown, digests = change.digests } = record;
  const action = change.action === "replace" || record.action === "none" ? change.action : record.action;
  const work = workIn(record);
  return {
    ...change,
    ...work,
    properties: [...work.properties, ...change.properties],
    action,
    name,
    unknown,
    digests,
  };
}

/** What the program creates or changes. */
export function declaredChanges({ steps, records }: Preview, stack: Stack, key: string): DigestedChange[] {
  const recordOf = new Map(records.map((record) => [record.urn, record]));
  // The engine masks secret inputs, so for another provider the config that they may come from stands in.
  const config = Object.entries(stack.config).filter(([name]) => !name.startsWith("snowflake:"));
  return steps.flatMap((step) => {
    const { op, urn, oldState, newState, diffReasons = [] } = step;
    const options = editedOptions(step);
    const action = op === "same" && options.length > 0 ? "update" : ENGINE_ACTIONS[op];
    if (!action || !newState || isBookkeeping(newState)) return [];
    const change = { ...changeOf(newState, action), properties: options };
    const record = recordOf.get(urn);
    if (record) return plannedByProvider(change, record);
    if (change.otherProvider) {
      const properties = [...diffReasons.toSorted().map((property) => ({ property })), ...options];
      const inputs = digest(key, [newState.inputs, Object.fromEntries(config)]);
      return { ...change, properties, digests: { inputs, statements: [] } };
    }
    if (op !== "same") return { ...change, unknown: ["name"] };
    return { ...change, name: String(oldState?.outputs?.fullyQualifiedName ?? change.name) };
  });
}

/** Found from the state, since the engine stops listing deletes at a protected resource. */
export function removedResources({ steps }: Preview, stack: Stack): SavedResource[] {
  const kept = new Set(
    steps.filter(({ op }) => !REMOVING_OPS.includes(op)).flatMap(({ urn, oldState }) => [urn, oldState?.urn]),
  );
  return stack.resources.filter((it) => !isBookkeeping(it) && (it.delete === true || !kept.has(it.urn)));
}

function protection({ protect, state }: SavedResource): Problem[] {
  if (!protect) return [];
  const remedy = state?.kind.holdsData?.(state.spec)
    ? "first deploy it with allowDataLoss: true. To tear down a throwaway stack, run `snowplan destroy --allow-data-loss`."
    : "first deploy it with protect: false.";
  return [{ code: "protected", message: `Pulumi protects it from deletion. If that is meant, ${remedy}` }];
}

/** The engine asks a provider nothing about a delete in a preview, so these are planned here. */
export function plannedDeletes(
  removed: SavedResource[],
  stack: Stack,
  run: Run,
  key: string,
): Promise<DigestedChange[]> {
  const urns = new Set(removed.map(({ urn }) => urn));
  const dropped = removed.flatMap(({ state, retainOnDelete }) => (state && !retainOnDelete ? state : []));
  // A link that stays but now joins other objects has let go of the old ones by then.
  const moved = stack.resources
    .flatMap(({ urn, state }) => (state && !urns.has(urn) ? state : []))
    .filter(({ kind, spec }) => kind.linkedBy && !run.program.get(idOf(kind, spec)));
  const world = {
    ...run.world(false),
    alsoDropped: new Set([...dropped, ...moved].map(({ kind, spec }) => idOf(kind, spec))),
  };
  const planOne = async (resource: SavedResource): Promise<DigestedChange> => {
    const { state, retainOnDelete, external, deletedWith = "" } = resource;
    const isKept = retainOnDelete === true || external === true;
    const change = { ...changeOf(resource, isKept ? "forget" : "delete"), refusals: protection(resource) };
    if (!state) return change;
    const { kind, spec } = state;
    const name = fullName(kind, spec);
    if (isKept || urns.has(deletedWith)) return { ...change, name };
    const { plan, masked } = await planMasked(run, state, () => planDelete(kind, spec, world));
    // The remedy for a loss of data lifts the protection too.
    const isCovered = kind.holdsData?.(spec) && masked.refusals.some(({ code }) => code === "data-loss");
    const refusals = [...masked.refusals, ...(isCovered ? [] : change.refusals)];
    return { ...change, ...workIn(masked), name, refusals, digests: digestsOf(key, {}, plan) };
  };
  return Promise.all(removed.map(planOne));
}

/**
 * By depth, then by name, so that a plan reads the same each time. Links lead through what does not change.
 * `resources` must each come after what they depend on.
 */
export function inDependencyOrder(
  changes: readonly DigestedChange[],
  resources: readonly EngineResource[],
): DigestedChange[] {
  const changing = new Set(changes.map(({ urn }) => urn));
  const depths = new Map<string, number>();
  const nearest = new Map<string, string[]>();
  for (const { urn, dependencies = [] } of resources) {
    depths.set(
      urn,
      dependencies.reduce((depth, other) => Math.max(depth, (depths.get(other) ?? 0) + 1), 0),
    );
    const found = dependencies.flatMap((other) => (changing.has(other) ? other : (nearest.get(other) ?? [])));
    nearest.set(urn, [...new Set(found)]);
  }
  const depth = ({ urn }: PlannedChange): number => depths.get(urn) ?? 0;
  const byName = new Intl.Collator("en", { numeric: true });
  return changes
    .map((change) => ({ ...change, dependsOn: nearest.get(change.urn)?.toSorted() ?? [] }))
    .sort((left, right) => depth(left) - depth(right) || byName.compare(left.name, right.name));
}
