import type { ObjectId } from "./ids";

/** One resource of the program, as far as its inputs are known. */
export interface Declared {
  id: ObjectId;
  kind: string;
  /** Fully qualified. */
  name: string;
  spec: Record<string, unknown>;
  /** The relations that its query reads. */
  sources: string[];
}

/** What the program declares. */
export class Program<Entry extends Declared = Declared> {
  private readonly byId = new Map<ObjectId, Entry>();
  private readonly specs = new Map<ObjectId, Entry["spec"][]>();
  private readonly byKind = new Map<string, Entry[]>();
  private readonly bySource = new Map<string, Entry[]>();

  constructor(entries: readonly Entry[] = []) {
    for (const entry of entries) this.add(entry);
  }

  /** Of several resources for one object, the first stands for all but in `specsOf`. */
  private add(entry: Entry): void {
    append(this.specs, entry.id, entry.spec);
    if (this.byId.has(entry.id)) return;
    this.byId.set(entry.id, entry);
    append(this.byKind, entry.kind, entry);
    for (const source of entry.sources) append(this.bySource, source, entry);
  }

  get(id: ObjectId): Entry | undefined {
    return this.byId.get(id);
  }

  /** Of every resource that declares it, for the kinds that allow several. */
  specsOf(id: ObjectId): readonly Entry["spec"][] {
    return this.specs.get(id) ?? [];
  }

  all(): Entry[] {
    return [...this.byId.values()];
  }

  ofKind(kind: string): readonly Entry[] {
    return this.byKind.get(kind) ?? [];
  }

  readersOf(relation: string): readonly Entry[] {
    return this.bySource.get(relation) ?? [];
  }
}

export function append<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
