// Calls between two processes of one run, over loopback. Nothing touches the disk, since they carry secrets.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import {
  createMessageConnection,
  ParameterStructures,
  ResponseError,
  SocketMessageReader,
  SocketMessageWriter,
} from "vscode-jsonrpc/node";

const HOST = "127.0.0.1";
const TOKEN_BYTES = 16;

export interface Peer<Remote> {
  /** The other side's methods. Only a call under way keeps this process alive. */
  remote: Remote;
  closed: Promise<void>;
  close(): void;
}

export interface Listener {
  /** A port, and the token without which a connection is dropped. */
  address: string;
  close(): void;
}

function attach<Remote>(socket: Socket, local: object): Peer<Remote> {
  const connection = createMessageConnection(
    new SocketMessageReader(socket),
    new SocketMessageWriter(socket),
  );
  connection.onRequest(async (method, params) => {
    try {
      return await (local as Record<string, (...args: unknown[]) => unknown>)[method]?.(
        ...(params as unknown[]),
      );
    } catch (error) {
      return new ResponseError(1, error instanceof Error ? error.message : String(error));
    }
  });
  connection.listen();
  let calls = 0;
  const call = (method: string, args: unknown[]): Promise<unknown> => {
    if (calls++ === 0) socket.ref();
    return connection
      .sendRequest(method, ParameterStructures.byPosition, args[0] ?? null, ...args.slice(1))
      .finally(() => --calls === 0 && socket.unref());
  };
  socket.setNoDelay().unref();
  return {
    remote: new Proxy(
      {},
      {
        get: (_, method: string) =>
          method === "then" ? undefined : (...args: unknown[]) => call(method, args),
      },
    ) as Remote,
    closed: new Promise<void>((resolve) => socket.once("close", resolve)).then(() => connection.dispose()),
    close: () => void socket.destroy(),
  };
}

/** Serves `local` to each process that knows the address. */
export async function listen<Remote>(
  local: object,
  onPeer?: (peer: Peer<Remote>) => void,
): Promise<Listener> {
  const token = randomBytes(TOKEN_BYTES);
  const server = createServer((socket) => {
    const admit = (): void => {
      const given = socket.read(TOKEN_BYTES) as Buffer | null;
      if (!given) return;
      socket.off("readable", admit);
      if (given.length !== TOKEN_BYTES || !timingSafeEqual(given, token)) return void socket.destroy();
      const peer = attach<Remote>(socket, local);
      onPeer?.(peer);
    };
    socket
      .unref()
      .on("error", () => socket.destroy())
      .on("readable", admit);
  });
  await once(server.listen(0, HOST), "listening");
  server.unref();
  return {
    address: `${(server.address() as AddressInfo).port}:${token.toString("hex")}`,
    close: () => void server.close(),
  };
}

export function isAddress(text: string): boolean {
  return /^\d+:[0-9a-f]+$/.test(text);
}

export async function dial<Remote>(address: string, local: object = {}): Promise<Peer<Remote>> {
  const [port, token = ""] = address.split(":");
  const socket = connect(Number(port), HOST);
  await once(socket, "connect");
  socket.write(Buffer.from(token, "hex"));
  return attach(socket, local);
}
