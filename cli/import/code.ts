// Values as TypeScript source. Whatever a name, comment or query holds, it stays text.
import { escapeInvisible } from "../../provider/sql/invisible";

const WIDTH = 100;

/** Source text, as opposed to a string value. */
export class Code {
  constructor(readonly source: string) {}
}

export function oneLine(text: string): string {
  return escapeInvisible(text).replaceAll("\n", "\\n").replaceAll("\r", "\\r").replaceAll("\t", "\\t");
}

export function stringLiteral(text: string): string {
  const quote = text.includes('"') && !text.includes("'") ? "'" : '"';
  return quote + oneLine(text.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`)) + quote;
}

/** For between the backticks. Line feeds and tabs stay, so that a query keeps its layout. */
export function templateText(text: string): string {
  return escapeInvisible(text.replace(/[\\`]|\$(?=\{)/g, "\\$&")).replaceAll("\r", "\\r");
}

function members(value: object): { open: string; close: string; items: [string, unknown][] } {
  if (Array.isArray(value)) return { open: "[", close: "]", items: value.map((item) => ["", item]) };
  const given = Object.entries(value).filter(([, item]) => item !== undefined);
  return { open: "{", close: "}", items: given.map(([key, item]) => [key, item]) };
}

function member(key: string, item: unknown, print: (item: unknown, label: string) => string): string {
  if (item instanceof Code && item.source === key) return key;
  const label = key && `${key}: `;
  return label + print(item, label);
}

function flat(value: unknown): string {
  if (value instanceof Code) return value.source;
  if (typeof value === "string") return stringLiteral(value);
  if (value === null || typeof value !== "object") return String(value);
  const { open, close, items } = members(value);
  const padding = open === "{" && items.length > 0 ? " " : "";
  return open + padding + items.map(([key, item]) => member(key, item, flat)).join(", ") + padding + close;
}

/** On one line if that fits after the `used` columns. */
export function printValue(value: unknown, used: number, indent = ""): string {
  const line = flat(value);
  const fits = used + line.length + ");".length <= WIDTH && !line.includes("\n");
  if (fits || value === null || typeof value !== "object" || value instanceof Code) return line;
  const { open, close, items } = members(value);
  const inner = `${indent}  `;
  const print = (item: unknown, label: string): string =>
    printValue(item, inner.length + label.length, inner);
  return [open, ...items.map(([key, item]) => `${inner}${member(key, item, print)},`), indent + close].join(
    "\n",
  );
}
