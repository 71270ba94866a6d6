// The objects that a cloned database or schema brings with it.
import { type ObjectId, objectId, splitId } from "../model/ids";
import { fullName, type Kind, type Live, named, nameInRow, references, type Spec } from "../model/kind";
import { DATABASES, SCHEMAS } from "../model/listings";
import type { Clone } from "../model/steps";
import type { Account, Listing, Row, World } from "../model/world";
import { joinName, moved, namesContainer, parentName, splitName } from "../sql/identifiers";

const CONTAINERS = [DATABASES, SCHEMAS];

/** The containers above `name`, outermost first, for which `sourceOf` knows a source. */
function clonesAbove(name: string, sourceOf: (id: ObjectId) => unknown): (Clone & { listing: Listing })[] {
  const parts = splitName(name);
  return CONTAINERS.slice(0, parts.length - 1).flatMap((listing, index) => {
    const container = joinName(parts.slice(0, index + 1));
    const source = sourceOf(objectId(listing.namespace, container));
    return typeof source === "string" ? [{ name: container, source, listing }] : [];
  });
}

/** The declared clone whose source had an object of this kind and name when it was made. */
export async function originOf(kind: Kind, desired: Spec, world: World): Promise<Clone | undefined> {
  if (kind.linkedBy) return undefined;
  const name = fullName(kind, desired);
  for (const clone of clonesAbove(name, (id) => world.program.get(id)?.spec.cloneOf)) {
    const inSource = named(kind, desired, moved(name, clone.name, clone.source));
    const original = await kind.observe(inSource, world, () => false);
    if (!original) continue;
    const container = await world.account.find(clone.listing, clone.name);
    const isLater = Date.parse(String(original.row.created_on)) > Date.parse(String(container?.created_on));
    if (!isLater || desired.adopt) return clone;
  }
  return undefined;
}

/**
 * Stands in for what was last deployed. What the program leaves out is not compared as a rule, but a
 * copy must not keep its source's warehouses or conditions, nor stay suspended.
 */
export function asCloned(kind: Kind, desired: Spec, live: Live, clone: Clone): Spec {
  const leftOver = Object.entries(live.values).filter(([key, value]) => {
    if (desired[key] !== undefined || typeof value !== "string") return false;
    const isWarehouse = references(kind, { [key]: value }).some((id) => id.startsWith("warehouse:"));
    return isWarehouse || (key !== "comment" && namesContainer(value, clone.source));
  });
  // Resuming cascades to the tables that read it, so the wanted state is always sent.
  const suspension = kind.properties.suspended?.pinned && { suspended: !desired.suspended };
  // A query that cannot be read may well name the source.
  const { query: _query, ...rest } = desired;
  const known = desired.targetLag !== undefined || kind.properties.query?.required ? rest : desired;
  return { ...known, ...Object.fromEntries(leftOver), ...suspension, enabled: false };
}

/** Definitions keep their text. Names that Snowflake holds as references follow, and nothing is running. */
function copyOf(row: Row, { name, source }: Clone): Row {
  const copy: Row = { ...row, created_on: undefined };
  const [from, to] = [splitName(source), splitName(name)];
  for (const key of Object.keys(row).filter((column) => /(database|_db)(_name)?$/i.test(column))) {
    const schemaKey = key.replace("database", "schema").replace(/DATABASE|DB/, "SCHEMA");
    const keys = [key, schemaKey].slice(0, from.length);
    if (keys.every((column, index) => row[column] === from[index]))
      keys.forEach((column, index) => (copy[column] = to[index]));
  }
  if (row.predecessors) {
    const tasks = JSON.parse(String(row.predecessors)) as string[];
    copy.predecessors = JSON.stringify(tasks.map((task) => moved(joinName(splitName(task)), source, name)));
  }
  if (row.state) copy.state = "suspended";
  if (row.scheduling_state) copy.scheduling_state = "SUSPENDED";
  return copy;
}

/** Answers for a clone that is not there yet, from its source. */
export function withClone(account: Account, clone: Clone, kinds: readonly Kind[]): Account {
  const container = parentName(clone.name) ? "schema" : "database";
  const original = (name: string): string =>
    name === clone.name ? name : moved(name, clone.name, clone.source);
  const inside = (scope: string): string => moved(scope, clone.name, clone.source);
  const copies = (listing: Listing, rows: Row[]): Row[] => {
    const isLeftOut = (row: Row): boolean =>
      kinds.some(
        (kind) => kind.namespace === listing.namespace && kind.isLeftOutOfClone?.(row, listing, container),
      );
    return rows.filter((row) => !isLeftOut(row)).map((row) => copyOf(row, clone));
  };
  const findAll: Account["findAll"] = async (listing, name) => {
    const rows = await account.findAll(listing, original(name));
    return original(name) === name ? rows : copies(listing, rows);
  };
  return {
    findAll,
    find: async (listing, name) => (await findAll(listing, name))[0],
    async list(listing, scope, options) {
      const rows = await account.list(listing, inside(scope), options);
      if (inside(scope) !== scope) return copies(listing, rows);
      if (scope || !listing.spansDatabase) return rows;
      const originals = rows.filter((row) => nameInRow(row).startsWith(`${clone.source}.`));
      return [...rows, ...copies(listing, originals)];
    },
    async ask(about, sql, options) {
      const [namespace, name] = splitId(about);
      if (original(name) === name) return account.ask(about, sql, options);
      const rows = await account.ask(objectId(namespace, original(name)), sql, options);
      // Of the policies on a table, only this kind is not set on its clone.
      return rows
        .filter((row) => row.POLICY_KIND !== "STORAGE_LIFECYCLE_POLICY")
        .map((row) => copyOf(row, clone));
    },
  };
}
