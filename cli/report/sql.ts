// The statements as they run, with all else as comments.
import { printable, terminated } from "../../provider/plan/describe";
import { escapeInvisible } from "../../provider/sql/invisible";
import { unlessUnreadable } from "../../provider/sql/text-error";
import { tokenize } from "../../provider/sql/tokens";
import { entryHeading, noteText, tableLines } from "./text";
import type { Entry, View } from "./view";
import { wrap } from "./words";
import type { Statement } from "./work";

const WIDTH = 77;

function comment(text: string): string[] {
  return wrap(text, WIDTH, "  ").map((line) => `-- ${line}`);
}

function inSession({ sql, warehouse, schema }: Statement): string[] {
  return [
    ...(warehouse ? [`USE WAREHOUSE ${warehouse};`] : []),
    ...(schema ? [`USE SCHEMA ${schema};`] : []),
    terminated(sql),
  ];
}

function disabled(sql: string): string {
  return printable(sql).replace(/^/gm, "-- ");
}

/** Between single quotes, Snowflake reads an escape as its character. */
function withEscapedLiterals(sql: string): string {
  const literals = unlessUnreadable(() => tokenize(sql))?.filter(({ text }) => text.startsWith("'")) ?? [];
  let end = 0;
  const pieces = literals.map(({ start, text }) => {
    // A backslash before a character that has no escape is ignored, and would swallow the one that we add.
    const bare = text.replace(/\\([^])/gu, (pair, next: string) =>
      escapeInvisible(next) === next ? pair : next,
    );
    const before = sql.slice(end, start);
    end = start + text.length;
    return before + escapeInvisible(bare);
  });
  return pieces.join("") + sql.slice(end);
}

/** A quoted name has no escapes, so a statement with an invisible character in one comes after a legible copy. */
function runnable(statement: string): string[] {
  const isLegible = (sql: string): boolean => escapeInvisible(sql) === sql;
  const sql = isLegible(statement) ? statement : withEscapedLiterals(statement);
  if (isLegible(sql)) return [sql];
  return [
    "-- warning: the next statement holds invisible characters. With escapes it is:",
    disabled(sql),
    sql,
  ];
}

function entryLines(entry: Entry): string[] {
  const statements = entry.statements.flatMap(inSession);
  return [
    ...[entryHeading(entry), ...entry.notes.map(noteText)].flatMap(comment),
    ...(entry.isRefused ? statements.map(disabled) : statements.flatMap(runnable)),
  ];
}

export function asSql({ title, summary, alerts, sections, table, footnotes }: View): string {
  const blocks = [
    [title, summary, ...alerts.map(noteText)].flatMap(comment),
    ...sections.flatMap(({ heading, entries }) => [
      heading ? comment(heading) : [],
      ...entries.map(entryLines),
    ]),
    [
      ...tableLines(table ?? [], WIDTH).map((line) => `-- ${line}`),
      ...footnotes.map(noteText).flatMap(comment),
    ],
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}
