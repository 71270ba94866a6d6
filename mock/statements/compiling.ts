// Requests that compile a statement and do not run it: EXPLAIN, and a driver's `describeOnly`.
import type { Context } from "../account";
import { fullName } from "../catalog/names";
import type { Relation } from "../catalog/types";
import { invalidIdentifier, invented, SqlError, unsupported } from "../errors";
import { type Result, tabulate } from "../result";
import type { AnalysedQuery } from "../rows/store";
import { analyse } from "../sql/analysis";
import { isName, keyword, placeIn, quoteName } from "../sql/lexer";
import { Parser } from "../sql/parser";
import { parseQuery } from "../sql/query";
import { requireWarehouse, useCompute } from "./compute";
import type { Statement, Statements } from "./objects";
import { foldsQuotedNames } from "./parameters";
import { BYTES_PER_ROW } from "./relation-listings";

function parseCompiled(p: Parser, request: string): (ctx: Context) => Promise<AnalysedQuery> {
  if (/^(INSERT|UPDATE|DELETE|MERGE|CREATE|ALTER|DROP|CALL|SHOW|CHANGES)$/.test(p.word()))
    throw unsupported(`${request} of ${p.word()}`);
  const from = p.at;
  const parsed = parseQuery(p);
  const sql = p.textSince(from);
  return async (ctx) => {
    try {
      return await ctx.rows.compiled(ctx, { sql, ...analyse(ctx, parsed) });
    } catch (error) {
      throw placed(p, error);
    }
  };
}

/** The query engine names an unknown column without its place, so the first use of that name stands for it. */
function placed({ sql, tokens }: Parser, error: unknown): unknown {
  const name = error instanceof SqlError && /^[^\n]*:\ninvalid identifier '(.*)'$/.exec(error.message)?.[1];
  const at = tokens.findIndex(
    (token, index) => isName(token) && quoteName(token.value) === name && keyword(tokens[index - 1]) !== "AS",
  );
  if (!name || at < 0) return error;
  const table = keyword(tokens[at - 1]) === "." ? tokens[at - 2] : undefined;
  const written = table ? `${quoteName(table.value)}.${name}` : name;
  return invalidIdentifier(written, placeIn(sql, (table ?? tokens[at]!).start));
}

/** Snowflake does not say what it counts in "line 2 at position 7". The mock's own count is in UTF-16 units. */
function recounted({ quirks }: Context, sql: string, error: unknown): unknown {
  if (!(error instanceof SqlError) || quirks.errorPositions === "utf-16") return error;
  const message = error.message.replace(/line (\d+) at position (\d+)/, (_, line: string, units: string) => {
    const before = sql.split("\n")[Number(line) - 1]?.slice(0, Number(units)) ?? "";
    const position = quirks.errorPositions === "bytes" ? Buffer.byteLength(before) : [...before].length;
    return `line ${line} at position ${position}`;
  });
  return new SqlError(error.code, error.sqlState, message);
}

/** Runs `work` on the statement `sql`, with the positions in its errors as the quirk counts them. */
export function countingPositions<T>(ctx: Context, sql: string, work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => Promise.reject(recounted(ctx, sql, error)));
}

/** The columns of a query's result, and no rows. */
export async function describeOnly(ctx: Context, sql: string): Promise<Result> {
  const p = new Parser(sql, foldsQuotedNames(ctx));
  const compile = parseCompiled(p, "describeOnly");
  if (!p.done) throw p.unexpected();
  const { columns, open } = await compile(ctx);
  if (ctx.quirks.describeNeedsWarehouse === "selected") requireWarehouse(ctx);
  if (ctx.quirks.describeNeedsWarehouse === "running") useCompute(ctx);
  if (open) throw unsupported("describeOnly of a query whose columns the mock cannot name");
  return { columns: columns.map(({ name, type }) => ({ name, type: "text", dataType: type })), rows: [] };
}

/** One scan for each table that the query names. Nothing is pruned. */
function operations(ctx: Context, { sources }: AnalysedQuery): Result {
  const sizeOf = (relations: Relation[]): Record<string, number> => {
    const partitions = relations.filter(({ rows }) => rows > 0).length;
    const bytesAssigned = relations.reduce((sum, { rows }) => sum + rows * BYTES_PER_ROW, 0);
    return { partitionsTotal: partitions, partitionsAssigned: partitions, bytesAssigned };
  };
  const read = sources.map(({ relation }) => relation);
  return tabulate(
    `step, id, parentOperators, operation, objects, alias, expressions, partitionsTotal, partitionsAssigned,
    bytesAssigned`,
    [
      { operation: "GlobalStats", ...sizeOf(read) },
      { step: 1, id: 0, operation: "Result" },
      ...read.map((relation, at) => ({
        step: 1,
        id: at + 1,
        parentOperators: "[0]",
        operation: "TableScan",
        objects: fullName(ctx, relation),
        ...sizeOf([relation]),
      })),
    ],
  );
}

const explain: Statement = (p) => {
  if (p.accept("USING") && !p.accept("TABULAR")) throw unsupported(`EXPLAIN USING ${p.word()}`);
  const at = p.tokens.findIndex(({ value }) => value === "INFORMATION_SCHEMA");
  const compile = parseCompiled(p, "EXPLAIN");
  return async (ctx) => {
    const message = `EXPLAIN command has insufficient privilege on object ${p.tokens[at + 2]?.value}`;
    if (at >= 0) throw invented(message, "003001", "42501");
    return operations(ctx, await compile(ctx));
  };
};

export const compiling: Statements = { EXPLAIN: explain };
