// What Ctrl-C does. It ends the command at once, except during work that has to stop in good order.
import { constants } from "node:os";

const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** Under `npx`, one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const SAME_KEYPRESS_MS = 1000;

export type Interrupt = (typeof INTERRUPTS)[number];

/** Returns whether it has dealt with the interrupt. If not, the command ends. */
type Handler = (signal: Interrupt) => boolean;

let handler: Handler | undefined;

export function exitCodeOf(signal: Interrupt): number {
  return 128 + constants.signals[signal];
}

export function exitOnInterrupt(beforeExit: () => Promise<void>): void {
  for (const signal of INTERRUPTS) {
    process.on(signal, () => {
      if (!handler?.(signal)) void beforeExit().then(() => process.exit(exitCodeOf(signal)));
    });
  }
}

export async function handlingInterrupts<T>(onInterrupt: Handler, work: () => Promise<T>): Promise<T> {
  const outer = handler;
  handler = onInterrupt;
  try {
    return await work();
  } finally {
    handler = outer;
  }
}

/** An interrupt aborts `stop`, with the signal as the reason, and lets the work finish. Only a second Ctrl-C does not wait. */
export function stoppingInOrder<T>(work: (stop: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const onInterrupt: Handler = (signal) => {
    firstAt ??= Date.now();
    controller.abort(signal);
    return signal !== "SIGINT" || Date.now() - firstAt < SAME_KEYPRESS_MS;
  };
  return handlingInterrupts(onInterrupt, () => work(controller.signal));
}
