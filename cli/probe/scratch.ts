// The probe's objects outside its database: their names, which of them it has made, and dropping those.
import { randomBytes } from "node:crypto";
import { type Row, SCRATCH, type ScratchKey } from "../../guesses/guess";
import { isRefusal } from "./failures";

const PREFIX = "SNOWPLAN_PROBE_";
const SCRATCH_NAME = new RegExp(
  `^${PREFIX}[0-9A-F]{8}(${Object.values(SCRATCH)
    .map(({ suffix }) => suffix)
    .join("|")})$`,
);
const KEYS = Object.keys(SCRATCH) as ScratchKey[];

export interface Place {
  warehouse?: string;
  schema?: string;
  isolated?: boolean;
  describeOnly?: boolean;
}

export type Query = (sql: string, place?: Place) => Promise<Row[]>;

function asSql(name: string): string {
  return name.includes("-") ? `"${name}"` : name;
}

function dropStatement(type: string, name: string): string {
  return `DROP ${type.replace("INTERACTIVE ", "")} IF EXISTS ${name}`;
}

export class Scratch {
  readonly prefix = PREFIX + randomBytes(4).toString("hex").toUpperCase();
  readonly names = Object.fromEntries(
    KEYS.map((key) => [key, asSql(this.prefix + SCRATCH[key].suffix)]),
  ) as Record<ScratchKey, string>;
  /** Those that it may make. */
  readonly keys: ScratchKey[];
  private readonly made = new Set<ScratchKey>();

  constructor(readonly startsInteractive: boolean) {
    this.keys = KEYS.filter((key) => startsInteractive || !("startsInteractive" in SCRATCH[key]));
  }

  dropStatement(key: ScratchKey): string {
    return dropStatement(SCRATCH[key].type, this.names[key]);
  }

  /** The object counts as made unless Snowflake refuses the statement, since one without an answer may have run. */
  async making(key: ScratchKey, send: () => Promise<unknown>): Promise<void> {
    this.made.add(key);
    await send().catch((error: unknown) => {
      if (isRefusal(error)) this.made.delete(key);
      throw error;
    });
  }

  /** Returns the statements for what it could not drop. */
  async cleanUp(query: Query): Promise<string[]> {
    // The user's default warehouse may be an interactive one, which cancels a statement after 5 seconds.
    const first = this.made.has("compute") ? { warehouse: this.names.compute } : {};
    const left: string[] = [];
    for (const key of KEYS.filter((it) => this.made.has(it))) {
      const sql = this.dropStatement(key);
      await query(sql, first)
        .catch(() => query(sql))
        .catch(() => left.push(sql));
    }
    return left;
  }
}

/** The statements that drop what other probes have made. They are only shown, since such a probe may still be running. */
export async function leftovers(query: Query): Promise<string[]> {
  const statements: string[] = [];
  for (const type of ["WAREHOUSE", "DATABASE", "ROLE"]) {
    const names = (await query(`SHOW ${type}S LIKE '${PREFIX}%'`)).map(({ name }) => String(name));
    statements.push(
      ...names.filter((name) => SCRATCH_NAME.test(name)).map((name) => dropStatement(type, asSql(name))),
    );
  }
  return statements;
}
