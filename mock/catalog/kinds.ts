import { list } from "../result";
import type { Entity, Relation } from "./types";

export const TABLE_KINDS = list(
  "TABLE, HYBRID TABLE, INTERACTIVE TABLE, DYNAMIC TABLE, EVENT TABLE, EXTERNAL TABLE, ICEBERG TABLE",
);
export const VIEW_KINDS = list("VIEW, MATERIALIZED VIEW");
export const RELATION_KINDS = [...TABLE_KINDS, ...VIEW_KINDS];
const policies = (kinds: string): string[] => list(kinds).map((kind) => `${kind} POLICY`);
/** The policies that go on tables, views and columns. */
export const POLICY_KINDS = policies("MASKING, ROW ACCESS, AGGREGATION, JOIN, PROJECTION, STORAGE LIFECYCLE");
/** Their names include the types of their arguments. */
export const ROUTINE_KINDS = list("FUNCTION, PROCEDURE, DATA METRIC FUNCTION");
/** Kinds in a schema of which the mock keeps the name and the settings, and does nothing with them. */
export const NAMED_KINDS = [
  ...ROUTINE_KINDS,
  ...policies(`AUTHENTICATION, BACKUP, DATA MOVEMENT, FEATURE, INGRESS, MAINTENANCE, PACKAGES, PASSWORD, PRIVACY,
    SESSION, SNAPSHOT`),
  ...list(`AGENT, APPLICATION SERVICE, ARTIFACT REPOSITORY, BACKUP SET, CODE BUNDLE, CONTACT, CORTEX EXTENSION,
    CORTEX SEARCH SERVICE, DATA MOVEMENT RULE, DATASET, DBT PROJECT, DCM PROJECT, EXPERIMENT, EXTERNAL AGENT,
    FILE FORMAT, GATEWAY, GIT REPOSITORY, IMAGE REPOSITORY, MCP SERVER, MODEL, MODEL MONITOR, NETWORK RULE, NOTEBOOK,
    NOTEBOOK PROJECT, ONLINE FEATURE TABLE, PIPE, RESTRICTED SESSION SCOPE, SECRET, SEMANTIC VIEW, SEQUENCE, SERVICE,
    SNAPSHOT, SNAPSHOT SET, STAGE, STREAMLIT, TYPE, WORKSPACE`),
];
/** Instances of Snowflake's classes, which are created and listed by the name of the class. */
export const CLASS_KINDS =
  list(`CORE.BUDGET, DATA_PRIVACY.CLASSIFICATION_PROFILE, DATA_PRIVACY.CUSTOM_CLASSIFIER,
  ML.ANOMALY_DETECTION, ML.CLASSIFICATION, ML.FORECAST, ML.TOP_INSIGHTS`).map((name) => `SNOWFLAKE.${name}`);
/** Like `NAMED_KINDS`, but outside any database. */
export const NAMED_ACCOUNT_KINDS = list("COMPUTE POOL, EXTERNAL VOLUME, NETWORK POLICY, SHARE");
export const ACCOUNT_KINDS = [
  ...list("WAREHOUSE, DATABASE, ROLE, USER, RESOURCE MONITOR, INTEGRATION, REPLICATION GROUP, APPLICATION"),
  ...NAMED_ACCOUNT_KINDS,
];
const DATABASE_KINDS = ["SCHEMA", "DATABASE ROLE"];
export const SCHEMA_KINDS = [
  ...RELATION_KINDS,
  ...POLICY_KINDS,
  ...NAMED_KINDS,
  ...CLASS_KINDS,
  ...list("STREAM, TASK, ALERT, TAG"),
];
export const ALL_KINDS = [...ACCOUNT_KINDS, ...DATABASE_KINDS, ...SCHEMA_KINDS];

/** How many parts a full name of this kind has. */
export function depthOf(kind: string): number {
  if (ACCOUNT_KINDS.includes(kind)) return 1;
  return DATABASE_KINDS.includes(kind) ? 2 : 3;
}

/** Tables and views of all kinds compete for the same names, and so do databases and applications. */
export function namespaceOf(kind: string): string {
  if (kind === "APPLICATION") return "DATABASE";
  if (kind === "DATA METRIC FUNCTION") return "FUNCTION";
  return RELATION_KINDS.includes(kind) ? "TABLE" : kind;
}

export function pluralOf(kind: string): string {
  return /[^A]Y$/.test(kind) ? `${kind.slice(0, -1)}IES` : `${kind}S`;
}

const REACHES: Record<string, string[]> = {
  TABLE: TABLE_KINDS,
  VIEW: VIEW_KINDS,
  OBJECT: RELATION_KINDS,
  DATABASE: ["DATABASE", "APPLICATION"],
  FUNCTION: ["FUNCTION", "DATA METRIC FUNCTION"],
};

/** The kinds that a statement's keyword reaches. */
export function kindsCalled(keyword: string): string[] {
  return REACHES[keyword] ?? [keyword];
}

export function isRelation(entity: Entity): entity is Relation {
  return RELATION_KINDS.includes(entity.kind);
}

export const underscored = (kind: string): string => kind.replaceAll(" ", "_");
