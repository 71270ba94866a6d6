import type { ObjectId } from "./ids";
import type { Problem } from "./problems";
import type { Account } from "./world";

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
   * Opens or closes a suspension. Overlapping plans with the same key share one, and closing steps
   * also run after a failure.
   */
  hold?: { key: ObjectId; edge: "open" | "close" };
  /** It affects a resource that the engine may be updating at the same time, so no other update may be under way. */
  runsAlone?: boolean;
  waitsFor?: Condition;
  confirmedBy?: Condition;
  /** Takes this step back if a later one fails. */
  undo?: string;
  /** If it does not compile, this warning is given, and later steps with the same `about` are left out. */
  warnsInstead?: string;
  /** What the state must record, should a later step fail. */
  achieves?: "definition" | "name" | "successor";
  /** What later plans of the same preview can take as done to the object that it is about. */
  foresees?: Record<string, unknown>;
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
