import pLimit from "p-limit";
import type { ConnectionSettings } from "./credentials";
import { SnowflakeError, UNKNOWN_OUTCOME_HINT } from "./errors";
import type { SessionContext } from "./login";
import { type Deadline, type Row, Silence } from "./session";
import { Sessions } from "./sessions";

export type { Row, SessionContext };

export interface ConnectionOptions {
  /** How many statements run at once, over all sessions. */
  concurrency: number;
  /** How long one statement may run. Waiting for a turn does not count. */
  deadlineSeconds: number;
  /** The same, for one that needs no warehouse and changes nothing. */
  readDeadlineSeconds: number;
}

const READ = /^\s*(SHOW|DESC|DESCRIBE|EXPLAIN)\s/i;
/** Long enough for the reads that waited for a turn, or for the one that failed, to fail with it. */
const SILENT_FOR_MS = 5_000;

/** Runs statements, a limited number at once and each within its deadline. Logs in only when one needs it. */
export class Connection {
  private readonly unfinished = new Set<Promise<unknown>>();
  private readonly sessions: Sessions;
  private readonly limit: pLimit.Limit;
  private readonly deadlines: Record<"read" | "other", Deadline>;
  private silence?: { error: Silence; until: number };
  private closed = false;

  constructor(
    settings: ConnectionSettings,
    { concurrency, deadlineSeconds, readDeadlineSeconds }: ConnectionOptions,
  ) {
    this.limit = pLimit(concurrency);
    const other = {
      seconds: deadlineSeconds,
      hint: `Raise snowplan:deadlineSeconds, or use a larger warehouse. ${UNKNOWN_OUTCOME_HINT}`,
    };
    const read = {
      seconds: readDeadlineSeconds,
      hint: "Check the network and Snowflake's status. If the account is only slow to list, raise snowplan:readDeadlineSeconds.",
    };
    this.deadlines = { other, read: deadlineSeconds < readDeadlineSeconds ? other : read };
    this.sessions = new Sessions(settings, this.deadlines.read);
  }

  async execute(sql: string, context: SessionContext = {}): Promise<Row[]> {
    if (this.closed)
      throw new SnowflakeError({ code: "CLOSED", text: "The connection is closed.", statement: sql });
    const result = this.limit(() =>
      READ.test(sql) ? this.read(sql, context) : this.run(sql, context, this.deadlines.other),
    ).finally(() => this.unfinished.delete(result));
    this.unfinished.add(result);
    return result;
  }

  /** Lets the statements already asked for finish, then logs out. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled(this.unfinished);
    await this.sessions.close();
  }

  private async read(sql: string, context: SessionContext): Promise<Row[]> {
    if (this.silence && Date.now() < this.silence.until) throw this.silence.error;
    try {
      return await this.run(sql, context, this.deadlines.read);
    } catch (error) {
      if (error instanceof Silence) this.silence = { error, until: Date.now() + SILENT_FOR_MS };
      throw error;
    }
  }

  private run(sql: string, context: SessionContext, deadline: Deadline): Promise<Row[]> {
    return this.sessions.run(context, (session) => session.run(sql, deadline, context.describeOnly));
  }
}
