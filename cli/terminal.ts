// Data goes to stdout, and everything else to stderr.
import { createInterface } from "node:readline/promises";
import { printable } from "../provider/plan/describe";

const QUIET_MS = 2000;
const LOG_EVERY_MS = 15_000;
const CLEAR_LINE = "\r\u001B[K";

export function say(message: string): void {
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ""}${printable(message)}\n`);
}

/** Ctrl-C and Ctrl-D give an empty answer. */
export async function ask(question: string): Promise<string> {
  if (!process.stdin.isTTY) throw new Error("There is no terminal to confirm on. Pass --yes to go ahead.");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once("close", () => resolve(""));
    terminal.question(question).then(resolve, () => resolve(""));
  });
  terminal.close();
  return answer;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Ends the command with the cause and no stack trace. */
export function fail(error: unknown): void {
  say(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}

/** Shows that long work goes on: in one line on a terminal, and now and then in a log. */
export async function withProgress<T>(
  activity: string,
  work: (update: (detail: string) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  const started = Date.now();
  let detail = "";
  let nextLog = QUIET_MS;
  const timer = setInterval(() => {
    const elapsed = Date.now() - started;
    const line = printable(`${activity}${detail && `: ${detail}`} (${Math.round(elapsed / 1000)} s)`);
    if (stderr.isTTY) stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
    else if (elapsed >= nextLog) {
      say(line);
      nextLog = elapsed + LOG_EVERY_MS;
    }
  }, 250);
  try {
    return await work((text) => (detail = text));
  } finally {
    clearInterval(timer);
    if (stderr.isTTY) stderr.write(CLEAR_LINE);
  }
}
