// Runs the steps of plans, which may overlap, and leaves nothing suspended that was running.
import { setTimeout as sleep } from "node:timers/promises";
import type { ObjectId } from "../model/ids";
import type { Condition, Step } from "../model/steps";
import { SnowflakeError } from "./errors";
import { Suspensions } from "./suspensions";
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

/** Runs just before a step that has a `lastLook`, and throws to stop it. */
export type Guard = (step: Step) => Promise<void>;

interface Progress extends Outcome {
  /** The steps whose turn has not come. */
  unsent: Step[];
  guard?: Guard;
  /** The suspensions that it has joined and not left. */
  held: Set<ObjectId>;
  undo: Step[];
}

/** The next steps that close the suspension. A slice can open and close the same one several times. */
function nextClosing(unsent: readonly Step[], key: ObjectId): Step[] {
  const own = unsent.filter(({ hold }) => hold?.key === key);
  const start = own.findIndex(({ hold }) => hold?.edge === "close");
  const end = own.findIndex(({ hold }, index) => index > start && hold?.edge === "open");
  return start < 0 ? [] : own.slice(start, end < 0 ? undefined : end);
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
  private readonly suspensions = new Suspensions();

  constructor(
    private readonly query: Query,
    private readonly listings: SharedListings,
    private readonly deadlineSeconds: number,
  ) {}

  async run(planned: readonly Step[], own: ObjectId, guard?: Guard): Promise<Outcome> {
    const steps = planned.map((step) => ({ ...step, touches: [step.about ?? own, ...(step.touches ?? [])] }));
    const progress: Progress = {
      unsent: [...steps],
      guard,
      held: new Set(),
      undo: [],
      achieved: new Set(),
      warnings: [],
      failures: [],
    };
    const { achieved, warnings, failures, held, undo } = progress;
    const noting = (work: Promise<unknown>): Promise<unknown> =>
      work.catch((error: unknown) => {
        if (!(error instanceof StepError)) throw error;
        failures.push({ step: error.step, error: error.error });
      });
    await noting(this.runInOrder(progress));
    if (failures.length > 0 && !achieved.has("definition")) {
      for (const step of undo.reverse()) await noting(this.insist(step));
    }
    const closingOrder = steps.flatMap(({ hold }) => (hold?.edge === "close" ? hold.key : []));
    for (const key of new Set([...closingOrder, ...held])) await noting(this.close(key, progress));
    return { achieved, warnings, failures };
  }

  private async runInOrder(progress: Progress): Promise<void> {
    const { unsent, held, undo, guard } = progress;
    const join = async (key: ObjectId): Promise<void> => {
      if (!held.has(key)) await this.suspensions.join(key);
      held.add(key);
    };
    // An earlier run suspended this and never resumed it, so resume it even if this run fails.
    const firstEdges = new Map(
      unsent.toReversed().flatMap(({ hold }) => (hold ? [[hold.key, hold.edge]] : [])),
    );
    for (const [key, edge] of [...firstEdges].reverse()) if (edge === "close") await join(key);
    const abandoned = new Set<ObjectId>();
    for (let step = unsent[0]; step; step = unsent[0]) {
      if (step.hold) await join(step.hold.key);
      if (step.hold?.edge === "close") {
        await this.close(step.hold.key, progress);
        continue;
      }
      unsent.shift();
      if (!step.about || !abandoned.has(step.about)) {
        if (!(await this.runOrWarn(step, progress, guard)) && step.about) abandoned.add(step.about);
        if (step.achieves === "move") undo.length = 0;
        if (step.undo) undo.push({ sql: step.undo, touches: step.touches });
      }
    }
  }

  private async close(key: ObjectId, { unsent, held }: Progress): Promise<void> {
    if (!held.delete(key)) return;
    const closing = nextClosing(unsent, key);
    for (const step of closing) unsent.splice(unsent.indexOf(step), 1);
    await this.suspensions.leave(key, async () => {
      for (const step of closing) await this.insist(step);
    });
  }

  private async runOrWarn(step: Step, outcome: Outcome, guard?: Guard): Promise<boolean> {
    if (step.lastLook && guard) {
      this.listings.forget(step.touches ?? []);
      await guard(step).catch((error: unknown) => Promise.reject(new StepError(step, error)));
    }
    try {
      await this.runStep(step, () => outcome.achieved.add(step.achieves));
      return true;
    } catch (error) {
      if (!step.warnsInstead || !doesNotCompile((error as StepError).error)) throw error;
      outcome.warnings.push(step.warnsInstead);
      return false;
    }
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
