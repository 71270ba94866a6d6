import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { ClientRequest } from "node:http";
import type * as Sdk from "snowflake-sdk";
import { SnowflakeError, UNKNOWN_OUTCOME_HINT } from "./errors";

/** Dates are ISO text, variants JSON text, and integers beyond 2^53 their digits. */
export type Row = Record<string, string | number | boolean | null>;

/** What the driver and its OAuth library throw. */
export interface DriverError {
  name: string;
  message: string;
  code?: string | number;
  sqlState?: string;
  response?: { statusCode?: number };
  cause?: { code?: string };
  error?: string;
  error_description?: string;
}

/** The session is gone or its tokens have expired, as Snowflake (39...) or the driver (40...) says it. */
export const SESSION_ENDED = ["390104", "390111", "390112", "390113", "390114", "390115", "407002"];

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const HTTP_REQUESTS = "http.client.request.start";
const COURTESY_MS = 5_000;

export interface Deadline {
  seconds: number;
  /** What to do when it passes. */
  hint: string;
}

/** A deadline passed, and the request to cancel got no answer either. */
export class Silence extends SnowflakeError {}

/** One logged-in Snowflake session, which runs any number of statements at once. */
export class Session {
  constructor(private readonly connection: Sdk.Connection) {}

  async run(sql: string, { seconds, hint }: Deadline, describeOnly?: boolean): Promise<Row[]> {
    let statement!: Sdk.RowStatement;
    // The driver does not report that it posted a statement again, as it does after a lost reply.
    let reposted = false;
    const watch = (message: unknown): void => {
      const { path } = (message as { request: ClientRequest }).request;
      reposted ||= path.includes("retryCount=") && path.includes(statement.getRequestId());
    };
    subscribe(HTTP_REQUESTS, watch);
    try {
      const result = new Promise<void>((resolve, reject) => {
        statement = this.connection.execute({
          sqlText: sql,
          describeOnly,
          complete: (error) => (error ? reject(error) : resolve()),
        });
      }).then(() => readRows(statement));
      const rows = await within(seconds * 1000, result).catch((error: DriverError) => {
        throw statementError(error, sql, statement?.getQueryId(), reposted);
      });
      if (rows) return rows;
      const cancelled = await within(
        COURTESY_MS,
        new Promise((done) => statement.cancel((error) => done(!error))),
      );
      throw new (cancelled === undefined ? Silence : SnowflakeError)({
        code: "DEADLINE",
        text: `No result within ${seconds} seconds. The statement ${cancelled ? "was" : "could not be"} cancelled.`,
        statement: sql,
        queryId: statement.getQueryId(),
        hint,
      });
    } finally {
      unsubscribe(HTTP_REQUESTS, watch);
    }
  }

  /** It aborts the statements that still run. Never fails: Snowflake ends idle sessions itself. */
  async logOut(): Promise<void> {
    await within(COURTESY_MS, new Promise((done) => this.connection.destroy(done)));
  }
}

/** The work's result, or undefined once the time is up. */
export async function within<T>(milliseconds: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), Math.min(milliseconds, LONGEST_TIMER_MS));
  });
  try {
    return await Promise.race([work, timeUp]);
  } finally {
    clearTimeout(timer);
  }
}

function statementError(
  error: DriverError,
  statement: string,
  queryId: string | undefined,
  reposted: boolean,
): SnowflakeError {
  const code = String(error.code ?? "UNREACHABLE");
  const failure = { code, text: error.message, sqlState: error.sqlState, statement, queryId };
  if (SESSION_ENDED.includes(code)) {
    // With a query ID, Snowflake had accepted the statement. With a second post, it may have run the first.
    if (!queryId && !reposted) return new SnowflakeError(failure);
    const text = `The session ended while the statement was running (${code}).`;
    return new SnowflakeError({ code: "SESSION_LOST", text, statement, queryId, hint: UNKNOWN_OUTCOME_HINT });
  }
  const answered = error.name === "OperationFailedError";
  return new SnowflakeError(answered ? failure : { ...failure, hint: UNKNOWN_OUTCOME_HINT });
}

async function readRows(statement: Sdk.RowStatement): Promise<Row[]> {
  const columns = statement.getColumns() ?? [];
  const rows: Row[] = [];
  for await (const row of statement.streamRows()) {
    rows.push(
      Object.fromEntries(columns.map((column) => [column.getName(), plain(row[column.getName()], column)])),
    );
  }
  return rows;
}

function plain(value: unknown, column: Sdk.Column): Row[string] {
  if (value === null || value === undefined) return null;
  if (typeof value !== "object") return value as Row[string];
  if (value instanceof Date) return new Date(value.getTime()).toISOString();
  if (Buffer.isBuffer(value)) return value.toString("hex");
  if (column.isNumber())
    return Number.isSafeInteger(Number(String(value))) ? Number(String(value)) : String(value);
  return column.isTime() ? (value as { toJSON(): string }).toJSON() : JSON.stringify(value);
}
