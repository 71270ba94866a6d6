// Properties that many kinds share.
import type { Change, Properties, Property } from "./kind";
import type { Step } from "./steps";
import { literal } from "../sql/literals";
import { TextError } from "../sql/text-error";
import { NOTE_START, splitNote } from "./notes";
import { flag, identifier, parsedScalar, parsedText, reference } from "./values";

export const adopt = {
  ...flag,
  doc: "Take over the object if it already exists, instead of failing.",
  change: "creation",
} satisfies Property<boolean>;

export const allowDataLoss = {
  ...flag,
  doc: "Permit changes that lose what cannot be recomputed. Deploy it before the run that deletes the resource.",
  change: "setting",
} satisfies Property<boolean>;

export const comment = {
  schema: parsedText((text) => {
    if (!text.includes(NOTE_START)) return text;
    throw new TextError(`"${NOTE_START}" marks an interrupted change. Take it out of the comment.`);
  }),
  render: literal,
  read: (cell) => splitNote(cell).comment || null,
  doc: "A comment on the object.",
  keyword: "COMMENT",
  column: "comment",
  fresh: "",
} satisfies Property<string>;

export const name = {
  ...identifier,
  doc: "The object's name; by default the Pulumi name with `-` as `_`. Upper-cased unless in double quotes. A new value renames it.",
  required: true,
} satisfies Property<string>;

export const inSchema = {
  name,
  schema: { ...reference("schema", 2, ["Schema"]), doc: "The schema that holds it.", required: true },
} satisfies Properties;

export const transient = {
  ...flag,
  doc: "No Fail-safe, and at most one day of Time Travel.",
  fresh: false,
} satisfies Property<boolean>;

export const changeTracking = {
  ...flag,
  doc: "Record changes for streams. A dynamic table on top turns it on by itself.",
  keyword: "CHANGE_TRACKING",
  column: "change_tracking",
  fresh: false,
} satisfies Property<boolean>;

export const secure = {
  ...flag,
  doc: "Hide its definition from roles that do not own it.",
  column: "is_secure",
  fresh: false,
} satisfies Property<boolean>;

export function alterSecure(alter: string, { desired, changed }: Change<{ secure?: boolean }>): Step[] {
  return changed.has("secure") ? [{ sql: `${alter} ${desired.secure ? "SET" : "UNSET"} SECURE` }] : [];
}

export function trigger(doc: string): Property<string> {
  return { schema: parsedScalar((text) => text, "string | number"), doc, change: "trigger" };
}

export const rebuildOn = trigger("Any new value forces a rebuild.");
