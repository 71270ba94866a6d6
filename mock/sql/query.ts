// The outline of a query: what it reads and what it selects. Expressions stay as tokens.
import type { Path } from "../catalog/types";
import { list } from "../result";
import { isName, keyword, type Token } from "./lexer";
import { parsePath, type Parser } from "./parser";

export interface FromItem {
  /** Neither a path nor a query for VALUES and table functions. */
  path?: Path;
  /** It reads the files of a stage. */
  stage?: { path?: Path };
  query?: Query;
  alias?: string;
  columnNames?: string[];
  /** The table function that it calls. */
  call?: string;
  /** PIVOT and the like give it other columns. */
  reshaped?: boolean;
  /** The columns of JOIN ... USING, which `*` lists once. */
  using?: string[];
}

export interface Select {
  /** The statement that its tokens are from. */
  sql: string;
  items: { tokens: Token[]; text: string }[];
  from: FromItem[];
  /** Join conditions and everything after the FROM clause. */
  clauses: Token[][];
  subqueries: Query[];
}

export interface Query {
  ctes: { name: string; columnNames?: string[]; query: Query }[];
  /** WITH RECURSIVE: a name in its own definition never means a table. */
  recursive?: boolean;
  /** More than one under UNION and its kin. */
  terms: (Select | Query)[];
}

const SET_OPERATORS = list("UNION, UNION ALL, UNION DISTINCT, INTERSECT, EXCEPT, MINUS");
const CLAUSES = new Set(
  list("WHERE, GROUP, HAVING, QUALIFY, ORDER, LIMIT, OFFSET, FETCH, CONNECT, START, WINDOW, FOR"),
);
const JOIN_WORDS = new Set(list("JOIN, INNER, LEFT, RIGHT, FULL, OUTER, CROSS, NATURAL, ASOF, DIRECTED"));
export const NOT_ALIASES = new Set([
  ...CLAUSES,
  ...JOIN_WORDS,
  ...list("USING, EXCEPT, MATCH_CONDITION, WHEN"),
]);
const DANGLING = new Set([
  ",",
  ...list("WHERE, AND, OR, BY, HAVING, QUALIFY, AS, =, <, >, +, -, /, ., ||, ::"),
]);
const FROM_MODIFIERS = list(
  "AT, BEFORE, CHANGES, SAMPLE, TABLESAMPLE, SEED, PIVOT, UNPIVOT, MATCH_RECOGNIZE",
);

/** The queries in parentheses among some tokens. */
export function subqueriesIn(outer: Parser, tokens: Token[]): Query[] {
  const p = outer.over(tokens);
  const found: Query[] = [];
  while (!p.done) {
    if (p.word() === "(" && ["SELECT", "WITH"].includes(p.word(1)))
      found.push(p.parenthesized(() => parseQuery(p)));
    else p.at++;
  }
  return found;
}

function expression(p: Parser, select: Select, stops: (word: string) => boolean): Token[] {
  const tokens = p.until((word) => stops(word) || SET_OPERATORS.includes(word) || word === "SELECT");
  if (DANGLING.has(keyword(tokens.at(-1)))) throw p.unexpected();
  for (const query of subqueriesIn(p, tokens)) select.subqueries.push(query);
  return tokens;
}

/** Whether a query in brackets stands next, as opposed to a join in brackets that starts with one. */
export function seesSubquery(p: Parser): boolean {
  if (!p.sees("(")) return false;
  if (["SELECT", "WITH"].includes(p.word(1))) return true;
  const inner = p.over(p.tokens.slice(p.at + 1));
  if (!inner.nested(() => seesSubquery(inner))) return false;
  inner.group();
  return [")", "ORDER", "LIMIT", ...SET_OPERATORS].includes(inner.word());
}

function parseFromItem(p: Parser, select: Select): FromItem {
  const item: FromItem = {};
  p.accept("LATERAL");
  if (seesSubquery(p)) item.query = p.parenthesized(() => parseQuery(p));
  else if (p.sees("(")) {
    p.parenthesized(() => parseFrom(p, select));
    return Object.assign(select.from.pop()!, parseAlias(p));
  } else if (p.accept("VALUES")) {
    do p.group();
    while (p.word(1) === "(" && p.accept(","));
  } else if (p.accept("TABLE"))
    item.call = keyword(p.parenthesized(() => expression(p, select, () => false))[0]);
  else if ((item.stage = acceptStage(p))) {
    if (p.sees("(")) p.group();
  } else {
    const path = p.path();
    if (p.sees("(")) {
      item.call = path.join(".");
      p.group();
    } else item.path = path;
  }
  parseModifiers(p, item);
  Object.assign(item, parseAlias(p));
  parseModifiers(p, item);
  return item;
}

function parseModifiers(p: Parser, item: FromItem): void {
  while (FROM_MODIFIERS.includes(p.word()) && (p.word(1) === "(" || p.word().endsWith("SAMPLE"))) {
    if (/PIVOT|MATCH|CHANGES/.test(p.next().value)) item.reshaped = true;
    if (!p.sees("(")) p.next();
    p.group();
  }
}

function parseAlias(p: Parser): Pick<FromItem, "alias" | "columnNames"> {
  if (!p.accept("AS") && (!isName(p.peek()) || NOT_ALIASES.has(p.word()))) return {};
  return { alias: p.name(), columnNames: p.sees("(") ? p.names() : undefined };
}

export function parseFrom(p: Parser, select: Select): void {
  const joins = (word: string): boolean => word === "JOIN" || (JOIN_WORDS.has(word) && p.word(1) !== "(");
  for (;;) {
    const item = parseFromItem(p, select);
    select.from.push(item);
    if (p.accept("MATCH_CONDITION")) p.group();
    if (p.accept("USING")) item.using = p.names();
    else if (p.accept("ON")) {
      select.clauses.push(expression(p, select, (word) => word === "," || joins(word) || CLAUSES.has(word)));
    }
    if (p.accept(",") && !p.sees("WHERE")) continue;
    if (!joins(p.word())) return;
    while (p.word() !== "JOIN" && JOIN_WORDS.has(p.word())) p.next();
    p.expect("JOIN");
  }
}

export const emptySelect = ({ sql }: Parser): Select => ({
  sql,
  items: [],
  from: [],
  clauses: [],
  subqueries: [],
});

function parseSelect(p: Parser): Select {
  const select = emptySelect(p);
  p.expect("SELECT");
  p.acceptAny(["DISTINCT", "ALL"]);
  if (p.peek(1).type === "number" && p.accept("TOP")) p.next();
  const endsItem = (word: string): boolean => {
    if (word === "FROM") return p.word(-1) !== "DISTINCT";
    if (word === "GROUP" || word === "ORDER") return p.word(1) === "BY";
    if (word === "LIMIT") return p.peek(1).type === "number";
    return word === "," || word === "WHERE";
  };
  do {
    const tokens = expression(p, select, endsItem);
    select.items.push({ tokens, text: p.text(tokens) });
  } while (p.accept(",") && !p.sees("FROM"));
  if (p.accept("FROM")) parseFrom(p, select);
  if (CLAUSES.has(p.word())) select.clauses.push(expression(p, select, () => false));
  return select;
}

export function parseQuery(p: Parser): Query {
  const query: Query = { ctes: [], terms: [] };
  query.recursive = p.sees("WITH RECURSIVE");
  if (p.acceptAny(["WITH", "WITH RECURSIVE"])) {
    query.ctes = p.separated(() => {
      const name = p.name();
      const columnNames = p.sees("(") ? p.names() : undefined;
      p.expect("AS");
      return { name, columnNames, query: p.parenthesized(() => parseQuery(p)) };
    });
  }
  do {
    p.accept("BY NAME");
    query.terms.push(p.sees("(") ? p.parenthesized(() => parseQuery(p)) : parseSelect(p));
  } while (p.acceptAny(SET_OPERATORS));
  if (p.sees("ORDER BY") || p.sees("LIMIT")) p.until();
  return query;
}

/** Reads `@stage/path`, with or without quotes, if it stands next. The stage of a user or table has no name. */
export function acceptStage(p: Parser): { path?: Path } | undefined {
  const { type, value } = p.peek();
  if (type !== "stage" && !(type === "string" && value.startsWith("@"))) return undefined;
  p.next();
  const name = /^@((?:"[^"]*"|[^/])*)/.exec(value)![1]!;
  return /[~%]/.test(name) ? {} : { path: parsePath(name, p.foldQuoted) };
}
