// The plan for a whole stack. Each resource is planned in the account as the steps before it leave it, so the
// preview, `snowplan` and the apply need no guess about each other: all of them get their steps from `planStack`.
import { type NameMap, type ObjectId, objectId, splitId } from "../model/ids";
import { fullName, idOf, type Kind, type Live, references, type Spec } from "../model/kind";
import { type Problem, Refusal } from "../model/problems";
import { emptyPlan, type Plan, type Step } from "../model/steps";
import type { Account, World } from "../model/world";
import { Conflicts, type Footprint } from "./conflicts";
import {
  assumedPrevious,
  desiredSpec,
  heldIds,
  ignoredKeys,
  isStale,
  type Member,
  relocated,
  type Slice,
} from "./member";
import type { Position } from "./order";
import { Projection, type View } from "./projection";
import { asideName, containerOf } from "./renames";
import { type Draft, draftCreate, draftDelete, draftUpdate, moveSteps } from "./resource-plan";

export interface PlanContext extends Pick<World, "program" | "connectionWarehouse" | "now"> {
  snapshot: Account;
  kinds: readonly Kind[];
  /** Every resource of the stack, also those that are not planned now. */
  members: readonly Member[];
  /** What a name from before the snapshot had become by then. */
  renamed: NameMap;
  /** Objects that the same run has dropped, and that the snapshot may still list. */
  alreadyRemoved?: ReadonlySet<ObjectId>;
  /** Compare every resource with its live object, and not only the stale ones. */
  readsAll: boolean;
  adoptsAll: boolean;
  /** Besides the resource's own `allowDataLoss`. */
  allowsDataLoss(member: Member): boolean;
}

const MAY_LOSE = {
  change: "If that is meant, set allowDataLoss: true on the resource.",
  delete:
    "If that is meant, first deploy the resource with allowDataLoss: true. To keep the object, use Pulumi's " +
    "retainOnDelete. To tear down a throwaway stack, run `snowplan destroy --allow-data-loss`.",
};

export function mayLoseData(member: Member, context: Pick<PlanContext, "allowsDataLoss">): boolean {
  const spec = member.declared ? desiredSpec(member) : member.previous;
  return spec?.allowDataLoss === true || context.allowsDataLoss(member);
}

export function dataLossRefusals({ action, hazards }: Pick<Plan, "action" | "hazards">): Problem[] {
  const remedy = MAY_LOSE[action === "delete" ? "delete" : "change"];
  return hazards
    .filter(({ type }) => type === "loses-data")
    .map(({ message }) => ({ code: "data-loss", message: `${message} ${remedy}` }));
}

interface Attempt {
  draft: Draft & { error?: unknown };
  view?: View;
}

class StackPlanner {
  private readonly projection: Projection;
  private readonly conflicts = new Conflicts();
  private readonly byUrn: Map<string, Member>;
  /** By the object's id in the snapshot. */
  private readonly holders = new Map<ObjectId, Member>();
  /** Those whose turn has come, each with whether it has statements. */
  private readonly passed = new Map<Member, boolean>();
  private removed?: { version: number; ids: Set<ObjectId> };

  constructor(private readonly context: PlanContext) {
    this.projection = new Projection(context.snapshot, context.kinds);
    this.byUrn = new Map(context.members.map((member) => [member.urn, member]));
    for (const member of context.members)
      for (const id of heldIds(member)) if (!this.holders.get(id)?.declared) this.holders.set(id, member);
  }

  /** For steps that were planned earlier and have not run yet. */
  async assume({ member, steps }: Slice): Promise<void> {
    const { footprint } = await this.record(member, steps, []);
    if (steps.length > 0) this.conflicts.add(member, footprint);
    this.passed.set(member, steps.length > 0);
  }

  /** Members of one depth are tried at once, so that their reads overlap, and then taken in order. */
  async planLevel(level: readonly Position[]): Promise<Slice[]> {
    const { version } = this.projection;
    const attempts = await Promise.all(level.map(({ member }) => this.attempt(member)));
    const slices: Slice[] = [];
    for (const [index, position] of level.entries()) {
      const { member } = position;
      const clearing = await this.clearName(member);
      const isCurrent = this.projection.version === version;
      const attempt = isCurrent ? (attempts[index] as Attempt) : await this.attempt(member);
      slices.push(await this.accept(position, attempt, clearing));
    }
    return slices;
  }

  private world({ account }: View): World {
    const { program, connectionWarehouse, now, renamed } = this.context;
    return {
      account,
      program,
      declarationOf: (id) => this.holderOf(id)?.declared?.entry ?? program.get(id),
      isRemoved: (id) => this.context.alreadyRemoved?.has(id) === true || this.removedIds().has(id),
      renamed: (namespace, name) => this.projection.renames.after(namespace, renamed(namespace, name)),
      connectionWarehouse,
      now,
    };
  }

  /** Of an object that has a name, as opposed to a link. */
  private holderOf(id: ObjectId): Member | undefined {
    const isLink = this.context.kinds.some((kind) => kind.linkedBy && id.startsWith(`${kind.namespace}:`));
    return isLink ? undefined : this.holders.get(this.projection.originalId(id));
  }

  private locate({ kind, located }: Member): Spec | undefined {
    return located && relocated(kind, located, this.projection.renames.after);
  }

  /** Undefined once its first object has handed over to it. */
  private twinOf({ kind, located, twin }: Member): Spec | undefined {
    const { renames } = this.projection;
    const isHandedOver = [located, twin].some((it) => it && renames.has(idOf(kind, it)));
    return twin && !isHandedOver ? relocated(kind, twin, renames.after) : undefined;
  }

  /** Also the links that stay in the stack but have let go of their objects. */
  private removedIds(): Set<ObjectId> {
    const { version } = this.projection;
    if (this.removed?.version === version) return this.removed.ids;
    const ids = this.context.members
      .filter(
        ({ kind, declared, saved, isLeftAlone }) => saved && !isLeftAlone && (!declared || kind.linkedBy),
      )
      .map((member) => idOf(member.kind, this.locate(member) ?? {}))
      .filter((id) => !this.context.program.get(id));
    this.removed = { version, ids: new Set(ids) };
    return this.removed.ids;
  }

  /** An earlier step changes its object, or takes away with a rename what the program still names. */
  private isDisturbed({ kind, located }: Member): boolean {
    if (!located || this.projection.version === 0) return false;
    const { program } = this.context;
    const { after } = this.projection.renames;
    const name = fullName(kind, located);
    if (!kind.linkedBy && this.projection.authorOf(objectId(kind.namespace, name))) return true;
    const ifReused: NameMap = (namespace, old) => {
      const [declaredAs, declaredName] = (!kind.linkedBy && containerOf(old)) || [namespace, old];
      return program.get(objectId(declaredAs, declaredName)) ? after(namespace, old) : old;
    };
    const isLost = (id: ObjectId): boolean =>
      program.get(id) !== undefined && after(...splitId(id)) !== splitId(id)[1];
    return (
      fullName(kind, relocated(kind, located, ifReused)) !== name || references(kind, located).some(isLost)
    );
  }

  private async attempt(member: Member): Promise<Attempt> {
    const isExamined =
      this.context.readsAll || member.isUnsettled || isStale(member) || this.isDisturbed(member);
    if (!isExamined || member.isLeftAlone) return { draft: { action: "none" } };
    const view = this.projection.view();
    const action = !member.declared ? "delete" : member.previous ? "update" : "create";
    try {
      return { view, draft: await this.draft(member, this.world(view)) };
    } catch (error) {
      return {
        view,
        draft: error instanceof Refusal ? { action, refusals: [error.problem] } : { action, error },
      };
    }
  }

  private async draft(member: Member, world: World): Promise<Draft> {
    const { kind, declared, saved } = member;
    const [previous, twin] = [assumedPrevious(member), this.twinOf(member)];
    const located = this.locate(member);
    if (!declared) return saved ? this.draftRemoval(member, world) : this.draftOrphan(member, world);
    const desired = { ...desiredSpec(member), ...(this.context.adoptsAll && { adopt: true }) };
    if (!previous || !located) {
      const lacksValue = declared.unknown.some((key) => kind.properties[key]?.required);
      return declared.entry && !lacksValue ? draftCreate(kind, desired, world) : { action: "create" };
    }
    const twinName = twin && fullName(kind, twin);
    const holding = { previous, located, twin: twinName, ignored: ignoredKeys(member) };
    // A rename that was left half done is taken back: the new object now hands over to the old one.
    if (twin && fullName(kind, located) === fullName(kind, desired)) {
      const reversed = { previous: twin, located: twin, twin: fullName(kind, located) };
      return draftUpdate(kind, { ...holding, ...reversed }, desired, world);
    }
    return draftUpdate(kind, holding, desired, world);
  }

  /** With the copy that a killed run made to take its object's place. */
  private async draftRemoval(member: Member, world: World): Promise<Draft> {
    const { kind } = member;
    const twin = kind.remake && this.twinOf(member);
    const draft = await draftDelete(kind, this.locate(member) ?? {}, world);
    if (!twin) return draft;
    const { steps = [] } = await draftDelete(kind, twin, world);
    return { ...draft, steps: [...steps, ...(draft.steps ?? [])] };
  }

  /** A killed run made it, and no resource has it. It is not dropped unasked, but what that run suspended is resumed. */
  private async draftOrphan(member: Member, world: World): Promise<Draft> {
    const { kind } = member;
    const located = this.locate(member);
    const dropOf = async (spec: Spec | undefined, at: World): Promise<{ live?: Live; sql: string }> => {
      const { live, steps = [] }: Partial<Draft> = spec ? await draftDelete(kind, spec, at) : {};
      return { live, sql: steps.map(({ sql }) => `${sql};`).join(" ") };
    };
    const { live, sql } = await dropOf(located, world);
    const isMoved = located && fullName(kind, located) !== fullName(kind, member.located ?? {});
    const now =
      isMoved &&
      (await dropOf(member.located, {
        ...world,
        account: this.context.snapshot,
        declarationOf: () => undefined,
      }));
    const message =
      `A run that did not finish made ${kind.name} ${live?.name}, which the program no longer declares. ` +
      `Declare it again, or remove it by hand${now ? `. After this plan has run: ${sql} Until then: ${now.sql}` : `: ${sql}`}`;
    const steps = (await kind.finishDrop?.(located ?? member.attempted ?? {}, world)) ?? [];
    return { action: steps.length > 0 ? "update" : "none", live, steps, warnings: live ? [message] : [] };
  }

  /**
   * The renames of later members that stand between this one and its name. The order avoids that
   * unless the renames form a cycle, as in a swap, so this member then steps aside first.
   */
  private async clearName(member: Member): Promise<Cleared> {
    const cleared: Cleared = { steps: [], traces: [] };
    if (member.isLeftAlone || !member.declared) return cleared;
    const { kind } = member;
    const target = member.declared.entry?.name;
    // A move that an earlier run left half done is finished first, so that the resource has one object again.
    const finishMove = async (mover: Member): Promise<void> => {
      const twin = mover.kind.remake && this.twinOf(mover);
      if (twin) await this.move(member, mover, fullName(mover.kind, twin), cleared);
    };
    const names = [this.locate(member), this.twinOf(member)].map((spec) => spec && fullName(kind, spec));
    if (target !== undefined && !names.includes(target)) await finishMove(member);
    const moves: [Member, string][] = [];
    for (let name = target; name !== undefined;) {
      const id = objectId(kind.namespace, name);
      const holder = this.holderOf(id);
      const isInTheWay =
        holder === member ? moves.length > 0 : holder && !holder.isLeftAlone && !this.passed.has(holder);
      if (!holder?.declared || !isInTheWay || moves.some(([other]) => other === holder)) break;
      await finishMove(holder);
      const next = holder === member ? asideName(name) : holder.declared.entry?.name;
      if (this.holderOf(id) !== holder || !next || next === name) break;
      moves.push([holder, (name = next)]);
    }
    for (const [mover, name] of moves.reverse()) await this.move(member, mover, name, cleared);
    return cleared;
  }

  /** Adds to `member`'s steps those that give `mover`'s object another name, and change nothing else. */
  private async move(member: Member, mover: Member, name: string, cleared: Cleared): Promise<void> {
    const { kind } = mover;
    const view = this.projection.view();
    const twin = this.twinOf(mover);
    const holding = { located: this.locate(mover) ?? {}, twin: twin && fullName(kind, twin) };
    // The mover's own turn reports why it cannot have its name.
    const moved = await moveSteps(kind, holding, name, this.world(view)).catch(() => []);
    const about = objectId(kind.namespace, name);
    const steps = moved.map((step): Step => ({
      ...step,
      about: step.about ?? about,
      achieves: step.achieves === "definition" ? "move" : undefined,
    }));
    cleared.steps.push(...steps);
    cleared.traces.push({ ...(await this.record(member, steps, view.lookedAt)), view });
  }

  /** Lays the steps' effects over the snapshot, and tells what they meet. */
  private async record(member: Member, steps: readonly Step[], lookedAt: Iterable<ObjectId>): Promise<Trace> {
    const { kind, located, declared } = member;
    const own = located ? idOf(kind, located) : declared?.entry?.id;
    const text = steps
      .map(({ sql, session }) => `${sql} ${session?.warehouse} ${session?.schema}`)
      .join("\n");
    const footprint: Footprint = {
      changes: own ? [own] : [],
      suspends: [],
      lookedAt,
      effectsOn: [],
      freedNames: [],
      text,
    };
    for (const { about, hold, effects = [] } of steps) {
      for (const effect of effects) {
        footprint.effectsOn.push(...(await this.projection.apply(effect, member.urn)));
        if ("rename" in effect) footprint.freedNames.push(effect.rename.from);
      }
      if (hold) footprint.suspends.push(this.projection.originalId(hold.key));
      else if (about) footprint.changes.push(this.projection.originalId(about));
    }
    footprint.changes.push(...footprint.effectsOn);
    const affects = [...footprint.changes, ...footprint.suspends].flatMap((id) => this.holders.get(id) ?? []);
    return { footprint, affects };
  }

  private async accept(position: Position, { draft, view }: Attempt, cleared: Cleared): Promise<Slice> {
    const { member, needs, prefersAfter } = position;
    const { kind, declared, saved, isLeftAlone } = member;
    const plan = { ...emptyPlan(draft.action), ...draft, steps: [...cleared.steps, ...(draft.steps ?? [])] };
    plan.hazards = [...plan.hazards, ...plan.steps.flatMap((step) => step.hazards ?? [])];
    plan.refusals = [
      ...plan.refusals,
      ...(mayLoseData(member, this.context) ? [] : dataLossRefusals(plan)),
      ...(declared && !isLeftAlone ? leftOutRefusals(needs) : []),
    ];
    const name = declared
      ? fullName(kind, desiredSpec(member))
      : fullName(kind, this.locate(member) ?? member.attempted ?? {});
    const traces = [
      ...cleared.traces,
      { ...(await this.record(member, draft.steps ?? [], view?.lookedAt ?? [])), view },
    ];
    const hasSteps = plan.steps.length > 0;
    const earlier = [
      ...traces.flatMap((it) => [...(it.view?.reliesOn ?? [])].flatMap((urn) => this.byUrn.get(urn) ?? [])),
      ...(hasSteps ? traces.flatMap(({ footprint }) => this.conflicts.add(member, footprint)) : []),
      ...prefersAfter.filter((other) => this.passed.get(other)),
    ];
    this.passed.set(member, hasSteps);
    const others = (members: Member[]): Member[] => [...new Set(members)].filter((it) => it !== member);
    const hasWork = hasSteps || plan.refusals.length > 0 || draft.error !== undefined;
    return {
      ...plan,
      member,
      name,
      changesState: !isLeftAlone && (declared ? hasWork || isStale(member) : saved !== undefined),
      needs,
      follows: others(earlier),
      affects: others(traces.flatMap(({ affects }) => affects)),
    };
  }
}

interface Trace {
  footprint: Footprint;
  affects: Member[];
  view?: View;
}

interface Cleared {
  steps: Step[];
  traces: Trace[];
}

function leftOutRefusals(needs: readonly Member[]): Problem[] {
  return needs
    .filter(({ isLeftAlone, saved }) => isLeftAlone && !saved)
    .map(({ kind, declared }) => ({
      code: "left-out",
      message: `It needs ${kind.name} ${declared?.entry?.name}, which is new and is left out. Select that one too.`,
    }));
}

/** Plans the members in `order`, after the slices in `before`, which have not run yet. It changes nothing. */
export async function planStack(
  context: PlanContext,
  order: readonly Position[],
  before: readonly Slice[] = [],
): Promise<Slice[]> {
  const planner = new StackPlanner(context);
  for (const slice of before) await planner.assume(slice);
  const slices: Slice[] = [];
  for (let start = 0, end = 1; start < order.length; end++) {
    if (order[end]?.depth === order[start]?.depth) continue;
    slices.push(...(await planner.planLevel(order.slice(start, end))));
    start = end;
  }
  return slices;
}
