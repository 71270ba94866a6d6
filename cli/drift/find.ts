// Compares what a stack last deployed with what is live. It needs the state and the listings, and no engine run.
import { attachedTable } from "../../provider/kinds/warehouses/attached-table";
import { attachedTables } from "../../provider/kinds/warehouses/attachments";
import { driftOf } from "../../provider/model/compare";
import { objectId } from "../../provider/model/ids";
import { declare } from "../../provider/model/inputs";
import { erased, fullName, idOf, type Live } from "../../provider/model/kind";
import { declaredIn, locate } from "../../provider/plan/locate";
import { planDelete, planUpdate } from "../../provider/plan/planner";
import { emptyPlan, type Plan } from "../../provider/model/steps";
import type { Run } from "../../provider/pulumi/run";
import type { State } from "../../provider/pulumi/state";
import { type Work, workIn } from "../report/work";
import { planMasked, shownName, type Stack, statesIn } from "../stack";

export const FINDING_TYPES = ["changed", "missing", "suspended", "unmanaged"] as const;

/** In `properties`, `from` is the live value and `to` the deployed one. The statements repair it. */
export interface Finding extends Work {
  /** Of the resource that it was found on. */
  urn: string;
  type: (typeof FINDING_TYPES)[number];
  kind: string;
  name: string;
  /** Why it is so, where Snowflake tells. */
  cause?: string;
  /** The stack does not declare what is wrong, so no deployment runs these statements. */
  byHand: boolean;
}

export interface StackDrift {
  stack: string;
  account?: string;
  /** How many resources were compared. */
  checked: number;
  findings: Finding[];
  /** What could not be compared. */
  warnings: string[];
  /** Why the stack could not be checked. */
  error?: string;
}

type Found = Omit<Finding, "urn">;

/** Whether the stack itself stops this table or one that it reads, which Snowflake passes down. */
function isMeantToRest(name: string, run: Run): boolean {
  const upstream = new Set([name]);
  for (const table of upstream) {
    const declared = run.program.get(objectId("relation", table));
    if (declared?.spec.suspended === true) return true;
    for (const source of declared?.sources ?? []) upstream.add(source);
  }
  return false;
}

async function attachedByHand(live: Live, run: Run, others: readonly State[]): Promise<Found[]> {
  const kind = erased(attachedTable);
  const links = (attachedTables(live.row) ?? []).map((table) => ({ warehouse: live.name, table }));
  const strays = links.filter((link) => {
    const id = idOf(kind, link);
    return (
      !run.program.get(id) &&
      !others.some((it) => it.account === run.account && idOf(it.kind, it.spec) === id)
    );
  });
  return Promise.all(
    strays.map(async (link) => ({
      type: "unmanaged" as const,
      kind: kind.name,
      name: fullName(kind, link),
      cause: "It is attached, and the stack does not declare that.",
      byHand: true,
      ...workIn(await planDelete(kind, link, run.world(false))),
    })),
  );
}

async function inspect(
  state: State,
  run: Run,
  others: readonly State[],
): Promise<{ found: Found[]; warnings: string[] }> {
  const { kind, spec } = state;
  const world = run.world(false);
  const name = fullName(kind, spec);
  let live: Live | undefined;
  const { masked: repair } = await planMasked(run, state, async (): Promise<Plan> => {
    live = await locate(kind, spec, world, declaredIn(spec));
    const changes = live ? driftOf(kind, spec, live) : [];
    if (live && changes.length === 0) return { ...emptyPlan("none"), warnings: live.warnings ?? [] };
    return { ...(await planUpdate(kind, state, spec, world)), changes };
  });
  const about = { kind: kind.name, name, byHand: false };
  if (!live) return { found: [{ type: "missing", ...about, ...workIn(repair) }], warnings: [] };

  const found: Found[] = [];
  if (repair.changes.length > 0) {
    const stops = repair.changes.some(
      ({ property, from }) => (property === "enabled" && !from) || (property === "suspended" && from),
    );
    const reason = stops ? live.row.last_suspended_reason : undefined;
    const cause = reason ? `Snowflake gives the reason ${String(reason)}.` : undefined;
    found.push({
      type: stops && repair.changes.length === 1 ? "suspended" : "changed",
      ...about,
      cause,
      ...workIn(repair),
    });
  }
  const isStopped =
    kind.namespace === "relation" && live.values.suspended === true && spec.suspended === undefined;
  if (isStopped && !isMeantToRest(name, run)) {
    const { masked } = await planMasked(run, state, async () => {
      const steps = await kind.alter(
        {
          previous: spec,
          desired: { ...spec, suspended: false },
          live: live as Live,
          name,
          changed: new Set(["suspended"]),
        },
        world,
      );
      return { ...emptyPlan("update"), steps };
    });
    const cause =
      "It is no longer kept up to date. Snowflake also does that itself, after refreshes have failed.";
    found.push({ type: "suspended", ...about, cause, byHand: true, ...workIn(masked) });
  }
  if (kind.name === "InteractiveWarehouse") found.push(...(await attachedByHand(live, run, others)));
  return { found, warnings: repair.changes.length > 0 ? [] : repair.warnings };
}

/** `others` are the resources of the other stacks being checked, whose attachments are not strays. */
export async function findDrift(stack: Stack, run: Run, others: readonly State[] = []): Promise<StackDrift> {
  const states = statesIn(stack);
  for (const { kind, spec, secrets } of states)
    run.program.add({ ...declare(kind, spec), hasSecrets: Boolean(secrets?.length) });
  for (const state of states) run.learnState(state);
  run.readAhead(run.program.all(), true);
  const attachments = others.filter(({ kind }) => kind.name === attachedTable.name);
  const inspected = await Promise.all(
    stack.resources.flatMap(({ urn, state }) =>
      state ? inspect(state, run, attachments).then((result) => ({ urn, ...result })) : [],
    ),
  );
  return {
    stack: shownName(stack.name),
    account: states[0]?.account,
    checked: states.length,
    findings: inspected.flatMap(({ urn, found }) => found.map((finding) => ({ urn, ...finding }))),
    warnings: [...new Set(inspected.flatMap(({ warnings }) => warnings))],
  };
}
