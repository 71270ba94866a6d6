/** The starts, and all that edges lead to from them. */
export function reachable<Node>(starts: Iterable<Node>, edges: ReadonlyMap<Node, Iterable<Node>>): Set<Node> {
  const reached = new Set(starts);
  for (const node of reached) for (const next of edges.get(node) ?? []) reached.add(next);
  return reached;
}
