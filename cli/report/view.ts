// A report in the terms that every format shares. All its text is plain, and may be anyone's.
import { HEALTH } from "../../provider/model/compare";
import { describeProblem } from "../../provider/model/problems";
import type { PropertyChange } from "../../provider/model/steps";
import { oneLine } from "./words";
import type { Statement, Work } from "./work";

export type Tone = "plain" | "good" | "caution" | "danger";

/** Words, with the values in them marked. */
export type Phrase = (string | { value: string })[];

export interface Note {
  label: string;
  text: Phrase;
  tone: Tone;
}

export interface Entry {
  id: string;
  dependsOn: string[];
  sign: string;
  /** Our own words, such as `rebuild`. */
  verb: string;
  tone: Tone;
  kind: string;
  name: string;
  notes: Note[];
  statements: Statement[];
  isRefused: boolean;
}

export interface Section {
  heading?: string;
  entries: Entry[];
}

/** The first row is the header. */
export type Table = string[][];

export interface View {
  title: string;
  summary: string;
  /** What a reviewer must not miss, next to the summary. */
  alerts: Note[];
  sections: Section[];
  table?: Table;
  footnotes: Note[];
  drawsGraph: boolean;
}

const LONGEST_VALUE = 120;

export function note(label: string, text: string | Phrase, tone: Tone = "plain"): Note {
  return { label, text: typeof text === "string" ? [text] : text, tone };
}

function inWords(value: unknown): string {
  if (Array.isArray(value)) return `(${value.map(inWords).join(", ")})`;
  if (value === undefined || value === null) return "unset";
  if (typeof value !== "object") return oneLine(String(value)) || JSON.stringify(value);
  const parts = Object.entries(value).filter(([, part]) => part !== undefined);
  return parts
    .map(([key, part]) => (["name", "type"].includes(key) ? inWords(part) : `${key}=${inWords(part)}`))
    .join(" ");
}

/** Two long values are cut to where they start to differ. */
export function shownValues({ from, to }: PropertyChange): [from: string, to: string] {
  const [before, after] = [inWords(from), inWords(to)];
  if (Math.max(before.length, after.length) <= LONGEST_VALUE) return [before, after];
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const wordStart = before.lastIndexOf(" ", Math.max(0, same - 20)) + 1;
  const start = same - wordStart > LONGEST_VALUE / 2 ? same - 20 : wordStart;
  const cut = (text: string): string =>
    (start > 0 ? "…" : "") +
    text.slice(start, start + LONGEST_VALUE) +
    (text.length > start + LONGEST_VALUE ? "…" : "");
  return [cut(before), cut(after)];
}

export function notesOn(work: Work, describe: (change: PropertyChange) => Phrase): Note[] {
  return [
    ...work.properties.map((change) =>
      change.property === HEALTH
        ? note("fault", String(change.from))
        : note(change.property, describe(change)),
    ),
    ...work.reasons.map((reason) => note("rebuilt because", reason)),
    ...work.hazards.map(({ type, message }) =>
      note(`hazard ${type}`, message, type === "loses-data" ? "danger" : "caution"),
    ),
    ...work.warnings.map((warning) => note("warning", warning, "caution")),
    ...work.refusals.map((refusal) => note("REFUSED", describeProblem(refusal), "danger")),
  ];
}
