// Takes the contenders through the scenarios, each on a mock and a stack of its own.
import { copyFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Mock, startMock } from "../../mock";
import { provideEngine } from "../engine/engine";
import { createProject, type Project, succeeded } from "../engine/project";
import { isRead } from "../simulator/statements";
import { measure, type Usage } from "./measure";
import { type BenchObject, type Layout, mixedStack, withBulk } from "./objects";
import { isPeer, planWithPeer } from "./peers";
import { DESTROY, PLAN_FILE, recipeOf, type Scenario, SCENARIOS, UP } from "./scenarios";

export const CONTENDERS = ["snowplan", "floor", "baseline", "snowddl", "snowcap"] as const;
export type Contender = (typeof CONTENDERS)[number];

export interface Case {
  size: number;
  layout: Layout;
  latencyMs: number;
  isBulky?: boolean;
  /** The engine's, as environment variables. */
  settings?: Record<string, string>;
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

/** A contender's own account and stack. */
interface Rig {
  mock: Mock;
  project: Project;
  isDeployed: boolean;
}

async function startRig(owner: Contender, { settings }: Case): Promise<Rig> {
  const mock = await startMock();
  const program = owner === "snowplan" ? "snowplan.cjs" : "dynamic.cjs";
  const env = { ...settings, BENCH_CONTENDER: owner };
  const project = await createProject({ mock, env, program: `require("./${program}");` });
  for (const file of [program, "model.cjs"])
    copyFileSync(join(__dirname, "programs", file), join(project.dir, file));
  return { mock, project, isDeployed: false };
}

function declare({ project }: Rig, objects: BenchObject[]): void {
  writeFileSync(join(project.dir, "objects.json"), JSON.stringify(objects));
}

/** Fills or empties the account, for a run that leaves out the scenario that would have. */
async function prepare(rig: Rig, objects: BenchObject[], isDeployed: boolean): Promise<void> {
  if (rig.isDeployed === isDeployed) return;
  rig.mock.latencyMs = 0;
  declare(rig, objects);
  const env = { PULUMI_SKIP_CHECKPOINTS: "true", PULUMI_PARALLEL: "32" };
  succeeded(await rig.project.pulumi(isDeployed ? UP : DESTROY, { env }));
  rig.isDeployed = isDeployed;
}

async function savePlan(rig: Rig, objects: BenchObject[]): Promise<void> {
  declare(rig, objects);
  succeeded(await rig.project.snowplan(["plan", "--out", PLAN_FILE]), 2);
}

function takesPart(contender: Contender, scenario: Scenario): boolean {
  // snowcap refuses a dynamic table that reads another, unless that one exists.
  if (isPeer(contender)) return scenario === "plan" || (scenario === "first-plan" && contender !== "snowcap");
  return contender === "snowplan" || "pulumi" in recipeOf(scenario).command;
}

/** The peers plan against the account that pulumi-snowplan has filled. */
function ownerOf(contender: Contender): Contender {
  return isPeer(contender) ? "snowplan" : contender;
}

async function runCommand(
  scenario: Scenario,
  rig: Rig,
  objects: BenchObject[],
): Promise<Usage & Pick<Result, "stateBytes">> {
  const { command, edit, variant } = recipeOf(scenario);
  const options = { cwd: rig.project.dir, env: { ...rig.project.env, BENCH_VARIANT: variant } };
  declare(rig, edit?.(objects) ?? objects);
  const usage = await ("pulumi" in command
    ? measure(join(await provideEngine(), "pulumi"), command.pulumi, options)
    : measure(process.execPath, [SNOWPLAN, ...command.snowplan], options, command.code));
  const stacks = join(options.cwd, "../state/.pulumi/stacks/test");
  const state = readdirSync(stacks).find((file) => /^dev\.json(\.gz|\.zst)?$/.test(file)) as string;
  return { ...usage, stateBytes: statSync(join(stacks, state)).size };
}

/** Contenders take turns at each scenario, so that a machine whose speed wanders treats them alike. */
export async function runCase(
  measured: Case,
  { scenarios, contenders, repeats }: Selection,
  report: (result: Result) => void,
): Promise<void> {
  const plain = mixedStack(measured.size, measured.layout);
  const objects = measured.isBulky ? withBulk(plain) : plain;
  const turns = SCENARIOS.filter((it) => scenarios.includes(it)).flatMap((scenario) => {
    const round = contenders
      .filter((it) => takesPart(it, scenario))
      .map((contender) => ({ scenario, contender }));
    return Array.from({ length: recipeOf(scenario).leaves ? 1 : repeats }, () => round).flat();
  });
  const rigs = new Map<Contender, Rig>();
  try {
    for (const { scenario, contender } of turns) {
      const owner = ownerOf(contender);
      const rig = rigs.get(owner) ?? (await startRig(owner, measured));
      rigs.set(owner, rig);
      const { startsEmpty, leaves } = recipeOf(scenario);
      await prepare(rig, objects, !startsEmpty);
      if (scenario === "apply") await savePlan(rig, objects);
      if (leaves) rig.isDeployed = leaves === "objects";
      rig.mock.latencyMs = measured.latencyMs;
      const { log, logins } = rig.mock;
      log.length = logins.length = 0;
      const usage = await (isPeer(contender)
        ? planWithPeer(contender, objects, rig.mock)
        : runCommand(scenario, rig, objects));
      const reads = log.filter(({ sql }) => isRead(sql)).length;
      report({
        ...measured,
        scenario,
        contender,
        ...usage,
        statements: log.length,
        reads,
        logins: logins.length,
      });
    }
  } finally {
    for (const { project, mock } of rigs.values()) {
      await project.remove();
      await mock.close();
    }
  }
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
