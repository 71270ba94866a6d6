// What databases and schemas share.
import { contentsOf, objectId } from "../../model/ids";
import { type Change, type Kind, type Live, nameInRow, type Properties, type Wanted } from "../../model/kind";
import { type Hazard, hazard, type Step } from "../../model/steps";
import type { Account, Listing, Row, World } from "../../model/world";
import { childName, quoteName } from "../../sql/identifiers";
import { ALERTS, LIFECYCLE_POLICIES, SCHEMAS, TABLES, TASKS, VIEWS } from "../../model/listings";
import { adopt, allowDataLoss, comment, transient } from "../../model/properties";
import { dataRetentionTimeInDays, markInheritedRetention, retentionHazards } from "./retention";
import { alterSettings, liveFromRow, setValue } from "../../model/clauses";
import { someOf } from "../../model/words";

const UNSUPPORTED_FEATURE = "000002";

export const CONTENTS: Listing[] = [
  TABLES,
  VIEWS,
  TASKS,
  ALERTS,
  LIFECYCLE_POLICIES,
  ...[
    "STAGES",
    "STREAMS",
    "PIPES",
    "SEQUENCES",
    "FILE FORMATS",
    "USER FUNCTIONS",
    "USER PROCEDURES",
    "SECRETS",
    "STREAMLITS",
    "NOTEBOOKS",
    "TAGS",
    "MASKING POLICIES",
    "ROW ACCESS POLICIES",
    "AGGREGATION POLICIES",
    "JOIN POLICIES",
    "PROJECTION POLICIES",
  ].map((objects) => ({ objects, namespace: "unmanaged" })),
];

export const containerProperties = {
  transient: { ...transient, change: "never" },
  dataRetentionTimeInDays,
  comment,
  adopt,
  allowDataLoss,
} satisfies Properties;

type Container = { transient?: boolean; dataRetentionTimeInDays?: number };

export async function liveContainer<S extends Container>(
  properties: Properties,
  name: string,
  row: Row,
  world: World,
  wanted: Wanted,
): Promise<Live<S>> {
  const live = liveFromRow<S>(properties, name, row);
  if (row.options !== undefined) setValue(live, "transient", /TRANSIENT/.test(String(row.options)));
  await markInheritedRetention(live, world, wanted);
  return live;
}

export async function alterContainer(
  kind: Pick<Kind, "objectType" | "properties">,
  change: Change<Container>,
  world: World,
): Promise<Step[]> {
  const steps = alterSettings(
    `ALTER ${kind.objectType} ${change.name}`,
    kind.properties,
    change,
    await retentionHazards(change, world),
  );
  // What is inside inherits the retention.
  const touches = change.changed.has("dataRetentionTimeInDays") ? [contentsOf(change.name)] : [];
  return steps.map((step) => ({ ...step, touches }));
}

/** An account cannot hold what its edition lacks. */
export function listIfSupported(account: Account, listing: Listing, scope: string): Promise<Row[]> {
  return account.list(listing, scope).catch((error: unknown) => {
    if ((error as { code?: unknown }).code === UNSUPPORTED_FEATURE) return [];
    throw error;
  });
}

/** Fully qualified, and without the one that Snowflake owns. */
export async function schemasOf(database: string, account: Account): Promise<string[]> {
  const rows = (await account.list(SCHEMAS, database)).filter((row) => row.name !== "INFORMATION_SCHEMA");
  return rows.map((row) => childName(database, quoteName(String(row.name))));
}

export async function schemaContents(schema: string, world: World): Promise<string[]> {
  const found = await Promise.all(
    CONTENTS.map(async (listing) => {
      const rows = await listIfSupported(world.account, listing, schema);
      const names = rows.map((row) =>
        row.database_name ? nameInRow(row) : childName(schema, quoteName(String(row.name))),
      );
      return names.filter((name) => !world.isRemoved(objectId(listing.namespace, name)));
    }),
  );
  return found.flat();
}

export async function dropContainer(
  objectType: string,
  name: string,
  contentsIn: (world: World) => Promise<string[]>,
  world: World,
): Promise<Step[]> {
  const lastLook = async (now: World): Promise<Hazard[]> => {
    const contents = await contentsIn(now);
    const message = `Dropping ${name} also drops what it still holds: ${someOf(contents)}.`;
    return contents.length > 0 ? [hazard("loses-data", message)] : [];
  };
  const hazards = await lastLook(world);
  return [{ sql: `DROP ${objectType} IF EXISTS ${name}`, hazards, lastLook, touches: [contentsOf(name)] }];
}
