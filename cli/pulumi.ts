// Runs the `pulumi` on the PATH.
import { spawn } from "node:child_process";
import { availableParallelism } from "node:os";
import { text } from "node:stream/consumers";

/** The engine's default is 4 operations a core, but ours wait for Snowflake and not for a core. */
const PARALLEL = String(Math.max(32, 4 * availableParallelism()));

export interface Finished {
  succeeded: boolean;
  stdout: string;
  stderr: string;
}

export interface PulumiOptions {
  /** By default the selected one. */
  stack?: string;
  env?: NodeJS.ProcessEnv;
  /** Shows the engine's output on stderr as it comes. */
  live?: boolean;
  input?: string;
}

export async function runPulumi(
  args: string[],
  { stack, env, live, input }: PulumiOptions = {},
): Promise<Finished> {
  const all = [...args, "--non-interactive", ...(stack === undefined ? [] : [`--stack=${stack}`])];
  const output = live ? process.stderr : "pipe";
  const child = spawn("pulumi", all, {
    env: { PULUMI_PARALLEL: PARALLEL, ...process.env, ...env },
    stdio: [input === undefined ? "ignore" : "pipe", output, output],
  });
  child.stdin?.end(input);
  // The engine must get to stop in good order: a terminal's interrupt reaches it too, and it takes a second as a kill.
  const interrupt = (): void => void child.kill("SIGINT");
  const wait = (): void => undefined;
  process.on("SIGTERM", interrupt).on("SIGINT", wait);
  const ended = new Promise<number | null>((resolve, reject) => {
    child.on("close", resolve).on("error", (error: NodeJS.ErrnoException) => {
      reject(error.code === "ENOENT" ? new Error("The pulumi command is not on the PATH.") : error);
    });
  }).finally(() => process.off("SIGTERM", interrupt).off("SIGINT", wait));
  const [code, stdout, stderr] = await Promise.all([
    ended,
    child.stdout ? text(child.stdout) : "",
    child.stderr ? text(child.stderr) : "",
  ]);
  return { succeeded: code === 0, stdout, stderr };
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
