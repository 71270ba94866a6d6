// Which session runs a statement: one for each context, for as long as the credential lets us log in.
import { EventEmitter, once } from "node:events";
import { splitName } from "../sql/identifiers";
import type { ConnectionSettings } from "./credentials";
import { SnowflakeError } from "./errors";
import { isRefusedCredential, Logins, type SessionContext } from "./login";
import { type Deadline, SESSION_ENDED, type Session } from "./session";

/** No current warehouse, database or schema: it was created, or dropped and made again, after the login. */
const CONTEXT_MISSING = ["000606", "090105", "090106"];

/** A session, from when its first statement asks for it. */
interface Lease {
  /** The context that it serves. Without one it is shared with nobody, and can only be taken over. */
  key?: string;
  /** The statements that run on it or wait for it. */
  users: number;
  opened: Promise<Session>;
  /** Once it is open. */
  session?: Session;
  /** An isolated statement may have made an interactive warehouse its current one. */
  isChanged?: boolean;
}

function hasEnded(error: unknown): boolean {
  if (!(error instanceof SnowflakeError) || error.statement === undefined) return false;
  return SESSION_ENDED.includes(error.code);
}

function lacksContext(error: unknown, { isolated, warehouse, schema }: SessionContext): boolean {
  const isMissing = error instanceof SnowflakeError && CONTEXT_MISSING.includes(error.code);
  return isMissing && !isolated && Boolean(warehouse ?? schema);
}

export class Sessions {
  private readonly leases = new Set<Lease>();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly logins: Logins;
  /** One on which a statement has run, for a changed session to go back to. */
  private knownWarehouse?: string;

  constructor(
    settings: ConnectionSettings,
    private readonly useDeadline: Deadline,
  ) {
    this.logins = new Logins(settings);
  }

  /** The work is done once more if it was refused, before it ran, for a reason that another session may not have. */
  run<T>(context: SessionContext, work: (session: Session) => Promise<T>): Promise<T> {
    return this.attempt(context, work).catch((error: unknown) => {
      if (hasEnded(error) || lacksContext(error, context)) return this.attempt(context, work);
      throw error;
    });
  }

  /** Call when no statement is running. */
  async close(): Promise<void> {
    await Promise.all([...this.leases].map((lease) => this.end(lease)));
  }

  private async attempt<T>(context: SessionContext, work: (session: Session) => Promise<T>): Promise<T> {
    const lease = this.leaseFor(context);
    lease.users++;
    try {
      const result = await work(await lease.opened);
      this.knownWarehouse ??= context.warehouse;
      return result;
    } catch (error) {
      if (!lease.session) this.leases.delete(lease);
      else if (lacksContext(error, context)) lease.key = undefined;
      else if (hasEnded(error) || (error instanceof SnowflakeError && error.code === "SESSION_LOST")) {
        if (this.leases.has(lease)) this.logins.doubt();
        this.leases.delete(lease);
      }
      throw error;
    } finally {
      const isSpent = !this.leases.has(lease) || (context.isolated && !lease.isChanged);
      if (--lease.users === 0 && isSpent) await this.end(lease);
      this.events.emit("released");
    }
  }

  private leaseFor(context: SessionContext): Lease {
    const names = [context.warehouse, context.schema].map((name) => name && splitName(name));
    const key = context.isolated ? undefined : JSON.stringify(names);
    for (const lease of this.leases) if (key && lease.key === key) return lease;
    const opened: Promise<Session> = this.logins.open(context).then(
      (session) => (lease.session = session),
      (error: unknown) => this.takeOver(lease, context, error),
    );
    const lease: Lease = { key, users: 0, opened };
    this.leases.add(lease);
    return lease;
  }

  /**
   * An OAuth token often lives ten minutes, and a first load can take hours. A session outlives the token
   * that opened it, so when no login works any more, one that is idle is moved to the context.
   */
  private async takeOver(lease: Lease, context: SessionContext, loginError: unknown): Promise<Session> {
    const couldGoBack = !context.isolated || this.knownWarehouse !== undefined;
    if (!isRefusedCredential(loginError) || !couldGoBack) throw loginError;
    for (;;) {
      const open = [...this.leases].filter(({ session }) => session);
      if (open.length === 0) throw loginError;
      const idle = open.find(({ users }) => users === 0);
      if (!idle) await once(this.events, "released");
      else if (await this.move(idle, lease, context)) return lease.session as Session;
    }
  }

  /** False if the session turns out to have ended. */
  private async move(from: Lease, to: Lease, context: SessionContext): Promise<boolean> {
    const session = from.session as Session;
    const warehouse = context.warehouse ?? (from.isChanged ? this.knownWarehouse : undefined);
    from.key = undefined;
    from.users++;
    try {
      if (warehouse) await session.run(`USE WAREHOUSE ${warehouse}`, this.useDeadline);
      if (context.schema) await session.run(`USE SCHEMA ${context.schema}`, this.useDeadline);
      this.leases.delete(from);
      Object.assign(to, { session, isChanged: context.isolated });
      return true;
    } catch (error) {
      if (!hasEnded(error)) throw error;
      await this.end(from);
      return false;
    } finally {
      from.users--;
      this.events.emit("released");
    }
  }

  private async end(lease: Lease): Promise<void> {
    this.leases.delete(lease);
    await lease.session?.logOut();
  }
}
