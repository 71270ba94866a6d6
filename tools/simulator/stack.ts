// Drives the provider's lifecycle in this process as the engine would, for tests that need thousands of runs.
import { kindNamed } from "../../provider/kinds";
import { Lifecycle, OperationError } from "../../provider/pulumi/lifecycle";
import { ManifestWriter } from "../../provider/pulumi/manifest";
import { declare, parseInputs } from "../../provider/model/inputs";
import type { Spec } from "../../provider/model/kind";
import { prerequisites } from "../../provider/plan/order";
import { describeProblem } from "../../provider/model/problems";
import { checkRules, programOf } from "../../provider/kinds/rules";
import type { PlanRecord, Reporter } from "../../provider/pulumi/reporter";
import { declaredWarehouse, Run } from "../../provider/pulumi/run";

/** Resources by their Pulumi names. They refer to each other by Snowflake name; `name` must be given. */
export type Resources = Record<string, Spec & { kind: string; secrets?: string[] }>;

export interface Saved {
  inputs: Spec;
  outputs: Spec;
  dependencies: string[];
}

export interface RunResult {
  /** The Pulumi names of the resources that were, or would be, created, updated or deleted. */
  changed: string[];
  /** As they were shown, with secrets masked. A preview has none for deletes, like the engine's. */
  plans: PlanRecord[];
  sql: string[];
  warnings: string[];
}

export interface Target {
  env: NodeJS.ProcessEnv;
  config?: Record<string, string>;
  now?(): Date;
  /** Sees each statement before it is sent, and may throw to stop it. */
  beforeStatement?(sql: string): void;
}

interface Registration {
  key: string;
  news: Spec;
  dependencies: string[];
}

/** Runs `work` for each key once those that it waits for are done. After a failure nothing new starts. */
async function inDependencyOrder(
  keys: string[],
  waitsFor: (key: string) => string[],
  work: (key: string) => Promise<void>,
): Promise<void> {
  const started = new Map<string, Promise<void>>();
  const errors: unknown[] = [];
  const start = (key: string): Promise<void> => {
    const running =
      started.get(key) ??
      Promise.all(waitsFor(key).map(start))
        .then(() => (errors.length === 0 ? work(key) : undefined))
        .catch((error: unknown) => void errors.push(error));
    started.set(key, running);
    return running;
  };
  await Promise.all(keys.map(start));
  if (errors.length > 0) throw errors[0];
}

export class SimulatedStack {
  /** By kind and Pulumi name, as a URN has both. */
  state = new Map<string, Saved>();

  constructor(private readonly target: Target) {}

  preview(resources: Resources, env?: NodeJS.ProcessEnv): Promise<RunResult> {
    return this.deploy(resources, false, env);
  }

  /** With the preview skipped. */
  up(resources: Resources, env?: NodeJS.ProcessEnv): Promise<RunResult> {
    return this.deploy(resources, true, env);
  }

  destroy(env?: NodeJS.ProcessEnv): Promise<RunResult> {
    return this.deploy({}, true, env);
  }

  /** `changed` holds what drifted or is gone. */
  refresh(env?: NodeJS.ProcessEnv): Promise<RunResult> {
    return this.withLifecycle(env, async (lifecycle, result) => {
      const refreshOne = async (key: string): Promise<void> => {
        const saved = this.state.get(key) as Saved;
        const found = await lifecycle.read(saved.outputs);
        if (found) this.state.set(key, { ...saved, inputs: found.inputs, outputs: found.props });
        else this.state.delete(key);
        if (!found || (found.props.snowplan as { drift?: unknown }).drift)
          result.changed.push(pulumiName(key));
      };
      await inDependencyOrder([...this.state.keys()], () => [], refreshOne);
    });
  }

  private async withLifecycle(
    env: NodeJS.ProcessEnv | undefined,
    work: (lifecycle: Lifecycle, result: RunResult, run: Run) => Promise<void>,
  ): Promise<RunResult> {
    const result: RunResult = { changed: [], plans: [], sql: [], warnings: [] };
    const run = new Run((key) => this.target.config?.[key], { ...this.target.env, ...env }, this.target.now);
    const query = run.query.bind(run);
    run.query = async (sql, session) => {
      this.target.beforeStatement?.(sql);
      return query(sql, session);
    };
    const reporter: Reporter = {
      async plan(record) {
        result.plans.push(record);
        result.sql.push(...record.steps.map(({ sql }) => sql));
        result.warnings.push(...record.warnings);
      },
      warn: async (message) => void result.warnings.push(message),
    };
    try {
      await work(new Lifecycle(run, reporter), result, run);
      return result;
    } finally {
      await run.close();
    }
  }

  private register(
    resources: Resources,
    run: Run,
    manifest: ManifestWriter,
    result: RunResult,
  ): Map<string, Registration> {
    const parsed = Object.entries(resources).map(([name, { kind: kindName, secrets = [], ...args }]) => {
      const kind = kindNamed(kindName);
      const label = `${kindName} "${name}"`;
      const { spec, problems, unknown } = parseInputs(kind, args, secrets);
      if (problems[0]) throw new Error(`${label}: ${describeProblem(problems[0])}`);
      return {
        key: `${kindName}::${name}`,
        kind,
        args,
        entry: { ...declare(kind, spec), label, unknown, secrets },
      };
    });
    const entries = parsed.map(({ entry }) => entry);
    const program = programOf(entries);
    const connectionWarehouse = (): string | undefined =>
      declaredWarehouse((key) => this.target.config?.[key], this.target.env);
    const findings = checkRules({ program, entries, settings: run.settings, connectionWarehouse });
    const errors = findings.filter(({ severity }) => severity === "error");
    if (errors.length > 0) throw new Error(errors.map(({ text }) => text).join("\n"));
    result.warnings.push(...findings.map(({ text }) => text));
    const position = manifest.append(entries);
    const keyOf = new Map(parsed.map(({ key, entry }) => [entry.id, key]));
    return new Map(
      parsed.map(({ key, kind, args, entry }) => {
        const __context = { kind: kind.name, urn: key, secrets: entry.secrets, program: position };
        const dependencies = prerequisites(kind, entry, program).flatMap((id) => keyOf.get(id) ?? []);
        return [key, { key, news: { ...args, __context }, dependencies }];
      }),
    );
  }

  private deploy(
    resources: Resources,
    applying: boolean,
    env: NodeJS.ProcessEnv | undefined,
  ): Promise<RunResult> {
    const manifest = new ManifestWriter();
    const deploying = this.withLifecycle(env, async (lifecycle, result, run) => {
      const registered = this.register(resources, run, manifest, result);
      await inDependencyOrder(
        [...registered.keys()],
        (key) => registered.get(key)?.dependencies ?? [],
        async (key) => {
          if (await this.converge(lifecycle, registered.get(key) as Registration, applying))
            result.changed.push(pulumiName(key));
        },
      );
      const gone = [...this.state.keys()].filter((key) => !registered.has(key));
      result.changed.push(...gone.map(pulumiName));
      const dependents = (key: string): string[] =>
        gone.filter((other) => this.state.get(other)?.dependencies.includes(key));
      await inDependencyOrder(applying ? gone : [], dependents, async (key) => {
        await lifecycle.delete((this.state.get(key) as Saved).outputs);
        this.state.delete(key);
      });
    });
    return deploying.finally(() => manifest.remove());
  }

  private async converge(
    lifecycle: Lifecycle,
    { key, news, dependencies }: Registration,
    applying: boolean,
  ): Promise<boolean> {
    const saved = this.state.get(key);
    const { inputs, failures } = await lifecycle.check(saved?.inputs ?? {}, news);
    if (failures.length > 0) throw new Error(failures.map(({ reason }) => reason).join("\n"));
    const changes = !saved || (await lifecycle.diff(saved.outputs, inputs));
    if (!applying) return changes;
    try {
      const outputs = !saved
        ? (await lifecycle.create(inputs)).outs
        : changes
          ? await lifecycle.update(saved.outputs, inputs)
          : saved.outputs;
      this.state.set(key, { inputs, outputs, dependencies });
      return changes;
    } catch (error) {
      if (error instanceof OperationError && error.state)
        this.state.set(key, { inputs, outputs: error.state, dependencies });
      throw error;
    }
  }
}

function pulumiName(key: string): string {
  return key.slice(key.indexOf("::") + 2);
}
