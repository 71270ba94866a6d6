import type { Context } from "../account";
import { fullName } from "../catalog/names";
import type { Job } from "../catalog/types";
import { SqlError, uncoded } from "../errors";

function tasksWithIds({ catalog }: Context, ids: (number | undefined)[]): Job[] {
  return ids.flatMap((id) => (id === undefined ? [] : (catalog.get<Job>(id) ?? [])));
}

export const predecessorsOf = (ctx: Context, task: Job): Job[] => tasksWithIds(ctx, task.after);

/** Its children and its finalizer. */
export const followersOf = ({ catalog }: Context, task: Job): Job[] =>
  catalog.referring<Job>(`id:${task.id}`);

export const isRoot = ({ after, finalizes }: Job): boolean => after.length === 0 && finalizes === undefined;

const leadersOf = (ctx: Context, task: Job): Job[] => tasksWithIds(ctx, [...task.after, task.finalizes]);

function closure(start: Job, next: (task: Job) => Job[]): Job[] {
  const found = new Map([[start.id, start]]);
  for (const task of found.values()) for (const it of next(task)) if (!found.has(it.id)) found.set(it.id, it);
  return [...found.values()];
}

export function requireSuspendedRoot(ctx: Context, task: Job): void {
  const root = closure(task, (it) => leadersOf(ctx, it)).find((it) => isRoot(it) && it.started);
  if (!root) return;
  throw new SqlError(
    "091421",
    "22000",
    `Unable to update graph with root task ${fullName(ctx, root)} since that root task is not suspended.`,
  );
}

/** The tasks of a graph, each after its predecessors. Refuses a graph that could not run. */
export function graphInOrder(ctx: Context, member: Job): Job[] {
  const graph = closure(member, (it) => [...leadersOf(ctx, it), ...followersOf(ctx, it)]);
  const ordered = new Map<number, Job>();
  for (let waiting = graph; waiting.length > 0; waiting = waiting.filter(({ id }) => !ordered.has(id))) {
    const ready = waiting.filter(({ after }) => after.every((id) => ordered.has(id)));
    if (ready.length === 0)
      throw new SqlError(
        "091445",
        "22000",
        `Graph has at least one cycle containing task ${waiting[0]!.name}.`,
      );
    for (const task of ready) ordered.set(task.id, task);
  }
  if (graph.filter(isRoot).length > 1)
    throw uncoded("The graph has more than one root task (one without predecessors)");
  return [...ordered.values()].sort(
    (a, b) => Number(a.finalizes !== undefined) - Number(b.finalizes !== undefined),
  );
}
