// Finds what a run that did not finish has left in the account, from the intents that it saved before its first statement.
import { isSame } from "../model/compare";
import { type ObjectId, objectId, splitId } from "../model/ids";
import { declaredIn, fullName, idOf, type Kind, type Live, references, type Spec } from "../model/kind";
import type { World } from "../model/world";
import { splitName } from "../sql/identifiers";
import { cell, findObjects, type Search, type Sighting, TELLING_COLUMNS } from "./evidence";
import {
  desiredSpec,
  hasUnreadableQuery,
  type Member,
  relocated,
  type Slice,
  withSourcesRenamed,
} from "./member";
import { Renames, withContainers } from "./renames";

/** When and as whom a run was about to send its statements, by Snowflake's own word. */
export interface RunMark {
  id: string;
  role: string;
  /** An object made outside this span of time is not the run's. In milliseconds. */
  from: number;
  until: number;
}

/** What a run was about to do to one resource. */
export interface Intent {
  run: RunMark;
  kind: string;
  /** Its URN in the program and, if an alias makes that another, in the state. */
  urns: string[];
  secrets: string[];
  /** Its name in the state, if the state had it. */
  savedName?: string;
  /** Its object before the run. The creation time tells that object from any other under the same name. */
  found?: {
    spec: Spec;
    createdOn?: string;
    owner?: string;
    /** For an object that is to be renamed, in case another was created in the same millisecond. */
    cells?: Record<string, string | undefined>;
    /** A second object that the resource had, from an earlier run that did not finish. */
    twin?: Spec;
  };
  /** Missing for a delete. `makes`: a statement creates an object for it. */
  wanted?: { spec: Spec; makes: boolean };
  /** The URNs of the other resources whose objects its statements change. */
  affects: string[];
}

function foundAs(spec: Spec, live: Live | undefined): NonNullable<Intent["found"]> {
  return { spec, createdOn: cell(live, "created_on"), owner: cell(live, "owner") };
}

export function intentOf(slice: Slice, run: RunMark, urns: string[]): Intent {
  const { member, action, steps, live, affects, refusals } = slice;
  const { kind, declared, secrets = [], located, twin } = member;
  const isRenamed = located && !kind.linkedBy && fullName(kind, located) !== slice.name;
  const cells = isRenamed ? Object.fromEntries(TELLING_COLUMNS.map((it) => [it, cell(live, it)])) : undefined;
  const creates = action === "create" || action === "rebuild" || kind.linkedBy !== undefined;
  return {
    run,
    kind: kind.name,
    urns,
    savedName: member.saved && fullName(kind, member.saved.spec),
    secrets: [...new Set([...(declared?.secrets ?? []), ...secrets])],
    found: located && { ...foundAs(located, live), cells, twin },
    wanted: declared && {
      spec: desiredSpec(member),
      makes: creates && steps.length > 0 && refusals.length === 0,
    },
    affects: affects.map(({ urn }) => urn),
  };
}

/** Whether the run got to finish and save the resource, so that the state tells the truth about it. */
export function wasSaved({ run, wanted }: Intent, { saved }: Member): boolean {
  return wanted !== undefined && saved?.run === run.id && !saved.unfinished;
}

/** What the run added and got to set counts as deployed, so that taking the edit back takes it off again. */
async function withAdditions(kind: Kind, previous: Spec, wanted: Spec, world: World): Promise<Spec> {
  const { values = {} } = (await kind.observe(wanted, world, declaredIn(wanted))) ?? {};
  const added = Object.entries(kind.properties).flatMap(([key, property]) => {
    const [before, live] = [previous[key], values[key]];
    if (live === undefined || wanted[key] === undefined) return [];
    if (key === kind.sharedBy) return [[key, [...new Set([before, live].flat())].sort()]];
    return before === undefined && isSame(property, live, wanted[key]) ? [[key, wanted[key]]] : [];
  });
  return { ...previous, ...Object.fromEntries(added) };
}

/** Returns the intent as it stands now, for as long as no later run takes the resource in hand. */
async function recoverOne(
  member: Member,
  search: Search,
  [own, twin]: Sighting[],
  world: World,
): Promise<Intent> {
  const { kind, saved } = member;
  const { intent, start } = search;
  const { found, wanted } = intent;
  member.isUnsettled = true;
  member.secrets = intent.secrets;
  member.twin = twin?.spec;
  if (own?.isAsWanted) {
    member.previous = member.located = own.spec;
    return { ...intent, found: foundAs(own.spec, own.live), wanted: undefined };
  }
  const located = own?.spec ?? (saved && start);
  if (!found || !located) {
    if (!saved) member.attempted = wanted?.spec;
    return { ...intent, found: undefined, wanted: wanted && { ...wanted, makes: false } };
  }
  member.previous = saved?.spec ?? found.spec;
  member.located = located;
  const name = fullName(kind, located);
  if (wanted && !twin && (!kind.linkedBy || name === fullName(kind, wanted.spec))) {
    const wantedHere = relocated(kind, wanted.spec, (_, it) => (kind.linkedBy ? it : name));
    member.previous = await withAdditions(kind, member.previous, wantedHere, world);
    if (!wanted.makes) member.mayHave = wantedHere;
  }
  const twinBefore = found.twin && twin?.spec;
  return { ...intent, found: { ...found, spec: located, twin: twinBefore } };
}

function depthOf(kind: Kind, { found, wanted }: Intent): number {
  return kind.linkedBy ? 4 : splitName(fullName(kind, (found ?? wanted)?.spec ?? {})).length;
}

/** The objects that must have their names before a spec's own name means anything. */
function partsOfName(kind: Kind, spec: Spec): ObjectId[] {
  if (!kind.linkedBy) return withContainers(kind.namespace, fullName(kind, spec)).slice(1);
  const ends = Object.fromEntries(kind.linkedBy.map((key) => [key, spec[key]]));
  return references(kind, ends).flatMap((id) => withContainers(...splitId(id)));
}

/** Updates the members to what is really there, and notes the run's renames in `progress`. Returns what is still open. */
export async function recover(
  intents: ReadonlyMap<Member, Intent>,
  progress: Renames,
  world: World,
): Promise<Map<Member, Intent>> {
  const open = new Map<Member, Intent>();
  const intended = new Renames();
  /** Wanted names that the run did not get to give. What has such a name now is another object. */
  const notReached = new Set<ObjectId>();
  const searchFor = ([{ kind }, intent]: [Member, Intent]): Search => {
    const { found, wanted } = intent;
    const isReached = wanted && !partsOfName(kind, wanted.spec).some((id) => notReached.has(id));
    const followers = (): ReturnType<Search["followers"]> =>
      [...intents].flatMap(([other, it]) => {
        if (!found || !it.found || !it.wanted) return [];
        if (!partsOfName(other.kind, it.found.spec).includes(idOf(kind, found.spec))) return [];
        const followed = relocated(other.kind, it.found.spec, intended.after);
        if (fullName(other.kind, followed) !== fullName(other.kind, it.wanted.spec)) return [];
        return { kind: other.kind, spec: relocated(other.kind, it.found.spec, progress.after) };
      });
    const start = found && relocated(kind, found.spec, progress.after);
    return { kind, intent, start, wanted: isReached ? wanted.spec : undefined, followers };
  };
  // Databases, then schemas, then what they hold, then links: each is looked for where those before it went.
  for (const depth of [1, 2, 3, 4]) {
    const level = [...intents].filter(([{ kind }, intent]) => depthOf(kind, intent) === depth);
    const named = level.filter(([{ kind }]) => !kind.linkedBy);
    for (const [{ kind }, { found, wanted }] of named)
      if (found && wanted)
        intended.record(kind.namespace, fullName(kind, found.spec), fullName(kind, wanted.spec));
    const unsaved = level.filter(([member, intent]) => !wasSaved(intent, member));
    const searches = new Map(unsaved.map((entry) => [entry[0], searchFor(entry)]));
    const settled = named.flatMap(([it]) => (searches.has(it) ? [] : idOf(it.kind, it.located ?? {})));
    const objects = await findObjects([...searches.values()], new Set(settled), world);
    await Promise.all(
      [...searches].map(async ([member, search]) =>
        open.set(member, await recoverOne(member, search, objects.get(search) ?? [], world)),
      ),
    );
    for (const [{ kind, located, twin }, { found, wanted }] of named) {
      const [before, after] = [found?.spec, located].map((spec) => spec && fullName(kind, spec));
      if (before && after && before !== after) progress.record(kind.namespace, before, after);
      if (wanted && ![located, twin].some((it) => it && fullName(kind, it) === fullName(kind, wanted.spec)))
        notReached.add(idOf(kind, wanted.spec));
    }
  }
  for (const [member, intent] of open) {
    const [before, { kind, previous, located }] = [intents.get(member)?.found?.spec, member];
    const isAsBefore = before && intent.found && located?.query === before.query;
    if (!isAsBefore || !hasUnreadableQuery(kind, before)) continue;
    const { query } = withSourcesRenamed(kind, before, progress.after);
    member.previous = { ...previous, query };
    member.located = { ...located, query };
    open.set(member, { ...intent, found: { ...intent.found, spec: member.located } });
  }
  return open;
}

/** The renames that the state itself remembers. A former name that another resource has since is left out. */
export function formerNames(members: readonly Member[]): Renames {
  const renames = new Renames();
  if (!members.some(({ saved }) => saved?.formerName)) return renames;
  const saved = new Set(members.flatMap(({ kind, saved: it }) => (it ? idOf(kind, it.spec) : [])));
  for (const { kind, saved: it } of members) {
    if (it?.formerName && !saved.has(objectId(kind.namespace, it.formerName)))
      renames.record(kind.namespace, it.formerName, fullName(kind, it.spec));
  }
  return renames;
}

/** Under its saved name or, if a failed run renamed what it belongs to, there. */
export async function locateSaved(kind: Kind, spec: Spec, renames: Renames, world: World): Promise<Spec> {
  const followed = relocated(kind, spec, renames.after);
  if (fullName(kind, followed) === fullName(kind, spec)) return spec;
  return (await kind.observe(spec, world, () => false)) ? spec : followed;
}
