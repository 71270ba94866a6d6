import moo from "moo";
import { isReserved, quoteName } from "./identifiers";
import { literal, literalValue } from "./literals";
import { excerpt, TextError } from "./text-error";

export interface Token {
  type: "word" | "quoted" | "string" | "number" | "stage" | "symbol";
  /** Equal for tokens that mean the same: `id`, `ID` and `"ID"`. */
  key: string;
  text: string;
  start: number;
  /** How many brackets enclose it. A bracket has the depth of what is outside it. */
  depth: number;
}

const MAX_DEPTH = 500;
const LONG_TEXT = 10_000;
const CLOSERS = new Map<string | undefined, string>([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);

const lexer = moo.compile({
  space: { match: /\s+/, lineBreaks: true },
  comment: [{ match: /(?:--|\/\/)[^\r\n]*/ }, { match: /\/\*[^]*?\*\//, lineBreaks: true }],
  string: [
    { match: /'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'/, lineBreaks: true },
    { match: /\$\$[^]*?\$\$/, lineBreaks: true },
  ],
  quoted: { match: /"[^"]*(?:""[^"]*)*"/, lineBreaks: true },
  unclosed: /['"]|\$\$|\/\*/,
  stage: /@[^\s,;()'"]+/,
  word: /[A-Za-z_][A-Za-z0-9_$]*|\$\d+/,
  number: /\d+(?:\.\d+)?(?:[eE][-+]?\d+)?/,
  symbol: { match: /->>|::|:=|=>|->|<=|>=|<>|!=|\|\||[^]/, lineBreaks: true },
});

function keyOf(type: Token["type"], text: string, inVariantPath: boolean): string {
  if (type === "string") return literal(literalValue(text));
  // The keys of a variant are case-sensitive, even unquoted.
  if (inVariantPath) return type === "quoted" ? text : `"${text}"`;
  if (type === "quoted") return quoteName(text.slice(1, -1).replaceAll('""', '"'));
  return type === "word" || type === "number" ? text.toUpperCase() : text;
}

export function isName(token: Token | undefined): token is Token & { type: "word" | "quoted" } {
  return token?.type === "word" || token?.type === "quoted";
}

/** Whether it is this word as SQL, and not a name that is spelled like it. */
export function isKeyword(tokens: readonly Token[], index: number, ...words: string[]): boolean {
  const token = tokens[index];
  return token?.type === "word" && words.includes(token.key) && tokens[index - 1]?.key !== ".";
}

/** In `INTO :total`, the colon marks a variable. */
function canHavePath(token: Token | undefined): boolean {
  return isName(token) ? !isReserved(token.key) : token?.key === ")" || token?.key === "]";
}

/** The quote or comment that is still open where the text ends, and what it holds so far. */
export function openAtEnd(sql: string): { opener: string; inside: string } | undefined {
  for (const { type, text, offset } of lexer.reset(sql)) {
    const isLineComment = type === "comment" && !text.startsWith("/*") && offset + text.length === sql.length;
    if (type !== "unclosed" && !isLineComment) continue;
    const opener = text.slice(0, 2);
    return { opener, inside: sql.slice(offset + opener.length) };
  }
  return undefined;
}

/** Several checks in a row read the same query, and a megabyte takes 0.2 s each time. */
let lastLong: { sql: string; tokens: Token[] } | undefined;

/** The tokens that carry meaning: no layout and no comments. */
export function tokenize(sql: string): Token[] {
  if (sql.length < LONG_TEXT) return readTokens(sql);
  if (lastLong?.sql !== sql) lastLong = { sql, tokens: readTokens(sql) };
  return lastLong.tokens.slice();
}

function readTokens(sql: string): Token[] {
  const tokens: Token[] = [];
  let depth = 0;
  let lastPathKey: Token | undefined;
  for (const { type: lexed, text, offset } of lexer.reset(sql)) {
    if (lexed === "space" || lexed === "comment") continue;
    if (lexed === "unclosed")
      throw new TextError(`${text} is never closed in ${excerpt(sql.slice(offset))}. Close it.`);
    const type = lexed as Token["type"];
    const before = tokens.at(-1)?.key;
    const owner = tokens.at(-2);
    const inVariantPath =
      (type === "word" || type === "quoted") &&
      ((before === ":" && canHavePath(owner)) ||
        (before === "." && owner !== undefined && (owner === lastPathKey || owner.key === "]")));
    if (type === "symbol" && ")]}".includes(text)) depth--;
    const token = { type, key: keyOf(type, text, inVariantPath), text, start: offset, depth };
    if (type === "symbol" && "([{".includes(text) && ++depth > MAX_DEPTH) {
      throw new TextError(`Brackets nest deeper than ${MAX_DEPTH} levels. Split the statement.`);
    }
    if (inVariantPath) lastPathKey = token;
    tokens.push(token);
  }
  return tokens;
}

/** The source text that a run of tokens covers. */
export function textOf(sql: string, tokens: readonly Token[]): string {
  const last = tokens.at(-1);
  return last ? sql.slice(tokens[0]?.start, last.start + last.text.length) : "";
}

/** Splits at the commas that are as deep as the first token. */
export function splitAtCommas(tokens: readonly Token[]): Token[][] {
  const items: Token[][] = [[]];
  for (const token of tokens) {
    if (token.key === "," && token.depth === tokens[0]?.depth) items.push([]);
    else items.at(-1)?.push(token);
  }
  return items;
}

/** For each opening bracket, the index of the one that closes it. */
export function closingIndexes(tokens: readonly Token[]): Map<number, number> {
  const closing = new Map<number, number>();
  const open: number[] = [];
  for (const [index, { key }] of tokens.entries()) {
    if (CLOSERS.has(key)) open.push(index);
    else if (key === CLOSERS.get(tokens[open.at(-1) ?? -1]?.key)) closing.set(open.pop() as number, index);
  }
  return closing;
}

export function bracketsMatch(tokens: readonly Token[]): boolean {
  const brackets = tokens.filter(({ type, key }) => type === "symbol" && "()[]{}".includes(key));
  return closingIndexes(brackets).size * 2 === brackets.length;
}

/** Drops closing semicolons, and brackets around the whole. */
export function unwrap(tokens: readonly Token[]): Token[] {
  const last = tokens.findLastIndex((token) => token.key !== ";");
  const closing = tokens[0]?.key === "(" ? closingIndexes(tokens) : undefined;
  let layers = 0;
  while (tokens[layers]?.key === "(" && closing?.get(layers) === last - layers) layers++;
  return tokens.slice(layers, last + 1 - layers);
}
