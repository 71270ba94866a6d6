// What dynamic tables and auto-refresh interactive tables share.
import { everyObject } from "../../plan/ids";
import { type Change, type Live, type Properties } from "../../plan/kind";
import { hazard, type Step } from "../../plan/steps";
import type { World } from "../../plan/world";
import { refuseInteractive } from "./compute";
import { switchRefreshes } from "./rebuild";
import type { RelationType } from "./relation-types";
import { setValue } from "./settings";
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

export interface Refreshing {
  targetLag?: string;
  warehouse?: string;
  initializationWarehouse?: string;
  suspended?: boolean;
}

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
