import type { Context } from "../account";
import type { Column, Constraint, Relation } from "../catalog/types";
import type { Cell, Result } from "../result";
import type { Analysis } from "../sql/analysis";

/** A query that has been resolved against the catalog. Its unqualified names mean what `ctx.session` says. */
export interface AnalysedQuery extends Analysis {
  sql: string;
}

export interface Write {
  verb: "INSERT" | "INSERT OVERWRITE" | "UPDATE" | "DELETE" | "MERGE" | "TRUNCATE";
  /** The whole statement. */
  sql: string;
  table: Relation;
  /** What it reads besides its target. */
  sources: Relation[];
  /** It also reads a stage. */
  readsStage?: boolean;
  /** How many rows a VALUES list has. */
  values?: number;
  /** Whether it has a WHERE clause of its own. */
  filtered: boolean;
}

export type ColumnChange =
  | { type: "added" | "dropped" | "modified"; column: Column }
  | { type: "renamed"; column: Column; from: string };

/**
 * Everything the mock knows about rows. Names, warehouses and the other rules are checked before a call, and
 * calls never overlap. A store keeps `Relation.rows` current, and tells tables apart by `id`: a rename keeps
 * the id and a replacement gets a new one. A call that throws a SqlError refuses the statement.
 */
export interface RowStore {
  /** Checks a query as far as the store can without running it, and corrects the catalog's guesses about its columns. */
  compiled(ctx: Context, query: AnalysedQuery): Promise<AnalysedQuery>;
  /** Comes before the table or view enters the catalog, so that its query still reads the one it replaces. */
  created(ctx: Context, table: Relation, load?: AnalysedQuery): Promise<void>;
  cloned(ctx: Context, table: Relation, original: Relation): Promise<void>;
  /** `table` is a copy that already has the change; the catalog takes it over once this returns. */
  altered(ctx: Context, table: Relation, change: ColumnChange): Promise<void>;
  refreshed(ctx: Context, table: Relation, query: AnalysedQuery): Promise<void>;
  /** Also for the old table of a replacement. */
  dropped(ctx: Context, table: Relation): Promise<void>;
  write(ctx: Context, write: Write): Promise<Result>;
  select(ctx: Context, query: AnalysedQuery): Promise<Result>;
  /** The value of an expression in a script, a CALL or a task's WHEN. Variables are already bound. */
  evaluate(ctx: Context, expression: string): Promise<Cell>;
  /** Comes only when the session's transaction really starts or ends. DDL commits. */
  transaction(ctx: Context, step: "BEGIN" | "COMMIT" | "ROLLBACK"): Promise<void>;
  /** Whether rows that the table already holds break a new constraint. */
  violates(ctx: Context, table: Relation, constraint: Constraint): Promise<boolean>;
  /** Forgets all rows and frees what holds them. The store may be used again afterwards. */
  reset(): Promise<void>;
}
