// The objects that a cloned database or schema brings with it.
import { childName, joinName, parentName, quoteName, splitName, storedName } from "../sql/identifiers";
import { literal } from "../sql/literals";
import { type ObjectId, objectId } from "../model/ids";
import { fullName, type Kind, type Live, named, nameInRow, references, type Spec } from "../model/kind";
import type { Account, Listing, Row, World } from "../model/world";

export interface Clone {
  name: string;
  source: string;
}

const CONTAINERS = [
  { namespace: "database", objects: "DATABASES", paged: true },
  { namespace: "schema", objects: "SCHEMAS", paged: true },
] satisfies Listing[];

/** The same object in another container; a name outside `from` stays as it is. */
export function moved(name: string, from: string, to: string): string {
  return name === from || name.startsWith(`${from}.`) ? to + name.slice(from.length) : name;
}

export function namesSource(text: string, { source }: Clone): boolean {
  // By text and not by tokens, since a body may hold its SQL in a string.
  const bare = (sql: string): string => sql.replaceAll('"', "").toUpperCase();
  const before = bare(text)
    .split(`${bare(storedName(source))}.`)
    .slice(0, -1);
  return before.some((piece) => !/[\w$]/.test(piece.slice(-1)));
}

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
    if (!isLater || desired.adopt || world.adoptAll) return clone;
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
    return isWarehouse || (key !== "comment" && namesSource(value, clone));
  });
  // Resuming cascades to the tables that read it, so the wanted state is always sent.
  const suspension = kind.properties.suspended?.pinned && { suspended: !desired.suspended };
  // A query that cannot be read may well name the source.
  const { query: _query, ...rest } = desired;
  const known = desired.targetLag !== undefined || kind.properties.query?.required ? rest : desired;
  return { ...known, ...Object.fromEntries(leftOver), ...suspension, enabled: false };
}

function isLeftBehind(listing: Listing, row: Row, clone: Clone): boolean {
  const is = (flag: string): boolean =>
    listing.objects === `${flag.toUpperCase()} TABLES` || /^(y|true)$/i.test(String(row[`is_${flag}`]));
  const isInteractiveView = /^[^(']*\bINTERACTIVE\s+MATERIALIZED\b/i.test(String(row.text));
  return (
    is("interactive") ||
    isInteractiveView ||
    is("external") ||
    (is("hybrid") && parentName(clone.name) !== "")
  );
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
function foreseeing(account: Account, clone: Clone): Account {
  const original = (name: string): string => moved(name, clone.name, clone.source);
  const copies = (listing: Listing, name: string, rows: Row[]): Row[] =>
    original(name) === name
      ? rows
      : rows.filter((row) => !isLeftBehind(listing, row, clone)).map((row) => copyOf(row, clone));
  const findAll: Account["findAll"] = async (listing, name) =>
    copies(listing, name, await account.findAll(listing, original(name)));
  const functionsIn = (name: string): string =>
    childName(quoteName(splitName(name)[0] as string), "INFORMATION_SCHEMA");
  return {
    findAll,
    find: async (listing, name) => (await findAll(listing, name))[0],
    async list(listing, scope, options) {
      const rows = await account.list(listing, original(scope), options);
      if (scope || listing.namespace !== "relation") return copies(listing, scope, rows);
      const originals = rows.filter((row) => nameInRow(row).startsWith(`${clone.source}.`));
      return [...rows, ...copies(listing, clone.name, originals)];
    },
    async ask(sql, about, session) {
      const [namespace = "", name = ""] = about.split(/:(.*)/s);
      const source = original(name);
      if (source === name) return account.ask(sql, about, session);
      const spell = sql.includes(literal(name)) ? literal : String;
      const aboutSource = sql
        .replace(spell(name), () => spell(source))
        .replace(`(${functionsIn(name)}`, () => `(${functionsIn(source)}`);
      const rows = await account.ask(aboutSource, objectId(namespace, source), session);
      // Of the policies on a table, only this kind is not set on its clone.
      return rows
        .filter((row) => row.POLICY_KIND !== "STORAGE_LIFECYCLE_POLICY")
        .map((row) => copyOf(row, clone));
    },
    forget: (ids) => account.forget(ids),
  };
}

/** In a preview, the world as it will be once the clone above this object is made. */
export async function withComingClone(kind: Kind, desired: Spec, world: World): Promise<World> {
  if (world.applying || kind.linkedBy) return world;
  for (const clone of clonesAbove(fullName(kind, desired), (id) => world.foreseen.get(id)?.cloneOf)) {
    if (!(await world.account.find(clone.listing, clone.name)))
      return { ...world, account: foreseeing(world.account, clone) };
  }
  return world;
}
