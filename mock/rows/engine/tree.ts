import { keyword } from "../../sql/lexer";
import type { Parser } from "../../sql/parser";

const CLOSER_OF: Record<string, string> = { "(": ")", "[": "]", "{": "}", CASE: "END" };

/** Takes a bracket, or a CASE, with all that it holds, and gives a parser for the inside. */
export function inside(p: Parser): Parser {
  const opener = p.word();
  const closer = CLOSER_OF[opener];
  if (!closer) throw p.unexpected();
  p.next();
  const from = p.at;
  p.nested(() => {
    while (p.word() !== closer || isField(p)) skip(p);
  });
  return p.over(p.tokens.slice(from, p.at++));
}

const isField = (p: Parser): boolean => /^\w/.test(p.word()) && [".", ":"].includes(p.word(-1));

function skip(p: Parser): void {
  if (Object.hasOwn(CLOSER_OF, p.word()) && !isField(p)) inside(p);
  else p.next();
}

/** The rest of the tokens, cut at each separator that stands outside brackets. */
export function split(p: Parser, separator = ","): Parser[] {
  const parts: Parser[] = [];
  while (!p.done) {
    const from = p.at;
    while (!p.done && p.word() !== separator) skip(p);
    parts.push(p.over(p.tokens.slice(from, p.at++)));
  }
  return parts;
}

/** The arguments of a table function, as typed. One without a name goes under its position. */
export function namedArguments(p: Parser): Record<string, string> {
  const entries = split(inside(p)).map(({ tokens }, at): [string, string] =>
    keyword(tokens[1]) === "=>" ? [tokens[0]!.value, p.text(tokens.slice(2))] : [String(at), p.text(tokens)],
  );
  return Object.fromEntries(entries);
}
