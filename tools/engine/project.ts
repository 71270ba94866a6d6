import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { offlineEnv, provideEngine } from "./engine";
import { start, succeeded, type Result, type Running } from "./processes";

export { succeeded, type Result, type Running };

const REPOSITORY = resolve(__dirname, "../..");

const LANGUAGES = {
  javascript: {
    file: "index.js",
    imports: {
      pulumi: 'const pulumi = require("@pulumi/pulumi");',
      sf: 'const sf = require("pulumi-snowplan");',
    },
  },
  typescript: {
    file: "index.ts",
    imports: {
      pulumi: 'import * as pulumi from "@pulumi/pulumi";',
      sf: 'import * as sf from "pulumi-snowplan";',
    },
  },
};

export interface ProjectOptions {
  /** Without one, the project has no connection but what `config` and `env` give it. */
  mock?: { env: NodeJS.ProcessEnv };
  /** Program text. `sf` and `pulumi` are imported for it, unless it imports them itself. */
  program: string;
  language?: keyof typeof LANGUAGES;
  /** The project's name; "test" by default. The stack is "dev". */
  name?: string;
  config?: Record<string, string | { secret: string }>;
  /** Undefined removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** The folder that holds `pulumi`; by default, `provideEngine()`. */
  engine?: string;
}

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  onOutput?: (text: string) => void;
}

export interface StateResource {
  urn: string;
  type: string;
  id?: string;
  protect?: boolean;
  inputs?: Record<string, unknown>;
  outputs?: Record<string, unknown>;
  dependencies?: string[];
  initErrors?: string[];
}

/** What `pulumi stack export` prints. */
export interface State {
  version: number;
  deployment: { resources?: StateResource[]; pending_operations?: unknown[] };
}

export interface Project {
  dir: string;
  env: NodeJS.ProcessEnv;
  write(program: string): void;
  /** Resolves whatever the exit code. `up`, `refresh` and `destroy` need `--yes`. */
  pulumi(args: string[], options?: RunOptions): Promise<Result>;
  /** Starts `pulumi` in a process group of its own, to be interrupted or killed. */
  start(args: string[], options?: RunOptions): Running;
  snowplan(args: string[], options?: RunOptions): Promise<Result>;
  state(): Promise<State>;
  /** Kills what is still running and deletes the folder. */
  remove(): Promise<void>;
}

/** A throwaway Pulumi project outside the checkout, which uses this checkout's build as an installed package. */
export async function createProject(options: ProjectOptions): Promise<Project> {
  const engine = options.engine ?? (await provideEngine());
  const root = realpathSync(mkdtempSync(join(tmpdir(), "snowplan-")));
  const dir = join(root, "project");
  const language = options.language ?? "javascript";
  scaffold(dir, options.name ?? "test", language);

  const env = {
    ...withoutAccounts(process.env),
    PATH: [engine, process.env.PATH].join(delimiter),
    NO_COLOR: "1",
    SNOWFLAKE_HOME: join(root, "snowflake"),
    ...offlineEnv(root),
    ...options.mock?.env,
    ...options.env,
  };
  const started: Running[] = [];
  const launch = (program: string, args: string[], run: RunOptions = {}, detached = false): Running => {
    const running = start(program, args, {
      cwd: dir,
      env: { ...env, ...run.env },
      onOutput: run.onOutput,
      detached,
    });
    started.push(running);
    return running;
  };
  const pulumi = join(engine, "pulumi");
  const project: Project = {
    dir,
    env,
    write: (program) => writeProgram(dir, language, program),
    pulumi: (args, run) => launch(pulumi, args, run).result,
    start: (args, run) => launch(pulumi, args, run, true),
    snowplan: (args, run) =>
      launch(process.execPath, [join(REPOSITORY, "dist/cli/main.js"), ...args], run).result,
    state: async () => JSON.parse(succeeded(await project.pulumi(["stack", "export"])).stdout) as State,
    remove: async () => {
      await Promise.allSettled(started.map((running) => running.kill()));
      await rm(root, { recursive: true, force: true });
    },
  };

  try {
    project.write(options.program);
    succeeded(await project.pulumi(["stack", "init", "dev"]));
    const settings = Object.entries(options.config ?? {}).flatMap(([key, value]) =>
      typeof value === "string" ? ["--plaintext", `${key}=${value}`] : ["--secret", `${key}=${value.secret}`],
    );
    if (settings.length > 0) succeeded(await project.pulumi(["config", "set-all", ...settings]));
  } catch (error) {
    await project.remove();
    throw error;
  }
  return project;
}

function scaffold(dir: string, name: string, language: keyof typeof LANGUAGES): void {
  const typescript = language === "typescript";
  const links = new Map([["pulumi-snowplan", REPOSITORY]]);
  for (const dependency of ["@pulumi/pulumi", ...(typescript ? ["typescript", "@types/node"] : [])]) {
    links.set(dependency, realpathSync(join(REPOSITORY, "node_modules", dependency)));
  }
  for (const [dependency, target] of links) {
    const link = join(dir, "node_modules", dependency);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(target, link, "junction");
  }
  const writeJson = (file: string, value: object): void =>
    writeFileSync(join(dir, file), JSON.stringify(value));
  writeFileSync(
    join(dir, "Pulumi.yaml"),
    `name: ${name}\nruntime:\n  name: nodejs\n  options:\n    typescript: ${typescript}\n`,
  );
  writeJson("package.json", { name, private: true, main: LANGUAGES[language].file });
  if (typescript) {
    const compilerOptions = { strict: true, target: "es2022", module: "commonjs", moduleResolution: "node" };
    writeJson("tsconfig.json", { compilerOptions: { ...compilerOptions, skipLibCheck: true } });
  }
}

function writeProgram(dir: string, language: keyof typeof LANGUAGES, program: string): void {
  const { file, imports } = LANGUAGES[language];
  const missing = Object.entries(imports).filter(
    ([name]) => !new RegExp(`\\b(const|as) ${name}\\b`).test(program),
  );
  // On the program's first line, so that line numbers in errors are those of the text.
  writeFileSync(join(dir, file), [...missing.map(([, line]) => line), program].join(" "));
}

/** The developer's own Snowflake account and Pulumi backend must be out of a throwaway project's reach. */
export function withoutAccounts(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const personal = /^(SNOWFLAKE_|SNOWPLAN_|PULUMI_|PRIVATE_KEY_PASSPHRASE$|FORCE_COLOR$)/;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !personal.test(name)));
}
