// The parts of a statement that can hold any text: string literals and comments.
import { literal, literalValue } from "./literals";
import { unlessUnreadable } from "./text-error";
import { tokenize } from "./tokens";

/** `replace` gets each literal's value and each run of comments, and returns undefined to keep it. */
export function replaceFreeText(sql: string, replace: (text: string) => string | undefined): string {
  const tokens = unlessUnreadable(() => tokenize(sql));
  if (!tokens) return replace(sql) ?? sql;
  const between = (gap: string): string => {
    const text = gap.trim() ? replace(gap.trim()) : undefined;
    return text === undefined ? gap : ` /* ${text} */ `;
  };
  let [result, end] = ["", 0];
  for (const { type, text, start } of tokens) {
    const value = type === "string" ? replace(literalValue(text)) : undefined;
    result += between(sql.slice(end, start)) + (value === undefined ? text : literal(value));
    end = start + text.length;
  }
  return result + between(sql.slice(end));
}

export function freeTextIn(sql: string): string[] {
  const texts: string[] = [];
  replaceFreeText(sql, (text) => void (text && texts.push(text)));
  return texts;
}
