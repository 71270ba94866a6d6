// A plan as plain data. `--format json` prints it as it is.
import type { Cost, OneOffCost } from "../../provider/kinds/warehouses/cost";
import type { Work } from "../report/work";

export const ACTIONS = ["create", "adopt", "update", "rebuild", "replace", "delete", "forget"] as const;

export interface PlannedChange extends Work {
  urn: string;
  /** `replace` is Pulumi's own replacement; `forget` takes a resource out of the stack and keeps its object. */
  action: (typeof ACTIONS)[number];
  /** Our class name, or the type of another provider's resource. */
  kind: string;
  /** In Snowflake or, for another provider's resource, in Pulumi. */
  name: string;
  otherProvider: boolean;
  /** The URNs of the changes that it depends on. */
  dependsOn: string[];
  /** Inputs that are not known before the run, and that the statements therefore lack. */
  unknown: string[];
  /** For a delete that may not happen: "unless declared later". */
  condition?: string;
}

export interface Disrupted extends OneOffCost {
  warehouse: string;
}

export interface PlanCost {
  before: Cost;
  after: Cost;
  once: Disrupted[];
}

export interface PlanReport {
  stack: string;
  account: string;
  destroy: boolean;
  /** In an order in which they can run. */
  changes: PlannedChange[];
  /** About the program as a whole. */
  warnings: string[];
  cost: PlanCost;
}
