// What the probes of guesses/ work with.
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Answer,
  type Lab,
  NotTried,
  type Question,
  type Row,
  SCRATCH,
  type ScratchKey,
  type Statements,
} from "../../guesses/guess";
import { asNotTried, isDenial, isRefusal } from "./failures";
import type { Place, Query, Scratch } from "./scratch";

const CHANGES_NOTHING = /^(SHOW|DESCRIBE|EXPLAIN|SELECT|USE) /;
const LOOK_EVERY_MS = 2000;
const LOOKS = 45;

export interface Access {
  query: Query;
  /** Logs in again, and out when the work is done. */
  withNewSession<T>(work: (query: Query) => Promise<T>): Promise<T>;
}

export class ScratchLab implements Lab {
  readonly names: Record<ScratchKey, string>;
  readonly schema: string;
  isStandardEdition = false;
  private readonly shared = new Map<unknown, Promise<unknown>>();
  private readonly statements: Statements;
  private lastNumber = 0;

  constructor(
    private readonly access: Access,
    private readonly scratch: Scratch,
    /** Throws if the probe is to send nothing more. */
    private readonly checkGoesOn: () => void,
  ) {
    this.names = scratch.names;
    this.schema = `${this.names.database}.PUBLIC`;
    this.statements = this.statementsOf(access.query, this.place);
  }

  /** Makes what every guess needs. No warehouse of the user's is ever used, since its cost is not known. */
  async open(): Promise<void> {
    await this.create(
      "compute",
      "WAREHOUSE_SIZE = XSMALL AUTO_SUSPEND = 60 AUTO_RESUME = TRUE INITIALLY_SUSPENDED = TRUE",
    );
    await this.create("database", "DATA_RETENTION_TIME_IN_DAYS = 1 DEFAULT_DDL_COLLATION = ''");
    this.isStandardEdition = !("max_cluster_count" in (await this.show("WAREHOUSES", this.names.compute)));
  }

  run(sql: string): Promise<Row[]> {
    return this.statements.run(sql);
  }

  ask(sql: string, question?: Question): Promise<Answer> {
    return this.statements.ask(sql, question);
  }

  newName(): string {
    return `${this.schema}.OBJECT_${++this.lastNumber}`;
  }

  async make(type: string, definition: string): Promise<string> {
    const name = this.newName();
    await this.run(`CREATE ${type} ${name} ${definition}`);
    return name;
  }

  async create(key: ScratchKey, clauses = ""): Promise<string> {
    if (!this.scratch.keys.includes(key)) throw new NotTried("flag");
    const sql = `CREATE ${SCRATCH[key].type} ${this.names[key]} ${clauses}`.trim();
    // A new warehouse or database becomes its session's current one.
    await this.making(key, sql, {
      isolated: true,
      warehouse: key === "compute" ? undefined : this.names.compute,
    });
    return this.names[key];
  }

  renameWarehouse(from: ScratchKey, to: ScratchKey): Promise<void> {
    return this.making(to, `ALTER WAREHOUSE ${this.names[from]} RENAME TO ${this.names[to]}`, this.place);
  }

  async show(objects: string, name: string): Promise<Row> {
    const own = name.replace(`${this.schema}.`, "");
    const rows = await this.run(
      `SHOW ${objects} LIKE '${own}'${own === name ? "" : ` IN SCHEMA ${this.schema}`}`,
    );
    const row = rows.find((it) => it.name === own);
    if (!row) throw new NotTried("set-up");
    return row;
  }

  once<T>(make: (lab: Lab) => Promise<T>): Promise<T> {
    if (!this.shared.has(make)) this.shared.set(make, make(this));
    return this.shared.get(make) as Promise<T>;
  }

  async waitFor<T>(look: () => Promise<T | undefined>): Promise<T> {
    for (let looks = 0; looks < LOOKS; looks++) {
      const seen = await look();
      if (seen !== undefined) return seen;
      await sleep(LOOK_EVERY_MS);
    }
    throw new NotTried("no-answer");
  }

  inOwnSession<T>(work: (session: Statements) => Promise<T>): Promise<T> {
    return this.access.withNewSession(async (query) => {
      // If its login named the warehouse, a statement that finds none would be tried again in a new session.
      const session = this.statementsOf(query, {});
      await session.run(`USE WAREHOUSE ${this.names.compute}`);
      return work(session);
    });
  }

  private get place(): Place {
    return { warehouse: this.names.compute, schema: this.schema };
  }

  private async making(key: ScratchKey, sql: string, place: Place): Promise<void> {
    this.checkGoesOn();
    await this.scratch
      .making(key, () => this.access.query(sql, place))
      .catch((error: unknown) => Promise.reject(asNotTried(error, sql)));
  }

  private statementsOf(query: Query, place: Place): Statements {
    const send = async (sql: string, describeOnly?: boolean): Promise<Row[]> => {
      this.checkGoesOn();
      if (!CHANGES_NOTHING.test(sql) && !sql.includes(this.scratch.prefix))
        throw new Error(`Not sent, since it names no scratch object: ${sql}`);
      return query(sql, { ...place, describeOnly });
    };
    return {
      run: (sql) => send(sql).catch((error: unknown) => Promise.reject(asNotTried(error, sql))),
      ask: (sql, { expected, describeOnly } = {}) =>
        send(sql, describeOnly).then(
          (rows) => ({ rows }),
          (error: unknown) => {
            if (isRefusal(error) && (expected?.test(error.code) || !isDenial(error)))
              return { code: error.code, text: error.text };
            throw asNotTried(error, sql);
          },
        ),
    };
  }
}
