import pLimit from "p-limit";

/** Orders the updates that the engine runs in parallel, where they would get in each other's way. */
export class Turns {
  private readonly queues = new Map<string, pLimit.Limit>();
  private readonly running = new Set<Promise<unknown>>();
  private lastAlone: Promise<unknown> = Promise.resolve();

  /** After all that has started, and before all that starts later. */
  alone<T>(work: () => Promise<T>): Promise<T> {
    const turn = Promise.allSettled([this.lastAlone, ...this.running]).then(work);
    this.lastAlone = Promise.allSettled([turn]);
    return turn;
  }

  /** Beside any others, except those with the same key. */
  together<T>(key: string | undefined, work: () => Promise<T>): Promise<T> {
    const turn = this.lastAlone.then(() => (key === undefined ? work() : this.queue(key)(work)));
    this.running.add(turn);
    return turn.finally(() => this.running.delete(turn));
  }

  private queue(key: string): pLimit.Limit {
    const queue = this.queues.get(key) ?? pLimit(1);
    this.queues.set(key, queue);
    return queue;
  }
}
