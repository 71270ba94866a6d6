// What a guess is, and what its probe may do on an account.

/** One way in which Snowflake may behave. */
export type Side = string | number | boolean | null;
export type Row = Partial<Record<string, string | number | boolean | null>>;

export interface Guess<Sides extends readonly Side[] = readonly Side[]> {
  /** The first side, as a sentence. */
  assumes: string;
  /** The mock can take each, and takes the first by default. */
  sides: Sides;
  /** What another side means for a user. Left out, the provider does not depend on the guess. */
  ifWrong?: string;
  /** Its probe starts an interactive warehouse, which bills an hour. */
  startsInteractive?: true;
  /** Gives the account's side. Any other value counts as a difference, and is not reported. */
  probe(lab: Lab): Promise<Side | undefined>;
}

export const NO_EFFECT = "Nothing changes, since the provider works either way.";

export function guess<const Sides extends readonly [Side, Side, ...Side[]]>(it: Guess<Sides>): Guess<Sides> {
  return it;
}

/** All that the probe makes outside its database. The user sees this list before agreeing, and it is dropped in this order. */
export const SCRATCH = {
  started: {
    type: "INTERACTIVE WAREHOUSE",
    suffix: "_STARTED",
    purpose: "X-Small, and started once",
    startsInteractive: true,
  },
  idle: { type: "INTERACTIVE WAREHOUSE", suffix: "_IDLE", purpose: "never started" },
  database: { type: "DATABASE", suffix: "", purpose: "for tables of one row, views, tasks and alerts" },
  role: { type: "ROLE", suffix: "-ROLE", purpose: "granted to your role, with rights on these objects only" },
  spare: { type: "WAREHOUSE", suffix: "_SPARE", purpose: "never started" },
  other: { type: "WAREHOUSE", suffix: "_OTHER", purpose: "never started" },
  compute: { type: "WAREHOUSE", suffix: "_COMPUTE", purpose: "X-Small, which runs the statements" },
} as const;

export type ScratchKey = keyof typeof SCRATCH;

/** Why a guess was not tried. */
export const REASONS = {
  flag: "it needs --interactive",
  privilege: "the role lacks a privilege",
  feature: "the account's edition or region lacks a feature",
  "not-applicable": "the case did not arise on this account",
  "set-up": "a statement that prepares it failed",
  "no-answer": "Snowflake gave no answer in time",
  "time-limit": "the probe reached its time limit first",
  stopped: "the probe stopped before it",
} as const;

export type Reason = keyof typeof REASONS;

export class NotTried extends Error {
  constructor(
    readonly reason: Reason,
    /** The keywords of the statement that failed, and Snowflake's error code. */
    readonly failure?: { statement: string; code: string },
  ) {
    super(REASONS[reason]);
  }
}

/** Either Snowflake ran a statement, or it refused it with this code and text. */
export type Answer =
  { rows: Row[]; code?: undefined; text?: undefined } | { rows?: undefined; code: string; text: string };

export interface Question {
  /** Codes that answer the question, although elsewhere they mean a missing privilege. */
  expected?: RegExp;
  /** The driver only asks for the result's columns. */
  describeOnly?: boolean;
}

export interface Statements {
  /** For a statement that only prepares or looks. If it fails, the guess is not tried. */
  run(sql: string): Promise<Row[]>;
  /**
   * For the statement in question. First `run` one like it that is known to work, so that a refusal is not for a missing
   * feature. One for a missing privilege leaves the guess not tried.
   */
  ask(sql: string, question?: Question): Promise<Answer>;
}

/** Its statements run on the scratch warehouse, in the scratch schema. Each but a read must name a scratch object. */
export interface Lab extends Statements {
  readonly names: Record<ScratchKey, string>;
  readonly schema: string;
  readonly isStandardEdition: boolean;
  /** A full name in the scratch schema that nothing has yet. */
  newName(): string;
  /** Creates an object in the scratch schema, and gives its full name. */
  make(type: string, definition: string): Promise<string>;
  /** Creates one of the objects outside the database, and gives its name. */
  create(key: ScratchKey, clauses?: string): Promise<string>;
  renameWarehouse(from: ScratchKey, to: ScratchKey): Promise<void>;
  /** An object's row in SHOW. */
  show(objects: string, name: string): Promise<Row>;
  /** Calls the function only the first time, so that guesses can share what it makes. */
  once<T>(make: (lab: Lab) => Promise<T>): Promise<T>;
  /** Looks until there is something to see. */
  waitFor<T>(look: () => Promise<T | undefined>): Promise<T>;
  /** For statements that change their session, such as USE. It starts on the scratch warehouse, and in no schema. */
  inOwnSession<T>(work: (session: Statements) => Promise<T>): Promise<T>;
}

export async function verdict(lab: Statements, sql: string): Promise<"accepted" | "refused"> {
  return (await lab.ask(sql)).rows ? "accepted" : "refused";
}
