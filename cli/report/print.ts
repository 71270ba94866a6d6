import { escapeInvisible } from "../../provider/sql/invisible";
import { asMarkdown } from "./markdown";
import { asSql } from "./sql";
import { asText } from "./text";
import type { View } from "./view";

const USUAL_WIDTH = 80;
const WIDEST = 120;

export type Format = "text" | "markdown" | "json" | "sql";

export function asJson(value: object): string {
  return `${escapeInvisible(JSON.stringify(value, undefined, 2))}\n`;
}

export function print(format: Format, report: object, view: View): void {
  const { stdout, env } = process;
  const width = Math.min(stdout.columns || USUAL_WIDTH, WIDEST);
  const color = !env.NO_COLOR && stdout.isTTY && stdout.hasColors();
  const formats: Record<Format, () => string> = {
    text: () => asText(view, { width, color: Boolean(color) }),
    markdown: () => asMarkdown(view),
    json: () => asJson(report),
    sql: () => asSql(view),
  };
  stdout.write(formats[format]());
}
