// What dynamic tables and auto-refresh interactive tables share.
import { everyObject } from "../../model/ids";
import { type Change, EVERYTHING, type Live, type Properties, type Wanted } from "../../model/kind";
import { hazard, type Step } from "../../model/steps";
import type { Row, World } from "../../model/world";
import { parentName } from "../../sql/identifiers";
import { querySources } from "../../sql/queries";
import { refuseInteractive } from "../warehouses/compute";
import { DYNAMIC_TABLES } from "../../model/listings";
import { switchRefreshes } from "./rebuild";
import type { RelationType } from "./relation-types";
import { setValue } from "../../model/clauses";
import { flag, standardWarehouse } from "../../model/values";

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
    setAfterCreate: true,
  },
} satisfies Properties;

export interface Refreshing {
  targetLag?: string;
  warehouse?: string;
  initializationWarehouse?: string;
  suspended?: boolean;
}

function isSuspended(row: Row | undefined): boolean {
  return /SUSPENDED/i.test(String(row?.scheduling_state));
}

/** Call after the query is read. A suspension that came from a source must end with the source's, so it is not carried over. */
export async function readSchedulingState(
  live: Live<Refreshing & { query?: string }>,
  world: World,
  wanted: Wanted,
): Promise<void> {
  if (!live.row.scheduling_state) return;
  setValue(live, "suspended", isSuspended(live.row));
  if (!live.values.suspended || !wanted(EVERYTHING)) return;
  const sources = querySources(live.values.query ?? "", parentName(live.name)).flatMap((source) => [
    source,
    world.renamed("relation", source),
  ]);
  const rows = await Promise.all(sources.map((source) => world.account.find(DYNAMIC_TABLES, source)));
  if (rows.some(isSuspended)) live.inherited = [...(live.inherited ?? []), "suspended"];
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
