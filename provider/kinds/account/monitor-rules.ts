import { triggersOf } from "./resource-monitor";
import type { Rule } from "../../model/rule";

export const monitorRules: Rule[] = [
  {
    code: "monitor-without-threshold",
    severity: "warning",
    doc: "A resource monitor has a quota but no threshold, so nothing happens when the quota is used up.",
    *check({ program }) {
      const message =
        "Nothing happens when it is used up. Set notifyAt or suspendAt, such as suspendAt: 100.";
      for (const entry of program.ofKind("ResourceMonitor")) {
        if (entry.spec.creditQuota !== undefined && entry.unknown.length === 0 && !triggersOf(entry.spec))
          yield { entry, property: "creditQuota", message };
      }
    },
  },
  {
    code: "monitor-unused",
    severity: "warning",
    doc: "No warehouse of the stack names this resource monitor, so it may limit nothing.",
    *check({ program }) {
      const monitors = program.ofKind("ResourceMonitor");
      if (monitors.length === 0 || program.all().some(({ unknown }) => unknown.includes("resourceMonitor")))
        return;
      const used = new Set(program.all().map(({ spec }) => spec.resourceMonitor));
      const message = "No warehouse of this stack is limited by it. Set resourceMonitor on one.";
      for (const entry of monitors) if (!used.has(entry.name)) yield { entry, message };
    },
  },
];
