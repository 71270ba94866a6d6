// A report as one pull-request comment. Where it cannot all fit, what is most dangerous gets the room.
import { cell, code, codeBlock, prose } from "./markdown-text";
import { asMermaid } from "./mermaid";
import type { Entry, Note, Table, View } from "./view";
import { count, foldSql } from "./words";

/** GitHub takes 65,536; the rest is left for a workflow's own marker. */
export const LONGEST_COMMENT = 65_000;
const SQL_WIDTH = 90;
const UNFOLDED_ENTRIES = 15;
const ROOM = { table: 5000, notes: 5000, text: 600, entryNotes: 2000, entrySql: 2500, ending: 400 };

function shortened(text: string, most = ROOM.text): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** As many whole lines as fit, and how many did not. */
function within(lines: readonly string[], room: number, rest: (number: string) => string): string {
  let used = 0;
  const kept = lines.filter((line) => (used += line.length + 1) <= room);
  const left = lines.length - kept.length;
  return [...kept, ...(left > 0 ? [rest(left.toLocaleString("en"))] : [])].join("\n");
}

function noteList(notes: readonly Note[], room: number): string {
  const lines = notes.map(({ label, text, tone }) => {
    const lead = prose(shortened(label));
    const parts = text.map((part) =>
      typeof part === "string" ? prose(shortened(part)) : code(shortened(part.value)),
    );
    return `- ${tone === "plain" ? lead : `**${lead}**`}: ${parts.join(" ")}`;
  });
  return within(lines, room, (left) => `- and ${left} more`);
}

function tableText([header = [], ...rows]: Table): string {
  const line = (cells: string[]): string => `| ${cells.map((text) => cell(shortened(text))).join(" | ")} |`;
  const rule = `| ${header.map((_, column) => (column > 0 ? "--:" : "---")).join(" | ")} |`;
  // The last row may be a total, so it is never the one left out.
  const body = within(rows.slice(0, -1).map(line), ROOM.table, (left) => `| and ${left} more |`);
  return [line(header), rule, body, ...rows.slice(-1).map(line)].filter(Boolean).join("\n");
}

function heading({ verb, kind, name }: Entry): string {
  return `**${verb}** ${prose(shortened(kind))} ${code(shortened(name))}`;
}

function entryText(entry: Entry, isTight: boolean): string {
  const lines = entry.statements.flatMap(({ sql }) => foldSql(sql, SQL_WIDTH));
  const sql = within(lines, isTight ? ROOM.entrySql : Infinity, (left) => `-- and ${left} more lines`);
  const gravest = entry.notes.toSorted(
    (left, right) => Number(right.tone === "danger") - Number(left.tone === "danger"),
  );
  const notes = isTight ? noteList(gravest, ROOM.entryNotes) : noteList(entry.notes, Infinity);
  return [heading(entry), notes, sql && codeBlock("sql", sql)].filter(Boolean).join("\n\n");
}

function gravity({ isRefused, notes, tone }: Entry): number {
  const has = (wanted: Note["tone"]): boolean => notes.some((note) => note.tone === wanted);
  return [isRefused, has("danger"), tone === "danger", has("caution"), tone !== "good"].reduce(
    (rank, holds) => rank * 2 + Number(holds),
    0,
  );
}

function chooseEntries(entries: readonly Entry[], room: number): Map<Entry, string> {
  const whole = new Map(entries.map((entry) => [entry, entryText(entry, false)]));
  if ([...whole.values()].reduce((sum, text) => sum + text.length + 2, 0) <= room) return whole;
  const chosen = new Map<Entry, string>();
  let left = room;
  for (const entry of entries.toSorted((first, second) => gravity(second) - gravity(first))) {
    const text = entryText(entry, true);
    if ((left -= text.length + 2) < 0) break;
    chosen.set(entry, text);
  }
  return chosen;
}

export function asMarkdown(view: View): string {
  const entries = view.sections.flatMap((section) => section.entries);
  const top = [
    `### ${prose(shortened(view.title))}`,
    `**${prose(view.summary)}**`,
    noteList(view.alerts, ROOM.notes),
    view.table ? tableText(view.table) : "",
    noteList(view.footnotes, ROOM.notes),
    view.drawsGraph && entries.length > 0 ? codeBlock("mermaid", asMermaid(entries)) : "",
  ].filter(Boolean);
  const headings = view.sections.map((section) => (section.heading ? `#### ${prose(section.heading)}` : ""));
  const chosen = chooseEntries(
    entries,
    LONGEST_COMMENT - ROOM.ending - [...top, ...headings].join("\n\n").length,
  );
  const body = view.sections.flatMap((section, index) => {
    const texts = section.entries.flatMap((entry) => chosen.get(entry) ?? []);
    return texts.length > 0 ? [headings[index], ...texts] : [];
  });
  const omitted = entries.length - chosen.size;
  const cut = `**${count(omitted, "more object")} did not fit.** Those below are the riskiest; \`--format text\` shows all.`;
  const details = `<details><summary>Details and SQL for ${count(chosen.size, "object")}</summary>`;
  const shown = chosen.size > UNFOLDED_ENTRIES ? [details, ...body, "</details>"] : body;
  return `${[...top, omitted > 0 ? cut : "", ...shown].filter(Boolean).join("\n\n")}\n`;
}
