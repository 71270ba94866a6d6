import { execFileSync, spawn, type ChildProcess } from "node:child_process";

export interface Result {
  command: string;
  /** Null when a signal ended the process. */
  code: number | null;
  stdout: string;
  stderr: string;
  /** Both streams, in the order they arrived. */
  output: string;
}

export interface Running {
  child: ChildProcess;
  result: Promise<Result>;
  /** What it has printed so far. */
  output(): string;
  /** SIGKILL for the process and all it started, as when a CI runner dies. */
  kill(): Promise<Result>;
}

export interface StartOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** In a process group of its own, which Ctrl-C does not reach. */
  detached?: boolean;
  /** Receives both streams as they arrive. */
  onOutput?: (text: string) => void;
}

/** Never blocks the event loop, on which an in-process mock has to answer. */
export function start(program: string, args: string[], { onOutput, ...options }: StartOptions): Running {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const printed = { stdout: "", stderr: "", output: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      printed[stream] += text;
      printed.output += text;
      onOutput?.(text);
    });
  }
  const result = new Promise<Result>((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code) => resolve({ command: [program, ...args].join(" "), code, ...printed }));
  });
  const kill = (): Promise<Result> => {
    if (child.pid && child.exitCode === null && child.signalCode === null) killTree(child.pid);
    return result;
  };
  return { child, result, output: () => printed.output, kill };
}

export function succeeded(result: Result, expectedCode = 0): Result {
  if (result.code !== expectedCode) throw new Error(`${result.command} failed:\n${result.output}`);
  return result;
}

/** Pulumi gives each plugin a process group of its own, so killing the engine's group would leave the provider running. */
function killTree(root: number): void {
  const lines = execFileSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" })
    .trim()
    .split("\n");
  const pairs = lines.map((line) => line.trim().split(/\s+/).map(Number) as [number, number]);
  const tree = [root];
  for (const parent of tree) tree.push(...pairs.filter(([, ppid]) => ppid === parent).map(([pid]) => pid));
  for (const pid of tree) {
    try {
      process.kill(pid, "SIGKILL");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
  }
}
