const ESCAPES: Record<string, string> = { "'": "''", "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const UNESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", "0": "\0" };

/** Control characters are escaped too, so that a literal is one line and cannot steer a terminal. */
export function literal(text: string): string {
  const escaped = text.replace(
    /['\\\p{Cc}]/gu,
    (character) => ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `'${escaped}'`;
}

export function literalValue(source: string): string {
  if (source.startsWith("$$")) return source.slice(2, -2);
  return source.slice(1, -1).replace(/''|\\(?:[0-7]{3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[^])/g, (escape) => {
    const body = escape.slice(1);
    if (body.length === 1) return UNESCAPES[body] ?? body;
    return String.fromCharCode(/^\d/.test(body) ? parseInt(body, 8) : parseInt(body.slice(1), 16));
  });
}

/** Joins the clauses that are present. */
export function clauses(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

export function inBrackets(items: readonly string[]): string {
  return `(${items.join(", ")})`;
}
