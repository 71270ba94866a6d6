// The foreign keys of other tables that point at a hybrid table. Snowflake keeps what they refer to from changing.
import { objectId } from "../../../model/ids";
import type { Change } from "../../../model/kind";
import { Refusal } from "../../../model/problems";
import { hazard, type Step } from "../../../model/steps";
import type { World } from "../../../model/world";
import { typeFamily } from "../../../sql/data-types";
import type { Column } from "../columns";
import { computeWarehouse } from "../../warehouses/compute";
import { followRenames, type Note, splitNote, withNote } from "../../../model/notes";
import { sameList } from "../policies";
import { commentSteps, tolerant } from "../rebuild";
import { HYBRID_TABLE } from "../relation-types";
import { addKey, dropKey, hasFailed } from "./builds";
import { afterRenames, type Shaped } from "./columns";
import { type ForeignKey, hasKeyOn, type Key } from "./keys";
import {
  foreignKeysTo,
  type HeldKey,
  INDEXES,
  indexRow,
  liveForeignKeys,
  withForeignKey,
  withoutForeignKey,
} from "./live-keys";

type TableChange = Change<Shaped & { warehouse?: string }>;
type NotedKey = NonNullable<Note["referrers"]>[number];

function declarationOf(table: string, world: World): Partial<Shaped> {
  return world.declarationOf(objectId("relation", table))?.spec ?? {};
}

/** A key that its own table is about to drop is not put back. */
function isGivenUp(key: HeldKey, { name }: TableChange, world: World): boolean {
  const { foreignKeys, columns } = declarationOf(key.table, world);
  const isIt = (declared: ForeignKey): boolean =>
    declared.references === name && sameList(declared.columns, afterRenames(key.columns, columns));
  return foreignKeys !== undefined && !foreignKeys.some(isIt);
}

function onReferrer(table: string, step: Step): Step {
  return { ...step, about: objectId("relation", table) };
}

/** Drops a key that has nothing left to refer to, if its own table's update is going to put that right. */
function release(key: HeldKey, { name }: TableChange, world: World): Step {
  if (!declarationOf(key.table, world).foreignKeys && !world.isRemoved(objectId("relation", key.table))) {
    const message =
      `The foreign key ${key.name} of ${key.table} refers to a key that ${name} would lose. ` +
      "Remove that foreign key in an earlier run, or keep the key.";
    throw new Refusal({ code: "cannot-change", message });
  }
  return onReferrer(key.table, {
    ...dropKey(key.table, "foreignKeys", key),
    effects: withoutForeignKey(key.table, key),
  });
}

export async function releaseUniqueKeys(
  keys: readonly Key[],
  change: TableChange,
  world: World,
): Promise<Step[]> {
  if (keys.length === 0) return [];
  const referrers = await foreignKeysTo(change.live.name, world.account);
  const blocking = referrers.filter((key) =>
    keys.some(({ columns }) => sameList(columns, key.referencedColumns)),
  );
  return blocking.map((key) => release(key, change, world));
}

function stillFits(key: HeldKey, { live }: TableChange, whole: Shaped): boolean {
  const families = (columns: readonly Column[], names: readonly string[]): string[] =>
    names.map((name) => typeFamily(columns.find((column) => column.name === name)?.type ?? ""));
  const renamed = afterRenames(key.referencedColumns, whole.columns);
  return (
    hasKeyOn(whole, renamed) &&
    sameList(families(live.values.columns ?? [], key.referencedColumns), families(whole.columns, renamed))
  );
}

/** The steps before a CREATE OR REPLACE, and the keys to put back after it. They are noted before any is dropped. */
export async function detachReferrers(
  change: TableChange,
  whole: Shaped,
  world: World,
): Promise<{ steps: Step[]; referrers?: NotedKey[] }> {
  const { name, live } = change;
  const found = await foreignKeysTo(live.name, world.account);
  const kept = found.filter((key) => stillFits(key, change, whole) && !isGivenUp(key, change, world));
  const released = found.filter((key) => !kept.includes(key)).map((key) => release(key, change, world));
  const { comment, note: written } = splitNote(live.row.comment);
  const note = written && followRenames(written, world);
  const earlier = (note?.referrers ?? []).filter(
    (key) => !found.some((other) => other.table === key.table && other.name === key.name),
  );
  const referrers = [...earlier, ...kept.map(({ references: _, ...key }) => key)];
  const drops = kept.map((key) => {
    const message = `The rows of ${key.table} lose what they refer to, so ${key.name} fails its validation unless there are none.`;
    return onReferrer(key.table, {
      ...dropKey(key.table, "foreignKeys", key),
      undo: addKey(key.table, "foreignKeys", { ...key, references: name }, "").sql,
      hazards: [hazard("downtime", message)],
    });
  });
  const noting =
    drops.length > 0 ? commentSteps(HYBRID_TABLE, name, withNote(comment, { ...note, referrers })) : [];
  return { steps: [...noting, ...drops, ...released], ...(referrers.length > 0 && { referrers }) };
}

async function restoreReferrer(
  noted: NotedKey,
  change: TableChange,
  world: World,
  isFresh: boolean,
): Promise<Step[]> {
  const { table } = noted;
  const referencedColumns = afterRenames(noted.referencedColumns, change.desired.columns);
  const key = { name: noted.name, columns: noted.columns, references: change.name, referencedColumns };
  const warehouse = await computeWarehouse(
    world,
    change.desired.warehouse,
    `Restoring ${key.name} of ${table}`,
  );
  const add = onReferrer(table, {
    ...addKey(table, "foreignKeys", key, warehouse),
    effects: [withForeignKey(table, key)],
  });
  if (isFresh) return [add];
  if (!(await liveForeignKeys(table, world.account)).some(({ name }) => name === key.name))
    return tolerant([add]);
  const row = indexRow(await world.account.findAll(INDEXES, table), "foreignKeys", key);
  const drop = { ...dropKey(table, "foreignKeys", key), effects: withoutForeignKey(table, key) };
  return hasFailed(row) ? [onReferrer(table, drop), add] : [];
}

export async function restoreReferrers(
  note: Note,
  change: TableChange,
  world: World,
  isFresh: boolean,
): Promise<Step[]> {
  const steps = (note.referrers ?? []).map((key) => restoreReferrer(key, change, world, isFresh));
  return (await Promise.all(steps)).flat();
}
