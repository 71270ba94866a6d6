import type { Change, Property } from "../../model/kind";
import type { Step } from "../../model/steps";
import { inBrackets } from "../../sql/literals";
import { clusteringKey } from "../../model/sql-values";

export const clusterBy = {
  ...clusteringKey(0),
  doc: "The clustering key: columns or expressions, in order.",
  column: "cluster_by",
  fresh: [],
} satisfies Property<string[]>;

export function clusterClause(key: string[] | undefined): string {
  return key?.length ? `CLUSTER BY ${inBrackets(key)}` : "";
}

export function alterClustering(
  alter: string,
  { desired, changed }: Change<{ clusterBy?: string[] }>,
): Step[] {
  return changed.has("clusterBy")
    ? [{ sql: `${alter} ${clusterClause(desired.clusterBy) || "DROP CLUSTERING KEY"}` }]
    : [];
}
