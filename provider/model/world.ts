import type { NameMap, Namespace, ObjectId } from "./ids";
import type { Declared, Program } from "./program";

export type Cell = string | number | boolean | null;
export type Row = Record<string, Cell | undefined>;

/** One SHOW command that serves every object of a kind in a scope. */
export interface Listing {
  /** As SHOW spells them: `DYNAMIC TABLES`. */
  objects: string;
  namespace: Namespace;
  /** Takes LIMIT and FROM. The others cut off silently at 10,000 rows. */
  paged?: boolean;
  /** Listed IN DATABASE, its rows say their `schema_name`. */
  spansDatabase?: boolean;
  /** The column that names the object, if not `name`. */
  nameColumn?: string;
  /** The statement for one object, if not a LIKE. */
  single?(name: string): string;
  /** The full name of the object that a row is about, if `database_name` and `schema_name` do not place it. */
  nameOf?(row: Row): string;
  /** Rewrites the names in a row that Snowflake updates when another object is renamed. */
  mapNames?(row: Row, map: NameMap): Row;
}

export interface ListOptions {
  /** An answer from before this run's own writes will do. */
  ignoreWrites?: boolean;
  /** The first 10,000 rows will do, where a listing has no more. */
  mayBeCutOff?: boolean;
}

export interface AskOptions {
  /** For a query that needs compute. */
  warehouse?: string;
  /** A write to one of these changes the answer too. */
  alsoAbout?: readonly ObjectId[];
  /** As for a listing. */
  mapNames?(row: Row, map: NameMap): Row;
}

/** What planning may ask of Snowflake. Answers are shared between resources. */
export interface Account {
  find(listing: Listing, name: string): Promise<Row | undefined>;
  /** For listings with several rows an object, such as columns. */
  findAll(listing: Listing, name: string): Promise<Row[]>;
  /** Everything in a schema, in a database or, for an empty scope, in the account. */
  list(listing: Listing, scope: string, options?: ListOptions): Promise<Row[]>;
  /**
   * A statement about one object, for what no listing shows. `sql` gets the name to ask under, which
   * differs from the one in `about` while a rename or a clone is only planned.
   */
  ask(about: ObjectId, sql: (name: string) => string, options?: AskOptions): Promise<Row[]>;
}

/** All that a resource's steps depend on besides the resource itself. Every id is by the name that `account` has. */
export interface World {
  /** The account as the steps before this resource's leave it. */
  account: Account;
  program: Program;
  /** The program's resource for an object, also if a later step gives the object another name. */
  declarationOf(id: ObjectId): Declared | undefined;
  /** Whether this run takes the object's resource out of the stack and drops it. */
  isRemoved(id: ObjectId): boolean;
  /** What a name from an older text, such as a query or the last deployed properties, has become. */
  renamed: NameMap;
  connectionWarehouse(): string | undefined;
  now(): Date;
}
