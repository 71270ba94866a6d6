import { splitName } from "../sql/identifiers";
import type { Namespace, ObjectId } from "./ids";
import type { Problem } from "./problems";
import type { Account, Listing, Row, World } from "./world";

export const HAZARD_TYPES = [
  "loses-data",
  "recomputes",
  "cold-cache",
  "downtime",
  "billed-hour",
  "adopts",
] as const;

export interface Hazard {
  type: (typeof HAZARD_TYPES)[number];
  message: string;
}

export function hazard(type: Hazard["type"], message: string): Hazard {
  return { type, message };
}

/** Something asynchronous in Snowflake. `holds` is polled, and throws if it never will. */
export interface Condition {
  description: string;
  holds(account: Account): Promise<boolean>;
}

export interface Rename {
  namespace: Namespace;
  from: string;
  to: string;
  /** A half-made copy of the object has that name already. From here on the two count as one. */
  hasCopy?: boolean;
}

/** A database or schema that is made as a copy of `source`. */
export interface Clone {
  name: string;
  source: string;
}

/** What a step changes in the listings that the steps of other resources are planned from. */
export type Effect =
  { rename: Rename } | { clone: Clone } | { listing: Listing; name: string; edit(rows: Row[]): Row[] };

function nameCells(name: string): Row {
  const parts = splitName(name);
  const columns = [...["database_name", "schema_name"].slice(0, parts.length - 1), "name"];
  return Object.fromEntries(columns.map((column, index) => [column, parts[index]]));
}

/** The object's row gets these cells. One that is not listed yet gets a row. */
export function cellsEffect(listing: Listing, name: string, cells: Row): Effect {
  return { listing, name, edit: ([row]) => [{ ...(row ?? nameCells(name)), ...cells }] };
}

export function withEffects(steps: readonly Step[], ...effects: Effect[]): Step[] {
  const last = steps.at(-1);
  return last ? steps.with(-1, { ...last, effects: [...(last.effects ?? []), ...effects] }) : [];
}

export interface Step {
  sql: string;
  hazards?: Hazard[];
  /** The statement needs a current warehouse or schema, or a Snowflake session to itself. */
  session?: { warehouse?: string; schema?: string; isolated?: boolean };
  /** What it changes besides the resource's own object. */
  touches?: ObjectId[];
  /** The object that it is about, if that is not the resource's own. */
  about?: ObjectId;
  /** It creates this schema, so nothing in it needs to be listed. */
  createsEmpty?: string;
  /**
   * Opens or closes a suspension. Resources that run at the same time share one with the same key: none
   * closes it before all are done. Closing steps also run after a failure.
   */
  hold?: { key: ObjectId; edge: "open" | "close" };
  /** Looks again, just before the statement, for what it would lose: the account may have moved since the plan. */
  lastLook?(world: World): Promise<Hazard[]>;
  waitsFor?: Condition;
  confirmedBy?: Condition;
  /** Takes this step back if a later one fails. */
  undo?: string;
  /** If it does not compile, this warning is given, and later steps with the same `about` are left out. */
  warnsInstead?: string;
  /** What the state must record, should a later step fail. A `move` records nothing: it only ends what there is to undo. */
  achieves?: "definition" | "name" | "successor" | "move";
  effects?: Effect[];
  /** Text in it that was read from Snowflake, and so may hold a secret. */
  copiedText?: string[];
}

export interface PropertyChange {
  property: string;
  from?: unknown;
  to?: unknown;
}

export interface Plan {
  action: "create" | "adopt" | "update" | "rebuild" | "delete" | "none";
  steps: Step[];
  changes: PropertyChange[];
  /** Why a rebuild is needed. */
  reasons: string[];
  /** Of the whole plan, including those of its steps. */
  hazards: Hazard[];
  warnings: string[];
  /** A plan with any is shown but never run. */
  refusals: Problem[];
}

export function withHold(key: ObjectId, edge: "open" | "close", steps: readonly Step[]): Step[] {
  return steps.map((step) => ({ ...step, hold: { key, edge } }));
}

export function emptyPlan(action: Plan["action"]): Plan {
  return { action, steps: [], changes: [], reasons: [], hazards: [], warnings: [], refusals: [] };
}
