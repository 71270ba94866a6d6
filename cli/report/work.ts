// What plans and drift reports both say about one resource. Secrets are masked before they get here.
import type { Problem } from "../../provider/model/problems";
import type { Hazard, Plan, PropertyChange } from "../../provider/model/steps";

export interface Statement {
  sql: string;
  /** What must be current in the session that runs it. */
  warehouse?: string;
  schema?: string;
}

export interface Work {
  properties: PropertyChange[];
  /** Why it is rebuilt. */
  reasons: string[];
  statements: Statement[];
  hazards: Hazard[];
  warnings: string[];
  refusals: Problem[];
}

export function workIn({ changes, reasons, steps, hazards, warnings, refusals }: Plan): Work {
  const statements = steps.map(({ sql, session }) => ({
    sql,
    warehouse: session?.warehouse,
    schema: session?.schema,
  }));
  return { properties: changes, reasons, statements, hazards, warnings, refusals };
}
