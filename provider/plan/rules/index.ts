import { describeProblem } from "../problems";
import { Program } from "../program";
import { accessRules } from "./access";
import { monitorRules } from "./monitors";
import { hybridTableRules } from "./hybrid-tables";
import { lifecyclePolicyRules } from "./lifecycle-policies";
import { objectRules } from "./objects";
import { replicationRules } from "./replication";
import type { Rule, RuleContext, RuleEntry } from "./rule";

export const RULES: readonly Rule[] = [
  ...objectRules,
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
  /** With the resource, the property and the code. */
  text: string;
}

export function programOf(entries: readonly RuleEntry[]): Program<RuleEntry> {
  const program = new Program<RuleEntry>();
  for (const entry of entries) if (!program.get(entry.id)) program.add(entry);
  return program;
}

export function checkRules(context: RuleContext): Finding[] {
  const active = RULES.filter(
    ({ code, severity }) => severity === "error" || !context.settings.silence.includes(code),
  );
  return active.flatMap(({ code, severity, check }) =>
    Array.from(check(context), ({ entry, ...violation }) => {
      return { code, severity, entry, text: `${entry.label}: ${describeProblem({ code, ...violation })}` };
    }),
  );
}
