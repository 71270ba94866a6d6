// Everything here is plain data, so that the catalog can be saved as JSON.

export type Value = string | number | boolean | null | string[];
export type Props = Record<string, Value>;
/** A name as written: one to three parts, each in its stored case. */
export type Path = string[];

export interface Grant {
  privilege: string;
  grantee: string;
  toUser?: boolean;
  grantOption: boolean;
  grantedBy: string;
  createdOn: number;
}

export interface Entity {
  id: number;
  kind: string;
  name: string;
  /** The id of the schema, database or account that holds it. */
  parent: number;
  createdOn: number;
  owner: string;
  /** Only what has been set, by Snowflake's name for it. */
  props: Props;
  grants: Grant[];
  /** Values by the id of their tag. */
  tags: Record<string, string>;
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
  resumedOn: number;
  updatedOn: number;
  tables: number[];
}

/** A database or a schema. */
export interface Container extends Entity {
  transient: boolean;
  managedAccess?: boolean;
  futureGrants: (Grant & { on: string })[];
}

export interface Column {
  name: string;
  /** As DESCRIBE spells it, without the collation. */
  type: string;
  nullable: boolean;
  default?: string;
  addedWithDefault?: boolean;
  identity?: string;
  collation?: string;
  comment?: string;
  tags?: Record<string, string>;
}

export interface Constraint {
  name: string;
  type: "PRIMARY KEY" | "UNIQUE" | "FOREIGN KEY" | "CHECK";
  columns: string[];
  check?: string;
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

export interface SearchPath {
  id: number;
  method: string;
  column: string;
  target: string;
}

/** How a dynamic table, or an interactive table with a lag, is kept fresh. */
export interface Refresh {
  mode: string;
  modeReason?: string;
  suspended?: "USER" | "UPSTREAM" | "ERRORS";
  lastSuspendedOn?: number;
  dataTimestamp?: number;
  failures: number;
  frozenWhere?: string;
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
  transient: boolean;
  secure?: boolean;
  interactive?: boolean;
  cloned?: boolean;
  clusterBy?: string[];
  reclusterSuspended?: boolean;
  constraints: Constraint[];
  indexes: Index[];
  policies: PolicyUse[];
  search: SearchPath[];
  searchesAllColumns?: boolean;
  archiveTier?: string;
  /** Kept for views and for tables that refresh; a static table forgets its query. */
  query?: string;
  text?: string;
  sources: Path[];
  refresh?: Refresh;
  /** Goes up with each change that invalidates the materialized views on top. */
  version: number;
  base?: { id: number; version: number; path: Path };
  suspended?: boolean;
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
