// Generated from provider/kinds by `npm run generate`. Do not edit.
import type * as pulumi from "@pulumi/pulumi";
import { SnowflakeResource } from "./resource";
import type { Sql } from "./sql";

export interface InteractiveWarehouseArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The size of each cluster. */
  size?: pulumi.Input<
    "XSMALL" | "SMALL" | "MEDIUM" | "LARGE" | "XLARGE" | "XXLARGE" | "XXXLARGE" | "X4LARGE" | (string & {})
  >;
  /** Clusters that always run. Leave it out if a scaling task sets it. */
  minClusterCount?: pulumi.Input<number>;
  /** Most clusters under load. Above 1 needs Enterprise Edition. */
  maxClusterCount?: pulumi.Input<number>;
  /** Statements that a cluster runs at once. */
  maxConcurrencyLevel?: pulumi.Input<number>;
  /** When a running statement is cancelled. An interactive warehouse caps it at 5. */
  statementTimeoutInSeconds?: pulumi.Input<number>;
  /** When a queued statement is cancelled; 0 is never. */
  statementQueuedTimeoutInSeconds?: pulumi.Input<number>;
  /** The monitor that limits its credits. Only ACCOUNTADMIN can assign one. */
  resourceMonitor?: pulumi.Input<ResourceMonitor | string>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Idle seconds before it suspends, or a duration: 24 hours at least, or `"never"`. */
  autoSuspend?: pulumi.Input<number | string>;
  /** Whether a query starts it. */
  autoResume?: pulumi.Input<boolean>;
  /** Keep it suspended, or running. Left out, it is created running and then left as it is. */
  suspended?: pulumi.Input<boolean>;
}

/** A warehouse for low-latency queries. A resize suspends it, waits, alters it and resumes it. */
export class InteractiveWarehouse extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "InteractiveWarehouse";

  constructor(name: string, args: InteractiveWarehouseArgs = {}, options?: pulumi.CustomResourceOptions) {
    super("InteractiveWarehouse", name, args, options);
  }
}

export interface AttachedTableArgs {
  /** The interactive warehouse that caches it. */
  warehouse: pulumi.Input<InteractiveWarehouse | string>;
  /** The table or interactive view to keep warm. */
  table: pulumi.Input<InteractiveTable | MaterializedView | DynamicTable | Table | string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
}

/** Keeps one table in the cache of an interactive warehouse. */
export class AttachedTable extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "AttachedTable";

  constructor(name: string, args: AttachedTableArgs, options?: pulumi.CustomResourceOptions) {
    super("AttachedTable", name, args, options);
  }
}

export interface FallbackWarehouseArgs {
  /** The interactive warehouse. */
  warehouse: pulumi.Input<InteractiveWarehouse | string>;
  /** The standard warehouse that reruns queries which take over 5 seconds. */
  fallback: pulumi.Input<Warehouse | string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
}

/** Where an interactive warehouse sends the queries that it cannot finish in 5 seconds. */
export class FallbackWarehouse extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "FallbackWarehouse";

  constructor(name: string, args: FallbackWarehouseArgs, options?: pulumi.CustomResourceOptions) {
    super("FallbackWarehouse", name, args, options);
  }
}

export interface InteractiveTableArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The schema that holds it. */
  schema: pulumi.Input<Schema | string>;
  /** The SELECT that fills it. Unqualified names resolve in its own schema. */
  query?: pulumi.Input<Sql | string>;
  /** The clustering key: the columns that its queries filter on. */
  clusterBy: pulumi.Input<pulumi.Input<string>[]>;
  /** How far it may fall behind. Left out, the table is static. Adding or removing it rebuilds the table. */
  targetLag?: pulumi.Input<string | number>;
  /** The standard warehouse that loads and refreshes it. Required with a lag. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** A standard warehouse for the first load and for reloads. */
  initializationWarehouse?: pulumi.Input<Warehouse | string>;
  /** Stop its refreshes, and those of the tables that read it. */
  suspended?: pulumi.Input<boolean>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Names and types for the query's columns, in order. Without a query, they make an empty table to stream into. */
  columns?: pulumi.Input<
    pulumi.Input<{
      /** The column's name. */
      name: pulumi.Input<string>;
      /** Such as `NUMBER(12,2)`. */
      type: pulumi.Input<string>;
    }>[]
  >;
  /** Existing masking policies, by column. Masks on other columns are left alone. */
  maskingPolicies?: pulumi.Input<
    pulumi.Input<{
      /** The column to mask. */
      column: pulumi.Input<string>;
      /** The policy's name. */
      name: pulumi.Input<string>;
      /** The other columns that a conditional policy takes. */
      using?: pulumi.Input<pulumi.Input<string>[]>;
    }>[]
  >;
  /** An existing row access policy. */
  rowAccessPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The columns that it takes. */
    on: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** An existing aggregation policy. */
  aggregationPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The entity key. */
    on?: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** An existing join policy. */
  joinPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
  }>;
  /** A policy that archives or deletes rows each day. Attaching one that does not archive needs `allowDataLoss`. */
  storageLifecyclePolicy?: pulumi.Input<{
    /** The policy. */
    name: pulumi.Input<StorageLifecyclePolicy | string>;
    /** The columns to pass for its arguments. */
    on: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** `true` for equality on every column, or targets such as `["EQUALITY(id)", "SUBSTRING(note)"]`. Needs Enterprise Edition. */
  searchOptimization?: pulumi.Input<boolean | string[]>;
  /** Any new value forces a rebuild. */
  rebuildOn?: pulumi.Input<string | number>;
  /** Any new value reloads a static table with INSERT OVERWRITE, and refreshes any other now. */
  refreshOn?: pulumi.Input<string | number>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource. */
  allowDataLoss?: boolean;
}

/** A table laid out for interactive warehouses: static, or refreshed within a lag. */
export class InteractiveTable extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "InteractiveTable";

  constructor(name: string, args: InteractiveTableArgs, options?: pulumi.CustomResourceOptions) {
    super("InteractiveTable", name, args, options);
  }
}

export interface DynamicTableArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The schema that holds it. */
  schema: pulumi.Input<Schema | string>;
  /** The SELECT that fills it. Unqualified names resolve in its own schema. */
  query: pulumi.Input<Sql | string>;
  /** How far it may fall behind, such as `"5 minutes"`, or `"downstream"`. */
  targetLag: pulumi.Input<string | number>;
  /** The standard warehouse that refreshes it. */
  warehouse: pulumi.Input<Warehouse | string>;
  /** A standard warehouse for the first load and for reloads. */
  initializationWarehouse?: pulumi.Input<Warehouse | string>;
  /** Stop its refreshes, and those of the tables that read it. */
  suspended?: pulumi.Input<boolean>;
  /** How it is refreshed. */
  refreshMode?: pulumi.Input<"AUTO" | "FULL" | "INCREMENTAL" | "ADAPTIVE" | (string & {})>;
  /** When it is first filled. */
  initialize?: pulumi.Input<"ON_CREATE" | "ON_SCHEDULE" | (string & {})>;
  /** No Fail-safe, and at most one day of Time Travel. */
  transient?: pulumi.Input<boolean>;
  /** The clustering key: columns or expressions, in order. */
  clusterBy?: pulumi.Input<pulumi.Input<string>[]>;
  /** Days of Time Travel; inherited if left out. Lowering it needs `allowDataLoss`. */
  dataRetentionTimeInDays?: pulumi.Input<number>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Names for the query's columns, in order. Needed only where a column list is required and the query has a `*`. */
  columns?: pulumi.Input<pulumi.Input<string>[]>;
  /** Existing masking policies, by column. Masks on other columns are left alone. */
  maskingPolicies?: pulumi.Input<
    pulumi.Input<{
      /** The column to mask. */
      column: pulumi.Input<string>;
      /** The policy's name. */
      name: pulumi.Input<string>;
      /** The other columns that a conditional policy takes. */
      using?: pulumi.Input<pulumi.Input<string>[]>;
    }>[]
  >;
  /** An existing row access policy. */
  rowAccessPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The columns that it takes. */
    on: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** An existing aggregation policy. */
  aggregationPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The entity key. */
    on?: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** A policy that archives or deletes rows each day. Attaching one that does not archive needs `allowDataLoss`. */
  storageLifecyclePolicy?: pulumi.Input<{
    /** The policy. */
    name: pulumi.Input<StorageLifecyclePolicy | string>;
    /** The columns to pass for its arguments. */
    on: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** `true` for equality on every column, or targets such as `["EQUALITY(id)", "SUBSTRING(note)"]`. Needs Enterprise Edition. */
  searchOptimization?: pulumi.Input<boolean | string[]>;
  /** Any new value forces a rebuild. */
  rebuildOn?: pulumi.Input<string | number>;
  /** Any new value refreshes it now. */
  refreshOn?: pulumi.Input<string | number>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource. */
  allowDataLoss?: boolean;
}

/** A table that Snowflake keeps up to date with a query. */
export class DynamicTable extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "DynamicTable";

  constructor(name: string, args: DynamicTableArgs, options?: pulumi.CustomResourceOptions) {
    super("DynamicTable", name, args, options);
  }
}

export interface MaterializedViewArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The schema that holds it. */
  schema: pulumi.Input<Schema | string>;
  /** The SELECT that fills it. Unqualified names resolve in its own schema. */
  query: pulumi.Input<Sql | string>;
  /** Required on an interactive table, and allowed only there. */
  interactive?: pulumi.Input<boolean>;
  /** The standard warehouse that builds it; by default the connection's. Its upkeep is serverless. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** Hide its definition from roles that do not own it. */
  secure?: pulumi.Input<boolean>;
  /** The clustering key: columns or expressions, in order. */
  clusterBy?: pulumi.Input<pulumi.Input<string>[]>;
  /** Stop its upkeep. It cannot be queried meanwhile. */
  suspended?: pulumi.Input<boolean>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Names for the query's columns, in order. Needed only where a column list is required and the query has a `*`. */
  columns?: pulumi.Input<pulumi.Input<string>[]>;
  /** Existing masking policies, by column. Masks on other columns are left alone. */
  maskingPolicies?: pulumi.Input<
    pulumi.Input<{
      /** The column to mask. */
      column: pulumi.Input<string>;
      /** The policy's name. */
      name: pulumi.Input<string>;
      /** The other columns that a conditional policy takes. */
      using?: pulumi.Input<pulumi.Input<string>[]>;
    }>[]
  >;
  /** An existing row access policy. */
  rowAccessPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The columns that it takes. */
    on: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** An existing aggregation policy. */
  aggregationPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The entity key. */
    on?: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** Any new value forces a rebuild. */
  rebuildOn?: pulumi.Input<string | number>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
}

/** A materialized view, standard or interactive. One that Snowflake marked invalid is drift, and is rebuilt. */
export class MaterializedView extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "MaterializedView";

  constructor(name: string, args: MaterializedViewArgs, options?: pulumi.CustomResourceOptions) {
    super("MaterializedView", name, args, options);
  }
}

export interface ScalingTaskArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The schema that holds it. */
  schema: pulumi.Input<Schema | string>;
  /** The standard warehouse that runs it. Serverless if left out. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** Whether it is started. @default true */
  enabled?: pulumi.Input<boolean>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** The warehouse to change. */
  target: pulumi.Input<InteractiveWarehouse | Warehouse | string>;
  /** When, such as `"USING CRON 0 8 * * MON-FRI Europe/Paris"`. */
  schedule: pulumi.Input<string>;
  /** The minimum to set. */
  minClusterCount?: pulumi.Input<number>;
  /** The maximum to set. */
  maxClusterCount?: pulumi.Input<number>;
  /** The size to set. A running interactive warehouse is suspended for it, and loses its cache. */
  size?: pulumi.Input<
    | "XSMALL"
    | "SMALL"
    | "MEDIUM"
    | "LARGE"
    | "XLARGE"
    | "XXLARGE"
    | "XXXLARGE"
    | "X4LARGE"
    | "X5LARGE"
    | "X6LARGE"
    | (string & {})
  >;
  /** Suspend or resume the warehouse, after the other changes. */
  action?: pulumi.Input<"SUSPEND" | "RESUME" | (string & {})>;
}

/** A task that scales, resizes, suspends or resumes a warehouse on a schedule. What it sets is not drift. */
export class ScalingTask extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "ScalingTask";

  constructor(name: string, args: ScalingTaskArgs, options?: pulumi.CustomResourceOptions) {
    super("ScalingTask", name, args, options);
  }
}

export interface ScheduledCapacityArgs {
  /** The warehouse that is scaled. */
  target: pulumi.Input<InteractiveWarehouse | Warehouse | string>;
  /** What the scaling tasks set, and when. The entry that fired last is in force. */
  timetable: pulumi.Input<
    pulumi.Input<{
      /** When the entry comes into force, as a cron schedule. */
      schedule: pulumi.Input<string>;
      /** The size from then on. */
      size?: pulumi.Input<
        | "XSMALL"
        | "SMALL"
        | "MEDIUM"
        | "LARGE"
        | "XLARGE"
        | "XXLARGE"
        | "XXXLARGE"
        | "X4LARGE"
        | "X5LARGE"
        | "X6LARGE"
        | (string & {})
      >;
      /** The minimum from then on. */
      minClusterCount?: pulumi.Input<number>;
      /** The maximum from then on. */
      maxClusterCount?: pulumi.Input<number>;
      /** Whether it is suspended then. This is never drift. */
      suspended?: pulumi.Input<boolean>;
    }>[]
  >;
}

/** The part of a ScalingSchedule that applies the window in force when it is deployed. A size and cluster counts that fit no entry are drift. */
export class ScheduledCapacity extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "ScheduledCapacity";

  constructor(name: string, args: ScheduledCapacityArgs, options?: pulumi.CustomResourceOptions) {
    super("ScheduledCapacity", name, args, options);
  }
}

export interface TaskArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The schema that holds it. */
  schema: pulumi.Input<Schema | string>;
  /** The standard warehouse that runs it. Serverless if left out. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** Whether it is started. @default true */
  enabled?: pulumi.Input<boolean>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** An interval such as `"60 minutes"`, or `"USING CRON 0 8 * * * UTC"`. */
  schedule?: pulumi.Input<string>;
  /** The tasks of the same schema that it runs after. */
  after?: pulumi.Input<pulumi.Input<Task | ScalingTask | string>[]>;
  /** A condition, such as `SYSTEM$STREAM_HAS_DATA('s')`; the run is skipped if it is false. */
  when?: pulumi.Input<Sql | string>;
  /** One statement, or one Snowflake Scripting block. */
  body: pulumi.Input<Sql | string>;
  /** Whether runs of its graph may overlap. For a root. */
  overlapPolicy?: pulumi.Input<"NO_OVERLAP" | "ALLOW_CHILD_OVERLAP" | "ALLOW_ALL_OVERLAP" | (string & {})>;
  /** When a run is cancelled. */
  userTaskTimeoutMs?: pulumi.Input<number>;
  /** Failed runs in a row before Snowflake suspends it; 0 is never. */
  suspendTaskAfterNumFailures?: pulumi.Input<number>;
  /** Retries of a failed run of its graph. For a root. */
  taskAutoRetryAttempts?: pulumi.Input<number>;
  /** The size of a serverless task's first run. */
  userTaskManagedInitialWarehouseSize?: pulumi.Input<
    "XSMALL" | "SMALL" | "MEDIUM" | "LARGE" | "XLARGE" | "XXLARGE" | (string & {})
  >;
}

/** A task, alone or in a graph. Its root is suspended for a change and resumed afterwards. */
export class Task extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "Task";

  constructor(name: string, args: TaskArgs, options?: pulumi.CustomResourceOptions) {
    super("Task", name, args, options);
  }
}

export interface AlertArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The schema that holds it. */
  schema: pulumi.Input<Schema | string>;
  /** The standard warehouse that runs it. Serverless if left out. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** Whether it is started. @default true */
  enabled?: pulumi.Input<boolean>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** An interval such as `"5 minutes"`, or `"USING CRON 0 8 * * * UTC"`. */
  schedule: pulumi.Input<string>;
  /** A query. Any row in its result sets off the action. */
  condition: pulumi.Input<Sql | string>;
  /** One statement, or one Snowflake Scripting block. */
  action: pulumi.Input<Sql | string>;
}

/** Runs an action whenever a scheduled query returns rows. */
export class Alert extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "Alert";

  constructor(name: string, args: AlertArgs, options?: pulumi.CustomResourceOptions) {
    super("Alert", name, args, options);
  }
}

export interface WarehouseArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The size of each cluster. */
  size?: pulumi.Input<
    | "XSMALL"
    | "SMALL"
    | "MEDIUM"
    | "LARGE"
    | "XLARGE"
    | "XXLARGE"
    | "XXXLARGE"
    | "X4LARGE"
    | "X5LARGE"
    | "X6LARGE"
    | (string & {})
  >;
  /** Clusters that always run. Leave it out if a scaling task sets it. */
  minClusterCount?: pulumi.Input<number>;
  /** Most clusters under load. Above 1 needs Enterprise Edition. */
  maxClusterCount?: pulumi.Input<number>;
  /** Statements that a cluster runs at once. */
  maxConcurrencyLevel?: pulumi.Input<number>;
  /** When a running statement is cancelled. An interactive warehouse caps it at 5. */
  statementTimeoutInSeconds?: pulumi.Input<number>;
  /** When a queued statement is cancelled; 0 is never. */
  statementQueuedTimeoutInSeconds?: pulumi.Input<number>;
  /** The monitor that limits its credits. Only ACCOUNTADMIN can assign one. */
  resourceMonitor?: pulumi.Input<ResourceMonitor | string>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** The hardware generation. */
  generation?: pulumi.Input<"1" | "2" | (string & {})>;
  /** How eagerly it adds clusters. */
  scalingPolicy?: pulumi.Input<"STANDARD" | "ECONOMY" | (string & {})>;
  /** Idle seconds before it suspends, a duration such as `"5 minutes"`, or `"never"`. */
  autoSuspend?: pulumi.Input<number | string>;
  /** Whether a query starts it. If so, it is created suspended. */
  autoResume?: pulumi.Input<boolean>;
  /** Use the query acceleration service. Needs Enterprise Edition. */
  enableQueryAcceleration?: pulumi.Input<boolean>;
  /** Most acceleration compute, as a multiple of the size; 0 is no limit. */
  queryAccelerationMaxScaleFactor?: pulumi.Input<number>;
}

/** A standard warehouse, for loads, refreshes and fallback. */
export class Warehouse extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "Warehouse";

  constructor(name: string, args: WarehouseArgs = {}, options?: pulumi.CustomResourceOptions) {
    super("Warehouse", name, args, options);
  }
}

export interface DatabaseArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** Create it as a zero-copy clone of this one. The objects that come with it are taken over without `adopt`. It matters only at creation. */
  cloneOf?: pulumi.Input<string>;
  /** No Fail-safe, and at most one day of Time Travel. */
  transient?: pulumi.Input<boolean>;
  /** Days of Time Travel; inherited if left out. Lowering it needs `allowDataLoss`. */
  dataRetentionTimeInDays?: pulumi.Input<number>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource. */
  allowDataLoss?: boolean;
}

/** A database. It is never rebuilt, and is dropped only when empty. */
export class Database extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "Database";

  constructor(name: string, args: DatabaseArgs = {}, options?: pulumi.CustomResourceOptions) {
    super("Database", name, args, options);
  }
}

export interface SchemaArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The database that holds it. */
  database: pulumi.Input<Database | string>;
  /** Create it as a zero-copy clone of this one. The objects that come with it are taken over without `adopt`. It matters only at creation. */
  cloneOf?: pulumi.Input<string>;
  /** Only the schema's owner grants on the objects in it. */
  managedAccess?: pulumi.Input<boolean>;
  /** No Fail-safe, and at most one day of Time Travel. */
  transient?: pulumi.Input<boolean>;
  /** Days of Time Travel; inherited if left out. Lowering it needs `allowDataLoss`. */
  dataRetentionTimeInDays?: pulumi.Input<number>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource. */
  allowDataLoss?: boolean;
}

/** A schema. It is never rebuilt, and is dropped only when empty. */
export class Schema extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "Schema";

  constructor(name: string, args: SchemaArgs, options?: pulumi.CustomResourceOptions) {
    super("Schema", name, args, options);
  }
}

export interface TableArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The schema that holds it. */
  schema: pulumi.Input<Schema | string>;
  /** The columns. Their order does not count. Dropping one needs `allowDataLoss`. */
  columns: pulumi.Input<
    pulumi.Input<{
      /** The column's name. */
      name: pulumi.Input<string>;
      /** Such as `NUMBER(12,2)`, `VARCHAR(10)` or `TIMESTAMP_LTZ`. */
      type: pulumi.Input<string>;
      /** `false` for NOT NULL. */
      nullable?: pulumi.Input<boolean>;
      /** A SQL expression, such as `'new'` or `CURRENT_TIMESTAMP()`. */
      default?: pulumi.Input<string | number | boolean>;
      /** A comment on the column. */
      comment?: pulumi.Input<string>;
      /** Its former name, so that it is renamed and not dropped. It can stay after the rename. */
      previousName?: pulumi.Input<string>;
    }>[]
  >;
  /** The clustering key: columns or expressions, in order. */
  clusterBy?: pulumi.Input<pulumi.Input<string>[]>;
  /** No Fail-safe, and at most one day of Time Travel. */
  transient?: pulumi.Input<boolean>;
  /** Days of Time Travel; inherited if left out. Lowering it needs `allowDataLoss`. */
  dataRetentionTimeInDays?: pulumi.Input<number>;
  /** Record changes for streams. A dynamic table on top turns it on by itself. */
  changeTracking?: pulumi.Input<boolean>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Existing masking policies, by column. Masks on other columns are left alone. */
  maskingPolicies?: pulumi.Input<
    pulumi.Input<{
      /** The column to mask. */
      column: pulumi.Input<string>;
      /** The policy's name. */
      name: pulumi.Input<string>;
      /** The other columns that a conditional policy takes. */
      using?: pulumi.Input<pulumi.Input<string>[]>;
    }>[]
  >;
  /** An existing row access policy. */
  rowAccessPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The columns that it takes. */
    on: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** An existing aggregation policy. */
  aggregationPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The entity key. */
    on?: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** An existing join policy. */
  joinPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
  }>;
  /** A policy that archives or deletes rows each day. Attaching one that does not archive needs `allowDataLoss`. */
  storageLifecyclePolicy?: pulumi.Input<{
    /** The policy. */
    name: pulumi.Input<StorageLifecyclePolicy | string>;
    /** The columns to pass for its arguments. */
    on: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** `true` for equality on every column, or targets such as `["EQUALITY(id)", "SUBSTRING(note)"]`. Needs Enterprise Edition. */
  searchOptimization?: pulumi.Input<boolean | string[]>;
  /** A standard warehouse for reading its policies and rebuilding the views on it. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** Any new value forces a rebuild. */
  rebuildOn?: pulumi.Input<string | number>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource. */
  allowDataLoss?: boolean;
}

/** A standard table. */
export class Table extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "Table";

  constructor(name: string, args: TableArgs, options?: pulumi.CustomResourceOptions) {
    super("Table", name, args, options);
  }
}

export interface HybridTableArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The schema that holds it. */
  schema: pulumi.Input<Schema | string>;
  /** The columns. Their order does not count. Dropping one needs `allowDataLoss`. */
  columns: pulumi.Input<
    pulumi.Input<{
      /** The column's name. */
      name: pulumi.Input<string>;
      /** Such as `NUMBER(12,2)`, `VARCHAR(10)` or `TIMESTAMP_LTZ`. */
      type: pulumi.Input<string>;
      /** `false` for NOT NULL. */
      nullable?: pulumi.Input<boolean>;
      /** A SQL expression, such as `'new'` or `CURRENT_TIMESTAMP()`. */
      default?: pulumi.Input<string | number | boolean>;
      /** A comment on the column. */
      comment?: pulumi.Input<string>;
      /** Its former name, so that it is renamed and not dropped. It can stay after the rename. */
      previousName?: pulumi.Input<string>;
      /** Numbers new rows by itself, in no particular order. */
      autoincrement?: pulumi.Input<boolean>;
    }>[]
  >;
  /** The columns of the primary key, in order. They are NOT NULL. */
  primaryKey: pulumi.Input<pulumi.Input<string>[]>;
  /** All its secondary indexes. Adding one waits for its build. */
  indexes?: pulumi.Input<
    pulumi.Input<{
      /** The index's name. */
      name: pulumi.Input<string>;
      /** The columns, in order. */
      columns: pulumi.Input<pulumi.Input<string>[]>;
      /** Other columns to store in the index. */
      include?: pulumi.Input<pulumi.Input<string>[]>;
    }>[]
  >;
  /** All its unique keys. Adding one waits for its build, and fails if rows violate it. */
  unique?: pulumi.Input<
    pulumi.Input<{
      /** Left out, Snowflake makes one up. */
      name?: pulumi.Input<string>;
      /** The columns, in order. */
      columns: pulumi.Input<pulumi.Input<string>[]>;
    }>[]
  >;
  /** All its foreign keys. Adding one waits for its build, and fails if rows violate it. */
  foreignKeys?: pulumi.Input<
    pulumi.Input<{
      /** Left out, Snowflake makes one up. */
      name?: pulumi.Input<string>;
      /** The columns, in order. */
      columns: pulumi.Input<pulumi.Input<string>[]>;
      /** A hybrid table in the same database. */
      references: pulumi.Input<HybridTable | string>;
      /** Its primary key or a unique key, in that key's order. */
      referencedColumns: pulumi.Input<pulumi.Input<string>[]>;
    }>[]
  >;
  /** CHECK constraints. One can be renamed or dropped in place; adding or changing one rebuilds the table. */
  checks?: pulumi.Input<
    pulumi.Input<{
      /** The name that a violation reports. */
      name: pulumi.Input<string>;
      /** What every row must meet, such as `seats > 0`. */
      expression: pulumi.Input<Sql | string>;
    }>[]
  >;
  /** The standard warehouse that creates it and builds its indexes; by default the connection's. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** Days of Time Travel; inherited if left out. Lowering it needs `allowDataLoss`. */
  dataRetentionTimeInDays?: pulumi.Input<number>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Existing masking policies, by column. Masks on other columns are left alone. */
  maskingPolicies?: pulumi.Input<
    pulumi.Input<{
      /** The column to mask. */
      column: pulumi.Input<string>;
      /** The policy's name. */
      name: pulumi.Input<string>;
      /** The other columns that a conditional policy takes. */
      using?: pulumi.Input<pulumi.Input<string>[]>;
    }>[]
  >;
  /** An existing row access policy. */
  rowAccessPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The columns that it takes. */
    on: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** An existing aggregation policy. */
  aggregationPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The entity key. */
    on?: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** Any new value forces a rebuild. */
  rebuildOn?: pulumi.Input<string | number>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource. */
  allowDataLoss?: boolean;
}

/** A row-oriented table with enforced keys, for single-row reads and writes. A failed index build is drift, and is built again. */
export class HybridTable extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "HybridTable";

  constructor(name: string, args: HybridTableArgs, options?: pulumi.CustomResourceOptions) {
    super("HybridTable", name, args, options);
  }
}

export interface ViewArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The schema that holds it. */
  schema: pulumi.Input<Schema | string>;
  /** Its SELECT. Unqualified names resolve in its own schema. */
  query: pulumi.Input<Sql | string>;
  /** Hide its definition from roles that do not own it. */
  secure?: pulumi.Input<boolean>;
  /** Record changes for streams. A dynamic table on top turns it on by itself. */
  changeTracking?: pulumi.Input<boolean>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Names for the query's columns, in order. Needed only where a column list is required and the query has a `*`. */
  columns?: pulumi.Input<pulumi.Input<string>[]>;
  /** Existing masking policies, by column. Masks on other columns are left alone. */
  maskingPolicies?: pulumi.Input<
    pulumi.Input<{
      /** The column to mask. */
      column: pulumi.Input<string>;
      /** The policy's name. */
      name: pulumi.Input<string>;
      /** The other columns that a conditional policy takes. */
      using?: pulumi.Input<pulumi.Input<string>[]>;
    }>[]
  >;
  /** An existing row access policy. */
  rowAccessPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The columns that it takes. */
    on: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** An existing aggregation policy. */
  aggregationPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
    /** The entity key. */
    on?: pulumi.Input<pulumi.Input<string>[]>;
  }>;
  /** An existing join policy. */
  joinPolicy?: pulumi.Input<{
    /** The policy's name. */
    name: pulumi.Input<string>;
  }>;
  /** A standard warehouse for reading its policies, which a rebuild carries over. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** Any new value forces a rebuild. */
  rebuildOn?: pulumi.Input<string | number>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
}

/** A view. A new query replaces it in one statement, which keeps its grants and policies. */
export class View extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "View";

  constructor(name: string, args: ViewArgs, options?: pulumi.CustomResourceOptions) {
    super("View", name, args, options);
  }
}

export interface StorageLifecyclePolicyArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** The schema that holds it. */
  schema: pulumi.Input<Schema | string>;
  /** Its arguments. They can change only while no table uses the policy. */
  signature: pulumi.Input<
    pulumi.Input<{
      /** The name that the body uses. */
      name: pulumi.Input<string>;
      /** The type of the column that is passed for it. */
      type: pulumi.Input<string>;
    }>[]
  >;
  /** True for the rows to archive or delete. Without `archiveForDays`, a new one needs `allowDataLoss`. */
  body: pulumi.Input<Sql | string>;
  /** Where rows are archived. Azure has no COLD. Once set, it can change only while no table uses the policy. */
  archiveTier?: pulumi.Input<"COOL" | "COLD" | (string & {})>;
  /** How long rows stay in the archive before they are deleted for good. Left out, they are deleted at once. Lowering or removing it needs `allowDataLoss`. */
  archiveForDays?: pulumi.Input<number>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** A standard warehouse for finding the tables that use it, before a rebuild. */
  warehouse?: pulumi.Input<Warehouse | string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource. */
  allowDataLoss?: boolean;
}

/** A rule for which rows Snowflake archives or deletes each day. Tables name it in `storageLifecyclePolicy`. */
export class StorageLifecyclePolicy extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "StorageLifecyclePolicy";

  constructor(name: string, args: StorageLifecyclePolicyArgs, options?: pulumi.CustomResourceOptions) {
    super("StorageLifecyclePolicy", name, args, options);
  }
}

export interface RoleArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource. */
  allowDataLoss?: boolean;
}

/** An account role. It is dropped only when nobody holds it and it owns nothing. */
export class Role extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "Role";

  constructor(name: string, args: RoleArgs = {}, options?: pulumi.CustomResourceOptions) {
    super("Role", name, args, options);
  }
}

export interface RoleGrantArgs {
  /** The role that is given. */
  role: pulumi.Input<Role | string>;
  /** The role that inherits it, or `{ user: "NAME" }` for a user who may then use it. */
  to: pulumi.Input<Role | string | { user: pulumi.Input<string> }>;
}

/** Gives a role to another role or to a user. */
export class RoleGrant extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "RoleGrant";

  constructor(name: string, args: RoleGrantArgs, options?: pulumi.CustomResourceOptions) {
    super("RoleGrant", name, args, options);
  }
}

export interface GrantArgs {
  /** The role that gets the privileges. */
  role: pulumi.Input<Role | string>;
  /** A resource; a type and a name, such as `"TABLE SHOP.SERVING.ORDERS"`; `"ACCOUNT"`; or `{ future: "TABLES", in: schema }`. */
  on: pulumi.Input<
    | SnowflakeResource
    | string
    | { type: string; name: pulumi.Input<string> }
    | { future: string; in: pulumi.Input<Database | Schema | string> }
  >;
  /** Such as `SELECT` or `EXECUTE TASK`. Others that the role holds are left alone. */
  privileges: pulumi.Input<pulumi.Input<string>[]>;
  /** Whether the role may grant them to others. */
  withGrantOption?: pulumi.Input<boolean>;
}

/** Privileges of a role on one object, on the account, or on the future objects of a schema or database. */
export class Grant extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "Grant";

  constructor(name: string, args: GrantArgs, options?: pulumi.CustomResourceOptions) {
    super("Grant", name, args, options);
  }
}

export interface NotificationIntegrationArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** Whether it sends mail. @default true */
  enabled?: pulumi.Input<boolean>;
  /** The only addresses that it may write to, at most 50. Each must be the verified address of a user. Any such address if left out. */
  allowedRecipients?: pulumi.Input<pulumi.Input<string>[]>;
  /** Who gets a notification that names nobody. */
  defaultRecipients?: pulumi.Input<pulumi.Input<string>[]>;
  /** The subject of a notification that has none. */
  defaultSubject?: pulumi.Input<string>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
}

/** Lets alerts and tasks send email to users of the account. */
export class NotificationIntegration extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "NotificationIntegration";

  constructor(name: string, args: NotificationIntegrationArgs = {}, options?: pulumi.CustomResourceOptions) {
    super("NotificationIntegration", name, args, options);
  }
}

export interface ResourceMonitorArgs {
  /** Its name; by default the Pulumi name with `-` as `_`. Snowflake cannot rename a monitor. */
  name?: pulumi.Input<string>;
  /** The credits that its warehouses may use in one period. */
  creditQuota?: pulumi.Input<number>;
  /** How often the used credits go back to 0. A new value starts a new period. */
  frequency?: pulumi.Input<"MONTHLY" | "DAILY" | "WEEKLY" | "YEARLY" | "NEVER" | (string & {})>;
  /** When the first period starts, such as `2030-01-01 00:00`, in UTC. One that has passed means now. A new value starts a new period. */
  startTimestamp?: pulumi.Input<string>;
  /** When it suspends its warehouses whatever they have used, in UTC. */
  endTimestamp?: pulumi.Input<string>;
  /** Users who are notified besides the administrators. Each needs a verified email address. */
  notifyUsers?: pulumi.Input<pulumi.Input<string>[]>;
  /** Up to five percentages of the quota at which it notifies. */
  notifyAt?: pulumi.Input<pulumi.Input<number>[]>;
  /** The percentage at which it suspends its warehouses, once running queries end. */
  suspendAt?: pulumi.Input<number>;
  /** The percentage at which it suspends them and cancels running queries. */
  suspendImmediatelyAt?: pulumi.Input<number>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource. */
  allowDataLoss?: boolean;
}

/** A credit limit for the warehouses that name it. It is never made anew, so its count of used credits is kept. */
export class ResourceMonitor extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "ResourceMonitor";

  constructor(name: string, args: ResourceMonitorArgs = {}, options?: pulumi.CustomResourceOptions) {
    super("ResourceMonitor", name, args, options);
  }
}

export interface ReplicationGroupArgs {
  /** The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it. */
  name?: pulumi.Input<string>;
  /** What is replicated. All but `DATABASES` cover the whole account, and need Business Critical Edition. @default ["DATABASES"] */
  objectTypes?: pulumi.Input<
    pulumi.Input<
      | "DATABASES"
      | "ACCOUNT PARAMETERS"
      | "INTEGRATIONS"
      | "NETWORK POLICIES"
      | "RESOURCE MONITORS"
      | "ROLES"
      | "USERS"
      | "WAREHOUSES"
      | (string & {})
    >[]
  >;
  /** The databases to replicate. */
  allowedDatabases?: pulumi.Input<pulumi.Input<Database | string>[]>;
  /** The types of integration to replicate. */
  allowedIntegrationTypes?: pulumi.Input<
    pulumi.Input<
      | "API INTEGRATIONS"
      | "EXTERNAL ACCESS INTEGRATIONS"
      | "NOTIFICATION INTEGRATIONS"
      | "SECURITY INTEGRATIONS"
      | "STORAGE INTEGRATIONS"
      | (string & {})
    >[]
  >;
  /** The accounts that may hold a secondary, each as `ORGANIZATION.ACCOUNT`. */
  allowedAccounts: pulumi.Input<pulumi.Input<string>[]>;
  /** Allow accounts of a lower edition when they are added. */
  ignoreEditionCheck?: pulumi.Input<boolean>;
  /** How often secondaries refresh: `"10 minutes"` or `"USING CRON 0 * * * * UTC"`. Only on demand if left out. */
  replicationSchedule?: pulumi.Input<string>;
  /** A comment on the object. */
  comment?: pulumi.Input<string>;
  /** Take over the object if it already exists, instead of failing. */
  adopt?: pulumi.Input<boolean>;
  /** Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource. */
  allowDataLoss?: boolean;
}

/** The primary side of a replication group. Each target account makes its own secondary. */
export class ReplicationGroup extends SnowflakeResource {
  /** For the type checker only, so that one kind is not taken for another. */
  declare protected readonly kind: "ReplicationGroup";

  constructor(name: string, args: ReplicationGroupArgs, options?: pulumi.CustomResourceOptions) {
    super("ReplicationGroup", name, args, options);
  }
}
