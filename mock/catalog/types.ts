// Everything here is plain data, so that the catalog can be saved as JSON.

export type Value = string | number | boolean | null | string[];
export type Props = Record<string, Value>;
/** A name as written: one to three parts, each in its stored case. */
export type Path = string[];

export interface Grant {
  privilege: string;
  /** See `granteeKey`. */
  grantee: string;
  grantOption: boolean;
  grantedBy: string;
  createdOn: number;
}

/** A grant on all objects of a kind in a container. */
export type BulkGrant = Grant & { on: string };

export interface Entity {
  id: number;
  kind: string;
  name: string;
  /** The id of the schema, database or account that holds it. */
  parent: number;
  createdOn: number;
  /** See `granteeKey`. Empty for what Snowflake itself owns. */
  owner: string;
  /** Only what has been set, by Snowflake's name for it. */
  props: Props;
  grants: Grant[];
  /** Values by the id of their tag. */
  tags: Record<string, string>;
  /** The ids of its contacts, by purpose. */
  contacts?: Record<string, number>;
  /** On the account, a database or a schema: GRANT INHERITED. */
  inheritedGrants?: BulkGrant[];
  /** The id of the only session that sees a temporary object. */
  session?: number;
}

/** What a DROP or a replacement took out, for as long as UNDROP can bring it back. */
export interface Dropped {
  /** The object, then all that it held. */
  entities: Entity[];
  droppedOn: number;
  expires: number;
}

/** Something that Snowflake finishes after the statement has returned. */
export interface Transition {
  pollsLeft: number;
  /** Real time, not the mock's clock. */
  until: number;
}

export interface Warehouse extends Entity {
  running: boolean;
  suspending?: Transition;
  /** Of an adaptive warehouse, which is never suspended. */
  disabled?: boolean;
  resumedOn: number;
  updatedOn: number;
  tables: number[];
  /** When an interactive warehouse last read a table. */
  queriedOn?: number;
}

/** A database or a schema. */
export interface Container extends Entity {
  transient: boolean;
  managedAccess?: boolean;
  futureGrants: BulkGrant[];
}

export interface Column {
  name: string;
  /** As DESCRIBE spells it, without the collation. */
  type: string;
  nullable: boolean;
  default?: string;
  addedWithDefault?: boolean;
  identity?: string;
  /** Of a virtual column. */
  expression?: string;
  collation?: string;
  comment?: string;
  tags?: Record<string, string>;
}

export interface Constraint {
  name: string;
  type: "PRIMARY KEY" | "UNIQUE" | "FOREIGN KEY" | "CHECK";
  columns: string[];
  check?: string;
  rely?: boolean;
  comment?: string;
  references?: { table: number; columns: string[]; onDelete: string; onUpdate: string };
}

export interface Index {
  name: string;
  columns: string[];
  include: string[];
  unique: boolean;
  createdOn: number;
  /** The name of the constraint that it serves. */
  constraint?: string;
  building?: Transition;
  violated?: boolean;
}

export interface PolicyUse {
  policy: number;
  kind: string;
  column?: string;
  arguments: string[];
}

export interface MetricUse {
  /** The data metric function's full name. */
  metric: Path;
  columns: string[];
  suspended?: boolean;
}

export interface SearchPath {
  id: number;
  method: string;
  column: string;
  target: string;
  suspended?: boolean;
}

export type SecondaryRoles = "ALL" | string[];

/** How a dynamic table, or an interactive table with a lag, is kept fresh. */
export interface Refresh {
  mode: string;
  modeReason?: string;
  suspended?: "USER" | "UPSTREAM" | "ERRORS";
  lastSuspendedOn?: number;
  dataTimestamp?: number;
  failures: number;
  /** How the last refresh ended, unless it succeeded. */
  lastFailure?: "FAILED" | "UPSTREAM_FAILED";
  frozenWhere?: string;
  backfillFrom?: string;
  requiresUser?: boolean;
  executeAs?: string;
  secondaryRoles?: SecondaryRoles;
  /** The CREATE statement as typed, up to its options. */
  head: string;
}

/** Any kind of table or view. */
export interface Relation extends Entity {
  columns: Column[];
  /** The query has columns that the mock cannot name, such as those of a table function. */
  openColumns?: boolean;
  /** Kept up to date by the row store. */
  rows: number;
  /** When DML last ran on it. */
  writtenOn?: number;
  transient: boolean;
  secure?: boolean;
  interactive?: boolean;
  cloned?: boolean;
  /** A dynamic table in Iceberg format. */
  iceberg?: boolean;
  clusterBy?: string[];
  reclusterSuspended?: boolean;
  constraints: Constraint[];
  indexes: Index[];
  policies: PolicyUse[];
  metrics?: MetricUse[];
  search: SearchPath[];
  searchesAllColumns?: boolean;
  archiveTier?: string;
  /** Kept for views and for tables that refresh; a static table forgets its query. */
  query?: string;
  /** What that query gave when it was defined, unless the mock could not tell. */
  queryColumns?: { name: string; type: string }[];
  /** What the column list of its CREATE gave, if it had one. */
  columnList?: "names" | "types";
  text?: string;
  sources: Path[];
  refresh?: Refresh;
  /** Goes up with each change that invalidates the materialized views on top. */
  version: number;
  base?: { id: number; version: number; path: Path };
  suspended?: boolean;
}

export interface Stream extends Entity {
  /** By id, so it follows a rename and not a replacement. */
  source: number;
  sourceKind: string;
  /** The tables whose changes it records. */
  bases: number[];
  lostPosition?: boolean;
}

/** A task or an alert. */
export interface Job extends Entity {
  body: string;
  condition?: string;
  after: number[];
  finalizes?: number;
  executeAs?: string;
  started: boolean;
  resumedOn?: number;
  lastSuspendedOn?: number;
  suspendedReason?: string;
  autoSuspended?: boolean;
  lastSuccess?: number;
  failures: number;
}
