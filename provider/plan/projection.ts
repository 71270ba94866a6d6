// The account as a plan's steps will leave it: the snapshot, with the effects of the steps so far laid over it.
import { type NameMap, type Namespace, type ObjectId, objectId, splitId } from "../model/ids";
import { type Kind, mapCells, nameInRow } from "../model/kind";
import type { Effect } from "../model/steps";
import type { Account, Listing, ListOptions, Row } from "../model/world";
import { parentName } from "../sql/identifiers";
import { withClone } from "./clones";
import { neverExisted, Renames, withContainers } from "./renames";

/** One resource's use of the projection, which decides what it must run before and after. */
export interface View {
  account: Account;
  /** The resources whose effects it was shown. */
  reliesOn: Set<string>;
  /** The objects that it looked up, by their names in the snapshot. */
  lookedAt: Set<ObjectId>;
}

type MapRow = (row: Row, map: NameMap) => Row;

interface RenamedRow {
  row: Row;
  reliesOn: Set<string>;
}

function nameOf(listing: Listing, row: Row): string {
  return listing.nameOf?.(row) ?? nameInRow(row, listing.nameColumn);
}

function mapperOf(listing: Listing): MapRow {
  return (row, map) => {
    const columns = ["database_name", "schema_name", listing.nameColumn ?? "name"].filter((it) => row[it]);
    const renamed = listing.nameOf ? row : mapCells(row, listing.namespace, columns, map);
    return listing.mapNames?.(renamed, map) ?? renamed;
  };
}

function isInside(name: string, scope: string): boolean {
  return scope === "" || name.startsWith(`${scope}.`);
}

function scopeIn(map: NameMap, scope: string): string {
  return scope && map(parentName(scope) ? "schema" : "database", scope);
}

/** Snowflake is never asked about what takes over a freed name. */
function withoutVacancies(account: Account): Account {
  return {
    find: async (listing, name) => (neverExisted(name) ? undefined : account.find(listing, name)),
    findAll: async (listing, name) => (neverExisted(name) ? [] : account.findAll(listing, name)),
    list: async (listing, scope, options) =>
      neverExisted(scope) ? [] : account.list(listing, scope, options),
    ask: async (about, sql, options) => (neverExisted(about) ? [] : account.ask(about, sql, options)),
  };
}

/** It keeps everything under the names in the snapshot, and renames on the way out. */
export class Projection {
  readonly renames = new Renames();
  /** Goes up with each effect. */
  version = 0;
  private account: Account;
  /** By listing, then by object: the rows that replace the snapshot's. */
  private readonly edited = new Map<string, Map<string, Row[]>>();
  /** The resource whose effect on an object came last. */
  private readonly authors = new Map<ObjectId, string>();
  /** Objects that go to another database or schema. */
  private readonly movers: ObjectId[] = [];
  /** Kept until an effect meets an object that the row names, so that a rename costs no pass over all the listings. */
  private readonly renamedRows = new Map<Row, RenamedRow>();
  /** Kinds index a list by its identity, so it stays the same for as long as its rows do. */
  private renamedLists = new WeakMap<Row[], { rows: Row[]; reliesOn: Set<string> }>();
  private readonly rowsNaming = new Map<ObjectId, Set<Row>>();

  constructor(
    snapshot: Account,
    private readonly kinds: readonly Kind[],
  ) {
    this.account = withoutVacancies(snapshot);
  }

  /** The id that the object has in the snapshot. */
  originalId(id: ObjectId): ObjectId {
    const [namespace, name] = splitId(id);
    return objectId(namespace, this.renames.before(namespace, name));
  }

  authorOf(originalId: ObjectId): string | undefined {
    return this.authors.get(originalId);
  }

  /** Returns the objects that it changes, by their names in the snapshot. */
  async apply(effect: Effect, author: string): Promise<ObjectId[]> {
    const ids = await this.change(effect);
    for (const id of ids) {
      this.authors.set(id, author);
      for (const row of this.rowsNaming.get(id) ?? []) this.renamedRows.delete(row);
      if (this.rowsNaming.delete(id)) this.renamedLists = new WeakMap();
    }
    this.version++;
    return ids;
  }

  view(): View {
    const [reliesOn, lookedAt] = [new Set<string>(), new Set<ObjectId>()];
    const original: NameMap = (namespace, name) => {
      const before = this.renames.before(namespace, name);
      lookedAt.add(objectId(namespace, before));
      this.noteAuthors(namespace, before, reliesOn);
      return before;
    };
    const findAll: Account["findAll"] = async (listing, name) => {
      const rows = await this.originalRows(listing, original(listing.namespace, name));
      return this.renamed(rows, mapperOf(listing), reliesOn);
    };
    const account: Account = {
      findAll,
      find: async (listing, name) => (await findAll(listing, name))[0],
      list: (listing, scope, options) => this.list(listing, scope, options, original, reliesOn),
      ask: async (about, sql, options = {}) => {
        const [namespace, name] = splitId(about);
        const warehouse = options.warehouse && this.renames.before("warehouse", options.warehouse);
        const id = objectId(namespace, original(namespace, name));
        const rows = await this.account.ask(id, sql, { ...options, warehouse });
        return options.mapNames ? this.renamed(rows, options.mapNames, reliesOn) : rows;
      },
    };
    return { account, reliesOn, lookedAt };
  }

  private async change(effect: Effect): Promise<ObjectId[]> {
    const { before } = this.renames;
    if ("rename" in effect) {
      const { namespace, from, to } = effect.rename;
      const id = this.originalId(objectId(namespace, from));
      if (parentName(from) !== parentName(to)) this.movers.push(id);
      this.renames.apply(effect.rename);
      return [id, this.originalId(objectId(namespace, from)), ...this.renames.copiesOf(id)];
    }
    if ("clone" in effect) {
      const [name, source] = [scopeIn(before, effect.clone.name), scopeIn(before, effect.clone.source)];
      this.account = withClone(this.account, { name, source }, this.kinds);
      return [objectId(parentName(name) ? "schema" : "database", name)];
    }
    const { listing, name, edit } = effect;
    const rows = edit(await this.view().account.findAll(listing, name));
    const edited = this.edited.get(listing.objects) ?? new Map<string, Row[]>();
    edited.set(
      before(listing.namespace, name),
      rows.map((row) => mapperOf(listing)(row, before)),
    );
    this.edited.set(listing.objects, edited);
    return [this.originalId(objectId(listing.namespace, name))];
  }

  private noteAuthors(namespace: Namespace, originalName: string, reliesOn: Set<string>): void {
    if (this.authors.size === 0) return;
    for (const id of withContainers(namespace, originalName)) {
      const author = this.authors.get(id);
      if (author !== undefined) reliesOn.add(author);
    }
  }

  private async originalRows(listing: Listing, originalName: string): Promise<Row[]> {
    return this.edited.get(listing.objects)?.get(originalName) ?? this.account.findAll(listing, originalName);
  }

  private renamed(rows: Row[], mapRow: MapRow, reliesOn: Set<string>): Row[] {
    if (this.renames.isEmpty) return rows;
    let known = this.renamedLists.get(rows);
    if (!known) {
      const each = rows.map((row) => this.renamedRows.get(row) ?? this.renameRow(row, mapRow));
      const authors = new Set<string>();
      for (const it of each) for (const author of it.reliesOn) authors.add(author);
      known = { rows: each.map(({ row }) => row), reliesOn: authors };
      this.renamedLists.set(rows, known);
    }
    for (const author of known.reliesOn) reliesOn.add(author);
    return known.rows;
  }

  private renameRow(row: Row, mapRow: MapRow): RenamedRow {
    const reliesOn = new Set<string>();
    const map: NameMap = (namespace, name) => {
      for (const id of withContainers(namespace, name))
        this.rowsNaming.set(id, (this.rowsNaming.get(id) ?? new Set()).add(row));
      const after = this.renames.after(namespace, name);
      if (after !== name) this.noteAuthors(namespace, name, reliesOn);
      return after;
    };
    const renamed = { row: mapRow(row, map), reliesOn };
    this.renamedRows.set(row, renamed);
    return renamed;
  }

  private async list(
    listing: Listing,
    scope: string,
    options: ListOptions | undefined,
    original: NameMap,
    reliesOn: Set<string>,
  ): Promise<Row[]> {
    const { namespace } = listing;
    const originalScope = scopeIn(original, scope);
    const all = await this.account.list(listing, originalScope, options);
    const isCopy = (row: Row): boolean => this.renames.isCopy(objectId(namespace, nameOf(listing, row)));
    const listed = this.renames.hasCopies ? all.filter((row) => !isCopy(row)) : all;
    const movers = this.movers.map(splitId).flatMap((id) => (id[0] === namespace ? id[1] : []));
    const belongs = (name: string): boolean => isInside(this.renames.after(namespace, name), scope);
    // These are looked up one by one, since the snapshot lists them otherwise, elsewhere or not at all.
    const special = [...new Set([...(this.edited.get(listing.objects)?.keys() ?? []), ...movers])].filter(
      (name) =>
        (isInside(name, originalScope) || belongs(name)) && !this.renames.isCopy(objectId(namespace, name)),
    );
    if (special.length === 0) return this.renamed(listed, mapperOf(listing), reliesOn);
    for (const name of special) this.noteAuthors(namespace, name, reliesOn);
    const others = await Promise.all(special.filter(belongs).map((name) => this.originalRows(listing, name)));
    const replaced = new Set(special);
    const rows = [...listed.filter((row) => !replaced.has(nameOf(listing, row))), ...others.flat()];
    return this.renamed(rows, mapperOf(listing), reliesOn);
  }
}
