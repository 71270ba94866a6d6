import type { Shaped } from "../../kinds/hybrid/columns";
import { type ForeignKey, hasKeyOn } from "../../kinds/hybrid/keys";
import { typeFamily } from "../../sql/data-types";
import { parentName, splitName } from "../../sql/identifiers";
import { inBrackets } from "../../sql/literals";
import { objectId } from "../ids";
import type { Rule, RuleContext, RuleEntry } from "./rule";

type Program = RuleContext["program"];

function relation(program: Program, name: string): RuleEntry | undefined {
  return program.get(objectId("relation", name));
}

function foreignKeysOf(entry: RuleEntry | undefined): ForeignKey[] {
  return (entry?.spec.foreignKeys as ForeignKey[] | undefined) ?? [];
}

/** All that can be reached from `start` in one step or more. */
function reachable(start: string, next: (name: string) => string[]): Set<string> {
  const found = new Set(next(start));
  for (const name of found) for (const other of next(name)) found.add(other);
  return found;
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
  if (target.kind !== "HybridTable")
    return `${target.label} is not a hybrid table. Make it one, or remove the foreign key.`;
  const isKnown = !target.unknown.some((property) => property === "primaryKey" || property === "unique");
  if (isKnown && !hasKeyOn(target.spec as Shaped, key.referencedColumns))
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
      const readers = (name: string): readonly RuleEntry[] => program.readersOf(name);
      const viewsOn = (name: string): string[] =>
        readers(name).flatMap((reader) => (reader.kind === "View" ? [reader.name] : []));
      for (const table of program.ofKind("HybridTable")) {
        for (const entry of new Set([table.name, ...reachable(table.name, viewsOn)].flatMap(readers))) {
          if (entry.kind !== "MaterializedView" && entry.spec.targetLag === undefined) continue;
          const message = `It reads ${table.label}, whose changes Snowflake cannot track. Copy the rows to a standard table with a task, and read that.`;
          yield { entry, property: "query", message };
        }
      }
    },
  },
  {
    code: "hybrid-transient",
    severity: "error",
    doc: "A hybrid table is in a transient schema or database.",
    *check({ program }) {
      for (const entry of program.ofKind("HybridTable")) {
        const schema = parentName(entry.name);
        const container = [objectId("schema", schema), objectId("database", parentName(schema))]
          .map((id) => program.get(id))
          .find((parent) => parent?.spec.transient === true);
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
          const message = foreignKeyProblem(entry, key, relation(program, key.references));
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
      const targets = (name: string): string[] =>
        foreignKeysOf(relation(program, name)).flatMap(({ references }) =>
          references === name ? [] : [references],
        );
      for (const entry of program.ofKind("HybridTable")) {
        if (!reachable(entry.name, targets).has(entry.name)) continue;
        const message =
          "Its foreign keys lead back to it through other tables. Remove one key of the circle.";
        yield { entry, property: "foreignKeys", message };
      }
    },
  },
];
