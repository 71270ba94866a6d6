// Finds what a write touches and checks that it may; the row store does the rest.
import { authorize, type Use } from "../access/requirements";
import type { Context } from "../account";
import { find, lookUp } from "../catalog/names";
import type { Path, Relation } from "../catalog/types";
import { compilation, invented } from "../errors";
import { type Result, status } from "../result";
import type { Write } from "../rows/store";
import { analyse } from "../sql/analysis";
import { keyword } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { emptySelect, parseFrom, parseQuery, type Query, subqueriesIn } from "../sql/query";
import { columnNamed } from "./columns";
import { useCompute } from "./compute";
import type { Statement, Statements } from "./objects";

/** `uses` are what the statement does to rows, where its verb does not say so. */
export function writableTable(ctx: Context, path: Path, verb: Write["verb"], uses = [verb as Use]): Relation {
  const table = find<Relation>(ctx, "OBJECT", path);
  for (const use of uses) authorize(ctx, use, table);
  if (table.kind === "EVENT TABLE" && (verb === "DELETE" || verb === "TRUNCATE")) return table;
  const reloads = verb === "INSERT OVERWRITE" && table.kind === "INTERACTIVE TABLE" && !table.refresh;
  if (/^(HYBRID |ICEBERG )?TABLE$/.test(table.kind) || reloads) return table;
  throw invented(`${verb} is not allowed on ${table.kind.toLowerCase()} '${table.name}'.`);
}

/** Each write gets a later time than the one before, also while the clock stands still. */
async function write(ctx: Context, statement: Write): Promise<Result> {
  const result = await ctx.rows.write(ctx, statement);
  const { table } = statement;
  ctx.catalog.update(table, {
    writtenOn: Math.max(ctx.account.now(), (table.writtenOn ?? table.createdOn) + 1),
  });
  return result;
}

function insert(verb: "INSERT" | "INSERT OVERWRITE"): Statement {
  return (p) => {
    const path = p.path();
    const names = p.sees("(") && !["SELECT", "WITH", "("].includes(p.word(1)) ? p.names() : undefined;
    const widths = p.accept("VALUES") ? p.separated(() => p.expressions().length) : undefined;
    const query = widths ? undefined : parseQuery(p);
    const sql = p.textSince(0);
    return (ctx) => {
      const table = writableTable(ctx, path, verb, verb === "INSERT" ? [verb] : ["INSERT", "DELETE"]);
      const analysis = query && analyse(ctx, query);
      const expected = names?.map((name) => columnNamed(table, name)).length ?? table.columns.length;
      const wrong = (widths ?? [analysis!.columns.length]).find((width) => width !== expected);
      if (wrong !== undefined && !analysis?.open && !table.openColumns) {
        throw compilation(
          "002020",
          "21S01",
          `Insert value list does not match column list expecting ${expected} but got ${wrong}`,
        );
      }
      useCompute(ctx, table.interactive ? verb : undefined);
      const sources = analysis?.sources.map(({ relation }) => relation) ?? [];
      return write(ctx, {
        verb,
        sql,
        table,
        sources,
        values: widths?.length,
        readsStage: analysis?.readsStage,
        filtered: false,
      });
    };
  };
}

/** What the rest of an UPDATE, DELETE or MERGE reads, as one query. */
function parseReads(p: Parser, verb: string): { query: Query; filtered: boolean } {
  const select = emptySelect(p);
  const joins = verb === "UPDATE" ? "FROM" : "USING";
  const skipTo = (...words: string[]): void => {
    const stops = (word: string): boolean => words.includes(word) && p.word(-1) !== "DISTINCT";
    if (!p.done && !stops(p.word())) select.subqueries.push(...subqueriesIn(p, p.until(stops)));
  };
  skipTo(joins, "WHERE");
  if (p.accept(joins))
    parseFrom(p.over(p.until((word) => word === "WHERE" || (verb === "MERGE" && word === "ON"))), select);
  else if (verb === "MERGE") throw p.unexpected();
  const filtered = p.sees("WHERE");
  skipTo();
  return { query: { ctes: [], terms: [select] }, filtered };
}

function change(verb: "UPDATE" | "DELETE" | "MERGE"): Statement {
  return (p) => {
    const path = p.path();
    const { query, filtered } = parseReads(p, verb);
    const sql = p.textSince(0);
    const branches = p.tokens.filter(
      (token, at) => keyword(p.tokens[at - 1]) === "THEN" && /^(INSERT|UPDATE|DELETE)$/.test(keyword(token)),
    );
    const uses = verb === "MERGE" ? branches.map(({ value }) => value as Use) : [verb];
    return (ctx) => {
      const table = writableTable(ctx, path, verb, uses);
      const sources = analyse(ctx, query).sources.map(({ relation }) => relation);
      useCompute(ctx);
      return write(ctx, { verb, sql, table, sources, filtered });
    };
  };
}

export const dml: Statements = {
  "INSERT INTO": insert("INSERT"),
  "INSERT OVERWRITE INTO": insert("INSERT OVERWRITE"),
  UPDATE: change("UPDATE"),
  "DELETE FROM": change("DELETE"),
  "MERGE INTO": change("MERGE"),
  TRUNCATE: (p) => {
    p.accept("TABLE");
    const ifExists = p.accept("IF EXISTS");
    const path = p.path();
    const sql = p.textSince(0);
    return (ctx) => {
      if (ifExists && !lookUp(ctx, "OBJECT", path)) return status();
      return write(ctx, {
        verb: "TRUNCATE",
        sql,
        table: writableTable(ctx, path, "TRUNCATE"),
        sources: [],
        filtered: false,
      });
    };
  },
};
