import { QueryEngine } from "./engine";
import { requirePackages } from "./engine/duckdb";
import { RowsOnDemand } from "./on-demand";
import type { RowStore } from "./store";
import type { Usage } from "./usage/usage";

export function createRowStore(usage: Usage, runQueries = false): RowStore {
  if (!runQueries) return new RowsOnDemand(usage);
  requirePackages();
  return new QueryEngine(usage);
}
