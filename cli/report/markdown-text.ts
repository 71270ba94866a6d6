// Escapes are not enough on GitHub, which finds mentions, links and emoji in the rendered text. It leaves code alone.
import { oneLine } from "./words";

const PLAIN_WORD = /^(?:\(?[\p{L}\p{N}]+(?:(?:['’,-]|\.(?=\d))[\p{L}\p{N}]+)*\)?|[-+]\d[\d,.]*|[→/…])$/u;

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(shortest, longest + 1));
}

export function code(text: string): string {
  const line = oneLine(text);
  const [fence, pad] = [fenceFor(line, 1), line.includes("`") || !line ? " " : ""];
  return fence + pad + line + pad + fence;
}

export function codeBlock(language: string, text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Plain words stay as they are, and any other becomes code. */
export function prose(text: string): string {
  return oneLine(text).replace(/(?<= |^)`([^`]+)`(?=[.,;:]?(?: |$))|[^ ]+/g, (match, quoted?: string) => {
    if (quoted) return code(quoted);
    const stop = match.length > 1 && /[.,;:]$/.test(match) ? match.slice(-1) : "";
    const word = match.slice(0, match.length - stop.length);
    return (PLAIN_WORD.test(word) ? word : code(word)) + stop;
  });
}

/** A bar ends a cell even inside code, and Markdown dialects differ on how to escape it there. */
export function cell(text: string): string {
  if (!text.includes("|")) return prose(text);
  return `<code>${oneLine(text).replace(/[^\p{L}\p{N} ]/gu, (sign) => `&#${sign.codePointAt(0)};`)}</code>`;
}
