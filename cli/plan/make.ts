import { randomBytes } from "node:crypto";
import { kindNamed } from "../../provider/kinds";
import type { Digests } from "../../provider/pulumi/review";
import type { Run } from "../../provider/pulumi/run";
import { withRun } from "../open-run";
import { ourKind, readStack, shownName, type Stack, statesIn } from "../stack";
import { withProgress } from "../terminal";
import { declaredChanges, inDependencyOrder, plannedDeletes, removedResources } from "./changes";
import { planCost } from "./cost";
import { NO_PROGRAM, preview, type Preview } from "./preview";
import type { PlanReport } from "./report";

export interface PlanRequest {
  stack?: string;
  destroy?: boolean;
  /** Plans as if our resources were not protected and had `allowDataLoss`. */
  allowDataLoss?: boolean;
  /** To get the digests of an earlier plan again. */
  key?: string;
}

export interface MadePlan {
  report: PlanReport;
  stack: Stack;
  key: string;
  /** One for each change of the report. */
  digests: Digests[];
  /** Whether a secret may have gone into a digest. */
  hasSecrets: boolean;
}

/** Brings a run of our own to where the provider's stands when the engine starts to delete. */
function catchUp(run: Run, stack: Stack, { declared, records }: Preview): void {
  for (const entry of declared) run.program.add(entry);
  for (const state of statesIn(stack)) run.learnState(state);
  for (const { kind, changes, refusals } of records) {
    const { from, to } = changes.find(({ property }) => property === "name") ?? {};
    if (typeof from === "string" && typeof to === "string" && refusals.length === 0)
      run.renames.record("planned", kindNamed(kind).namespace, from, to);
  }
}

export async function assemblePlan(
  stack: Stack,
  previewed: Preview,
  run: Run,
  { key, destroy }: { key: string; destroy: boolean },
): Promise<MadePlan> {
  catchUp(run, stack, previewed);
  const registered = previewed.steps.flatMap(({ newState }) => newState ?? []);
  const deletes = await plannedDeletes(removedResources(previewed, stack), stack, run, key);
  const digested = [
    ...inDependencyOrder(declaredChanges(previewed, stack, key), registered),
    ...inDependencyOrder(deletes, stack.resources).reverse(),
  ];
  const changes = digested.map(({ digests: _digests, ...change }) => change);
  const cost = await planCost(statesIn(stack), changes, run);
  const hasSecrets =
    previewed.declared.some((entry) => entry.hasSecrets) ||
    statesIn(stack).some(({ secrets }) => secrets?.length) ||
    changes.some(({ otherProvider }) => otherProvider);
  return {
    report: {
      stack: shownName(stack.name),
      account: run.account,
      destroy,
      changes,
      warnings: previewed.warnings,
      cost,
    },
    stack,
    key,
    digests: digested.map(({ digests }) => digests),
    hasSecrets,
  };
}

function unprotected(stack: Stack): Stack {
  return { ...stack, resources: stack.resources.map((it) => (ourKind(it) ? { ...it, protect: false } : it)) };
}

/** Changes neither Snowflake nor the stack's state. */
export function makePlan(request: PlanRequest): Promise<MadePlan> {
  const { destroy = false, allowDataLoss = false, key = randomBytes(32).toString("hex") } = request;
  return withProgress("Planning", async (update) => {
    update(destroy ? "reading the stack" : "running the program and comparing it with the account");
    // Both are awaited, so that no engine outlives a failure.
    const [read, previewed] = await Promise.allSettled([
      readStack(request.stack),
      destroy ? NO_PROGRAM : preview(request.stack, key),
    ]);
    if (read.status === "rejected") throw read.reason;
    if (previewed.status === "rejected") throw previewed.reason;
    update("planning deletes and cost");
    const planned = allowDataLoss ? unprotected(read.value) : read.value;
    const made = await withRun(
      planned.config,
      (run) => assemblePlan(planned, previewed.value, run, { key, destroy }),
      allowDataLoss ? { SNOWPLAN_ALLOW_DATA_LOSS: "true" } : {},
    );
    return { ...made, stack: read.value };
  });
}
