import type { AddressInfo } from "node:net";
import { ADMIN_ROLE } from "./access/roles";
import { Account, DEFAULT_USER, type Edition, type Email, type Run, type Session } from "./account";
import { CatalogFile } from "./catalog/file";
import { Engine } from "./engine";
import { notFound } from "./errors";
import { Api, type ApiRequest, type LogEntry, type Outcome, type StatementListener } from "./http/api";
import type { Fault } from "./http/faults";
import type { Credentials, Login } from "./http/login";
import { HOST, listen } from "./http/server";
import { asProbed, type Quirks, withDefaults } from "./quirks";
import { asObjects, type Row } from "./result";
import { createRowStore } from "./rows";
import { type TaskFault, TaskFaults } from "./rows/task-faults";
import { Usage } from "./rows/usage/usage";
import type { UsageView } from "./rows/usage/views";

export { ATTRIBUTE_KINDS, type AttributeKind, attributesOf, readAttribute } from "./attributes";
export type { Attribute, Subject } from "./attributes/model";
export { SqlError } from "./errors";
export { FAULTS, type FaultKind } from "./http/faults";
export { QUIRKS } from "./quirks";
export type { Credentials, Edition, Email, Fault, LogEntry, Login, Quirks, Row, Run, TaskFault, UsageView };

export interface MockOptions {
  /** Added to every login and statement. */
  latencyMs?: number;
  /** A free one by default. */
  port?: number;
  account?: string;
  /** Where the catalog is kept between runs. */
  catalogFile?: string;
  /** Stops the clock at this time; only `advance` moves it. */
  now?: Date;
  edition?: Edition;
  quirks?: Partial<Quirks>;
  /** A file written by `snowplan probe`. It gives the edition and the quirks, unless those options do. */
  probeReport?: string;
  credentials?: Credentials;
  /** Runs every statement on real rows. By default that begins with the first statement that needs them. */
  runQueries?: boolean;
  /** How far the clock moves between two statements of a task's run. */
  taskStatementMs?: number;
}

export interface Mock {
  readonly url: string;
  /** The variables that point a client at the mock. */
  readonly env: Record<
    `SNOWFLAKE_${"HOST" | "PORT" | "PROTOCOL" | "ACCOUNT" | "USER" | "PASSWORD" | "ROLE"}` | "NO_PROXY",
    string
  >;
  /** The statements received over HTTP. */
  readonly log: LogEntry[];
  readonly logins: Login[];
  /** Every run of a task or alert, and every refresh after a table's first load. */
  readonly history: Run[];
  readonly taskHistory: Run[];
  readonly emails: Email[];
  /** May be changed while the mock runs. */
  readonly quirks: Quirks;
  latencyMs: number;
  credentials: Credentials | undefined;
  /**
   * Runs a statement "by hand": in a session of its own that needs no warehouse, and outside the log. With `role`, it
   * runs in that role's own such session, with its privileges alone.
   */
  execute(sql: string, options?: { role?: string }): Promise<Row[]>;
  /** Answers one request of the HTTP API, for a client in this process. */
  request(request: ApiRequest): Promise<Outcome>;
  clearLog(): void;
  now(): Date;
  /** Moves the clock, and runs the tasks, alerts and refreshes that fall due. */
  advance(ms: number): Promise<void>;
  injectFault(fault: Fault): void;
  /** Makes a statement inside a task's run fail. */
  failInTask(fault: TaskFault): void;
  /** Adds rows to a view of SNOWFLAKE.ACCOUNT_USAGE. Each shows once the view's delay has passed. */
  fillUsage(view: UsageView, rows: Partial<Row>[]): void;
  clearFaults(): void;
  /** Calls and awaits the listener after each statement has run, before its reply. Returns how to stop. */
  onStatement(listener: StatementListener): () => void;
  /** Back to an empty account, with no log, faults or listeners. Open sessions stay logged in. */
  reset(): Promise<void>;
  close(): Promise<void>;
}

/** Starts a mock of the Snowflake API in this process, on loopback. */
export async function startMock(options: MockOptions = {}): Promise<Mock> {
  const { account: name = "SNOWPLAN-MOCK", catalogFile, credentials, probeReport } = options;
  const probed = probeReport === undefined ? undefined : asProbed(probeReport);
  const quirks = withDefaults({ ...probed?.quirks, ...options.quirks });
  const account = new Account(name, options.edition ?? probed?.edition ?? "enterprise", quirks, options.now);
  const file = catalogFile === undefined ? undefined : new CatalogFile(catalogFile);
  const [usage, taskFaults] = [new Usage(), new TaskFaults(options.taskStatementMs)];
  const engine = new Engine(account, createRowStore(usage, options.runQueries), taskFaults, file);
  const api = new Api(engine, options.latencyMs ?? 0, credentials);
  const server = await listen(api, options.port ?? 0);
  const { port } = server.address() as AddressInfo;
  const byHand = new Map<string | undefined, Session>();
  const sessionOf = (role?: string): Session => {
    const session =
      byHand.get(role) ?? account.newSession({ serverless: true, parameters: { AUTOCOMMIT: true } });
    byHand.set(role, session);
    return role === undefined ? session : Object.assign(session, { role });
  };

  return {
    url: `http://${HOST}:${port}`,
    env: {
      SNOWFLAKE_HOST: HOST,
      SNOWFLAKE_PORT: String(port),
      SNOWFLAKE_PROTOCOL: "http",
      SNOWFLAKE_ACCOUNT: name,
      SNOWFLAKE_USER: credentials?.user ?? DEFAULT_USER,
      SNOWFLAKE_PASSWORD: credentials?.password ?? "mock-password",
      SNOWFLAKE_ROLE: ADMIN_ROLE,
      NO_PROXY: HOST,
    },
    log: api.log,
    logins: api.logins,
    history: account.history,
    get taskHistory() {
      return account.history.filter(({ kind }) => kind === "TASK");
    },
    emails: account.emails,
    quirks: account.quirks,
    get latencyMs() {
      return api.latencyMs;
    },
    set latencyMs(ms) {
      api.latencyMs = ms;
    },
    get credentials() {
      return api.credentials;
    },
    set credentials(rotated) {
      api.credentials = rotated;
    },
    async execute(sql, { role: asked } = {}) {
      const role = asked === undefined ? undefined : engine.roleNamed(asked);
      if (asked !== undefined && role === undefined) throw notFound("ROLE", asked);
      return asObjects(await engine.execute(sessionOf(role), sql));
    },
    request: (request) => api.handle(request),
    clearLog: () => void api.log.splice(0),
    now: () => new Date(account.now()),
    advance: (ms) => engine.advance(ms),
    injectFault: (fault) => api.faults.add(fault),
    failInTask: (fault) => taskFaults.add(fault),
    fillUsage: (view, rows) => usage.fill(view, rows, account.now()),
    clearFaults() {
      api.faults.clear();
      taskFaults.clear();
    },
    onStatement(listener) {
      api.listeners.add(listener);
      return () => void api.listeners.delete(listener);
    },
    reset() {
      api.log.length = api.logins.length = 0;
      api.faults.clear();
      taskFaults.clear();
      usage.clear();
      api.listeners.clear();
      byHand.clear();
      return engine.inTurn(sessionOf(), ({ rows }) => {
        account.reset();
        return rows.reset();
      });
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      await engine.close();
    },
  };
}
