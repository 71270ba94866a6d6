// The plan of one run, from the gate's first call to the engine's last. It is made for the whole stack before
// any statement, and again only for a resource about which the engine turns out to know better.
import { isDeepStrictEqual } from "node:util";
import type { ObjectId } from "../model/ids";
import { declare } from "../model/inputs";
import { declaredIn, fullName, idOf, type Spec } from "../model/kind";
import { describeProblem } from "../model/problems";
import { Program } from "../model/program";
import type { Member, Slice } from "../plan/member";
import { changeOrder, namedBy, type Position, removalOrder } from "../plan/order";
import { type PlanContext, planStack } from "../plan/planner";
import type { Obstacles, Planner, PlanReply, Turn } from "./protocol";
import type { PlanRecord, Reporter } from "./reporter";
import { Review } from "./review";
import { type Resource, Roster } from "./roster";
import type { Run } from "./run";
import { distinctiveSecrets, SliceMasker } from "./secrets";
import { keyOf, type State } from "./state";
import { Turns } from "./turns";

const WHOLE_PLAN = "The plan, in order";
const MORE_STEPS = "More steps, for what was not known before";

/** What `snowplan plan` knows, and a program does not. With these, nothing stops at a refusal. */
export interface ReportOptions {
  isSelected(resource: Resource): boolean;
  allowsDataLoss(resource: Resource): boolean;
}

export function isRefused({ refusals, error }: Slice): boolean {
  return refusals.length > 0 || error !== undefined;
}

export class Deployment implements Planner {
  readonly roster: Roster;
  readonly review: Review;
  readonly turns = new Turns();
  /** What a refresh found, by `keyOf` the state before it. Undefined for an object that is gone. */
  readonly refreshed = new Map<string, State | undefined>();
  /** The objects that this run has dropped. */
  readonly dropped = new Set<ObjectId>();
  isPreview = false;
  isFinished = false;
  /** Runs the steps that belong to no resource. */
  runOwnerless?: (slice: Slice) => Promise<void>;
  /** In the plan's order, but for the removals, which come last. */
  private readonly slices = new Map<Resource, Slice>();
  private held = new Set<Member>();
  private program = new Program();
  private stackSecrets: string[] = [];
  private isWhole = false;
  private areRemovalsPlanned = false;
  private readonly tried = new Set<Member>();
  private readonly alone = new Set<Member>();
  /** Counts up, so that a slice can tell whether one that it relies on was revised after it was planned. */
  private clock = 0;
  private readonly plannedAt = new WeakMap<Slice, number>();
  private readonly revisedAt = new Map<Member, number>();
  private readonly shown = new Map<Member, string>();

  constructor(
    readonly run: Run,
    private readonly reporter: Reporter,
    readonly reportOptions?: ReportOptions,
  ) {
    this.roster = new Roster(run);
    this.review = new Review(run.switches);
  }

  async open({ saved, isPreview }: { saved: Record<string, Spec>; isPreview: boolean }): Promise<void> {
    this.isPreview = isPreview;
    await this.roster.load(saved, (state) => {
      const key = keyOf(state.kind, state.spec);
      return this.refreshed.has(key) ? this.refreshed.get(key) : state;
    });
    this.stackSecrets = distinctiveSecrets(this.roster.all);
    this.readAhead();
    if (this.context().readsAll) void this.warmUp();
  }

  async plan({ applications, held, answered }: Parameters<Planner["plan"]>[0]): Promise<PlanReply> {
    const { roster } = this;
    for (const application of applications) await roster.declare(application);
    for (const resource of answered.flatMap((urn) => roster.get(urn) ?? [])) this.noteIfLeftOut(resource);
    this.held = new Set(held.flatMap((urn) => roster.get(urn) ?? []));
    for (const resource of roster.all)
      if (this.held.has(resource) || !resource.isChecked) this.select(resource);
    this.program = roster.program(false);
    this.stackSecrets = distinctiveSecrets(roster.all);
    this.readAhead();

    const due = new Map<Member, Position>();
    for (const position of changeOrder(
      roster.all.filter(({ declared }) => declared),
      this.program,
    )) {
      const resource = position.member as Resource;
      resource.position = position;
      const isFree = position.needs.every((other) => due.has(other) || !this.held.has(other));
      if (this.held.has(resource) && resource.application?.isReady && isFree) due.set(resource, position);
    }
    for (const resource of this.held) this.slices.delete(resource as Resource);
    const slices = await this.planInOrder([...due.values()], this.program, () => this.pending());
    this.areRemovalsPlanned = false;
    if (!this.isPreview) await roster.intend(slices);
    return {
      turns: this.turnsOf(slices),
      hasRemovals: this.removed().length > 0,
      hasNewJournal: !this.isPreview && roster.hasNewJournal,
    };
  }

  async findObstacles({ isWhole, held }: Parameters<Planner["findObstacles"]>[0]): Promise<Obstacles> {
    this.held = new Set(held.flatMap((urn) => this.roster.get(urn) ?? []));
    this.isWhole = isWhole;
    await this.planRemovals();
    const obstacles: Obstacles = {
      refused: [],
      deletes: [],
      needsProbe: false,
    };
    if (this.reportOptions || this.run.switches.DEFER_REFUSALS) return obstacles;
    const blocked: Resource[] = [];
    for (const [resource, slice] of this.slices) {
      const { urn, declared, saved, kind, application } = resource;
      if (
        !isRefused(slice) ||
        this.tried.has(resource) ||
        (declared ? !this.held.has(resource) : !saved || this.conditionOf(resource))
      )
        continue;
      const isFree = this.standsOn(resource).every((other) => !this.held.has(other));
      // A transform may yet give it what it lacks, so it is not tried without its dependencies.
      if (!isFree && application?.isTransformed) continue;
      if (!isFree && saved) {
        blocked.push(resource);
        continue;
      }
      this.tried.add(resource);
      if (!isFree) this.alone.add(resource);
      if (declared) obstacles.refused.push({ urn, isAlone: !isFree });
      else
        obstacles.deletes.unshift({
          urn,
          protect: kind.holdsData?.(saved?.spec ?? {}) === true && saved?.spec.allowDataLoss !== true,
        });
    }
    obstacles.needsProbe = blocked.length > 0 && obstacles.refused.length + obstacles.deletes.length === 0;
    if (obstacles.needsProbe) for (const resource of blocked) this.tried.add(resource);
    for (const { urn } of obstacles.refused) this.held.delete(this.roster.get(urn) as Resource);
    return obstacles;
  }

  async finish(): Promise<void> {
    const declared = this.roster.all.filter(({ application }) => application);
    const leftOut = declared.filter((it) => this.slices.get(it)?.steps.length && this.noteIfLeftOut(it));
    await this.planRemovals();
    this.isFinished = true;
    if (this.reportOptions) return;
    if (this.isPreview) return this.show();
    await this.roster.intend(this.removed().flatMap((it) => this.slices.get(it) ?? []));
    this.roster.closeIntents();
    const wasShown = leftOut
      .filter((it) => this.shown.has(it))
      .map((it) => `${it.kind.name} ${it.declared?.entry?.name}`);
    if (wasShown.length > 0)
      await this.reporter.note("info", `Left out by --target or --exclude: ${wasShown.join(", ")}`);
    const ownerless = [...this.slices].filter(([{ declared: it, saved }]) => !it && !saved);
    // A program also runs for `refresh --run-program` and `destroy --run-program`, which check nothing.
    if (declared.length > 0 && !declared.some(({ isChecked }) => isChecked)) return;
    await this.show();
    for (const [, slice] of ownerless) await this.runOwnerless?.(slice);
  }

  /** The resource's slice, planned again if a step that it counted on has not run, or has changed. */
  async sliceOf(resource: Resource): Promise<Slice> {
    const slice = this.slices.get(resource);
    if (slice && this.alone.has(resource)) return slice;
    const hasNotRun = (other: Member): boolean =>
      !(this.isPreview ? (other as Resource).isChecked : (other as Resource).isDone);
    const isRevised = (other: Member): boolean =>
      (this.revisedAt.get(other) ?? 0) > (this.plannedAt.get(slice as Slice) ?? 0);
    const missing = slice?.follows.filter(hasNotRun) ?? [];
    const isLeftOut = resource.isLeftAlone && !this.reportOptions;
    if (
      slice &&
      !isLeftOut &&
      missing.length === 0 &&
      ![...slice.needs, ...slice.follows].some(isRevised) &&
      !isRevised(resource)
    )
      return slice;
    for (const other of missing) if (other.declared) this.noteIfLeftOut(other as Resource);
    if (isLeftOut) resource.isLeftAlone = false;
    const position = resource.position ?? { member: resource, depth: 0, needs: [], prefersAfter: [] };
    const before = (): Slice[] =>
      this.isPreview
        ? this.pending().filter((it) => it.member !== resource && (it.member as Resource).isChecked)
        : [];
    const [revised] = (await this.planInOrder(
      [position],
      resource.declared ? this.program : this.roster.program(true),
      before,
    )) as [Slice];
    // Nothing is left to wait for: it was planned in the account as it is.
    revised.follows = [];
    if (!isDeepStrictEqual(statementsOf(slice), statementsOf(revised))) this.revise(resource);
    this.plannedAt.set(revised, ++this.clock);
    return revised;
  }

  /** Its slice, and those that rely on it, no longer hold. */
  revise(resource: Resource): void {
    this.revisedAt.set(resource, ++this.clock);
    if (resource.declared) this.areRemovalsPlanned = false;
  }

  /** For a delete that no plan foresaw, as in `pulumi destroy`, which does not run the program. */
  async planDelete(resource: Resource, sparesDeclared: boolean): Promise<Slice> {
    const context = this.context(sparesDeclared ? this.program : new Program(), [resource]);
    const order = [{ member: resource, depth: 0, needs: [], prefersAfter: [] }];
    const [slice] = await planStack({ ...context, alreadyRemoved: this.dropped }, order);
    return this.reviewed(slice as Slice);
  }

  context(program = this.program, members: readonly Member[] = this.roster.all): PlanContext {
    const allowsDataLoss = (member: Member): boolean =>
      this.run.switches.ALLOW_DATA_LOSS ||
      (this.reportOptions ?? this.review).allowsDataLoss(member as Resource);
    return this.run.planContext({
      members,
      program,
      renamed: this.roster.renamed,
      allowsDataLoss,
      ...(this.reportOptions && { readsAll: true }),
    });
  }

  maskerOf(slice: Slice): SliceMasker {
    return new SliceMasker(slice, this.stackSecrets);
  }

  /** Why the slice cannot run, with secrets masked. */
  refusalsOf(slice: Slice): string[] {
    const masker = this.maskerOf(slice);
    return slice.error ? [masker.error(slice.error)] : masker.plan().refusals.map(describeProblem);
  }

  /** Those that a stand-in under this URN fails for or, without a URN, the probe. */
  triedRefusals(urn?: string): string[] {
    return [...this.slices]
      .filter(
        ([resource]) =>
          this.tried.has(resource) &&
          (urn ? resource.urn === urn : !resource.declared || this.held.has(resource)),
      )
      .flatMap(([{ kind }, slice]) =>
        this.refusalsOf(slice).map((text) => `${kind.name} ${slice.name}: ${text}`),
      );
  }

  get declared(): Program {
    return this.program;
  }

  /** Also those that change nothing. */
  get allSlices(): Slice[] {
    return [...this.slices.values()];
  }

  /** All that changes, in an order in which it can run. */
  script(): Slice[] {
    const slices = [...this.slices.values()].filter(
      (it) => it.changesState || it.steps.length + it.warnings.length > 0,
    );
    return [
      ...slices.filter(({ member }) => member.declared),
      ...slices.filter(({ member }) => !member.declared),
    ];
  }

  recordOf(slice: Slice): PlanRecord {
    const { member, name, needs, follows } = slice;
    const { urn, kind, declared } = member;
    const after = [...new Set([...needs, ...follows])].map((other) => other.urn);
    const condition = this.conditionOf(member as Resource);
    return {
      ...this.maskerOf(slice).plan(),
      urn,
      kind: kind.name,
      name,
      unknown: declared?.unknown ?? [],
      after,
      condition,
    };
  }

  /** Before the run's first statement the whole script is shown, and after that what is new. */
  async showBefore(slice: Slice): Promise<void> {
    if (this.shown.get(slice.member) !== statementsOf(slice).join()) await this.show();
  }

  /** Shows what has not been shown yet. */
  async show(slices = this.script(), heading = this.shown.size > 0 ? MORE_STEPS : WHOLE_PLAN): Promise<void> {
    const fresh = slices.filter((slice) => {
      const text = statementsOf(slice).join();
      const isFresh = this.shown.get(slice.member) !== text;
      this.shown.set(slice.member, text);
      return isFresh;
    });
    const records = fresh
      .filter((it) => it.changesState || it.steps.length > 0)
      .map((it) => this.recordOf(it));
    if (records.length > 0) await this.reporter.script(records, heading);
    for (const slice of fresh)
      for (const warning of slice.warnings)
        await this.reporter.note("warning", this.maskerOf(slice).text(warning));
  }

  private readAhead(): void {
    const objects = this.roster.all.flatMap(({ kind, declared, located }) => {
      const name = declared?.entry?.name ?? (located && fullName(kind, located));
      return name ? { kind, name } : [];
    });
    this.run.readAhead(objects, this.context().readsAll);
  }

  /** Asks for what no listing shows while the program is still loading. A failure is left to the plan, which asks again. */
  private async warmUp(): Promise<void> {
    const world = this.run.world();
    await Promise.allSettled(
      this.roster.all.map(
        async ({ kind, located }) => located && kind.observe(located, world, declaredIn(located)),
      ),
    );
  }

  private select(resource: Resource): void {
    const isSelected = this.reportOptions?.isSelected(resource) ?? !this.review.leavesOut(resource);
    const isRetained = !resource.declared && resource.removal === "retain";
    if (!isSelected || isRetained || this.held.has(resource))
      resource.isLeftAlone = !isSelected || isRetained;
  }

  /** The engine has let it through without a check, which only a --target or --exclude does. */
  private noteIfLeftOut(resource: Resource): boolean {
    if (resource.isChecked || this.reportOptions) return false;
    resource.isLeftAlone = true;
    if (this.slices.get(resource)?.steps.length) this.revise(resource);
    this.slices.delete(resource);
    return true;
  }

  private removed(): Resource[] {
    return this.roster.all.filter(({ declared, isDone }) => !declared && !isDone);
  }

  private conditionOf({ declared, saved, removal }: Resource): string | undefined {
    if (declared || !saved) return undefined;
    if (!this.isWhole) return "unless declared later";
    return removal === "unsure" ? "unless Pulumi retains it" : undefined;
  }

  /** Planned, and not run yet. */
  private pending(): Slice[] {
    return [...this.slices].flatMap(([it, slice]) =>
      it.declared && !it.isDone && slice.steps.length > 0 ? slice : [],
    );
  }

  /** What the engine wants registered before it: its dependencies, now and as last deployed. */
  private standsOn({ kind, declared, position, located }: Resource): Member[] {
    if (declared) return [...(position?.needs ?? []), ...(position?.prefersAfter ?? [])];
    const ids = new Set(namedBy(kind, declare(kind, located ?? {}), this.program));
    return this.roster.all.filter((other) => other.located && ids.has(idOf(other.kind, other.located)));
  }

  private async planRemovals(): Promise<void> {
    if (this.areRemovalsPlanned) return;
    this.areRemovalsPlanned = true;
    const removed = this.removed();
    for (const resource of removed) this.select(resource);
    for (const resource of this.slices.keys()) if (!resource.declared) this.slices.delete(resource);
    for (const resource of removed) if (this.tried.has(resource)) resource.isLeftAlone = true;
    if (removed.length === 0) return;
    const order = removalOrder(removed).map((position) => ({ ...position, needs: [], prefersAfter: [] }));
    await this.planInOrder(order, this.roster.program(true), () => this.pending());
  }

  private async planInOrder(
    order: readonly Position[],
    program: Program,
    before: () => Slice[],
  ): Promise<Slice[]> {
    const planned = await this.turns.alone(() => planStack(this.context(program), order, before()));
    this.clock++;
    return planned.map((slice) => {
      this.slices.set(slice.member as Resource, this.reviewed(slice));
      this.plannedAt.set(slice, this.clock);
      return slice;
    });
  }

  private reviewed(slice: Slice): Slice {
    if (slice.refusals.length === 0)
      slice.refusals = this.review.refusals(slice, (step) => this.maskerOf(slice).sql(step));
    return slice;
  }

  private turnsOf(slices: readonly Slice[]): Turn[] {
    const loud = new Set<Member>();
    const urns = (members: Member[]): string[] => members.map(({ urn }) => urn);
    return slices.map((slice) => {
      const { member, steps, needs, follows } = slice;
      if (steps.length > 0 || isRefused(slice) || [...needs, ...follows].some((it) => loud.has(it)))
        loud.add(member);
      return { urn: member.urn, needs: urns(needs), follows: urns(follows), isQuiet: !loud.has(member) };
    });
  }
}

function statementsOf(slice: Slice | undefined): string[] {
  return slice?.steps.map(({ sql }) => sql) ?? [];
}
