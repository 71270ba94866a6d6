import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { flag, integer, listOf, parsedScalar, parsedText } from "../../provider/model/values";
import { joinName } from "../../provider/sql/identifiers";
import { excerpt, TextError } from "../../provider/sql/text-error";
import {
  Alert,
  type DynamicTable,
  type InteractiveTable,
  type InteractiveWarehouse,
  NotificationIntegration,
  type ScalingTask,
  Table,
  type Task,
  type Warehouse,
} from "../resources";
import { sql } from "../sql";
import { action, condition, type Findings, MEMORY_COLUMNS, type Timing } from "./alerts/incidents";
import { errorRate, fallbackRate, hybridThrottling, latency, queuing } from "./alerts/queries";
import { lagBreach, refreshFailure, taskFailure } from "./alerts/runs";
import { Checker, common, handedOn, required, wholeMinutes } from "./arguments";
import { Component, type ComponentArgs } from "./component";
import { fromName } from "./fragments";

export interface QueryWatch {
  /** The warehouse whose queries are judged. */
  target: pulumi.Input<InteractiveWarehouse | Warehouse | string>;
  /** A window with fewer queries is not judged. @default 20 */
  minQueries?: number;
}

export interface RateWatch extends QueryWatch {
  /** The most of a window's queries, from 0 to under 100, that is still healthy. */
  maxPercent: number;
}

export interface HybridWatch {
  /** Read the view that has the short queries on hybrid tables. It is 3 hours behind instead of 45 minutes. */
  hybrid?: boolean;
}

export interface TableWatch {
  /** Dynamic tables, or interactive tables that have a lag. */
  tables: pulumi.Input<DynamicTable | InteractiveTable | string>[];
}

/** Who is told, and how often Snowflake looks. */
export interface AlertDelivery {
  /** Who gets the mail. Each must be the verified address of a user of the account. */
  emails: string[];
  /** An email integration to send through. One is made if left out. */
  integration?: pulumi.Input<NotificationIntegration | string>;
  /** How often each alert runs. @default "15 minutes" */
  every?: string;
  /** The stretch of time over which a percentile, a rate or a count is taken. @default "5 minutes" */
  window?: string;
  /** How long things must be well before the next trouble is a new incident. @default "1 hour" */
  quietFor?: string;
  /** The standard warehouse that runs the alerts. Serverless if left out. */
  warehouse?: pulumi.Input<Warehouse | string>;
}

export interface HealthChecks {
  /** More than `maxRequests` (by default 0) to hybrid tables were throttled in a window, on `target` or in the account. */
  hybridThrottling?: { target?: QueryWatch["target"]; maxRequests?: number };
  /** The 99th percentile of a window's queries took more than `maxP99Ms` milliseconds. */
  latency?: QueryWatch & HybridWatch & { maxP99Ms: number };
  /** Too many queries failed. */
  errorRate?: RateWatch & HybridWatch;
  /** Too many queries of an interactive warehouse were rerun on its fallback. */
  fallbackRate?: RateWatch;
  /** Too many queries waited because the warehouse was full. */
  queuing?: RateWatch;
  /** A refresh failed, or did not run because its source's failed. */
  refreshFailure?: TableWatch;
  /** A table's data was older than `maxLag`, such as `"20 minutes"`. Choose more than its target lag. */
  lagBreach?: TableWatch & { maxLag: string };
  /** A run of one of these tasks failed. */
  taskFailure?: { tasks: pulumi.Input<Task | ScalingTask | string>[] };
}

export interface HealthAlertsArgs extends ComponentArgs, AlertDelivery, HealthChecks {}

const DAY = 86_400;
const MAX_SUBJECT = 256;

const email = parsedText((text) => {
  if (/^[^\s@,;]+@[^\s@,;]+$/.test(text.trim())) return text.trim();
  throw new TextError(`${excerpt(text)} is not one email address. Give each as an item of the list.`);
});
const percent = parsedScalar((text) => {
  const value = /^\d*\.?\d+\s*%?$/.test(text) ? parseFloat(text) : NaN;
  if (value < 100) return value;
  throw new TextError(`${excerpt(text)} is out of range. Use a percentage from 0 to under 100.`);
}, "number");
const count = integer(0, 1e9).schema;
const queryWatch = { target: required, minQueries: count.default(20) };
const rateWatch = { ...queryWatch, maxPercent: percent };
const hybrid = flag.schema.optional();
const objects = listOf(required, 1);

/** Checks an alert's arguments, and gives what makes its findings. */
function check<Shape extends z.ZodRawShape>(
  shape: Shape,
  findings: (watch: z.infer<z.ZodObject<Shape, z.core.$strict>>, timing: Timing) => Findings,
): z.ZodType<((timing: Timing) => Findings) | undefined> {
  return z
    .strictObject(shape)
    .transform((watch) => (timing: Timing) => findings(watch, timing))
    .optional();
}

const CHECKS = {
  hybridThrottling: check({ target: handedOn, maxRequests: count.default(0) }, hybridThrottling),
  latency: check({ ...queryWatch, hybrid, maxP99Ms: count }, latency),
  errorRate: check({ ...rateWatch, hybrid }, errorRate),
  fallbackRate: check(rateWatch, fallbackRate),
  queuing: check(rateWatch, queuing),
  refreshFailure: check({ tables: objects }, refreshFailure),
  lagBreach: check({ tables: objects, maxLag: wholeMinutes(60, 365 * DAY) }, lagBreach),
  taskFailure: check({ tasks: objects }, taskFailure),
} satisfies Record<keyof HealthChecks, unknown>;

const argsSchema = z.strictObject({
  ...common,
  emails: listOf(email, 1),
  integration: handedOn,
  every: wholeMinutes(60, DAY).prefault("15 minutes"),
  window: wholeMinutes(60, DAY).prefault("5 minutes"),
  quietFor: wholeMinutes(0, 7 * DAY).prefault("1 hour"),
  warehouse: handedOn,
  ...CHECKS,
});

/** Ready-made alerts that send one mail an incident. */
export class HealthAlerts extends Component {
  /** One for each check that was asked for. */
  readonly alerts: { [Check in keyof HealthChecks]?: Alert } = {};
  /** When each alert last found trouble with each subject. */
  readonly memory: Table;

  constructor(name: string, args: HealthAlertsArgs, options?: pulumi.ComponentResourceOptions) {
    const checker = new Checker("HealthAlerts", name);
    const parsed = checker.parse(argsSchema, args);
    const keys = Object.keys(CHECKS) as (keyof HealthChecks)[];
    if (!keys.some((key) => parsed[key]))
      checker.refuse(undefined, `It would watch nothing. Give one of ${keys.join(", ")}.`);
    super("HealthAlerts", name, parsed.name, options);
    const { schema, warehouse } = args;
    const integration =
      args.integration ?? this.child(NotificationIntegration, "email", { allowedRecipients: parsed.emails });
    // Losing it costs one repeated mail at most.
    this.memory = this.child(Table, "incidents", { schema, columns: MEMORY_COLUMNS, allowDataLoss: true });
    for (const key of keys) {
      const findings = parsed[key]?.(parsed);
      if (!findings) continue;
      const part = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
      const title = (...path: string[]): string =>
        `Snowflake alert ${joinName(path)}.${this.objectName(part)}`;
      const subject = sql`${fromName(schema, 2, (...path) => title(...path).slice(0, MAX_SUBJECT))}`;
      this.alerts[key] = this.child(Alert, part, {
        schema,
        warehouse,
        schedule: `${parsed.every / 60} minutes`,
        condition: condition(part, findings, this.memory),
        action: action(part, this.memory, { integration, to: parsed.emails, subject }),
      });
    }
    this.registerOutputs();
  }
}
