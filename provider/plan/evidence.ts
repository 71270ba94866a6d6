// Which objects in the account are a resource's own, after a run that did not finish. An intent alone proves nothing.
import { isDeepStrictEqual } from "node:util";
import { driftOf } from "../model/compare";
import { objectId } from "../model/ids";
import { declaredIn, fullName, type Kind, type Live, named, type Spec } from "../model/kind";
import { Refusal } from "../model/problems";
import type { World } from "../model/world";
import { relocated } from "./member";
import type { Intent } from "./recovery";
import { asideName, Renames } from "./renames";

/** Cells that a rename leaves alone, and that can tell two objects of one creation time apart. */
export const TELLING_COLUMNS = ["id", "uuid", "rows"];

export interface Sighting {
  /** What the stack put there, under the name that the object has now. */
  spec: Spec;
  live: Live;
  /** The run made it, with the wanted definition. */
  isAsWanted?: boolean;
}

/** One resource's intent, with what the run is known to have done to the objects that it stands on. */
export interface Search {
  kind: Kind;
  intent: Intent;
  /** Where its object is if the run has not moved the object itself. */
  start?: Spec;
  /** Missing while a container or an end of a link does not have its wanted name. */
  wanted?: Spec;
  /** The saved objects and links that go wherever its object goes, as they are named if it is at `start`. */
  followers(): { kind: Kind; spec: Spec }[];
}

export function cell(live: Live | undefined, column: string): string | undefined {
  return live?.row[column]?.toString();
}

function createdAt({ live }: Sighting): number {
  return Date.parse(cell(live, "created_on") ?? "");
}

async function sight(kind: Kind, spec: Spec, world: World, wanted = declaredIn()): Promise<Sighting[]> {
  const live = await kind.observe(spec, world, wanted);
  return live ? [{ spec, live }] : [];
}

/** The properties in which the object departs from the spec, but for those that a later statement sets. */
function departures(kind: Kind, spec: Spec, live: Live): string[] {
  const keys = driftOf(kind, spec, { ...live, fault: undefined }).map(({ property }) => property);
  return keys.filter((key) => !kind.properties[key]?.setAfterCreate);
}

/** Created while the run lasted, and by its role. */
function isFromRun(sighting: Sighting, { run, found }: Intent): boolean {
  const time = createdAt(sighting);
  // Integrations are listed without an owner, and a rebuild gives the old one back.
  const isOwned = [undefined, run.role, found?.owner].includes(cell(sighting.live, "owner"));
  return time >= run.from && time <= run.until && isOwned;
}

/** It must have exactly the intended definition. A link has nothing else to go by. */
async function madeAsWanted({ kind, intent, wanted }: Search, world: World): Promise<Sighting[]> {
  if (!wanted || !intent.wanted?.makes) return [];
  return (await sight(kind, wanted, world, declaredIn(wanted)))
    .filter(({ live }) => !live.uncertain && departures(kind, wanted, live).length === 0)
    .filter((it) => kind.linkedBy !== undefined || isFromRun(it, intent))
    .map((it) => ({ ...it, isAsWanted: true }));
}

/**
 * An object that Snowflake cannot rename moves as a copy, which takes its place. So the resource has what it had
 * before the run, and the copies that the run made on its way. Each is as it was or as it is wanted, property by property.
 */
async function originalAndCopies(search: Search, start: Spec, world: World): Promise<Sighting[]> {
  const { kind, intent, wanted } = search;
  const before = [start, ...(intent.found?.twin ? [intent.found.twin] : [])];
  const sightAll = async (specs: Spec[]): Promise<Sighting[]> =>
    (await Promise.all(specs.map((spec) => sight(kind, spec, world, declaredIn(spec, wanted))))).flat();
  const isOld = (it: Sighting): boolean =>
    !isFromRun(it, intent) || cell(it.live, "created_on") === intent.found?.createdOn;
  const isCopy = (it: Sighting): boolean =>
    !isOld(it) &&
    departures(kind, start, it.live).every(
      // A reference follows what it names, which the run may have moved too.
      (key) => kind.properties[key]?.mapNames ?? (wanted && !departures(kind, wanted, it.live).includes(key)),
    );
  const stops = [
    ...before.map((spec) => asideName(fullName(kind, spec))),
    ...(wanted ? [fullName(kind, wanted)] : []),
  ];
  const [old, copies, made] = await Promise.all([
    sightAll(before),
    sightAll(stops.map((name) => named(kind, start, name))),
    madeAsWanted(search, world),
  ]);
  const isAlsoMade = ({ live }: Sighting): boolean => made.some((it) => it.live.name === live.name);
  return [...old.filter(isOld), ...copies.filter((it) => isCopy(it) && !isAlsoMade(it)), ...made];
}

/** The objects with its creation time, under the names that the run may have given it. */
async function candidatesOf(
  { kind, intent, wanted }: Search,
  start: Spec,
  world: World,
): Promise<Sighting[]> {
  const createdOn = intent.found?.createdOn;
  if (createdOn === undefined) return sight(kind, start, world);
  const name = fullName(kind, start);
  const at = async (names: Iterable<string>): Promise<Sighting[]> =>
    (await Promise.all([...names].map((it) => sight(kind, named(kind, start, it), world))))
      .flat()
      .filter(({ live }) => cell(live, "created_on") === createdOn);
  const aside = await at([asideName(name)]);
  return aside.length > 0 ? aside : at(new Set([name, fullName(kind, wanted ?? start)]));
}

/** Whether all that the run leaves alone about the resource's object is true of this one. */
async function fits(search: Search, { spec }: Sighting, world: World): Promise<boolean> {
  const { kind, intent, start = spec } = search;
  const live = await kind.observe(spec, world, declaredIn(spec));
  const isEdited = (key: string): boolean => !isDeepStrictEqual(start[key], intent.wanted?.spec[key]);
  if (!live || !departures(kind, spec, live).every(isEdited)) return false;
  if (Object.entries(intent.found?.cells ?? {}).some(([column, was]) => cell(live, column) !== was))
    return false;
  const move = new Renames();
  move.record(kind.namespace, fullName(kind, start), live.name);
  move.record(kind.namespace, live.name, fullName(kind, start));
  const followers = search
    .followers()
    .map((it) => sight(it.kind, relocated(it.kind, it.spec, move.after), world));
  return (await Promise.all(followers)).every((found) => found.length > 0);
}

function cannotTellApart({ kind, start = {} }: Search, candidates: readonly Sighting[]): Refusal {
  const name = fullName(kind, start);
  const message =
    `A run that did not finish was swapping the names of ${candidates.map(({ live }) => live.name).join(" and ")}. ` +
    `They were created in the same millisecond, and nothing else tells whether it got that far. ` +
    `Rename the one that was ${name} before that run to ${asideName(name)}, and run again.`;
  return new Refusal({ code: "unfinished-swap", message });
}

/** Objects that are made at the same time can share a creation time, so a resource can have two candidates. */
async function chooseAmong(
  candidates: Map<Search, Sighting[]>,
  taken: Set<string>,
  world: World,
): Promise<void> {
  const idOf = ({ kind }: Search, { live }: Sighting): string => objectId(kind.namespace, live.name);
  const open = new Map(candidates);
  const eliminate = (): void => {
    for (let count = -1; count !== open.size;) {
      count = open.size;
      for (const [search, all] of open) {
        const left = all.filter((it) => !taken.has(idOf(search, it)));
        open.set(search, left);
        if (left.length > 1) continue;
        open.delete(search);
        candidates.set(search, left);
        for (const it of left) taken.add(idOf(search, it));
      }
    }
  };
  eliminate();
  const tied = new Map(open);
  for (const [search, all] of tied) {
    const verdicts = await Promise.all(all.map((it) => fits(search, it, world)));
    if (verdicts.includes(true))
      open.set(
        search,
        all.filter((_, index) => verdicts[index]),
      );
  }
  eliminate();
  for (const [search, all] of tied)
    if (open.has(search) || candidates.get(search)?.length === 0) throw cannotTellApart(search, all);
}

/** For each search, the resource's objects, oldest first. `taken` has the ids of objects that are known to be others'. */
export async function findObjects(
  searches: readonly Search[],
  taken: Set<string>,
  world: World,
): Promise<Map<Search, Sighting[]>> {
  const found = new Map<Search, Sighting[]>();
  const candidates = new Map<Search, Sighting[]>();
  const look = async (search: Search): Promise<unknown> => {
    const { kind, start } = search;
    if (start && kind.remake) return found.set(search, await originalAndCopies(search, start, world));
    const made = await madeAsWanted(search, world);
    if (start && kind.linkedBy) {
      const original = await sight(kind, start, world);
      const isSame = original.length > 0 && original[0]?.live.name === made[0]?.live.name;
      return found.set(search, isSame ? original : [...original, ...made]);
    }
    // A rebuild comes after the rename, and leaves nothing of the original.
    if (start && made.length === 0) return candidates.set(search, await candidatesOf(search, start, world));
    for (const { live } of made) taken.add(objectId(kind.namespace, live.name));
    return found.set(search, made);
  };
  await Promise.all(searches.map(look));
  await chooseAmong(candidates, taken, world);
  return new Map([...found, ...candidates]);
}
