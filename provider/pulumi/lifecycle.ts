// Check, diff, create, read, update and delete, written once for every kind.
import { isDeepStrictEqual } from "node:util";
import { HEALTH, driftOf, inputsDiffer } from "../model/compare";
import { objectId } from "../model/ids";
import { declare } from "../model/inputs";
import { fullName, type Kind, named, type Spec } from "../model/kind";
import { declaredIn, locate } from "../plan/locate";
import { planCreate, planDelete, planUpdate } from "../plan/planner";
import { describeProblem, type Problem, Refusal } from "../model/problems";
import { emptyPlan, type Plan, type Step } from "../model/steps";
import type { Reporter } from "./reporter";
import { readChecked, readRequest, type Request, writeInputs } from "./request";
import type { Run } from "./run";
import { Masker } from "./secrets";
import { printable } from "../plan/describe";
import type { Outcome } from "../snowflake/executor";
import { readState, type State, withoutUndefined, writeState } from "./state";

/** Its message is masked and complete. With `state`, the engine saves what was done before the failure. */
export class OperationError extends Error {
  constructor(
    message: string,
    readonly state?: Spec,
  ) {
    super(printable(message));
  }
}

/** One resource in one operation. */
interface Subject {
  kind: Kind;
  name: string;
  /** Tells it from the other resources of the run. */
  key: string;
  spec: Spec;
  masker: Masker;
  unknown: string[];
}

export interface Checked {
  inputs: Spec;
  failures: { property: string; reason: string }[];
}

function sqlOf(steps: readonly Step[] | undefined): string[] | undefined {
  return steps?.map(({ sql }) => sql);
}

export class Lifecycle {
  /** The engine passes no URN to a dynamic provider, so `check` notes the one that the SDK sent. */
  private readonly checked = new Map<string, { urn: string; shown?: Step[] }>();

  constructor(
    private readonly run: Run,
    private readonly reporter: Reporter,
  ) {}

  async check(olds: Spec, news: Spec): Promise<Checked> {
    const request = readRequest(news);
    const { kind, context, secrets, unknown } = request;
    let { problems } = request;
    const declared = context?.program ? this.run.learnProgram(context.program) : [];
    this.reporter.program?.({ declared });
    if (problems.length === 0) {
      request.spec = await this.run.asStored(kind, request.spec);
      request.name &&= fullName(kind, request.spec);
      const subject = this.subjectOf(request);
      if (context) this.checked.set(subject.key, { urn: context.urn });
      if (request.name && (kind.sharedBy || !this.run.program.get(objectId(kind.namespace, request.name))))
        this.run.program.add(declare(kind, request.spec));
      // The engine calls nothing but `check` for a resource that is not there yet.
      if (olds.__kind === undefined) problems = await this.previewCreate(subject, request);
    }
    const failures = problems.map((problem) => ({
      property: "",
      reason: printable(describeProblem(problem)),
    }));
    return { inputs: withoutUndefined(writeInputs(kind, request.spec, secrets, unknown)), failures };
  }

  async diff(olds: Spec, news: Spec): Promise<boolean> {
    const [state, request] = [this.stateOf(olds), readChecked(news)];
    const subject = this.subjectOf(request, state);
    const { kind, spec, unknown } = request;
    if (state.kind !== kind) {
      const message = `It was deployed as a ${state.kind.name}, and an alias cannot make it a ${kind.name}. Remove the alias.`;
      throw new Refusal({ code: "name-taken", message });
    }
    const isStale =
      unknown.length > 0 ||
      Boolean(state.unfinished || state.drift?.length) ||
      state.account !== this.run.account ||
      !isDeepStrictEqual(state.secrets ?? [], request.secrets) ||
      inputsDiffer(kind, state.spec, spec);
    // A refresh also calls `diff`, without `check`, only to label what it found.
    const isRefresh = !this.checked.has(subject.key);
    if (isRefresh || !(isStale || this.run.switches.READ_LIVE)) return isStale;

    const desired = { ...Object.fromEntries(unknown.map((key) => [key, state.spec[key]])), ...spec };
    const plan = await this.masking(subject, () => planUpdate(kind, state, desired, this.run.world(false)));
    if (!kind.linkedBy && plan.refusals.length === 0) {
      this.run.renames.record(
        "planned",
        kind.namespace,
        this.run.renames.followParent(fullName(kind, state.spec), "earlier"),
        fullName(kind, desired),
      );
    }
    if (!isStale && plan.steps.length + plan.refusals.length === 0) return false;
    this.refuse(await this.preview(subject, plan));
    return true;
  }

  async create(news: Spec): Promise<{ id: string; outs: Spec }> {
    const request = readChecked(news);
    const { kind, spec, secrets } = request;
    const subject = this.subjectOf(request);
    const plan = await this.masking(subject, () => planCreate(kind, spec, this.run.world(true)));
    const state = { kind, spec, secrets, account: this.run.account };
    await this.apply(subject, plan, ({ achieved }) => (achieved.has("definition") ? state : undefined));
    return { id: subject.name, outs: writeState(state) };
  }

  async update(olds: Spec, news: Spec): Promise<Spec> {
    const [before, request] = [this.stateOf(olds), readChecked(news)];
    const { kind, spec, secrets } = request;
    const subject = this.subjectOf(request, before);
    const oldName = fullName(kind, before.spec);
    const formerName = kind.linkedBy || oldName === subject.name ? before.formerName : oldName;
    const after: State = { kind, spec, secrets, account: this.run.account, formerName };
    const change = async (): Promise<void> => {
      const plan = await this.masking(subject, () => planUpdate(kind, before, spec, this.run.world(true)));
      await this.apply(subject, plan, ({ achieved }) => {
        if (achieved.has("definition")) return after;
        // The engine encrypts by the new inputs, so what is no longer secret there must not be saved again.
        const kept = Object.entries(before.spec).filter(
          ([key]) => !before.secrets?.includes(key) || secrets.includes(key),
        );
        const partial = { ...before, spec: Object.fromEntries(kept) };
        if (achieved.has("name"))
          return { ...partial, spec: named(kind, partial.spec, subject.name), formerName };
        return achieved.has("successor") ? { ...partial, successor: subject.name } : undefined;
      });
    };
    const runsAlone = this.checked.get(subject.key)?.shown?.some((step) => step.runsAlone);
    const { turns } = this.run;
    await (runsAlone ? turns.alone(change) : turns.together(kind.exclusiveKey?.(before.spec, spec), change));
    return writeState(after);
  }

  /** Undefined if the object is gone. */
  async read(olds: Spec): Promise<{ props: Spec; inputs: Spec } | undefined> {
    const state = this.stateOf(olds);
    const { kind, spec, secrets = [] } = state;
    const live = await this.masking(this.subjectOf(undefined, state), () =>
      locate(kind, spec, this.run.world(false), declaredIn(spec)),
    );
    if (!live) return undefined;
    for (const warning of live.warnings ?? []) await this.reporter.warn(warning);
    const found = driftOf(kind, spec, live);
    const drift = found.map(({ property, from }) => ({
      property,
      live: secrets.includes(property) ? undefined : from,
    }));
    const liveInputs = found
      .filter(({ property }) => property !== HEALTH)
      .map(({ property, from }) => [property, from]);
    const inputs = writeInputs(kind, { ...spec, ...Object.fromEntries(liveInputs) }, secrets);
    return { props: writeState({ ...state, drift }), inputs: withoutUndefined(inputs) };
  }

  async delete(olds: Spec): Promise<void> {
    const state = this.stateOf(olds);
    const subject = this.subjectOf(undefined, state);
    const plan = await this.masking(subject, () => planDelete(state.kind, state.spec, this.run.world(true)));
    await this.apply(subject, plan, () => undefined);
  }

  private stateOf(olds: Spec): State {
    const state = readState(olds);
    this.run.learnState(state);
    return state;
  }

  private subjectOf(request: Request | undefined, state?: State): Subject {
    const { kind, spec } = (request ?? state) as State;
    const secrets = [...(request?.secrets ?? []), ...(state?.secrets ?? [])];
    const masker = new Masker(
      secrets,
      [spec, state?.spec ?? {}],
      (id) => this.run.program.get(id)?.hasSecrets === true,
    );
    const name = fullName(kind, spec);
    const key = JSON.stringify([kind.name, name, kind.sharedBy && spec[kind.sharedBy]]);
    return { kind, name, key, spec, masker, unknown: request?.unknown ?? [] };
  }

  private async masking<T>({ masker }: Subject, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw new OperationError(masker.error(error));
    }
  }

  private async previewCreate(subject: Subject, { kind, spec, name, unknown }: Request): Promise<Problem[]> {
    const isPlannable = name !== undefined && !unknown.some((key) => kind.properties[key]?.required);
    const plan = isPlannable
      ? await this.masking(subject, () => planCreate(kind, spec, this.run.world(false)))
      : emptyPlan("create");
    return this.preview(subject, plan);
  }

  /** Returns the refusals that stop the run. `snowplan plan` wants to see them all instead. */
  private async preview(subject: Subject, plan: Plan): Promise<Problem[]> {
    this.run.foresee(plan);
    const { refusals } = await this.show(subject, plan);
    return this.run.switches.PLAN_FILE ? [] : refusals;
  }

  private async show({ kind, name, key, spec, masker, unknown }: Subject, plan: Plan): Promise<Plan> {
    const masked = masker.plan(plan, objectId(kind.namespace, name));
    const checked = plan.action === "delete" ? undefined : this.checked.get(key);
    const isNew = !isDeepStrictEqual(sqlOf(checked?.shown), sqlOf(plan.steps));
    if (checked) checked.shown = plan.steps;
    const about = { urn: checked?.urn, kind: kind.name, name, unknown };
    if (isNew)
      await this.reporter.plan({ ...masked, ...about, digests: this.run.review.digests(spec, plan) });
    return masked;
  }

  private refuse(refusals: readonly Problem[]): void {
    if (refusals.length > 0) throw new OperationError(refusals.map(describeProblem).join("\n"));
  }

  private async apply(
    subject: Subject,
    plan: Plan,
    stateAfter: (outcome: Outcome) => State | undefined,
  ): Promise<void> {
    const { kind, name, key, masker } = subject;
    const masked = await this.show(subject, plan);
    this.refuse([...masked.refusals, ...this.run.review.refusals(plan, masked)]);
    const outcome = await this.masking(subject, () => this.run.execute(kind, name, plan.steps));
    const urn = this.checked.get(key)?.urn;
    for (const warning of outcome.warnings) await this.reporter.warn(masker.text(warning), urn);
    if (outcome.failures.length === 0) return;
    const messages = outcome.failures.map(({ error, step }) =>
      masker.error(error, step, objectId(kind.namespace, name)),
    );
    const state = stateAfter(outcome);
    throw new OperationError(
      messages.join("\nThen, while restoring service: "),
      state && writeState({ ...state, unfinished: true }),
    );
  }
}
