// Walks over resources that stand on each other. No recursion: a chain can be thousands long.
import { append } from "./program";

type Above<Node> = (entry: Node) => readonly Node[];

export function inverted<Node>(entries: readonly Node[], above: Above<Node>): Map<Node, Node[]> {
  const below = new Map<Node, Node[]>();
  for (const entry of entries) for (const other of above(entry)) append(below, other, entry);
  return below;
}

/** Each after all that are above it. Those in or below a cycle are left out. */
export function topDown<Node>(entries: readonly Node[], above: Above<Node>): Node[] {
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
export function* cycles<Node>(entries: readonly Node[], above: Above<Node>): Iterable<[Node, ...Node[]]> {
  const sound = new Set(topDown(entries, above));
  const seen = new Set(sound);
  for (const start of entries) {
    const path: Node[] = [];
    let at = start;
    for (; !seen.has(at); at = above(at).find((other) => !sound.has(other)) as Node) {
      seen.add(at);
      path.push(at);
    }
    if (path.includes(at)) yield [at, ...path.slice(path.indexOf(at) + 1)];
  }
}

/** The groups that hang together, whichever way the edges point. */
export function* components<Node>(entries: readonly Node[], above: Above<Node>): Iterable<Node[]> {
  const below = inverted(entries, above);
  const seen = new Set<Node>();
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
