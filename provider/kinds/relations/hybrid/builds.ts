// Snowflake accepts a new index or constraint at once and builds it later. Only SHOW INDEXES tells how that went.
import type { Condition, Step } from "../../../model/steps";
import type { Row } from "../../../model/world";
import { clauses, inBrackets } from "../../../sql/literals";
import { cellText } from "../../../model/values";
import { constraintClause, indexColumns, type Key, type KeyProperty } from "./keys";
import { INDEXES, indexRow } from "./live-keys";

const NOUNS = { indexes: "index", unique: "unique key", foreignKeys: "foreign key" };

export function isBuilding(row: Row | undefined): boolean {
  return row?.status === "BUILD IN PROGRESS";
}

export function hasFailed(row: Row | undefined): boolean {
  return /FAILURE|SUSPENDED/.test(String(row?.status));
}

export function describeKey(property: KeyProperty, { name, columns }: Key): string {
  return `the ${NOUNS[property]} ${name ?? `on ${inBrackets(columns)}`}`;
}

export function describeBuild(property: KeyProperty, key: Key, row: Row): string {
  const info = cellText(row.status_info)?.replace(/\.$/, "");
  return clauses(`${describeKey(property, key)} has the status ${String(row.status)}`, info && `(${info})`);
}

function noBuildRunning(table: string): Condition {
  return {
    description: `an earlier index build on ${table} to end`,
    holds: async (account) => !(await account.findAll(INDEXES, table)).some(isBuilding),
  };
}

function built(table: string, property: KeyProperty, key: Key): Condition {
  return {
    description: `the build of ${describeKey(property, key)} of ${table}`,
    async holds(account) {
      const rows = await account.findAll(INDEXES, table);
      if (rows.some(isBuilding)) return false;
      const row = indexRow(rows, property, key);
      if (!row || !hasFailed(row)) return true;
      const remedy = /VALIDATION/.test(String(row.status))
        ? "Existing rows violate it; new writes are already checked. Fix those rows and run again, or take it out of the program."
        : "Run again to build it anew.";
      throw new Error(`On ${table}, ${describeBuild(property, key, row)}. ${remedy}`);
    },
  };
}

/** A table takes one build at a time, whoever started it. */
export function addKey(table: string, property: KeyProperty, key: Key, warehouse: string): Step {
  return {
    sql:
      property === "indexes"
        ? `CREATE INDEX ${key.name} ON ${table} ${indexColumns(key)}`
        : `ALTER TABLE ${table} ADD ${constraintClause(key)}`,
    session: { warehouse },
    waitsFor: noBuildRunning(table),
    confirmedBy: built(table, property, key),
  };
}

/** For a build that an interrupted run started: it may have hours behind it, so it is not started again. */
export function awaitKey(table: string, property: KeyProperty, key: Key): Step {
  return { sql: `SHOW INDEXES IN TABLE ${table}`, confirmedBy: built(table, property, key) };
}

export function dropKey(table: string, property: KeyProperty, { name }: Key): Step {
  return {
    sql:
      property === "indexes" ? `DROP INDEX ${table}.${name}` : `ALTER TABLE ${table} DROP CONSTRAINT ${name}`,
  };
}
