// The statements byte for byte, with all else as comments.
import { printable, terminated } from "../../provider/plan/describe";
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

function entryLines(entry: Entry): string[] {
  const statements = entry.statements.flatMap(inSession);
  const disabled = (sql: string): string => printable(sql).replace(/^/gm, "-- ");
  return [
    ...[entryHeading(entry), ...entry.notes.map(noteText)].flatMap(comment),
    ...(entry.isRefused ? statements.map(disabled) : statements),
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
