import moo from "moo";
import { compilation, type SqlError } from "../errors";
import { type Cell, list } from "../result";

export interface Token {
  type: "word" | "quoted" | "string" | "number" | "variable" | "stage" | "symbol" | "end";
  /** A word in upper case; a string or quoted name with its escapes undone. */
  value: string;
  start: number;
  end: number;
}

export const RESERVED = new Set(
  list(`ALL, ALTER, AND, ANY, AS, BETWEEN, BY, CHECK, COLUMN, CONNECT, CREATE, CURRENT, DELETE, DISTINCT, DROP,
    ELSE, EXISTS, FOLLOWING, FOR, FROM, GRANT, GROUP, HAVING, ILIKE, IN, INCREMENT, INSERT, INTERSECT, INTO, IS,
    LIKE, MINUS, NOT, NULL, OF, ON, OR, ORDER, QUALIFY, REGEXP, REVOKE, RLIKE, ROW, ROWS, SAMPLE, SELECT, SET,
    SOME, START, TABLE, TABLESAMPLE, THEN, TO, TRIGGER, UNION, UNIQUE, UPDATE, VALUES, WHENEVER, WHERE, WITH`),
);

const lexer = moo.compile({
  skip: [
    { match: /[ \t\r\n\f]+/, lineBreaks: true },
    { match: /(?:--|\/\/)[^\r\n]*/ },
    { match: /\/\*[^]*?\*\//, lineBreaks: true },
  ],
  string: [
    { match: /'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'/, lineBreaks: true },
    { match: /\$\$[^]*?\$\$/, lineBreaks: true },
  ],
  quoted: { match: /"[^"]*(?:""[^"]*)*"/, lineBreaks: true },
  number: /\d+(?:\.\d*)?(?:[eE][+-]?\d+)?/,
  word: /[A-Za-z_][A-Za-z0-9_$]*/,
  variable: /\$[A-Za-z0-9_]+/,
  stage: /@(?:"[^"\n]*"|[^\s,;()'"])+/,
  symbol: /->>|->|=>|::|:=|<=|>=|<>|!=|\|\||\/(?!\*)|[-+*%=<>()[\]{},.;:?@~^|&!]/,
  unreadable: moo.error,
});

const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", 0: "\0" };

function unescape(literal: string): string {
  if (literal.startsWith("$$")) return literal.slice(2, -2);
  return literal
    .slice(1, -1)
    .replace(/''|\\([0-7]{3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|[^])/g, (_, code?: string) => {
      if (code === undefined) return "'";
      if (code.length === 1) return ESCAPES[code] ?? code;
      return String.fromCharCode(/^\d/.test(code) ? parseInt(code, 8) : parseInt(code.slice(1), 16));
    });
}

export function placeIn(sql: string, offset: number): string {
  const lines = sql.slice(0, offset).split("\n");
  return `line ${lines.length} at position ${lines.at(-1)!.length}`;
}

export function syntaxError(sql: string, offset: number, found: string): SqlError {
  const message = `syntax error ${placeIn(sql, offset)} unexpected '${found.slice(0, 80)}'.`;
  return compilation("001003", "42000", message);
}

export function tokenize(sql: string, foldQuoted = false): Token[] {
  const tokens: Token[] = [];
  for (const { type, text, offset } of lexer.reset(sql)) {
    if (type === "skip") continue;
    if (type === "unreadable") throw syntaxError(sql, offset, text.charAt(0));
    let value = text;
    if (type === "string") value = unescape(text);
    if (type === "quoted") value = text.slice(1, -1).replaceAll('""', '"');
    if (type === "word" || (type === "quoted" && foldQuoted)) value = value.toUpperCase();
    tokens.push({ type: type as Token["type"], value, start: offset, end: offset + text.length });
  }
  return tokens;
}

/** A word or symbol as the grammar compares it. Strings and quoted names are never keywords. */
export function keyword(token: Token | undefined): string {
  return token?.type === "word" || token?.type === "symbol" ? token.value : "";
}

export function isName(token: Token | undefined): boolean {
  return token?.type === "quoted" || (token?.type === "word" && !RESERVED.has(token.value));
}

/** A name as Snowflake prints it: quoted only where it has to be. */
export function quoteName(name: string): string {
  return /^[A-Z_][A-Z0-9_$]*$/.test(name) && !RESERVED.has(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

export function qualified(path: string[]): string {
  return path.map(quoteName).join(".");
}

export function literal(cell: Cell): string {
  if (cell instanceof Date) return `'${cell.toISOString()}'::TIMESTAMP_LTZ`;
  if (typeof cell === "string") return `'${cell.replaceAll("\\", "\\\\").replaceAll("'", "''")}'`;
  if (typeof cell === "object" && cell !== null) return `PARSE_JSON(${literal(JSON.stringify(cell))})`;
  return typeof cell === "number" && cell < 0 ? ` ${cell}` : String(cell).toUpperCase();
}
