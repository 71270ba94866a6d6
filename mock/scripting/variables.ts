// A script's variables, and putting their values into its SQL.
import { invalidIdentifier, invented } from "../errors";
import type { Cell, Result, Row } from "../result";
import { isName, keyword, literal, type Token, tokenize } from "../sql/lexer";

export interface Variable {
  value: Cell;
  dataType?: string;
  /** Of a RESULTSET, or of a cursor while it is open. */
  result?: Result;
  /** Of a cursor: its query, and how many rows have been fetched. */
  query?: Token[];
  fetched?: number;
  /** Of the row of a FOR loop. */
  fields?: Row;
}

/** Inner scopes are copies that share the outer variables. */
export type Scope = Map<string, Variable>;

export function variableNamed(scope: Scope, name: string): Variable {
  const variable = scope.get(name);
  if (!variable) throw invalidIdentifier(name);
  return variable;
}

function asLiteral({ value, dataType }: Variable): string {
  const keepsType = value !== null && /^(DATE|TIME)/.test(dataType ?? "");
  return keepsType ? `${literal(value)}::${dataType}` : literal(value);
}

function fieldOf(fields: Row, { value }: Token): string {
  if (!(value in fields)) throw invalidIdentifier(value);
  return literal(fields[value]!);
}

/** The tokens of `sql` as text with variables put in: `:name` anywhere, and a bare name in an expression. */
export function bind(sql: string, tokens: Token[], scope: Scope, bareNames: boolean): string {
  const bare = bareNames && !tokens.some((token) => keyword(token) === "SELECT");
  // The variables in the body of a task or procedure are its own.
  const ownBody =
    /^(CREATE|ALTER)$/.test(keyword(tokens[0])) && tokens.some((token) => keyword(token) === ";");
  let text = "";
  let copied = tokens[0]!.start;
  for (const [at, token] of ownBody ? [] : tokens.entries()) {
    if (!isName(token)) continue;
    const [before, beforeThat, after] = [tokens[at - 1], tokens[at - 2], keyword(tokens[at + 1])];
    const isField =
      beforeThat?.end === before?.start && (beforeThat?.type !== "symbol" || ")]".includes(beforeThat.value));
    const marked = keyword(before) === ":" && before!.end === token.start && !isField;
    const variable = scope.get(token.value);
    if (marked && !variable) throw invalidIdentifier(token.value);
    const standsAlone = ![".", ":", "::"].includes(keyword(before)) && after !== "(";
    if (!variable || !(marked || (bare && standsAlone))) continue;
    const field = variable.fields && after === "." ? tokens[at + 2] : undefined;
    text +=
      sql.slice(copied, marked ? before!.start : token.start) +
      (field ? fieldOf(variable.fields!, field) : asLiteral(variable));
    copied = (field ?? token).end;
  }
  return text + sql.slice(copied, tokens.at(-1)!.end);
}

/** The statement with a literal in place of each `?`, or of each `:1`, `:2` and so on. */
export function withPositional(sql: string, literalAt: (position: number) => string | undefined): string {
  const tokens = tokenize(sql);
  let position = 0;
  const marks = tokens.flatMap((token, at) => {
    const next = tokens[at + 1];
    if (keyword(token) === "?") return { ...token, position: position++ };
    const numbered =
      keyword(token) === ":" &&
      next?.type === "number" &&
      next.start === token.end &&
      tokens[at - 1]?.type !== "string";
    return numbered ? { start: token.start, end: next.end, position: Number(next.value) - 1 } : [];
  });
  return marks.reduceRight((text, mark) => {
    const value = literalAt(mark.position);
    if (value === undefined) throw invented("Bind variable ? not set.", "002049", "42601");
    return text.slice(0, mark.start) + value + text.slice(mark.end);
  }, sql);
}
