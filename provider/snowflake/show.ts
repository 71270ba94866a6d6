// The SHOW statements behind a listing, and Snowflake's limit on their rows.
import { append } from "../model/program";
import type { Step } from "../model/steps";
import type { Listing, Row } from "../model/world";
import { parentName, splitName, storedName } from "../sql/identifiers";
import { clauses, literal } from "../sql/literals";
import { SnowflakeError } from "./errors";

export type Query = (sql: string, session?: Step["session"]) => Promise<Row[]>;

export const PAGE_ROWS = 10_000;
const MISSING_SCOPE = ["002003", "002043"];

export interface Listed {
  rows: Row[];
  byName: Map<string, Row[]>;
  isCutOff: boolean;
}

/** Undefined if it may be cut off, or does not name the schemas. */
export type RowsBySchema = Map<string, Row[]> | undefined;

/** The same error also means "not authorized". */
export function mayBeMissing(error: unknown): boolean {
  return error instanceof SnowflakeError && MISSING_SCOPE.includes(error.code);
}

function inScope(listing: Listing, scope: string): string {
  if (scope) return `IN ${splitName(scope).length === 1 ? "DATABASE" : "SCHEMA"} ${scope}`;
  return listing.namespace === "relation" ? "IN ACCOUNT" : "";
}

/** LIKE ignores case, so the answer may hold other objects too. */
export function showOne(listing: Listing, name: string): string {
  const pattern = literal(storedName(name).replace(/[\\%_]/g, "\\$&"));
  return (
    listing.single?.(name) ??
    clauses(`SHOW ${listing.objects} LIKE ${pattern}`, inScope(listing, parentName(name)))
  );
}

export function indexed(listing: Listing, rows: Row[]): Listed {
  const byName = new Map<string, Row[]>();
  const nameColumn = listing.nameColumn ?? "name";
  if (rows[0] && !(nameColumn in rows[0]))
    throw new Error(`SHOW ${listing.objects} has no ${nameColumn} column.`);
  for (const row of rows) append(byName, String(row[nameColumn]), row);
  return { rows, byName, isCutOff: !listing.paged && rows.length >= PAGE_ROWS };
}

export async function allPages(query: Query, listing: Listing, scope: string): Promise<Row[]> {
  const show = clauses(`SHOW ${listing.objects}`, inScope(listing, scope));
  if (!listing.paged) return query(show);
  let rows: Row[] = [];
  for (let from = ""; ;) {
    const page = await query(clauses(`${show} LIMIT ${PAGE_ROWS}`, from));
    // Whether FROM repeats the row that it names is not documented.
    rows = rows.concat(page.filter((row) => row.name !== rows.at(-1)?.name));
    if (page.length < PAGE_ROWS) return rows;
    from = `FROM ${literal(String(page.at(-1)?.name))}`;
  }
}

export async function rowsBySchema(query: Query, listing: Listing, database: string): Promise<RowsBySchema> {
  const limit = listing.paged && `LIMIT ${PAGE_ROWS}`;
  const rows = await query(clauses(`SHOW ${listing.objects}`, inScope(listing, database), limit));
  if (rows.length >= PAGE_ROWS || rows.some((row) => !row.schema_name)) return undefined;
  const bySchema = new Map<string, Row[]>();
  for (const row of rows) append(bySchema, String(row.schema_name), row);
  return bySchema;
}
