import { kindNamed } from ".";
import type { ObjectId } from "../model/ids";
import type { Rule, RuleEntry } from "../model/rule";

export const objectRules: Rule[] = [
  {
    code: "duplicate-object",
    severity: "error",
    doc: "Two resources stand for one object. Tables and views of every kind share their names, as do warehouses and tasks.",
    *check({ entries }) {
      const first = new Map<ObjectId, RuleEntry>();
      for (const entry of entries.filter(({ kind }) => !kindNamed(kind).sharedBy)) {
        const other = first.get(entry.id);
        if (other)
          yield {
            entry,
            message: `${other.label} also declares ${entry.name}. Remove one, or give it another name.`,
          };
        else first.set(entry.id, entry);
      }
    },
  },
  {
    code: "needs-warehouse",
    severity: "error",
    doc: "A first load, a materialized view, a hybrid table or the reading of declared policies needs compute, and neither the resource nor the connection names a warehouse.",
    *check({ program, connectionWarehouse }) {
      const loaded = ["InteractiveTable", "MaterializedView", "HybridTable"].flatMap((kind) =>
        program.ofKind(kind),
      );
      const governed = ["Table", "View"]
        .flatMap((kind) => program.ofKind(kind))
        .filter(({ spec }) => Object.keys(spec).some((key) => /Polic(y|ies)$/.test(key)));
      const lacking = [...loaded, ...governed].filter(
        ({ spec, unknown }) => spec.warehouse === undefined && !unknown.includes("warehouse"),
      );
      if (lacking.length === 0 || connectionWarehouse()) return;
      const message =
        "Building it, or reading its policies, needs a standard warehouse. Set warehouse on the resource, or snowflake:warehouse for the connection.";
      for (const entry of lacking) yield { entry, property: "warehouse", message };
    },
  },
];
