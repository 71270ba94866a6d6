// One atomic CREATE OR REPLACE, and then all that Snowflake does not carry over by itself.
import { objectId } from "../../model/ids";
import type { Change } from "../../model/kind";
import type { Step } from "../../model/steps";
import type { World } from "../../model/world";
import { literal } from "../../sql/literals";
import { attach, warehousesServing } from "../warehouses/attachments";
import { carriedGovernance, declaredGovernance, type Governance } from "./governance";
import { OWNERSHIP } from "../access/securables";
import { heldGrants, regrant } from "../access/regrant";
import { followRenames, type Note, splitNote, withNote } from "../../model/notes";
import type { Governed } from "./policies";
import { comment } from "../../model/properties";
import { INTERACTIVE_TABLE, type RelationType } from "./relation-types";
import { type Searchable, searchStep } from "./search-optimization";
import { setComment } from "../../model/clauses";

export type Relation = Governed & Searchable & { comment?: string; suspended?: boolean };

/** The materialized views on a table, for the kinds that can have any. */
export interface ViewsOnTop {
  find(base: string, world: World): Promise<string[]>;
  /** `invalidated`: a step before these will have made them invalid. */
  restore(
    views: readonly string[],
    change: Change<Relation>,
    world: World,
    invalidated: boolean,
  ): Promise<Step[]>;
}

export interface RelationParts<S> {
  type: RelationType;
  /** The CREATE, or with `replacing` the CREATE OR REPLACE. */
  define(spec: S, governance: Governance, world: World, replacing?: Change<S>): Promise<Step>;
  viewsOnTop?: ViewsOnTop;
  /** Puts back what the kind itself added to the note. `isFresh`: the rebuild is in the same plan. */
  restoreOthers?(note: Note, change: Change<S>, world: World, isFresh: boolean): Promise<Step[]>;
}

export function commentSteps(type: RelationType, name: string, text: string | null | undefined): Step[] {
  if (type === INTERACTIVE_TABLE) return [{ sql: `COMMENT ON TABLE ${name} IS ${literal(text ?? "")}` }];
  return setComment(`ALTER ${type.objectType} ${name}`, { comment }, text);
}

export function switchRefreshes(type: RelationType, name: string, suspended: boolean | undefined): Step {
  return {
    sql: `ALTER ${type === INTERACTIVE_TABLE ? type.grantedAs : type.objectType} ${name} ${suspended ? "SUSPEND" : "RESUME"}`,
  };
}

function afterCreate(type: RelationType, name: string, { search, suspend }: Note): Step[] {
  return [
    ...(search ? [searchStep(type, name, "ADD", search)] : []),
    ...(suspend ? [switchRefreshes(type, name, true)] : []),
  ];
}

function declaredNote({ searchOptimization, suspended }: Relation): Note {
  return { search: searchOptimization || undefined, suspend: suspended || undefined };
}

export async function createRelation<S extends Relation>(
  parts: RelationParts<S>,
  name: string,
  spec: S,
  world: World,
): Promise<Step[]> {
  return [
    await parts.define(spec, declaredGovernance(spec), world),
    ...afterCreate(parts.type, name, declaredNote(spec)),
  ];
}

/** What is restored may have lost its role, warehouse or column since; that must not block every later run. */
export function tolerant(steps: Step[]): Step[] {
  return steps.map((step) => ({
    ...step,
    warnsInstead: `This no longer applies and was left out: ${step.sql}`,
  }));
}

async function restoreSteps<S extends Relation>(
  parts: RelationParts<S>,
  change: Change<S>,
  note: Note,
  world: World,
  isFresh: boolean,
): Promise<Step[]> {
  const { type, viewsOnTop } = parts;
  const { name, desired } = change;
  const { grants = [], warehouses = [], views = [] } = note;
  const orTolerant = (isStrict: boolean, steps: Step[]): Step[] => (isStrict ? steps : tolerant(steps));
  return [
    ...orTolerant(
      isFresh,
      regrant(
        `${type.grantedAs} ${name}`,
        grants.filter(({ privilege }) => privilege !== OWNERSHIP),
      ),
    ),
    ...orTolerant(
      isFresh,
      warehouses.map((warehouse) => attach(warehouse, name)),
    ),
    ...orTolerant(desired.searchOptimization !== undefined, afterCreate(type, name, { search: note.search })),
    ...afterCreate(type, name, { suspend: note.suspend }),
    ...((await viewsOnTop?.restore(views, change, world, isFresh)) ?? []),
    ...((await parts.restoreOthers?.(note, change, world, isFresh)) ?? []),
    ...orTolerant(
      isFresh,
      regrant(
        `${type.ownedAs} ${name}`,
        grants.filter(({ privilege }) => privilege === OWNERSHIP),
      ),
    ),
  ];
}

/** The rest of a change that was interrupted, from the note that it left. */
export async function finishInterrupted<S extends Relation>(
  parts: RelationParts<S>,
  change: Change<S>,
  world: World,
): Promise<Step[]> {
  const { comment: text, note } = splitNote(change.live.row.comment);
  if (!note) return [];
  return [
    ...(await restoreSteps(parts, change, followRenames(note, world), world, false)),
    ...commentSteps(parts.type, change.name, text),
  ];
}

function merged<T>(earlier: T[] = [], now: T[] = []): T[] | undefined {
  const items = new Map([...earlier, ...now].map((item) => [JSON.stringify(item), item]));
  return items.size > 0 ? [...items.values()] : undefined;
}

export async function rebuildRelation<S extends Relation>(
  parts: RelationParts<S>,
  change: Change<S>,
  whole: S,
  world: World,
  others: Note = {},
): Promise<Step[]> {
  const { type, viewsOnTop } = parts;
  const { name, live } = change;
  const [governance, grants, warehouses, views] = await Promise.all([
    carriedGovernance(type, change, whole, world),
    heldGrants(type.ownedAs, objectId("relation", live.name), world),
    warehousesServing(live.name, name, world),
    viewsOnTop?.find(live.name, world),
  ]);
  const earlier = followRenames(splitNote(live.row.comment).note ?? {}, world);
  const note: Note = {
    ...others,
    ...declaredNote({ searchOptimization: earlier.search, suspended: earlier.suspend, ...whole }),
    grants: merged(
      earlier.grants,
      grants.filter(({ privilege }) => !type.copiesGrants || privilege === OWNERSHIP),
    ),
    warehouses: merged(earlier.warehouses, warehouses),
    views: merged(earlier.views, views),
  };
  const restore = await restoreSteps(parts, change, note, world, true);
  const noted = restore.length > 0 ? { ...whole, comment: withNote(whole.comment, note) } : whole;
  const replace = await parts.define(noted, governance, world, change);
  const touches = [
    ...warehouses.map((warehouse) => objectId("warehouse", warehouse)),
    ...(views ?? []).map((view) => objectId("relation", view)),
  ];
  return [
    { ...replace, touches, achieves: "definition" },
    ...restore,
    ...(restore.length > 0 ? commentSteps(type, name, whole.comment) : []),
  ];
}
