// One run of a task graph or of an alert.
import { authorizeJob } from "../access/requirements";
import type { Context, Session } from "../account";
import { ACCOUNT_ID } from "../catalog/catalog";
import type { Job } from "../catalog/types";
import { SqlError } from "../errors";
import { evaluate } from "../scripting/interpreter";
import { useCompute } from "../statements/compute";
import { suspendedJob } from "../statements/jobs";
import { PARAMETERS } from "../statements/parameter-table";
import { effective } from "../statements/parameters";
import { graphInOrder } from "../statements/task-graph";
import { defaultSecondaryRoles } from "../statements/users";

/** Does some work in a session of the job's own. Gives the error that ended it, if one did. */
async function attempt(
  ctx: Context,
  job: Job,
  scheduledTime: number,
  work: (own: Context) => Promise<unknown>,
): Promise<SqlError | undefined> {
  const [database, schema] = ctx.catalog.pathOf(job);
  const warehouse = job.props.WAREHOUSE as string | undefined;
  const session: Session = ctx.account.newSession({
    role: job.owner,
    parameters: Object.fromEntries(
      Object.entries(job.props).filter(([name]) => PARAMETERS[name]?.levels.includes("SESSION")),
    ),
    ...(job.executeAs !== undefined && {
      user: job.executeAs,
      secondaryRoles: defaultSecondaryRoles(ctx.catalog.child(ACCOUNT_ID, "USER", job.executeAs)),
    }),
    database,
    schema,
    warehouse,
    serverless: warehouse === undefined,
    job: { id: job.id, scheduledTime },
  });
  try {
    authorizeJob(ctx, job, "run");
    await work({ ...ctx, session, run: (sql, other = session) => ctx.run(sql, other) });
    return undefined;
  } catch (error) {
    if (error instanceof SqlError) return error;
    throw error;
  } finally {
    if (session.inTransaction) await ctx.run("ROLLBACK", session);
  }
}

/** Counts consecutive failures. Returns whether this one suspended the job. */
function tally(ctx: Context, job: Job, failed: boolean, limit: number, time: number): boolean {
  if (!ctx.catalog.get(job.id)) return false;
  const failures = failed ? job.failures + 1 : 0;
  const suspends = job.started && limit > 0 && failures >= limit;
  ctx.catalog.update(job, {
    failures,
    lastSuccess: failed ? job.lastSuccess : time,
    ...(suspends && suspendedJob(ctx, job, "SUSPENDED_DUE_TO_ERRORS")),
  });
  return suspends;
}

async function runTask(
  ctx: Context,
  task: Job,
  time: number,
  retries: number,
): Promise<{ state: string; error?: SqlError }> {
  let state = "SUCCEEDED";
  const error = await attempt(ctx, task, time, async (own) => {
    if (task.condition !== undefined && !(await evaluate(own, task.condition))) state = "SKIPPED";
    else {
      useCompute(own);
      await own.run(task.body);
    }
  });
  if (error && retries > 0) return runTask(ctx, task, time, retries - 1);
  return { state: error ? "FAILED" : state, error };
}

export async function runGraph(ctx: Context, root: Job, time: number): Promise<void> {
  const retries = Number(effective(ctx, root, "TASK_AUTO_RETRY_ATTEMPTS"));
  const passed = new Set<number>();
  let failed = false;
  const fail = (): boolean =>
    tally(ctx, root, true, Number(effective(ctx, root, "SUSPEND_TASK_AFTER_NUM_FAILURES")), time);
  for (const task of graphInOrder(ctx, root)) {
    // A suspended child counts as having succeeded, as long as a sibling leads on.
    const waitsFor = task.after.filter((id) => id === root.id || ctx.catalog.get<Job>(id)?.started);
    const ready =
      task.finalizes !== undefined || (waitsFor.length > 0 && waitsFor.every((id) => passed.has(id)));
    if (task !== root && !(task.started && ready)) continue;
    const { state, error } = await runTask(ctx, task, time, retries);
    const suspended = error && !failed && fail();
    failed ||= error !== undefined;
    ctx.account.record("TASK", task, suspended ? "FAILED_AND_AUTO_SUSPENDED" : state, time, error);
    if (state === "SUCCEEDED") passed.add(task.id);
    if (task === root && state === "SKIPPED") return;
  }
  if (!failed) tally(ctx, root, false, 0, time);
}

export async function runAlert(ctx: Context, alert: Job, time: number): Promise<void> {
  let triggered = false;
  const error = await attempt(ctx, alert, time, async (own) => {
    useCompute(own);
    const result = (own.session.job!.conditionResult = await own.run(alert.condition!));
    triggered = result.rows.length > 0;
    if (triggered) await own.run(alert.body);
  });
  const [good, bad] = triggered ? ["TRIGGERED", "ACTION_FAILED"] : ["CONDITION_FALSE", "CONDITION_FAILED"];
  ctx.account.record("ALERT", alert, error ? bad! : good!, time, error);
  tally(ctx, alert, error !== undefined, Number(alert.props.SUSPEND_ALERT_AFTER_NUM_FAILURES ?? 0), time);
}
