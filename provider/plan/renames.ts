import { type Namespace, type ObjectId, objectId, splitId } from "../model/ids";
import type { Rename } from "../model/steps";
import { childName, joinName, parentName, quoteName, splitName, storedName } from "../sql/identifiers";

/** No real name holds this character. */
const NEVER_EXISTED = "\0";

/** Whether `Renames.before` made the name up, for an object that takes over a freed name. */
export function neverExisted(name: string): boolean {
  return name.includes(NEVER_EXISTED);
}

const ASIDE_SUFFIX = "$SNOWPLAN_ASIDE";

/** Where an object waits for a moment while others swap names with it. */
export function asideName(name: string): string {
  const stem = storedName(name).slice(0, 255 - ASIDE_SUFFIX.length);
  return childName(parentName(name), quoteName(stem + ASIDE_SUFFIX));
}

/** The database or schema that holds an object. */
export function containerOf(name: string): [namespace: Namespace, name: string] | undefined {
  const parts = name ? splitName(name).slice(0, -1) : [];
  return parts.length === 0 ? undefined : [parts.length === 1 ? "database" : "schema", joinName(parts)];
}

export function withContainers(namespace: Namespace, name: string): ObjectId[] {
  const container = containerOf(name);
  return [objectId(namespace, name), ...(container ? withContainers(...container) : [])];
}

/** Maps between the names that objects had at one moment and those that they have after some renames. */
export class Renames {
  private readonly forward = new Map<ObjectId, string>();
  private readonly backward = new Map<ObjectId, string>();
  /** The copies that have taken an object's place, each with that object's name. */
  private readonly originals = new Map<ObjectId, string>();

  get isEmpty(): boolean {
    return this.forward.size === 0;
  }

  has(before: ObjectId): boolean {
    return this.forward.has(before);
  }

  get hasCopies(): boolean {
    return this.originals.size > 0;
  }

  copiesOf(before: ObjectId): ObjectId[] {
    return [...this.originals].flatMap(([copy, name]) =>
      objectId(splitId(copy)[0], name) === before ? copy : [],
    );
  }

  isCopy(before: ObjectId): boolean {
    return this.originals.has(before);
  }

  /** Without those that start from one of these objects. */
  without(ids: ReadonlySet<ObjectId>): Renames {
    const rest = new Renames();
    for (const [id, after] of this.forward) if (!ids.has(id)) rest.record(...splitId(id), after);
    return rest;
  }

  /** One more rename, after those so far. What a database or schema holds moves with it. */
  apply({ namespace, from, to, hasCopy }: Rename): void {
    const original = this.before(namespace, from);
    if (hasCopy) this.originals.set(objectId(namespace, this.before(namespace, to)), original);
    // Whatever is made under the freed name is another object than the one that had it.
    const vacancy = quoteName(`${NEVER_EXISTED}${this.forward.size}`);
    this.record(namespace, childName(containerOf(from)?.[1] ?? "", vacancy), from);
    this.record(namespace, original, to);
  }

  /** For renames that are known by their results alone, in any order. */
  record(namespace: Namespace, before: string, after: string): void {
    this.forward.set(objectId(namespace, before), after);
    this.backward.set(objectId(namespace, after), before);
  }

  readonly after = (namespace: Namespace, name: string): string =>
    follow(this.forward, namespace, this.originals.get(objectId(namespace, name)) ?? name);

  readonly before = (namespace: Namespace, name: string): string => follow(this.backward, namespace, name);
}

function follow(names: ReadonlyMap<ObjectId, string>, namespace: Namespace, name: string): string {
  if (names.size === 0) return name;
  const renamed = names.get(objectId(namespace, name));
  const container = renamed === undefined && containerOf(name);
  if (!container) return renamed ?? name;
  return follow(names, ...container) + name.slice(container[1].length);
}
