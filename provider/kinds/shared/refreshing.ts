// What dynamic tables and auto-refresh interactive tables share.
import { everyObject, objectId } from "../../plan/ids";
import { type Change, type Live, nameInRow, type Properties } from "../../plan/kind";
import { hazard, type Step } from "../../plan/steps";
import type { Row, World } from "../../plan/world";
import { DOWNSTREAM, formatSeconds, lagSeconds } from "../../sql/durations";
import { parentName, storedName } from "../../sql/identifiers";
import { querySources, splitDefinition } from "../../sql/queries";
import { unlessUnreadable } from "../../sql/text-error";
import { refuseInteractive } from "./compute";
import { DYNAMIC_TABLES, INTERACTIVE_TABLES } from "./listings";
import { switchRefreshes } from "./rebuild";
import type { RelationType } from "./relation-types";
import { setValue } from "./settings";
import { lag } from "./sql-values";
import { flag, standardWarehouse } from "./values";

export const refreshProperties = {
  initializationWarehouse: {
    ...standardWarehouse,
    doc: "A standard warehouse for the first load and for reloads.",
    keyword: "INITIALIZATION_WAREHOUSE",
    column: "initialization_warehouse",
  },
  suspended: {
    ...flag,
    doc: "Stop its refreshes, and those of the tables that read it.",
    fresh: false,
    pinned: true,
  },
} satisfies Properties;

interface Refreshing {
  targetLag?: string;
  warehouse?: string;
  initializationWarehouse?: string;
  suspended?: boolean;
}

const anyLag = lag({ downstream: true });
const LAGGING_KINDS = {
  DynamicTable: { listing: DYNAMIC_TABLES, objectType: "DYNAMIC TABLE" },
  InteractiveTable: { listing: INTERACTIVE_TABLES, objectType: "INTERACTIVE TABLE" },
};

export function readSchedulingState(live: Live<Refreshing>): void {
  if (live.row.scheduling_state)
    setValue(live, "suspended", /SUSPENDED/i.test(String(live.row.scheduling_state)));
}

export async function refuseInteractiveRefresh(
  spec: Refreshing,
  world: World,
  changed?: ReadonlySet<string>,
): Promise<void> {
  for (const key of ["warehouse", "initializationWarehouse"] as const) {
    if (changed?.has(key) ?? true) await refuseInteractive(world, key, spec[key]);
  }
}

export function refreshSteps(type: RelationType, { name, desired, changed }: Change<Refreshing>): Step[] {
  const refresh = {
    sql: `ALTER ${type.grantedAs} ${name} REFRESH`,
    hazards: [hazard("recomputes", `${name} is refreshed now.`)],
  };
  // Suspending and resuming cascade to the tables that read it.
  const cascading = { ...switchRefreshes(type, name, desired.suspended), touches: [everyObject("relation")] };
  return [...(changed.has("suspended") ? [cascading] : []), ...(changed.has("refreshOn") ? [refresh] : [])];
}

function reads(row: Row, source: string): boolean {
  const text = String(row.text ?? "");
  if (!text.toUpperCase().includes(storedName(source).toUpperCase().replaceAll('"', '""'))) return false;
  const sources = unlessUnreadable(() =>
    querySources(splitDefinition(text)?.query ?? "", parentName(nameInRow(row))),
  );
  return sources?.includes(source) ?? false;
}

/** Declared tables that read `source` now, or will after this run. */
async function readersOf(source: string, world: World): Promise<string[]> {
  const rows = await world.account.list(DYNAMIC_TABLES, parentName(source), { ignoreWrites: true });
  const live = rows.filter((row) => reads(row, source)).map((row) => nameInRow(row));
  return [...new Set([...world.program.readersOf(source).map(({ name }) => name), ...live])];
}

async function raiseReaders(
  source: string,
  seconds: number,
  world: World,
  visited: Set<string>,
): Promise<Step[]> {
  const steps: Step[] = [];
  for (const reader of await readersOf(source, world)) {
    const declared = world.program.get(objectId("relation", reader));
    if (!declared || !(declared.kind in LAGGING_KINDS) || visited.has(reader)) continue;
    visited.add(reader);
    const { listing, objectType } = LAGGING_KINDS[declared.kind as keyof typeof LAGGING_KINDS];
    const liveLag = anyLag.read?.((await world.account.find(listing, reader))?.target_lag ?? null);
    if (!liveLag || (lagSeconds(liveLag) ?? 0) >= seconds) continue;
    const declaredLag = declared.spec.targetLag as string | undefined;
    const needed = Math.max(seconds, liveLag === DOWNSTREAM ? 0 : (lagSeconds(declaredLag) ?? 0));
    steps.push(...(await raiseReaders(reader, needed, world, visited)));
    if (liveLag === DOWNSTREAM) continue;
    const targetLag = declaredLag === DOWNSTREAM ? DOWNSTREAM : formatSeconds(needed);
    const sql = `ALTER ${objectType} ${reader} SET TARGET_LAG = ${anyLag.render?.(targetLag)}`;
    steps.push({ sql, about: declared.id, foresees: { targetLag } });
  }
  return steps;
}

/** No table may lag less than its source, and the engine changes the source first: so it raises its readers, leaves first. */
export async function raiseReadersFirst(
  { desired, live, changed }: Change<Refreshing>,
  world: World,
): Promise<Step[]> {
  const seconds = lagSeconds(desired.targetLag);
  if (
    !changed.has("targetLag") ||
    seconds === undefined ||
    seconds <= (lagSeconds(live.values.targetLag) ?? 0)
  )
    return [];
  return raiseReaders(live.name, seconds, world, new Set());
}
