import { isReserved, quoteName } from "./identifiers";
import { type NameUse, nameUses, startsFrom, startsLaterClause, storedPart } from "./name-uses";
import { isKeyword, isName, splitAtCommas, textOf, type Token, tokenize, unwrap } from "./tokens";

/** The last words of DOUBLE PRECISION, INTERVAL '1' DAY and the like, which look like an alias without AS. */
const ENDS_EXPRESSION = /^(END|PRECISION|VARYING|ZONE|(YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND)S?)$/;

export function sqlKey(sql: string): string {
  return unwrap(tokenize(sql))
    .map((token) => token.key)
    .join(" ");
}

/** Layout, comments and the case of keywords do not count; literals and quoted names do. */
export function sameSql(left: string, right: string): boolean {
  return left === right || sqlKey(left) === sqlKey(right);
}

/** The tables and views that a query reads. */
export function querySources(sql: string, schema: string): string[] {
  const sources = nameUses(tokenize(sql), schema).filter((use) => use.isSource);
  return [...new Set(sources.map((use) => use.name))];
}

/** The names that a statement spells out in all three parts, and where. */
export function qualifiedNames(sql: string): { name: string; start: number; end: number }[] {
  const spelledOut = nameUses(tokenize(sql), "ANY.SCHEMA").filter(({ tokens }) => tokens.length === 5);
  return spelledOut.map(({ name, tokens }) => {
    const { start } = tokens[0] as Token;
    return { name, start, end: start + textOf(sql, tokens).length };
  });
}

function replaceNames(sql: string, uses: readonly NameUse[], rename: (name: string) => string): string {
  let result = "";
  let position = 0;
  for (const { name, tokens } of uses) {
    const { start } = tokens[0] as Token;
    const end = start + textOf(sql, tokens).length;
    // In FROM"t"x, only the quotes kept the words apart.
    const gap = (neighbour = ""): string => (/[\w$"]/.test(neighbour) ? " " : "");
    result += sql.slice(position, start) + gap(sql[start - 1]) + rename(name) + gap(sql[end]);
    position = end;
  }
  return result + sql.slice(position);
}

/** Rewrites the names that `rename` changes, and nothing else. */
export function renameInQuery(sql: string, schema: string, rename: (name: string) => string): string {
  const renamed = nameUses(tokenize(sql), schema).filter(({ name }) => rename(name) !== name);
  return replaceNames(sql, renamed, rename);
}

/** Equal for two queries that differ only in how they spell the same sources. */
export function resolvedKey(sql: string, schema: string, rename = (name: string): string => name): string {
  return sqlKey(replaceNames(sql, nameUses(tokenize(sql), schema), rename));
}

function columnNameOf(item: readonly Token[]): string | undefined {
  const last = item.at(-1);
  const before = item.at(-2);
  const stored = storedPart(last);
  if (!last || stored === undefined || isReserved(last.key)) return undefined;
  const isPlainColumn = item.every((token, index) => (index % 2 ? token.key === "." : isName(token)));
  const followsOperand =
    before?.type !== "symbol" ? !isReserved(before?.key ?? "") : ")]".includes(before.key);
  const isAlias =
    before?.key === "AS" ||
    (followsOperand && before?.key !== "OVER" && !ENDS_EXPRESSION.test(last.text.toUpperCase()));
  return isPlainColumn || isAlias ? quoteName(stored) : undefined;
}

export interface SelectItem {
  /** Undefined for a `*` and for an expression without a name. */
  name: string | undefined;
  key: string;
}

export function selectList(sql: string): SelectItem[] {
  const tokens = unwrap(tokenize(sql));
  const depth = tokens[0]?.depth;
  const select = tokens.findIndex((token) => token.key === "SELECT" && token.depth === depth);
  if (select < 0) return [{ name: undefined, key: "" }];
  const list = tokens.slice(select + (["DISTINCT", "ALL"].includes(tokens[select + 1]?.key ?? "") ? 2 : 1));
  const end = list.findIndex(
    (token, index) => token.depth === depth && (startsFrom(list, index) || startsLaterClause(list, index)),
  );
  const isStar = (token: Token, index: number, item: Token[]): boolean =>
    token.key === "*" && token.depth === depth && (item[index - 1]?.key ?? ".") === ".";
  return splitAtCommas(end < 0 ? list : list.slice(0, end)).map((item) => ({
    name: item.some(isStar) ? undefined : columnNameOf(item),
    key: item.map((token) => token.key).join(" "),
  }));
}

/** The source of a query that reads one table and has no join or subquery. */
export function onlySource(sql: string, schema: string): string | undefined {
  const tokens = unwrap(tokenize(sql));
  const from = tokens.findIndex(
    (token, index) => token.depth === tokens[0]?.depth && startsFrom(tokens, index),
  );
  const end = tokens.findIndex((_, index) => index > from && startsLaterClause(tokens, index));
  const isPlain =
    tokens.filter((token) => token.key === "SELECT").length === 1 &&
    tokens
      .slice(from + 1, end < 0 ? undefined : end)
      .every((token) => (isName(token) && token.key !== "JOIN") || token.key === ".");
  const sources = querySources(sql, schema);
  return isPlain && sources.length === 1 ? sources[0] : undefined;
}

/** Splits the `text` that SHOW gives for a view or a dynamic table at the AS before its query. */
export function splitDefinition(text: string): { header: Token[]; query: string } | undefined {
  const tokens = tokenize(text);
  const index = tokens.findIndex(
    (token, at) => token.key === "AS" && token.depth === 0 && !isKeyword(tokens, at + 1, "USER"),
  );
  const keyword = tokens[index];
  if (!keyword) return undefined;
  const end = tokens.slice(index).find((token) => token.key === ";")?.start;
  return { header: tokens.slice(0, index), query: text.slice(keyword.start + 2, end).trim() };
}

/** Reads `LINEAR(a, b)`, `(a, b)` and `a, b`. */
export function splitClusteringKey(cell: string): string[] {
  const tokens = tokenize(cell);
  const list = unwrap(tokens[0]?.key === "LINEAR" && tokens[1]?.key === "(" ? tokens.slice(1) : tokens);
  return list.length === 0 ? [] : splitAtCommas(list).map((item) => textOf(cell, item));
}
