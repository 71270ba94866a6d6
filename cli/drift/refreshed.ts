// `pulumi refresh` takes a dropped object out of the state, and the stack's history only counts it.
import { emptyPlan } from "../../provider/model/steps";
import { pulumiJson } from "../pulumi";
import { count } from "../report/words";
import { workIn } from "../report/work";
import { shownName, type Stack } from "../stack";
import type { Finding } from "./find";

const RUNS_READ = 100;

interface PastRun {
  kind: string;
  result: string;
  resourceChanges?: Record<string, number>;
}

/** They are what the program would create, unless it also has new resources that were never deployed. */
async function named(stack: string, lost: number): Promise<Finding[] | undefined> {
  const { makePlan } = require("../plan/make") as typeof import("../plan/make");
  // A program that cannot run must not hide the drift.
  const plan = await makePlan({ stack }).catch(() => undefined);
  const created = plan?.report.changes.filter(
    ({ action, otherProvider }) => action === "create" && !otherProvider,
  );
  if (created?.length !== lost) return undefined;
  return created.map(({ action, otherProvider, dependsOn, unknown, ...change }) => ({
    ...change,
    type: "missing",
    byHand: false,
  }));
}

export async function lostInRefreshes({ name, resources }: Stack): Promise<Finding[]> {
  const [root] = resources;
  if (!root) return [];
  const newestFirst = await pulumiJson<PastRun[]>(
    ["stack", "history", "--json", `--page-size=${RUNS_READ}`],
    { stack: name },
  );
  let lost = 0;
  for (const { kind, result, resourceChanges } of newestFirst) {
    if (kind === "update" && result === "succeeded") break;
    if (kind === "refresh") lost += resourceChanges?.delete ?? 0;
  }
  if (lost === 0) return [];
  const findings = await named(name, lost);
  if (findings) return findings;
  const cause =
    `Since the last deployment, \`pulumi refresh\` found ${count(lost, "resource")} gone and kept no record of which. ` +
    "`snowplan plan` lists what is missing, with the SQL to make it again.";
  return [
    {
      urn: root.urn,
      type: "missing",
      kind: "Stack",
      name: shownName(name),
      cause,
      byHand: false,
      ...workIn(emptyPlan("none")),
    },
  ];
}
