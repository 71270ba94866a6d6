import type { Context } from "../account";
import { fullName } from "../catalog/names";
import type { Job } from "../catalog/types";
import { capitalized } from "../errors";
import { type Row, tabulate, timestamp } from "../result";
import { jobCells } from "./jobs";
import type { Statements } from "./objects";
import { commonCells, describeStatement, showStatement } from "./show";
import { followersOf, isRoot, predecessorsOf } from "./task-graph";

const COLUMNS = `created_on, name, id, database_name, schema_name, owner, comment, warehouse, schedule, predecessors,
  state, definition, condition, allow_overlapping_execution, error_integration, last_committed_on, last_suspended_on,
  owner_role_type, config, task_relations, last_suspended_reason, success_integration, scheduling_mode,
  target_completion_interval, execute_as_user, overlap_policy, created_by_user`;

function row(task: Job, ctx: Context): Partial<Row> {
  const { props } = task;
  const cells = jobCells(task, ctx);
  const nameOf = (other: Job | undefined): string | undefined => other && fullName(ctx, other);
  const Predecessors = predecessorsOf(ctx, task).map(nameOf);
  const FinalizerTask = nameOf(followersOf(ctx, task).find(({ finalizes }) => finalizes !== undefined));
  const FinalizedRootTask = nameOf(
    task.finalizes === undefined ? undefined : ctx.catalog.get(task.finalizes),
  );
  const overlap = isRoot(task) ? (props.OVERLAP_POLICY ?? "NO_OVERLAP") : null;
  return {
    ...cells,
    id: `01b00000-0000-0000-0000-${task.id.toString(16).padStart(12, "0")}`,
    predecessors: JSON.stringify(Predecessors, null, 2),
    state: ctx.quirks.taskStateCase === "lower" ? cells.state : capitalized(String(cells.state)),
    allow_overlapping_execution: String(overlap && overlap !== "NO_OVERLAP"),
    error_integration: props.ERROR_INTEGRATION ?? "null",
    success_integration: props.SUCCESS_INTEGRATION ?? "null",
    last_committed_on: timestamp(task.resumedOn),
    last_suspended_on: timestamp(task.lastSuspendedOn),
    task_relations: JSON.stringify({ Predecessors, FinalizerTask, FinalizedRootTask }),
    last_suspended_reason: task.suspendedReason,
    scheduling_mode: props.WAREHOUSE ? null : props.TARGET_COMPLETION_INTERVAL ? "FLEXIBLE" : "FIXED",
    target_completion_interval: props.TARGET_COMPLETION_INTERVAL,
    execute_as_user: task.executeAs,
    overlap_policy: overlap,
  };
}

export const taskListings: Statements = {
  ...showStatement("TASKS", { kind: "TASK", columns: COLUMNS, row, only: { "ROOT ONLY": isRoot } }),
  ...describeStatement<Job>("TASK", (task, ctx) =>
    tabulate(COLUMNS, [{ ...commonCells(task, ctx), ...row(task, ctx) }]),
  ),
};
