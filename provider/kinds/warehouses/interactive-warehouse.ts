import { objectId } from "../../model/ids";
import type { Change, Kind, Properties, SpecOf } from "../../model/kind";
import { type Condition, hazard, type Step, withHold } from "../../model/steps";
import type { Row } from "../../model/world";
import { clauses } from "../../sql/literals";
import { WAREHOUSES } from "../../model/listings";
import { type Note, splitNote, withNote } from "../../model/notes";
import { alterSettings, createClauses, except, setValue } from "../../model/clauses";
import { flag } from "../../model/values";
import {
  autoSuspend,
  handedOver,
  leavingWarehouse,
  observeWarehouse,
  sharedProperties,
  validateClusterCounts,
  warehouseOccupant,
  withFittingMinimum,
} from "./warehouse-parts";

const DAY = 86_400;

const properties = {
  ...sharedProperties("X4LARGE", 10),
  autoSuspend: {
    ...autoSuspend(DAY),
    doc: 'Idle seconds before it suspends, or a duration: 24 hours at least, or `"never"`.',
    keyword: "AUTO_SUSPEND",
    column: "auto_suspend",
    fresh: DAY,
    spellFresh: "always",
  },
  autoResume: {
    ...flag,
    doc: "Whether a query starts it.",
    keyword: "AUTO_RESUME",
    column: "auto_resume",
    fresh: true,
    spellFresh: "always",
  },
  suspended: {
    ...flag,
    doc: "Keep it suspended, or running. Left out, it is created running and then left as it is.",
    fresh: false,
  },
} satisfies Properties;

export type InteractiveWarehouseSpec = SpecOf<typeof properties>;
type WarehouseChange = Change<InteractiveWarehouseSpec>;

const BILLED_HOUR = hazard("billed-hour", "Starting an interactive warehouse bills at least one hour.");
const COLD_CACHE = hazard("cold-cache", "The cache is emptied, and queries are slow until it is warm again.");

function isSuspended(row: Row): boolean {
  return row.state === "SUSPENDED" || row.state === "SUSPENDING";
}

function fullySuspended(name: string): Condition {
  return {
    description: `${name} to suspend`,
    holds: async (account) => (await account.find(WAREHOUSES, name))?.state === "SUSPENDED",
  };
}

function suspend(name: string): Step {
  const hazards = [hazard("downtime", "It serves no queries while suspended."), COLD_CACHE];
  return { sql: `ALTER WAREHOUSE ${name} SUSPEND`, hazards };
}

function resume(name: string): Step {
  return { sql: `ALTER WAREHOUSE ${name} RESUME IF SUSPENDED`, hazards: [BILLED_HOUR] };
}

function settings(name: string, values: Partial<InteractiveWarehouseSpec>): Step[] {
  const change = { desired: values, changed: new Set(Object.keys(values)) };
  return alterSettings(`ALTER WAREHOUSE ${name}`, properties, change);
}

function edits(change: WarehouseChange, ...left: string[]): Step[] {
  const { name, desired, changed } = withFittingMinimum(change);
  const steps = alterSettings(`ALTER WAREHOUSE ${name}`, properties, {
    desired,
    changed: except(changed, ...left),
  });
  const isResize = (index: number): boolean => changed.has("size") && index === steps.length - 1;
  return steps.map((step, index) => (isResize(index) ? { ...step, waitsFor: fullySuspended(name) } : step));
}

function finalValue<K extends "autoResume" | "comment">(
  { desired, live, changed }: WarehouseChange,
  key: K,
): InteractiveWarehouseSpec[K] {
  return changed.has(key) ? desired[key] : (live.values[key] ?? undefined);
}

/** A resize of a running warehouse, or the rest of an interrupted one. */
function whileSuspended(change: WarehouseChange, runs: boolean, interrupted: Note | undefined): Step[] {
  const { name, live, changed } = change;
  const autoResume = finalValue(change, "autoResume") ?? true;
  const comment = finalValue(change, "comment") ?? "";
  const isRunning = !isSuspended(live.row);
  const pauses = changed.has("size") || (isRunning && !runs);
  // With auto-resume on, the first query would start it again before the resize.
  const record = settings(name, {
    autoResume: false,
    comment: withNote(comment, { resume: runs, autoResume }),
  });
  const opening = pauses
    ? [...(interrupted && !isRunning ? [] : record), ...(isRunning ? [suspend(name)] : [])]
    : [];
  const closing = [
    ...(runs && (pauses || !isRunning) ? [resume(name)] : []),
    ...settings(name, { autoResume, comment }),
  ];
  const key = objectId("warehouse", name);
  return [
    ...withHold(key, "open", opening),
    ...edits(change, "autoResume", "comment"),
    ...withHold(key, "close", closing),
  ];
}

export const interactiveWarehouse: Kind<InteractiveWarehouseSpec> = {
  name: "InteractiveWarehouse",
  doc: "A warehouse for low-latency queries. A resize suspends it, waits, alters it and resumes it.",
  objectType: "WAREHOUSE",
  namespace: "warehouse",
  properties,
  listings: [WAREHOUSES],
  validate: validateClusterCounts,

  async observe(spec, world, wanted) {
    const live = await observeWarehouse(interactiveWarehouse, true, spec, world, wanted);
    if (!live) return undefined;
    const { note } = splitNote(live.row.comment);
    setValue(live, "suspended", note ? !note.resume : isSuspended(live.row));
    setValue(live, "autoResume", note?.autoResume);
    return live;
  },

  occupant: warehouseOccupant,

  create: (spec) => [
    {
      sql: clauses(
        `CREATE INTERACTIVE WAREHOUSE ${spec.name}`,
        createClauses(properties, spec),
        `INITIALLY_SUSPENDED = ${spec.suspended ? "TRUE" : "FALSE"}`,
      ),
      hazards: spec.suspended ? [] : [BILLED_HOUR],
      // It becomes the current warehouse of the Snowflake session that creates it.
      session: { isolated: true },
    },
  ],

  dismiss: handedOver,

  alter(change) {
    const { name, desired, live, changed } = change;
    const { note } = splitNote(live.row.comment);
    const isRunning = !isSuspended(live.row);
    const runs = !(changed.has("suspended") ? desired.suspended : live.values.suspended);
    const steps =
      note || (isRunning && changed.has("size"))
        ? whileSuspended(change, runs, note)
        : [
            ...(isRunning && !runs ? [suspend(name)] : []),
            ...edits(change),
            ...(!isRunning && runs ? [resume(name)] : []),
          ];
    const restored = note && {
      comment: finalValue(change, "comment") ?? "",
      auto_resume: finalValue(change, "autoResume") ?? true,
    };
    const state = runs ? "STARTED" : "SUSPENDED";
    return leavingWarehouse(properties, withFittingMinimum(change), steps, { ...restored, state });
  },

  drop: (_spec, live) => [
    {
      sql: `DROP WAREHOUSE IF EXISTS ${live.name}`,
      hazards: [hazard("downtime", "Its queries are aborted, and its cache and grants are gone.")],
    },
  ],
};
