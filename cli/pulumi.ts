// Runs the `pulumi` on the PATH.
import { type ChildProcess, spawn } from "node:child_process";
import { availableParallelism } from "node:os";
import { text } from "node:stream/consumers";
import { handlingInterrupts, type Interrupt } from "./interrupts";

/** The engine's default is 4 operations a core, but ours wait for Snowflake and not for a core. */
const PARALLEL = String(Math.max(32, 4 * availableParallelism()));
const INTERRUPT_AGAIN_MS = 250;

export interface Finished {
  succeeded: boolean;
  stdout: string;
  stderr: string;
}

export interface PulumiOptions {
  /** A `Stack`'s name. Before that is known, what the user typed; by default the selected one. */
  stack?: string;
  env?: NodeJS.ProcessEnv;
  /** For a run that changes things: its output shows as it comes, and an interrupt lets it stop in good order. */
  live?: boolean;
  input?: string;
}

const running = new Map<ChildProcess, Promise<unknown>>();
/** Set by an interrupt, and never settles: the process exits first. */
let exiting: Promise<never> | undefined;

/** For a command that is about to exit. No run of the engine starts or returns after it. */
export async function stopEngines(): Promise<void> {
  exiting = new Promise(() => undefined);
  // After one interrupt the engine waits for its providers. After a second it stops them, which SIGKILL would not.
  const interruptAll = (): void => running.forEach((_, child) => child.kill("SIGINT"));
  interruptAll();
  setInterval(interruptAll, INTERRUPT_AGAIN_MS);
  await Promise.allSettled(running.values());
}

function passOn(signal: Interrupt, engine: ChildProcess): true {
  // A terminal's Ctrl-C has reached the engine too, which would take a second one as a kill.
  if (signal !== "SIGINT") engine.kill("SIGINT");
  return true;
}

export async function runPulumi(
  args: string[],
  { stack, env, live, input }: PulumiOptions = {},
): Promise<Finished> {
  if (exiting) return exiting;
  const all = [...args, "--non-interactive", ...(stack === undefined ? [] : [`--stack=${stack}`])];
  const output = live ? process.stderr : "pipe";
  const child = spawn("pulumi", all, {
    // Only the caller knows whether a run can do without its saves, whatever the user has exported.
    env: { PULUMI_PARALLEL: PARALLEL, ...process.env, PULUMI_SKIP_CHECKPOINTS: "false", ...env },
    stdio: [input === undefined ? "ignore" : "pipe", output, output],
  });
  child.stdin?.end(input);
  const ended = new Promise<number | null>((resolve, reject) => {
    child.on("close", resolve).on("error", (error: NodeJS.ErrnoException) => {
      reject(error.code === "ENOENT" ? new Error("The pulumi command is not on the PATH.") : error);
    });
  }).finally(() => running.delete(child));
  running.set(child, ended);
  const [code, stdout, stderr] = await Promise.all([
    live
      ? handlingInterrupts(
          (signal) => passOn(signal, child),
          () => ended,
        )
      : ended,
    child.stdout ? text(child.stdout) : "",
    child.stderr ? text(child.stderr) : "",
  ]);
  return exiting ?? { succeeded: code === 0, stdout, stderr };
}

/** The engine's own reason for a failure, in one line. */
export function causeIn({ stderr }: Finished): string {
  const start = Math.max(stderr.search(/^error: /m), 0);
  return (
    stderr
      .slice(start)
      .replace(/^error: /, "")
      .replace(/\s+/g, " ")
      .trim() || "Pulumi was interrupted."
  );
}

export async function pulumiText(args: string[], options?: PulumiOptions): Promise<string> {
  const finished = await runPulumi(args, options);
  if (!finished.succeeded) throw new Error(causeIn(finished));
  return finished.stdout;
}

export async function pulumiJson<T>(args: string[], options?: PulumiOptions): Promise<T> {
  return JSON.parse(await pulumiText(args, options)) as T;
}
