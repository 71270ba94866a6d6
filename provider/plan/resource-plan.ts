// The steps of one resource: from its two states and the live object, in the account as it is by its turn.
import { changedProperties, HEALTH, wholeSpec } from "../model/compare";
import { objectId } from "../model/ids";
import {
  type Change,
  declaredIn,
  fullName,
  identityKeys,
  type Kind,
  type Live,
  named,
  renameStep,
  type Spec,
} from "../model/kind";
import { Refusal } from "../model/problems";
import { hazard, type Plan, type PropertyChange, type Step } from "../model/steps";
import type { World } from "../model/world";
import { asCloned, originOf } from "./clones";

/** What the stack has in the account for a resource. */
export interface Holding {
  previous: Spec;
  /** `previous`, under the names that its object has by now. */
  located: Spec;
  /** The name of a second object that it owns, and may take over. */
  twin?: string;
  /** Properties that keep their live values. */
  ignored: readonly string[];
}

export type Draft = Pick<Plan, "action"> & Partial<Plan> & { live?: Live };

const ADOPT = "Set adopt: true to take it over (SNOWPLAN_ADOPT=true for one whole run)";

function mayAdopt(kind: Kind, spec: Spec): boolean {
  return spec.adopt === true || kind.adoptsSilently === true;
}

function alreadyExists(name: string, otherwise: string): Refusal {
  return new Refusal({ code: "already-exists", message: `${name} already exists. ${ADOPT}, ${otherwise}` });
}

async function refuseOccupant(kind: Kind, name: string, world: World): Promise<void> {
  const occupant = await kind.occupant?.(name, world);
  if (!occupant) return;
  const message =
    `${name} exists as another kind of object (${occupant}), and Snowflake cannot convert it. ` +
    "Choose another name, or remove that object in one run and declare this one in the next.";
  throw new Refusal({ code: "name-taken", message });
}

function compare(kind: Kind, previous: Spec | undefined, desired: Spec, live: Live, world: World): Change {
  const name = fullName(kind, desired);
  const changed = changedProperties(kind, previous, desired, live);
  const change: Change = {
    previous,
    desired,
    live,
    name,
    changed,
    ...(!kind.linkedBy && live.name !== name && { renamedFrom: live.name }),
  };
  for (const property of kind.dismiss?.(change, world) ?? []) changed.delete(property);
  return change;
}

function listChanges({ previous, desired, live, name, renamedFrom, changed }: Change): PropertyChange[] {
  const liveValue = (key: string): unknown =>
    (key in live.values ? live.values[key] : previous?.[key]) ?? undefined;
  return [
    ...(renamedFrom ? [{ property: "name", from: renamedFrom, to: name }] : []),
    ...[...changed].map((property) => ({ property, from: liveValue(property), to: desired[property] })),
    ...(live.fault ? [{ property: HEALTH, from: live.fault }] : []),
  ];
}

function rebuildReasons(kind: Kind, change: Change): string[] {
  const reasons = [...change.changed].flatMap((property) => {
    const takes = kind.properties[property]?.change;
    if (takes === "never") {
      const message = `Snowflake cannot change it, and a ${kind.name} is never rebuilt. Restore the value, or declare a new one.`;
      throw new Refusal({ code: "cannot-change", property, message });
    }
    if (property === "rebuildOn") return ["rebuildOn has a new value"];
    return takes === "rebuild" ? [`${property} changed, and Snowflake has no ALTER for it`] : [];
  });
  return [...reasons, ...(kind.rebuildReasons?.(change) ?? [])];
}

/** The change with every live value read, and the spec of an object that would lose none of them. */
async function readAllProperties(kind: Kind, change: Change, world: World): Promise<[Change, Spec]> {
  const found = await kind.observe(named(kind, change.desired, change.live.name), world, () => true);
  const live = found ?? change.live;
  return [{ ...change, live }, wholeSpec(change.previous, change.desired, live, kind)];
}

/** The live SQL that a new object gets because the program does not declare it. */
function withCopiedText(kind: Kind, { desired }: Change, whole: Spec, steps: Step[]): Step[] {
  const copied = Object.keys(whole).filter((key) => kind.properties[key]?.isSql && !(key in desired));
  const copiedText = copied.map((key) => String(whole[key]));
  return steps.map((step) => ({ ...step, copiedText: [...(step.copiedText ?? []), ...copiedText] }));
}

/** For an object that Snowflake cannot rename. To later steps it is the same object under a new name. */
async function remakeSteps(kind: Kind, change: Change, world: World, successor?: Change): Promise<Step[]> {
  const [complete, whole] = await readAllProperties(kind, change, world);
  const [first, ...rest] = (await kind.remake?.(complete, whole, world, successor)) ?? [];
  if (!first) return [];
  const rename = {
    namespace: kind.namespace,
    from: change.live.name,
    to: change.name,
    hasCopy: successor !== undefined,
  };
  const steps = [{ ...first, effects: [{ rename }, ...(first.effects ?? [])] }, ...rest];
  return withCopiedText(kind, complete, whole, steps);
}

async function renameSteps(kind: Kind, change: Change, world: World): Promise<Step[]> {
  return (await kind.rename?.(change, world)) ?? [renameStep(kind, change.live.name, change.name)];
}

/** Gives an object another name and changes nothing else, to free its name for another. No steps if the name is taken. */
export async function moveSteps(
  kind: Kind,
  { located, twin }: Pick<Holding, "located" | "twin">,
  name: string,
  world: World,
): Promise<Step[]> {
  const [live, taken] = await Promise.all(
    [located, named(kind, located, name)].map((spec) => kind.observe(spec, world, declaredIn(spec))),
  );
  if (!live || (taken && name !== twin)) return [];
  // What it refers to may have been renamed since it was deployed.
  const references = Object.entries(live.values).filter(
    ([key]) => located[key] && kind.properties[key]?.mapNames,
  );
  const asItIs = {
    ...located,
    ...Object.fromEntries(references.map(([key, value]) => [key, value ?? undefined])),
  };
  const moved = named(kind, asItIs, name);
  const change = compare(kind, asItIs, moved, live, world);
  if (!kind.remake) return renameSteps(kind, change, world);
  return remakeSteps(kind, change, world, taken && compare(kind, undefined, moved, taken, world));
}

async function draftChange(kind: Kind, change: Change, world: World, ownSuccessor?: string): Promise<Draft> {
  const { desired, name, renamedFrom } = change;
  const described = { live: change.live, changes: listChanges(change), warnings: change.live.warnings ?? [] };
  const reasons = rebuildReasons(kind, change);
  const steps: Step[] = [];
  if (renamedFrom) {
    const taken = await kind.observe(desired, world, declaredIn(desired));
    if (kind.remake) {
      if (taken && ownSuccessor !== name && !mayAdopt(kind, desired)) {
        throw alreadyExists(name, "or choose another name.");
      }
      const successor = taken && compare(kind, undefined, desired, taken, world);
      const remade = await remakeSteps(kind, change, world, successor);
      const reason = `Snowflake cannot rename a ${kind.name}`;
      return { action: "rebuild", ...described, reasons: [reason], steps: remade };
    }
    if (taken) {
      const message = `${renamedFrom} cannot be renamed: ${name} already exists. Choose another name. If this run deletes that object, delete it in a run of its own first.`;
      throw new Refusal({ code: "already-exists", property: "name", message });
    }
    await refuseOccupant(kind, name, world);
    steps.push(...(await renameSteps(kind, change, world)));
  }
  if (kind.rebuild && reasons.length > 0) {
    const rebuild: Draft = { action: "rebuild", ...described, reasons };
    try {
      const [complete, whole] = await readAllProperties(kind, change, world);
      const rebuilt = withCopiedText(kind, complete, whole, await kind.rebuild(complete, whole, world));
      return { ...rebuild, steps: [...steps, ...rebuilt] };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // Before anyone clears this obstacle, they should know what the rebuild would lose.
      const dropped = (await kind.drop?.(named(kind, desired, change.live.name), change.live, world)) ?? [];
      const hazards = dropped
        .flatMap((step) => step.hazards ?? [])
        .filter(({ type }) => type === "loses-data");
      return { ...rebuild, hazards, refusals: [error.problem] };
    }
  }
  steps.push(...(await kind.alter(change, world)));
  return { action: steps.length > 0 ? "update" : "none", ...described, steps };
}

export async function draftCreate(
  kind: Kind,
  desired: Spec,
  world: World,
  adopting = mayAdopt(kind, desired),
): Promise<Draft> {
  const name = fullName(kind, desired);
  const clone = await originOf(kind, desired, world);
  const wanted = adopting || clone ? declaredIn(desired) : (): boolean => false;
  const live = await kind.observe(desired, world, wanted);
  if (!live || live.uncertain) {
    await refuseOccupant(kind, name, world);
    const [first, ...rest] = await kind.create(desired, world);
    const isMarked = rest.some((step) => step.achieves);
    const steps = first ? [isMarked ? first : { ...first, achieves: "definition" as const }, ...rest] : [];
    return { action: "create", steps };
  }
  if (!adopting && !clone) {
    const rebuild = kind.rebuild ? " To rebuild it, change rebuildOn: --replace cannot do that safely." : "";
    throw alreadyExists(
      name,
      `or use Pulumi's aliases if only the resource's Pulumi name changed.${rebuild}`,
    );
  }
  const previous = clone && asCloned(kind, desired, live, clone);
  const draft = await draftChange(kind, compare(kind, previous, desired, live, world), world);
  if (clone) return { ...draft, action: draft.action === "rebuild" ? "rebuild" : "adopt" };
  if (kind.adoptsSilently) return { ...draft, action: draft.steps?.length ? "create" : "adopt" };
  return {
    ...draft,
    action: draft.action === "rebuild" ? "rebuild" : "adopt",
    hazards: [hazard("adopts", `${name} exists, and the stack takes it over.`), ...(draft.hazards ?? [])],
  };
}

async function dropSteps(kind: Kind, located: Spec, live: Live, world: World): Promise<Step[]> {
  const steps = (await kind.drop?.(located, live, world)) ?? [
    { sql: `DROP ${kind.objectType} IF EXISTS ${live.name}` },
  ];
  const id = objectId(kind.namespace, live.name);
  return steps.map((step) => ({ ...step, touches: [id, ...(step.touches ?? [])] }));
}

function isStillDeclared(kind: Kind, live: Live, world: World): boolean {
  return !kind.sharedBy && world.declarationOf(objectId(kind.namespace, live.name)) !== undefined;
}

/** A link that now joins other objects: the old one goes first, since links count against limits. */
async function draftRelink(kind: Kind, located: Spec, desired: Spec, world: World): Promise<Draft> {
  const live = await kind.observe(located, world, declaredIn(located));
  const unlink =
    live && !isStillDeclared(kind, live, world) ? await dropSteps(kind, located, live, world) : [];
  const link = await draftCreate(kind, desired, world, true);
  const changes = identityKeys(kind)
    .filter((key) => located[key] !== desired[key])
    .map((property) => ({ property, from: located[property], to: desired[property] }));
  return { action: "update", live, changes, steps: [...unlink, ...(link.steps ?? [])] };
}

export async function draftUpdate(kind: Kind, holding: Holding, desired: Spec, world: World): Promise<Draft> {
  const { previous, located, twin, ignored } = holding;
  if (kind.linkedBy && fullName(kind, located) !== fullName(kind, desired))
    return draftRelink(kind, located, desired, world);
  const live = await kind.observe(located, world, declaredIn(previous, desired));
  if (!live)
    return draftCreate(kind, desired, world, mayAdopt(kind, desired) || twin === fullName(kind, desired));
  const kept = ignored.filter((key) => previous[key] !== undefined && key in live.values);
  const asLive = Object.fromEntries(kept.map((key) => [key, live.values[key] ?? undefined]));
  const change = compare(kind, { ...previous, ...asLive }, { ...desired, ...asLive }, live, world);
  return draftChange(kind, change, world, twin);
}

export async function draftDelete(kind: Kind, located: Spec, world: World): Promise<Draft> {
  const live = await kind.observe(located, world, () => false);
  if (!live) return { action: "delete", steps: (await kind.finishDrop?.(located, world)) ?? [] };
  if (isStillDeclared(kind, live, world))
    return { action: "delete", warnings: [`${live.name} is kept, because the program still declares it.`] };
  return { action: "delete", live, steps: await dropSteps(kind, located, live, world) };
}
