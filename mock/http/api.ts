import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Session } from "../account";
import type { Engine } from "../engine";
import { asSqlError, invented, type SqlError } from "../errors";
import { withPositional } from "../scripting/variables";
import { literal } from "../sql/lexer";
import { Faults } from "./faults";
import { checkLogin, type Credentials, type Login, readLogin } from "./login";
import { errorReply, OUTPUT_PARAMETERS, refusal, type Reply, resultReply } from "./wire";

export interface LogEntry {
  sql: string;
  session: number;
  /** The session's current warehouse when the statement arrived. */
  warehouse: string | undefined;
  /** Its current schema then, as `DATABASE.SCHEMA`. */
  schema: string | undefined;
  /** The client asked only for the columns of its result. */
  describeOnly?: true;
  error?: { code: string; message: string };
}

export type StatementListener = (entry: LogEntry) => unknown;

export interface ApiRequest {
  url: URL;
  token: string | undefined;
  body: Record<string, unknown>;
}

/** A reply, or what happens in place of one. */
export type Outcome = Reply | "not-found" | "unavailable" | "drop" | "hang";

interface Statement {
  queryId: string;
  entry: LogEntry;
  reply?: Promise<Reply>;
}

interface Connection {
  session: Session;
  token: string;
  masterToken: string;
  /** By requestId, so that a statement posted again does not run again. */
  statements: Map<string, Statement>;
}

const REMEMBERED_STATEMENTS = 1000;
const SESSION_GONE = refusal(
  "390111",
  "Session no longer exists.  New login required to access the service.",
);
const TOKEN_EXPIRED = refusal("390112", "Your session has expired. Please login again.");

type Bindings = Record<string, { type: string; value: string | null }>;

function withBindings(sql: string, bindings: Bindings | undefined): string {
  if (!bindings) return sql;
  return withPositional(sql, (position) => {
    const bound = bindings[position + 1];
    if (!bound) return undefined;
    return bound.value !== null && ["FIXED", "REAL", "BOOLEAN"].includes(bound.type)
      ? bound.value
      : literal(bound.value);
  });
}

/** The calls that Snowflake's drivers make. */
export class Api {
  readonly log: LogEntry[] = [];
  readonly logins: Login[] = [];
  readonly faults = new Faults();
  readonly listeners = new Set<StatementListener>();
  /** By session token and by master token. */
  private readonly connections = new Map<string, Connection>();

  constructor(
    private readonly engine: Engine,
    public latencyMs: number,
    public credentials?: Credentials,
  ) {}

  async handle({ url, token, body }: ApiRequest): Promise<Outcome> {
    const { pathname, searchParams } = url;
    if (pathname === "/session/v1/login-request") {
      return this.login(readLogin((body.data ?? {}) as Record<string, unknown>, searchParams));
    }
    if (pathname === "/telemetry/send") return { success: true };
    if (!/^\/(session|queries)\b/.test(pathname)) return "not-found";
    const connection = this.connections.get(token ?? "");
    if (!connection) return SESSION_GONE;
    if (pathname === "/session/token-request") return this.renew(connection);
    if (token !== connection.token) return TOKEN_EXPIRED;
    if (pathname === "/queries/v1/query-request") {
      return this.query(connection, searchParams.get("requestId") ?? randomUUID(), body);
    }
    if (pathname === "/session") await this.logOut(connection);
    if (/^\/session(\/heartbeat)?$|\/abort-request$/.test(pathname)) return { success: true };
    const statement = [...connection.statements.values()].find(
      (it) => pathname === `/queries/${it.queryId}/result`,
    );
    return statement?.reply ? this.answer(statement) : "not-found";
  }

  private async login(login: Login): Promise<Reply> {
    this.logins.push(login);
    if (this.latencyMs > 0) await sleep(this.latencyMs);
    const refused = checkLogin(login, this.engine.account.name, this.credentials);
    if (refused) return refused;
    const role = login.role ? this.engine.roleNamed(login.role) : undefined;
    if (login.role && role === undefined) {
      return refusal(
        "390189",
        `Role '${login.role}' specified in the connect string does not exist or not authorized.`,
      );
    }
    const session = this.engine.openSession(login, role);
    const connection = { session, token: randomUUID(), masterToken: randomUUID(), statements: new Map() };
    const { token, masterToken } = connection;
    this.connections.set(token, connection).set(masterToken, connection);
    const validity = { validityInSeconds: 3600, masterValidityInSeconds: 14400 };
    return {
      success: true,
      data: { token, masterToken, ...validity, sessionId: session.id, parameters: OUTPUT_PARAMETERS },
    };
  }

  private renew({ token, masterToken }: Connection): Reply {
    const validity = { validityInSecondsST: 3600, validityInSecondsMT: 14400 };
    return { success: true, data: { sessionToken: token, masterToken, ...validity } };
  }

  private logOut(connection: Connection): Promise<void> {
    for (const [token, known] of this.connections) if (known === connection) this.connections.delete(token);
    return this.engine.closeSession(connection.session);
  }

  private async query(connection: Connection, requestId: string, body: ApiRequest["body"]): Promise<Outcome> {
    const sql = String(body.sqlText ?? "");
    const fault = this.faults.draw(sql);
    if (fault === "unavailable") return fault;
    if (fault === "expired-token") {
      connection.token = randomUUID();
      this.connections.set(connection.token, connection);
      return TOKEN_EXPIRED;
    }
    if (fault === "expired-login") {
      await this.logOut(connection);
      return SESSION_GONE;
    }
    const { session, statements } = connection;
    const statement = statements.get(requestId) ?? this.receive(connection, requestId, sql, body);
    const injected =
      fault === "refuse" ? invented("Refused by an injected fault.", "003001", "42501") : undefined;
    statement.reply ??= this.run(session, statement, body, injected);
    if (fault !== "lost-reply" && fault !== "hang") return this.answer(statement);
    await statement.reply;
    return fault === "hang" ? fault : "drop";
  }

  private receive(
    { session, statements }: Connection,
    requestId: string,
    sql: string,
    body: ApiRequest["body"],
  ): Statement {
    const schema = session.schema === undefined ? undefined : `${session.database}.${session.schema}`;
    const entry: LogEntry = { sql, session: session.id, warehouse: session.warehouse, schema };
    if (body.describeOnly === true) entry.describeOnly = true;
    const statement = { queryId: randomUUID(), entry };
    this.log.push(entry);
    statements.set(requestId, statement);
    if (statements.size > REMEMBERED_STATEMENTS) statements.delete(statements.keys().next().value!);
    return statement;
  }

  private async run(
    session: Session,
    statement: Statement,
    body: ApiRequest["body"],
    injected?: SqlError,
  ): Promise<Reply> {
    const { entry, queryId } = statement;
    let reply: Reply;
    try {
      if (this.latencyMs > 0) await sleep(this.latencyMs);
      if (injected) throw injected;
      const sql = withBindings(entry.sql, body.bindings as Bindings | undefined);
      reply = resultReply(await this.engine.execute(session, sql, entry), queryId);
    } catch (cause) {
      const error = asSqlError(cause);
      entry.error = { code: error.code, message: error.message };
      reply = errorReply(error, queryId);
    }
    for (const listener of this.listeners) await listener(entry);
    return reply;
  }

  /** Holds the request for a while, since the driver polls without a pause. */
  private async answer({ reply, queryId }: Statement): Promise<Reply> {
    let timer: NodeJS.Timeout | undefined;
    const stillRunning = new Promise<Reply>((resolve) => {
      const data = { queryId, getResultUrl: `/queries/${queryId}/result` };
      const pending = { success: true, code: "333334", data };
      timer = setTimeout(() => resolve(pending), this.engine.account.quirks.longStatementMs);
    });
    return Promise.race([reply!, stillRunning]).finally(() => clearTimeout(timer));
  }
}
