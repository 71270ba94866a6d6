import type { Context } from "../account";
import { sourcesOf } from "../catalog/names";
import type { Relation } from "../catalog/types";
import { type Result, single, status } from "../result";
import type { AnalysedQuery, RowStore, Write } from "./store";

function countOf(ctx: Context, relation: Relation): number {
  return relation.kind.endsWith("VIEW") ? largest(ctx, sourcesOf(ctx, relation)) : relation.rows;
}

/** A query is taken to give as many rows as its largest source has, and one if it has no source. */
function largest(ctx: Context, sources: Relation[]): number {
  return sources.length === 0 ? 1 : Math.max(...sources.map((source) => countOf(ctx, source)));
}

function estimate(ctx: Context, { sql, sources, readsStage }: AnalysedQuery): number {
  if (
    readsStage ||
    /\bLIMIT\s+0\s*$/i.test(sql) ||
    (sources.length === 0 && /ACCOUNT_USAGE|INFORMATION_SCHEMA/i.test(sql))
  )
    return 0;
  return largest(
    ctx,
    sources.map(({ relation }) => relation),
  );
}

export type Counter = Omit<RowStore, "compiled" | "select" | "evaluate" | "violates">;

/** Keeps how many rows each table has, and nothing about what is in them. */
export class RowCounts implements Counter {
  /** By session, the counts that a rollback restores. */
  private readonly undo = new Map<number, Map<Relation, number>>();

  async created(ctx: Context, table: Relation, load?: AnalysedQuery): Promise<void> {
    table.rows = load ? estimate(ctx, load) : 0;
  }

  async cloned(_ctx: Context, table: Relation, original: Relation): Promise<void> {
    table.rows = original.rows;
  }

  async altered(): Promise<void> {}

  async dropped(): Promise<void> {}

  async refreshed(ctx: Context, table: Relation, query: AnalysedQuery): Promise<void> {
    table.rows = Math.max(estimate(ctx, query), table.refresh?.frozenWhere ? table.rows : 0);
  }

  /** Not if the outcome depends on what the rows hold. */
  canCount(ctx: Context, { verb, table, sources, filtered, readsStage }: Write): boolean {
    if (verb === "MERGE" || readsStage) return false;
    if (verb.startsWith("INSERT")) return sources.length === 0 || largest(ctx, sources) === 0;
    return !filtered || table.rows === 0;
  }

  async write(ctx: Context, { verb, table, sources, values }: Write): Promise<Result> {
    const before = table.rows;
    const incoming = values ?? largest(ctx, sources);
    const undo = this.undo.get(ctx.session.id);
    if (undo && !undo.has(table)) undo.set(table, before);
    const rows = {
      INSERT: before + incoming,
      "INSERT OVERWRITE": incoming,
      UPDATE: before,
      MERGE: before,
      DELETE: 0,
      TRUNCATE: 0,
    }[verb];
    ctx.catalog.update(table, { rows });
    if (verb === "TRUNCATE") return status();
    if (verb === "DELETE") return single("number of rows deleted", before - rows);
    return verb === "UPDATE"
      ? single("number of rows updated", before)
      : single("number of rows inserted", incoming);
  }

  async transaction({ session, catalog }: Context, step: "BEGIN" | "COMMIT" | "ROLLBACK"): Promise<void> {
    if (step === "ROLLBACK") {
      for (const [table, rows] of this.undo.get(session.id) ?? []) {
        if (catalog.get(table.id)) catalog.update(table, { rows });
      }
    }
    if (step === "BEGIN") this.undo.set(session.id, new Map());
    else this.undo.delete(session.id);
  }

  async reset(): Promise<void> {
    this.undo.clear();
  }
}
