import { ADMIN_ROLE } from "./access/roles";
import { addSystemObjects } from "./access/system";
import { type Account, type Context, DEFAULT_USER, type Session } from "./account";
import { ACCOUNT_ID } from "./catalog/catalog";
import type { CatalogFile } from "./catalog/file";
import type { Value } from "./catalog/types";
import { advanceClock } from "./clock/advance";
import { invented } from "./errors";
import type { Login } from "./http/login";
import type { Result } from "./result";
import type { RowStore } from "./rows/store";
import type { TaskFaults } from "./rows/task-faults";
import { runStatement } from "./statements";
import { countingPositions, describeOnly } from "./statements/compiling";
import { destroy } from "./statements/retention";
import { endTransaction } from "./statements/scripts";
import { usable } from "./statements/sessions";
import { defaultSecondaryRoles } from "./statements/users";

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
    addSystemObjects(account);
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

  execute(session: Session, sql: string, options: { describeOnly?: boolean } = {}): Promise<Result> {
    const answer = options.describeOnly ? describeOnly : runStatement;
    return this.inTurn(session, (ctx) => countingPositions(ctx, sql, () => answer(ctx, sql)));
  }

  advance(ms: number): Promise<void> {
    return this.inTurn(this.account.newSession(), (ctx) => advanceClock(ctx, ms));
  }

  /** The stored name of a role that a login or a test names, if it exists. */
  roleNamed(text: string): string | undefined {
    return this.account.catalog.child(ACCOUNT_ID, "ROLE", asName(text))?.name;
  }

  /** A warehouse, database or schema that the role cannot use is left unset, without an error. */
  openSession(login: Login, role: string | undefined): Session {
    const name = asName(login.user ?? DEFAULT_USER);
    const user = this.account.catalog.child(ACCOUNT_ID, "USER", name);
    const { DEFAULT_ROLE, DEFAULT_WAREHOUSE } = user?.props ?? {};
    const session = this.account.newSession({
      user: name,
      role: role ?? (DEFAULT_ROLE ? String(DEFAULT_ROLE) : ADMIN_ROLE),
      secondaryRoles: defaultSecondaryRoles(user),
      parameters: { ...login.sessionParameters },
    });
    const existing = (kind: string, text: string | undefined, otherwise?: Value): string | undefined => {
      const wanted = text === undefined ? otherwise : asName(text);
      return typeof wanted === "string" ? usable(this.context(session), kind, [wanted])?.name : undefined;
    };
    session.warehouse = existing("WAREHOUSE", login.warehouse, DEFAULT_WAREHOUSE);
    session.database = existing("DATABASE", login.database);
    session.schema = existing("SCHEMA", login.schema, "PUBLIC");
    this.account.loggedIn.add(session);
    return session;
  }

  closeSession(session: Session): Promise<void> {
    this.account.loggedIn.delete(session);
    return this.inTurn(session, async (ctx) => {
      await endTransaction(ctx, "ROLLBACK");
      for (const temporary of ctx.catalog.referring(`session:${session.id}`)) await destroy(ctx, temporary);
    });
  }

  async close(): Promise<void> {
    await this.queue;
    this.file?.save(this.account.catalog);
    await this.rows.reset();
  }
}
