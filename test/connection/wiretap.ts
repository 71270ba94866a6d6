import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { startMock } from "../../mock";
import { Connection } from "../../provider/snowflake/connection";
import { resolve, type Variables } from "./fixtures";

export const LOGIN = "/session/v1/login-request";
export const QUERY = "/queries/v1/query-request";
export const LOGOUT = "/session";

export interface Call {
  path: string;
  query: Record<string, string>;
  text: string;
  body: { data: Record<string, unknown>; sqlText?: string };
}

/** Returns the reply's body, or "hang up". `forward` gets the mock's answer. */
export type Interceptor = (call: Call, forward: () => Promise<unknown>) => unknown;

export function refusal(code: string, message = "refused") {
  return { success: false, code, message, data: { sqlState: "08001" } };
}

/** The mock behind a proxy that shows what the driver sends, and can answer in the mock's place. */
export async function tappedMock() {
  const mock = await startMock();
  const calls: Call[] = [];
  const interceptors = new Map<string, Interceptor>();
  const connections: Connection[] = [];

  async function relay(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url!, mock.url);
    const sent = await text(request);
    const body = sent.startsWith("{") ? JSON.parse(sent) : {};
    const call = { path: url.pathname, query: Object.fromEntries(url.searchParams), text: sent, body };
    calls.push(call);
    const forward = async () => {
      const headers = {
        "content-type": "application/json",
        authorization: request.headers.authorization ?? "",
      };
      return (await fetch(url, { method: request.method, headers, body: sent || undefined })).json();
    };
    const reply = await (interceptors.get(call.path)?.(call, forward) ?? forward());
    if (reply === "hang up") request.socket.destroy();
    else response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  }

  const server = createServer((request, response) =>
    relay(request, response).catch(() => response.destroy()),
  );
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const { port } = server.address() as AddressInfo;
  onTestFinished(async () => {
    await Promise.all(connections.map((connection) => connection.close()));
    server.close().closeAllConnections();
    await mock.close();
  });

  const env = { ...mock.env, SNOWFLAKE_PORT: String(port) };
  return {
    mock,
    env,
    url: `http://127.0.0.1:${port}`,
    calls: (path: string) => calls.filter((call) => call.path === path),
    intercept: (path: string, interceptor: Interceptor) => interceptors.set(path, interceptor),
    connect({ config = {} as Variables, files = {}, variables = {} as Variables, ...options } = {}) {
      const settings = resolve({ config, files, env: { ...env, ...variables } });
      const connection = new Connection(settings, {
        concurrency: 8,
        deadlineSeconds: 60,
        readDeadlineSeconds: 60,
        ...options,
      });
      connections.push(connection);
      return connection;
    },
  };
}
