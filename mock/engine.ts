import { type Account, ADMIN_ROLE, type Context, DEFAULT_USER, type Session } from "./account";
import type { CatalogFile } from "./catalog/file";
import { probe } from "./catalog/names";
import { advanceClock } from "./clock/advance";
import { invented } from "./errors";
import type { Login } from "./http/login";
import type { Result } from "./result";
import type { RowStore } from "./rows/store";
import type { TaskFaults } from "./rows/task-faults";
import { runStatement } from "./statements";
import { endTransaction } from "./statements/scripts";

/** How deep statements may start other statements, as a task that executes itself would without end. */
const MAX_DEPTH = 32;

function asName(text: string): string {
  return /^".*"$/s.test(text) ? text.slice(1, -1).replaceAll('""', '"') : text.toUpperCase();
}

/** Runs statements one at a time, so that none sees another half done. */
export class Engine {
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly account: Account,
    readonly rows: RowStore,
    private readonly taskFaults: TaskFaults,
    private readonly file?: CatalogFile,
  ) {
    account.catalog = file?.load() ?? account.catalog;
    file?.save(account.catalog);
  }

  private context(session: Session, depth = 0): Context {
    const { account, rows } = this;
    const run = async (sql: string, other = session): Promise<Result> => {
      if (depth >= MAX_DEPTH) throw invented(`Statements are nested more than ${MAX_DEPTH} deep.`);
      this.taskFaults.beforeStatement(account, other, sql);
      return runStatement(this.context(other, depth + 1), sql);
    };
    return { account, catalog: account.catalog, quirks: account.quirks, rows, session, run };
  }

  /** Does some work in a session once everything before it has finished. */
  inTurn<T>(session: Session, work: (ctx: Context) => Promise<T>): Promise<T> {
    const turn = this.queue
      .then(() => work(this.context(session)))
      .finally(() => this.file?.saveSoon(this.account.catalog));
    this.queue = turn.catch(() => undefined);
    return turn;
  }

  execute(session: Session, sql: string): Promise<Result> {
    return this.inTurn(session, (ctx) => runStatement(ctx, sql));
  }

  advance(ms: number): Promise<void> {
    return this.inTurn(this.account.newSession(), (ctx) => advanceClock(ctx, ms));
  }

  /** A warehouse, database or schema that does not exist is left unset, without an error. */
  openSession({ user, role, warehouse, database, schema = "PUBLIC", sessionParameters }: Login): Session {
    const session = this.account.newSession({
      user: asName(user ?? DEFAULT_USER),
      role: asName(role ?? ADMIN_ROLE),
      parameters: { ...sessionParameters },
    });
    const existing = (kind: string, name: string | undefined): string | undefined =>
      name === undefined ? undefined : probe(this.context(session), kind, [asName(name)])?.name;
    session.warehouse = existing("WAREHOUSE", warehouse);
    session.database = existing("DATABASE", database);
    session.schema = existing("SCHEMA", schema);
    return session;
  }

  closeSession(session: Session): Promise<void> {
    return this.inTurn(session, (ctx) => endTransaction(ctx, "ROLLBACK"));
  }

  async close(): Promise<void> {
    await this.queue;
    this.file?.save(this.account.catalog);
    await this.rows.reset();
  }
}
