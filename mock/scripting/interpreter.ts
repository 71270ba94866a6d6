import type { Context } from "../account";
import { invented, SqlError, UNKNOWN_CODE } from "../errors";
import { asObjects, type Cell, type Result, single } from "../result";
import { constant } from "../sql/constant";
import { isName, keyword, literal, type Token } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { type Handler, type Loop, parseTargets, RESULTSET, type Step } from "./grammar";
import { bind, type Scope, type Variable, variableNamed, withPositional } from "./variables";

const MAX_ITERATIONS = 100_000;

/** An exception that the script declared. */
class Raised extends SqlError {
  constructor(
    readonly exception: string,
    code: number,
    message: string,
  ) {
    super(String(code), "P0001", message);
  }
}

type Block = Extract<Step, { type: "block" }>;
type Jump = { type: "break" | "continue"; label?: string } | { type: "return"; result: Result } | undefined;

const returned = (value: Cell): Result => single("anonymous block", value);

export async function evaluate(ctx: Context, expression: string): Promise<Cell> {
  const value = constant(expression);
  return value === undefined ? ctx.rows.evaluate(ctx, expression) : value;
}

/** EXECUTE IMMEDIATE and OPEN take values for the `?` in their statement. */
export const withValues = (sql: string, values: Cell[]): string =>
  values.length === 0
    ? sql
    : withPositional(sql, (at) => (at < values.length ? literal(values[at]!) : undefined));

function handlerFor({ handlers }: Block, error: unknown): Handler | undefined {
  if (!(error instanceof SqlError)) return undefined;
  const names = error instanceof Raised ? [error.exception] : ["STATEMENT_ERROR", "EXPRESSION_ERROR"];
  return handlers.find(({ catches }) => [...names, "OTHER"].some((name) => catches.includes(name)));
}

function sqlCode({ quirks }: Context, { code }: SqlError): number {
  const side = { "090064": quirks.suspendErrorInScripts, "090094": quirks.resizeErrorInScripts }[code];
  return Number(side === "other" ? UNKNOWN_CODE : code);
}

class Interpreter {
  private readonly handling: SqlError[] = [];

  constructor(
    private readonly ctx: Context,
    private readonly p: Parser,
  ) {}

  private async value(tokens: Token[] | undefined, scope: Scope): Promise<Cell> {
    return tokens ? evaluate(this.ctx, bind(this.p.sql, tokens, scope, true)) : null;
  }

  private async run(tokens: Token[], scope: Scope, values: Cell[] = []): Promise<Result> {
    const result = await this.ctx.run(
      withValues(bind(this.p.sql, tokens, scope, keyword(tokens[1]) === "IMMEDIATE"), values),
    );
    if (/^(INSERT|UPDATE|DELETE|MERGE)$/.test(keyword(tokens[0]))) {
      const count = (result.rows[0] ?? []).reduce<number>((sum, n) => sum + Number(n), 0);
      variableNamed(scope, "SQLROWCOUNT").value = count;
      variableNamed(scope, "SQLFOUND").value = count > 0;
      variableNamed(scope, "SQLNOTFOUND").value = count === 0;
    }
    return result;
  }

  private async sql(tokens: Token[], scope: Scope): Promise<void> {
    const into = /^(SELECT|WITH|CALL)$/.test(keyword(tokens[0]))
      ? tokens.findIndex((token) => keyword(token) === "INTO")
      : -1;
    if (into < 0) return void (await this.run(tokens, scope));
    const rest = this.p.over(tokens.slice(into + 1));
    const targets = parseTargets(rest).map((name) => variableNamed(scope, name));
    const parts = [tokens.slice(0, into), rest.tokens.slice(rest.at)].filter((part) => part.length > 0);
    const { rows } = await this.ctx.run(parts.map((part) => bind(this.p.sql, part, scope, false)).join(" "));
    if (rows.length > 1) throw invented("A SELECT INTO statement expects at most one row.");
    for (const [at, target] of targets.entries()) target.value = rows[0]?.[at] ?? null;
  }

  private async assign(variable: Variable, tokens: Token[] | undefined, scope: Scope): Promise<Variable> {
    if (variable.dataType !== RESULTSET) variable.value = await this.value(tokens, scope);
    else if (tokens) {
      const p = this.p.over(tokens);
      p.accept("ASYNC");
      variable.result = await this.run(
        p.parenthesized(() => p.until()),
        scope,
      );
    }
    return variable;
  }

  /** The rows of a RESULTSET, or of a cursor's query or RESULTSET. */
  private async rowsOf({ query, result }: Variable, scope: Scope, values: Cell[] = []): Promise<Result> {
    if (query?.length === 1) return this.rowsOf(variableNamed(scope, query[0]!.value), scope);
    const rows = result ?? (query && (await this.run(query, scope, values)));
    if (!rows) throw invented("The RESULTSET has no query.");
    return rows;
  }

  private async steps(steps: Step[], scope: Scope, block?: Block): Promise<Jump> {
    for (const step of steps) {
      const jump = await this.step(step, scope).catch((error: unknown) => {
        const handler = block && handlerFor(block, error);
        if (!handler) throw error;
        return this.handle(handler, error as SqlError, scope).then(
          (after) => after ?? (handler.continues ? undefined : "leave"),
        );
      });
      if (jump) return jump === "leave" ? undefined : jump;
    }
    return undefined;
  }

  private handle({ body }: Handler, error: SqlError, outer: Scope): Promise<Jump> {
    const scope = new Map(outer).set("SQLCODE", { value: sqlCode(this.ctx, error) });
    scope.set("SQLERRM", { value: error.message }).set("SQLSTATE", { value: error.sqlState });
    this.handling.push(error);
    return this.steps(body, scope).finally(() => this.handling.pop());
  }

  private async choose({ operand, branches }: Extract<Step, { type: "if" }>, scope: Scope): Promise<Jump> {
    const wanted = operand ? await this.value(operand, scope) : undefined;
    for (const { condition, body } of branches) {
      const value = await this.value(condition, scope);
      const holds = operand ? await evaluate(this.ctx, `${literal(wanted!)} = ${literal(value)}`) : value;
      if (!condition || holds) return this.steps(body, new Map(scope));
    }
    return undefined;
  }

  /** The loop's own variable in each round. */
  private async *rounds(
    { counter, rows }: Loop,
    scope: Scope,
  ): AsyncGenerator<[string, Variable] | undefined> {
    if (counter) {
      const [from, to] = [
        Number(await this.value(counter.from, scope)),
        Number(await this.value(counter.to, scope)),
      ];
      for (let at = from; at <= to; at++)
        yield [counter.name, { value: counter.reverse ? to + from - at : at }];
    } else if (rows) {
      for (const fields of asObjects(await this.rowsOf(variableNamed(scope, rows.source), scope)))
        yield [rows.name, { value: null, fields }];
    } else for (;;) yield undefined;
  }

  private async loop(loop: Loop, outer: Scope): Promise<Jump> {
    let count = 0;
    for await (const own of this.rounds(loop, outer)) {
      if (loop.while && !(await this.value(loop.while, outer))) break;
      if (++count > MAX_ITERATIONS) throw invented(`A loop ran more than ${MAX_ITERATIONS} times.`);
      const jump = await this.steps(loop.body, new Map([...outer, ...(own ? [own] : [])]));
      if (jump && (jump.type === "return" || (jump.label ?? loop.label) !== loop.label)) return jump;
      if (jump?.type === "break" || (await this.value(loop.until, outer))) break;
    }
    return undefined;
  }

  private async result(tokens: Token[] | undefined, scope: Scope): Promise<Result> {
    if (keyword(tokens?.[0]) !== "TABLE") return returned(await this.value(tokens, scope));
    // TABLE(results), or TABLE(RESULTSET_FROM_CURSOR(cursor)).
    return this.rowsOf(variableNamed(scope, tokens!.findLast(isName)?.value ?? ""), scope);
  }

  private async useCursor(
    step: Extract<Step, { type: "open" | "fetch" | "close" }>,
    scope: Scope,
  ): Promise<void> {
    const cursor = variableNamed(scope, step.name);
    if (step.type === "open") {
      const values: Cell[] = [];
      for (const binding of step.bindings) values.push(await this.value(binding, scope));
      Object.assign(cursor, {
        result: await this.rowsOf({ ...cursor, result: undefined }, scope, values),
        fetched: 0,
      });
    } else if (step.type === "close") cursor.result = undefined;
    else {
      if (!cursor.result) throw invented(`Cursor ${step.name} is not open.`);
      const row = cursor.result.rows[cursor.fetched!++];
      for (const [at, name] of step.targets.entries()) variableNamed(scope, name).value = row?.[at] ?? null;
    }
  }

  async step(step: Step, scope: Scope): Promise<Jump> {
    switch (step.type) {
      case "sql":
        return void (await this.sql(step.tokens, scope));
      case "declare":
        return void scope.set(
          step.name,
          await this.assign({ value: null, dataType: step.dataType }, step.value, scope),
        );
      case "exception":
        return void scope.set(step.name, { value: new Raised(step.name, step.code, step.message) });
      case "cursor":
        return void scope.set(step.name, { value: null, query: step.query });
      case "assign":
        return void (await this.assign(variableNamed(scope, step.name), step.value, scope));
      case "block": {
        const inner = new Map(scope);
        await this.steps(step.declarations, inner);
        return this.steps(step.body, inner, step);
      }
      case "if":
        return this.choose(step, scope);
      case "loop":
        return this.loop(step, scope);
      case "open":
      case "fetch":
      case "close":
        return void (await this.useCursor(step, scope));
      case "raise": {
        const error = step.name === undefined ? this.handling.at(-1) : variableNamed(scope, step.name).value;
        throw error instanceof SqlError ? error : invented("RAISE has no exception to raise.");
      }
      case "return":
        return { type: "return", result: await this.result(step.value, scope) };
      case "null":
        return undefined;
      default:
        return step;
    }
  }
}

export async function runBlock(ctx: Context, p: Parser, block: Step): Promise<Result> {
  const scope: Scope = new Map(
    ["SQLROWCOUNT", "SQLFOUND", "SQLNOTFOUND", "SQLID"].map((name) => [name, { value: null }]),
  );
  const jump = await new Interpreter(ctx, p).step(block, scope);
  return jump?.type === "return" ? jump.result : returned(null);
}
