import type { Context } from "../account";
import { invalidIdentifier, invented, SqlError } from "../errors";
import { type Cell, type Result, single } from "../result";
import { constant } from "../sql/constant";
import { isName, keyword, literal, type Token } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import type { Step } from "./grammar";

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

interface Variable {
  value: Cell;
  dataType?: string;
}
/** Inner scopes are copies that share the outer variables. */
type Scope = Map<string, Variable>;
type Jump = { type: "break" | "continue" } | { type: "return"; value: Cell } | undefined;

export async function evaluate(ctx: Context, expression: string): Promise<Cell> {
  const value = constant(expression);
  return value === undefined ? ctx.rows.evaluate(ctx, expression) : value;
}

function asLiteral({ value, dataType }: Variable): string {
  const keepsType = value !== null && /^(DATE|TIME)/.test(dataType ?? "");
  return keepsType ? `${literal(value)}::${dataType}` : literal(value);
}

class Interpreter {
  private readonly handling: SqlError[] = [];

  constructor(
    private readonly ctx: Context,
    private readonly p: Parser,
  ) {}

  /** The tokens as text with variables put in: `:name` anywhere, and a bare name in an expression. */
  private bind(tokens: Token[], scope: Scope, bareNames: boolean): string {
    const bare = bareNames && !tokens.some((token) => keyword(token) === "SELECT");
    let text = "";
    let copied = tokens[0]!.start;
    for (const [at, token] of tokens.entries()) {
      if (!isName(token)) continue;
      const [before, beforeThat] = [tokens[at - 1], tokens[at - 2]];
      const isField =
        beforeThat?.end === before?.start &&
        (beforeThat?.type !== "symbol" || ")]".includes(beforeThat.value));
      const marked = keyword(before) === ":" && before!.end === token.start && !isField;
      const variable = scope.get(token.value);
      if (marked && !variable) throw invalidIdentifier(token.value);
      const standsAlone = ![".", ":", "::"].includes(keyword(before)) && keyword(tokens[at + 1]) !== "(";
      if (!variable || !(marked || (bare && standsAlone))) continue;
      text += this.p.sql.slice(copied, marked ? before!.start : token.start) + asLiteral(variable);
      copied = token.end;
    }
    return text + this.p.sql.slice(copied, tokens.at(-1)!.end);
  }

  private async value(tokens: Token[] | undefined, scope: Scope): Promise<Cell> {
    return tokens ? evaluate(this.ctx, this.bind(tokens, scope, true)) : null;
  }

  private variable(name: string, scope: Scope): Variable {
    const variable = scope.get(name);
    if (!variable) throw invalidIdentifier(name);
    return variable;
  }

  private async sql(tokens: Token[], scope: Scope): Promise<void> {
    const head = keyword(tokens[0]);
    const into = head === "SELECT" ? tokens.findIndex((token) => keyword(token) === "INTO") : -1;
    if (into < 0) {
      const { rows } = await this.ctx.run(this.bind(tokens, scope, keyword(tokens[1]) === "IMMEDIATE"));
      if (/^(INSERT|UPDATE|DELETE|MERGE)$/.test(head)) {
        this.variable("SQLROWCOUNT", scope).value = (rows[0] ?? []).reduce<number>(
          (sum, n) => sum + Number(n),
          0,
        );
      }
      return;
    }
    const rest = this.p.over(tokens.slice(into + 1));
    const targets = rest.separated(() => {
      rest.accept(":");
      return this.variable(rest.name(), scope);
    });
    const parts = [tokens.slice(0, into), rest.tokens.slice(rest.at)].filter((part) => part.length > 0);
    const { rows } = await this.ctx.run(parts.map((part) => this.bind(part, scope, false)).join(" "));
    if (rows.length > 1) throw invented("A SELECT INTO statement expects at most one row.");
    for (const [at, target] of targets.entries()) target.value = rows[0]?.[at] ?? null;
  }

  private async steps(steps: Step[], scope: Scope): Promise<Jump> {
    for (const step of steps) {
      const jump = await this.step(step, scope);
      if (jump) return jump;
    }
    return undefined;
  }

  private async block(block: Extract<Step, { type: "block" }>, outer: Scope): Promise<Jump> {
    const scope = new Map(outer);
    await this.steps(block.declarations, scope);
    try {
      return await this.steps(block.body, scope);
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      const name = error instanceof Raised ? error.exception : "STATEMENT_ERROR";
      const handler = block.handlers.find(
        ({ catches }) => catches.includes(name) || catches.includes("OTHER"),
      );
      if (!handler) throw error;
      scope.set("SQLCODE", { value: Number(error.code) });
      scope.set("SQLERRM", { value: error.message }).set("SQLSTATE", { value: error.sqlState });
      this.handling.push(error);
      return await this.steps(handler.body, scope).finally(() => this.handling.pop());
    }
  }

  private async loop(
    { counter, condition, body }: Extract<Step, { type: "loop" }>,
    outer: Scope,
  ): Promise<Jump> {
    const first = counter ? Number(await this.value(counter.from, outer)) : 1;
    const last = counter ? Number(await this.value(counter.to, outer)) : Infinity;
    for (let at = first; at <= last && (!condition || (await this.value(condition, outer))); at++) {
      if (at - first >= MAX_ITERATIONS) throw invented(`A loop ran more than ${MAX_ITERATIONS} times.`);
      const scope = new Map(outer);
      if (counter) scope.set(counter.name, { value: at });
      const jump = await this.steps(body, scope);
      if (jump?.type === "break") break;
      if (jump?.type === "return") return jump;
    }
    return undefined;
  }

  async step(step: Step, scope: Scope): Promise<Jump> {
    switch (step.type) {
      case "sql":
        await this.sql(step.tokens, scope);
        return undefined;
      case "declare":
        scope.set(step.name, { value: await this.value(step.value, scope), dataType: step.dataType });
        return undefined;
      case "exception":
        scope.set(step.name, { value: new Raised(step.name, step.code, step.message) });
        return undefined;
      case "assign":
        this.variable(step.name, scope).value = await this.value(step.value, scope);
        return undefined;
      case "block":
        return this.block(step, scope);
      case "if":
        for (const { condition, body } of step.branches) {
          if (!condition || (await this.value(condition, scope))) return this.steps(body, new Map(scope));
        }
        return undefined;
      case "loop":
        return this.loop(step, scope);
      case "raise": {
        const error = step.name === undefined ? this.handling.at(-1) : this.variable(step.name, scope).value;
        throw error instanceof SqlError ? error : invented("RAISE has no exception to raise.");
      }
      case "return":
        return { type: "return", value: await this.value(step.value, scope) };
      case "null":
        return undefined;
      default:
        return step;
    }
  }
}

export async function runBlock(ctx: Context, p: Parser, block: Step): Promise<Result> {
  const scope: Scope = new Map([["SQLROWCOUNT", { value: null }]]);
  const jump = await new Interpreter(ctx, p).step(block, scope);
  return single("anonymous block", jump?.type === "return" ? jump.value : null);
}
