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
  hasSecrets?: boolean;
}

/** What the program declares. The engine shows a provider one resource at a time; this is the whole. */
export class Program<Entry extends Declared = Declared> {
  private readonly byId = new Map<ObjectId, Entry>();
  private readonly specs = new Map<ObjectId, Entry["spec"][]>();
  private readonly byKind = new Map<string, Entry[]>();
  private readonly bySource = new Map<string, Entry[]>();

  constructor(entries: readonly Entry[] = []) {
    for (const entry of entries) this.add(entry);
  }

  /** An entry comes again once more of its inputs are known. */
  add(entry: Entry): void {
    append(this.specs, entry.id, entry.spec);
    const known = this.byId.get(entry.id);
    const newSources = entry.sources.filter((source) => !known?.sources.includes(source));
    if (known) Object.assign(known, entry);
    else append(this.byKind, entry.kind, entry);
    this.byId.set(entry.id, known ?? entry);
    for (const source of newSources) append(this.bySource, source, known ?? entry);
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
