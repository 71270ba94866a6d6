// The order in which the resources of a stack are planned and run.
import { cycles, topDown } from "../model/graphs";
import { type ObjectId, objectId } from "../model/ids";
import { declare } from "../model/inputs";
import { type Kind, references } from "../model/kind";
import { append, type Declared, Program } from "../model/program";
import { heldIds, isStale, type Member } from "./member";

/** Where edges form a cycle, the weakest gives way. */
const enum Strength {
  /** It saves a detour, or keeps two resources from undoing each other's work. */
  Preferred,
  /** A name in a property or in a query. */
  Implied,
  /** Pulumi's own `dependsOn` or `parent`, or a resource given as a value. */
  Explicit,
}

export interface Position {
  member: Member;
  /** One more than the deepest that it comes after. Members of equal depth do not depend on each other. */
  depth: number;
  needs: Member[];
  /** The members that it only had better come after. */
  prefersAfter: Member[];
}

class Graph {
  private readonly edges = new Map<Member, Map<Member, Strength>>();

  constructor(private readonly members: readonly Member[]) {
    for (const member of members) this.edges.set(member, new Map());
  }

  add(member: Member | undefined, before: Member | undefined, strength: Strength): void {
    const edges = member && this.edges.get(member);
    if (edges && before && before !== member && this.edges.has(before))
      edges.set(before, Math.max(strength, edges.get(before) ?? strength));
  }

  /** By depth, then by URN, so that the order never depends on when a resource was declared. */
  sorted(): Position[] {
    const above = (member: Member): Member[] => [...(this.edges.get(member)?.keys() ?? [])];
    for (let found; (found = [...cycles(this.members, above)]).length > 0;)
      for (const cycle of found) this.cutWeakestEdge(cycle);
    const positions = new Map<Member, Position>();
    for (const member of topDown(this.members, above)) {
      const isNeeded = (other: Member): boolean => this.edges.get(member)?.get(other) !== Strength.Preferred;
      const before = above(member);
      const depth = before.reduce((most, other) => Math.max(most, (positions.get(other)?.depth ?? 0) + 1), 0);
      const [needs, prefersAfter] = [before.filter(isNeeded), before.filter((other) => !isNeeded(other))];
      positions.set(member, { member, depth, needs, prefersAfter });
    }
    const byUrn = new Intl.Collator("en", { numeric: true });
    return [...positions.values()].sort(
      (left, right) => left.depth - right.depth || byUrn.compare(left.member.urn, right.member.urn),
    );
  }

  private cutWeakestEdge(cycle: readonly Member[]): void {
    const links = cycle.map((member, index) => {
      const [edges, before] = [this.edges.get(member), cycle[(index + 1) % cycle.length] as Member];
      return { edges, before, strength: edges?.get(before) ?? 0 };
    });
    const weakest = links.reduce((best, link) => (link.strength < best.strength ? link : best));
    weakest.edges?.delete(weakest.before);
  }
}

/** The objects that a resource names, also where only its query does. */
export function namedBy(kind: Kind, { spec, sources }: Declared, program: Program): ObjectId[] {
  return [
    ...references(kind, spec),
    ...sources.map((source) => objectId("relation", source)),
    ...(kind.comesAfter?.(spec, program) ?? []),
  ];
}

function addImplied(graph: Graph, entries: ReadonlyMap<Member, Declared>): void {
  const program = new Program([...entries.values()]);
  const byId = new Map<ObjectId, Member[]>();
  for (const [member, { id }] of entries) append(byId, id, member);
  for (const [member, entry] of entries) {
    for (const id of namedBy(member.kind, entry, program))
      for (const other of byId.get(id) ?? []) graph.add(member, other, Strength.Implied);
    for (const { id } of member.kind.comesBefore?.(entry.spec, program) ?? [])
      for (const other of byId.get(id) ?? []) graph.add(other, member, Strength.Implied);
  }
}

/** For the declared resources. */
export function changeOrder(members: readonly Member[], program: Program): Position[] {
  const graph = new Graph(members);
  const entries = new Map(members.flatMap((it) => (it.declared?.entry ? [[it, it.declared.entry]] : [])));
  addImplied(graph, entries);
  const byUrn = new Map(members.map((member) => [member.urn, member]));
  const holders = new Map(members.flatMap((it) => heldIds(it).map((id) => [id, it])));
  for (const member of members) {
    const { kind, declared, located } = member;
    for (const urn of declared?.dependsOn ?? []) graph.add(member, byUrn.get(urn), Strength.Explicit);
    // It takes a name, or a place in a link, that another gives up.
    if (declared?.entry && !kind.sharedBy)
      graph.add(member, holders.get(declared.entry.id), Strength.Preferred);
    if (!located || !isStale(member)) continue;
    // What it lets go of may be rebuilt, and would then get back a grant or an attachment that had just been removed.
    for (const id of namedBy(kind, declare(kind, located), program))
      graph.add(member, holders.get(id), Strength.Preferred);
  }
  return graph.sorted();
}

/** For the resources that go: each after those that stood on it, which `needs` gives. The engine keeps to no other order. */
export function removalOrder(members: readonly Member[]): Position[] {
  const graph = new Graph(members);
  addImplied(graph, new Map(members.map((it) => [it, declare(it.kind, it.located ?? it.attempted ?? {})])));
  const positions = graph.sorted().reverse();
  const dependents = new Map<Member, Member[]>();
  for (const { member, needs } of positions) for (const other of needs) append(dependents, other, member);
  return positions.map((position) => ({ ...position, needs: dependents.get(position.member) ?? [] }));
}
