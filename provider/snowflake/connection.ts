import pLimit from "p-limit";
import { splitName } from "../sql/identifiers";
import type { ConnectionSettings } from "./credentials";
import { SnowflakeError } from "./errors";
import { Logins, type SessionContext } from "./login";
import { SESSION_ENDED, type Row, type Session } from "./session";

export type { Row, SessionContext };

export interface ConnectionOptions {
  /** How many statements run at once, over all sessions. */
  concurrency: number;
  /** How long one statement may run. Waiting for a turn does not count. */
  deadlineSeconds: number;
}

/** No current warehouse, database or schema: it was created, or dropped and made again, after the login. */
const CONTEXT_MISSING = ["000606", "090105", "090106"];

/** Runs statements, with one session for each context. Logs in only when a statement needs it. */
export class Connection {
  private readonly sessions = new Map<string, Promise<Session>>();
  private readonly unfinished = new Set<Promise<unknown>>();
  private readonly logins: Logins;
  private readonly limit: pLimit.Limit;
  private closed = false;

  constructor(
    settings: ConnectionSettings,
    private readonly options: ConnectionOptions,
  ) {
    this.logins = new Logins(settings);
    this.limit = pLimit(options.concurrency);
  }

  async execute(sql: string, context: SessionContext = {}): Promise<Row[]> {
    if (this.closed)
      throw new SnowflakeError({ code: "CLOSED", text: "The connection is closed.", statement: sql });
    return this.track(this.limit(() => this.runWithNewLoginIfNeeded(sql, context)));
  }

  /** Lets the statements already asked for finish, then logs out. */
  async close(): Promise<void> {
    this.closed = true;
    while (this.unfinished.size > 0) await Promise.allSettled(this.unfinished);
    await Promise.allSettled([...this.sessions.values()].map(async (session) => (await session).logOut()));
    this.sessions.clear();
  }

  private async runWithNewLoginIfNeeded(sql: string, context: SessionContext): Promise<Row[]> {
    const run = (): Promise<Row[]> =>
      context.isolated ? this.runAlone(sql, context) : this.runShared(sql, context);
    try {
      return await run();
    } catch (error) {
      if (!needsNewLogin(error, context)) throw error;
      return run();
    }
  }

  private async runAlone(sql: string, context: SessionContext): Promise<Row[]> {
    const session = await this.logins.open(context);
    try {
      return await session.run(sql, this.options.deadlineSeconds);
    } finally {
      await session.logOut();
    }
  }

  private async runShared(sql: string, context: SessionContext): Promise<Row[]> {
    const key = JSON.stringify([context.warehouse, context.schema].map((name) => name && splitName(name)));
    const session = await this.sessionFor(key, context);
    if (session.retired) return this.runShared(sql, context);
    try {
      return await session.run(sql, this.options.deadlineSeconds);
    } catch (error) {
      const lost = error instanceof SnowflakeError && error.code === "SESSION_LOST";
      if (!session.retired && (lost || needsNewLogin(error, context))) {
        this.sessions.delete(key);
        this.logins.doubt();
        void this.track(session.logOut());
      }
      throw error;
    }
  }

  private sessionFor(key: string, context: SessionContext): Promise<Session> {
    let session = this.sessions.get(key);
    if (!session) {
      session = this.logins.open(context).catch((error: unknown) => {
        this.sessions.delete(key);
        throw error;
      });
      this.sessions.set(key, session);
    }
    return session;
  }

  private track<T>(work: Promise<T>): Promise<T> {
    const tracked = work.finally(() => this.unfinished.delete(tracked));
    this.unfinished.add(tracked);
    return tracked;
  }
}

/** Whether the statement was refused, before it ran, for a reason that a new session may not have. */
function needsNewLogin(error: unknown, context: SessionContext): boolean {
  if (!(error instanceof SnowflakeError) || error.statement === undefined) return false;
  if (SESSION_ENDED.includes(error.code)) return true;
  return (
    CONTEXT_MISSING.includes(error.code) && !context.isolated && Boolean(context.warehouse ?? context.schema)
  );
}
