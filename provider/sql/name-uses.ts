// Finds the tables that a query names, by following its clauses through the tokens.
import { isReserved, resolveName, splitName } from "./identifiers";
import { unlessUnreadable } from "./text-error";
import { closingIndexes, isKeyword, isName, type Token } from "./tokens";

const AFTER_FROM = "WHERE GROUP HAVING QUALIFY ORDER LIMIT UNION INTERSECT EXCEPT MINUS WINDOW CONNECT".split(
  " ",
);

export interface NameUse {
  /** Fully qualified. */
  name: string;
  tokens: Token[];
  isSource: boolean;
}

/** FROM also stands in IS DISTINCT FROM and in NTH_VALUE(...) FROM FIRST OVER. */
export function startsFrom(tokens: readonly Token[], index: number): boolean {
  if (!isKeyword(tokens, index, "FROM") || tokens[index - 1]?.key === "DISTINCT") return false;
  return !(
    isKeyword(tokens, index + 1, "FIRST", "LAST") && isKeyword(tokens, index + 2, "OVER", "IGNORE", "RESPECT")
  );
}

/** Whether a clause that comes after FROM starts here. LIMIT is not reserved, so it may be a column. */
export function startsLaterClause(tokens: readonly Token[], index: number): boolean {
  if (!isKeyword(tokens, index, ...AFTER_FROM)) return false;
  if (tokens[index]?.key !== "LIMIT") return tokens[index - 1]?.key !== "WITHIN";
  const next = tokens[index + 1];
  return next?.type === "number" || next?.type === "string" || next?.key === "NULL";
}

/** As Snowflake stores it; undefined for what cannot name an object or a column. */
export function storedPart(token: Token | undefined): string | undefined {
  return isName(token) && token.text[0] !== "$"
    ? unlessUnreadable(() => splitName(token.text)[0])
    : undefined;
}

function dottedName(
  tokens: readonly Token[],
  start: number,
): { parts: string[]; tokens: Token[] } | undefined {
  const isInner = tokens[start - 1]?.key === "." || tokens[start - 1]?.key === ":";
  const first = isInner || isReserved(tokens[start]?.key ?? "") ? undefined : storedPart(tokens[start]);
  if (first === undefined) return undefined;
  const parts = [first];
  let end = start + 1;
  while (parts.length < 3 && tokens[end]?.key === ".") {
    // `db..t` means the schema PUBLIC.
    const skipped = parts.length === 1 && tokens[end + 1]?.key === "." ? ["PUBLIC"] : [];
    const part = storedPart(tokens[end + 1 + skipped.length]);
    if (part === undefined) break;
    parts.push(...skipped, part);
    end += 2 + skipped.length;
  }
  return { parts, tokens: tokens.slice(start, end) };
}

/** The indexes of the tokens that mean a common table expression, and not a table of the same name. */
function commonTableUses(tokens: readonly Token[]): Set<number> {
  const closing = closingIndexes(tokens);
  const uses = new Set<number>();
  /** Each name in scope, with the index at which the bracket around its WITH closes. */
  const visibleUntil = new Map<string, number>();
  /** By the index of the bracket that opens the body. */
  const defined = new Map<number, string>();
  const enclosing: number[] = [];
  const reveal = (body: number | undefined, around: number | undefined): void => {
    const name = defined.get(body ?? -1);
    const until = closing.get(around ?? -1) ?? Infinity;
    if (name) visibleUntil.set(name, Math.max(until, visibleUntil.get(name) ?? 0));
  };
  for (const [index, token] of tokens.entries()) {
    if (token.key === "(") enclosing.push(index);
    else if (token.key === ")") reveal(enclosing.pop(), enclosing.at(-1));
    // In its own body the name means the table, as in WITH orders AS (SELECT * FROM orders), until it recurses.
    else if (token.key === "UNION") reveal(enclosing.at(-1), enclosing.at(-2));
    else if (isName(token)) {
      const next = (tokens[index + 1]?.key === "(" ? (closing.get(index + 1) ?? index) : index) + 1;
      const isListed = ["WITH", "RECURSIVE", ","].includes(tokens[index - 1]?.key ?? "");
      if (isListed && tokens[next]?.key === "AS" && tokens[next + 1]?.key === "(")
        defined.set(next + 1, token.key);
      if (index < (visibleUntil.get(token.key) ?? 0)) uses.add(index);
    }
  }
  return uses;
}

/** Names after FROM and JOIN, and three-part names anywhere. */
export function nameUses(tokens: readonly Token[], schema: string): NameUse[] {
  const commonTables = commonTableUses(tokens);
  const uses: NameUse[] = [];
  const clauseAt = new Map<number, "select" | "from" | "values" | undefined>();
  let expectsSource = false;
  for (let index = 0; index < tokens.length; index++) {
    const { key, depth } = tokens[index] as Token;
    const clause = clauseAt.get(depth);
    const use = expectsSource || tokens[index + 1]?.key === "." ? dottedName(tokens, index) : undefined;
    if (use) {
      const isCommonTable = use.parts.length === 1 && commonTables.has(index);
      index += use.tokens.length - 1;
      const isSource = expectsSource && tokens[index + 1]?.key !== "(" && !isCommonTable;
      if (isSource || use.parts.length === 3)
        uses.push({ name: resolveName(use.parts, schema), tokens: use.tokens, isSource });
      expectsSource = false;
    } else if (key === "(" || key === "[" || key === "{") {
      clauseAt.set(depth + 1, expectsSource ? "from" : undefined);
    } else {
      const isNextRow = clause === "values" && tokens[index + 1]?.key === "(";
      const continues =
        (clause === "from" || clause === "values") && (key === "JOIN" || (key === "," && !isNextRow));
      expectsSource = continues || (clause === "select" && startsFrom(tokens, index));
      if (expectsSource) clauseAt.set(depth, "from");
      else if (key === "SELECT") clauseAt.set(depth, "select");
      else if (key === "VALUES" && clause === "from") clauseAt.set(depth, "values");
      else if (startsLaterClause(tokens, index) || (key === "WITH" && tokens[index - 1]?.key === "("))
        clauseAt.set(depth, undefined);
    }
  }
  return uses;
}

const BEFORE_WRITTEN = /(^| )(UPDATE|DELETE FROM|(INSERT|MERGE) INTO|TRUNCATE( TABLE)?)$/;

/** The tables whose rows a body changes, other than by INSERT OVERWRITE. */
export function writtenTables(tokens: readonly Token[], schema: string): string[] {
  return tokens.flatMap((_, index) => {
    const lead = tokens.slice(Math.max(0, index - 2), index);
    const isTarget =
      lead.length > 0 &&
      BEFORE_WRITTEN.test(lead.map(({ type, key }) => (type === "word" ? key : "?")).join(" "));
    const name = isTarget ? dottedName(tokens, index) : undefined;
    return name ? [resolveName(name.parts, schema)] : [];
  });
}
