// The plan of one run, from the gate's first call to the engine's last. It is made for the whole stack before
// any statement, and again only for a resource about which the engine turns out to know better.
import type { ObjectId } from "../model/ids";
import { declaredIn, fullName, type Spec } from "../model/kind";
import { Program } from "../model/program";
import { isRefused, type Member, type Slice } from "../plan/member";
import { changeOrder, type Position, removalOrder } from "../plan/order";
import { type PlanContext, planStack } from "../plan/planner";
import type { Obstacles, Planner, PlanReply, Turn } from "./protocol";
import type { Reporter } from "./reporter";
import { Review } from "./review";
import { type Resource, Roster } from "./roster";
import { ObstacleFinder } from "./obstacles";
import { Script, statementsOf } from "./script";
import type { Run } from "./run";
import { keyOf, type State } from "./state";
import { Turns } from "./turns";

/** What `snowplan plan` knows, and a program does not. With these, nothing stops at a refusal. */
export interface ReportOptions {
  isSelected(resource: Resource): boolean;
  allowsDataLoss(resource: Resource): boolean;
}

export class Deployment implements Planner {
  readonly roster: Roster;
  readonly review: Review;
  readonly script: Script;
  readonly obstacles = new ObstacleFinder();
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
  private areRemovalsPlanned = false;
  /** Counts up, so that a slice can tell whether one that it relies on was revised after it was planned. */
  private clock = 0;
  private readonly plannedAt = new WeakMap<Slice, number>();
  private readonly revisedAt = new Map<Member, number>();

  constructor(
    readonly run: Run,
    reporter: Reporter,
    readonly reportOptions?: ReportOptions,
  ) {
    this.roster = new Roster(run);
    this.script = new Script(reporter, () => this.allSlices);
    this.review = new Review(run.switches);
  }

  async open({ saved, isPreview }: { saved: Record<string, Spec>; isPreview: boolean }): Promise<void> {
    this.isPreview = isPreview;
    await this.roster.load(saved, (state) => {
      const key = keyOf(state.kind, state.spec);
      return this.refreshed.has(key) ? this.refreshed.get(key) : state;
    });
    this.script.learnSecrets(this.roster.all);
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
    this.script.learnSecrets(roster.all);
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
    this.script.doubtAboutDeletes = isWhole ? undefined : "unless declared later";
    await this.planRemovals();
    const isAtStake = (resource: Resource): boolean =>
      resource.declared
        ? this.held.has(resource)
        : resource.saved !== undefined && !this.script.conditionOf(resource);
    const isDeferred = this.reportOptions !== undefined || this.run.switches.DEFER_REFUSALS;
    const slices = isDeferred ? [] : this.allSlices.filter(({ member }) => isAtStake(member as Resource));
    return this.obstacles.find(slices, this.held, this.program);
  }

  async finish(): Promise<void> {
    const declared = this.roster.all.filter((it) => it.declared);
    const leftOut = declared.filter((it) => this.noteIfLeftOut(it));
    await this.planRemovals();
    this.isFinished = true;
    if (this.reportOptions) return;
    if (leftOut.length > 0) this.script.doubtAboutDeletes ??= "if the run selects it";
    if (this.isPreview) return this.script.show();
    await this.roster.intend(this.removed().flatMap((it) => this.slices.get(it) ?? []));
    this.roster.closeIntents();
    await this.script.takeBack(leftOut);
    // A program also runs for `refresh --run-program` and `destroy --run-program`, which check nothing.
    if (leftOut.length > 0 && leftOut.length === declared.length) return;
    await this.script.show();
    for (const slice of this.allSlices)
      if (!slice.member.declared && !slice.member.saved) await this.runOwnerless?.(slice);
  }

  /** The resource's slice, planned again if a step that it counted on has not run, or has changed. */
  async sliceOf(resource: Resource): Promise<Slice> {
    const slice = this.slices.get(resource);
    if (slice && this.obstacles.alone.has(resource)) return slice;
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
    if (statementsOf(slice) !== statementsOf(revised)) this.revise(resource);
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

  get declared(): Program {
    return this.program;
  }

  /** In an order in which they can run, also those that change nothing. */
  get allSlices(): Slice[] {
    const slices = [...this.slices.values()];
    return [
      ...slices.filter(({ member }) => member.declared),
      ...slices.filter(({ member }) => !member.declared),
    ];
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

  /** Planned, and not run yet. */
  private pending(): Slice[] {
    return [...this.slices].flatMap(([it, slice]) =>
      it.declared && !it.isDone && slice.steps.length > 0 ? slice : [],
    );
  }

  private async planRemovals(): Promise<void> {
    if (this.areRemovalsPlanned) return;
    this.areRemovalsPlanned = true;
    const removed = this.removed();
    for (const resource of removed) this.select(resource);
    for (const resource of this.slices.keys()) if (!resource.declared) this.slices.delete(resource);
    for (const resource of removed) if (this.obstacles.tried.has(resource)) resource.isLeftAlone = true;
    if (removed.length === 0) return;
    await this.planInOrder(removalOrder(removed), this.roster.program(true), () => this.pending());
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
      slice.refusals = this.review.refusals(slice, (step) => this.script.maskerOf(slice).sql(step));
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
