// A scaling task acts only when it next fires. This puts in force, at deploy time, what the last one would have set.
import { z } from "zod";
import { objectId } from "../../model/ids";
import { type Kind, type Live, type Properties, type Spec, type SpecOf } from "../../model/kind";
import { conflictIf } from "../../model/problems";
import type { Step } from "../../model/steps";
import type { World } from "../../model/world";
import { cronTimes } from "../../sql/schedules";
import { interactiveWarehouse } from "./interactive-warehouse";
import { WAREHOUSES } from "../../model/listings";
import { schedule } from "../../model/sql-values";
import { flag, integer, listOf, reference } from "../../model/values";
import { scaledProperties, sizeUpTo, validateClusterCounts } from "./warehouse-parts";
import { warehouse as standardWarehouse } from "./warehouse";

const FRESH = { size: "XSMALL", minClusterCount: 1, maxClusterCount: 1 } as const;
/** Queries and idleness start and stop a warehouse too, so whether it runs is never drift. */
const COMPARED = ["size", "minClusterCount", "maxClusterCount"] as const;

export const capacityShape = {
  size: sizeUpTo("X6LARGE").schema.optional().describe("The size from then on."),
  minClusterCount: integer(1, 300).schema.optional().describe("The minimum from then on."),
  maxClusterCount: integer(1, 300).schema.optional().describe("The maximum from then on."),
  suspended: flag.schema.optional().describe("Whether it is suspended then. This is never drift."),
};
const entrySchema = z.strictObject({
  schedule: schedule.schema.describe("When the entry comes into force, as a cron schedule."),
  ...capacityShape,
});

type Entry = z.infer<typeof entrySchema>;
export type Capacity = Omit<Entry, "schedule">;

const properties = {
  target: {
    ...reference("warehouse", 1, ["InteractiveWarehouse", "Warehouse"]),
    doc: "The warehouse that is scaled.",
    required: true,
  },
  timetable: {
    schema: listOf(entrySchema, 1),
    doc: "What the scaling tasks set, and when. The entry that fired last is in force.",
    required: true,
  },
} satisfies Properties;

export type ScheduledCapacitySpec = SpecOf<typeof properties>;

function comparedIn(timetable: readonly Entry[] = []): (typeof COMPARED)[number][] {
  return COMPARED.filter((key) => timetable.some((entry) => entry[key] !== undefined));
}

function inForce(timetable: readonly Entry[], now: Date): Entry {
  const justAfter = new Date(now.getTime() + 1000);
  const lastFired = timetable.map((entry) => cronTimes(entry.schedule, justAfter)?.prev().getTime() ?? 0);
  return timetable[lastFired.indexOf(Math.max(...lastFired))] as Entry;
}

/** The warehouse as it is or, if this run creates it, as it is declared. */
async function findTarget(name: string, world: World): Promise<{ kind: Kind; live: Live }> {
  const declared = world.program.get(objectId("warehouse", name));
  const row = await world.account.find(WAREHOUSES, name);
  const isInteractive = row ? row.type === "INTERACTIVE" : declared?.kind === interactiveWarehouse.name;
  const kind = (isInteractive ? interactiveWarehouse : standardWarehouse) as unknown as Kind;
  const live = await kind.observe({ name }, world, () => false);
  if (live) return { kind, live };
  const spec = declared?.spec ?? {};
  const isSuspended = isInteractive ? spec.suspended === true : spec.autoResume !== false;
  const values = { ...FRESH, ...spec, suspended: isSuspended };
  return { kind, live: { name, row: { state: isSuspended ? "SUSPENDED" : "STARTED" }, values } };
}

/** The warehouse's own kind plans the change, so that a resize is as safe as a declared one. */
async function scaleTo(name: string, capacity: Capacity, world: World): Promise<Step[]> {
  const { kind, live } = await findTarget(name, world);
  const have: Spec = { suspended: String(live.row.state).startsWith("SUSPEND"), ...live.values };
  const differing = Object.entries(capacity).filter(([key, to]) => to !== undefined && to !== have[key]);
  const changed = new Set(differing.map(([key]) => key));
  const desired = { name, ...capacity };
  const steps = await kind.alter({ previous: undefined, desired, live, name, changed }, world);
  if (changed.has("suspended") && !kind.properties.suspended)
    steps.push({ sql: `ALTER WAREHOUSE ${name} ${capacity.suspended ? "SUSPEND" : "RESUME IF SUSPENDED"}` });
  return steps.map((step) => ({ ...step, touches: [objectId("warehouse", name)] }));
}

/** What nothing sets any more goes back to its default, unless the warehouse is not, or no longer, the stack's. */
function released({ target, timetable }: ScheduledCapacitySpec, world: World): Capacity {
  const declared = world.program.get(objectId("warehouse", target));
  const scaled = scaledProperties(world.program, target);
  const keys = comparedIn(timetable).filter(
    (key) => declared && declared.spec[key] === undefined && !scaled.includes(key),
  );
  return Object.fromEntries(keys.map((key) => [key, FRESH[key]]));
}

function apply(spec: ScheduledCapacitySpec, world: World, others: Capacity = {}): Promise<Step[]> {
  const { schedule: _, ...capacity } = inForce(spec.timetable, world.now());
  return scaleTo(spec.target, { ...others, ...capacity }, world);
}

export const scheduledCapacity: Kind<ScheduledCapacitySpec> = {
  name: "ScheduledCapacity",
  doc: "The part of a ScalingSchedule that applies the window in force when it is deployed. A size and cluster counts that fit no entry are drift.",
  objectType: "WAREHOUSE",
  namespace: "capacity",
  properties,
  listings: [WAREHOUSES],
  linkedBy: ["target"],
  adoptsSilently: true,

  validate: ({ timetable }) =>
    timetable.flatMap((entry) => [
      ...conflictIf(
        !cronTimes(entry.schedule),
        "timetable",
        `${entry.schedule} has no fixed times, so nothing says when it is in force. Use a cron schedule.`,
      ),
      ...conflictIf(
        comparedIn(timetable).some((key) => entry[key] === undefined),
        "timetable",
        `The entry for ${entry.schedule} leaves out what another sets. Give ${comparedIn(timetable).join(", ")} in each.`,
      ),
      ...(entry.maxClusterCount === undefined ? [] : validateClusterCounts(entry)),
    ]),

  async observe({ target, timetable }, world) {
    if (!(await world.account.find(WAREHOUSES, target))) return undefined;
    const { row, values } = (await findTarget(target, world)).live;
    const reported = comparedIn(timetable).filter((key) => values[key] !== undefined);
    const fits = timetable.some((entry) => reported.every((key) => entry[key] === values[key]));
    const found = (): Entry => ({
      ...inForce(timetable, world.now()),
      ...Object.fromEntries(reported.map((key) => [key, values[key]])),
    });
    return { name: target, row, values: { timetable: fits ? timetable : [found()] } };
  },

  create: (spec, world) => apply(spec, world),

  alter({ previous, desired, changed }, world) {
    if (!previous) return apply(desired, world);
    return changed.has("timetable") ? apply(desired, world, released(previous, world)) : [];
  },

  drop: (spec, _live, world) => scaleTo(spec.target, released(spec, world), world),
};
