// Snowflake has another keyword for the same relation in each kind of statement.
import type { Listing, Row, World } from "../../model/world";
import { TABLES, VIEWS } from "../../model/listings";
import { isYes } from "../../model/values";

export interface RelationType {
  /** In ALTER, RENAME and DROP. */
  objectType: string;
  /** In the ALTER that sets a policy. */
  governedAs: string;
  /** In GRANT. */
  grantedAs: string;
  /** In SHOW GRANTS and when ownership moves. */
  ownedAs: string;
  /** In POLICY_REFERENCES and TAG_REFERENCES. */
  domain: "TABLE" | "VIEW";
  copiesGrants: boolean;
}

function relationType(objectType: string, others: Partial<RelationType> = {}): RelationType {
  return {
    objectType,
    governedAs: objectType,
    grantedAs: objectType,
    ownedAs: objectType,
    domain: "TABLE",
    copiesGrants: true,
    ...others,
  };
}

export const TABLE = relationType("TABLE");
export const DYNAMIC_TABLE = relationType("DYNAMIC TABLE");
// The docs disagree on whether it takes COPY GRANTS, so its grants are read and made again.
export const INTERACTIVE_TABLE = relationType("TABLE", {
  grantedAs: "INTERACTIVE TABLE",
  copiesGrants: false,
});
export const HYBRID_TABLE = relationType("TABLE", { copiesGrants: false });
export const VIEW = relationType("VIEW", { domain: "VIEW" });
export const MATERIALIZED_VIEW = relationType("MATERIALIZED VIEW", {
  governedAs: "VIEW",
  ownedAs: "VIEW",
  domain: "VIEW",
});

// An auto-refresh interactive table is also dynamic, so it comes first.
const TABLE_FLAGS = ["interactive", "dynamic", "hybrid", "iceberg", "external", "event"];

/** Such as `dynamic table`, for a row of SHOW TABLES. */
export function tableKindOf(row: Row): string {
  const flag = TABLE_FLAGS.find((candidate) => isYes(row[`is_${candidate}`]));
  return flag ? `${flag} table` : "table";
}

export async function relationOccupant(name: string, world: World): Promise<string | undefined> {
  const find = (listing: Listing): Promise<Row | undefined> => world.account.find(listing, name);
  const [table, view] = await Promise.all([find(TABLES), find(VIEWS)]);
  if (table) return tableKindOf(table);
  return view && (isYes(view.is_materialized) ? "materialized view" : "view");
}
