import { ACCOUNT } from "../../model/ids";
import { type Change, EVERYTHING, type Live, type Property, type Wanted } from "../../model/kind";
import { conflictIf, type Problem } from "../../model/problems";
import { type Hazard, hazard } from "../../model/steps";
import type { World } from "../../model/world";
import { parentName, splitName } from "../../sql/identifiers";
import { DATABASES, SCHEMAS } from "../../model/listings";
import { integer } from "../../model/values";

const KEY = "dataRetentionTimeInDays";

export const dataRetentionTimeInDays = {
  ...integer(0, 90),
  doc: "Days of Time Travel; inherited if left out. Lowering it needs `allowDataLoss`.",
  keyword: "DATA_RETENTION_TIME_IN_DAYS",
  column: "retention_time",
  pinned: true,
} satisfies Property<number>;

interface Retaining {
  transient?: boolean;
  dataRetentionTimeInDays?: number;
}

export function validateRetention({ transient, dataRetentionTimeInDays: days = 0 }: Retaining): Problem[] {
  return conflictIf(
    transient && days > 1,
    KEY,
    "A transient object keeps at most 1 day. Lower it, or drop transient.",
  );
}

async function inheritedDays(name: string, isTransient: boolean, world: World): Promise<number> {
  const parent = parentName(name);
  const listing = parent && splitName(parent).length === 2 ? SCHEMAS : DATABASES;
  const days = parent
    ? (await world.account.find(listing, parent))?.retention_time
    : (
        await world.account.ask(
          ACCOUNT,
          () => `SHOW PARAMETERS LIKE '${dataRetentionTimeInDays.keyword}' IN ACCOUNT`,
        )
      )[0]?.value;
  return Math.min(Number(days ?? 1), isTransient ? 1 : Infinity);
}

export async function markInheritedRetention(
  live: Live<Retaining>,
  world: World,
  wanted: Wanted,
): Promise<void> {
  if (!wanted(EVERYTHING)) return;
  const inherited = await inheritedDays(live.name, live.values.transient === true, world);
  if (live.values[KEY] === inherited) live.inherited = [...(live.inherited ?? []), KEY];
}

export async function retentionHazards(
  { changed, desired, live, name }: Change<Retaining>,
  world: World,
): Promise<Hazard[]> {
  const before = live.values[KEY];
  if (!changed.has(KEY) || typeof before !== "number") return [];
  const after = desired[KEY] ?? (await inheritedDays(live.name, live.values.transient === true, world));
  const message = `Lowering the retention of ${name} from ${before} to ${after} days discards Time Travel history.`;
  return after < before ? [hazard("loses-data", message)] : [];
}
