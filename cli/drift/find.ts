// Compares what a stack last deployed with what is live. It needs the state and the listings, and no engine run.
import { attachedTable } from "../../provider/kinds/warehouses/attached-table";
import { objectId } from "../../provider/model/ids";
import { declare } from "../../provider/model/inputs";
import { erased, fullName, idOf, type Live } from "../../provider/model/kind";
import { attachedTables } from "../../provider/model/listings";
import type { Program } from "../../provider/model/program";
import { emptyPlan, type Step } from "../../provider/model/steps";
import type { Slice } from "../../provider/plan/member";
import type { Deployment } from "../../provider/pulumi/deployment";
import type { Application } from "../../provider/pulumi/protocol";
import type { Run } from "../../provider/pulumi/run";
import type { State } from "../../provider/pulumi/state";
import { failOnError, openPlanner } from "../planner";
import { type Work, workIn } from "../report/work";
import { type SavedResource, shownName, type Stack, statesIn } from "../stack";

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
function isMeantToRest(name: string, program: Program): boolean {
  const upstream = new Set([name]);
  for (const table of upstream) {
    const declared = program.get(objectId("relation", table));
    if (declared?.spec.suspended === true) return true;
    for (const source of declared?.sources ?? []) upstream.add(source);
  }
  return false;
}

function workOf(steps: Step[]): Work {
  return workIn({ ...emptyPlan("update"), steps, hazards: steps.flatMap(({ hazards = [] }) => hazards) });
}

async function attachedByHand(
  live: Live,
  { run, declared }: Deployment,
  others: readonly State[],
): Promise<Found[]> {
  const kind = erased(attachedTable);
  const links = (attachedTables(live.row) ?? []).map((table) => ({ warehouse: live.name, table }));
  const strays = links.filter((link) => {
    const id = idOf(kind, link);
    return (
      !declared.get(id) && !others.some((it) => it.account === run.account && idOf(it.kind, it.spec) === id)
    );
  });
  return Promise.all(
    strays.map(async (link) => ({
      type: "unmanaged" as const,
      kind: kind.name,
      name: fullName(kind, link),
      cause: "It is attached, and the stack does not declare that.",
      byHand: true,
      ...workOf((await kind.drop?.(link, live, run.world())) ?? []),
    })),
  );
}

/** A refreshed table that was stopped, where the stack does not say whether it runs. */
async function stoppedByHand({ member, live, name }: Slice, { run, declared }: Deployment): Promise<Found[]> {
  const { kind, previous = {} } = member;
  const isStopped =
    kind.namespace === "relation" && live?.values.suspended === true && previous.suspended === undefined;
  if (!isStopped || isMeantToRest(name, declared)) return [];
  const change = {
    previous,
    desired: { ...previous, suspended: false },
    live,
    name,
    changed: new Set(["suspended"]),
  };
  const cause =
    "It is no longer kept up to date. Snowflake also does that itself, after refreshes have failed.";
  return [
    {
      type: "suspended",
      kind: kind.name,
      name,
      cause,
      byHand: true,
      ...workOf(await kind.alter(change, run.world())),
    },
  ];
}

/** The difference between the object and what was deployed, which the slice repairs. */
function departure(slice: Slice, deployment: Deployment): Found[] {
  const { member, name, live, action, changes, steps, refusals } = slice;
  if (action !== "create" && changes.length + steps.length + refusals.length === 0) return [];
  const about = { kind: member.kind.name, name, byHand: false, ...workIn(deployment.script.recordOf(slice)) };
  if (!live) return [{ type: "missing", ...about }];
  const stops = changes.some(
    ({ property, from }) => (property === "enabled" && !from) || (property === "suspended" && from),
  );
  const reason = stops ? live.row.last_suspended_reason : undefined;
  const cause = reason ? `Snowflake gives the reason ${String(reason)}.` : undefined;
  return [{ type: stops && changes.length === 1 ? "suspended" : "changed", ...about, cause }];
}

/** A program that declares exactly what was last deployed. */
function asDeployed({ urn, state, ignoreChanges = [], delete: isReplaced }: SavedResource): Application[] {
  if (!state || isReplaced) return [];
  const { kind, spec, secrets = [] } = state;
  const { sources } = declare(kind, spec);
  return [
    {
      urn,
      kind: kind.name,
      spec,
      secrets,
      sources,
      ignoreChanges,
      unknown: [],
      dependsOn: [],
      aliases: [],
      isReady: true,
    },
  ];
}

/** `others` are the resources of the other stacks being checked, whose attachments are not strays. */
export async function findDrift(stack: Stack, run: Run, others: readonly State[] = []): Promise<StackDrift> {
  const lifecycle = await openPlanner(stack, run);
  const { deployment } = lifecycle;
  const applications = stack.resources.flatMap(asDeployed);
  await deployment.plan({ applications, held: applications.map(({ urn }) => urn), answered: [] });
  failOnError(lifecycle);
  const attachments = others.filter(({ kind }) => kind.name === attachedTable.name);
  const inspected = await Promise.all(
    deployment.allSlices.map(async (slice) => {
      const { member, live, warnings } = slice;
      const departures = departure(slice, deployment);
      const strays =
        live && member.kind.name === "InteractiveWarehouse"
          ? await attachedByHand(live, deployment, attachments)
          : [];
      const found = [...departures, ...(await stoppedByHand(slice, deployment)), ...strays];
      return {
        findings: found.map((it) => ({ urn: member.urn, ...it })),
        warnings: departures.length > 0 ? [] : warnings,
      };
    }),
  );
  return {
    stack: shownName(stack.name),
    account: statesIn(stack)[0]?.account,
    checked: applications.length,
    findings: inspected.flatMap(({ findings }) => findings),
    warnings: [...new Set(inspected.flatMap(({ warnings }) => warnings))],
  };
}
