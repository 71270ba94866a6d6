export const FAULTS = [
  "refuse",
  "unavailable",
  "lost-reply",
  "expired-token",
  "expired-login",
  "hang",
] as const;
export type FaultKind = (typeof FAULTS)[number];

export interface Fault {
  match: RegExp | ((sql: string) => boolean);
  /** How many matching statements pass first. */
  skip?: number;
  /** How many requests it strikes, retries included. One by default. */
  times?: number;
  fault: FaultKind;
}

export class Faults {
  private pending: Required<Fault>[] = [];

  add({ match, fault, skip = 0, times = 1 }: Fault): void {
    if (!FAULTS.includes(fault))
      throw new Error(`Unknown fault "${fault}". Choose from: ${FAULTS.join(", ")}.`);
    this.pending.push({ match, fault, skip, times });
  }

  clear(): void {
    this.pending = [];
  }

  /** The fault that strikes this request, if any. */
  draw(sql: string): FaultKind | undefined {
    for (const entry of this.pending) {
      const { match } = entry;
      if (entry.times <= 0 || !(typeof match === "function" ? match(sql) : sql.search(match) >= 0)) continue;
      if (entry.skip-- > 0) continue;
      entry.times--;
      return entry.fault;
    }
    return undefined;
  }
}
