// Drives the real gate and lifecycle in this process as the engine would, for tests that need thousands of runs.
import { kindNamed } from "../../provider/kinds";
import { declare, hasIdentity, parseInputs } from "../../provider/model/inputs";
import type { Spec } from "../../provider/model/kind";
import type { Deployment, ReportOptions } from "../../provider/pulumi/deployment";
import { type Applicant, type Engine, Gate } from "../../provider/pulumi/gate";
import { readJournal, writeJournal } from "../../provider/pulumi/journal";
import { Lifecycle, OperationError } from "../../provider/pulumi/lifecycle";
import type { PlanRecord, Reporter } from "../../provider/pulumi/reporter";
import { declaredWarehouse, Run } from "../../provider/pulumi/run";
import { JOURNAL, TYPE_PREFIX, withoutUndefined } from "../../provider/pulumi/state";
import type { Driver } from "../../provider/snowflake/driver";
import { type Pace, Steps } from "./steps";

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
  /** By Pulumi names, as the program registered them. */
  dependencies: Record<string, string[]>;
  wasKilled: boolean;
}

export interface Target {
  env: NodeJS.ProcessEnv;
  config?: Record<string, string>;
  now?(): Date;
  /** snowflake-sdk if left out. */
  driver?: Driver;
  /** Makes the keys of the state URNs, to work on a real engine's state. */
  urnPrefix?: string;
  /** Sees each statement before it is sent, and may throw to stop it. */
  beforeStatement?(sql: string): void;
}

/** As --target and --exclude, by Pulumi names. */
export interface Selection {
  target?: string[];
  exclude?: string[];
}

/** As kill -9: nothing more is sent, and nothing more is saved. */
export interface Kill {
  /** Is asked about each statement. The first that it picks is the last to run. */
  at(sql: string): boolean;
  /** Not even that one runs. */
  isBefore?: boolean;
  /** As a large `snowplan apply`: the journal of the whole plan is saved first, and then nothing until the end. */
  savesOnlyJournal?: boolean;
}

export type RunOptions = Selection & Pace & { kill?: Kill };

/** One command of the engine. */
interface Operation {
  lifecycle: Lifecycle;
  result: RunResult;
  steps: Steps;
}

const NEVER = new Promise<never>(() => undefined);

export function emptyResult(): RunResult {
  return { changed: [], plans: [], sql: [], warnings: [], dependencies: {}, wasKilled: false };
}

const JOURNAL_URN = `urn:pulumi:dev::test::${TYPE_PREFIX}${JOURNAL}::snowplan`;

export class SimulatedStack {
  /** By kind and Pulumi name, which stand in for a URN. */
  state = new Map<string, Saved>();
  journal?: Spec;

  constructor(private readonly target: Target) {}

  preview(resources: Resources, env?: NodeJS.ProcessEnv, options: RunOptions = {}): Promise<RunResult> {
    return this.operate(env, options, (operation) => this.deploy(operation, resources, true, options));
  }

  /** With the preview skipped. */
  async up(resources: Resources, env?: NodeJS.ProcessEnv, options: RunOptions = {}): Promise<RunResult> {
    if (options.kill?.savesOnlyJournal) {
      this.journal = await this.withPlan(resources, env, async ({ roster, allSlices }) => {
        await roster.intend(allSlices);
        return writeJournal(roster.nextJournal());
      });
    }
    return this.operate(env, options, (operation) => this.deploy(operation, resources, false, options));
  }

  /** As `pulumi destroy`, which does not run the program. */
  destroy(env?: NodeJS.ProcessEnv, options: RunOptions = {}): Promise<RunResult> {
    return this.operate(env, options, async (operation) => {
      await this.deleteAll([...this.state.keys()], operation);
      this.journal = undefined;
    });
  }

  /** `changed` holds what drifted or is gone. */
  refresh(env?: NodeJS.ProcessEnv, options: Pace = {}): Promise<RunResult> {
    return this.operate(env, options, async ({ lifecycle, result, steps }) => {
      if (this.journal) lifecycle.refresh.noteJournal(readJournal(this.journal));
      const refreshOne = async ([key, saved]: [string, Saved]): Promise<void> => {
        const found = await lifecycle.refresh.read(saved.outputs);
        if (found) this.state.set(key, { ...saved, inputs: found.inputs, outputs: found.props });
        else this.state.delete(key);
        if (!found || (found.props.snowplan as { drift?: unknown }).drift)
          result.changed.push(pulumiName(key));
      };
      await Promise.all([...this.state].map((entry) => steps.run(() => refreshOne(entry))));
    });
  }

  /** With the same state, on the same account. */
  copy(): SimulatedStack {
    return Object.assign(new SimulatedStack(this.target), {
      state: new Map(this.state),
      journal: this.journal,
    });
  }

  /** What `pulumi:pulumi:readStackResourceOutputs` gives. */
  savedOutputs(): Record<string, Spec> {
    const outputs = [...this.state].map(([key, saved]) => [key, saved.outputs] as const);
    return { ...Object.fromEntries(outputs), ...(this.journal && { [JOURNAL_URN]: this.journal }) };
  }

  /** The program's part in `snowplan plan`, whose planner is open already. */
  async declareTo(lifecycle: Lifecycle, resources: Resources, warnings: string[] = []): Promise<void> {
    const operation = { lifecycle, result: { ...emptyResult(), warnings }, steps: new Steps() };
    await this.runProgram(operation, resources, { registersLeast: true });
  }

  /** As `snowplan plan`, which no refusal stops. `work` gets the plan while it is still connected. */
  async withPlan<T>(
    resources: Resources,
    env: NodeJS.ProcessEnv | undefined,
    work: (deployment: Deployment) => T,
  ): Promise<Awaited<T>> {
    let outcome!: Awaited<T>;
    const plan = async ({ lifecycle }: Operation): Promise<void> => {
      await lifecycle.deployment.open({ saved: withoutUndefined(this.savedOutputs()), isPreview: true });
      await this.declareTo(lifecycle, resources);
      outcome = await work(lifecycle.deployment);
    };
    await this.operate(env, {}, plan, { isSelected: () => true, allowsDataLoss: () => false });
    return outcome;
  }

  private async operate(
    env: NodeJS.ProcessEnv | undefined,
    { kill, ...pace }: RunOptions,
    work: (operation: Operation) => Promise<void>,
    reportOptions?: ReportOptions,
  ): Promise<RunResult> {
    const { config, now, driver } = this.target;
    const run = new Run((key) => config?.[key], { ...this.target.env, ...env }, now, driver);
    const [result, steps] = [emptyResult(), new Steps(pace)];
    const atStart = this.copy();
    let leftByKill: SimulatedStack | undefined;
    let onKill!: () => void;
    const killed = new Promise<void>((resolve) => (onKill = resolve));
    const query = run.query.bind(run);
    run.query = async (sql, session) => {
      if (result.wasKilled) return NEVER;
      this.target.beforeStatement?.(sql);
      if (kill?.at(sql)) {
        result.wasKilled = true;
        leftByKill = kill.savesOnlyJournal ? atStart : this.copy();
        steps.fail(new Error("The run was killed."));
        onKill();
        if (kill.isBefore) return NEVER;
      }
      return query(sql, session).finally(() => (result.wasKilled ? NEVER : undefined));
    };
    const reporter: Reporter = {
      async script(records) {
        result.plans.push(...records);
        result.sql.push(...records.flatMap(({ steps }) => steps.map(({ sql }) => sql)));
      },
      note: async (_severity, message) => void result.warnings.push(message),
    };
    try {
      const lifecycle = new Lifecycle(run, reporter, reportOptions);
      await Promise.race([killed, steps.outcomeOf(work({ lifecycle, result, steps }))]);
      return result;
    } finally {
      await run.close();
      Object.assign(this, leftByKill);
    }
  }

  private async deploy(
    operation: Operation,
    resources: Resources,
    isPreview: boolean,
    { target, exclude }: Selection,
  ): Promise<void> {
    const isSelected = (key: string): boolean =>
      (target?.includes(pulumiName(key)) ?? true) && !exclude?.includes(pulumiName(key));
    await operation.lifecycle.deployment.open({ saved: withoutUndefined(this.savedOutputs()), isPreview });
    const registered = await this.runProgram(operation, resources, { isPreview, isSelected });
    const gone = [...this.state.keys()].filter((key) => !registered.has(key) && isSelected(key));
    if (isPreview) operation.result.changed.push(...gone.map(pulumiName));
    else await this.deleteAll(gone, operation);
  }

  /** Returns what has registered. */
  private async runProgram(
    { lifecycle, result, steps }: Operation,
    resources: Resources,
    { isPreview = true, registersLeast = false, isSelected = (_key: string): boolean => true },
  ): Promise<Set<string>> {
    const { deployment } = lifecycle;
    const registered = new Set<string>();
    const register = (key: string, work: () => Promise<void>): Promise<void> =>
      steps.run(async () => {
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
        applicantFor(this.target.urnPrefix ?? "", name, resource, (key, news, dependencies) =>
          register(key, async () => {
            result.dependencies[name] = dependencies.map(pulumiName);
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
  private async deleteAll(keys: string[], { lifecycle, result, steps }: Operation): Promise<void> {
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
        Promise.all((dependents.get(key) ?? []).map(start)).then(() => steps.run(deleteIt));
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
  urnPrefix: string,
  name: string,
  { kind: kindName, secrets = [], ignoreChanges = [], ...args }: Resources[string],
  register: (key: string, news: Spec, dependencies: string[]) => Promise<void>,
): Applicant {
  const kind = kindNamed(kindName);
  const [urn, label] = [`${urnPrefix}${kindName}::${name}`, `${kindName} "${name}"`];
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

export function pulumiName(key: string): string {
  return key.slice(key.lastIndexOf("::") + 2);
}
