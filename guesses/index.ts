// Every point on which the evidence about Snowflake conflicts or is silent. `snowplan probe` tries each, in this order; the mock
// has a quirk for each; and docs/guesses.md is generated from them. To add one, see "Adding a guess" in docs/mock.md.
import { ACCESS } from "./access";
import { ATTACHMENTS } from "./attachments";
import { COMPILING } from "./compiling";
import { DYNAMIC_TABLES } from "./dynamic-tables";
import type { Guess } from "./guess";
import { INTERACTIVE_TABLES } from "./interactive-tables";
import { JOBS } from "./jobs";
import { RUNNING } from "./running";
import { TABLES } from "./tables";
import { WAREHOUSES } from "./warehouses";

export const TOPICS = {
  "Interactive tables": INTERACTIVE_TABLES,
  Warehouses: WAREHOUSES,
  "Attached tables": ATTACHMENTS,
  "Dynamic tables": DYNAMIC_TABLES,
  "Other tables, views and policies": TABLES,
  "Compiling a query": COMPILING,
  Access: ACCESS,
  "Tasks and alerts": JOBS,
  "An interactive warehouse that runs": RUNNING,
} satisfies Record<string, Record<string, Guess>>;

type Merged<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

export type Guesses = Merged<(typeof TOPICS)[keyof typeof TOPICS]>;

export const GUESSES: Record<string, Guess> = Object.assign({}, ...Object.values(TOPICS));
