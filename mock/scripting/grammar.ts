import { acceptType } from "../sql/data-types";
import { isName, type Token } from "../sql/lexer";
import type { Parser } from "../sql/parser";

export type Step =
  | { type: "sql"; tokens: Token[] }
  | { type: "declare"; name: string; dataType?: string; value?: Token[] }
  | { type: "exception"; name: string; code: number; message: string }
  | { type: "assign"; name: string; value: Token[] }
  | { type: "block"; declarations: Step[]; body: Step[]; handlers: { catches: string[]; body: Step[] }[] }
  | { type: "if"; branches: { condition?: Token[]; body: Step[] }[] }
  | {
      type: "loop";
      counter?: { name: string; from: Token[]; to: Token[] };
      condition?: Token[];
      body: Step[];
    }
  | { type: "raise"; name?: string }
  | { type: "return"; value?: Token[] }
  | { type: "break" }
  | { type: "continue" }
  | { type: "null" };

const ENDS_STEPS = ["END", "EXCEPTION", "WHEN", "ELSEIF", "ELSE"];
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
  const dataType = acceptType(p);
  return { type: "declare", name, dataType, value: p.acceptAny(["DEFAULT", ":="]) ? p.until() : undefined };
}

export function parseBlock(p: Parser): Step {
  const block: Step = { type: "block", declarations: [], body: [], handlers: [] };
  if (p.accept("DECLARE")) while (!p.sees("BEGIN")) block.declarations.push(terminated(p, declaration(p)));
  p.expect("BEGIN");
  block.body = steps(p);
  if (p.accept("EXCEPTION")) {
    do {
      p.expect("WHEN");
      const catches = [p.name()];
      while (p.accept("OR")) catches.push(p.name());
      p.expect("THEN");
      block.handlers.push({ catches, body: steps(p) });
    } while (p.sees("WHEN"));
  }
  p.expect("END");
  return block;
}

function conditional(p: Parser): Step {
  const branches: { condition?: Token[]; body: Step[] }[] = [];
  do {
    const condition = p.parenthesized(() => p.until());
    p.expect("THEN");
    branches.push({ condition, body: steps(p) });
  } while (p.accept("ELSEIF"));
  if (p.accept("ELSE")) branches.push({ body: steps(p) });
  p.expect("END IF");
  return { type: "if", branches };
}

function loopBody(p: Parser, kind: string): Step[] {
  const opener = p.oneOf(["DO", "LOOP"]);
  const body = steps(p);
  p.expect(opener === "DO" ? `END ${kind}` : "END LOOP");
  return body;
}

function countingLoop(p: Parser): Step {
  const name = p.name();
  p.expect("IN");
  const from = p.until((word) => word === "TO");
  p.expect("TO");
  const to = p.until((word) => word === "DO" || word === "LOOP");
  return { type: "loop", counter: { name, from, to }, body: loopBody(p, "FOR") };
}

const STEPS: Record<string, (p: Parser) => Step> = {
  LET: declaration,
  IF: conditional,
  FOR: countingLoop,
  WHILE: (p) => ({ type: "loop", condition: p.parenthesized(() => p.until()), body: loopBody(p, "WHILE") }),
  RAISE: (p) => ({ type: "raise", name: p.done ? undefined : p.name() }),
  RETURN: (p) => ({ type: "return", value: p.done ? undefined : p.until() }),
  BREAK: () => ({ type: "break" }),
  EXIT: () => ({ type: "break" }),
  CONTINUE: () => ({ type: "continue" }),
  NULL: () => ({ type: "null" }),
};

function step(p: Parser): Step {
  if (opensBlock(p)) return parseBlock(p);
  if (p.sees("LOOP")) return { type: "loop", body: loopBody(p, "LOOP") };
  if (isName(p.peek()) && p.word(1) === ":=") {
    const name = p.name();
    p.next();
    return { type: "assign", name, value: p.until() };
  }
  if (ENDS_STEPS.includes(p.word())) throw p.unexpected();
  const head = p.acceptAny(STEPS);
  return head === undefined ? { type: "sql", tokens: p.until() } : STEPS[head]!(p);
}

const VERBS =
  /^(SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|TRUNCATE|CALL|EXECUTE|CREATE|ALTER|DROP|UNDROP|GRANT|REVOKE|COPY|SHOW|DESC|DESCRIBE|COMMENT|USE|REMOVE|\()$/;

/** The body of a task or the action of an alert: one statement or one block, as typed. Names are not resolved. */
export function parseBody(p: Parser): string {
  const from = p.at;
  if (opensBlock(p)) parseBlock(p);
  else if (VERBS.test(p.word())) p.until();
  else throw p.unexpected();
  return p.textSince(from) + (p.sees(";") ? ";" : "");
}
