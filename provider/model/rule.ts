import type { Settings } from "./settings";
import type { Declared, Program } from "./program";

export interface RuleEntry extends Declared {
  /** How messages name it: `DynamicTable "paid"`. */
  label: string;
  /** Properties that are given, but whose values are not known yet. They are missing from `spec`. */
  unknown: string[];
}

export interface RuleContext {
  program: Program<RuleEntry>;
  /** Unlike `program`, also a second resource for one object. */
  entries: readonly RuleEntry[];
  settings: Settings;
  connectionWarehouse(): string | undefined;
}

export interface Violation {
  entry: RuleEntry;
  property?: string;
  /** The cause, then the remedy. */
  message: string;
}

/** A check over the whole program. It runs before any resource is registered, and asks nothing of Snowflake. */
export interface Rule {
  code: string;
  /** What is only missing from the stack, and advice, is a warning. */
  severity: "error" | "warning";
  /** Its entry in the docs. */
  doc: string;
  check(context: RuleContext): Iterable<Violation>;
}
