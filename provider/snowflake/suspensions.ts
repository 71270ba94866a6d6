// Resources that run at the same time share a suspension: none of them resumes before all are done.
import type { ObjectId } from "../model/ids";

interface Suspension {
  holders: number;
  /** The resumes that wait for the last holder. */
  waiting: (() => Promise<void>)[];
  ended?: Promise<unknown>;
}

export class Suspensions {
  private readonly open = new Map<ObjectId, Suspension>();

  /** Waits if the object is being resumed just now. */
  async join(key: ObjectId): Promise<void> {
    let suspension = this.open.get(key);
    for (; suspension?.ended; suspension = this.open.get(key)) await suspension.ended;
    suspension ??= { holders: 0, waiting: [] };
    suspension.holders++;
    this.open.set(key, suspension);
  }

  /** `resume` runs once the last holder has left. That is a wait only for work under way, which cannot hang. */
  leave(key: ObjectId, resume: () => Promise<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const suspension = this.open.get(key) as Suspension;
      suspension.waiting.push(() => resume().then(resolve, reject));
      if (--suspension.holders > 0) return;
      suspension.ended = Promise.all(suspension.waiting.map((start) => start())).then(() =>
        this.open.delete(key),
      );
    });
  }
}
