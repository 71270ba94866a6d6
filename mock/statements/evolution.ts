// What a refresh does when the table's query no longer gives the columns that the table was made with.
import type { Context } from "../account";
import type { Relation } from "../catalog/types";
import { invented } from "../errors";
import type { AnalysedQuery } from "../rows/store";
import { type Analysis, columnMismatch } from "../sql/analysis";
import { holdsValuesOf, splitType } from "../sql/data-types";
import { removeColumn } from "./column-changes";

/** Columns come and go with the source's, and a type only ever grows. */
async function evolve(ctx: Context, table: Relation, query: AnalysedQuery): Promise<Partial<Relation>> {
  const draft = structuredClone(table);
  const columns = query.columns.map(({ name, type }) => {
    const old = draft.columns.find((it) => it.name === name);
    if (old && splitType(old.type).family !== splitType(type).family)
      throw invented(`Column '${name}' of '${table.name}' cannot change from ${old.type} to ${type}.`);
    return { nullable: true, ...old, name, type: old && holdsValuesOf(old.type, type) ? old.type : type };
  });
  const added = columns.filter(({ name }) => !draft.columns.some((it) => it.name === name));
  const dropped = draft.columns.filter(({ name }) => !columns.some((it) => it.name === name));
  draft.columns.push(...added);
  for (const column of dropped) removeColumn(draft, column);
  for (const column of added) await ctx.rows.altered(ctx, draft, { type: "added", column });
  for (const column of dropped) await ctx.rows.altered(ctx, draft, { type: "dropped", column });
  const { constraints, policies, search, metrics, version } = draft;
  return { columns, constraints, policies, search, metrics, version };
}

/** Returns the query as the refresh runs it. `ctx` is the table's own. */
export async function followSource(
  ctx: Context,
  table: Relation,
  analysis: Analysis,
): Promise<AnalysedQuery> {
  const query = await ctx.rows.compiled(ctx, { sql: table.query!, ...analysis });
  const follows =
    analysis.hasStar && !table.columnList && (!table.interactive || ctx.quirks.interactiveFollowsStar);
  const mismatch = columnMismatch(table, analysis, follows || ctx.quirks.widenedSource === "fails");
  if (!mismatch) return query;
  if (!follows)
    throw invented(`'${table.name}' cannot be refreshed, and must be created again: ${mismatch}.`);
  ctx.catalog.update(table, { ...(await evolve(ctx, table, query)), queryColumns: analysis.columns });
  return query;
}
