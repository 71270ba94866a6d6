// Turns a resource's two states and the live object into a plan. Preview and apply both come through here.
import { asCloned, originOf, withComingClone } from "./clones";
import { changedProperties, HEALTH, wholeSpec } from "../model/compare";
import { contentsOf, objectId } from "../model/ids";
import {
  type Change,
  fullName,
  identityKeys,
  idOf,
  type Kind,
  type Live,
  mapNames,
  named,
  type Spec,
} from "../model/kind";
import { declaredIn, locate, type Located } from "./locate";
import { type Problem, Refusal } from "../model/problems";
import { emptyPlan, hazard, type Plan, type PropertyChange, type Step } from "../model/steps";
import { expectedName, type World } from "../model/world";

export interface Deployed {
  spec: Spec;
  /** An object that a failed rename made under this name. */
  successor?: string;
}

type Draft = Pick<Plan, "action"> & Partial<Plan>;

const ADOPT = "Set adopt: true to take it over (SNOWPLAN_ADOPT=true for one whole run)";
const MAY_LOSE = {
  change: "If that is meant, set allowDataLoss: true on the resource.",
  delete:
    "If that is meant, first deploy the resource with allowDataLoss: true. To keep the object, use Pulumi's " +
    "retainOnDelete. To tear down a throwaway stack, run `snowplan destroy --allow-data-loss`.",
};

async function finish(
  action: Plan["action"],
  spec: Spec,
  world: World,
  draft: () => Promise<Draft>,
): Promise<Plan> {
  const plan = emptyPlan(action);
  try {
    Object.assign(plan, await draft());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    plan.refusals.push(error.problem);
  }
  plan.hazards.push(...plan.steps.flatMap((step) => step.hazards ?? []));
  if (spec.allowDataLoss !== true && !world.allowAllDataLoss) {
    const remedy = MAY_LOSE[action === "delete" ? "delete" : "change"];
    const losses = plan.hazards.filter(({ type }) => type === "loses-data");
    plan.refusals.push(
      ...losses.map(({ message }): Problem => ({ code: "data-loss", message: `${message} ${remedy}` })),
    );
  }
  return plan;
}

function mayAdopt(kind: Kind, spec: Spec, world: World): boolean {
  return spec.adopt === true || world.adoptAll || kind.adoptsSilently === true;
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

/** In a preview, the live object as the steps planned before will have left it. */
function withForesight(kind: Kind, live: Live, desired: Spec, world: World): Live {
  if (world.applying) return live;
  // What refers to a warehouse holds its name, and does not follow a rename.
  const values = mapNames(kind, live.values, (namespace, name) =>
    namespace === "warehouse" ? name : expectedName(world, namespace, name),
  );
  const before = kind.linkedBy ? live.name : world.renames.followParent(live.name, "planned");
  const { [HEALTH]: health, ...foreseen } = {
    ...world.foreseen.get(objectId(kind.namespace, before)),
    ...world.foreseen.get(idOf(kind, desired)),
  };
  return { ...live, values: { ...values, ...foreseen }, ...(health === null && { fault: undefined }) };
}

function compare(kind: Kind, previous: Spec | undefined, desired: Spec, found: Live, world: World): Change {
  const live = withForesight(kind, found, desired, world);
  const name = fullName(kind, desired);
  const current = kind.linkedBy
    ? name
    : world.applying
      ? live.name
      : world.renames.followParent(live.name, "planned");
  const changed = changedProperties(kind, previous, desired, live);
  const change: Change = {
    previous,
    desired,
    live,
    name,
    changed,
    ...(current !== name && { renamedFrom: current }),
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
async function widen(kind: Kind, change: Change, world: World): Promise<[Change, Spec]> {
  const found = await kind.observe(named(kind, change.desired, change.live.name), world, () => true);
  const live = withForesight(kind, found ?? change.live, change.desired, world);
  return [{ ...change, live }, wholeSpec(change.previous, change.desired, live, kind)];
}

export function renameStep(kind: Pick<Kind, "objectType" | "namespace">, from: string, to: string): Step {
  const isContainer = kind.namespace === "database" || kind.namespace === "schema";
  return {
    sql: `ALTER ${kind.objectType} ${from} RENAME TO ${to}`,
    touches: [objectId(kind.namespace, from), ...(isContainer ? [contentsOf(from), contentsOf(to)] : [])],
    achieves: "name",
    // A rebuild restores attachments and grants by name, without depending on their warehouses and roles.
    runsAlone: kind.namespace === "warehouse" || kind.namespace === "role",
  };
}

async function draftChange(kind: Kind, change: Change, world: World, ownSuccessor?: string): Promise<Draft> {
  const { desired, name, renamedFrom } = change;
  const described = { changes: listChanges(change), warnings: change.live.warnings ?? [] };
  const reasons = rebuildReasons(kind, change);
  const steps: Step[] = [];
  if (renamedFrom) {
    const taken = await kind.observe(desired, world, declaredIn(desired));
    if (kind.remake) {
      if (taken && ownSuccessor !== name && !mayAdopt(kind, desired, world)) {
        throw alreadyExists(name, "or choose another name.");
      }
      const successor = taken && compare(kind, undefined, desired, taken, world);
      const remade = await kind.remake(...(await widen(kind, change, world)), world, successor);
      const reason = `Snowflake cannot rename a ${kind.name}`;
      return { action: "rebuild", ...described, reasons: [reason], steps: remade };
    }
    if (taken) {
      const message = `${renamedFrom} cannot be renamed: ${name} already exists. Choose another name, or free it in an earlier run.`;
      throw new Refusal({ code: "already-exists", property: "name", message });
    }
    await refuseOccupant(kind, name, world);
    steps.push(...((await kind.rename?.(change, world)) ?? [renameStep(kind, renamedFrom, name)]));
  }
  if (kind.rebuild && reasons.length > 0) {
    const rebuild: Draft = { action: "rebuild", ...described, reasons };
    try {
      return {
        ...rebuild,
        steps: [...steps, ...(await kind.rebuild(...(await widen(kind, change, world)), world))],
      };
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

async function draftCreate(
  kind: Kind,
  desired: Spec,
  world: World,
  adopting = mayAdopt(kind, desired, world),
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
  if (clone) return { ...draft, action: "adopt" };
  if (kind.adoptsSilently) return { ...draft, action: "create" };
  return {
    ...draft,
    action: "adopt",
    hazards: [hazard("adopts", `${name} exists, and the stack takes it over.`)],
  };
}

/** A link under the names that its ends will have. Another object is read where it is, and dropped where it will be. */
function asExpected(kind: Kind, live: Located, world: World): Located {
  if (!kind.linkedBy) return { ...live, name: expectedName(world, kind.namespace, live.name) };
  const spec = mapNames(kind, live.spec, (namespace, name) => expectedName(world, namespace, name));
  return { ...live, spec, name: fullName(kind, spec) };
}

async function dropSteps(kind: Kind, found: Located, world: World): Promise<Step[]> {
  const live = asExpected(kind, found, world);
  const id = objectId(kind.namespace, live.name);
  const steps = (await kind.drop?.(live.spec, live, world)) ?? [
    { sql: `DROP ${kind.objectType} IF EXISTS ${live.name}` },
  ];
  return steps.map((step) => ({ ...step, touches: [id, ...(step.touches ?? [])] }));
}

function isStillDeclared(kind: Kind, live: Located, world: World): boolean {
  if (kind.sharedBy) return false;
  return world.program.get(objectId(kind.namespace, asExpected(kind, live, world).name)) !== undefined;
}

/** A link that now joins other objects: the old one goes first, since links count against limits. */
async function draftRelink(
  kind: Kind,
  previous: Spec,
  desired: Spec,
  live: Located | undefined,
  world: World,
): Promise<Draft> {
  const unlink = live && !isStillDeclared(kind, live, world) ? await dropSteps(kind, live, world) : [];
  const link = await draftCreate(kind, desired, world, true);
  const changes = identityKeys(kind)
    .filter((key) => previous[key] !== desired[key])
    .map((property) => ({ property, from: previous[property], to: desired[property] }));
  return { action: "update", changes, steps: [...unlink, ...(link.steps ?? [])] };
}

export function planCreate(kind: Kind, desired: Spec, world: World): Promise<Plan> {
  return finish("create", desired, world, async () =>
    draftCreate(kind, desired, await withComingClone(kind, desired, world)),
  );
}

export function planUpdate(kind: Kind, deployed: Deployed, desired: Spec, world: World): Promise<Plan> {
  const previous = deployed.spec;
  return finish("update", desired, world, async () => {
    const live = await locate(kind, previous, world, declaredIn(previous, desired));
    const name = fullName(kind, desired);
    if (kind.linkedBy && fullName(kind, previous) !== name) {
      const followed = mapNames(kind, previous, (namespace, old) => world.renames.follow(namespace, old));
      const follows = fullName(kind, followed) === name && (!world.applying || live?.name === name);
      if (!follows) return draftRelink(kind, previous, desired, live, world);
    }
    if (!live) return draftCreate(kind, desired, world);
    return draftChange(kind, compare(kind, previous, desired, live, world), world, deployed.successor);
  });
}

export function planDelete(kind: Kind, deployed: Spec, world: World): Promise<Plan> {
  return finish("delete", deployed, world, async () => {
    const live = await locate(kind, deployed, world, () => false);
    if (!live) return { action: "delete", steps: (await kind.finishDrop?.(deployed, world)) ?? [] };
    if (isStillDeclared(kind, live, world)) {
      return { action: "delete", warnings: [`${live.name} is kept, because the program still declares it.`] };
    }
    return { action: "delete", steps: await dropSteps(kind, live, world) };
  });
}
