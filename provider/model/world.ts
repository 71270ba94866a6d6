import type { ObjectId, Namespace } from "./ids";
import type { Program } from "./program";
import type { Renames } from "./renames";
import type { Step } from "./steps";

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
}

export interface ListOptions {
  /** An answer from before this run's own writes will do. */
  ignoreWrites?: boolean;
  /** The first 10,000 rows will do, where a listing has no more. */
  mayBeCutOff?: boolean;
}

/** What planning may ask of Snowflake. Answers are shared, and kept until a write touches them. */
export interface Account {
  find(listing: Listing, name: string): Promise<Row | undefined>;
  /** For listings with several rows an object, such as columns. */
  findAll(listing: Listing, name: string): Promise<Row[]>;
  /** Everything in a schema, in a database or, for an empty scope, in the account. */
  list(listing: Listing, scope: string, options?: ListOptions): Promise<Row[]>;
  /** A statement about one object, for what no listing shows. */
  ask(sql: string, about: ObjectId, session?: Step["session"]): Promise<Row[]>;
  /** Makes the next look at these objects a fresh one. */
  forget(ids: readonly ObjectId[]): void;
}

/** All that a plan depends on besides the resource itself. */
export interface World {
  account: Account;
  program: Program;
  renames: Renames;
  /** False in a preview, where the steps planned for earlier resources may not have run. */
  applying: boolean;
  /** Values that those steps will have set. */
  foreseen: Map<ObjectId, Record<string, unknown>>;
  /** Objects that the same run drops first; only a plan made ahead of the run needs them. */
  alsoDropped?: ReadonlySet<ObjectId>;
  connectionWarehouse(): string | undefined;
  now(): Date;
  adoptAll: boolean;
  allowAllDataLoss: boolean;
}

/** The name that a live object will have by the time the steps being planned run. */
export function expectedName(world: World, namespace: Namespace, name: string): string {
  return world.applying ? name : world.renames.follow(namespace, name, "planned");
}

/** An answer that is newer than every write to any of the objects. At most one statement is sent. */
export async function askAbout(world: World, sql: string, about: readonly ObjectId[]): Promise<Row[]> {
  let rows: Row[] = [];
  for (const id of about) rows = await world.account.ask(sql, id);
  return rows;
}
