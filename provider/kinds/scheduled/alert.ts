import { type Change, fullName, type Kind, type Properties, type SpecOf } from "../../model/kind";
import type { Step } from "../../model/steps";
import { followedBy } from "../../sql/fragments";
import { clauses } from "../../sql/literals";
import { refuseInteractive } from "../warehouses/compute";
import { ALERTS } from "../../model/listings";
import { liveScheduled, scheduledProperties, succeed, switchTo, whilePaused } from "./scheduled";
import { alterSettings, createClauses } from "../../model/clauses";
import { alertCondition, body, schedule } from "../../model/sql-values";

const properties = {
  ...scheduledProperties,
  schedule: {
    ...schedule,
    doc: 'An interval such as `"5 minutes"`, or `"USING CRON 0 8 * * * UTC"`.',
    required: true,
    keyword: "SCHEDULE",
    column: "schedule",
  },
  condition: {
    ...alertCondition,
    doc: "A query. Any row in its result sets off the action.",
    required: true,
    column: "condition",
  },
  action: {
    ...body,
    doc: "One statement, or one Snowflake Scripting block.",
    required: true,
    column: "action",
  },
} satisfies Properties;

export type AlertSpec = SpecOf<typeof properties>;

function exists(condition: string): string {
  return `EXISTS (${followedBy(condition, ")")}`;
}

function createAlert(spec: AlertSpec): Step {
  const rule = `IF (${exists(spec.condition)}) THEN ${spec.action}`;
  return { sql: clauses(`CREATE ALERT ${fullName(alert, spec)}`, createClauses(properties, spec), rule) };
}

function edits(change: Change<AlertSpec>): Step[] {
  const { desired, changed } = change;
  const alter = `ALTER ALERT ${change.name}`;
  return [
    ...alterSettings(alter, properties, change),
    ...(changed.has("condition") ? [{ sql: `${alter} MODIFY CONDITION ${exists(desired.condition)}` }] : []),
    ...(changed.has("action") ? [{ sql: `${alter} MODIFY ACTION ${desired.action}` }] : []),
  ];
}

export const alert: Kind<AlertSpec> = {
  name: "Alert",
  doc: "Runs an action whenever a scheduled query returns rows.",
  objectType: "ALERT",
  namespace: "alert",
  properties,
  listings: [ALERTS],

  async observe(spec, world) {
    const name = fullName(alert, spec);
    const row = await world.account.find(ALERTS, name);
    return row && liveScheduled(properties, name, row);
  },

  async create(spec, world) {
    await refuseInteractive(world, "warehouse", spec.warehouse);
    return [createAlert(spec), ...(spec.enabled ? [switchTo("RESUME", alert, fullName(alert, spec))] : [])];
  },

  async alter(change, world) {
    if (change.changed.has("warehouse"))
      await refuseInteractive(world, "warehouse", change.desired.warehouse);
    return whilePaused(alert, change, edits(change));
  },

  async remake(change, whole, world, successor) {
    await refuseInteractive(world, "warehouse", whole.warehouse);
    const make = successor
      ? whilePaused(alert, { ...successor, desired: { enabled: false } }, edits(successor))
      : [createAlert(whole)];
    return succeed(alert, change, world, { make, pauseOld: true });
  },
};
