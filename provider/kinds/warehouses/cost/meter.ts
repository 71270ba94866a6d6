import { HOUR } from "./rates";

/** Adds up what one warehouse is billed as its clusters start and stop. */
export class Meter {
  credits = 0;
  private now = 0;
  private clusters = 0;
  private clusterRate = 0;
  private extraRate = 0;
  /** Clusters that started together, the oldest first. */
  private readonly starts: { at: number; count: number }[] = [];

  constructor(private readonly minimumSeconds: number) {}

  advance(time: number): void {
    if (this.clusters > 0 && time > this.now) {
      this.credits += ((this.clusters * this.clusterRate + this.extraRate) * (time - this.now)) / HOUR;
    }
    this.now = time;
  }

  /** The newest clusters stop first, and pay for what is left of their minimum. */
  scaleTo(clusters: number): void {
    if (clusters > this.clusters) this.starts.push({ at: this.now, count: clusters - this.clusters });
    for (let excess = this.clusters - clusters; excess > 0;) {
      const newest = this.starts.at(-1) as { at: number; count: number };
      const stopping = Math.min(excess, newest.count);
      const unused = Math.max(0, newest.at + this.minimumSeconds - this.now);
      this.credits += (stopping * this.clusterRate * unused) / HOUR;
      excess -= stopping;
      newest.count -= stopping;
      if (newest.count === 0) this.starts.pop();
    }
    this.clusters = clusters;
  }

  /** Credits an hour for each cluster, and for the whole warehouse while it runs. */
  setRates(clusterRate: number, extraRate: number): void {
    this.clusterRate = clusterRate;
    this.extraRate = extraRate;
  }
}
