import { joinName } from "../../provider/sql/identifiers";
import { duration, type Finding, rounded } from "./findings";
import type { History } from "./history";
import type { DynamicTable } from "./subjects";

const LEAST_REFRESHES = 5;
const LEAST_SHARE_REINITIALIZED = 0.5;

/** Finds the dynamic tables that are recomputed whole although the program did not ask for that. */
export function fullRefreshes(tables: DynamicTable[], history: History): Finding[] {
  const byName = new Map(
    history.refreshes.map((row) => [joinName([row.database, row.schema, row.name]), row]),
  );
  return tables.flatMap((about): Finding[] => {
    const { spec, row, name } = about;
    const counts = byName.get(name);
    if (!counts || spec.refreshMode === "FULL") return [];
    const { refreshes, full, fullSeconds, reinitialized, reinitReason } = counts;
    const reason = (text: unknown): string[] => (text ? [`Snowflake's reason: ${String(text)}`] : []);
    const found = { topic: "full-refresh", about } as const;
    if (row.refresh_mode === "FULL" && full >= LEAST_REFRESHES) {
      return [
        {
          ...found,
          edits: [{ property: "refreshMode", from: spec.refreshMode ?? "AUTO", to: "INCREMENTAL" }],
          evidence: [
            `${rounded(full)} of ${rounded(refreshes)} refreshes were full, and took ${duration(fullSeconds)}.`,
            ...reason(row.refresh_mode_reason),
          ],
          remark:
            "This rebuilds the table, and Snowflake refuses it until the query can be refreshed incrementally. If full refreshes are intended, declare FULL.",
        },
      ];
    }
    if (reinitialized < LEAST_REFRESHES || reinitialized / refreshes < LEAST_SHARE_REINITIALIZED) return [];
    const evidence = [
      `${rounded(reinitialized)} of ${rounded(refreshes)} refreshes started from scratch.`,
      ...reason(reinitReason),
    ];
    return [
      {
        ...found,
        edits: [],
        evidence,
        remark:
          "This happens when a source is replaced or mostly rewritten. Change only the rows that differ.",
      },
    ];
  });
}
