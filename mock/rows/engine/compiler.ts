import type { Context } from "../../account";
import type { Relation } from "../../catalog/types";
import { unsupported } from "../../errors";
import type { Cell, Result } from "../../result";
import { constant } from "../../sql/constant";
import { literal, qualified } from "../../sql/lexer";
import { Parser } from "../../sql/parser";
import { estimateAcceleration } from "../usage/acceleration";
import { callTableFunction } from "../usage/functions";
import type { Dataset, Usage } from "../usage/usage";
import type { DuckDb } from "./duckdb";
import { Rewriter, type Sources } from "./rewriter";
import type { Tables } from "./tables";
import { storedType } from "./values";

const SCANNED_AS: Record<string, string> = { text: "VARCHAR", real: "FLOAT", variant: "VARIANT" };

function resultScan({ session, catalog, quirks }: Context, queryId = ""): Dataset {
  const inTask = session.job && catalog.get(session.job.id)?.kind === "TASK";
  if (inTask && session.serverless && quirks.serverlessResultScan === "refused")
    throw unsupported("RESULT_SCAN in a serverless task");
  const asksFor = (name: string): boolean => queryId.replaceAll(/\s/g, "").toUpperCase() === name;
  let result: Result | undefined;
  if (asksFor("SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID()")) result = session.job?.conditionResult;
  if (asksFor("LAST_QUERY_ID()") || asksFor("LAST_QUERY_ID(-1)")) result = session.lastResult;
  if (!result) throw unsupported(`RESULT_SCAN(${queryId}) here`);
  const { columns, rows } = result;
  const typeOf = ({ type, scale = 0 }: Result["columns"][number]): string =>
    type === "fixed" ? `NUMBER(38,${scale})` : (SCANNED_AS[type] ?? type.toUpperCase());
  return {
    types: Object.fromEntries(columns.map((column) => [column.name, typeOf(column)])),
    rows: rows.map((row) => Object.fromEntries(columns.map(({ name }, at) => [name, row[at] ?? null]))),
  };
}

/** Makes a statement ready to run: translates it, and puts in place the rows that it reads. */
export class Compiler {
  constructor(
    private readonly db: DuckDb,
    private readonly tables: Tables,
    private readonly usage: Usage,
  ) {}

  /** `standIn` is what its name means, where the catalog does not have it yet. */
  async compile(ctx: Context, sql: string, standIn?: Relation): Promise<string> {
    const read = new Set<Relation>();
    const datasets: (() => Dataset | Promise<Dataset>)[] = [];
    const given = (dataset: (typeof datasets)[number]): string => `given_${datasets.push(dataset) - 1}`;
    const sources: Sources = {
      standIn,
      table: (home, table) => (read.add(table), this.tables.nameOf(home, table)),
      systemView: (home, path) => given(() => this.usage.view(home, path)),
      tableFunction: (home, path, values) =>
        given(async () => {
          if (qualified(path) === "RESULT_SCAN") return resultScan(home, values[0]);
          const evaluated: Record<string, Cell> = {};
          for (const [name, value] of Object.entries(values))
            evaluated[name] = await this.evaluate(home, value);
          return callTableFunction(home, this.usage, path, evaluated);
        }),
      systemFunction: (home, name, [queryId = ""]) => {
        const id = name === "SYSTEM$ESTIMATE_QUERY_ACCELERATION" ? constant(queryId) : undefined;
        if (typeof id !== "string") throw unsupported(`${name}(${queryId}) in a query`);
        return literal(estimateAcceleration(home, this.usage, id));
      },
    };
    const rewritten = new Rewriter(ctx, sources).rewrite(new Parser(sql));
    for (const table of read) await this.tables.ensure(table);
    // An argument may itself be a query, so all are worked out before any is stored.
    const ready: Dataset[] = [];
    for (const dataset of datasets) ready.push(await dataset());
    for (const [at, dataset] of ready.entries()) await this.store(`given_${at}`, dataset, rewritten);
    return this.db.translate(rewritten);
  }

  async run(ctx: Context, sql: string, standIn?: Relation): Promise<Result> {
    return this.db.run(await this.compile(ctx, sql, standIn));
  }

  async evaluate(ctx: Context, expression: string): Promise<Cell> {
    return constant(expression) ?? (await this.run(ctx, `SELECT ${expression}`)).rows[0]?.[0] ?? null;
  }

  /** The usage views are wide, so only the columns that the statement can mean are stored. */
  private async store(table: string, { types, rows }: Dataset, statement: string): Promise<void> {
    const needsAll = /(SELECT|DISTINCT|[,.]) ?\*|NATURAL|"\(/.test(statement);
    const names = Object.keys(types).filter((name, at) => needsAll || at === 0 || statement.includes(name));
    const structure = [Object.fromEntries(names.map((name) => [name, storedType(types[name]!)]))];
    const records = rows.map((row) => Object.fromEntries(names.map((name) => [name, row[name] ?? null])));
    const query = `SELECT unnest(from_json($1, '${JSON.stringify(structure).replaceAll("'", "''")}'), max_depth := 2)`;
    await this.db.run(`CREATE OR REPLACE TABLE ${table} AS ${query}`, JSON.stringify(records));
  }
}
