import { ADMIN_ROLE } from "./access/roles";
import { addSystemObjects } from "./access/system";
import { ACCOUNT_ID, Catalog } from "./catalog/catalog";
import type { Entity, Props, SecondaryRoles, Transition } from "./catalog/types";
import { compilation } from "./errors";
import type { Quirks } from "./quirks";
import type { Cell, Result } from "./result";
import type { RowStore } from "./rows/store";

export const DEFAULT_USER = "SNOWPLAN";

export type Edition = "standard" | "enterprise";

export interface Session {
  id: number;
  user: string;
  role: string;
  secondaryRoles: SecondaryRoles;
  warehouse?: string;
  database?: string;
  schema?: string;
  parameters: Props;
  /** Compute needs no warehouse: the by-hand session, and serverless tasks and alerts. */
  serverless?: boolean;
  inTransaction?: boolean;
  lastResult?: Result;
  variables?: Map<string, Cell>;
  /** Set while a task or alert runs. */
  job?: { id: number; scheduledTime: number; conditionResult?: Result };
}

/** What a statement runs against. */
export interface Context {
  account: Account;
  catalog: Catalog;
  quirks: Quirks;
  rows: RowStore;
  session: Session;
  /** Runs another statement as part of this one. */
  run(sql: string, session?: Session): Promise<Result>;
}

/** One run of a task or an alert, or one refresh of a table. */
export interface Run {
  kind: "TASK" | "ALERT" | "REFRESH";
  database: string;
  schema: string;
  name: string;
  state: string;
  scheduledTime: Date;
  error?: { code: string; message: string };
}

export interface Email {
  integration: string;
  recipients: string[];
  subject: string;
  body: string;
  sentAt: Date;
}

/** The state that all sessions share. */
export class Account {
  catalog!: Catalog;
  readonly history: Run[] = [];
  readonly emails: Email[] = [];
  readonly loggedIn = new Set<Session>();
  private offsetMs = 0;
  private lastStamp = 0;
  private lastSessionId = 0;

  constructor(
    readonly name: string,
    readonly edition: Edition,
    readonly quirks: Quirks,
    /** Given a start, the clock stands still between advances. */
    private readonly start?: Date,
  ) {
    this.reset();
  }

  reset(): void {
    this.offsetMs = this.lastStamp = this.history.length = this.emails.length = 0;
    this.catalog = new Catalog();
    this.catalog.add(this.newEntity("ACCOUNT", this.name, -1, ""));

    addSystemObjects(this);
    this.catalog.add(this.newEntity("USER", DEFAULT_USER, ACCOUNT_ID, ""));
  }

  now(): number {
    return (this.start?.getTime() ?? Date.now()) + this.offsetMs;
  }

  moveClockTo(time: number): void {
    this.offsetMs += Math.max(0, time - this.now());
  }

  newEntity(kind: string, name: string, parent: number, owner: string): Entity {
    // By default no two objects share a creation time, so a replaced object can be told from the old one.
    const gap = this.quirks.sharedCreationTimes ? 0 : 1;
    const createdOn = (this.lastStamp = Math.max(this.now(), this.lastStamp + gap));
    return {
      id: this.catalog.newId(),
      kind,
      name,
      parent,
      createdOn,
      owner,
      props: {},
      grants: [],
      tags: {},
    };
  }

  newSession(fields: Partial<Session> = {}): Session {
    return {
      id: ++this.lastSessionId,
      user: DEFAULT_USER,
      role: ADMIN_ROLE,
      secondaryRoles: [],
      parameters: {},
      ...fields,
    };
  }

  record(kind: Run["kind"], entity: Entity, state: string, time: number, error?: Run["error"]): void {
    const [database, schema] = this.catalog.pathOf(entity) as [string, string];
    const failure = error && { error: { code: error.code, message: error.message } };
    this.history.push({
      kind,
      database,
      schema,
      name: entity.name,
      state,
      scheduledTime: new Date(time),
      ...failure,
    });
  }

  beginTransition(): Transition {
    return { pollsLeft: this.quirks.transitionPolls, until: Date.now() + this.quirks.transitionMs };
  }

  requireEnterprise(feature: string): void {
    if (this.edition === "standard")
      throw compilation("000002", "0A000", `Unsupported feature '${feature}'.`);
  }
}

export function underWay(transition: Transition | undefined): boolean {
  return transition !== undefined && transition.pollsLeft > 0 && Date.now() < transition.until;
}

/** Whether a listing shows the transition as under way. Each look brings its end nearer. */
export function poll(transition: Transition | undefined): boolean {
  return underWay(transition) && transition!.pollsLeft-- > 0;
}
