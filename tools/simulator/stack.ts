// Drives the real gate and lifecycle in this process as the engine would, for tests that need thousands of runs.
import { kindNamed } from "../../provider/kinds";
import { declare, hasIdentity, parseInputs } from "../../provider/model/inputs";
import type { Spec } from "../../provider/model/kind";
import { type Applicant, type Engine, Gate } from "../../provider/pulumi/gate";
import { readJournal, writeJournal } from "../../provider/pulumi/journal";
import { Lifecycle, OperationError } from "../../provider/pulumi/lifecycle";
import type { PlanRecord, Reporter } from "../../provider/pulumi/reporter";
import { declaredWarehouse, Run } from "../../provider/pulumi/run";
import { JOURNAL, TYPE_PREFIX, withoutUndefined } from "../../provider/pulumi/state";

/** Resources by their Pulumi names. They refer to each other by Snowflake name; `name` must be given. */
export type Resources = Record<string, Spec & { kind: string; secrets?: string[]; ignoreChanges?: string[] }>;

export interface Saved {
  inputs: Spec;
  outputs: Spec;
  dependencies: string[];
}

export interface RunResult {
  /** The Pulumi names of the resources that were, or would be, created, updated or deleted. */
  changed: string[];
  /** As they were shown, with secrets masked. */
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

/** As --target and --exclude, by Pulumi names. */
export interface Selection {
  target?: string[];
  exclude?: string[];
}

/** How far a run has come, for one resource after another. After a failure nothing new starts. */
class Progress {
  private readonly running = new Set<Promise<unknown>>();
  private readonly errors: unknown[] = [];
  private stop!: () => void;
  readonly stopped: Promise<void>;

  constructor() {
    this.stopped = new Promise((resolve) => (this.stop = resolve));
  }

  /** As with the real engine, the caller never hears of work that failed or was not started. */
  step(work: () => Promise<void>): Promise<void> {
    return new Promise((resolve) => {
      if (this.errors.length > 0) return;
      const step = work().then(resolve, (error: unknown) => this.fail(error));
      this.running.add(step);
    });
  }

  fail(error: unknown): void {
    this.errors.push(error);
    this.stop();
  }

  async outcomeOf(run: Promise<unknown>): Promise<void> {
    await Promise.race([run.catch((error: unknown) => this.fail(error)), this.stopped]);
    await Promise.all(this.running);
    if (this.errors.length > 0) throw this.errors[0];
  }
}

const JOURNAL_URN = `urn:pulumi:dev::test::${TYPE_PREFIX}${JOURNAL}::snowplan`;

export class SimulatedStack {
  /** By kind and Pulumi name, which stand in for a URN. */
  state = new Map<string, Saved>();
  journal?: Spec;

  constructor(private readonly target: Target) {}

  preview(resources: Resources, env?: NodeJS.ProcessEnv, selection?: Selection): Promise<RunResult> {
    return this.withLifecycle(env, (lifecycle, result) =>
      this.deploy(lifecycle, result, resources, true, selection),
    );
  }

  /** With the preview skipped. */
  up(resources: Resources, env?: NodeJS.ProcessEnv, selection?: Selection): Promise<RunResult> {
    return this.withLifecycle(env, (lifecycle, result) =>
      this.deploy(lifecycle, result, resources, false, selection),
    );
  }

  /** As `pulumi destroy`, which does not run the program. */
  destroy(env?: NodeJS.ProcessEnv): Promise<RunResult> {
    return this.withLifecycle(env, async (lifecycle, result) => {
      const progress = new Progress();
      await progress.outcomeOf(this.deleteAll([...this.state.keys()], lifecycle, result, progress));
      this.journal = undefined;
    });
  }

  /** `changed` holds what drifted or is gone. */
  refresh(env?: NodeJS.ProcessEnv): Promise<RunResult> {
    return this.withLifecycle(env, async (lifecycle, result) => {
      if (this.journal) lifecycle.refresh.noteJournal(readJournal(this.journal));
      const refreshOne = async ([key, saved]: [string, Saved]): Promise<void> => {
        const found = await lifecycle.refresh.read(saved.outputs);
        if (found) this.state.set(key, { ...saved, inputs: found.inputs, outputs: found.props });
        else this.state.delete(key);
        if (!found || (found.props.snowplan as { drift?: unknown }).drift)
          result.changed.push(pulumiName(key));
      };
      const progress = new Progress();
      await progress.outcomeOf(
        Promise.all([...this.state].map((entry) => progress.step(() => refreshOne(entry)))),
      );
    });
  }

  /** What `pulumi:pulumi:readStackResourceOutputs` gives. */
  savedOutputs(): Record<string, Spec> {
    const outputs = [...this.state].map(([key, saved]) => [key, saved.outputs] as const);
    return { ...Object.fromEntries(outputs), ...(this.journal && { [JOURNAL_URN]: this.journal }) };
  }

  /** The program's part in `snowplan plan`, whose planner is open already. */
  async declareTo(lifecycle: Lifecycle, resources: Resources, warnings: string[] = []): Promise<void> {
    await this.runProgram(
      lifecycle,
      { changed: [], plans: [], sql: [], warnings },
      resources,
      new Progress(),
      { registersLeast: true },
    );
  }

  private async withLifecycle(
    env: NodeJS.ProcessEnv | undefined,
    work: (lifecycle: Lifecycle, result: RunResult) => Promise<void>,
  ): Promise<RunResult> {
    const result: RunResult = { changed: [], plans: [], sql: [], warnings: [] };
    const run = new Run((key) => this.target.config?.[key], { ...this.target.env, ...env }, this.target.now);
    const query = run.query.bind(run);
    run.query = async (sql, session) => {
      this.target.beforeStatement?.(sql);
      return query(sql, session);
    };
    const reporter: Reporter = {
      async script(records) {
        result.plans.push(...records);
        result.sql.push(...records.flatMap(({ steps }) => steps.map(({ sql }) => sql)));
      },
      note: async (_severity, message) => void result.warnings.push(message),
    };
    try {
      await work(new Lifecycle(run, reporter), result);
      return result;
    } finally {
      await run.close();
    }
  }

  private async deploy(
    lifecycle: Lifecycle,
    result: RunResult,
    resources: Resources,
    isPreview: boolean,
    selection: Selection = {},
  ): Promise<void> {
    const isSelected = (key: string): boolean =>
      (selection.target?.includes(pulumiName(key)) ?? true) && !selection.exclude?.includes(pulumiName(key));
    const progress = new Progress();
    const run = async (): Promise<void> => {
      await lifecycle.deployment.open({ saved: withoutUndefined(this.savedOutputs()), isPreview });
      const registered = await this.runProgram(lifecycle, result, resources, progress, {
        isPreview,
        isSelected,
      });
      const gone = [...this.state.keys()].filter((key) => !registered.has(key) && isSelected(key));
      if (isPreview) result.changed.push(...gone.map(pulumiName));
      else await this.deleteAll(gone, lifecycle, result, progress);
    };
    await progress.outcomeOf(run());
  }

  /** Returns what has registered. */
  private async runProgram(
    lifecycle: Lifecycle,
    result: RunResult,
    resources: Resources,
    progress: Progress,
    { isPreview = true, registersLeast = false, isSelected = (_key: string): boolean => true },
  ): Promise<Set<string>> {
    const { deployment } = lifecycle;
    const registered = new Set<string>();
    const register = (key: string, work: () => Promise<void>): Promise<void> =>
      progress.step(async () => {
        registered.add(key);
        if (isSelected(key)) await work();
      });
    const registerToFail = (key: string, urn?: string): Promise<void> =>
      register(key, async () => void (await checked(lifecycle, {}, { __obstacle: { urn } })));
    const engine: Engine = {
      settings: deployment.run.settings,
      connectionWarehouse: () => declaredWarehouse((key) => this.target.config?.[key], this.target.env),
      registersLeast,
      connect: async () => deployment,
      saveJournal: async () =>
        void (isPreview || (this.journal = writeJournal(deployment.roster.nextJournal()))),
      standIn: (urn) => registerToFail(urn, urn),
      probe: () => registerToFail("Plan::refused"),
      mayHaveSkippedCode: async () => false,
      warn: (text) => void result.warnings.push(text),
    };
    const gate = new Gate(engine);
    for (const [name, resource] of Object.entries(resources)) {
      gate.admit(
        applicantFor(name, resource, (key, news, dependencies) =>
          register(key, async () => {
            if (await this.converge(lifecycle, key, news, dependencies, isPreview)) result.changed.push(name);
          }),
        ),
      );
    }
    // As a program that waits for nothing: once when it has declared all, and twice when it ends.
    for (const isIdle of [false, true, true]) {
      await gate.advance(isIdle);
      await gate.drained();
    }
    await gate.finish();
    return registered;
  }

  private async converge(
    lifecycle: Lifecycle,
    key: string,
    news: Spec,
    dependencies: string[],
    isPreview: boolean,
  ): Promise<boolean> {
    const saved = this.state.get(key);
    const inputs = await checked(lifecycle, saved?.inputs ?? {}, news);
    const changes = !saved || (await lifecycle.diff(saved.outputs, inputs));
    if (isPreview) return changes;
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

  /** Each after those that depend on it. */
  private async deleteAll(
    keys: string[],
    lifecycle: Lifecycle,
    result: RunResult,
    progress: Progress,
  ): Promise<void> {
    const dependents = new Map(keys.map((key) => [key, [] as string[]]));
    for (const key of keys)
      for (const other of this.state.get(key)?.dependencies ?? []) dependents.get(other)?.push(key);
    const started = new Map<string, Promise<void>>();
    const start = (key: string): Promise<void> => {
      const deleteIt = async (): Promise<void> => {
        await lifecycle.delete((this.state.get(key) as Saved).outputs);
        this.state.delete(key);
        result.changed.push(pulumiName(key));
      };
      const running =
        started.get(key) ??
        Promise.all((dependents.get(key) ?? []).map(start)).then(() => progress.step(deleteIt));
      started.set(key, running);
      return running;
    };
    await Promise.all(keys.map(start));
  }
}

async function checked(lifecycle: Lifecycle, olds: Spec, news: Spec): Promise<Spec> {
  const { inputs, failures } = await lifecycle.check(olds, news);
  if (failures.length > 0) throw new Error(failures.map(({ reason }) => reason).join("\n"));
  return inputs;
}

function applicantFor(
  name: string,
  { kind: kindName, secrets = [], ignoreChanges = [], ...args }: Resources[string],
  register: (key: string, news: Spec, dependencies: string[]) => Promise<void>,
): Applicant {
  const kind = kindNamed(kindName);
  const [urn, label] = [`${kindName}::${name}`, `${kindName} "${name}"`];
  const inputs = parseInputs(kind, args, secrets);
  const { spec, unknown, problems } = inputs;
  const entry = hasIdentity(kind, inputs) ? { ...declare(kind, spec), label, unknown, secrets } : undefined;
  const known = { spec: withoutUndefined(spec), unknown, secrets, sources: entry?.sources, ignoreChanges };
  const application = { urn, kind: kindName, ...known, isReady: true, dependsOn: [], aliases: [] };
  const inspection = { problems, entry, isSettled: true, application };
  const news = { ...args, __context: { kind: kindName, urn, secrets } };
  return {
    label,
    inspect: () => inspection,
    isAwaited: () => false,
    register: (needs = []) =>
      register(
        urn,
        news,
        needs.flatMap((other) => other.inspect().application?.urn ?? []),
      ),
  };
}

function pulumiName(key: string): string {
  return key.slice(key.indexOf("::") + 2);
}
