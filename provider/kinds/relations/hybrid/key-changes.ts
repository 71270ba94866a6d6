// The statements that take a hybrid table's live keys, indexes and checks to the declared ones.
import { objectId } from "../../../model/ids";
import type { Change } from "../../../model/kind";
import { Refusal } from "../../../model/problems";
import type { Step } from "../../../model/steps";
import type { World } from "../../../model/world";
import type { ColumnDiff } from "../columns";
import { sameList } from "../policies";
import { sameMeaning } from "../../../model/sql-values";
import { describeKey, hasFailed, isBuilding } from "./builds";
import { afterRenames, type Shaped } from "./columns";
import {
  type Check,
  columnsOf,
  type Key,
  KEY_PROPERTIES,
  type KeyProperty,
  sameDefinition,
  sameKey,
} from "./keys";
import { INDEXES, indexRow } from "./live-keys";

type KeyChange = Change<Shaped>;
export type Entry = [KeyProperty, Key];

export interface KeyDiff {
  /** In the order in which they can be dropped. */
  removed: Entry[];
  renamed: { from: Key; to: Key }[];
  building: Entry[];
  added: Entry[];
}

/** A live key as it reads once this table and the one that it refers to have their new names. */
export function followed<K extends Key>(key: K, { name, live, desired }: KeyChange, world: World): K {
  const own = {
    ...key,
    columns: afterRenames(key.columns, desired.columns),
    ...(key.include && { include: afterRenames(key.include, desired.columns) }),
  };
  if (!key.references) return own;
  const references = key.references === live.name ? name : key.references;
  const target = (
    references === name ? desired : world.declarationOf(objectId("relation", references))?.spec
  ) as Partial<Shaped> | undefined;
  return {
    ...own,
    references,
    referencedColumns: afterRenames(key.referencedColumns ?? [], target?.columns),
  };
}

export function isManaged({ previous, desired }: KeyChange, property: KeyProperty): boolean {
  return (desired[property] ?? previous?.[property]) !== undefined;
}

/** A key whose build failed is removed and added again, which is the only way to have it built anew. */
export async function diffKeys(change: KeyChange, world: World): Promise<KeyDiff> {
  const { live, desired } = change;
  const diff: KeyDiff = { removed: [], renamed: [], building: [], added: [] };
  const rows = await world.account.findAll(INDEXES, live.name);
  for (const property of KEY_PROPERTIES.filter((candidate) => isManaged(change, candidate))) {
    const missing = new Set<Key>(desired[property]);
    for (const key of live.values[property] ?? []) {
      const [row, future] = [indexRow(rows, property, key, desired.indexes), followed(key, change, world)];
      const same = property === "indexes" ? sameKey : sameDefinition;
      const match = hasFailed(row) ? undefined : [...missing].find((declared) => same(future, declared));
      if (!match) {
        diff.removed.unshift([property, key]);
        continue;
      }
      missing.delete(match);
      if (!sameKey(future, match)) diff.renamed.push({ from: key, to: match });
      if (isBuilding(row)) diff.building.push([property, match]);
    }
    diff.added.push(...[...missing].map((key): Entry => [property, key]));
  }
  return diff;
}

/** Old keys serve and guard the table until the new ones are built, unless one of them is in the way. */
export function canDropLast({ removed, renamed, added }: KeyDiff, change: KeyChange): boolean {
  const successors = [...added.map(([, key]) => key), ...renamed.map(({ to }) => to)];
  const isInTheWay = ([property, key]: Entry): boolean =>
    change.changed.has("columns") ||
    change.desired[property] === undefined ||
    successors.some(({ name, columns }) => name === key.name || sameList(columns, key.columns));
  return !removed.some(isInTheWay);
}

export function refuseIndexedDrop(change: KeyChange, { dropped }: ColumnDiff): void {
  for (const property of KEY_PROPERTIES.filter((candidate) => !isManaged(change, candidate))) {
    for (const key of change.live.values[property] ?? []) {
      const column = dropped.find(({ name }) => columnsOf(key).includes(name));
      if (!column) continue;
      const message = `${column.name} cannot be dropped: ${describeKey(property, key)} uses it. Drop that first, or declare ${property} without it.`;
      throw new Refusal({ code: "cannot-change", property: "columns", message });
    }
  }
}

export function renameConstraint(table: string, from: string | undefined, to: string | undefined): Step {
  return { sql: `ALTER TABLE ${table} RENAME CONSTRAINT ${from} TO ${to}` };
}

/** Snowflake does not list checks, so the live ones are those last deployed. */
export function diffChecks({ name, previous, desired, changed }: KeyChange): {
  steps: Step[];
  added: Check[];
} {
  if (!changed.has("checks")) return { steps: [], added: [] };
  const [before, after] = [previous?.checks ?? [], desired.checks ?? []];
  const isAlike = (left: Check, right: Check): boolean => sameMeaning(left.expression, right.expression);
  const lackingIn =
    (list: Check[]) =>
    (check: Check): boolean =>
      !list.some((other) => other.name === check.name && isAlike(other, check));
  const added = new Set(after.filter(lackingIn(before)));
  const steps = before.filter(lackingIn(after)).map((check) => {
    const isFree = (candidate: Check): boolean => !before.some((other) => other.name === candidate.name);
    const successor = [...added].find((candidate) => isAlike(candidate, check) && isFree(candidate));
    if (successor) added.delete(successor);
    const step = successor
      ? renameConstraint(name, check.name, successor.name)
      : { sql: `ALTER TABLE ${name} DROP CONSTRAINT ${check.name}` };
    return {
      ...step,
      warnsInstead: `${name} has no check named ${check.name} any more, so this was left out: ${step.sql}`,
    };
  });
  return { steps, added: [...added] };
}
