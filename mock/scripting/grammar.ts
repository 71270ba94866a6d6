// The statements of Snowflake Scripting. Expressions and SQL stay as tokens.
import { list } from "../result";
import { acceptType } from "../sql/data-types";
import { isName, type Token } from "../sql/lexer";
import type { Parser } from "../sql/parser";

export interface Handler {
  catches: string[];
  /** The block goes on after the statement that failed. */
  continues: boolean;
  body: Step[];
}

export interface Loop {
  type: "loop";
  label?: string;
  counter?: { name: string; from: Token[]; to: Token[]; reverse: boolean };
  /** The rows of a cursor or a RESULTSET. */
  rows?: { name: string; source: string };
  while?: Token[];
  until?: Token[];
  body: Step[];
}

export type Step =
  | { type: "sql"; tokens: Token[] }
  | { type: "declare"; name: string; dataType?: string; value?: Token[] }
  | { type: "exception"; name: string; code: number; message: string }
  | { type: "cursor"; name: string; query: Token[] }
  | { type: "assign"; name: string; value: Token[] }
  | { type: "block"; declarations: Step[]; body: Step[]; handlers: Handler[] }
  | { type: "if"; operand?: Token[]; branches: { condition?: Token[]; body: Step[] }[] }
  | Loop
  | { type: "open"; name: string; bindings: Token[][] }
  | { type: "fetch"; name: string; targets: string[] }
  | { type: "close"; name: string }
  | { type: "raise"; name?: string }
  | { type: "return"; value?: Token[] }
  | { type: "break" | "continue"; label?: string }
  | { type: "null" };

export const RESULTSET = "RESULTSET";
const ENDS_STEPS = list("END, EXCEPTION, WHEN, ELSEIF, ELSE, UNTIL");
const DEFAULT_EXCEPTION_CODE = -20000;

/** BEGIN also starts a transaction. */
export function opensBlock(p: Parser): boolean {
  if (p.sees("DECLARE")) return true;
  return (
    p.sees("BEGIN") && p.peek(1).type !== "end" && ![";", "TRANSACTION", "WORK", "NAME"].includes(p.word(1))
  );
}

function terminated<T>(p: Parser, item: T): T {
  p.expect(";");
  return item;
}

function steps(p: Parser): Step[] {
  const body: Step[] = [];
  do
    body.push(
      terminated(
        p,
        p.nested(() => step(p)),
      ),
    );
  while (!ENDS_STEPS.includes(p.word()));
  return body;
}

/** A statement up to its semicolon. One that makes a task or procedure may hold a block, with semicolons of its own. */
function statement(p: Parser): Token[] {
  const from = p.at;
  const defines = /^(CREATE|ALTER)$/.test(p.word());
  p.until(() => defines && /^(AS|THEN|ACTION)$/.test(p.word(-1)) && opensBlock(p));
  if (opensBlock(p)) parseBlock(p);
  return p.tokens.slice(from, p.at);
}

/** An expression that a keyword ends, which may itself be a CASE that has that keyword. */
function expressionBefore(p: Parser, ...ends: string[]): Token[] {
  let cases = 0;
  return p.until((word) => {
    if (cases === 0 && ends.includes(word)) return true;
    cases += Number(word === "CASE") - Number(word === "END");
    return false;
  });
}

function declaration(p: Parser): Step {
  const name = p.name();
  if (p.accept("EXCEPTION")) {
    if (!p.accept("(")) return { type: "exception", name, code: DEFAULT_EXCEPTION_CODE, message: "" };
    const code = p.number();
    p.expect(",");
    const message = p.string();
    p.expect(")");
    return { type: "exception", name, code, message };
  }
  if (p.accept("CURSOR FOR")) return { type: "cursor", name, query: p.until() };
  if (p.accept("PROCEDURE")) {
    // A nested procedure is read, and a CALL of it is refused like that of any other.
    p.until((word) => word === "AS");
    p.expect("AS");
    parseBlock(p);
    return { type: "null" };
  }
  const dataType = p.accept(RESULTSET) ? RESULTSET : acceptType(p);
  return { type: "declare", name, dataType, value: p.acceptAny(["DEFAULT", ":="]) ? p.until() : undefined };
}

export function parseBlock(p: Parser): Step {
  const block: Step = { type: "block", declarations: [], body: [], handlers: [] };
  if (p.accept("DECLARE"))
    while (!p.sees("BEGIN"))
      block.declarations.push(
        terminated(
          p,
          p.nested(() => declaration(p)),
        ),
      );
  p.expect("BEGIN");
  block.body = steps(p);
  if (p.accept("EXCEPTION")) {
    do {
      p.expect("WHEN");
      const catches = [p.name()];
      while (p.accept("OR")) catches.push(p.name());
      const continues = p.acceptAny(["EXIT", "CONTINUE"]) === "CONTINUE";
      p.expect("THEN");
      block.handlers.push({ catches, continues, body: steps(p) });
    } while (p.sees("WHEN"));
  }
  p.expect("END");
  return block;
}

/** The branches of IF or CASE. `again` starts each after the first. */
function branches(p: Parser, again: string): Extract<Step, { type: "if" }>["branches"] {
  const found: { condition?: Token[]; body: Step[] }[] = [];
  do {
    if (again === "ELSEIF" && !p.sees("(")) throw p.unexpected();
    const condition = expressionBefore(p, "THEN");
    p.expect("THEN");
    found.push({ condition, body: steps(p) });
  } while (p.accept(again));
  if (p.accept("ELSE")) found.push({ body: steps(p) });
  return found;
}

function conditional(p: Parser): Step {
  const found = branches(p, "ELSEIF");
  p.expect("END IF");
  return { type: "if", branches: found };
}

function choice(p: Parser): Step {
  const operand = p.sees("WHEN") ? undefined : expressionBefore(p, "WHEN");
  p.expect("WHEN");
  const found = branches(p, "WHEN");
  p.expect("END");
  p.accept("CASE");
  return { type: "if", operand, branches: found };
}

const optionalName = (p: Parser): string | undefined => (p.done ? undefined : p.name());

function loop(p: Parser, keyword: string, head: Partial<Loop>): Loop {
  const opener = p.oneOf(["DO", "LOOP"]);
  const body = steps(p);
  p.expect(opener === "DO" ? `END ${keyword}` : "END LOOP");
  return { type: "loop", ...head, body, label: optionalName(p) };
}

function forLoop(p: Parser): Step {
  const name = p.name();
  p.expect("IN");
  if (/^(DO|LOOP)$/.test(p.word(1))) return loop(p, "FOR", { rows: { name, source: p.name() } });
  const reverse = p.accept("REVERSE");
  const from = expressionBefore(p, "TO");
  p.expect("TO");
  return loop(p, "FOR", { counter: { name, from, to: expressionBefore(p, "DO", "LOOP"), reverse } });
}

function repeatLoop(p: Parser): Step {
  const body = steps(p);
  p.expect("UNTIL");
  const until = p.parenthesized(() => p.until());
  p.expect("END REPEAT");
  return { type: "loop", until, body, label: optionalName(p) };
}

export const parseBindings = (p: Parser): Token[][] =>
  p.accept("USING") ? p.listOf(() => p.until((word) => word === ",")) : [];

export function parseTargets(p: Parser): string[] {
  return p.separated(() => (p.accept(":"), p.name()));
}

/** Statements run one at a time here, so an asynchronous one has ended before it can be awaited or cancelled. */
function finished(p: Parser): Step {
  if (!p.accept("ALL")) p.name();
  return { type: "null" };
}

const jump =
  (type: "break" | "continue") =>
  (p: Parser): Step => ({ type, label: optionalName(p) });

const STEPS: Record<string, (p: Parser) => Step> = {
  LET: declaration,
  IF: conditional,
  CASE: choice,
  FOR: forLoop,
  WHILE: (p) => loop(p, "WHILE", { while: p.parenthesized(() => p.until()) }),
  REPEAT: repeatLoop,
  OPEN: (p) => ({ type: "open", name: p.name(), bindings: parseBindings(p) }),
  FETCH: (p) => ({ type: "fetch", name: p.name(), targets: (p.expect("INTO"), parseTargets(p)) }),
  CLOSE: (p) => ({ type: "close", name: p.name() }),
  ASYNC: (p) => ({ type: "sql", tokens: p.parenthesized(() => p.until()) }),
  AWAIT: finished,
  CANCEL: finished,
  RAISE: (p) => ({ type: "raise", name: optionalName(p) }),
  RETURN: (p) => ({ type: "return", value: p.done ? undefined : p.until() }),
  BREAK: jump("break"),
  EXIT: jump("break"),
  CONTINUE: jump("continue"),
  ITERATE: jump("continue"),
  NULL: () => ({ type: "null" }),
};

function step(p: Parser): Step {
  if (opensBlock(p)) return parseBlock(p);
  if (p.sees("LOOP")) return loop(p, "LOOP", {});
  if (isName(p.peek()) && p.word(1) === ":=") {
    const name = p.name();
    p.next();
    return { type: "assign", name, value: p.until() };
  }
  if (ENDS_STEPS.includes(p.word())) throw p.unexpected();
  const head = p.acceptAny(STEPS);
  return head === undefined ? { type: "sql", tokens: statement(p) } : STEPS[head]!(p);
}

const VERBS =
  /^(SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|TRUNCATE|CALL|EXECUTE|CREATE|ALTER|DROP|UNDROP|GRANT|REVOKE|COPY|SHOW|DESC|DESCRIBE|COMMENT|USE|REMOVE|\()$/;

/** The body of a task or the action of an alert: one statement or one block, as typed. Names are not resolved. */
export function parseBody(p: Parser): string {
  const from = p.at;
  if (opensBlock(p)) parseBlock(p);
  else if (VERBS.test(p.word())) statement(p);
  else throw p.unexpected();
  return p.textSince(from) + (p.sees(";") ? ";" : "");
}
