// From the names on the command line to the objects and schemas to read.
import { KINDS } from "../../provider/kinds";
import { SYSTEM_ROLES } from "../../provider/kinds/access/role";
import { listIfSupported, schemasOf } from "../../provider/kinds/containers/containers";
import { SCHEMAS } from "../../provider/model/listings";
import { type Namespace, objectId } from "../../provider/model/ids";
import { identityKeys } from "../../provider/model/kind";
import type { Account, Listing, Row } from "../../provider/model/world";
import { joinName, quoteName, splitName, storedName } from "../../provider/sql/identifiers";

/** Names by namespace, as they were typed. */
export type Choice = Partial<Record<Namespace, string[]>> | "all";

export interface Selection {
  /** Account-level objects and schemas. */
  objects: { namespace: Namespace; name: string }[];
  schemas: string[];
}

export const ACCOUNT_LISTINGS = new Map(
  KINDS.filter((kind) => !kind.linkedBy && identityKeys(kind).length === 1).map((kind) => [
    kind.namespace,
    kind.listings[0] as Listing,
  ]),
);

/** What Snowflake, a share or an application provides is no stack's to manage. */
function isProvided(namespace: Namespace, row: Row): boolean {
  const name = String(row.name);
  if (namespace === "role") return SYSTEM_ROLES.includes(name);
  if (namespace === "database")
    return name === "SNOWFLAKE" || Boolean(row.origin) || (row.kind ?? "STANDARD") !== "STANDARD";
  return name.startsWith("SYSTEM$");
}

async function everything(account: Account): Promise<Selection["objects"]> {
  const lists = [...ACCOUNT_LISTINGS].map(async ([namespace, listing]) => {
    const rows = await listIfSupported(account, listing, "");
    return rows
      .filter((row) => !isProvided(namespace, row))
      .map((row) => ({ namespace, name: quoteName(String(row.name)) }));
  });
  return (await Promise.all(lists)).flat();
}

async function existing(account: Account, namespace: Namespace, typed: string): Promise<string> {
  const listing = ACCOUNT_LISTINGS.get(namespace) ?? SCHEMAS;
  const parts = splitName(typed);
  if (parts.length !== (listing === SCHEMAS ? 2 : 1))
    throw new Error(
      `--${namespace} takes ${listing === SCHEMAS ? "DATABASE.SCHEMA" : "a name of one part"}, not ${typed}.`,
    );
  const name = joinName(parts);
  if (parts[1] === "INFORMATION_SCHEMA") throw new Error(`Snowflake owns ${name}. Choose another schema.`);
  if (await account.find(listing, name)) return name;
  throw new Error(
    `The ${namespace} ${name} does not exist, or this role cannot see it. A name that is not in upper case needs double quotes.`,
  );
}

/** Names may also be separated by commas. */
function chosen(account: Account, choice: Exclude<Choice, "all">): Promise<Selection["objects"]> {
  const objects = Object.entries(choice).flatMap(([namespace, names = []]) =>
    names
      .flatMap((text) => text.match(/(?:"[^"]*"?|[^",])+/g) ?? [text])
      .map(async (typed) => ({ namespace, name: await existing(account, namespace, typed) })),
  );
  return Promise.all(objects);
}

export async function select(account: Account, choice: Choice, namePrefix: string): Promise<Selection> {
  const listed = await (choice === "all" ? everything(account) : chosen(account, choice));
  // Under a prefix, the resource for any other name would stand for another object, and create it.
  const named = listed.filter(({ namespace, name }) => {
    const stored = storedName(name);
    if (namespace === "schema" || (stored.startsWith(namePrefix) && stored !== namePrefix)) return true;
    if (choice === "all") return false;
    throw new Error(
      `${name} does not start with this stack's snowplan:namePrefix, ${namePrefix}. Import it into another stack.`,
    );
  });
  const databases = named.filter(({ namespace }) => namespace === "database");
  const inside = await Promise.all(databases.map(({ name }) => schemasOf(name, account)));
  const all = [...named, ...inside.flat().map((name) => ({ namespace: "schema", name }))];
  const objects = [...new Map(all.map((it) => [objectId(it.namespace, it.name), it])).values()];
  return {
    objects,
    schemas: objects.filter(({ namespace }) => namespace === "schema").map(({ name }) => name),
  };
}
