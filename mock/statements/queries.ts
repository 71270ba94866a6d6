import type { Context } from "../account";
import type { Relation } from "../catalog/types";
import { SqlError } from "../errors";
import { analyse } from "../sql/analysis";
import { keyword } from "../sql/lexer";
import { parseQuery } from "../sql/query";
import { parseCatalogQuery, readsCatalog } from "./catalog-queries";
import { currentWarehouse, finishTransitions, isInteractive, useCompute } from "./compute";
import type { Statement, Statements } from "./objects";
import { resumeGraph } from "./tasks";

function checkReadable(ctx: Context, table: Relation): void {
  if (table.refresh && table.refresh.dataTimestamp === undefined) {
    throw new SqlError("002741", "55000", `Dynamic Table '${table.name}' is not initialized.`);
  }
  const warehouse = currentWarehouse(ctx);
  if (
    ctx.quirks.queryUnattachedTable === "refused" &&
    warehouse &&
    isInteractive(warehouse) &&
    !warehouse.tables.includes(table.id)
  ) {
    throw new SqlError("010402", "55000", `Table ${table.name} is not bound to the current warehouse.`);
  }
}

const select: Statement = (p) => {
  p.at = 0;
  if (p.accept("SELECT SYSTEM$TASK_DEPENDENTS_ENABLE")) return resumeGraph(p);
  if (readsCatalog(p)) return parseCatalogQuery(p);
  const parsed = parseQuery(p);
  const sql = p.textSince(0);
  const words = new Set(p.tokens.map(keyword));
  return (ctx) => {
    const analysis = analyse(ctx, parsed);
    if (words.has("FROM")) useCompute(ctx);
    if (words.has("SYSTEM$WAIT")) finishTransitions(ctx);
    for (const { relation } of analysis.sources) checkReadable(ctx, relation);
    return ctx.rows.select(ctx, { sql, ...analysis });
  };
};

export const queries: Statements = { SELECT: select, WITH: select, "(": select };
