// What can be told about an expression from its tokens alone.
import { list } from "../result";
import { acceptType, splitType } from "./data-types";
import { isName, keyword, type Token } from "./lexer";
import { Parser } from "./parser";

const BEFORE_OPERAND = new Set([
  ",",
  ...list(
    "(, =, <, >, <=, >=, <>, !=, +, -, *, /, %, ||, WHERE, AND, OR, NOT, BY, WHEN, THEN, ELSE, CASE, DISTINCT, HAVING",
  ),
]);
const NOT_COLUMNS = new Set(
  list(`TRUE, FALSE, CASE, WHEN, END, INTERVAL, PARTITION, RANGE, UNBOUNDED, GROUPING, CURRENT_DATE, CURRENT_TIME,
    CURRENT_TIMESTAMP, CURRENT_USER, LOCALTIME, LOCALTIMESTAMP, LEVEL, PRIOR, BOTH, LEADING, TRAILING, LIMIT`),
);
const TAKES_DATE_PART = /^(DATE|TIME|TIMESTAMP)_?(ADD|DIFF|TRUNC|PART)$|^EXTRACT$/;
const DATE_PARTS = new Set(list("YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND"));
const RESULT_TYPES: [RegExp, string][] = [
  [/^(COUNT|COUNT_IF|ROW_NUMBER|RANK|DENSE_RANK|LENGTH|DATEDIFF|APPROX_COUNT_DISTINCT)$/, "NUMBER(18,0)"],
  [/^AVG$/, "NUMBER(38,6)"],
  [/^CURRENT_TIMESTAMP$/, "TIMESTAMP_LTZ(9)"],
  [/^(CURRENT_DATE|TO_DATE)$/, "DATE"],
  [/^(TRUE|FALSE)$/, "BOOLEAN"],
  [/^(TRY_)?TO_GEOGRAPHY$/, "GEOGRAPHY"],
  [/^(TRY_)?TO_GEOMETRY$/, "GEOMETRY"],
  [/^(UPPER|LOWER|TRIM|CONCAT|TO_CHAR|TO_VARCHAR|LISTAGG)$/, "VARCHAR"],
];

/** The unqualified names that can only be columns or aliases. When in doubt, a name is left out. */
export function plainColumns(tokens: Token[]): string[] {
  return plainColumnTokens(tokens).map(({ value }) => value);
}

export function plainColumnTokens(tokens: Token[]): Token[] {
  if (tokens.some((token) => ["->", "{"].includes(keyword(token)))) return [];
  return tokens.filter((token, at) => {
    if (!isName(token) || NOT_COLUMNS.has(keyword(token))) return false;
    if (at > 0 && !BEFORE_OPERAND.has(keyword(tokens[at - 1]))) return false;
    const next = tokens[at + 1];
    if (next?.type === "string" || ["(", ".", "=>"].includes(keyword(next))) return false;
    if (at > 0 && DATE_PARTS.has(keyword(token))) return false;
    return !(keyword(tokens[at - 1]) === "(" && TAKES_DATE_PART.test(keyword(tokens[at - 2])));
  });
}

/** `a`, `t.a` and so on, as their parts. */
export function asColumnPath(tokens: Token[]): string[] | undefined {
  const dotted = tokens.every((token, at) => (at % 2 ? keyword(token) === "." : isName(token)));
  if (!dotted || tokens.length % 2 === 0 || /^(TRUE|FALSE)$|^CURRENT_(DATE|TIME)/.test(keyword(tokens[0])))
    return undefined;
  return tokens.filter((_, at) => at % 2 === 0).map(({ value }) => value);
}

export function splitAlias(tokens: Token[]): { expression: Token[]; alias?: string } {
  const [last, before] = [tokens.at(-1)!, tokens.at(-2)];
  if (keyword(before) === "AS") return { expression: tokens.slice(0, -2), alias: last.value };
  const endsOperand =
    before !== undefined &&
    (before.type === "symbol" ? ")]".includes(before.value) : isName(before) || before.type !== "word");
  const aliased = (endsOperand || keyword(before) === "NULL") && isName(last) && keyword(last) !== "END";
  return aliased ? { expression: tokens.slice(0, -1), alias: last.value } : { expression: tokens };
}

/** A guess at the type: exact for casts and literals, and otherwise mostly that of the first operand. */
export function guessType(tokens: Token[], typeOfColumn: (name: string) => string | undefined): string {
  const head = keyword(tokens[0]);
  const castAt = tokens.findLastIndex((token) => keyword(token) === (head.endsWith("CAST") ? "AS" : "::"));
  const cast = castAt < 0 ? undefined : acceptType(new Parser("", false, tokens.slice(castAt + 1)));
  const known = cast ?? RESULT_TYPES.find(([pattern]) => pattern.test(head))?.[1];
  if (known) return known;
  const [first] = tokens;
  if (tokens.length === 1 && first!.type === "string") return `VARCHAR(${Math.max(1, first!.value.length)})`;
  if (tokens.length === 1 && first!.type === "number") {
    const [whole, fraction = ""] = first!.value.split(".");
    return `NUMBER(${whole!.length + fraction.length},${fraction.length})`;
  }
  const operand = tokens
    .map((token) => (isName(token) ? typeOfColumn(token.value) : undefined))
    .find(Boolean);
  if (operand?.startsWith("NUMBER"))
    return /^(MIN|MAX)$/.test(head) ? operand : `NUMBER(38,${splitType(operand).scale})`;
  if (operand) return operand.startsWith("VARCHAR") ? "VARCHAR" : operand;
  return tokens.some(({ type }) => type === "number") ? "NUMBER(38,0)" : "VARCHAR";
}
