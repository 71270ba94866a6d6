import { isRelation, namespaceOf } from "./kinds";
import type { Container, Dropped, Entity, Job, Path } from "./types";

export const ACCOUNT_ID = 0;

export interface CatalogData {
  nextId: number;
  entities: Entity[];
  dropped?: Dropped[];
}

/** The keys under which `Catalog.referring` finds an object. */
function referencesOf(entity: Entity): string[] {
  const { futureGrants = [], inheritedGrants = [] } = entity as Partial<Container>;
  const grants = [...entity.grants, ...futureGrants, ...inheritedGrants];
  const keys = [`kind:${entity.kind}`, `role:${entity.owner}`];
  for (const grant of grants) keys.push(`role:${grant.grantee}`, `role:${grant.grantedBy}`);
  if (entity.session !== undefined) keys.push(`session:${entity.session}`);
  if (entity.kind.endsWith("ROLE")) {
    for (const { grantee } of entity.grants) keys.push(`member:${grantee}`);
  } else if (isRelation(entity)) {
    for (const source of entity.sources) keys.push(`source:${source.at(-1)}`);
    for (const use of entity.policies) keys.push(`id:${use.policy}`);
    for (const { references } of entity.constraints) if (references) keys.push(`id:${references.table}`);
    if (entity.refresh) keys.push("refreshes");
  } else if (entity.kind === "TASK") {
    const { after, finalizes } = entity as Job;
    for (const id of finalizes === undefined ? after : [finalizes]) keys.push(`id:${id}`);
  }
  return keys;
}

function slot<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}

/** Every object of the account, indexed by id, by name and by what it refers to. */
export class Catalog {
  /** Goes up with every change. */
  revision = 0;
  /** Oldest first. */
  readonly dropped: Dropped[];
  private nextId: number;
  private readonly byId = new Map<number, Entity>();
  private readonly byName = new Map<number, Map<string, Map<string, Entity>>>();
  private readonly byReference = new Map<string, Set<Entity>>();
  private readonly references = new Map<Entity, string[]>();

  constructor(data: CatalogData = { nextId: ACCOUNT_ID, entities: [] }) {
    this.nextId = data.nextId;
    this.dropped = data.dropped ?? [];
    for (const entity of data.entities) this.add(entity);
  }

  get size(): number {
    return this.byId.size;
  }

  get account(): Entity {
    return this.get(ACCOUNT_ID)!;
  }

  newId(): number {
    return this.nextId++;
  }

  get<E extends Entity = Entity>(id: number): E | undefined {
    return this.byId.get(id) as E | undefined;
  }

  child<E extends Entity = Entity>(parent: number, kind: string, name: string): E | undefined {
    return this.byName.get(parent)?.get(namespaceOf(kind))?.get(name) as E | undefined;
  }

  /** What a parent holds in the namespace of `kind`, or in all of them. */
  children<E extends Entity = Entity>(parent: number, kind?: string): E[] {
    const namespaces = this.byName.get(parent);
    const chosen =
      kind === undefined ? [...(namespaces?.values() ?? [])] : [namespaces?.get(namespaceOf(kind))];
    return chosen.flatMap((names) => [...(names?.values() ?? [])]) as E[];
  }

  referring<E extends Entity = Entity>(key: string): E[] {
    return [...(this.byReference.get(key) ?? [])] as E[];
  }

  /** The object itself, then its schema, database and account. */
  lineage(entity: Entity): Entity[] {
    const parent = this.get(entity.parent);
    return parent ? [entity, ...this.lineage(parent)] : [entity];
  }

  /** All that an object holds, parents first. */
  descendants(entity: Entity): Entity[] {
    return this.children(entity.id).flatMap((child) => [child, ...this.descendants(child)]);
  }

  pathOf(entity: Entity): Path {
    return this.lineage(entity)
      .slice(0, -1)
      .map(({ name }) => name)
      .reverse();
  }

  add(entity: Entity): void {
    this.revision++;
    this.byId.set(entity.id, entity);
    const namespaces = slot(this.byName, entity.parent, () => new Map<string, Map<string, Entity>>());
    slot(namespaces, namespaceOf(entity.kind), () => new Map<string, Entity>()).set(entity.name, entity);
    const keys = referencesOf(entity);
    this.references.set(entity, keys);
    for (const key of keys) slot(this.byReference, key, () => new Set<Entity>()).add(entity);
  }

  /** Takes out one object. What it holds stays under its id. */
  remove(entity: Entity): void {
    this.revision++;
    this.byId.delete(entity.id);
    const names = this.byName.get(entity.parent)?.get(namespaceOf(entity.kind));
    if (names?.get(entity.name) === entity) names.delete(entity.name);
    for (const key of this.references.get(entity) ?? []) this.byReference.get(key)?.delete(entity);
    this.references.delete(entity);
  }

  /** The way to change a stored object, so that the indexes follow. */
  update<E extends Entity>(entity: E, changes: Partial<E>): void {
    this.remove(entity);
    this.add(Object.assign(entity, changes));
  }

  toJSON(): CatalogData {
    return { nextId: this.nextId, entities: [...this.byId.values()], dropped: this.dropped };
  }
}
