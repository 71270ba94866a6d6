import type { Account, Session } from "../account";
import { invented } from "../errors";
import { opensBlock } from "../scripting/grammar";
import { Parser, parsePath } from "../sql/parser";

export interface TaskFault {
  /** Counts from 1 in each run. BEGIN TRANSACTION and COMMIT count; a block and ROLLBACK do not. */
  statement: number;
  /** Its name, qualified or not. By default any task. */
  task?: string;
  /** How many runs fail. One by default. */
  times?: number;
}

/** Lets a test break a task's run between two statements, or have time pass there. */
export class TaskFaults {
  private faults: (TaskFault & { times: number })[] = [];
  private readonly statementsRun = new WeakMap<object, number>();

  constructor(private readonly statementMs = 0) {}

  add(fault: TaskFault): void {
    if (!Number.isInteger(fault.statement) || fault.statement < 1) {
      throw new RangeError(`A task's statements count from 1, so there is no statement ${fault.statement}.`);
    }
    this.faults.push({ ...fault, times: fault.times ?? 1 });
  }

  clear(): void {
    this.faults = [];
  }

  beforeStatement(account: Account, { job }: Session, sql: string): void {
    const task = job && account.catalog.get(job.id);
    if (!job || task?.kind !== "TASK") return;
    const p = new Parser(sql);
    if (opensBlock(p) || p.sees("ROLLBACK") || p.sees("EXECUTE IMMEDIATE")) return;
    const number = (this.statementsRun.get(job) ?? 0) + 1;
    this.statementsRun.set(job, number);
    if (number > 1) account.moveClockTo(account.now() + this.statementMs);
    const path = account.catalog.pathOf(task);
    const isMeant = (name: string): boolean =>
      parsePath(name).every((part, at, { length }) => part === path.at(at - length));
    const fault = this.faults.find(
      (it) => it.times > 0 && it.statement === number && (it.task === undefined || isMeant(it.task)),
    );
    if (!fault) return;
    fault.times--;
    throw invented(`Statement ${number} of task ${task.name} failed, as the test asked.`);
  }
}
