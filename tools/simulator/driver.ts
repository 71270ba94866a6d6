// Stands in for snowflake-sdk, and hands its requests to the mock without HTTP. The provider's sessions and the
// mock's logins, log and faults work as ever. test/plan/simulator.test.ts holds it to the real driver.
import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import type * as Sdk from "snowflake-sdk";
import type { Mock } from "../../mock";
import type { Reply, WireResult } from "../../mock/http/wire";
import type { Driver } from "../../provider/snowflake/driver";

const TOKEN_EXPIRED = "390112";
const STILL_RUNNING = "333334";

type Done = (error?: Error) => void;

function valueOf(text: string | null, type: string): unknown {
  if (text === null || type === "text" || type === "variant") return text;
  if (type === "boolean") return text === "1";
  if (type === "date") return new Date(Number(text) * 86_400_000);
  if (type.startsWith("timestamp")) return new Date(Math.round(Number(text) * 1000));
  return Number(text);
}

function report(work: Promise<unknown>, done: Done): void {
  work.then(() => done(), done);
}

class Connection {
  private tokens: { token?: string; masterToken?: string } = {};

  constructor(
    private readonly mock: Pick<Mock, "url" | "request">,
    private readonly options: Sdk.ConnectionOptions,
  ) {}

  connect(done: Done): void {
    const { account, username, password, token, authenticator, queryTag } = this.options;
    const { role: roleName, warehouse, database: databaseName, schema: schemaName } = this.options;
    const context = Object.entries({ roleName, warehouse, databaseName, schemaName }).filter(([, it]) => it);
    const data = {
      ACCOUNT_NAME: account,
      LOGIN_NAME: username,
      PASSWORD: password,
      TOKEN: token,
      AUTHENTICATOR: authenticator,
      SESSION_PARAMETERS: { QUERY_TAG: queryTag },
    };
    const path = `/session/v1/login-request?${new URLSearchParams(context as [string, string][])}`;
    report(
      this.post(path, { data }).then((reply) => (this.tokens = reply.data as object)),
      done,
    );
  }

  execute({
    sqlText,
    describeOnly,
    complete,
  }: {
    sqlText: string;
    describeOnly?: boolean;
    complete: Done;
  }): object {
    const requestId = randomUUID();
    let result: Partial<WireResult> = {};
    const run = async (): Promise<void> => {
      const note = (reply: Reply): unknown => (result = reply.data ?? {});
      let reply = await this.post(
        `/queries/v1/query-request?requestId=${requestId}`,
        { sqlText, describeOnly },
        note,
      );
      while (reply.code === STILL_RUNNING)
        reply = await this.post(`/queries/${result.queryId}/result`, {}, note);
    };
    report(run(), complete);
    return {
      getRequestId: () => requestId,
      getQueryId: () => result.queryId,
      getColumns: () => result.rowtype?.map(({ name }) => ({ getName: () => name })),
      streamRows: () =>
        result.rowset?.map((row) =>
          Object.fromEntries(
            result.rowtype?.map(({ name, type }, at) => [name, valueOf(row[at] ?? null, type)]) ?? [],
          ),
        ),
      cancel: (done: Done) => report(this.post("/queries/v1/abort-request"), done),
    };
  }

  destroy(done: Done): void {
    report(this.post("/session"), done);
  }

  /** Like the real driver, but with no pause, it renews its token and posts again what got no reply. */
  private async post(path: string, body = {}, note?: (reply: Reply) => unknown): Promise<Reply> {
    // Other work goes on while a request is on its way.
    await nextTurn();
    const { token, masterToken } = this.tokens;
    const isRenewal = path === "/session/token-request";
    const url = new URL(path, this.mock.url);
    const reply = await this.mock.request({ url, token: isRenewal ? masterToken : token, body });
    if (reply === "hang") return new Promise(() => undefined);
    if (reply === "not-found") throw new Error(`The mock has no ${path}.`);
    if (typeof reply === "string") return this.post(path, body, note);
    if (reply.code === TOKEN_EXPIRED) {
      const { data } = await this.post("/session/token-request");
      this.tokens.token = (data as { sessionToken: string }).sessionToken;
      return this.post(path, body, note);
    }
    note?.(reply);
    if (reply.success) return reply;
    const { sqlState } = (reply.data ?? {}) as { sqlState?: string };
    throw Object.assign(new Error(reply.message), {
      name: "OperationFailedError",
      code: reply.code,
      sqlState,
    });
  }
}

export function inProcessDriver(mock: Pick<Mock, "url" | "request">): Driver {
  const createConnection = (options: Sdk.ConnectionOptions): Connection => new Connection(mock, options);
  return { createConnection, configure: () => undefined } as unknown as Driver;
}
