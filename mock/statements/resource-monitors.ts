import { authorizeAlter } from "../access/requirements";
import type { Context } from "../account";
import { ACCOUNT_ID } from "../catalog/catalog";
import { find, lookUp } from "../catalog/names";
import type { Entity, Props } from "../catalog/types";
import { invalidValue, invented } from "../errors";
import { type Row, status } from "../result";
import type { Parser } from "../sql/parser";
import {
  type Assignments,
  choice,
  integer,
  listOf,
  nullable,
  parseOptions,
  pathIn,
  type Reader,
  type Readers,
  readProps,
} from "../sql/properties";
import { create, dropStatement, parseCreation, type Statements } from "./objects";
import { showStatement } from "./show";

const KIND = "RESOURCE MONITOR";
/** How many triggers each action may have. */
const ACTIONS: Record<string, number> = { NOTIFY: 5, SUSPEND: 1, SUSPEND_IMMEDIATE: 1 };

const time: Reader = ({ text }, property, { account }) => {
  if (property === "START_TIMESTAMP" && text.toUpperCase() === "IMMEDIATELY") return account.now();
  const [, day, clock = "00:00", zone = "UTC"] =
    /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d)(?: (\S+))?)?$/.exec(text) ?? [];
  const parsed = day === undefined ? NaN : Date.parse(`${day} ${clock} ${zone}`);
  if (Number.isNaN(parsed)) throw invalidValue(text, property);
  return parsed;
};

const user: Reader = (raw, property, { catalog }) => {
  const name = pathIn(raw, property).join(".");
  if (!catalog.child(ACCOUNT_ID, "USER", name))
    throw invented(`User '${name}' does not exist.`, "090268", "22023");
  return name;
};

export const MONITOR_READERS: Readers = {
  CREDIT_QUOTA: nullable(integer(1)),
  FREQUENCY: choice("MONTHLY, DAILY, WEEKLY, YEARLY, NEVER"),
  START_TIMESTAMP: time,
  END_TIMESTAMP: nullable(time),
  NOTIFY_USERS: listOf(user),
};

/** Thresholds by action. Every action is there, since TRIGGERS replaces the whole list. */
function parseTriggers(p: Parser): Props | undefined {
  if (!p.accept("TRIGGERS")) return undefined;
  const triggers = Object.fromEntries(Object.keys(ACTIONS).map((action) => [action, [] as string[]]));
  do {
    p.expect("ON");
    const percent = p.take("number");
    p.expect("PERCENT DO");
    const action = p.oneOf(ACTIONS);
    if (triggers[action]!.push(`${percent}%`) > ACTIONS[action]!)
      throw invented(`A monitor has at most ${ACTIONS[action]} ${action} triggers.`);
  } while (p.sees("ON") || p.accept(","));
  return triggers;
}

function readSettings(ctx: Context, assignments: Assignments, triggers: Props | undefined): Props {
  if (assignments.has("FREQUENCY") !== assignments.has("START_TIMESTAMP"))
    throw invented("FREQUENCY and START_TIMESTAMP must be set together.");
  return { ...readProps(ctx, KIND, MONITOR_READERS, assignments), ...triggers };
}

function warehousesOf({ catalog }: Context, monitor: Entity): Entity[] {
  return catalog.referring("kind:WAREHOUSE").filter(({ props }) => props.RESOURCE_MONITOR === monitor.name);
}

function unassign(monitor: Entity, ctx: Context): void {
  for (const { props } of warehousesOf(ctx, monitor)) delete props.RESOURCE_MONITOR;
}

function row(monitor: Entity, ctx: Context): Partial<Row> {
  const { props } = monitor;
  const thresholds = (action: string): string | null =>
    (props[action] as string[] | undefined)?.join(",") || null;
  const quota = typeof props.CREDIT_QUOTA === "number" ? props.CREDIT_QUOTA.toFixed(2) : null;
  return {
    credit_quota: quota,
    used_credits: "0.00",
    remaining_credits: quota,
    level:
      ctx.catalog.account.props.RESOURCE_MONITOR === monitor.name
        ? "ACCOUNT"
        : warehousesOf(ctx, monitor).length > 0
          ? "WAREHOUSE"
          : null,
    frequency: props.FREQUENCY ?? "MONTHLY",
    start_time: new Date(Number(props.START_TIMESTAMP ?? monitor.createdOn)),
    end_time: typeof props.END_TIMESTAMP === "number" ? new Date(props.END_TIMESTAMP) : null,
    notify_at: thresholds("NOTIFY"),
    suspend_at: thresholds("SUSPEND"),
    suspend_immediately_at: thresholds("SUSPEND_IMMEDIATE"),
    notify_users: (props.NOTIFY_USERS as string[] | undefined)?.join(", ") ?? "",
  };
}

export const resourceMonitors: Statements = {
  "CREATE RESOURCE MONITOR": (p) => {
    const creation = parseCreation(p, KIND);
    p.accept("WITH");
    const assignments = parseOptions(p);
    const triggers = parseTriggers(p);
    return (ctx) =>
      create(ctx, creation, (base, old) => {
        const props = readSettings(ctx, assignments, triggers);
        if (old) unassign(old, ctx);
        return { ...base, props };
      });
  },
  "ALTER RESOURCE MONITOR": (p) => {
    const ifExists = p.accept("IF EXISTS");
    const path = p.path();
    const assignments: Assignments = p.accept("SET") ? parseOptions(p) : new Map();
    const triggers = parseTriggers(p);
    if (assignments.size === 0 && !triggers) throw p.unexpected();
    return (ctx) => {
      const monitor = (ifExists ? lookUp : find)(ctx, KIND, path);
      if (!monitor) return status();
      authorizeAlter(ctx, monitor, ["SET"]);
      ctx.catalog.update(monitor, {
        props: { ...monitor.props, ...readSettings(ctx, assignments, triggers) },
      });
      return status();
    };
  },
  "DROP RESOURCE MONITOR": dropStatement(KIND, unassign),
  ...showStatement("RESOURCE MONITORS", {
    kind: KIND,
    row,
    cutsOff: true,
    unpaged: true,
    columns: `name, credit_quota, used_credits, remaining_credits, level, frequency, start_time, end_time, notify_at,
      suspend_at, suspend_immediately_at, created_on, owner, comment, notify_users`,
  }),
};
