// Finds the selected objects through the kinds' own listings and readers.
import { kindNamed, KINDS } from "../../provider/kinds";
import { CONTENTS, listIfSupported } from "../../provider/kinds/containers/containers";
import { TABLES } from "../../provider/model/listings";
import { TABLE_POLICIES } from "../../provider/kinds/relations/policies";
import { tableKindOf } from "../../provider/kinds/relations/relation-types";
import { wholeSpec } from "../../provider/model/compare";
import { objectId } from "../../provider/model/ids";
import { fullName, idOf, type Kind, type Live, named, type Spec } from "../../provider/model/kind";
import type { Listing, Row, World } from "../../provider/model/world";
import { childName, quoteName } from "../../provider/sql/identifiers";
import type { Found, Inventory, Note } from "./found";
import { LINK_SOURCES } from "./links";
import type { Selection } from "./selection";

export const POLICY_KEYS = ["maskingPolicies", ...Object.values(TABLE_POLICIES).map(({ key }) => key)];

const NAMED_KINDS = KINDS.filter((kind) => !kind.linkedBy);
const SCHEMA_LISTINGS = new Set([
  ...NAMED_KINDS.filter((kind) => kind.properties.schema?.required).flatMap((kind) => kind.listings[0] ?? []),
  ...CONTENTS,
]);

function specOf(kind: Kind, identity: Spec, live: Live): Spec {
  const spec = structuredClone(wholeSpec(undefined, identity, live, kind));
  for (const [key, property] of Object.entries(kind.properties)) {
    const value = live.values[key] ?? undefined;
    // A default of ours is not Snowflake's, so it must be contradicted where the object differs.
    if (property.absentIsUnset || property.required || "default" in property) spec[key] ??= value;
    const isDefault = JSON.stringify(spec[key]) === JSON.stringify(property.default ?? property.fresh);
    if (isDefault && !property.required) delete spec[key];
  }
  return spec;
}

async function observed(
  kind: Kind,
  identity: Spec,
  world: World,
  policiesOn?: string,
): Promise<Found | undefined> {
  const wanted = (key: string): boolean => policiesOn !== undefined || !POLICY_KEYS.includes(key);
  const live = await kind.observe({ warehouse: policiesOn, ...identity }, world, wanted);
  if (!live || live.uncertain) return undefined;
  const spec = specOf(kind, identity, live);
  return { id: idOf(kind, spec), kind, name: fullName(kind, spec), spec, live, remarks: [] };
}

/** Several kinds share a namespace. The first that finds the object sound has it, as a scaling task before a task. */
async function claim(
  namespace: string,
  name: string,
  world: World,
  policiesOn?: string,
): Promise<Found | undefined> {
  let faulty: Found | undefined;
  for (const kind of NAMED_KINDS.filter((candidate) => candidate.namespace === namespace)) {
    const found = await observed(kind, named(kind, {}, name), world, policiesOn);
    if (found && !found.live.fault) return found;
    faulty = found ?? faulty;
  }
  return faulty;
}

interface Listed {
  namespace: string;
  name: string;
  /** Such as `iceberg table`. */
  what: string;
}

function describe(listing: Listing, row: Row): string {
  if (listing === TABLES) return tableKindOf(row);
  return listing.objects.toLowerCase().replace(/ies$/, "y").replace(/s$/, "");
}

async function listSchema(schema: string, world: World): Promise<Listed[]> {
  const lists = [...SCHEMA_LISTINGS].map(async (listing) =>
    (await listIfSupported(world.account, listing, schema)).map((row) => ({
      namespace: listing.namespace,
      name: childName(schema, quoteName(String(row.name))),
      what: describe(listing, row),
    })),
  );
  return (await Promise.all(lists)).flat();
}

async function readLinks(owners: readonly Found[], world: World): Promise<Found[]> {
  const objects = new Map(owners.map((object) => [object.id, object]));
  const links = Object.entries(LINK_SOURCES).flatMap(([kindName, source]) =>
    owners
      .filter(({ kind }) => kind.name === source.owner)
      .map(async (owner) => {
        const specs = await source.find(owner, { world, objects });
        return Promise.all(specs.map((spec) => observed(kindNamed(kindName), spec, world)));
      }),
  );
  return (await Promise.all(links)).flat().filter((link) => link !== undefined);
}

interface ReadOptions {
  /** The warehouse on which to read policies; without one they are not read. */
  policiesOn?: string;
  onProgress?(detail: string): void;
}

export async function readObjects(
  selection: Selection,
  world: World,
  options: ReadOptions,
): Promise<Inventory> {
  const inSchemas = await Promise.all(selection.schemas.map((schema) => listSchema(schema, world)));
  const all = [
    ...selection.objects.map((it) => ({ ...it, what: it.namespace.replaceAll("-", " ") })),
    ...inSchemas.flat(),
  ];
  const keyOf = ({ namespace, name, what }: Listed): string =>
    objectId(namespace === "unmanaged" ? what : namespace, name);
  const listed = [...new Map(all.map((it) => [keyOf(it), it])).values()];
  const notes: Note[] = [];
  let done = 0;
  const claims = listed.map(async ({ namespace, name, what }) => {
    const found = await claim(namespace, name, world, options.policiesOn);
    if (!found) notes.push({ about: name, text: `Left out: no resource stands for this ${what}.` });
    options.onProgress?.(`${++done} of ${listed.length} objects`);
    return found ?? [];
  });
  const objects = (await Promise.all(claims)).flat();
  return { found: [...objects, ...(await readLinks(objects, world))], notes };
}
