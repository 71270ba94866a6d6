import { objectId } from "../../model/ids";
import { type Change, fullName, type Kind, nameInRow, type Properties, type SpecOf } from "../../model/kind";
import { conflictIf } from "../../model/problems";
import { type Effect, type Step, withEffects } from "../../model/steps";
import type { World } from "../../model/world";
import { parentName } from "../../sql/identifiers";
import { clauses } from "../../sql/literals";
import { refuseInteractive } from "../warehouses/compute";
import { predecessors, TASKS } from "../../model/listings";
import { isStarted, liveScheduled, scheduledProperties, succeed, switchTo, whilePaused } from "./scheduled";
import { alterSettings, assignment, createClauses, setValue, withParameters } from "../../model/clauses";
import { body, expression, schedule } from "../../model/sql-values";
import {
  childrenOf,
  haveSameRoot,
  leavingPredecessors,
  leavingTask,
  link,
  markerOf,
  TASK,
  untieDescendants,
  whileRootsPaused,
} from "./task-graphs";
import { choice, integer, reference, referenceSet } from "../../model/values";
import { sizeUpTo } from "../warehouses/warehouse-parts";

const MOST_PREDECESSORS = 100;
const INITIAL_SIZE = "userTaskManagedInitialWarehouseSize";

const properties = {
  ...scheduledProperties,
  schedule: {
    ...schedule,
    doc: 'An interval such as `"60 minutes"`, or `"USING CRON 0 8 * * * UTC"`.',
    keyword: "SCHEDULE",
    column: "schedule",
    absentIsUnset: true,
  },
  after: {
    ...referenceSet(reference("task", "relative", ["Task", "ScalingTask"])),
    doc: "The tasks of the same schema that it runs after.",
    fresh: [],
    absentIsUnset: true,
  },
  when: {
    ...expression,
    doc: "A condition, such as `SYSTEM$STREAM_HAS_DATA('s')`; the run is skipped if it is false.",
    column: "condition",
  },
  body: {
    ...body,
    doc: "One statement, or one Snowflake Scripting block.",
    required: true,
    column: "definition",
  },
  overlapPolicy: {
    ...choice(["NO_OVERLAP", "ALLOW_CHILD_OVERLAP", "ALLOW_ALL_OVERLAP"]),
    doc: "Whether runs of its graph may overlap. For a root.",
    keyword: "OVERLAP_POLICY",
    column: "overlap_policy",
    fresh: "NO_OVERLAP",
  },
  userTaskTimeoutMs: {
    ...integer(0, 604_800_000),
    doc: "When a run is cancelled.",
    keyword: "USER_TASK_TIMEOUT_MS",
    parameter: true,
  },
  suspendTaskAfterNumFailures: {
    ...integer(0, 1_000_000),
    doc: "Failed runs in a row before Snowflake suspends it; 0 is never.",
    keyword: "SUSPEND_TASK_AFTER_NUM_FAILURES",
    parameter: true,
  },
  taskAutoRetryAttempts: {
    ...integer(0, 30),
    doc: "Retries of a failed run of its graph. For a root.",
    keyword: "TASK_AUTO_RETRY_ATTEMPTS",
    parameter: true,
  },
  [INITIAL_SIZE]: {
    ...sizeUpTo("XXLARGE"),
    doc: "The size of a serverless task's first run.",
    keyword: "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE",
    parameter: true,
  },
} satisfies Properties;

export type TaskSpec = SpecOf<typeof properties>;

function createTask(spec: TaskSpec): Step {
  const sql = clauses(
    `CREATE TASK ${fullName(task, spec)}`,
    createClauses(properties, spec),
    spec.after?.length ? `AFTER ${spec.after.join(", ")}` : undefined,
    spec.when && `WHEN ${spec.when}`,
    `AS ${spec.body}`,
  );
  return { sql, achieves: "definition" };
}

/** A task that nothing starts cannot be resumed, so a half-made move is undone. */
function edits(change: Change<TaskSpec>, keepsRoot: boolean): Step[] {
  const { name, desired, live, changed } = change;
  const alter = `ALTER TASK ${name}`;
  const [before, after] = [live.values.after ?? [], desired.after ?? []];
  const [removed, added] = [
    before.filter((it) => !after.includes(it)),
    after.filter((it) => !before.includes(it)),
  ];
  // A graph never has two roots, even for a moment: after a kill there, neither could be resumed.
  const [cut, tied] = [link("REMOVE", name, removed), link("ADD", name, added)];
  const hasRoom = before.length + added.length <= MOST_PREDECESSORS;
  const links = keepsRoot && hasRoom ? [...tied, ...cut] : [...cut, ...tied];
  const settings = alterSettings(alter, properties, change);
  if (settings[0] && after.length > 0 && live.values.schedule) {
    settings[0].undo = `${alter} SET ${assignment(properties, "schedule", live.values.schedule)}`;
  }
  const steps: Step[] = [
    ...(changed.has("when")
      ? [{ sql: desired.when ? `${alter} MODIFY WHEN ${desired.when}` : `${alter} REMOVE WHEN` }]
      : []),
    ...(changed.has("body") ? [{ sql: `${alter} MODIFY AS ${desired.body}` }] : []),
    // A schedule and predecessors exclude each other, so whichever it had goes first.
    ...(after.length > 0 ? [...settings, ...links] : [...links, ...settings]),
  ];
  return steps.map((step) => (step === steps.at(-1) ? { ...step, achieves: "definition" } : step));
}

function ownSteps(change: Change<TaskSpec>, keepsRoot = false): Step[] {
  const { name, desired, live, changed } = change;
  // Snowflake suspends a task that loses its last predecessor.
  const keepsPredecessor = keepsRoot || live.values.after?.some((other) => desired.after?.includes(other));
  if (!keepsPredecessor) return whilePaused(TASK, change, edits(change, false));
  const switches = changed.has("enabled")
    ? [switchTo(desired.enabled ? "RESUME" : "SUSPEND", TASK, name)]
    : [];
  return [...edits(change, keepsRoot), ...switches];
}

async function inItsGraphs(
  { name, previous, live, desired }: Change<TaskSpec>,
  steps: Step[],
  world: World,
): Promise<Step[]> {
  const [before, after] = [live.values.after ?? [], desired.after ?? []];
  const untie = await untieDescendants(live.name, before, after, world);
  // A root that becomes a child holds its own graph still while the tasks below are changed.
  const roots = before.length === 0 && untie.length > 0 ? [live.name] : before;
  const own = withEffects(steps, leavingTask(name, { after, enabled: desired.enabled }));
  return whileRootsPaused([...roots, ...after], [...untie, ...own], world, previous?.after);
}

async function relinkChildren({ name, live }: Change<TaskSpec>, world: World): Promise<Step[]> {
  // A graph stays within one schema.
  if (parentName(name) !== parentName(live.name)) return [];
  const linked = await childrenOf(name, world);
  return (await childrenOf(live.name, world)).flatMap((child) => [
    ...link("ADD", child, linked.includes(child) ? [] : [name]),
    ...link("REMOVE", child, [live.name]),
  ]);
}

/** When a task goes without a successor in its schema, its children lose it as a predecessor. */
async function orphaning(name: string, world: World): Promise<Effect[]> {
  const rows = await world.account.list(TASKS, parentName(name));
  return rows
    .filter((row) => predecessors(row).includes(name))
    .map((row) =>
      leavingPredecessors(
        nameInRow(row),
        predecessors(row).filter((other) => other !== name),
      ),
    );
}

export const task: Kind<TaskSpec> = {
  name: "Task",
  doc: "A task, alone or in a graph. Its root is suspended for a change and resumed afterwards.",
  ...TASK,
  properties,
  listings: [TASKS],

  validate(spec) {
    const after = spec.after ?? [];
    const isChild = after.length > 0;
    const stranger = after.find((other) => parentName(other) !== spec.schema);
    return [
      ...conflictIf(
        isChild && spec.schedule,
        "schedule",
        "A task that runs after others has no schedule. Remove one of the two.",
      ),
      ...conflictIf(
        spec.enabled && !isChild && !spec.schedule && !spec.when,
        "schedule",
        "Nothing would start it. Give a schedule, after or when, or set enabled: false.",
      ),
      ...conflictIf(stranger, "after", `${stranger} is in another schema. Keep a graph in one schema.`),
      ...conflictIf(
        after.includes(fullName(task, spec)),
        "after",
        "A task cannot run after itself. Remove it from the list.",
      ),
      ...conflictIf(
        after.length > MOST_PREDECESSORS,
        "after",
        `A task has at most ${MOST_PREDECESSORS} predecessors. Add a task between.`,
      ),
      ...(["overlapPolicy", "taskAutoRetryAttempts"] as const).flatMap((key) =>
        conflictIf(
          isChild && spec[key] !== undefined,
          key,
          "It applies to a whole graph. Set it on the root.",
        ),
      ),
      ...conflictIf(
        spec.warehouse && spec[INITIAL_SIZE],
        INITIAL_SIZE,
        "It is for serverless tasks. Remove it, or the warehouse.",
      ),
    ];
  },

  async observe(spec, world, wanted) {
    const name = fullName(task, spec);
    const row = await world.account.find(TASKS, name);
    if (!row) return undefined;
    const live = liveScheduled<TaskSpec>(properties, name, row);
    if (row.predecessors !== undefined) setValue(live, "after", predecessors(row));
    return withParameters(task, live, world, wanted);
  },

  async create(spec, world) {
    await refuseInteractive(world, "warehouse", spec.warehouse);
    const start = spec.enabled ? [switchTo("RESUME", TASK, fullName(task, spec))] : [];
    const { after = [], enabled } = spec;
    const steps = withEffects(
      [createTask(spec), ...start],
      leavingTask(fullName(task, spec), { after, enabled }),
    );
    return whileRootsPaused(after, steps, world);
  },

  async alter(change, world) {
    if (change.changed.has("warehouse"))
      await refuseInteractive(world, "warehouse", change.desired.warehouse);
    const keepsRoot = await haveSameRoot(change.live.values.after ?? [], change.desired.after ?? [], world);
    return inItsGraphs(change, ownSteps(change, keepsRoot), world);
  },

  async remake(change, whole, world, successor) {
    await refuseInteractive(world, "warehouse", whole.warehouse);
    const steps = await succeed(TASK, change, world, {
      make: successor
        ? ownSteps({ ...successor, desired: { ...successor.desired, enabled: false } })
        : [createTask(whole)],
      handOver: await relinkChildren(change, world),
      pauseOld: !change.live.values.after?.length,
    });
    const leavesSchema = parentName(change.name) !== parentName(change.live.name);
    return inItsGraphs(
      change,
      withEffects(steps, ...(leavesSchema ? await orphaning(change.live.name, world) : [])),
      world,
    );
  },

  async drop(_spec, live, world) {
    const children = await childrenOf(live.name, world);
    const touches = children.map((child) => objectId("task", child));
    const drop = { sql: `DROP TASK IF EXISTS ${live.name}`, touches };
    if (live.values.after?.length) return whileRootsPaused(live.values.after, [drop], world);
    const hasChildren = touches.some((id) => !world.isRemoved(id));
    const marker = markerOf(live.name);
    return [
      ...(hasChildren && isStarted(live.row) ? [switchTo("SUSPEND", TASK, live.name)] : []),
      ...((await world.account.find(TASKS, marker))
        ? [{ sql: `DROP TASK IF EXISTS ${marker}`, about: objectId("task", marker) }]
        : []),
      drop,
    ];
  },

  finishDrop: (spec, world) => whileRootsPaused(spec.after ?? [], [], world),
};
