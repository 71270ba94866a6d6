// What a one-line property gets: its CREATE clause, its ALTER and its read.
import { objectId } from "./ids";
import type { Change, Kind, Live, Properties, Spec, Wanted } from "./kind";
import type { Hazard, Step } from "./steps";
import type { Row, World } from "./world";
import { splitNote } from "./notes";

export function assignment(properties: Properties, key: string, value: unknown): string {
  const property = properties[key];
  return `${property?.keyword} = ${property?.render?.(value)}`;
}

export function createClauses(properties: Properties, spec: object, keys = Object.keys(properties)): string {
  return keys
    .flatMap((key) => {
      const property = properties[key];
      const value = (spec as Spec)[key] ?? (property?.spellFresh === "always" ? property.fresh : undefined);
      return property?.keyword && value !== undefined ? [assignment(properties, key, value)] : [];
    })
    .join(" ");
}

/** At most one UNSET and then one SET. `alter` is the statement up to the object's name. */
export function alterSettings(
  alter: string,
  properties: Properties,
  { desired, changed }: Pick<Change<object>, "desired" | "changed">,
  hazards: Hazard[] = [],
): Step[] {
  const set: string[] = [];
  const unset: string[] = [];
  for (const [key, { keyword, spellFresh, fresh }] of Object.entries(properties)) {
    if (!keyword || !changed.has(key)) continue;
    const value = (desired as Spec)[key] ?? (spellFresh ? fresh : undefined);
    if (value === undefined) unset.push(keyword);
    else set.push(assignment(properties, key, value));
  }
  const statements = [
    unset.length > 0 && `UNSET ${unset.join(", ")}`,
    set.length > 0 && `SET ${set.join(" ")}`,
  ];
  return statements
    .filter((statement) => statement !== false)
    .map((statement, index, all) => ({
      sql: `${alter} ${statement}`,
      hazards: index === all.length - 1 ? hazards : [],
    }));
}

export function except(changed: ReadonlySet<string>, ...keys: string[]): Set<string> {
  return new Set([...changed].filter((key) => !keys.includes(key)));
}

export function setValue<S>(live: Live<S>, key: keyof S & string, value: unknown): void {
  if (value !== undefined) (live.values as Spec)[key] = value;
}

/** A missing column is not reported, which is not the same as unset. */
export function liveFromRow<S>(properties: Properties, name: string, row: Row): Live<S> {
  const live: Live<S> = { name, row, values: {} };
  for (const [key, property] of Object.entries(properties)) {
    const cell = property.column === undefined ? undefined : row[property.column];
    if (cell !== undefined) setValue(live, key as keyof S & string, property.read?.(cell));
  }
  if (splitNote(row.comment).note) live.fault = "an earlier change was interrupted";
  return live;
}

type Parameterized = Pick<Kind, "objectType" | "namespace" | "properties">;

export function showParameters(
  kind: Omit<Parameterized, "properties">,
  name: string,
  world: World,
): Promise<Row[]> {
  return world.account.ask(
    objectId(kind.namespace, name),
    (it) => `SHOW PARAMETERS IN ${kind.objectType} ${it}`,
  );
}

/** Costs a statement an object, so it is asked only if a parameter is wanted. */
export async function withParameters<S>(
  kind: Parameterized,
  live: Live<S>,
  world: World,
  wanted: Wanted,
): Promise<Live<S>> {
  const parameters = Object.entries(kind.properties).filter(
    ([key, { parameter }]) => parameter && wanted(key),
  );
  if (parameters.length === 0) return live;
  const rows = await showParameters(kind, live.name, world);
  for (const [key, property] of parameters) {
    const row = rows.find((candidate) => candidate.key === property.keyword);
    if (!row) continue;
    setValue(live, key as keyof S & string, property.read?.(row.value ?? null));
    if (row.level !== kind.objectType) live.inherited = [...(live.inherited ?? []), key];
  }
  return live;
}

export function setComment(
  alter: string,
  properties: Properties,
  comment: string | null | undefined,
): Step[] {
  return alterSettings(alter, properties, {
    desired: { comment: comment || undefined },
    changed: new Set(["comment"]),
  });
}
