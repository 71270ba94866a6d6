import { printable, terminated } from "../../provider/plan/describe";
import { unlessUnreadable } from "../../provider/sql/text-error";
import { type Token, tokenize } from "../../provider/sql/tokens";

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** How often each item occurs, in the order of first occurrence. */
export function tally<T>(items: readonly T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

function fill(pieces: readonly string[], width: number, hanging: string): string[] {
  const lines: string[] = [];
  let column = 0;
  for (const piece of pieces) {
    const [first = "", ...rest] = piece.split("\n");
    const fits = lines.length > 0 && column + 1 + first.length <= width;
    const lead = fits ? `${lines.pop()} ` : lines.length > 0 ? hanging : "";
    lines.push(lead + first, ...rest);
    column = lines.at(-1)?.length ?? 0;
  }
  return lines;
}

/** Lines after the first start with `hanging`. A word is never split. */
export function wrap(text: string, width: number, hanging = ""): string[] {
  return fill(oneLine(text).split(" "), width, hanging);
}

/** Splits at the single spaces between tokens, but keeps together `KEY = value` and each item of a list. */
function piecesOf(sql: string, tokens: readonly Token[], width: number): string[] {
  const pieces: string[] = [];
  let start = 0;
  for (const [index, token] of tokens.entries()) {
    const before = tokens[index - 1];
    if (!before || sql.slice(before.start + before.text.length, token.start) !== " ") continue;
    const isInItem = token.depth > 0 && before.key !== "," && token.start - start < width / 3;
    if (isInItem || token.key === "=" || before.key === "=") continue;
    pieces.push(sql.slice(start, token.start - 1));
    start = token.start;
  }
  return [...pieces, sql.slice(start)];
}

/** Breaks long lines only at a space between two tokens, which leaves the meaning as it is. */
export function foldSql(statement: string, width: number): string[] {
  const sql = printable(terminated(statement));
  const lines = sql.split("\n");
  if (lines.every((line) => line.length <= width)) return lines;
  const tokens = unlessUnreadable(() => tokenize(sql));
  if (!tokens) return lines;
  const pieces = piecesOf(sql, tokens, width);
  const query = pieces.indexOf("AS");
  const parts = query > 0 ? [pieces.slice(0, query), pieces.slice(query)] : [pieces];
  return parts.flatMap((part) => fill(part, width, "  "));
}
