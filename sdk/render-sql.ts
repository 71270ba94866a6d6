// Fills the holes of a template so that no value can leave the place where it was put.
import { canonicalName } from "../provider/sql/identifiers";
import { literal } from "../provider/sql/literals";
import { excerpt, TextError } from "../provider/sql/text-error";
import type { Sql } from "./sql";

/** A name or a nested template: SQL already, where plain text is not. */
export class Rendered {
  constructor(readonly sql: string) {}
}

const CLOSERS: Record<string, RegExp> = {
  "'": /\\[^]|(')/g,
  '"': /(")/g,
  $$: /(\$\$)/g,
  "/*": /(\*\/)/g,
  "--": /([\r\n])/g,
  "//": /([\r\n])/g,
};

/** The quote or comment that is open at the end of `text`, given the one open at its start. */
function openAfter(text: string, open: string | undefined): string | undefined {
  for (let position = 0; ;) {
    const pattern = (open && CLOSERS[open]) || /('|"|\$\$|\/\*|--|\/\/)/g;
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (!match) return open;
    position = pattern.lastIndex;
    if (match[1]) open = open ? undefined : match[1];
  }
}

function asSql(value: unknown, treatsTextAs: Sql["treatsTextAs"]): string {
  if (value instanceof Rendered) return value.sql;
  if (Array.isArray(value)) return value.map((item) => asSql(item, treatsTextAs)).join(", ");
  if (typeof value === "string")
    return treatsTextAs === "sql" ? value : treatsTextAs === "name" ? canonicalName(value) : literal(value);
  // In brackets, so that a minus before it does not start a comment.
  if (typeof value === "number" && Number.isFinite(value)) return value < 0 ? `(${value})` : String(value);
  if (value === null || typeof value === "boolean") return String(value).toUpperCase();
  if (value instanceof Date) return `${literal(value.toISOString())}::TIMESTAMP_TZ`;
  throw new TextError(
    `sf.sql cannot take ${typeof value === "object" ? "an object" : String(value)}. Give a resource, text, a number or a list.`,
  );
}

function fill(value: unknown, open: string | undefined, treatsTextAs: Sql["treatsTextAs"]): string {
  if (open === undefined) return asSql(value, treatsTextAs);
  const text = asSql(value, open === "$$" ? treatsTextAs : "sql");
  if (open === "'") return literal(text).slice(1, -1);
  if (open === '"') return text.replaceAll('"', '""');
  if (
    openAfter(`${text}${open === "/*" ? "/" : ""}`, open) === open &&
    !(open === "$$" && text.includes("$$"))
  )
    return text;
  throw new TextError(`${excerpt(text)} would end the ${open} that it stands in. Move it out of there.`);
}

export function renderSql({ strings, treatsTextAs }: Sql, values: readonly unknown[]): string {
  let open: string | undefined;
  const pieces = strings.map((text, index) => {
    open = openAfter(text, open);
    return index < values.length ? text + fill(values[index], open, treatsTextAs) : text;
  });
  return pieces.join("");
}
