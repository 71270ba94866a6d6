import { list } from "../result";
import type { Entity, Relation } from "./types";

export const TABLE_KINDS = list("TABLE, HYBRID TABLE, INTERACTIVE TABLE, DYNAMIC TABLE");
export const VIEW_KINDS = list("VIEW, MATERIALIZED VIEW");
export const RELATION_KINDS = [...TABLE_KINDS, ...VIEW_KINDS];
export const POLICY_KINDS = list("MASKING, ROW ACCESS, AGGREGATION, JOIN, PROJECTION, STORAGE LIFECYCLE").map(
  (kind) => `${kind} POLICY`,
);
/** Kinds of which the mock keeps only a name. */
export const NAMED_KINDS = list(
  "STAGE, SEQUENCE, STREAM, PIPE, FILE FORMAT, FUNCTION, PROCEDURE, SECRET, STREAMLIT, NOTEBOOK",
);
export const ACCOUNT_KINDS = list(
  "WAREHOUSE, DATABASE, ROLE, USER, RESOURCE MONITOR, INTEGRATION, REPLICATION GROUP",
);
export const SCHEMA_KINDS = [...RELATION_KINDS, ...POLICY_KINDS, ...NAMED_KINDS, "TASK", "ALERT", "TAG"];
export const ALL_KINDS = [...ACCOUNT_KINDS, "SCHEMA", ...SCHEMA_KINDS];

/** How many parts a full name of this kind has. */
export function depthOf(kind: string): number {
  if (ACCOUNT_KINDS.includes(kind)) return 1;
  return kind === "SCHEMA" ? 2 : 3;
}

/** Tables and views of all kinds compete for the same names. */
export function namespaceOf(kind: string): string {
  return RELATION_KINDS.includes(kind) ? "TABLE" : kind;
}

export function pluralOf(kind: string): string {
  return kind.endsWith("Y") ? `${kind.slice(0, -1)}IES` : `${kind}S`;
}

/** The kinds that a statement's keyword reaches. */
export function kindsCalled(keyword: string): string[] {
  if (keyword === "TABLE") return TABLE_KINDS;
  if (keyword === "OBJECT") return RELATION_KINDS;
  return keyword === "VIEW" ? VIEW_KINDS : [keyword];
}

export function isRelation(entity: Entity): entity is Relation {
  return RELATION_KINDS.includes(entity.kind);
}

export const underscored = (kind: string): string => kind.replaceAll(" ", "_");
