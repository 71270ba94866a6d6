// `pulumi refresh` takes a dropped object out of the state, and only the stack's history still tells of it.
import { emptyPlan } from "../../provider/plan/steps";
import { pulumiJson } from "../pulumi";
import { count } from "../report/words";
import { workIn } from "../report/work";
import type { Stack } from "../stack";
import type { Finding } from "./find";

const RUNS_READ = 100;

interface PastRun {
  kind: string;
  result: string;
  resourceChanges?: Record<string, number>;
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
  const cause =
    `Since the last deployment, \`pulumi refresh\` found ${count(lost, "resource")} gone and kept no record of which. ` +
    "`snowplan plan` lists what is missing, with the SQL to make it again.";
  return [
    {
      urn: root.urn,
      type: "missing",
      kind: "Stack",
      name,
      cause,
      byHand: false,
      ...workIn(emptyPlan("none")),
    },
  ];
}
