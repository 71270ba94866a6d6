import { parentName } from "../sql/identifiers";
import { objectId } from "../model/ids";
import type { RuleContext, RuleEntry } from "../model/rule";

export type Declarations = RuleContext["program"];

/** The resource that a reference names, if this program declares it. */
export function declared(program: Declarations, namespace: string, name: unknown): RuleEntry | undefined {
  return typeof name === "string" ? program.get(objectId(namespace, name)) : undefined;
}

export function isKnown(entry: RuleEntry, ...properties: string[]): boolean {
  return !properties.some((property) => entry.unknown.includes(property));
}

export function ofKinds(program: Declarations, ...kinds: string[]): RuleEntry[] {
  return kinds.flatMap((kind) => program.ofKind(kind));
}

export function sourcesOf(program: Declarations, entry: RuleEntry): RuleEntry[] {
  return entry.sources.flatMap((source) => declared(program, "relation", source) ?? []);
}

export function isRefreshed({ kind, spec }: RuleEntry): boolean {
  return kind === "DynamicTable" || (kind === "InteractiveTable" && spec.targetLag !== undefined);
}

export function transientParent(program: Declarations, { spec }: RuleEntry): RuleEntry | undefined {
  const schema = declared(program, "schema", spec.schema);
  const database = typeof spec.schema === "string" ? parentName(spec.schema) : spec.database;
  return [schema, declared(program, "database", database)].find((parent) => parent?.spec.transient);
}
