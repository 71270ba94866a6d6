import type { Context } from "../account";
import type { Entity, Job, Relation } from "../catalog/types";
import { finishTransitions } from "../statements/compute";
import { scheduledRefresh } from "../statements/pipelines";
import { runAlert, runGraph } from "./runs";
import { every, parseSchedule } from "./schedule";

interface Timer {
  entity: Entity;
  /** Changes when the time that it is due has to be worked out again. */
  key: string;
  next(after: number): number;
  fire(time: number): Promise<void>;
}

function timers(ctx: Context): Timer[] {
  const { catalog } = ctx;
  const tables = catalog
    .referring<Relation>("refreshes")
    .filter(({ refresh, props }) => !refresh!.suspended && typeof props.TARGET_LAG === "number");
  const jobs = ["TASK", "ALERT"]
    .flatMap((kind) => catalog.referring<Job>(`kind:${kind}`))
    .filter(({ started, props }) => started && props.SCHEDULE);
  const byAge = (a: Entity, b: Entity): number => a.id - b.id;
  return [
    ...tables.sort(byAge).map((table): Timer => ({
      entity: table,
      key: `${table.id} ${table.props.TARGET_LAG}`,
      next: (after) =>
        every(Number(table.props.TARGET_LAG) * 1000)(
          after,
          Math.min(table.createdOn, table.refresh!.dataTimestamp ?? Infinity),
        ),
      fire: () => scheduledRefresh(ctx, table),
    })),
    ...jobs.sort(byAge).map((job): Timer => ({
      entity: job,
      key: `${job.id} ${job.resumedOn} ${job.props.SCHEDULE}`,
      next: (after) => parseSchedule(String(job.props.SCHEDULE), ctx.quirks)(after, job.resumedOn!),
      fire: (time) => (job.kind === "TASK" ? runGraph : runAlert)(ctx, job, time),
    })),
  ];
}

/** Moves the clock forward, stopping at each moment when something is due. */
export async function advanceClock(ctx: Context, ms: number): Promise<void> {
  if (!Number.isFinite(ms) || ms < 0) throw new RangeError(`The clock cannot advance by ${ms} ms.`);
  let reached = ctx.account.now();
  const end = reached + ms;
  const due = new Map<string, number>();
  for (;;) {
    finishTransitions(ctx);
    const active = timers(ctx);
    for (const { key, next } of active) if ((due.get(key) ?? reached) <= reached) due.set(key, next(reached));
    reached = active.reduce((soonest, { key }) => Math.min(soonest, due.get(key)!), Infinity);
    ctx.account.moveClockTo(Math.min(reached, end));
    if (reached > end) return;
    for (const { key, entity, fire } of active)
      if (due.get(key) === reached && ctx.catalog.get(entity.id)) await fire(reached);
  }
}
