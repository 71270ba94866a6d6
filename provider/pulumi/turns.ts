/** Keeps planning apart from steps that are under way, which leave the account in a passing state. */
export class Turns {
  private readonly running = new Set<Promise<unknown>>();
  private lastAlone: Promise<unknown> = Promise.resolve();

  /** After all that has started, and before all that starts later. */
  alone<T>(work: () => Promise<T>): Promise<T> {
    const turn = Promise.allSettled([this.lastAlone, ...this.running]).then(work);
    this.lastAlone = Promise.allSettled([turn]);
    return turn;
  }

  together<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.lastAlone.then(work);
    this.running.add(turn);
    return turn.finally(() => this.running.delete(turn));
  }
}
