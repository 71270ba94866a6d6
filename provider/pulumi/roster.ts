// The resources of a stack in one run: what the state has, what the program declares, and which are the same.
import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { kindNamed } from "../kinds";
import type { NameMap } from "../model/ids";
import { declare } from "../model/inputs";
import { fullName, idOf, named, type Spec } from "../model/kind";
import { Refusal } from "../model/problems";
import { Program } from "../model/program";
import type { Rename } from "../model/steps";
import {
  hasUnreadableQuery,
  heldIds,
  type Member,
  relocated,
  type Slice,
  withSourcesRenamed,
} from "../plan/member";
import type { Position } from "../plan/order";
import { formerNames, type Intent, intentOf, locateSaved, recover, type RunMark } from "../plan/recovery";
import { Renames } from "../plan/renames";
import { type Journal, newest, readJournal, type Removal, WAREHOUSE, warehousesIn } from "./journal";
import type { Application } from "./protocol";
import type { Run } from "./run";
import { JOURNAL, readState, type State, TYPE_PREFIX } from "./state";

/** A member, with how far the engine has come with it. */
export interface Resource extends Member {
  saved?: State;
  /** Differs from `urn` under an alias. */
  savedUrn?: string;
  application?: Application;
  removal?: Removal;
  position?: Position;
  /** The engine has checked it, so the run selects it. */
  isChecked?: boolean;
  isDone?: boolean;
}

export class Roster {
  /** Goes into the state of each resource that this run saves. */
  readonly runId = randomBytes(6).toString("base64url");
  private readonly byUrn = new Map<string, Resource>();
  private readonly intents = new Map<Member, Intent>();
  /** Those of earlier runs, then those that this run has made. */
  private earlierRenames: Renames[] = [];
  private readonly ownRenames = new Renames();
  /** As earlier runs left them. */
  private openIntents = new Map<Member, Intent>();
  private mark?: Promise<RunMark>;
  private serial = 0;
  private lastSaved?: Omit<Journal, "serial">;

  constructor(private readonly run: Run) {}

  get all(): Resource[] {
    return [...this.byUrn.values()];
  }

  readonly renamed: NameMap = (namespace, name) =>
    [...this.earlierRenames, this.ownRenames].reduce((it, { after }) => after(namespace, it), name);

  get(urn: string): Resource | undefined {
    return this.byUrn.get(urn);
  }

  /** `refreshed` gives what a refresh in this run has made of a state, which the engine does not show to the program. */
  async load(outputs: Record<string, Spec>, refreshed: (state: State) => State | undefined): Promise<void> {
    const isJournal = (urn: string): boolean => urn.split("::")[2] === TYPE_PREFIX + JOURNAL;
    const journal = newest(
      Object.keys(outputs)
        .filter(isJournal)
        .map((urn) => readJournal(outputs[urn] as Spec)),
    );
    this.serial = journal?.serial ?? 0;
    for (const [urn, values] of Object.entries(outputs)) {
      const state = isJournal(urn) ? undefined : refreshed(readState(values));
      if (!state) continue;
      const resource: Resource = {
        urn,
        savedUrn: urn,
        kind: state.kind,
        removal: journal ? journal.removals[urn] : "unsure",
      };
      this.setSaved(resource, state);
      this.byUrn.set(urn, resource);
    }
    await this.locate(journal?.intents ?? []);
  }

  setSaved(resource: Resource, state: State | undefined): void {
    if (state) this.run.refuseOtherAccount(state);
    const { kind } = resource;
    if (state && state.kind !== kind) throw otherKind(state.kind.name, kind.name);
    resource.saved = state;
    resource.secrets = state?.secrets;
    resource.previous = state?.spec;
    resource.located = state && relocated(kind, state.spec, this.ownRenames.after);
    resource.twin = state?.successor === undefined ? undefined : named(kind, state.spec, state.successor);
    this.noteOutOfDate(resource);
  }

  async declare(application: Application): Promise<Resource> {
    const { urn, aliases, sources, unknown, secrets, dependsOn, ignoreChanges } = application;
    const kind = kindNamed(application.kind);
    const unclaimed = aliases.map((alias) => this.byUrn.get(alias)).find((it) => it && !it.declared);
    const known = this.byUrn.get(urn);
    // Its aliases may arrive after its URN.
    const resource = (known?.previous ? known : unclaimed) ?? known ?? { urn, kind };
    if (resource.kind !== kind) throw otherKind(resource.kind.name, kind.name);
    this.byUrn.delete(resource.urn);
    this.byUrn.set(urn, Object.assign(resource, { urn, application, removal: application.removal }));
    const spec = await this.run.asStored(kind, application.spec);
    const entry =
      sources &&
      (spec === application.spec
        ? { id: idOf(kind, spec), kind: kind.name, name: fullName(kind, spec), spec, sources }
        : declare(kind, spec));
    resource.declared = { spec, unknown, secrets, dependsOn, ignoreChanges, entry };
    this.noteOutOfDate(resource);
    return resource;
  }

  /** For a saved resource that the engine has matched with another URN than we had. */
  forget(resource: Resource): void {
    this.byUrn.delete(resource.urn);
  }

  /**
   * A link that several resources share also counts as declared by those whose new values are not at hand,
   * so that no other gives it up on their behalf. `isWhole`: those that are only saved are really gone.
   */
  program(isWhole: boolean): Program {
    const standsAsSaved = ({ kind, application, removal, isLeftAlone }: Resource): boolean =>
      kind.sharedBy !== undefined &&
      (application ? !application.isReady : (!isWhole || isLeftAlone === true) && removal !== "retain");
    const { all } = this;
    return new Program([
      ...all.flatMap(({ declared }) => declared?.entry ?? []),
      ...all.flatMap((it) => (it.located && standsAsSaved(it) ? declare(it.kind, it.located) : [])),
    ]);
  }

  /** Call once it has been made in the account. */
  noteRename(rename: Rename): void {
    this.ownRenames.apply(rename);
    this.run.listings.forgetAll();
    const step = new Renames();
    step.record(rename.namespace, rename.from, rename.to);
    for (const resource of this.byUrn.values()) {
      const { kind, twin } = resource;
      const located = (resource.located &&= withSourcesRenamed(kind, resource.located, step.after));
      const isHandedOver =
        twin &&
        kind.namespace === rename.namespace &&
        [rename.from, rename.to].includes(fullName(kind, twin));
      resource.twin = twin && !isHandedOver ? relocated(kind, twin, step.after) : undefined;
      if (located && (kind.linkedBy || fullName(kind, located).startsWith(rename.from)))
        resource.located = relocated(kind, located, step.after);
    }
  }

  /** Notes what the slices are about to do. What an earlier run left open stays, until a slice takes it in hand. */
  async intend(slices: readonly Slice[]): Promise<void> {
    for (const slice of slices) {
      const { urn, savedUrn = urn, isLeftAlone, declared, saved } = slice.member as Resource;
      const isOrphan = !declared && !saved;
      if (isLeftAlone || slice.refusals.length > 0 || slice.error || (isOrphan && slice.live)) continue;
      const { kind, located } = slice.member;
      const isMoved =
        located && (fullName(kind, located) !== slice.name || hasUnreadableQuery(kind, located));
      if (slice.steps.length === 0 && !(slice.changesState && (isMoved || slice.member.isUnsettled)))
        this.intents.delete(slice.member);
      else if (!isOrphan)
        this.intents.set(slice.member, intentOf(slice, await this.runMark(), [urn, savedUrn]));
    }
  }

  /** At the program's end, only what has failed, has moved without being saved, or is still to be deleted stays open. */
  closeIntents(): void {
    for (const resource of this.byUrn.values()) {
      const { kind, declared, saved, located, isChecked, isDone } = resource;
      const own = this.intents.get(resource);
      const hasMoved =
        located &&
        saved &&
        (fullName(kind, located) !== fullName(kind, saved.spec) || located.query !== saved.spec.query);
      const wasLeftOut = declared && !isChecked;
      const intent = wasLeftOut
        ? (this.openIntents.get(resource) ?? (hasMoved && own && { ...own, wanted: undefined }))
        : own;
      // What its steps changed in another resource's object is not in the state until that one has had its turn.
      const isOwing = intent && intent.affects.some((urn) => this.byUrn.get(urn)?.isLeftAlone);
      if ((isDone && !isOwing) || !intent) this.intents.delete(resource);
      else this.intents.set(resource, { ...intent, found: located && { ...intent.found, spec: located } });
    }
  }

  /** Whether it says more than the one that was saved last. */
  get hasNewJournal(): boolean {
    const { intents, removals } = this.journalContent();
    const { lastSaved } = this;
    return (
      !lastSaved ||
      intents.some((it) => !lastSaved.intents.includes(it)) ||
      !isDeepStrictEqual(removals, lastSaved.removals)
    );
  }

  nextJournal(): Journal {
    this.lastSaved = this.journalContent();
    return { ...this.lastSaved, serial: ++this.serial };
  }

  private journalContent(): Omit<Journal, "serial"> {
    const removals = this.all.flatMap(({ urn, savedUrn = urn, removal }) =>
      removal
        ? [
            [urn, removal],
            [savedUrn, removal],
          ]
        : [],
    );
    return {
      // Nothing is left of an orphan that has been removed by hand.
      intents: [...this.intents.values()].filter(({ found, wanted }) => found ?? wanted),
      removals: Object.fromEntries(removals) as Journal["removals"],
    };
  }

  private runMark(): Promise<RunMark> {
    return (this.mark ??= this.run.whoAndWhen().then(({ role, time }) => ({
      id: this.runId,
      role,
      from: time,
      until: time + this.run.settings.deadlineSeconds * 1000,
    })));
  }

  private noteOutOfDate(resource: Resource): void {
    const { saved, declared, previous } = resource;
    resource.isOutOfDate =
      saved !== undefined &&
      (Boolean(saved.drift?.length) ||
        saved.account !== this.run.account ||
        !isDeepStrictEqual(saved.spec, previous) ||
        !isDeepStrictEqual(saved.secrets ?? [], declared?.secrets ?? []));
  }

  /** Finds each object under the name that it really has, after a run that failed or was killed. */
  private async locate(saved: readonly Intent[]): Promise<void> {
    const warehouses = this.all.flatMap(({ kind, located }) =>
      located && kind.name === WAREHOUSE ? declare(kind, located) : [],
    );
    const world = this.run.world(warehousesIn(saved, warehouses));
    const intents = new Map<Member, Intent>();
    for (const intent of saved) {
      const [urn = ""] = intent.urns;
      const resource = intent.urns.map((it) => this.byUrn.get(it)).find(Boolean);
      // A resource that has left the state since is none of the stack's business, unless it never was in it.
      if (!resource && intent.savedName !== undefined) continue;
      const member = resource ?? { urn, kind: kindNamed(intent.kind) };
      this.byUrn.set(member.urn, member);
      intents.set(member, intent);
      for (const other of intent.affects.flatMap((it) => this.byUrn.get(it) ?? [])) other.isUnsettled = true;
    }
    const [former, progress] = [formerNames(this.all), new Renames()];
    const follow = async (it: Resource): Promise<void> => {
      if (it.located) it.located = await locateSaved(it.kind, it.located, former, world);
    };
    if (!former.isEmpty) await Promise.all(this.all.filter((it) => !intents.has(it)).map(follow));
    this.openIntents = await recover(intents, progress, world);
    // A name that another object has taken since means that one.
    const taken = former.isEmpty && progress.isEmpty ? [] : this.all.flatMap(heldIds);
    this.earlierRenames = [former, progress].map((renames) => renames.without(new Set(taken)));
    for (const [member, intent] of this.openIntents) {
      this.intents.set(member, intent);
      this.noteOutOfDate(member as Resource);
    }
  }
}

function otherKind(saved: string, declared: string): Refusal {
  const message = `It was deployed as a ${saved}, and an alias cannot make it a ${declared}. Remove the alias.`;
  return new Refusal({ code: "name-taken", message });
}
