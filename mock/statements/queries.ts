import type { Context } from "../account";
import type { Relation } from "../catalog/types";
import { invented, SqlError } from "../errors";
import { analyse } from "../sql/analysis";
import { keyword } from "../sql/lexer";
import { parseQuery } from "../sql/query";
import { parseCatalogQuery, readsCatalog } from "./catalog-queries";
import { currentWarehouse, finishTransitions, isInteractive, useCompute } from "./compute";
import type { Statement, Statements } from "./objects";
import { baseTables } from "./pipelines";
import { resumeGraph } from "./tasks";

function checkReadable(ctx: Context, table: Relation): void {
  if (table.refresh && table.refresh.dataTimestamp === undefined) {
    throw new SqlError("002741", "55000", `Dynamic Table '${table.name}' is not initialized.`);
  }
  const warehouse = currentWarehouse(ctx);
  if (!warehouse || !isInteractive(warehouse)) return;
  const isView = table.kind === "VIEW";
  if (isView && ctx.quirks.viewOnInteractiveWarehouse === "refused")
    throw invented(`An interactive warehouse cannot read view '${table.name}'.`);
  const unbound = (isView ? baseTables(ctx, table) : [table]).find(
    ({ id }) => !warehouse.tables.includes(id),
  );
  if (unbound && ctx.quirks.queryUnattachedTable === "refused")
    throw new SqlError("010402", "55000", `Table ${unbound.name} is not bound to the current warehouse.`);
  warehouse.queriedOn = ctx.account.now();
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
