import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import type { Api } from "./api";

export const HOST = "127.0.0.1";

async function readBody(request: IncomingMessage): Promise<Record<string, unknown>> {
  const bytes = await buffer(request);
  const text = (request.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes).toString();
  return text === "" ? {} : { ...(JSON.parse(text) as object) };
}

async function respond(api: Api, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const outcome = await api.handle({
    url: new URL(request.url ?? "/", `http://${HOST}`),
    token: /Token="(.*)"/.exec(request.headers.authorization ?? "")?.[1],
    body: await readBody(request),
  });
  if (outcome === "hang") return;
  if (outcome === "drop") request.socket.destroy();
  else if (outcome === "unavailable") response.writeHead(503).end();
  else if (outcome === "not-found") response.writeHead(404).end();
  else response.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify(outcome));
}

export async function listen(api: Api, port: number): Promise<Server> {
  // Idle sockets stay open: closing one just as the driver reuses it would cost a slow retry.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    respond(api, request, response).catch((error: unknown) => response.writeHead(400).end(String(error)));
  });
  await once(server.listen(port, HOST), "listening");
  return server;
}
