// How a plan reaches the output of `pulumi preview` and `pulumi up`.
import type { Plan } from "../model/steps";
import { describePlan, printable } from "../plan/describe";

export type Log = (severity: "info" | "warning", message: string) => Promise<void>;

/** One resource's part of the plan, with secrets masked. */
export interface PlanRecord extends Plan {
  urn: string;
  kind: string;
  name: string;
  /** Inputs whose values a preview does not know, and which the steps therefore lack. */
  unknown: string[];
  /** The URNs of the resources whose steps come first. */
  after: string[];
  /** For a delete that may not happen, such as "unless declared later". Its refusals count only if it does. */
  condition?: string;
}

export interface Reporter {
  /** In an order in which they can run. */
  script(records: readonly PlanRecord[], heading: string): Promise<void>;
  note: Log;
}

function recordText(record: PlanRecord): string {
  const { action, kind, name, condition, unknown, steps, refusals } = record;
  const heading = `-- ${action === "none" ? "update" : action} ${kind} ${name}`;
  const hasNothingToShow = steps.length === 0 && unknown.length + refusals.length > 0;
  const lines = [
    condition ? `${heading} (deleted ${condition})` : heading,
    hasNothingToShow ? "" : describePlan(record),
    unknown.length > 0 ? `-- not known yet, so not in this plan: ${unknown.join(", ")}` : "",
    ...refusals.map(
      ({ code, message }) => `-- ${condition ? "would be refused" : "refused"}: ${message} [${code}]`,
    ),
  ];
  return lines.filter(Boolean).join("\n");
}

export function engineReporter(log: Log): Reporter {
  return {
    note: (severity, message) => log(severity, printable(message)),
    script: (records, heading) =>
      log(
        "info",
        printable([...(heading ? [`-- ${heading}`] : []), ...records.map(recordText)].join("\n\n")),
      ),
  };
}
