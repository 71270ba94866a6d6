// The types of object that privileges are granted on, and the privileges that each one has.
import type { Namespace } from "../../model/ids";

export interface Securable {
  /** As GRANT spells it. */
  type: string;
  namespace: Namespace;
  /** How many parts its name has. */
  parts: 0 | 1 | 2 | 3;
  privileges: string[];
}

function securable(type: string, namespace: Namespace, parts: Securable["parts"], list: string): Securable {
  return { type, namespace, parts, privileges: list.split(/,\s*/) };
}

function each(verb: string, objects: string): string {
  return objects.replace(/(^|,)\s*/g, `$1${verb} `);
}

const WRITABLE = "APPLYBUDGET, DELETE, INSERT, REFERENCES, SELECT, TRUNCATE, UPDATE";
const POLICIES = ["AGGREGATION", "JOIN", "MASKING", "PROJECTION", "ROW ACCESS", "STORAGE LIFECYCLE"].map(
  (policy) => `${policy} POLICY`,
);

const ON_ACCOUNT = [
  each("APPLY", `${POLICIES.join()}, AUTHENTICATION POLICY, PASSWORD POLICY, SESSION POLICY, TAG`),
  each(
    "CREATE",
    `ACCOUNT, APPLICATION, APPLICATION PACKAGE, COMPUTE POOL, DATABASE, EXTERNAL VOLUME, FAILOVER GROUP, INTEGRATION,
    LISTING, NETWORK POLICY, NOTIFICATION INTEGRATION, REPLICATION GROUP, ROLE, SHARE, USER, WAREHOUSE`,
  ),
  each("EXECUTE", "ALERT, DATA METRIC FUNCTION, MANAGED ALERT, MANAGED TASK, TASK"),
  each("MANAGE", "GRANTS, WAREHOUSES"),
  each("MODIFY", "LOG LEVEL, SESSION LOG LEVEL, SESSION TRACE LEVEL, TRACE LEVEL"),
  each("MONITOR", "EXECUTION, SECURITY, USAGE"),
  "ATTACH POLICY, AUDIT, BIND SERVICE ENDPOINT, IMPORT SHARE, READ SESSION, RESOLVE ALL",
].join();

const ON_SCHEMA = [
  "ADD SEARCH OPTIMIZATION, APPLYBUDGET, MODIFY, MONITOR, USAGE",
  each(
    "CREATE",
    `ALERT, DYNAMIC TABLE, EVENT TABLE, EXTERNAL TABLE, FILE FORMAT, FUNCTION, HYBRID TABLE, ICEBERG TABLE,
    INTERACTIVE TABLE, MATERIALIZED VIEW, NOTEBOOK, PIPE, PROCEDURE, SECRET, SEMANTIC VIEW, SEQUENCE, STAGE, STREAM,
    STREAMLIT, TABLE, TAG, TASK, VIEW, ${POLICIES.join()}`,
  ),
].join();

export const OWNERSHIP = "OWNERSHIP";
export const MANAGE_ATTACHED_TABLES = "MANAGE ATTACHED TABLES";

export const SECURABLES: readonly Securable[] = [
  securable("ACCOUNT", "account", 0, ON_ACCOUNT),
  securable(
    "WAREHOUSE",
    "warehouse",
    1,
    `APPLYBUDGET, ${MANAGE_ATTACHED_TABLES}, MODIFY, MONITOR, OPERATE, USAGE`,
  ),
  securable(
    "DATABASE",
    "database",
    1,
    "APPLYBUDGET, CREATE DATABASE ROLE, CREATE SCHEMA, MODIFY, MONITOR, USAGE",
  ),
  securable("INTEGRATION", "integration", 1, "USAGE"),
  securable("RESOURCE MONITOR", "resource-monitor", 1, "MODIFY, MONITOR"),
  securable("REPLICATION GROUP", "replication-group", 1, "MODIFY, MONITOR, REPLICATE"),
  securable("SCHEMA", "schema", 2, ON_SCHEMA),
  securable("TABLE", "relation", 3, `${WRITABLE}, EVOLVE SCHEMA, SELECT ERROR TABLE`),
  securable("DYNAMIC TABLE", "relation", 3, "MONITOR, OPERATE, SELECT"),
  securable("INTERACTIVE TABLE", "relation", 3, "MONITOR, REFERENCES, SELECT"),
  securable("ICEBERG TABLE", "relation", 3, WRITABLE),
  securable("VIEW", "relation", 3, "REFERENCES, SELECT"),
  securable("MATERIALIZED VIEW", "relation", 3, "APPLYBUDGET, REFERENCES, SELECT"),
  securable("TASK", "task", 3, "APPLYBUDGET, MONITOR, OPERATE"),
  securable("ALERT", "alert", 3, "MONITOR, OPERATE"),
  securable("STORAGE LIFECYCLE POLICY", "lifecycle-policy", 3, "APPLY"),
  securable("STREAM", "stream", 3, "SELECT"),
  securable("SEQUENCE", "sequence", 3, "USAGE"),
];

/** Kinds that GRANT knows under another name. */
export const GRANTED_AS: Record<string, string> = {
  "INTERACTIVE WAREHOUSE": "WAREHOUSE",
  "NOTIFICATION INTEGRATION": "INTEGRATION",
  "HYBRID TABLE": "TABLE",
  "SCALING TASK": "TASK",
};

export function plural(type: string): string {
  return type.endsWith("Y") ? `${type.slice(0, -1)}IES` : `${type}S`;
}

function squeezed(words: string): string {
  return words.toUpperCase().replace(/[\s_-]/g, "");
}

const BY_SPELLING = new Map(
  [...SECURABLES.map(({ type }) => [type, type] as const), ...Object.entries(GRANTED_AS)].flatMap(
    ([spelling, type]) => {
      const found = SECURABLES.find((candidate) => candidate.type === type);
      return [spelling, plural(spelling)].map((form) => [squeezed(form), found] as const);
    },
  ),
);

/** Takes `dynamic tables`, `DYNAMIC_TABLE` as SHOW has it, and `DynamicTable` as the SDK has it. */
export function securableNamed(spelling: string): Securable | undefined {
  return BY_SPELLING.get(squeezed(spelling));
}
