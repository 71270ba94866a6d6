// Finds what a run that did not finish has left in the account, from the intents that it saved before its first statement.
import { driftOf, isSame } from "../model/compare";
import { objectId } from "../model/ids";
import { declaredIn, fullName, idOf, type Kind, type Live, named, type Spec } from "../model/kind";
import type { World } from "../model/world";
import { splitName } from "../sql/identifiers";
import { desiredSpec, type Member, relocated, type Slice } from "./member";
import { asideName, Renames } from "./renames";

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
  found?: { spec: Spec; createdOn?: string; owner?: string };
  /** Missing for a delete. `makes`: a statement creates an object for it. */
  wanted?: { spec: Spec; makes: boolean };
  /** The URNs of the other resources whose objects its statements change. */
  affects: string[];
}

function cell(live: Live | undefined, column: string): string | undefined {
  return live?.row[column]?.toString();
}

function foundAs(spec: Spec, live: Live | undefined): Intent["found"] {
  return { spec, createdOn: cell(live, "created_on"), owner: cell(live, "owner") };
}

export function intentOf(slice: Slice, run: RunMark, urns: string[]): Intent {
  const { member, action, steps, live, affects, refusals } = slice;
  const { kind, declared, secrets = [], located } = member;
  const creates = action === "create" || action === "rebuild" || kind.linkedBy !== undefined;
  return {
    run,
    kind: kind.name,
    urns,
    savedName: member.saved && fullName(kind, member.saved.spec),
    secrets: [...new Set([...(declared?.secrets ?? []), ...secrets])],
    found: located && foundAs(located, live),
    wanted: declared && {
      spec: desiredSpec(member),
      makes: creates && steps.length > 0 && refusals.length === 0,
    },
    affects: affects.map(({ urn }) => urn),
  };
}

/** Whether the run got to save the resource, so that the state tells the truth about it. */
export function wasSaved({ run, wanted }: Intent, { saved }: Member): boolean {
  return wanted !== undefined && saved?.run === run.id;
}

/**
 * The intent alone proves nothing. The object must also have been created while the run lasted, belong
 * to its role, and have exactly the intended definition. A link has nothing but its definition.
 */
async function madeByRun(
  kind: Kind,
  { run, found, wanted }: Intent,
  world: World,
): Promise<Live | undefined> {
  const live = wanted?.makes && (await kind.observe(wanted.spec, world, declaredIn(wanted.spec)));
  if (!wanted || !live || live.uncertain) return undefined;
  const differences = driftOf(kind, wanted.spec, { ...live, fault: undefined });
  if (differences.some(({ property }) => !kind.properties[property]?.setAfterCreate)) return undefined;
  if (kind.linkedBy) return live;
  const [createdOn, owner] = [cell(live, "created_on"), cell(live, "owner")];
  const time = Date.parse(createdOn ?? "");
  const isNew = time >= run.from && time <= run.until;
  // Integrations are listed without an owner, and a rebuild gives the old one back.
  return isNew && [undefined, run.role, found?.owner].includes(owner) ? live : undefined;
}

/** The object that the run started from, under whichever name the run had given it by then. */
async function findOriginal(kind: Kind, intent: Intent, spec: Spec, world: World): Promise<Spec | undefined> {
  const createdOn = intent.found?.createdOn;
  if (kind.linkedBy || createdOn === undefined) return (await kind.observe(spec, world, () => false)) && spec;
  const name = fullName(kind, spec);
  const names = new Set([name, fullName(kind, intent.wanted?.spec ?? spec), asideName(name)]);
  for (const candidate of [...names].map((it) => named(kind, spec, it))) {
    const live = await kind.observe(candidate, world, () => false);
    if (cell(live, "created_on") === createdOn) return candidate;
  }
  return undefined;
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
async function recoverOne(member: Member, intent: Intent, progress: Renames, world: World): Promise<Intent> {
  const { kind, saved } = member;
  const { found, wanted } = intent;
  const start = found && relocated(kind, found.spec, progress.after);
  const [original, made] = await Promise.all([
    start && findOriginal(kind, intent, start, world),
    madeByRun(kind, intent, world),
  ]);
  member.isUnsettled = true;
  member.secrets = intent.secrets;
  if (made && wanted && !original) {
    member.previous = member.located = wanted.spec;
    return { ...intent, found: foundAs(wanted.spec, made), wanted: undefined };
  }
  const located = original ?? (saved && start);
  if (!found || !located) {
    if (!saved) member.attempted = wanted?.spec;
    return { ...intent, found: undefined, wanted: wanted && { ...wanted, makes: false } };
  }
  member.previous = saved?.spec ?? found.spec;
  member.located = located;
  const name = fullName(kind, located);
  if (wanted && made && made.name !== name) member.twin = wanted.spec;
  else if (wanted && (!kind.linkedBy || name === fullName(kind, wanted.spec)))
    member.previous = await withAdditions(
      kind,
      member.previous,
      relocated(kind, wanted.spec, (_, it) => (kind.linkedBy ? it : name)),
      world,
    );
  return { ...intent, found: { ...found, spec: located } };
}

function depthOf(kind: Kind, { found, wanted }: Intent): number {
  return kind.linkedBy ? 4 : splitName(fullName(kind, (found ?? wanted)?.spec ?? {})).length;
}

/** Updates the members to what is really there, and notes the run's renames in `progress`. Returns what is still open. */
export async function recover(
  intents: ReadonlyMap<Member, Intent>,
  progress: Renames,
  world: World,
): Promise<Map<Member, Intent>> {
  const open = new Map<Member, Intent>();
  // Databases, then schemas, then what they hold, then links: each is looked for where those before it went.
  for (const depth of [1, 2, 3, 4]) {
    const level = [...intents].filter(([{ kind }, intent]) => depthOf(kind, intent) === depth);
    const unsaved = level.filter(([member, intent]) => !wasSaved(intent, member));
    await Promise.all(
      unsaved.map(async ([member, intent]) =>
        open.set(member, await recoverOne(member, intent, progress, world)),
      ),
    );
    for (const [{ kind, located }, { found }] of level) {
      const [before, after] = [found?.spec, located].map((spec) => spec && fullName(kind, spec));
      if (before && after && before !== after && !kind.linkedBy)
        progress.record(kind.namespace, before, after);
    }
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
