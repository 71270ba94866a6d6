import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { type Capacity, capacityShape } from "../../provider/kinds/warehouses/scheduled-capacity";
import { listOf, parsedText } from "../../provider/model/values";
import { parseTimeZone } from "../../provider/sql/schedules";
import { type InteractiveWarehouse, ScalingTask, ScheduledCapacity, type Warehouse } from "../resources";
import { Checker, common, handedOn, required, wholeMinutes } from "./arguments";
import { Component, type ComponentArgs } from "./component";
import { clockTime, dayName, findOverlap, parseDays, parseTime, type Shift, shiftsOf } from "./windows";

/** What a warehouse has during a window, or outside all of them. Leave these out of the warehouse itself. */
export interface WarehouseCapacity {
  /** Clusters that always run. */
  minClusterCount?: number;
  /** Most clusters under load. */
  maxClusterCount?: number;
  /** The size. A change suspends an interactive warehouse for a moment, and empties its cache. */
  size?: string;
  /** Suspend it as this period starts. It is resumed for the others. */
  suspended?: boolean;
}

export interface ScalingWindow extends WarehouseCapacity {
  /** The days on which it starts: `"weekdays"`, `"weekends"`, `"mon-thu"` or `["sat", "sun"]`. @default "daily" */
  days?: string | string[];
  /** When the capacity must be ready, such as `"08:00"`. */
  from: string;
  /** When it ends. A time before `from` is on the next day, and `"24:00"` is midnight. */
  to: string;
}

export interface ScalingScheduleArgs extends ComponentArgs {
  /** The warehouse to scale. */
  target: pulumi.Input<InteractiveWarehouse | Warehouse | string>;
  /** Of the windows, such as `"Europe/Paris"` or `"UTC"`. */
  timeZone: string;
  /** They may touch, but not overlap. Counts and sizes that one leaves out are those of `otherwise`. */
  windows: ScalingWindow[];
  /** Outside the windows. By default running, with a minimum of one cluster. */
  otherwise?: WarehouseCapacity;
  /** How much earlier the warehouse grows or resumes, so that its cache is warm in time. @default "15 minutes" */
  warmUp?: string | number;
  /** The standard warehouse that runs the tasks. Serverless if left out. */
  warehouse?: pulumi.Input<Warehouse | string>;
}

const MAX_WINDOWS = 50;

const windowSchema = z.strictObject({
  days: listOf(parsedText(parseDays), 1)
    .transform((lists) => [...new Set(lists.flat())])
    .prefault(["daily"]),
  from: parsedText(parseTime),
  to: parsedText(parseTime),
  ...capacityShape,
});
const argsSchema = z.strictObject({
  ...common,
  target: required,
  timeZone: parsedText(parseTimeZone),
  windows: listOf(windowSchema, 1),
  otherwise: z.strictObject(capacityShape).default({}),
  warmUp: wholeMinutes(0, 6 * 3600).prefault("15 minutes"),
  warehouse: handedOn,
});

/** Every task sets all that any sets, so that a missed run is made up for by the next. */
function completer(
  periods: readonly Capacity[],
  otherwise: Capacity,
  check: Checker,
): (own: Capacity) => Capacity {
  const base: Capacity = { ...otherwise, minClusterCount: otherwise.minClusterCount ?? 1, suspended: false };
  const keys = (Object.keys(capacityShape) as (keyof Capacity)[]).filter((key) =>
    [otherwise, ...periods].some((period) => period[key]),
  );
  const open = keys.find((key) => base[key] === undefined);
  if (open) check.refuse(`otherwise.${open}`, "A window sets it. Say what it is outside the windows.");
  return (own) => Object.fromEntries(keys.map((key) => [key, own[key] ?? base[key]]));
}

function planShifts({ windows, otherwise, warmUp }: z.infer<typeof argsSchema>, check: Checker): Shift[] {
  if (windows.length > MAX_WINDOWS) check.refuse("windows", `Give at most ${MAX_WINDOWS}.`);
  const complete = completer(windows, otherwise, check);
  const periods = windows.map(({ days, from, to, ...own }, place) => {
    if (from === to || from - to === 24 * 60)
      check.refuse(
        `windows[${place}]`,
        'It ends as it starts. For whole days, write from "00:00" to "24:00".',
      );
    return { days, from, to, capacity: complete(own) };
  });
  const overlap = findOverlap(periods);
  if (overlap) {
    const [first, second] = overlap.places;
    check.refuse(
      `windows[${second}]`,
      `It overlaps windows[${first}] on ${overlap.at}. Shorten one of them.`,
    );
  }
  const shifts = shiftsOf(periods, complete(otherwise), warmUp / 60);
  if (shifts.length > 0) return shifts;
  return check.refuse("windows", "The warehouse would never change. Make a window differ from `otherwise`.");
}

/** Scales a warehouse by windows in the week. The window in force applies when it is deployed. */
export class ScalingSchedule extends Component {
  /** One for each time of day at which the warehouse changes, named after its first run in the week. */
  readonly tasks: ScalingTask[];

  constructor(name: string, args: ScalingScheduleArgs, options?: pulumi.ComponentResourceOptions) {
    const check = new Checker("ScalingSchedule", name);
    const parsed = check.parse(argsSchema, args);
    const shifts = planShifts(parsed, check).map(({ days, time, capacity }) => ({
      part: `${dayName(days[0] as number).toLowerCase()}-${clockTime(time).replace(":", "")}`,
      schedule: `USING CRON ${time % 60} ${Math.floor(time / 60)} * * ${days.map(dayName).join()} ${parsed.timeZone}`,
      capacity,
    }));
    super("ScalingSchedule", name, parsed.name, options);
    const { schema, target, warehouse } = args;
    this.tasks = shifts.map(({ part, schedule, capacity: { suspended, ...scale } }) => {
      const action = suspended === undefined ? undefined : suspended ? "SUSPEND" : "RESUME";
      return this.child(ScalingTask, part, { schema, target, warehouse, schedule, ...scale, action });
    });
    const timetable = shifts.map(({ schedule, capacity }) => ({ schedule, ...capacity }));
    // After the tasks, so that a window which starts during the deployment is not missed by both.
    this.link(ScheduledCapacity, undefined, { target, timetable }, this.tasks);
    this.registerOutputs();
  }
}
