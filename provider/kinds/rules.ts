import { someOf } from "../model/words";
import { describeProblem } from "../model/problems";
import { accessRules } from "./access/rules";
import { accountRules } from "./account/edition-rules";
import { materializedViewRules } from "./relations/materialized-view-rules";
import { monitorRules } from "./account/monitor-rules";
import { hybridTableRules } from "./relations/hybrid/rules";
import { lifecyclePolicyRules } from "./relations/lifecycle-rules";
import { objectRules } from "./object-rules";
import { pipelineRules } from "./relations/pipeline-rules";
import { replicationRules } from "./account/replication-rules";
import type { Rule, RuleContext, RuleEntry } from "../model/rule";
import { scalingRules } from "./scheduled/scaling-rules";
import { taskRules } from "./scheduled/task-rules";
import { warehouseRules } from "./warehouses/rules";

export const RULES: readonly Rule[] = [
  ...objectRules,
  ...warehouseRules,
  ...scalingRules,
  ...pipelineRules,
  ...materializedViewRules,
  ...taskRules,
  ...accountRules,
  ...hybridTableRules,
  ...lifecyclePolicyRules,
  ...accessRules,
  ...monitorRules,
  ...replicationRules,
];

export interface Finding {
  code: string;
  severity: Rule["severity"];
  entry: RuleEntry;
  property?: string;
  /** With the property and the code. */
  reason: string;
  /** With the resource too. */
  text: string;
}

/** How many violations of one rule are spelled out. The rest are named in one more line. */
const SPELLED_OUT = { error: 10, warning: 2 };

function findingsOf({ code, severity, check }: Rule, context: RuleContext): Finding[] {
  const violations = [...check(context)];
  const rest = violations.length > SPELLED_OUT[severity] + 1 ? violations.splice(SPELLED_OUT[severity]) : [];
  const findings = violations.map(({ entry, ...violation }) => {
    const reason = describeProblem({ code, ...violation });
    return { code, severity, entry, property: violation.property, reason, text: `${entry.label}: ${reason}` };
  });
  if (!rest[0]) return findings;
  const message = `The same goes for ${someOf([...new Set(rest.map(({ entry }) => entry.label))])}.`;
  const text = describeProblem({ code, message });
  return [...findings, { code, severity, entry: rest[0].entry, reason: text, text }];
}

export function checkRules(context: RuleContext): Finding[] {
  const active = RULES.filter(
    ({ code, severity }) => severity === "error" || !context.settings.silence.includes(code),
  );
  return active.flatMap((rule) => findingsOf(rule, context));
}
