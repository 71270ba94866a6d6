import { type Change, type Kind, type Live, type Properties, type SpecOf } from "../../model/kind";
import { conflictIf } from "../../model/problems";
import { readScalingBody, scalingBody } from "./scaling-body";
import { scheduledProperties } from "./scheduled";
import { schedule } from "../../model/sql-values";
import { TASK } from "./task-graphs";
import { choice, integer, reference } from "../../model/values";
import { scaledBy, sizeUpTo, validateClusterCounts } from "../warehouses/warehouse-parts";
import { task, type TaskSpec } from "./task";

const SCALING_KEYS = ["target", "size", "minClusterCount", "maxClusterCount", "action"] as const;

const properties = {
  ...scheduledProperties,
  target: {
    ...reference("warehouse", 1, ["InteractiveWarehouse", "Warehouse"]),
    doc: "The warehouse to change.",
    required: true,
  },
  schedule: {
    ...schedule,
    doc: 'When, such as `"USING CRON 0 8 * * MON-FRI Europe/Paris"`.',
    required: true,
    column: "schedule",
  },
  minClusterCount: { ...integer(1, 300), doc: "The minimum to set.", absentIsUnset: true },
  maxClusterCount: { ...integer(1, 300), doc: "The maximum to set.", absentIsUnset: true },
  size: {
    ...sizeUpTo("X6LARGE"),
    doc: "The size to set. A running interactive warehouse is suspended for it, and loses its cache.",
    absentIsUnset: true,
  },
  action: {
    ...choice(["SUSPEND", "RESUME"]),
    doc: "Suspend or resume the warehouse, after the other changes.",
    absentIsUnset: true,
  },
} satisfies Properties;

export type ScalingTaskSpec = SpecOf<typeof properties>;

function asTask(spec: ScalingTaskSpec): TaskSpec {
  const { target, size, minClusterCount, maxClusterCount, action, ...shared } = spec;
  return { ...shared, body: scalingBody({ target, size, minClusterCount, maxClusterCount, action }) };
}

function asTaskChange(change: Change<ScalingTaskSpec>): Change<TaskSpec> {
  const { previous, desired, live, changed } = change;
  const isRewritten = live.fault !== undefined || SCALING_KEYS.some((key) => changed.has(key));
  return {
    ...change,
    previous: previous && asTask(previous),
    desired: asTask(desired),
    changed: new Set(isRewritten ? [...changed, "body"] : changed),
  };
}

export const scalingTask: Kind<ScalingTaskSpec> = {
  name: "ScalingTask",
  doc: "A task that scales, resizes, suspends or resumes a warehouse on a schedule. What it sets is not drift.",
  ...TASK,
  properties,
  listings: task.listings,

  validate: (spec) => [
    ...conflictIf(
      scaledBy(spec).length === 0,
      "action",
      "It would do nothing. Give a cluster count, a size or an action.",
    ),
    ...(spec.maxClusterCount === undefined ? [] : validateClusterCounts(spec)),
  ],

  async observe(spec, world) {
    const found = await task.observe({ ...spec, body: "" }, world, () => false);
    if (!found) return undefined;
    const { body, ...values } = found.values;
    const live: Live<ScalingTaskSpec> = { ...found, values };
    if (body === undefined) return live;
    const scaling = readScalingBody(body ?? "");
    if (!scaling) return { ...live, fault: "its body was edited by hand" };
    Object.assign(live.values, Object.fromEntries(SCALING_KEYS.map((key) => [key, scaling[key] ?? null])));
    return live;
  },

  create: (spec, world) => task.create(asTask(spec), world),
  alter: (change, world) => task.alter(asTaskChange(change), world),
  remake: (change, whole, world, successor) =>
    task.remake?.(asTaskChange(change), asTask(whole), world, successor && asTaskChange(successor)) ?? [],
  drop: (spec, live, world) => task.drop?.(asTask(spec), live, world) ?? [],
};
