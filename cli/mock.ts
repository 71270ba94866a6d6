import { setTimeout as sleep } from "node:timers/promises";
import { type Mock, startMock } from "../mock";
import { stoppingInOrder } from "./interrupts";
import { say } from "./terminal";

const TICK_MS = 1000;

export interface MockCommandOptions {
  port?: number;
  catalog?: string;
  latency?: number;
  probeReport?: string;
}

async function serve(mock: Mock, stop: AbortSignal): Promise<void> {
  const exports = Object.entries(mock.env).map(([name, value]) => `export ${name}='${value}'\n`);
  process.stdout.write(exports.join(""));
  say(`The mock listens on ${mock.url}. Export the variables above in another shell; Ctrl-C stops it.`);
  try {
    while (!stop.aborted) {
      await sleep(TICK_MS);
      // Tasks, alerts and refreshes run only as its clock is advanced past them.
      await mock.advance(Math.max(0, Date.now() - mock.now().getTime()));
      mock.clearLog();
    }
  } finally {
    await mock.close();
  }
}

export async function serveMock({ port, catalog, latency, probeReport }: MockCommandOptions): Promise<void> {
  const mock = await startMock({
    port,
    catalogFile: catalog,
    latencyMs: latency,
    probeReport,
    now: new Date(),
  }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE"
      ? new Error(`Port ${port} is in use. Choose another with --port.`)
      : error;
  });
  // It saves its catalog before it stops.
  await stoppingInOrder((stop) => serve(mock, stop));
}
