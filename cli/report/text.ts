import { createColors } from "picocolors";
import type { Entry, Note, Table, Tone, View } from "./view";
import { foldSql, oneLine, wrap } from "./words";

const INDENT = "    ";

export interface TextStyle {
  width: number;
  color: boolean;
}

export function noteText({ label, text }: Note): string {
  return `${label}: ${text.map((part) => (typeof part === "string" ? part : part.value)).join(" ")}`;
}

export function entryHeading({ verb, kind, name }: Entry): string {
  return `${verb} ${kind} ${name}`;
}

/** Where the columns are too wide, the first cell gets a line of its own. */
export function tableLines(table: Table, width: number): string[] {
  const rows = table.map((row) => row.map(oneLine));
  const [first = 0, ...widths] = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const lead = Math.max(0, Math.min(first, width - widths.reduce((sum, it) => sum + it + 2, 0)));
  return rows.flatMap(([name = "", ...cells]) => {
    const rest = cells.map((cell, column) => cell.padStart((widths[column] ?? 0) + 2)).join("");
    return name.length > lead ? [name, " ".repeat(lead) + rest] : [name.padEnd(lead) + rest];
  });
}

export function asText(view: View, { width, color }: TextStyle): string {
  const { bold, cyan, green, red, yellow } = createColors(color);
  const paints: Record<Tone, (text: string) => string> = {
    plain: String,
    good: green,
    caution: yellow,
    danger: red,
  };
  const noteLines = (note: Note, indent = ""): string[] =>
    wrap(noteText(note), width - indent.length, "  ").map((line) => indent + paints[note.tone](line));
  const entryLines = (entry: Entry): string[] => [
    ...wrap(`${entry.sign} ${entryHeading(entry)}`, width, "  ").map((line) =>
      bold(paints[entry.tone](line)),
    ),
    ...entry.notes.flatMap((note) => noteLines(note, INDENT)),
    ...entry.statements
      .flatMap(({ sql }) => foldSql(sql, width - INDENT.length))
      .map((line) => INDENT + cyan(line)),
  ];
  const blocks = [
    wrap(view.title, width).map((line) => bold(line)),
    ...view.sections.flatMap(({ heading, entries }) => [
      heading ? wrap(heading, width).map((line) => bold(line)) : [],
      ...entries.map(entryLines),
    ]),
    view.table ? tableLines(view.table, width) : [],
    view.footnotes.flatMap((note) => noteLines(note)),
    [
      ...wrap(view.summary, width).map((line) => bold(line)),
      ...view.alerts.flatMap((note) => noteLines(note)),
    ],
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}
