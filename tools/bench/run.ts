// Takes one contender through the scenarios, on a mock and a stack of its own.
import { copyFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Mock, startMock } from "../../mock";
import { provideEngine } from "../engine/engine";
import { createProject, type Project, succeeded } from "../engine/project";
import { isRead } from "../soak/rig";
import { measure, type Usage } from "./measure";
import { type BenchObject, DATABASE, type Layout, mixedStack, withEdits } from "./objects";
import { isPeer, planWithPeer } from "./peers";

export const CONTENDERS = ["snowplan", "floor", "baseline", "snowddl", "snowcap"] as const;
export const SCENARIOS = [
  "up",
  "refresh",
  "plan",
  "drift",
  "import",
  "edit",
  "edit-tenth",
  "destroy",
] as const;
export const READ_ONLY: readonly Scenario[] = ["refresh", "plan", "drift", "import"];
export type Contender = (typeof CONTENDERS)[number];
export type Scenario = (typeof SCENARIOS)[number];

export interface Case {
  size: number;
  layout: Layout;
  latencyMs: number;
  /** Undefined for the engine's default. */
  parallel?: number;
}

export interface Result extends Case, Usage {
  scenario: Scenario;
  contender: Contender;
  statements: number;
  reads: number;
  logins: number;
  stateBytes?: number;
  /** How many of the objects a peer has kinds for. */
  declared?: number;
}

export interface Selection {
  scenarios: readonly Scenario[];
  contenders: readonly Contender[];
  /** For the scenarios that change nothing. */
  repeats: number;
}

const SNOWPLAN = join(__dirname, "../../dist/cli/main.js");
const UP = ["up", "--yes", "--skip-preview"];

/** `snowplan` exits with 2 if it finds a difference, and that fails the run. */
const COMMANDS: Record<Scenario, { pulumi: string[] } | { snowplan: string[] }> = {
  up: { pulumi: UP },
  refresh: { pulumi: ["preview", "--refresh", "--expect-no-changes"] },
  plan: { snowplan: ["plan"] },
  drift: { snowplan: ["drift"] },
  import: { snowplan: ["import", "--database", DATABASE] },
  edit: { pulumi: UP },
  "edit-tenth": { pulumi: UP },
  destroy: { pulumi: ["destroy", "--yes", "--skip-preview"] },
};

async function projectFor(contender: Contender, mock: Mock, parallel?: number): Promise<Project> {
  const program = contender === "snowplan" ? "snowplan.cjs" : "dynamic.cjs";
  const env = { BENCH_CONTENDER: contender, PULUMI_PARALLEL: parallel?.toString() };
  const project = await createProject({ mock, env, program: `require("./${program}");` });
  for (const file of [program, "model.cjs"])
    copyFileSync(join(__dirname, "programs", file), join(project.dir, file));
  return project;
}

function objectsAfter(scenario: Scenario, objects: BenchObject[]): BenchObject[] {
  if (scenario === "edit") return withEdits(objects, 1, "Second version");
  return scenario === "edit-tenth" ? withEdits(objects, objects.length / 10, "Third version") : objects;
}

async function runContender(
  measured: Case,
  owner: Contender,
  { scenarios, contenders, repeats }: Selection,
  report: (result: Result) => void,
): Promise<void> {
  const objects = mixedStack(measured.size, measured.layout);
  const pulumi = join(await provideEngine(), "pulumi");
  const mock = await startMock();
  const project = await projectFor(owner, mock, measured.parallel);
  const { dir, env } = project;
  const declare = (declared: BenchObject[]): void =>
    writeFileSync(join(dir, "objects.json"), JSON.stringify(declared));
  const record = async (
    scenario: Scenario,
    contender: Contender,
    run: () => Promise<Usage>,
  ): Promise<void> => {
    mock.log.length = mock.logins.length = 0;
    const usage = await run();
    const reads = mock.log.filter(({ sql }) => isRead(sql)).length;
    const traffic = { statements: mock.log.length, reads, logins: mock.logins.length };
    report({ ...measured, scenario, contender, ...usage, ...traffic });
  };
  const runOwn = async (scenario: Scenario): Promise<Usage & Pick<Result, "stateBytes">> => {
    const command = COMMANDS[scenario];
    declare(objectsAfter(scenario, objects));
    const usage = await ("pulumi" in command
      ? measure(pulumi, command.pulumi, { cwd: dir, env })
      : measure(process.execPath, [SNOWPLAN, ...command.snowplan], { cwd: dir, env }));
    return { ...usage, stateBytes: statSync(join(dir, "../state/.pulumi/stacks/test/dev.json")).size };
  };
  try {
    if (!scenarios.includes("up")) {
      declare(objects);
      succeeded(await project.pulumi(UP, { env: { PULUMI_SKIP_CHECKPOINTS: "true" } }));
    }
    mock.latencyMs = measured.latencyMs;
    for (const scenario of SCENARIOS.filter((it) => scenarios.includes(it))) {
      const isOurs = owner === "snowplan";
      const peers = isOurs && scenario === "plan" ? contenders.filter(isPeer) : [];
      const takesPart = contenders.includes(owner) && (isOurs || "pulumi" in COMMANDS[scenario]);
      for (let round = 0; round < (READ_ONLY.includes(scenario) ? repeats : 1); round++) {
        if (takesPart) await record(scenario, owner, () => runOwn(scenario));
        for (const peer of peers) await record(scenario, peer, () => planWithPeer(peer, objects, mock));
      }
    }
  } finally {
    await project.remove();
    await mock.close();
  }
}

/** The peers plan against the account that pulumi-snowplan has filled. */
export async function runCase(
  measured: Case,
  selection: Selection,
  report: (result: Result) => void,
): Promise<void> {
  const usesEngine = selection.scenarios.some((scenario) => "pulumi" in COMMANDS[scenario]);
  const owners = new Set(selection.contenders.map((it) => (isPeer(it) ? "snowplan" : it)));
  for (const owner of owners)
    if (owner === "snowplan" || usesEngine) await runContender(measured, owner, selection, report);
}

/** The median of 11 runs, in milliseconds. */
export async function timeHelp(): Promise<number> {
  const times: number[] = [];
  while (times.length < 11) {
    const { seconds } = await measure(process.execPath, [SNOWPLAN, "--help"], { cwd: __dirname, env: {} });
    times.push(seconds * 1000);
  }
  return times.sort((left, right) => left - right)[5] as number;
}
