import { wholeSpec } from "../../model/compare";
import { everyObject, objectId } from "../../model/ids";
import {
  type Change,
  erased,
  type Kind,
  type Live,
  type Properties,
  type SpecOf,
  type Value,
} from "../../model/kind";
import { conflictIf, Refusal } from "../../model/problems";
import { type Hazard, hazard } from "../../model/steps";
import type { Listing, World } from "../../model/world";
import { quoteName, storedName } from "../../sql/identifiers";
import { clauses, inBrackets, literal } from "../../sql/literals";
import { parseMinute } from "../../sql/timestamps";
import { someOf } from "../../model/words";
import { WAREHOUSES } from "../../model/listings";
import { adopt, allowDataLoss, name } from "../../model/properties";
import { assignment, createClauses, liveFromRow } from "../../model/clauses";
import {
  cellText,
  choice,
  integer,
  listOf,
  parsedText,
  readNumber,
  readWith,
  reference,
  referenceSet,
} from "../../model/values";

const MOST_NOTIFY_TRIGGERS = 5;
const MONITORS: Listing = { objects: "RESOURCE MONITORS", namespace: "resource-monitor" };

function ascending(numbers: readonly number[]): number[] {
  return [...new Set(numbers)].sort((left, right) => left - right);
}

const percent: Value<number> = {
  ...integer(1, 1_000_000),
  read: (cell) => readNumber(String(cell ?? "").replace("%", "")),
};
const percents = listOf(percent.schema);
const minute: Value<string> = {
  schema: parsedText(parseMinute),
  render: literal,
  read: readWith(parseMinute),
};

const properties = {
  name: {
    ...name,
    doc: "Its name; by default the Pulumi name with `-` as `_`. Snowflake cannot rename a monitor.",
    change: "never",
  },
  creditQuota: {
    ...integer(1, 1_000_000_000),
    doc: "The credits that its warehouses may use in one period.",
    keyword: "CREDIT_QUOTA",
    column: "credit_quota",
  },
  frequency: {
    ...choice(["MONTHLY", "DAILY", "WEEKLY", "YEARLY", "NEVER"]),
    doc: "How often the used credits go back to 0. A new value starts a new period.",
    column: "frequency",
    fresh: "MONTHLY" as const,
  },
  startTimestamp: {
    ...minute,
    doc: "When the first period starts, such as `2030-01-01 00:00`, in UTC. One that has passed means now. A new value starts a new period.",
    change: "trigger",
  },
  endTimestamp: {
    ...minute,
    doc: "When it suspends its warehouses whatever they have used, in UTC.",
    keyword: "END_TIMESTAMP",
    column: "end_time",
  },
  notifyUsers: {
    ...referenceSet(reference("user", 1, [])),
    render: inBrackets,
    read: (cell) => cellText(cell)?.split(/, ?/).map(quoteName) ?? null,
    doc: "Users who are notified besides the administrators. Each needs a verified email address.",
    keyword: "NOTIFY_USERS",
    column: "notify_users",
    fresh: [] as string[],
  },
  notifyAt: {
    schema: percents.transform(ascending).meta({ ...percents.meta() }),
    read: readWith((text) => ascending(text.split(",").map(Number.parseFloat))),
    doc: "Up to five percentages of the quota at which it notifies.",
    column: "notify_at",
    fresh: [] as number[],
  },
  suspendAt: {
    ...percent,
    doc: "The percentage at which it suspends its warehouses, once running queries end.",
    column: "suspend_at",
  },
  suspendImmediatelyAt: {
    ...percent,
    doc: "The percentage at which it suspends them and cancels running queries.",
    column: "suspend_immediately_at",
  },
  adopt,
  allowDataLoss,
} satisfies Properties;

export type ResourceMonitorSpec = SpecOf<typeof properties>;

const TRIGGER_KEYS = ["notifyAt", "suspendAt", "suspendImmediatelyAt"];
const CLEARED = { creditQuota: "NULL", endTimestamp: "NULL", notifyUsers: "()" };

export function triggersOf({
  notifyAt = [],
  suspendAt,
  suspendImmediatelyAt,
}: Partial<ResourceMonitorSpec>): string {
  const triggers = clauses(
    ...notifyAt.map((threshold) => `ON ${threshold} PERCENT DO NOTIFY`),
    suspendAt !== undefined && `ON ${suspendAt} PERCENT DO SUSPEND`,
    suspendImmediatelyAt !== undefined && `ON ${suspendImmediatelyAt} PERCENT DO SUSPEND_IMMEDIATE`,
  );
  return triggers && `TRIGGERS ${triggers}`;
}

/** Snowflake takes the two only together, and no start in the past. */
function period({ frequency = "MONTHLY", startTimestamp }: ResourceMonitorSpec, world: World): string {
  const isAhead = startTimestamp !== undefined && startTimestamp > parseMinute(world.now().toISOString());
  return `FREQUENCY = ${frequency} START_TIMESTAMP = ${isAhead ? literal(startTimestamp) : "IMMEDIATELY"}`;
}

function startsNewPeriod({ changed }: Change<ResourceMonitorSpec>): boolean {
  return changed.has("frequency") || changed.has("startTimestamp");
}

function hazardsOf(change: Change<ResourceMonitorSpec>, whole: ResourceMonitorSpec): Hazard[] {
  const used = Number(change.live.row.used_credits ?? 0);
  const {
    creditQuota = Infinity,
    suspendAt = Infinity,
    suspendImmediatelyAt = Infinity,
    endTimestamp,
  } = whole;
  const hazards: Hazard[] = [];
  if (startsNewPeriod(change) && used > 0)
    hazards.push(
      hazard("loses-data", `A new period forgets the ${used} credits that ${change.name} has counted.`),
    );
  else if (used * 100 >= creditQuota * Math.min(suspendAt, suspendImmediatelyAt))
    hazards.push(
      hazard("downtime", `${used} credits are used already, so ${change.name} suspends its warehouses.`),
    );
  if (change.changed.has("endTimestamp") && endTimestamp)
    hazards.push(hazard("downtime", `${change.name} suspends its warehouses at ${endTimestamp} UTC.`));
  return hazards;
}

async function stillLimited(live: Live<ResourceMonitorSpec>, world: World): Promise<string[]> {
  const rows = await world.account.list(WAREHOUSES, "");
  const assigned = rows
    .filter((row) => cellText(row.resource_monitor) === storedName(live.name))
    .map((row) => quoteName(String(row.name)))
    .filter((warehouse) => !world.isRemoved(objectId("warehouse", warehouse)));
  return live.row.level === "ACCOUNT" ? ["the whole account", ...assigned] : assigned;
}

export const resourceMonitor: Kind<ResourceMonitorSpec> = {
  name: "ResourceMonitor",
  doc: "A credit limit for the warehouses that name it. It is never made anew, so its count of used credits is kept.",
  objectType: "RESOURCE MONITOR",
  namespace: "resource-monitor",
  properties,
  listings: [MONITORS],

  validate: (spec) => [
    ...conflictIf(
      triggersOf(spec) && spec.creditQuota === undefined,
      "creditQuota",
      "Thresholds are percentages of the quota, so without one they are never reached. Set it.",
    ),
    ...conflictIf(
      (spec.notifyAt?.length ?? 0) > MOST_NOTIFY_TRIGGERS,
      "notifyAt",
      `Snowflake takes at most ${MOST_NOTIFY_TRIGGERS} thresholds. Remove some.`,
    ),
    ...conflictIf(
      spec.endTimestamp && spec.startTimestamp && spec.endTimestamp <= spec.startTimestamp,
      "endTimestamp",
      "It is not after startTimestamp. Move one of them.",
    ),
  ],

  async observe(spec, world) {
    const row = await world.account.find(MONITORS, spec.name);
    return row && liveFromRow(properties, spec.name, row);
  },

  create(spec, world) {
    // With neither, a period is the calendar month.
    const hasOwnPeriod = spec.startTimestamp !== undefined || (spec.frequency ?? "MONTHLY") !== "MONTHLY";
    const options = clauses(
      createClauses(properties, spec),
      hasOwnPeriod && period(spec, world),
      triggersOf(spec),
    );
    return [{ sql: clauses("CREATE RESOURCE MONITOR", spec.name, options && `WITH ${options}`) }];
  },

  rename({ live }) {
    const message = `Snowflake cannot rename ${live.name}, and a new monitor would count from 0. Restore the name, or declare a second monitor, move the warehouses to it and remove this one.`;
    throw new Refusal({ code: "cannot-change", property: "name", message });
  },

  alter(change, world) {
    const { previous, desired, live, changed } = change;
    if (changed.size === 0) return [];
    // TRIGGERS replaces them all, also those set by hand.
    const whole = wholeSpec(previous, desired, live, erased(resourceMonitor)) as ResourceMonitorSpec;
    const trigger = TRIGGER_KEYS.find((key) => changed.has(key));
    if (trigger && !triggersOf(whole)) {
      const message =
        "Snowflake cannot take away a monitor's last threshold. Keep one that only notifies, such as notifyAt: [100].";
      throw new Refusal({ code: "cannot-change", property: trigger, message });
    }
    const settings = (Object.keys(CLEARED) as (keyof typeof CLEARED)[])
      .filter((key) => changed.has(key))
      .map((key) =>
        desired[key] === undefined
          ? `${properties[key].keyword} = ${CLEARED[key]}`
          : assignment(properties, key, desired[key]),
      );
    const set = clauses(...settings, startsNewPeriod(change) && period(whole, world));
    const sql = clauses(
      "ALTER RESOURCE MONITOR",
      change.name,
      set && `SET ${set}`,
      trigger && triggersOf(whole),
    );
    return [{ sql, hazards: hazardsOf(change, whole) }];
  },

  async drop(_spec, live, world) {
    const lastLook = async (now: World): Promise<Hazard[]> => {
      const limited = await stillLimited(live, now);
      const message = `Dropping ${live.name} lifts the credit limit of ${someOf(limited)}.`;
      return limited.length > 0 ? [hazard("loses-data", message)] : [];
    };
    const touches = [everyObject("warehouse")];
    return [
      {
        sql: `DROP RESOURCE MONITOR IF EXISTS ${live.name}`,
        hazards: await lastLook(world),
        lastLook,
        touches,
      },
    ];
  },
};
