import type { Context } from "../account";
import { sourcesOf } from "../catalog/names";
import type { Relation } from "../catalog/types";
import { type Cell, type Result, single, status, tabulate } from "../result";
import { constant } from "../sql/constant";
import { splitAlias } from "../sql/expression-shape";
import { Parser } from "../sql/parser";
import { parseQuery } from "../sql/query";
import type { AnalysedQuery, RowStore, Write } from "./store";

function countOf(ctx: Context, relation: Relation): number {
  return relation.kind.endsWith("VIEW") ? largest(ctx, sourcesOf(ctx, relation)) : relation.rows;
}

/** A query is taken to give as many rows as its largest source has, and one if it has no source. */
function largest(ctx: Context, sources: Relation[]): number {
  return sources.length === 0 ? 1 : Math.max(...sources.map((source) => countOf(ctx, source)));
}

function estimate(ctx: Context, { sql, sources }: AnalysedQuery): number {
  if (/\bLIMIT\s+0\s*$/i.test(sql) || (sources.length === 0 && /ACCOUNT_USAGE|INFORMATION_SCHEMA/i.test(sql)))
    return 0;
  return largest(
    ctx,
    sources.map(({ relation }) => relation),
  );
}

function valueOf({ session, account }: Context, expression: string): Cell {
  const calls: Record<string, Cell | undefined> = {
    "CURRENT_ROLE()": session.role,
    "CURRENT_USER()": session.user,
    "CURRENT_WAREHOUSE()": session.warehouse,
    "CURRENT_DATABASE()": session.database,
    "CURRENT_SCHEMA()": session.schema,
    "CURRENT_ACCOUNT()": account.name,
    "CURRENT_SESSION()": String(session.id),
    "CURRENT_TIMESTAMP()": new Date(account.now()),
  };
  return calls[expression.replace(/\s/g, "").toUpperCase()] ?? constant(expression) ?? null;
}

/** Keeps how many rows each table has, and nothing about what is in them. */
export class RowCounts implements RowStore {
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

  refreshed(ctx: Context, table: Relation, query: AnalysedQuery): Promise<void> {
    return this.created(ctx, table, query);
  }

  async write(ctx: Context, { verb, table, sources, values, filtered }: Write): Promise<Result> {
    const before = table.rows;
    const incoming = values ?? largest(ctx, sources);
    const undo = this.undo.get(ctx.session.id);
    if (undo && !undo.has(table)) undo.set(table, before);
    // Which rows a WHERE matches is unknown, and a table wrongly thought empty is the worse mistake.
    const rows = {
      INSERT: before + incoming,
      "INSERT OVERWRITE": incoming,
      UPDATE: before,
      MERGE: Math.max(before, incoming),
      DELETE: filtered ? before : 0,
      TRUNCATE: 0,
    }[verb];
    ctx.catalog.update(table, { rows });
    if (verb === "TRUNCATE") return status();
    if (verb === "DELETE") return single("number of rows deleted", before - rows);
    return verb === "UPDATE"
      ? single("number of rows updated", before)
      : single("number of rows inserted", incoming);
  }

  async select(ctx: Context, query: AnalysedQuery): Promise<Result> {
    const p = new Parser(query.sql);
    const [first] = parseQuery(p).terms;
    const count = estimate(ctx, query);
    const items =
      first && "items" in first ? first.items.map(({ tokens }) => p.text(splitAlias(tokens).expression)) : [];
    const isCount = (item: string): boolean => /^COUNT\s*\(\s*\*\s*\)$/i.test(item);
    const names = query.columns.map(({ name }) => name);
    const value = (item = ""): Cell => (isCount(item) ? count : valueOf(ctx, item));
    const record = Object.fromEntries(names.map((name, at) => [name, value(items[at])]));
    return tabulate(
      names,
      Array.from({ length: items.some(isCount) ? 1 : count }, () => record),
    );
  }

  async evaluate(ctx: Context, expression: string): Promise<Cell> {
    if (!/^\(\s*SELECT\b[^]*\)$/i.test(expression)) return valueOf(ctx, expression);
    return (await ctx.run(expression)).rows[0]?.[0] ?? null;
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

  async violates(): Promise<boolean> {
    return false;
  }

  async reset(): Promise<void> {
    this.undo.clear();
  }
}
