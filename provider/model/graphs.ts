// Walks over resources that stand on each other. No recursion: a chain can be thousands long.
import { append } from "./program";
import type { RuleEntry } from "./rule";

type Above = (entry: RuleEntry) => readonly RuleEntry[];

export function inverted(entries: readonly RuleEntry[], above: Above): Map<RuleEntry, RuleEntry[]> {
  const below = new Map<RuleEntry, RuleEntry[]>();
  for (const entry of entries) for (const other of above(entry)) append(below, other, entry);
  return below;
}

/** Each after all that are above it. Those in or below a cycle are left out. */
export function topDown(entries: readonly RuleEntry[], above: Above): RuleEntry[] {
  const below = inverted(entries, above);
  const waiting = new Map(entries.map((entry) => [entry, above(entry).length]));
  const order = entries.filter((entry) => waiting.get(entry) === 0);
  for (const entry of order) {
    for (const next of below.get(entry) ?? []) {
      waiting.set(next, (waiting.get(next) as number) - 1);
      if (waiting.get(next) === 0) order.push(next);
    }
  }
  return order;
}

/** Cycles that share no member. */
export function* cycles(entries: readonly RuleEntry[], above: Above): Iterable<[RuleEntry, ...RuleEntry[]]> {
  const sound = new Set(topDown(entries, above));
  const seen = new Set(sound);
  for (const start of entries) {
    const path: RuleEntry[] = [];
    let at = start;
    for (; !seen.has(at); at = above(at).find((other) => !sound.has(other)) as RuleEntry) {
      seen.add(at);
      path.push(at);
    }
    if (path.includes(at)) yield [at, ...path.slice(path.indexOf(at) + 1)];
  }
}

/** The groups that hang together, whichever way the edges point. */
export function* components(entries: readonly RuleEntry[], above: Above): Iterable<RuleEntry[]> {
  const below = inverted(entries, above);
  const seen = new Set<RuleEntry>();
  for (const start of entries) {
    if (seen.has(start)) continue;
    const members = new Set([start]);
    for (const member of members) {
      seen.add(member);
      for (const next of [...above(member), ...(below.get(member) ?? [])]) members.add(next);
    }
    yield [...members];
  }
}
