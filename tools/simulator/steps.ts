// The order in which the simulated engine takes the steps that are ready.
import { createHash } from "node:crypto";

export interface Pace {
  /** Picks among the steps that are ready. Without one, they start as they arrive. */
  seed?: number;
  /** As --parallel. */
  parallel?: number;
}

/** Whole numbers below a limit, the same ones for the same seed. */
export function seededChoices(seed: number): (limit: number) => number {
  let count = 0;
  return (limit) => createHash("md5").update(`${seed} ${count++}`).digest().readUInt32BE() % limit;
}

/** After a failure nothing new starts. */
export class Steps {
  private readonly ready: (() => void)[] = [];
  private readonly running = new Set<Promise<unknown>>();
  private readonly errors: unknown[] = [];
  private readonly choose?: (limit: number) => number;
  private readonly parallel: number;
  private isDue = false;
  private stop!: () => void;
  private readonly stopped = new Promise<void>((resolve) => (this.stop = resolve));

  constructor({ seed, parallel = Infinity }: Pace = {}) {
    this.choose = seed === undefined ? undefined : seededChoices(seed);
    this.parallel = parallel;
  }

  /** As with the real engine, the caller never hears of work that failed or was not started. */
  run(work: () => Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      this.ready.push(() => {
        const step: Promise<unknown> = work()
          .then(resolve, (error: unknown) => this.fail(error))
          .finally(() => {
            this.running.delete(step);
            this.startSoon();
          });
        this.running.add(step);
      });
      this.startSoon();
    });
  }

  fail(error: unknown): void {
    this.errors.push(error);
    this.stop();
  }

  async outcomeOf(run: Promise<unknown>): Promise<void> {
    await Promise.race([run.catch((error: unknown) => this.fail(error)), this.stopped]);
    await Promise.all(this.running);
    if (this.errors.length > 0) throw this.errors[0];
  }

  /** A turn later, so that all that became ready together takes part in the choice. */
  private startSoon(): void {
    if (this.isDue || this.ready.length === 0) return;
    this.isDue = true;
    setImmediate(() => {
      this.isDue = false;
      const { ready, running, errors, choose } = this;
      while (errors.length === 0 && ready.length > 0 && running.size < this.parallel) {
        ready.splice(choose?.(ready.length) ?? 0, 1)[0]?.();
        // Some steps start while others are half done.
        if (choose?.(2) === 0) return this.startSoon();
      }
    });
  }
}
