// Characters that a reader cannot see, and that can hide text or put it in another order.

const INVISIBLE = /[^\P{Cc}\t\n\r]|[\p{Default_Ignorable_Code_Point}\p{Cs}\p{Zl}\p{Zp}\uFFF9-\uFFFB]/u;

/** A letter of a script whose spelling or shaping can need them, with its marks. */
const SHAPED_LETTER = String.raw`[\p{L}--[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Common}\p{DI}]][\p{M}--\p{DI}]{0,4}`;
/** Where such a character is part of ordinary text, and shows in how that is drawn. */
const ORDINARY = [
  String.raw`\p{RGI_Emoji_Tag_Sequence}`,
  String.raw`[#*0-9]\uFE0F\u20E3`,
  String.raw`(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]`,
  String.raw`(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=\p{Extended_Pictographic})`,
  String.raw`(?<=${SHAPED_LETTER})[\u200C\u200D\u180E\p{Variation_Selector}]`,
  // Scripts without spaces mark where a word ends.
  String.raw`(?<=[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])\u200B`,
];
const ORDINARY_OR_INVISIBLE = new RegExp(`(${ORDINARY.join("|")})|${INVISIBLE.source}`, "gv");

/** As JSON, JavaScript and Snowflake's string literals all read it. */
function unicodeEscape(character: string): string {
  return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Writes each as `\u202e`. Tabs and line ends stay. */
export function escapeInvisible(text: string): string {
  if (!INVISIBLE.test(text)) return text;
  return text.replace(ORDINARY_OR_INVISIBLE, (found, ordinary?: string) => ordinary ?? unicodeEscape(found));
}
