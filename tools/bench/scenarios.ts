// What is measured, in the order of running.
import { type BenchObject, DATABASE, withEdits, withRenames } from "./objects";

interface Recipe {
  /** `snowplan` exits with 2 if it finds a difference, and that fails a run that expects none. */
  command: { pulumi: string[] } | { snowplan: string[]; code?: number };
  startsEmpty?: boolean;
  /** Only for a scenario that changes the account. */
  leaves?: "objects" | "nothing";
  /** The engine builds the whole state at each step, in a preview too. */
  savesEachStep?: boolean;
  edit?(objects: BenchObject[]): BenchObject[];
  /** See programs/snowplan.cjs. */
  variant?: "transform" | "late";
}

export const UP = ["up", "--yes", "--skip-preview"];
export const DESTROY = ["destroy", "--yes", "--skip-preview"];
export const PLAN_FILE = "plan.json";

const NO_CHANGE = { snowplan: ["plan"] };
const CHANGES = { snowplan: ["plan"], code: 2 };
const PLAIN_UP = { command: { pulumi: UP }, leaves: "objects", savesEachStep: true } satisfies Recipe;

const RECIPES = {
  "first-preview": { command: { pulumi: ["preview"] }, startsEmpty: true, savesEachStep: true },
  "first-plan": { command: CHANGES, startsEmpty: true },
  up: { ...PLAIN_UP, startsEmpty: true },
  refresh: { command: { pulumi: ["preview", "--refresh", "--expect-no-changes"] } },
  plan: { command: NO_CHANGE },
  drift: { command: { snowplan: ["drift"] } },
  import: { command: { snowplan: ["import", "--database", DATABASE] } },
  "plan-schema-rename": { command: CHANGES, edit: (objects) => withRenames(objects, "Schema", 10) },
  "plan-table-renames": { command: CHANGES, edit: (objects) => withRenames(objects, "Table", 2) },
  "plan-transform": { command: NO_CHANGE, variant: "transform" },
  "plan-late": { command: NO_CHANGE, variant: "late" },
  "plan-teardown": { command: { snowplan: ["plan", "--destroy"], code: 2 } },
  edit: { ...PLAIN_UP, edit: (objects) => withEdits(objects, 1, "Second version") },
  "edit-tenth": { ...PLAIN_UP, edit: (objects) => withEdits(objects, objects.length / 10, "Third version") },
  destroy: { command: { pulumi: DESTROY }, leaves: "nothing", savesEachStep: true },
  apply: { command: { snowplan: ["apply", PLAN_FILE] }, startsEmpty: true, leaves: "objects" },
  teardown: { command: { snowplan: ["destroy", "--yes"] }, leaves: "nothing" },
} satisfies Record<string, Recipe>;

export type Scenario = keyof typeof RECIPES;
export const SCENARIOS = Object.keys(RECIPES) as Scenario[];

export function recipeOf(scenario: Scenario): Recipe {
  return RECIPES[scenario];
}
