// Check, diff, create, read, update and delete, written once for every kind. Each takes its slice of the plan.
import { printable } from "../plan/describe";
import { isDeepStrictEqual } from "node:util";
import { kindNamed } from "../kinds";
import { inputsDiffer } from "../model/compare";
import { objectId } from "../model/ids";
import { declare } from "../model/inputs";
import { fullName, named, type Spec } from "../model/kind";
import { describeProblem } from "../model/problems";
import { append } from "../model/program";
import type { Step } from "../model/steps";
import { ignoredKeys, isRefused, type Slice, type Wish } from "../plan/member";
import { dataLossRefusals, mayLoseData } from "../plan/planner";
import type { Outcome } from "../snowflake/executor";
import { Deployment, type ReportOptions } from "./deployment";
import { Refresh } from "./refresh";
import type { Reporter } from "./reporter";
import { type ObstacleContext, readRequest, type Request, writeInputs } from "./request";
import type { Resource } from "./roster";
import type { Run } from "./run";
import { keyOf, readState, type State, withoutUndefined, writeState } from "./state";

/** Its message is masked and complete. With `state`, the engine saves what was done before the failure. */
export class OperationError extends Error {
  constructor(
    message: string,
    readonly state?: Spec,
  ) {
    super(printable(message));
  }
}

export interface Checked {
  inputs: Spec;
  failures: { property: string; reason: string }[];
}

const PROBE_HINT =
  "Nothing was changed. If --exclude leaves this out, set SNOWPLAN_DEFER_REFUSALS=true for the run.";

function failing(inputs: Spec, reasons: readonly string[]): Checked {
  return { inputs, failures: reasons.map((reason) => ({ property: "", reason: printable(reason) })) };
}

function isSameState(left: State | undefined, right: State): boolean {
  return left?.kind === right.kind && isDeepStrictEqual(writeState(left), writeState(right));
}

/** While such steps run, the account is in a state that no other resource may be planned from. */
function disturbsPlanning({ action, steps }: Slice): boolean {
  return action === "rebuild" || steps.some(({ hold, about, effects }) => hold ?? about ?? effects);
}

export class Lifecycle {
  readonly deployment: Deployment;
  readonly refresh: Refresh;
  /** By `keyOf` their checked inputs. */
  private readonly checked = new Map<string, Resource[]>();
  private bySavedKey?: Map<string, Resource[]>;

  constructor(
    private readonly run: Run,
    private readonly reporter: Reporter,
    reportOptions?: ReportOptions,
  ) {
    this.deployment = new Deployment(run, reporter, reportOptions);
    this.refresh = new Refresh(run, reporter, this.deployment.refreshed);
    this.deployment.runOwnerless = (slice) => this.apply(slice, () => undefined);
  }

  async check(olds: Spec, news: Spec): Promise<Checked> {
    if (news.__obstacle) return this.failFor(news.__obstacle as ObstacleContext);
    const request = readRequest(news);
    const { kind, context, secrets, unknown, problems } = request;
    if (problems.length > 0) return failing({}, problems.map(describeProblem));
    const resource = this.deployment.roster.get(context?.urn ?? "");
    if (!resource?.declared)
      throw new Error(
        "It is not in this run's plan. Give all resources of pulumi-snowplan the same provider.",
      );
    request.spec = withoutUndefined(await this.run.asStored(kind, request.spec));
    const inputs = writeInputs(kind, request.spec, secrets, unknown);
    if (!resource.isChecked) append(this.checked, keyOf(kind, inputs), resource);
    resource.isChecked = true;
    this.takeInputs(resource, request);
    if (olds.__kind !== undefined) return failing(inputs, []);
    // The engine calls nothing but `check` in the preview of a resource that it takes for new.
    if (resource.saved) this.takeState(resource, undefined);
    return failing(inputs, await this.refusalsOf(await this.deployment.sliceOf(resource)));
  }

  async diff(olds: Spec, news: Spec): Promise<boolean> {
    const state = readState(olds);
    const resource = this.checkedAs(news, state);
    // A refresh also calls `diff`, without `check`, only to label what it found.
    if (!resource)
      return Boolean(state.drift?.length) || inputsDiffer(state.kind, state.spec, readRequest(news).spec);
    if (!isSameState(resource.saved, state)) this.takeState(resource, state);
    const slice = await this.deployment.sliceOf(resource);
    const refusals = await this.refusalsOf(slice);
    if (refusals.length > 0) throw new OperationError(refusals.join("\n"));
    return slice.changesState;
  }

  async create(news: Spec): Promise<{ id: string; outs: Spec }> {
    const outs = await this.change(this.checkedAs(news) as Resource);
    return { id: String(outs.fullyQualifiedName), outs };
  }

  update(olds: Spec, news: Spec): Promise<Spec> {
    return this.change(this.checkedAs(news, readState(olds)) as Resource);
  }

  async delete(olds: Spec): Promise<void> {
    const { deployment } = this;
    const state = readState(olds);
    const candidates = this.savedAs(state).filter(({ isDone }) => !isDone);
    const removed = candidates.find(({ declared }) => !declared);
    if (removed && !deployment.isFinished)
      throw new OperationError("The program did not run to its end, so nothing is deleted.");
    // What is declared and was never checked is deleted only by `pulumi destroy --run-program`.
    const isTeardown = candidates.some(({ isChecked }) => !isChecked);
    const slice = removed
      ? await deployment.sliceOf(removed)
      : await deployment.planDelete(await this.refresh.locate(state), !isTeardown);
    if (!removed) await deployment.script.show([slice], "");
    await this.apply(slice, () => undefined);
    if (slice.live) deployment.dropped.add(objectId(state.kind.namespace, slice.live.name));
  }

  private async failFor({ urn }: ObstacleContext): Promise<Checked> {
    if (this.deployment.isPreview) await this.deployment.script.show();
    const { obstacles, script } = this.deployment;
    const refusals = obstacles
      .slicesBehind(urn)
      .flatMap((slice) =>
        script.refusalsOf(slice).map((text) => `${slice.member.kind.name} ${slice.name}: ${text}`),
      );
    return failing({}, [[...refusals, ...(urn ? [] : [PROBE_HINT])].join("\n")]);
  }

  /** Two Grants can have the same inputs, and so can two resources whose names a preview does not know. */
  private checkedAs(news: Spec, state?: State): Resource | undefined {
    const candidates =
      this.checked.get(keyOf(kindNamed(news.__kind), news))?.filter(({ isDone }) => !isDone) ?? [];
    const isIt = ({ saved }: Resource): boolean => (state ? isSameState(saved, state) : saved === undefined);
    return candidates.length > 1 ? (candidates.findLast(isIt) ?? candidates.at(-1)) : candidates[0];
  }

  private savedAs({ kind, spec }: State): Resource[] {
    if (!this.bySavedKey) {
      this.bySavedKey = new Map();
      for (const it of this.deployment.roster.all)
        if (it.saved) append(this.bySavedKey, keyOf(it.kind, it.saved.spec), it);
    }
    return this.bySavedKey.get(keyOf(kind, spec)) ?? [];
  }

  /** A transform, or `ignoreChanges` on a part of a property, gives the engine other inputs than the gate saw. */
  private takeInputs(resource: Resource, { kind, spec, unknown, secrets, name }: Request): void {
    const { declared } = resource;
    if (!declared) return;
    const ignored = resource.previous ? ignoredKeys(resource) : [];
    const isSame = Object.keys(kind.properties).every(
      (key) => ignored.includes(key) || isDeepStrictEqual(spec[key], declared.spec[key]),
    );
    resource.declared = isSame
      ? { ...declared, spec }
      : { ...declared, spec, unknown, secrets, entry: name ? declare(kind, spec) : undefined };
    if (!isSame) this.deployment.revise(resource);
  }

  /** The engine has another state for it: a refresh in another process, an alias from a transform, or --replace. */
  private takeState(resource: Resource, state: State | undefined): void {
    const { roster } = this.deployment;
    const former = state && this.savedAs(state).find(({ declared }) => !declared);
    if (former && !resource.saved) roster.forget(former);
    roster.setSaved(resource, state);
    this.deployment.revise(resource);
  }

  /** `snowplan plan` wants to see all refusals, so none stops it. */
  private async refusalsOf(slice: Slice): Promise<string[]> {
    const { deployment } = this;
    if (!isRefused(slice) || deployment.reportOptions) return [];
    if (deployment.isPreview) await deployment.script.show();
    return deployment.script.refusalsOf(slice);
  }

  private async change(resource: Resource): Promise<Spec> {
    const slice = await this.deployment.sliceOf(resource);
    const { kind, saved: before } = resource;
    const { spec, secrets } = resource.declared as Wish;
    const name = fullName(kind, spec);
    const oldName = before && fullName(kind, before.spec);
    const formerName = kind.linkedBy || oldName === name ? before?.formerName : oldName;
    const run = this.deployment.roster.runId;
    const after: State = { kind, spec, secrets, account: this.run.account, formerName, run };
    await this.apply(slice, ({ achieved }) => {
      if (achieved.has("definition")) return after;
      if (!before) return undefined;
      // The engine encrypts by the new inputs, so what is no longer secret there must not be saved again.
      const kept = Object.entries(before.spec).filter(
        ([key]) => !before.secrets?.includes(key) || secrets.includes(key),
      );
      const partial = { ...before, spec: Object.fromEntries(kept), run };
      if (achieved.has("name")) return { ...partial, spec: named(kind, partial.spec, name), formerName };
      return achieved.has("successor") ? { ...partial, successor: name } : undefined;
    });
    resource.previous = resource.located = spec;
    return writeState(after);
  }

  /** Stops a step that would now lose what the plan did not allow for. */
  private async lookAgain({ member, action }: Slice, step: Step): Promise<void> {
    const { deployment } = this;
    const isAllowed = mayLoseData(member, deployment.context(undefined, []));
    if (isAllowed && deployment.review.acceptsLoss(member)) return;
    const hazards = (await step.lastLook?.(this.run.world(deployment.declared))) ?? [];
    const refusals = isAllowed
      ? deployment.review.lossRefusals(member, hazards)
      : dataLossRefusals({ action, hazards });
    if (refusals.length > 0) throw new Error(refusals.map(describeProblem).join("\n"));
  }

  private async apply(slice: Slice, stateAfter: (outcome: Outcome) => State | undefined): Promise<void> {
    const { deployment } = this;
    const { member, name, steps } = slice;
    if (isRefused(slice)) throw new OperationError(deployment.script.refusalsOf(slice).join("\n"));
    if (steps.length > 0) await deployment.script.showBefore(slice);
    const masker = deployment.script.maskerOf(slice);
    const execute = async (): Promise<Outcome> => {
      const outcome = await this.run.execute(objectId(member.kind.namespace, name), steps, (step) =>
        this.lookAgain(slice, step),
      );
      if (outcome.failures.length > 0) return outcome;
      for (const effect of steps.flatMap(({ effects = [] }) => effects))
        if ("rename" in effect) deployment.roster.noteRename(effect.rename);
      (member as Resource).isDone = true;
      return outcome;
    };
    const outcome = await (disturbsPlanning(slice) ? deployment.turns.together(execute) : execute()).catch(
      (error: unknown) => {
        throw new OperationError(masker.error(error));
      },
    );
    for (const warning of outcome.warnings) await this.reporter.note("warning", masker.text(warning));
    if (outcome.failures.length === 0) return;
    const state = stateAfter(outcome);
    throw new OperationError(
      outcome.failures
        .map(({ error, step }) => masker.error(error, step))
        .join("\nThen, while restoring service: "),
      state && writeState({ ...state, unfinished: true }),
    );
  }
}
