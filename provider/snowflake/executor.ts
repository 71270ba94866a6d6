// Runs the steps of plans, which may overlap, and leaves nothing suspended that was running.
import { setTimeout as sleep } from "node:timers/promises";
import type { ObjectId } from "../model/ids";
import type { Condition, Step } from "../model/steps";
import { SnowflakeError } from "./errors";
import type { SharedListings } from "./listings";
import type { Query } from "./show";

const CLOSING_ATTEMPTS = 3;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;
const DOES_NOT_EXIST = "002003";
const INSUFFICIENT_PRIVILEGES = "003001";

export interface Outcome {
  achieved: Set<Step["achieves"]>;
  warnings: string[];
  /** The first is what stopped the plan; any others came while putting things back. */
  failures: { step: Step; error: unknown }[];
}

interface Hold {
  holders: number;
  opened: Promise<void>;
  closers: Map<string, Step>;
  closed?: Promise<void>;
}

class StepError extends Error {
  constructor(
    readonly step: Step,
    readonly error: unknown,
  ) {
    super(step.sql);
  }
}

function doesNotCompile(error: unknown): boolean {
  return (
    error instanceof SnowflakeError &&
    error.code !== INSUFFICIENT_PRIVILEGES &&
    (error.code === DOES_NOT_EXIST || /compilation error/i.test(error.text))
  );
}

export class Executor {
  private readonly holds = new Map<ObjectId, Hold>();

  constructor(
    private readonly query: Query,
    private readonly listings: SharedListings,
    private readonly deadlineSeconds: number,
  ) {}

  async run(planned: readonly Step[], own: ObjectId): Promise<Outcome> {
    const steps = planned.map((step) => ({ ...step, touches: [step.about ?? own, ...(step.touches ?? [])] }));
    const outcome: Outcome = { achieved: new Set(), warnings: [], failures: [] };
    const held = new Set<ObjectId>();
    const undo: Step[] = [];
    const noting = (work: Promise<void>): Promise<unknown> =>
      work.catch((error: unknown) => {
        if (!(error instanceof StepError)) throw error;
        outcome.failures.push({ step: error.step, error: error.error });
      });
    await noting(this.runInOrder(steps, held, undo, outcome));
    if (outcome.failures.length > 0 && !outcome.achieved.has("definition")) {
      for (const step of undo.reverse()) await noting(this.insist(step));
    }
    for (const key of [...held].reverse()) await noting(this.release(key));
    return outcome;
  }

  private async runInOrder(
    steps: readonly Step[],
    held: Set<ObjectId>,
    undo: Step[],
    outcome: Outcome,
  ): Promise<void> {
    const edge = (key: ObjectId, side: "open" | "close"): Step[] =>
      steps.filter(({ hold }) => hold?.key === key && hold.edge === side);
    const entered = new Set<ObjectId>();
    const enter = async (key: ObjectId): Promise<void> => {
      if (entered.has(key)) return;
      entered.add(key);
      await this.acquire(key, edge(key, "open"), edge(key, "close"), () => held.add(key));
    };
    // What an interrupted run left open is owed whatever happens now.
    for (const { hold } of steps) if (hold && edge(hold.key, "open").length === 0) await enter(hold.key);
    const abandoned = new Set<ObjectId>();
    for (const step of steps) {
      if (step.hold?.edge === "open") await enter(step.hold.key);
      else if (step.hold) await (held.delete(step.hold.key) && this.release(step.hold.key));
      else if (!step.about || !abandoned.has(step.about)) {
        if (!(await this.runOrWarn(step, outcome)) && step.about) abandoned.add(step.about);
        if (step.undo) undo.push({ sql: step.undo, touches: step.touches });
      }
    }
  }

  private async runOrWarn(step: Step, outcome: Outcome): Promise<boolean> {
    try {
      await this.runStep(step, () => outcome.achieved.add(step.achieves));
      return true;
    } catch (error) {
      if (!step.warnsInstead || !doesNotCompile((error as StepError).error)) throw error;
      outcome.warnings.push(step.warnsInstead);
      return false;
    }
  }

  private async acquire(
    key: ObjectId,
    openers: Step[],
    closers: Step[],
    onJoined: () => void,
  ): Promise<void> {
    let hold = this.holds.get(key);
    for (; hold?.closed; hold = this.holds.get(key)) await Promise.allSettled([hold.closed]);
    hold ??= { holders: 0, opened: this.inTurn(openers, (step) => this.runStep(step)), closers: new Map() };
    this.holds.set(key, hold);
    hold.holders++;
    for (const step of closers) hold.closers.set(step.sql, step);
    onJoined();
    await hold.opened;
  }

  private async release(key: ObjectId): Promise<void> {
    const hold = this.holds.get(key);
    if (!hold || --hold.holders > 0) return;
    hold.closed = this.inTurn([...hold.closers.values()], (step) => this.insist(step)).finally(() =>
      this.holds.delete(key),
    );
    await hold.closed;
  }

  private async inTurn(steps: readonly Step[], run: (step: Step) => Promise<void>): Promise<void> {
    for (const step of steps) await run(step);
  }

  /** For the steps that restore service, all of which can be repeated. */
  private async insist(step: Step, attemptsLeft = CLOSING_ATTEMPTS - 1): Promise<void> {
    if (attemptsLeft === 0) return this.runStep(step);
    await this.runStep(step).catch(() =>
      sleep(FIRST_PAUSE_MS).then(() => this.insist(step, attemptsLeft - 1)),
    );
  }

  /** `onRan` comes before the confirmation, which may fail although the statement took effect. */
  private async runStep(step: Step, onRan?: () => void): Promise<void> {
    const touches = step.touches ?? [];
    try {
      if (step.waitsFor) await this.waitFor(step.waitsFor, touches);
      // Also after an error: the statement may have run all the same.
      await this.query(step.sql, step.session).finally(() => this.listings.forget(touches));
      onRan?.();
      if (step.createsEmpty) this.listings.knowEmpty(step.createsEmpty);
      if (step.confirmedBy) await this.waitFor(step.confirmedBy, touches);
    } catch (error) {
      throw new StepError(step, error);
    }
  }

  private async waitFor(condition: Condition, touches: readonly ObjectId[]): Promise<void> {
    const deadline = Date.now() + this.deadlineSeconds * 1000;
    for (
      let pause = FIRST_PAUSE_MS;
      !(await condition.holds(this.listings));
      pause = Math.min(pause * 2, LONGEST_PAUSE_MS)
    ) {
      if (Date.now() > deadline) {
        throw new Error(
          `Waited ${this.deadlineSeconds} s for ${condition.description}. Run again, or raise snowplan:deadlineSeconds.`,
        );
      }
      await sleep(pause);
      this.listings.forget(touches);
    }
  }
}
