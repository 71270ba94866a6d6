import { setTimeout as sleep } from "node:timers/promises";
import { startMock } from "../mock";
import { say } from "./terminal";

const TICK_MS = 1000;

export interface MockCommandOptions {
  port?: number;
  catalog?: string;
  latency?: number;
}

export async function serveMock({ port, catalog, latency }: MockCommandOptions): Promise<void> {
  const mock = await startMock({ port, catalogFile: catalog, latencyMs: latency, now: new Date() }).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === "EADDRINUSE"
        ? new Error(`Port ${port} is in use. Choose another with --port.`)
        : error;
    },
  );
  let isStopped = false;
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => (isStopped = true));
  const exports = Object.entries(mock.env).map(([name, value]) => `export ${name}='${value}'\n`);
  process.stdout.write(exports.join(""));
  say(`The mock listens on ${mock.url}. Export the variables above in another shell; Ctrl-C stops it.`);
  try {
    while (!isStopped) {
      await sleep(TICK_MS);
      // Tasks, alerts and refreshes run only as its clock is advanced past them.
      await mock.advance(Math.max(0, Date.now() - mock.now().getTime()));
      mock.clearLog();
    }
  } finally {
    await mock.close();
  }
}
