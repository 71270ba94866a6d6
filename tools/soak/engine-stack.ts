// The simulated stack's commands, on the real Pulumi engine.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Mock } from "../../mock";
import { readJournal } from "../../provider/pulumi/journal";
import { JOURNAL, TYPE_PREFIX } from "../../provider/pulumi/state";
import { createProject, type Project, type State, succeeded } from "../engine/project";
import { inProcessDriver } from "../simulator/driver";
import {
  emptyResult,
  type Resources,
  type RunOptions,
  type RunResult,
  SimulatedStack,
} from "../simulator/stack";

const URN_PREFIX = `urn:pulumi:dev::test::${TYPE_PREFIX}`;

function programText(resources: Resources): string {
  return `for (const [name, { kind, ...args }] of Object.entries(${JSON.stringify(resources)}))
    new sf[kind](name, args, { protect: false });`;
}

function flags({ target = [], exclude = [], parallel }: RunOptions): string[] {
  return [
    ...target.map((name) => `--target=**::${name}`),
    ...exclude.map((name) => `--exclude=**::${name}`),
    ...(parallel ? [`--parallel=${parallel}`] : []),
  ];
}

/** With --show-secrets, an export wraps each secret's JSON. */
function revealed(_key: string, value: unknown): unknown {
  const { plaintext } = (value ?? {}) as { plaintext?: string };
  return plaintext === undefined ? value : JSON.parse(plaintext);
}

const compact = (text: string): string => text.replace(/\s+/g, " ");

export class EngineStack {
  private exported?: Promise<State>;

  private constructor(
    private readonly mock: Mock,
    private readonly project: Project,
  ) {}

  static async on(mock: Mock): Promise<EngineStack> {
    return new EngineStack(mock, await createProject({ mock, program: "" }));
  }

  /** A simulated stack with the engine's state. */
  async copy(): Promise<SimulatedStack> {
    this.exported ??= this.project
      .pulumi(["stack", "export", "--show-secrets"])
      .then((result) => JSON.parse(succeeded(result).stdout, revealed) as State);
    const { resources = [] } = (await this.exported).deployment;
    const { mock } = this;
    const stack = new SimulatedStack({ env: mock.env, driver: inProcessDriver(mock), urnPrefix: URN_PREFIX });
    for (const { urn, type, inputs = {}, outputs = {}, dependencies = [] } of resources) {
      if (!type.startsWith(TYPE_PREFIX)) continue;
      if (type !== TYPE_PREFIX + JOURNAL) stack.state.set(urn, { inputs, outputs, dependencies });
      else if (!stack.journal || readJournal(outputs).serial > readJournal(stack.journal).serial)
        stack.journal = outputs;
    }
    return stack;
  }

  /** The printed script lacks the plan's edges. They come from a simulated preview, which must show the same statements. */
  async preview(resources: Resources, env?: NodeJS.ProcessEnv, options: RunOptions = {}): Promise<RunResult> {
    this.project.write(programText(resources));
    const { output } = succeeded(await this.project.pulumi(["preview", ...flags(options)], { env }));
    const simulated = await (await this.copy()).preview(resources, env, options);
    const printed = compact(output);
    const blocks = printed.match(/-- (create|adopt|update|rebuild|delete) [A-Z]/g) ?? [];
    assert.equal(
      blocks.length,
      simulated.plans.length,
      `The engine's preview has other resources:\n${output}`,
    );
    for (const sql of simulated.sql)
      assert.ok(printed.includes(compact(sql)), `The engine's preview lacks ${sql}:\n${output}`);
    return simulated;
  }

  /** With the preview skipped. After a kill it releases the stack's lock. */
  async up(resources: Resources, env?: NodeJS.ProcessEnv, options: RunOptions = {}): Promise<RunResult> {
    const { mock, project } = this;
    const { kill } = options;
    assert.ok(!kill?.savesOnlyJournal, "`pulumi up` saves each step.");
    project.write(programText(resources));
    this.exported = undefined;
    let wasKilled = false;
    // The provider hears nothing more, from the chosen statement until it is dead.
    const isLast = (sql: string): boolean => !wasKilled && (wasKilled = kill?.at(sql) ?? false);
    mock.injectFault({ match: () => wasKilled, fault: "unavailable", times: Infinity });
    mock.injectFault({ match: isLast, fault: kill?.isBefore ? "unavailable" : "hang" });
    const running = project.start(["up", "--yes", "--skip-preview", ...flags(options)], { env });
    while (!wasKilled && !(await Promise.race([running.result, sleep(20)])));
    const result = await running.kill();
    mock.clearFaults();
    succeeded(wasKilled ? await project.pulumi(["cancel", "--yes"]) : result);
    return { ...emptyResult(), wasKilled };
  }

  async refresh(): Promise<void> {
    this.exported = undefined;
    succeeded(await this.project.pulumi(["refresh", "--yes", "--skip-preview"]));
  }

  remove(): Promise<void> {
    return this.project.remove();
  }
}
