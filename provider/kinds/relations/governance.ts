// Policies and tags as clauses of a CREATE, so that a new object is never there without them.
import type { Change } from "../../model/kind";
import { Refusal } from "../../model/problems";
import type { Row, World } from "../../model/world";
import { quoteName } from "../../sql/identifiers";
import { clauses, inBrackets, literal } from "../../sql/literals";
import {
  type Governed,
  governanceRows,
  maskClause,
  masksAfter,
  nameOfParts,
  policyClause,
  policyInRow,
  policyRows,
  TABLE_POLICIES,
} from "./policies";
import type { RelationType } from "./relation-types";

export interface Governance {
  /** Row access, aggregation and join. */
  policies: string;
  lifecycle: string;
  tags: string;
  /** What follows a column's type, by column. */
  columns: Map<string, string>;
}

const COLUMN_POLICIES = ["MASKING_POLICY", "PROJECTION_POLICY"];

export function declaredGovernance(spec: Governed): Governance {
  const [rowAccess, aggregation, join, lifecycle] = Object.values(TABLE_POLICIES).map((policy) => {
    const use = spec[policy.key];
    return use && `WITH ${policyClause(policy, use)}`;
  });
  const columns = new Map(spec.maskingPolicies?.map((mask) => [mask.column, `WITH ${maskClause(mask)}`]));
  return { policies: clauses(rowAccess, aggregation, join), lifecycle: lifecycle ?? "", tags: "", columns };
}

function tagClause(rows: readonly Row[]): string {
  const tags = rows.map(
    (row) =>
      `${nameOfParts(row.TAG_DATABASE, row.TAG_SCHEMA, row.TAG_NAME)} = ${literal(String(row.TAG_VALUE ?? ""))}`,
  );
  return tags.length > 0 ? `WITH TAG ${inBrackets(tags)}` : "";
}

export function cannotPreserve(cause: string, remedy: string): Refusal {
  return new Refusal({
    code: "cannot-preserve",
    message: `${cause}, so a rebuild would expose its rows. ${remedy}`,
  });
}

function refuseUnknown(name: string, rows: readonly Row[]): void {
  const tableKinds = rows
    .map((row) => String(row.POLICY_KIND))
    .filter((kind) => !COLUMN_POLICIES.includes(kind));
  const unknown = tableKinds.find(
    (kind, index) => !(kind in TABLE_POLICIES) || tableKinds.indexOf(kind) !== index,
  );
  if (unknown)
    throw cannotPreserve(`${name} has a ${unknown} that cannot be carried over`, "Rebuild it by hand.");
}

/** What the program declares and all that the live object has besides. */
export async function carriedGovernance(
  type: RelationType,
  change: Change<Governed>,
  whole: Governed,
  world: World,
): Promise<Governance> {
  const { live, desired } = change;
  const tagsFrom = (source: string): Promise<Row[]> =>
    governanceRows((name) => `${source}(${name}, 'TABLE')`, live, desired.warehouse, world);
  const [policies, tags, columnTags] = await Promise.all([
    policyRows(type, live, desired.warehouse, world),
    tagsFrom("TAG_REFERENCES"),
    tagsFrom("TAG_REFERENCES_ALL_COLUMNS"),
  ]);
  refuseUnknown(live.name, policies);
  const liveUses = Object.values(TABLE_POLICIES).filter(({ key }) => change.previous?.[key] === undefined);
  const uses = Object.fromEntries(liveUses.map(({ key }) => [key, live.values[key] ?? undefined]));
  const governance = declaredGovernance({ ...uses, ...whole, maskingPolicies: masksAfter(change) });
  const addToColumn = (stored: unknown, clause: string): void => {
    const column = quoteName(String(stored));
    governance.columns.set(column, clauses(governance.columns.get(column), clause));
  };
  for (const row of policies.filter(({ POLICY_KIND }) => POLICY_KIND === "PROJECTION_POLICY")) {
    addToColumn(row.REF_COLUMN_NAME, `WITH PROJECTION POLICY ${policyInRow(row)}`);
  }
  // Tags of other levels are inherited, and come back by themselves.
  const ownColumnTags = columnTags.filter((row) => row.LEVEL === "COLUMN");
  for (const column of new Set(ownColumnTags.map((row) => row.COLUMN_NAME))) {
    addToColumn(column, tagClause(ownColumnTags.filter((row) => row.COLUMN_NAME === column)));
  }
  return { ...governance, tags: tagClause(tags.filter((row) => /TABLE|VIEW/.test(String(row.LEVEL)))) };
}
