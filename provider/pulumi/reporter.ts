import { appendFileSync } from "node:fs";
import type { Log } from "./engine-log";
import { describePlan, printable } from "../plan/describe";
import type { Declared } from "../model/program";
import type { Plan } from "../model/steps";
import type { Digests } from "./review";

/** One line of the file that `SNOWPLAN_PLAN_FILE` names. Secrets are masked. */
export interface PlanRecord extends Plan {
  urn: string | undefined;
  kind: string;
  name: string;
  /** Inputs whose values a preview does not know, and which the steps therefore lack. */
  unknown: string[];
  digests?: Digests;
}

/** The other kind of line: a part of the program, without its secrets. */
export interface ProgramRecord {
  declared: Declared[];
}

export interface Reporter {
  plan(record: PlanRecord): Promise<void>;
  program?(record: ProgramRecord): void;
  warn(message: string, urn?: string): Promise<void>;
}

function planText(record: PlanRecord): string {
  const { unknown, steps, refusals } = record;
  const hasNothingToShow = steps.length === 0 && unknown.length + refusals.length > 0;
  const lines = [
    hasNothingToShow ? "" : describePlan(record),
    unknown.length > 0 ? `-- not known yet, so not in this plan: ${unknown.join(", ")}` : "",
  ];
  return lines.filter(Boolean).join("\n");
}

/** Prints each plan under its resource or, for `snowplan`, appends it to a file. */
export function engineReporter(log: Log, planFile: string | undefined): Reporter {
  const warn: Reporter["warn"] = (message, urn) => log("warning", printable(message), urn);
  return {
    warn,
    program(record) {
      if (planFile && record.declared.length > 0) appendFileSync(planFile, `${JSON.stringify(record)}\n`);
    },
    async plan(record) {
      if (planFile) return appendFileSync(planFile, `${JSON.stringify(record)}\n`);
      const text = planText(record);
      if (text) await log("info", text, record.urn);
      for (const warning of record.warnings) await warn(warning, record.urn);
    },
  };
}
