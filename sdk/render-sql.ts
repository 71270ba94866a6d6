// Fills the holes of a template so that no value can leave the place where it was put.
import { canonicalName } from "../provider/sql/identifiers";
import { literal } from "../provider/sql/literals";
import { excerpt, TextError } from "../provider/sql/text-error";
import { openAtEnd } from "../provider/sql/tokens";
import type { Sql } from "./sql";

/** A name or a nested template: SQL already, where plain text is not. */
export class Rendered {
  constructor(readonly sql: string) {}
}

function isLineComment(opener: string | undefined): boolean {
  return opener === "--" || opener === "//";
}

function asSql(value: unknown, treatsTextAs: Sql["treatsTextAs"]): string {
  // A comment at its end would swallow the rest of the line that it is put into.
  if (value instanceof Rendered)
    return isLineComment(openAtEnd(value.sql)?.opener) ? `${value.sql}\n` : value.sql;
  if (Array.isArray(value)) return value.map((item) => asSql(item, treatsTextAs)).join(", ");
  if (typeof value === "string")
    return treatsTextAs === "sql" ? value : treatsTextAs === "name" ? canonicalName(value) : literal(value);
  // In brackets, so that a minus before it does not start a comment.
  if (typeof value === "number" && Number.isFinite(value)) return value < 0 ? `(${value})` : String(value);
  if (value === null || typeof value === "boolean") return String(value).toUpperCase();
  if (value instanceof Date && value.toJSON()) return `${literal(value.toISOString())}::TIMESTAMP_TZ`;
  throw new TextError(
    `sf.sql cannot take ${typeof value === "object" && !(value instanceof Date) ? "an object" : String(value)}. Give a resource, text, a number or a list.`,
  );
}

/** Inside quotes or a comment, text needs no quotes of its own. */
function asText(value: unknown): string {
  if (Array.isArray(value)) return value.map(asText).join(", ");
  if (value instanceof Rendered) return value.sql;
  return typeof value === "number" && Number.isFinite(value) ? String(value) : asSql(value, "sql");
}

/** Two quotes in a row would join two literals, or two names, into one. */
function apart(left: string, right: string): string {
  return /['"]/.test(left.slice(-1)) && left.at(-1) === right[0] ? " " : "";
}

function fill(value: unknown, before: string, after: string, treatsTextAs: Sql["treatsTextAs"]): string {
  const open = openAtEnd(before);
  if (!open) {
    const sql = asSql(value, treatsTextAs);
    return apart(before, sql) + sql + apart(sql || before, after);
  }
  const { opener, inside } = open;
  // Between $$ stands more SQL, with quotes and comments of its own.
  const text = opener === "$$" ? fill(value, inside, after, treatsTextAs) : asText(value);
  if (opener === '"') return text.replaceAll('"', '""');
  // After a backslash, the first quote of a pair would be taken as escaped, and the second would close.
  if (opener === "'" && !inside.replaceAll("\\\\", "").endsWith("\\")) return literal(text).slice(1, -1);
  if (opener === "'")
    throw new TextError("A value of sf.sql stands right after a backslash. Double the backslash.");
  const ends = isLineComment(opener)
    ? /[\r\n]/.test(text)
    : (inside.slice(-1) + text + after.slice(0, 1)).includes(opener === "$$" ? "$$" : "*/");
  if (ends)
    throw new TextError(`${excerpt(text)} would end the ${opener} that it stands in. Move it out of there.`);
  return text;
}

export function renderSql({ strings, treatsTextAs }: Sql, values: readonly unknown[]): string {
  return values.reduce<string>((before, value, index) => {
    const after = strings[index + 1] ?? "";
    return before + fill(value, before, after, treatsTextAs) + after;
  }, strings[0] ?? "");
}
