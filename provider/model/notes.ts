// What a change must still do is kept at the end of the object's comment, where it outlives the process.
import { z } from "zod";
import { TABLES, VIEWS } from "./listings";
import type { Cell, World } from "./world";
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

/** What an interrupted run has noted may have been renamed since. */
export function followRenames(note: Note, { renamed }: World): Note {
  return {
    ...note,
    grants: note.grants?.map((it) =>
      it.to === "ROLE" ? { ...it, grantee: renamed("role", it.grantee) } : it,
    ),
    warehouses: note.warehouses?.map((warehouse) => renamed("warehouse", warehouse)),
    views: note.views?.map((view) => renamed("relation", view)),
    referrers: note.referrers?.map((key) => ({ ...key, table: renamed("relation", key.table) })),
  };
}

/** What the rest of an interrupted rebuild gives back to a table or view. Its links count as there, since they come after it. */
export async function owedTo(relation: string, world: World): Promise<Note> {
  const row = (await world.account.find(TABLES, relation)) ?? (await world.account.find(VIEWS, relation));
  return followRenames(splitNote(row?.comment).note ?? {}, world);
}
