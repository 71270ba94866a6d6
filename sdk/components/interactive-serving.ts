import type * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { lag } from "../../provider/model/sql-values";
import { listOf } from "../../provider/model/values";
import { parseSeconds } from "../../provider/sql/durations";
import { joinName, quoteName } from "../../provider/sql/identifiers";
import { declarations } from "../declaration";
import {
  AttachedTable,
  type DynamicTable,
  FallbackWarehouse,
  Grant,
  type GrantArgs,
  InteractiveTable,
  type InteractiveTableArgs,
  InteractiveWarehouse,
  type InteractiveWarehouseArgs,
  Role,
  RoleGrant,
  type Table,
  type View,
  Warehouse,
} from "../resources";
import { sql } from "../sql";
import { Checker, childArguments, common, handedOn, tablesByName } from "./arguments";
import { Component, type ComponentArgs } from "./component";
import { fromName } from "./fragments";
import { type AlertDelivery, HealthAlerts, type HealthChecks } from "./health-alerts";

/** An InteractiveTable's arguments, with either a `source` or a `query`. */
export interface ServedTable extends Omit<InteractiveTableArgs, "schema" | "targetLag"> {
  /** The table to serve with all its rows and columns. */
  source?: pulumi.Input<Table | DynamicTable | View | string>;
  /** How far it may fall behind, if not as far as the others. */
  targetLag?: string | number;
}

export interface InteractiveServingArgs<Name extends string = string> extends ComponentArgs {
  /** The tables to serve. Each is named after the component and its key, such as `API_ORDERS`, unless it has a `name`. */
  tables: Record<Name, ServedTable>;
  /** How far the tables may fall behind their sources, such as `"10 minutes"`. */
  targetLag: string | number;
  /** Arguments for the interactive warehouse, such as `size` and `maxClusterCount`. */
  warehouse?: InteractiveWarehouseArgs;
  /** The standard warehouse that reruns queries which take over 5 seconds. One of the same size is made if left out. */
  fallback?: pulumi.Input<Warehouse | string>;
  /** The standard warehouse that loads and refreshes the tables. An X-Small one is made if left out. */
  refreshWarehouse?: pulumi.Input<Warehouse | string>;
  /** Roles, or `{ user: "NAME" }`, that are given the reader role. */
  readers?: (Role | string | { user: string })[];
  /** Who hears of trouble; no alerts if left out. A check given here replaces the default one, and `false` removes it. */
  alerts?: AlertDelivery & { [Check in keyof HealthChecks]?: HealthChecks[Check] | false };
}

const IDLE_SECONDS = 60;
const ownLag = lag({ downstream: false }).schema;

const reader = z.union(
  [z.string(), z.custom<Role>((value) => value instanceof Role), z.strictObject({ user: z.string() })],
  { error: 'Give a Role, the name of one, or { user: "NAME" }.' },
);
const argsSchema = z.strictObject({
  ...common,
  tables: tablesByName(childArguments("schema").pipe(z.looseObject({ targetLag: ownLag.optional() }))),
  targetLag: ownLag,
  warehouse: childArguments().optional(),
  fallback: handedOn,
  refreshWarehouse: handedOn,
  readers: listOf(reader).default([]),
  alerts: childArguments("schema").optional(),
});

/** Part of a Pulumi name that does not depend on the reader's place in the list. */
function readerKey(given: z.infer<typeof reader>): string {
  if (given instanceof Role) return `declared-${declarations.get(given)?.pulumiName}`;
  return typeof given === "string" ? `role-${given.trim()}` : `user-${given.user.trim()}`;
}

/** Serves tables through an interactive warehouse, with a fallback, a role to read them and alerts. */
export class InteractiveServing<Name extends string = string> extends Component {
  readonly warehouse: InteractiveWarehouse;
  readonly fallback: pulumi.Input<Warehouse | string>;
  readonly refreshWarehouse: pulumi.Input<Warehouse | string>;
  readonly tables = {} as Record<Name, InteractiveTable>;
  /** May use the warehouse and its fallback, and read the served tables but not their sources. */
  readonly reader: Role;
  readonly alerts?: HealthAlerts;

  constructor(name: string, args: InteractiveServingArgs<Name>, options?: pulumi.ComponentResourceOptions) {
    const check = new Checker("InteractiveServing", name);
    const parsed = check.parse(argsSchema, args);
    const tables = Object.entries<ServedTable>(args.tables);
    for (const [key, table] of tables) {
      if (!table.source === !table.query) check.refuse(`tables.${key}`, "Give either a source or a query.");
      check.requirePolicies(`tables.${key}`, table.source, table);
    }
    super("InteractiveServing", name, parsed.name, options);
    const standard = (part: string, size?: pulumi.Input<string>): Warehouse =>
      this.child(Warehouse, part, { size, autoSuspend: IDLE_SECONDS });
    this.warehouse = this.child(InteractiveWarehouse, undefined, { ...args.warehouse });
    this.fallback = args.fallback ?? standard("fallback", args.warehouse?.size);
    this.refreshWarehouse = args.refreshWarehouse ?? standard("refresh");
    this.link(FallbackWarehouse, undefined, { warehouse: this.warehouse, fallback: this.fallback });
    for (const [key, table] of tables) this.serve(key as Name, table, args);
    this.reader = this.readerRole(args.schema);
    for (const [key, to] of new Map(parsed.readers.map((given) => [readerKey(given), given])))
      this.link(RoleGrant, key, { role: this.reader, to });
    const lags = Object.values(parsed.tables).map(({ targetLag }) =>
      parseSeconds(targetLag ?? parsed.targetLag),
    );
    if (args.alerts) this.alerts = this.watch(args.schema, args.alerts, Math.max(...lags));
    this.registerOutputs();
  }

  private serve(key: Name, { source, ...own }: ServedTable, args: InteractiveServingArgs<Name>): void {
    const table = this.child(InteractiveTable, key, {
      ...own,
      schema: args.schema,
      warehouse: own.warehouse ?? this.refreshWarehouse,
      targetLag: own.targetLag ?? args.targetLag,
      query: own.query ?? sql`SELECT * FROM ${fromName(source, 3, (...parts) => sql.raw(joinName(parts)))}`,
    });
    this.link(AttachedTable, key, { warehouse: this.warehouse, table });
    this.tables[key] = table;
  }

  private readerRole(schema: ComponentArgs["schema"]): Role {
    const role = this.child(Role, "reader", {});
    const usable: Record<string, GrantArgs["on"]> = {
      warehouse: this.warehouse,
      fallback: { type: "WAREHOUSE", name: fromName(this.fallback, 1, quoteName) },
      database: { type: "DATABASE", name: fromName(schema, 2, quoteName) },
      schema: { type: "SCHEMA", name: fromName(schema, 2, (...parts) => joinName(parts)) },
    };
    for (const [part, on] of Object.entries(usable))
      this.link(Grant, `use-${part}`, { role, on, privileges: ["USAGE"] });
    for (const [key, on] of Object.entries<InteractiveTable>(this.tables))
      this.link(Grant, `read-${key}`, { role, on, privileges: ["SELECT"] });
    return role;
  }

  private watch(
    schema: ComponentArgs["schema"],
    given: NonNullable<InteractiveServingArgs["alerts"]>,
    longestLag: number,
  ): HealthAlerts {
    const [target, tables] = [this.warehouse, Object.values<InteractiveTable>(this.tables)];
    const defaults: HealthChecks = {
      latency: { target, maxP99Ms: 1000 },
      errorRate: { target, maxPercent: 1 },
      fallbackRate: { target, maxPercent: 1 },
      queuing: { target, maxPercent: 5 },
      refreshFailure: { tables },
      lagBreach: { tables, maxLag: `${Math.ceil((2 * longestLag) / 60)} minutes` },
    };
    const chosen = Object.entries(given)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [key, value === false ? undefined : value]);
    return this.child(HealthAlerts, undefined, { ...defaults, ...Object.fromEntries(chosen), schema });
  }
}
