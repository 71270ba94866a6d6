// Session variables, and the pipe operator. Both put a value into a statement before it is parsed.
import type { Context } from "../account";
import { invented } from "../errors";
import { type Result, status, tabulate } from "../result";
import { keyword, literal } from "../sql/lexer";
import { Parser } from "../sql/parser";
import { currentWarehouse, refuseInteractive } from "./compute";
import type { Statement, Statements } from "./objects";
import { parseLike } from "./show";

/** The statement with the value of each `$name` that the session has set. */
export function withVariables({ session: { variables } }: Context, p: Parser): Parser {
  if (!variables) return p;
  const sql = p.tokens.reduceRight((text, { type, value, start, end }) => {
    const variable = type === "variable" ? variables.get(value.slice(1).toUpperCase()) : undefined;
    return variable === undefined ? text : text.slice(0, start) + literal(variable) + text.slice(end);
  }, p.sql);
  return new Parser(sql, p.foldQuoted);
}

/** The statements between `->>`, if there are several. After the first, `FROM $1` is the result of the one before. */
export function splitPipe(p: Parser): string[] | undefined {
  if (!/^(SHOW|DESC|DESCRIBE|SELECT|WITH|CALL)$/.test(p.word())) return undefined;
  const pipes = p.tokens.filter((token) => keyword(token) === "->>");
  if (pipes.length === 0) return undefined;
  const starts = [0, ...pipes.map(({ end }) => end)];
  return starts.map((start, at) =>
    p.sql
      .slice(start, pipes[at]?.start)
      .replace(/\b(FROM|JOIN)\s+\$1\b/gi, "$1 TABLE(RESULT_SCAN(LAST_QUERY_ID()))"),
  );
}

export async function runPipe(ctx: Context, statements: string[]): Promise<Result> {
  refuseInteractive(currentWarehouse(ctx), "The pipe operator");
  for (const sql of statements.slice(0, -1)) await ctx.run(sql);
  return ctx.run(statements.at(-1)!);
}

const parseNames = (p: Parser): string[] => (p.sees("(") ? p.names() : [p.name()]);

const set: Statement = (p) => {
  const several = p.sees("(");
  const names = parseNames(p);
  p.expect("=");
  const values = several ? p.group() : p.text(p.until());
  return async (ctx) => {
    const query = several && /^(SELECT|WITH)\b/i.test(values) ? values : `SELECT ${values}`;
    const { rows } = await ctx.run(query, { ...ctx.session, serverless: true });
    if (rows.length !== 1 || rows[0]!.length !== names.length)
      throw invented("SET needs one value for each variable.");
    ctx.session.variables = new Map([
      ...(ctx.session.variables ?? []),
      ...names.map((name, at) => [name, rows[0]![at]!] as const),
    ]);
    return status();
  };
};

export const variables: Statements = {
  SET: set,
  UNSET: (p) => {
    const names = parseNames(p);
    return ({ session }) => {
      for (const name of names) session.variables?.delete(name);
      return status();
    };
  },
  "SHOW VARIABLES": (p) => {
    const like = parseLike(p);
    return ({ session }) =>
      tabulate(
        "name, value",
        [...(session.variables ?? [])]
          .filter(([name]) => like(name))
          .map(([name, value]) => ({ name, value: String(value) })),
      );
  },
};
