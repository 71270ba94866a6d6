import { isReserved, joinName, resolveName, splitName } from "./identifiers";
import { isName, splitAtCommas, textOf, type Token, tokenize, unwrap } from "./tokens";

const ENDS_FROM = new Set(
  "WHERE GROUP HAVING QUALIFY ORDER LIMIT UNION INTERSECT EXCEPT MINUS SELECT WINDOW".split(" "),
);

export function sqlKey(sql: string): string {
  return unwrap(tokenize(sql))
    .map((token) => token.key)
    .join(" ");
}

/** Layout, comments and the case of keywords do not count; literals and quoted names do. */
export function sameSql(left: string, right: string): boolean {
  return left === right || sqlKey(left) === sqlKey(right);
}

interface NameUse {
  /** Fully qualified. */
  name: string;
  tokens: Token[];
  isSource: boolean;
}

function dottedName(tokens: readonly Token[], start: number): { parts: string[]; tokens: Token[] } {
  const parts = splitName((tokens[start] as Token).text);
  let end = start + 1;
  while (parts.length < 3 && tokens[end]?.key === ".") {
    // `db..t` means the schema PUBLIC.
    if (tokens[end + 1]?.key === ".") {
      parts.push("PUBLIC");
      end++;
    }
    const part = tokens[end + 1];
    if (!isName(part) || part.text.startsWith("$")) break;
    parts.push(...splitName(part.text));
    end += 2;
  }
  return { parts, tokens: tokens.slice(start, end) };
}

function commonTableNames(tokens: readonly Token[]): Set<string> {
  const names = tokens.filter((token, index) => {
    if (!["WITH", "RECURSIVE", ","].includes(tokens[index - 1]?.key ?? "")) return false;
    let next = index + 1;
    if (tokens[next]?.key === "(") for (next++; (tokens[next++]?.depth ?? 0) > token.depth;);
    return tokens[next]?.key === "AS" && tokens[next + 1]?.key === "(";
  });
  return new Set(names.map((token) => token.key));
}

/** Names after FROM and JOIN, and three-part names anywhere. */
function nameUses(sql: string, schema: string): NameUse[] {
  const tokens = tokenize(sql);
  const commonTables = commonTableNames(tokens);
  const uses: NameUse[] = [];
  const clauseAt: ("select" | "from" | undefined)[] = [];
  let expectsSource = false;
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index] as Token;
    const { key, depth } = token;
    if (isName(token) && !isReserved(key) && !/^\$|^""$/.test(token.text) && tokens[index - 1]?.key !== ".") {
      const use = dottedName(tokens, index);
      index += use.tokens.length - 1;
      const isSource =
        expectsSource && tokens[index + 1]?.key !== "(" && !(use.parts.length === 1 && commonTables.has(key));
      if (isSource || use.parts.length === 3) {
        uses.push({ name: resolveName(use.parts, schema), tokens: use.tokens, isSource });
      }
    }
    // FROM also stands in EXTRACT(... FROM ...) and IS DISTINCT FROM.
    if (key === "FROM" && clauseAt[depth] === "select" && tokens[index - 1]?.key !== "DISTINCT") {
      clauseAt[depth] = "from";
      expectsSource = true;
    } else if (key === "(") {
      clauseAt[depth + 1] = expectsSource ? "from" : undefined;
    } else {
      if (ENDS_FROM.has(key)) clauseAt[depth] = key === "SELECT" ? "select" : undefined;
      expectsSource = clauseAt[depth] === "from" && (key === "JOIN" || key === ",");
    }
  }
  return uses;
}

/** The tables and views that a query reads. */
export function querySources(sql: string, schema: string): string[] {
  const sources = nameUses(sql, schema).filter((use) => use.isSource);
  return [...new Set(sources.map((use) => use.name))];
}

function replaceNames(sql: string, uses: readonly NameUse[], rename: (name: string) => string): string {
  let result = "";
  let position = 0;
  for (const { name, tokens } of uses) {
    const { start } = tokens[0] as Token;
    result += sql.slice(position, start) + rename(name);
    position = start + textOf(sql, tokens).length;
  }
  return result + sql.slice(position);
}

/** Rewrites the names that `rename` changes, and nothing else. */
export function renameInQuery(sql: string, schema: string, rename: (name: string) => string): string {
  const renamed = nameUses(sql, schema).filter(({ name }) => rename(name) !== name);
  return replaceNames(sql, renamed, rename);
}

/** Equal for two queries that differ only in how they spell the same sources. */
export function resolvedKey(sql: string, schema: string, rename = (name: string): string => name): string {
  return sqlKey(replaceNames(sql, nameUses(sql, schema), rename));
}

function columnNameOf(item: readonly Token[]): string | undefined {
  const last = item.at(-1);
  const before = item.at(-2);
  if (!isName(last) || isReserved(last.key) || last.text.startsWith("$")) return undefined;
  const isPlainColumn = item.every((token, index) => (index % 2 ? token.key === "." : isName(token)));
  const followsOperand =
    before?.type !== "symbol" ? !isReserved(before?.key ?? "") : ")]".includes(before.key);
  const isAlias = before?.key === "AS" || (followsOperand && last.key !== "END");
  return isPlainColumn || isAlias ? joinName(splitName(last.text)) : undefined;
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
    ({ key, depth: at }, index) =>
      at === depth && (ENDS_FROM.has(key) || (key === "FROM" && list[index - 1]?.key !== "DISTINCT")),
  );
  return splitAtCommas(end < 0 ? list : list.slice(0, end)).map((item) => ({
    name: item.some((token, index) => token.key === "*" && (item[index - 1]?.key ?? ".") === ".")
      ? undefined
      : columnNameOf(item),
    key: item.map((token) => token.key).join(" "),
  }));
}

/** The source of a query that reads one table and has no join or subquery. */
export function onlySource(sql: string, schema: string): string | undefined {
  const tokens = unwrap(tokenize(sql));
  const from = tokens.findIndex((token) => token.key === "FROM");
  const end = tokens.findIndex((token, index) => index > from && ENDS_FROM.has(token.key));
  const isPlain =
    tokens.filter((token) => token.key === "SELECT").length === 1 &&
    tokens.slice(from + 1, end < 0 ? undefined : end).every((token) => isName(token) || token.key === ".");
  const sources = querySources(sql, schema);
  return isPlain && sources.length === 1 ? sources[0] : undefined;
}

/** Splits the `text` that SHOW gives for a view or a dynamic table at the AS before its query. */
export function splitDefinition(text: string): { header: Token[]; query: string } | undefined {
  const tokens = tokenize(text);
  const index = tokens.findIndex(
    (token, at) => token.key === "AS" && token.depth === 0 && tokens[at - 1]?.key !== "EXECUTE",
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
  return splitAtCommas(list).map((item) => textOf(cell, item));
}
