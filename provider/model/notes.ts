// What a change must still do is kept at the end of the object's comment, where it outlives the process.
import { z } from "zod";
import type { Cell } from "./world";
import { canonicalName } from "../sql/identifiers";
import { parseSearchTarget } from "../sql/search-targets";
import { parsedText } from "./values";

export const NOTE_START = "[snowplan:unfinished ";

const name = parsedText(canonicalName);
const keywords = z.string().regex(/^[A-Z][A-Z ]*$/);

// Data, never SQL: whoever can edit a comment must not get statements run by the deploying role.
const noteSchema = z.strictObject({
  resume: z.boolean().optional(),
  autoResume: z.boolean().optional(),
  suspend: z.boolean().optional(),
  grants: z
    .array(z.strictObject({ privilege: keywords, to: keywords, grantee: name, option: z.boolean() }))
    .optional(),
  warehouses: z.array(name).optional(),
  search: z.union([z.literal(true), z.array(parsedText(parseSearchTarget))]).optional(),
  views: z.array(name).optional(),

  referrers: z
    .array(z.strictObject({ table: name, name, columns: z.array(name), referencedColumns: z.array(name) }))
    .optional(),
});

export type Note = z.infer<typeof noteSchema>;
export type HeldGrant = NonNullable<Note["grants"]>[number];

export function withNote(comment: string | null | undefined, note: Note): string {
  return `${comment ?? ""}${NOTE_START}${JSON.stringify(note)}]`;
}

export function splitNote(cell: Cell | undefined): { comment: string; note?: Note } {
  const text = String(cell ?? "");
  const start = text.indexOf(NOTE_START);
  if (start < 0) return { comment: text };
  try {
    const note = noteSchema.parse(JSON.parse(text.slice(start + NOTE_START.length, -1)));
    return { comment: text.slice(0, start), note };
  } catch {
    // Someone's own words that only look like a note.
    return { comment: text };
  }
}
