import { randomBytes } from "node:crypto";
import type { Lifecycle } from "../../provider/pulumi/lifecycle";
import { type Digests, labelOf, type Reviewed } from "../../provider/pulumi/review";
import type { Resource } from "../../provider/pulumi/roster";
import { Run } from "../../provider/pulumi/run";
import { failOnError, openPlanner } from "../planner";
import { isBookkeeping, ourKind, readStack, shownName, type Stack } from "../stack";
import { withProgress } from "../terminal";
import { listChanges, removedResources } from "./changes";
import { planCost } from "./cost";
import { selectionFlags } from "./left-out";
import { NO_PROGRAM, preview, type Preview } from "./preview";
import type { PlanReport } from "./report";
import { type Choices, NO_CHOICES, Selection } from "./selection";

export interface PlanRequest {
  stack?: string;
  destroy?: boolean;
  choices?: Choices;
  /** To get the digests of an earlier plan again. */
  key?: string;
}

export interface MadePlan {
  report: PlanReport;
  stack: Stack;
  choices: Choices;
  /** The same selection, as `pulumi` takes it. */
  engineFlags: string[];
  /** The URNs of the protected resources that go, and that --allow-data-loss names. */
  toUnprotect: string[];
  key: string;
  /** One for each change of the report. */
  digests: Digests[];
  /** Whether a secret may have gone into a digest. */
  hasSecrets: boolean;
  /** No other provider has anything to do, and no code waits for our resources, so none is declared during the run. */
  isAllOurs: boolean;
  /** What a run of this plan is held to. */
  reviewed: Reviewed;
}

export async function assemblePlan(
  stack: Stack,
  { steps, warnings }: Preview,
  lifecycle: Lifecycle,
  { key, destroy, selection }: { key: string; destroy: boolean; selection: Selection },
): Promise<MadePlan> {
  const { deployment } = lifecycle;
  // There is no program, or it does not load this package, so all that is saved goes.
  if (!deployment.isFinished) {
    await deployment.findObstacles({ isWhole: true, held: [] });
    await deployment.finish();
  }
  failOnError(lifecycle);
  const { run, roster, allSlices } = deployment;
  const resources = roster.all;
  const registered = steps.flatMap(({ newState }) => newState ?? []);
  selection.learn(registered);
  const others = [...registered, ...stack.resources].filter((it) => !ourKind(it) && !isBookkeeping(it));
  const otherUrns = [...new Set(others.map(({ urn }) => urn))];
  selection.refuseStrayNames(resources, otherUrns);
  const sources = { deployment, steps, stack, selection, key };
  const digested = listChanges(sources);
  const changes = digested.map(({ digests: _digests, ...change }) => change);
  const listed = new Set(changes.map(({ urn }) => urn));
  const leftOut = [
    ...resources.filter((it) => !selection.isSelected(it)).map(({ urn }) => urn),
    ...otherUrns.filter((urn) => !selection.selectsUrn(urn) && !listed.has(urn)),
  ];
  const engineFlags = selectionFlags(
    changes,
    sources,
    leftOut,
    new Set(removedResources(sources).map(({ urn }) => urn)),
  );
  const otherWarnings = allSlices.flatMap((it) =>
    listed.has(it.member.urn) ? [] : it.warnings.map((text) => deployment.script.maskerOf(it).text(text)),
  );
  const cost = await planCost(resources, changes, run);
  const labels = (isIn: (resource: Resource) => boolean): string[] => resources.filter(isIn).map(labelOf);
  const losing = new Set(
    changes.flatMap(({ urn, hazards }) => (hazards.some(({ type }) => type === "loses-data") ? urn : [])),
  );
  return {
    report: {
      stack: shownName(stack.name),
      account: run.account,
      destroy,
      changes,
      warnings: [...new Set([...warnings, ...otherWarnings])],
      cost,
    },
    stack,
    choices: selection.choices,
    engineFlags,
    toUnprotect: stack.resources.flatMap(({ urn, protect }) => {
      const resource = roster.get(urn);
      return protect &&
        listed.has(urn) &&
        resource &&
        !resource.declared &&
        selection.allowsDataLoss(resource)
        ? urn
        : [];
    }),
    key,
    digests: digested.map(({ digests }) => digests),
    hasSecrets:
      resources.some(({ declared, secrets }) => secrets?.length || declared?.secrets.length) ||
      changes.some(({ otherProvider }) => otherProvider),
    isAllOurs:
      !resources.some(({ isChecked }) => isChecked) &&
      !others.some(({ urn, custom }) => custom && listed.has(urn)),
    reviewed: {
      statements: digested.flatMap(({ digests }) => digests.statements),
      losses: labels(({ urn }) => losing.has(urn)),
      allowed: labels((it) => selection.allowsDataLoss(it)),
      leftOut,
    },
  };
}

/** Planning changes neither Snowflake nor the stack's state. The connection stays open for `work`. */
export async function withPlan<T>(
  request: PlanRequest,
  work: (made: MadePlan, lifecycle: Lifecycle) => Promise<T>,
): Promise<T> {
  const { destroy = false, choices = NO_CHOICES, key = randomBytes(32).toString("hex") } = request;
  const selection = new Selection(choices);
  let run: Run | undefined;
  try {
    const [made, lifecycle] = await withProgress("Planning", async (update) => {
      update(destroy ? "reading the stack" : "running the program and comparing it with the account");
      const reading = readStack(request.stack);
      const opening = reading.then((stack) => {
        selection.learn(stack.resources);
        return openPlanner(stack, (run = new Run((it) => stack.config[it], process.env)), selection);
      });
      // Both are awaited, so that no engine outlives a failure.
      const [opened, previewed] = await Promise.allSettled([
        opening,
        destroy ? NO_PROGRAM : preview(request.stack, opening),
      ]);
      if (opened.status === "rejected") throw opened.reason;
      if (previewed.status === "rejected") throw previewed.reason;
      return [
        await assemblePlan(await reading, previewed.value, opened.value, { key, destroy, selection }),
        opened.value,
      ] as const;
    });
    return await work(made, lifecycle);
  } finally {
    await run?.close();
  }
}

export function makePlan(request: PlanRequest): Promise<MadePlan> {
  return withPlan(request, async (made) => made);
}
