// A task with predecessors can only be changed while the root of its graph is suspended.
import { z } from "zod";
import { objectId } from "../../model/ids";
import { nameInRow } from "../../model/kind";
import { type Step, withHold } from "../../model/steps";
import type { Row, World } from "../../model/world";
import { canonicalName, childName, parentName, quoteName, storedName } from "../../sql/identifiers";
import { parseJsonCell } from "../../sql/json-cells";
import { clauses } from "../../sql/literals";
import { TASKS } from "../../model/listings";
import { isStarted, switchTo } from "./scheduled";
import { standardWarehouse } from "../../model/values";

export const TASK = { objectType: "TASK", namespace: "task" };
export const MARKER_SUFFIX = "$SNOWPLAN_RESUME";

export function predecessors(row: Row | undefined): string[] {
  return parseJsonCell(String(row?.predecessors || "[]"), z.array(z.string()), "a list of tasks").map(
    canonicalName,
  );
}

export async function childrenOf(task: string, world: World): Promise<string[]> {
  const rows = await world.account.list(TASKS, parentName(task));
  return rows.filter((row) => predecessors(row).includes(task)).map((row) => nameInRow(row));
}

function declaredTask(name: string, world: World): { enabled?: boolean; after?: string[] } | undefined {
  return world.program.get(objectId("task", name))?.spec;
}

async function rootsOf(tasks: readonly string[], world: World): Promise<string[]> {
  const reached = new Set(tasks);
  const roots: string[] = [];
  for (const task of reached) {
    // In a preview, the tasks above have not been changed or made yet.
    const declared = world.applying ? undefined : declaredTask(task, world);
    const above = declared ? (declared.after ?? []) : predecessors(await world.account.find(TASKS, task));
    if (above.length === 0) roots.push(task);
    for (const predecessor of above) reached.add(predecessor);
  }
  return roots.sort();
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
  const foreseen = world.applying ? undefined : world.foreseen.get(objectId("task", root))?.enabled;
  const started = foreseen === undefined ? isStarted(row) : foreseen === true;
  const suspend = switchTo("SUSPEND", TASK, root);
  const runs = declared
    ? declared.enabled === true && !declared.after?.length
    : started || markerRow !== undefined;
  if (!runs) return { open: started ? [suspend] : [], close: [], isOwed: false };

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
  const roots = new Set([
    ...needed,
    ...(await rootsOf(
      former.map((task) => world.renames.follow("task", task)),
      world,
    )),
  ]);
  const all = await Promise.all([...roots].map((root) => pauseOf(root, world)));
  const pauses = all.filter((pause, index) => pause.isOwed || (steps.length > 0 && index < needed.length));
  return [...pauses.flatMap((pause) => pause.open), ...steps, ...pauses.flatMap((pause) => pause.close)];
}

export function link(verb: "ADD" | "REMOVE", task: string, others: readonly string[]): Step[] {
  const statement = (action: string): string => `ALTER TASK ${task} ${action} AFTER ${others.join(", ")}`;
  const undo = statement(verb === "ADD" ? "REMOVE" : "ADD");
  return others.length > 0 ? [{ sql: statement(verb), undo, about: objectId("task", task) }] : [];
}
