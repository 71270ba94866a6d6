// What databases and schemas share.
import { contentsOf, objectId } from "../../plan/ids";
import { type Change, type Kind, type Live, nameInRow, type Properties, type Wanted } from "../../plan/kind";
import { hazard, type Step } from "../../plan/steps";
import type { Listing, Row, World } from "../../plan/world";
import { childName, quoteName } from "../../sql/identifiers";
import { ALERTS, LIFECYCLE_POLICIES, TABLES, TASKS, VIEWS } from "./listings";
import { adopt, allowDataLoss, comment, transient } from "./properties";
import { dataRetentionTimeInDays, markInheritedRetention, retentionHazards } from "./retention";
import { alterSettings, liveFromRow, setValue } from "./settings";

const UNSUPPORTED_FEATURE = "000002";
const NAMED_IN_MESSAGE = 5;

const CONTENTS: Listing[] = [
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

export async function schemaContents(schema: string, world: World): Promise<string[]> {
  if (world.applying) world.account.forget([contentsOf(schema)]);
  const found = await Promise.all(
    CONTENTS.map(async (listing) => {
      const rows = await world.account.list(listing, schema).catch((error: unknown) => {
        // An account cannot hold what its edition lacks.
        if ((error as { code?: unknown }).code === UNSUPPORTED_FEATURE) return [];
        throw error;
      });
      const names = rows.map((row) =>
        row.database_name ? nameInRow(row) : childName(schema, quoteName(String(row.name))),
      );
      return names.filter((name) => !world.alsoDropped?.has(objectId(listing.namespace, name)));
    }),
  );
  return found.flat();
}

export function someOf(names: readonly string[]): string {
  const more = names.length > NAMED_IN_MESSAGE ? ` and ${names.length - NAMED_IN_MESSAGE} more` : "";
  return names.slice(0, NAMED_IN_MESSAGE).join(", ") + more;
}

export function dropContainer(objectType: string, name: string, contents: readonly string[]): Step[] {
  const message = `Dropping ${name} also drops what it still holds: ${someOf(contents)}.`;
  const hazards = contents.length > 0 ? [hazard("loses-data", message)] : [];
  return [{ sql: `DROP ${objectType} IF EXISTS ${name}`, hazards, touches: [contentsOf(name)] }];
}
