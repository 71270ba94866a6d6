// Reads who holds what. One statement serves all grants of a role, unless it has more than SHOW returns.
import { clauses } from "../../sql/literals";
import { type NameMap, type ObjectId, objectId, splitId } from "../../model/ids";
import { append } from "../../model/program";
import type { Listing, Row, World } from "../../model/world";
import { canonicalName, quoteName, storedName } from "../../sql/identifiers";
import { unlessUnreadable } from "../../sql/text-error";
import { ROLES, TABLES, VIEWS } from "../../model/listings";
import { isYes } from "../../model/values";
import { privilegeSpelling } from "./privileges";
import { plural, securableNamed } from "./securables";
import { type Target, targetId, targetKey, targetText } from "./targets";

/** SHOW GRANTS takes LIMIT, but no FROM to go on with. */
export const MOST_ROWS = 10_000;

/** The privileges that a role holds on one target, each with whether it has the grant option. */
export type Held = Record<string, boolean>;

function mapGrantNames(row: Row, map: NameMap): Row {
  const mapped = { ...row };
  const isRole = {
    grantee_name: (row.granted_to ?? row.grant_to) === "ROLE",
    role: true,
    name: row.granted_on === "ROLE",
  };
  for (const [column, holdsRole] of Object.entries(isRole))
    if (holdsRole && row[column]) mapped[column] = storedName(map("role", onePartName(row[column])));
  const target = targetInRow(row);
  if (!target?.name) return mapped;
  const name = map(...splitId(targetId(target)));
  if (name === target.name) return mapped;
  return { ...mapped, name: target.future ? `${name}.<${String(row.grant_on)}>` : name };
}

/** `what` is the statement from after SHOW up to the name, such as `GRANTS TO ROLE`. */
export function askGrants(
  what: string,
  about: ObjectId,
  world: World,
  options: { alsoAbout?: ObjectId[]; suffix?: string } = {},
): Promise<Row[]> {
  const sql = (name: string): string => clauses("SHOW", what, name, options.suffix);
  return world.account.ask(about, sql, { alsoAbout: options.alsoAbout, mapNames: mapGrantNames });
}

export function showGrants(
  what: string,
  about: ObjectId,
  world: World,
  alsoAbout?: ObjectId[],
): Promise<Row[]> {
  return askGrants(what, about, world, { alsoAbout, suffix: `LIMIT ${MOST_ROWS}` });
}

export function whole(rows: Row[], about: string): Row[] {
  if (rows.length < MOST_ROWS) return rows;
  throw new Error(
    `SHOW GRANTS stops at ${MOST_ROWS} rows, so ${about} cannot be checked. Group some grants under another role.`,
  );
}

/** Whether SHOW GRANTS quotes a name of one part is not documented. */
export function onePartName(cell: Row[string]): string {
  const text = String(cell);
  return /^"(?:[^"]|"")+"$/.test(text) ? canonicalName(text) : quoteName(text);
}

/** Undefined for the types of object that a Grant cannot be on. */
export function targetInRow(row: Row): Target | undefined {
  const securable = securableNamed(String(row.granted_on ?? row.grant_on));
  if (!securable || securable.parts === 0) return securable && { securable, name: "" };
  if (securable.parts === 1) return { securable, name: onePartName(row.name) };
  const isFuture = row.grant_on !== undefined;
  const text = isFuture ? String(row.name).replace(/\.<[^<>]*>$/, "") : String(row.name);
  const name = unlessUnreadable(() => canonicalName(text));
  if (!name || !isFuture) return name ? { securable, name } : undefined;
  return { securable, name, future: name.replace(/"[^"]*"/g, "").includes(".") ? "SCHEMA" : "DATABASE" };
}

const indexes = new WeakMap<Row[], Map<string, Row[]>>();

function rowsOn(target: Target, rows: Row[]): Row[] {
  let index = indexes.get(rows);
  if (!index) {
    indexes.set(rows, (index = new Map()));
    for (const row of rows) {
      const found = targetInRow(row);
      if (found) append(index, targetKey(found), row);
    }
  }
  return index.get(targetKey(target)) ?? [];
}

async function exists(target: Target, world: World): Promise<boolean> {
  if (!target.name) return true;
  const { type, namespace } = securableNamed(target.future ?? "") ?? target.securable;
  const listings: Listing[] =
    namespace === "relation" ? [TABLES, VIEWS] : [{ objects: plural(type), namespace }];
  const rows = await Promise.all(listings.map((listing) => world.account.find(listing, target.name)));
  return rows.some(Boolean);
}

async function rowsByTarget(role: string, target: Target, about: ObjectId[], world: World): Promise<Row[]> {
  if (!(await exists(target, world))) return [];
  const on = targetText(target).replace(/^INTERACTIVE /, "");
  const what = target.future
    ? `FUTURE GRANTS IN ${target.future}`
    : `GRANTS ON ${target.securable.type.replace(/^INTERACTIVE /, "")}`;
  return whole(await showGrants(what, targetId(target), world, about), `the grants on ${on}`).filter(
    (row) => (row.granted_to ?? row.grant_to) === "ROLE" && onePartName(row.grantee_name) === role,
  );
}

/** `grant` is the id under which the Grant's own statements are recorded. */
export async function heldOn(role: string, target: Target, grant: ObjectId, world: World): Promise<Held> {
  if (!(await world.account.find(ROLES, role))) return {};
  const about = [objectId("role", role), targetId(target), grant];
  const all = await showGrants(
    `${target.future ? "FUTURE " : ""}GRANTS TO ROLE`,
    objectId("role", role),
    world,
    about,
  );
  const rows = all.length < MOST_ROWS ? all : await rowsByTarget(role, target, about, world);
  const held: Held = {};
  // A privilege has a row for each grantor. An inherited one is a grant on the container, not on the object.
  for (const row of rowsOn(target, rows).filter(({ is_inherited }) => !isYes(is_inherited)))
    held[privilegeSpelling(String(row.privilege))] ||= isYes(row.grant_option);
  return held;
}

/** Such as `USER ALICE`, for a row of SHOW GRANTS OF ROLE. */
export function holderInRow(row: Row): string {
  return `${String(row.granted_to)} ${onePartName(row.grantee_name)}`;
}
