// A task with predecessors can only be changed while the root of its graph is suspended.
import { topDown } from "../../model/graphs";
import { objectId } from "../../model/ids";
import { nameInRow } from "../../model/kind";
import { cellsEffect, type Effect, type Step, withEffects, withHold } from "../../model/steps";
import type { World } from "../../model/world";
import { childName, parentName, quoteName, storedName } from "../../sql/identifiers";
import { clauses } from "../../sql/literals";
import { predecessors, TASKS } from "../../model/listings";
import { isStarted, switchTo } from "./scheduled";
import { standardWarehouse } from "../../model/values";

export const TASK = { objectType: "TASK", namespace: "task" };
export const MARKER_SUFFIX = "$SNOWPLAN_RESUME";

export async function childrenOf(task: string, world: World): Promise<string[]> {
  const rows = await world.account.list(TASKS, parentName(task));
  return rows.filter((row) => predecessors(row).includes(task)).map((row) => nameInRow(row));
}

/** The other tasks of a graph are planned from its shape, and from whether its root runs. */
export function leavingTask(
  name: string,
  { after, enabled }: { after?: readonly string[]; enabled?: boolean },
): Effect {
  return cellsEffect(TASKS, name, {
    ...(after && { predecessors: JSON.stringify(after) }),
    ...(enabled !== undefined && { state: enabled ? "started" : "suspended" }),
  });
}

/** Snowflake suspends a task that loses its last predecessor. */
export function leavingPredecessors(name: string, after: readonly string[]): Effect {
  return leavingTask(name, { after, enabled: after.length === 0 ? false : undefined });
}

function declaredTask(name: string, world: World): { enabled?: boolean; after?: string[] } | undefined {
  return world.declarationOf(objectId("task", name))?.spec;
}

async function rootsOf(tasks: readonly string[], world: World): Promise<string[]> {
  const reached = new Set(tasks);
  const roots: string[] = [];
  for (const task of reached) {
    const above = predecessors(await world.account.find(TASKS, task));
    if (above.length === 0) roots.push(task);
    for (const predecessor of above) reached.add(predecessor);
  }
  return roots.sort();
}

/** For two lists of predecessors. */
export async function haveSameRoot(
  before: readonly string[],
  after: readonly string[],
  world: World,
): Promise<boolean> {
  return before.length > 0 && after.length > 0 && (await rootsOf([...before, ...after], world)).length === 1;
}

/**
 * A started task's comment cannot be changed, so the duty to resume a root that the program does not
 * declare is recorded as a task beside it, which is never started.
 */
export function markerOf(root: string): string {
  const stem = storedName(root).slice(0, 255 - MARKER_SUFFIX.length);
  return childName(parentName(root), quoteName(stem + MARKER_SUFFIX));
}

interface Pause {
  open: Step[];
  close: Step[];
  /** An interrupted run left the root suspended. */
  isOwed: boolean;
}

async function pauseOf(root: string, world: World): Promise<Pause> {
  const marker = markerOf(root);
  const [row, markerRow] = await Promise.all([
    world.account.find(TASKS, root),
    world.account.find(TASKS, marker),
  ]);
  const declared = declaredTask(root, world);
  const started = isStarted(row);
  const suspend = switchTo("SUSPEND", TASK, root);
  const runs = declared
    ? declared.enabled === true && !declared.after?.length
    : started || markerRow !== undefined;
  if (!runs)
    return {
      open: started ? withEffects([suspend], leavingTask(root, { enabled: false })) : [],
      close: [],
      isOwed: false,
    };

  const warehouse = standardWarehouse.read?.(row?.warehouse ?? null);
  const record = clauses(
    `CREATE TASK IF NOT EXISTS ${marker}`,
    warehouse && `WAREHOUSE = ${warehouse}`,
    "AS SELECT 1",
  );
  const open = [...(declared ? [] : [{ sql: record }]), suspend];
  const close = [
    switchTo("RESUME", TASK, root),
    ...(declared && !markerRow ? [] : [{ sql: `DROP TASK IF EXISTS ${marker}` }]),
  ];
  const key = objectId("task", root);
  const touching = (steps: Step[]): Step[] =>
    steps.map((step) => ({ ...step, touches: [key, objectId("task", marker)] }));
  return {
    open: withHold(key, "open", touching(open)),
    close: withHold(key, "close", touching(close)),
    isOwed: markerRow !== undefined || (row !== undefined && !started),
  };
}

/**
 * Wraps `steps` in the suspension of every root above the given predecessors. A root above the `former`
 * ones is only resumed, should an interrupted run have left it suspended.
 */
export async function whileRootsPaused(
  above: readonly string[],
  steps: Step[],
  world: World,
  former: readonly string[] = [],
): Promise<Step[]> {
  const needed = await rootsOf(above, world);
  const formerRoots = await rootsOf(
    former.map((task) => world.renamed("task", task)),
    world,
  );
  // In one order for all tasks, so that two which share both roots never wait for each other.
  const roots = [...new Set([...needed, ...formerRoots])].sort();
  const all = await Promise.all(roots.map((root) => pauseOf(root, world)));
  const pauses = all.filter(
    (pause, index) => pause.isOwed || (steps.length > 0 && needed.includes(roots[index] as string)),
  );
  return [...pauses.flatMap((pause) => pause.open), ...steps, ...pauses.flatMap((pause) => pause.close)];
}

export function link(verb: "ADD" | "REMOVE", task: string, others: readonly string[]): Step[] {
  const statement = (action: string): string => `ALTER TASK ${task} ${action} AFTER ${others.join(", ")}`;
  const undo = statement(verb === "ADD" ? "REMOVE" : "ADD");
  return others.length > 0 ? [{ sql: statement(verb), undo, about: objectId("task", task) }] : [];
}

/**
 * A graph has one root. So before a task goes under another, the tasks below it let go of those that
 * stay behind or, if the program leaves them behind too, of it. Their own steps then link them as declared.
 */
export async function untieDescendants(
  task: string,
  from: readonly string[],
  to: readonly string[],
  world: World,
): Promise<Step[]> {
  const [oldRoots, newRoots] = await Promise.all(
    [from, to].map((above) => (above.length > 0 ? rootsOf(above, world) : [task])),
  );
  if (oldRoots?.join() === newRoots?.join()) return [];
  const rows = await world.account.list(TASKS, parentName(task));
  const above = new Map(rows.map((row) => [nameInRow(row), predecessors(row)]));
  const moving = new Set([task]);
  const steps: Step[] = [];
  for (const child of topDown(
    [...above.keys()],
    (name) => above.get(name)?.filter((it) => above.has(it)) ?? [],
  )) {
    const links = above.get(child) ?? [];
    const [inside, outside] = [links.filter((it) => moving.has(it)), links.filter((it) => !moving.has(it))];
    if (child === task || inside.length === 0) continue;
    const declared = declaredTask(child, world);
    const finalName = (name: string): string => world.declarationOf(objectId("task", name))?.name ?? name;
    const goesAlong = inside.some((it) => declared?.after?.includes(finalName(it)));
    if (goesAlong || outside.length === 0) moving.add(child);
    if (outside.length === 0 || !(declared || world.isRemoved(objectId("task", child)))) continue;
    const [cut, kept] = goesAlong ? [outside, inside] : [inside, outside];
    steps.push(...withEffects(link("REMOVE", child, cut), leavingPredecessors(child, kept)));
  }
  return steps;
}
