import type { Shaped } from "./columns";
import { type ForeignKey, hasKeyOn } from "./keys";
import { typeFamily } from "../../../sql/data-types";
import { splitName } from "../../../sql/identifiers";
import { inBrackets } from "../../../sql/literals";
import { cycles } from "../../../model/graphs";
import { declared, isKnown, sourcesOf, transientParent } from "../../lookups";
import { fedBy } from "../pipeline-rules";
import type { Rule, RuleEntry } from "../../../model/rule";

function isHybrid({ kind }: RuleEntry): boolean {
  return kind === "HybridTable";
}

function foreignKeysOf(entry: RuleEntry): ForeignKey[] {
  return (entry.spec.foreignKeys as ForeignKey[] | undefined) ?? [];
}

function familyOf({ spec }: RuleEntry, name: string | undefined): string | undefined {
  const type = (spec as Partial<Shaped>).columns?.find((column) => column.name === name)?.type;
  return type && typeFamily(type);
}

function foreignKeyProblem(
  entry: RuleEntry,
  key: ForeignKey,
  target: RuleEntry | undefined,
): string | undefined {
  if (splitName(key.references)[0] !== splitName(entry.name)[0])
    return `${key.references} is in another database. Put both tables in one, or remove the foreign key.`;
  if (!target) return undefined;
  if (!isHybrid(target))
    return `${target.label} is not a hybrid table. Make it one, or remove the foreign key.`;
  if (isKnown(target, "primaryKey", "unique") && !hasKeyOn(target.spec as Shaped, key.referencedColumns))
    return `${target.label} declares no primary or unique key on ${inBrackets(key.referencedColumns)}, in that order. Declare one, or refer to another key.`;
  for (const [index, column] of key.columns.entries()) {
    const [own, theirs] = [familyOf(entry, column), familyOf(target, key.referencedColumns[index])];
    if (own && theirs && own !== theirs)
      return `${column} is a ${own}, and refers to a ${theirs} column of ${target.label}. Give both the same type.`;
  }
  return undefined;
}

export const hybridTableRules: Rule[] = [
  {
    code: "hybrid-source",
    severity: "error",
    doc: "A dynamic table, an auto-refresh interactive table or a materialized view reads a hybrid table, directly or through views.",
    *check({ program }) {
      const views = program.ofKind("MaterializedView").flatMap((view) =>
        sourcesOf(program, view)
          .filter(isHybrid)
          .map((table) => [view, table] as const),
      );
      for (const [entry, table] of [...fedBy(program, isHybrid), ...views]) {
        const message = `It reads ${table.label}, whose changes Snowflake cannot track. Copy the rows to a standard table with a task, and read that.`;
        yield { entry, property: "query", message };
      }
    },
  },
  {
    code: "hybrid-transient",
    severity: "error",
    doc: "A hybrid table is in a transient schema or database.",
    *check({ program }) {
      for (const entry of program.ofKind("HybridTable")) {
        const container = transientParent(program, entry);
        if (!container) continue;
        const message = `${container.label} is transient, and cannot hold a hybrid table. Use a permanent one.`;
        yield { entry, property: "schema", message };
      }
    },
  },
  {
    code: "foreign-key-target",
    severity: "error",
    doc: "A foreign key must refer to the primary key or a unique key of a hybrid table in the same database, with the same order and types of columns.",
    *check({ program }) {
      for (const entry of program.ofKind("HybridTable")) {
        for (const key of foreignKeysOf(entry)) {
          const message = foreignKeyProblem(entry, key, declared(program, "relation", key.references));
          if (message) yield { entry, property: "foreignKeys", message };
        }
      }
    },
  },
  {
    code: "foreign-key-cycle",
    severity: "error",
    doc: "Hybrid tables refer to each other in a circle, so none can be created first. A table may refer to itself.",
    *check({ program }) {
      const targets = (entry: RuleEntry): RuleEntry[] =>
        foreignKeysOf(entry)
          .flatMap(({ references }) => declared(program, "relation", references) ?? [])
          .filter((target) => target !== entry && isHybrid(target));
      for (const [entry, ...others] of cycles(program.ofKind("HybridTable"), targets)) {
        const through = others.map(({ label }) => label).join(", ");
        const message = `Its foreign keys lead back to it through ${through}. Remove one key of the circle.`;
        yield { entry, property: "foreignKeys", message };
      }
    },
  },
];
