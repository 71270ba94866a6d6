// What tasks and alerts have in common.
import type { Context } from "../account";
import type { Entity, Job } from "../catalog/types";
import { schedule } from "../clock/schedule";
import { invented } from "../errors";
import type { Row } from "../result";
import { json, type Readers, reference, text } from "../sql/properties";

export const JOB_READERS: Readers = {
  WAREHOUSE: reference("WAREHOUSE", "run on a warehouse"),
  SCHEDULE: schedule,
  COMMENT: text,
  CONFIG: json,
};

export function newJob(base: Entity): Job {
  return { ...base, body: "", after: [], started: false, failures: 0 };
}

export function checkRepeat({ kind, name, started }: Job, { quirks }: Context, action: string): void {
  const side = kind === "TASK" ? quirks.repeatedTaskState : quirks.repeatedAlertState;
  if (side === "refused" && action === (started ? "RESUME" : "SUSPEND"))
    throw invented(`${name} is ${started ? "started" : "suspended"} already.`);
}

export function resumedJob({ account }: Context, job: Job): Partial<Job> {
  return {
    started: true,
    resumedOn: account.now(),
    failures: 0,
    suspendedReason: undefined,
    autoSuspended: job.autoSuspended && false,
  };
}

export function suspendedJob({ account }: Context, job: Job, reason: string): Partial<Job> {
  if (!job.started) return {};
  const autoSuspended = reason === "SUSPENDED_DUE_TO_ERRORS" || job.autoSuspended;
  return {
    started: false,
    lastSuspendedOn: account.now(),
    suspendedReason: reason,
    failures: 0,
    autoSuspended,
  };
}

export function jobCells({ props, started, condition, body }: Job, { quirks }: Context): Partial<Row> {
  const shownBody = quirks.bodyKeepsSemicolon ? body : body.replace(/;$/, "");
  return {
    warehouse: props.WAREHOUSE ?? quirks.serverlessWarehouse,
    schedule: props.SCHEDULE,
    state: started ? "started" : "suspended",
    condition,
    config: props.CONFIG,
    definition: shownBody,
    action: shownBody,
  };
}
