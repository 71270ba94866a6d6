// A storage lifecycle policy on a table, and the rows that it puts at risk.
import { z } from "zod";
import { objectId } from "../../model/ids";
import { type Change, fullName, type Kind, type Property } from "../../model/kind";
import { Refusal } from "../../model/problems";
import { type Hazard, hazard, type Step } from "../../model/steps";
import type { Row, World } from "../../model/world";
import { LIFECYCLE_POLICIES } from "../../model/listings";
import { type Governed, type PolicyUse, policyUse, TABLE_POLICIES } from "./policies";
import { cellText, identifiers, reference } from "../../model/values";

export const LIFECYCLE_POLICY = LIFECYCLE_POLICIES.namespace;

export const storageLifecyclePolicy = {
  ...policyUse(
    z.strictObject({
      name: reference(LIFECYCLE_POLICY, "relative", ["StorageLifecyclePolicy"]).schema.describe(
        "The policy.",
      ),
      on: identifiers.schema.describe("The columns to pass for its arguments."),
    }),
    LIFECYCLE_POLICY,
  ),
  doc: "A policy that archives or deletes rows each day. Attaching one that does not archive needs `allowDataLoss`.",
} satisfies Property<PolicyUse>;

interface Archive {
  tier?: unknown;
  days?: number;
}

export async function describePolicy(name: string, world: World): Promise<Row | undefined> {
  return (
    await world.account.ask(
      objectId(LIFECYCLE_POLICY, name),
      (it) => `DESCRIBE STORAGE LIFECYCLE POLICY ${it}`,
    )
  )[0];
}

/** Undefined if the role cannot see the policy. One that this run makes or changes has its archive in its row. */
async function archiveOf(name: string, world: World): Promise<Archive | undefined> {
  const listed = await world.account.find(LIFECYCLE_POLICIES, name);
  const row = listed && ("archive_tier" in listed ? listed : await describePolicy(name, world));
  return (
    row && { tier: cellText(row.archive_tier), days: Number(cellText(row.archive_for_days)) || undefined }
  );
}

export function shorterArchive(name: string, before: number | null | undefined, after = 0): Hazard[] {
  if (!before || after >= before) return [];
  const fate = after ? `archived for ${after} days` : "deleted at once";
  return [
    hazard("loses-data", `The rows that ${name} picks are ${fate}, instead of archived for ${before} days.`),
  ];
}

async function attaching(table: string, { name }: PolicyUse, world: World): Promise<Hazard[]> {
  const archive = await archiveOf(name, world);
  if (archive?.days) return [];
  const message = archive
    ? `${name} does not archive, so it deletes rows of ${table}, starting within minutes.`
    : `${name} does not exist or is hidden from this role, so it may delete rows of ${table}.`;
  return [hazard("loses-data", message)];
}

async function switching(
  { name, desired, live, changed }: Change<Governed>,
  world: World,
): Promise<Hazard[]> {
  const [old, use] = [live.values.storageLifecyclePolicy, desired.storageLifecyclePolicy];
  if (!use || !changed.has("storageLifecyclePolicy")) return [];
  const [before, after] = [old && (await archiveOf(old.name, world)), await archiveOf(use.name, world)];
  if (!before?.days || !after?.days) return attaching(name, use, world);
  if (before.tier === after.tier) return shorterArchive(use.name, before.days, after.days);
  const message = `${name} archives to the ${String(before.tier)} tier, and a table keeps its tier for life. Use a policy of that tier.`;
  throw new Refusal({ code: "cannot-change", property: "storageLifecyclePolicy", message });
}

/** A table's row count leaves out what it has archived. */
async function archiveLoss(
  verb: string,
  table: string,
  use: PolicyUse | null | undefined,
  world: World,
): Promise<Hazard[]> {
  const archive = use && (await archiveOf(use.name, world));
  return archive?.tier ? [hazard("loses-data", `${verb} ${table} loses the rows in its archive.`)] : [];
}

function withHazards(steps: Step[], target: Step | undefined, hazards: Hazard[]): Step[] {
  return steps.map((step) =>
    step === target ? { ...step, hazards: [...(step.hazards ?? []), ...hazards] } : step,
  );
}

/** Adds the hazards of its lifecycle policy to every plan of a kind of table. */
export function guardingLifecycle<S extends Governed>(
  kind: Kind<S> & Required<Pick<Kind<S>, "rebuild">>,
): Kind<S> {
  return {
    ...kind,

    async create(spec, world) {
      const [steps, use] = [await kind.create(spec, world), spec.storageLifecyclePolicy];
      return withHazards(steps, steps[0], use ? await attaching(fullName(kind, spec), use, world) : []);
    },

    async rebuild(change, whole, world) {
      const { name, live, changed } = change;
      const [steps, use] = [await kind.rebuild(change, whole, world), change.desired.storageLifecyclePolicy];
      const hazards = [
        ...(await archiveLoss("Rebuilding", name, live.values.storageLifecyclePolicy, world)),
        ...(use && changed.has("storageLifecyclePolicy") ? await attaching(name, use, world) : []),
      ];
      return withHazards(
        steps,
        steps.find(({ achieves }) => achieves === "definition"),
        hazards,
      );
    },

    async alter(change, world) {
      const steps = await kind.alter(change, world);
      const last = steps.findLast(({ sql }) => sql.includes(TABLE_POLICIES.STORAGE_LIFECYCLE_POLICY.words));
      const isReloaded =
        kind.name === "DynamicTable" &&
        change.changed.has("storageLifecyclePolicy") &&
        change.live.values.storageLifecyclePolicy;
      const reload = hazard(
        "recomputes",
        `Every row of ${change.name} is computed again at its next refresh.`,
      );
      return withHazards(steps, last, [...(await switching(change, world)), ...(isReloaded ? [reload] : [])]);
    },

    async drop(spec, live, world) {
      const steps = (await kind.drop?.(spec, live, world)) ?? [
        { sql: `DROP ${kind.objectType} IF EXISTS ${live.name}` },
      ];
      return withHazards(
        steps,
        steps[0],
        await archiveLoss("Dropping", live.name, spec.storageLifecyclePolicy, world),
      );
    },
  };
}
