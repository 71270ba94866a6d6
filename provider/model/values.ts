// The types that properties have. `tsType` is how the SDK's generated types spell one.
import { z } from "zod";
import type { Namespace } from "./ids";
import type { Value } from "./kind";
import type { Cell } from "./world";
import { canonicalName, joinName, quoteName, splitName, storedName } from "../sql/identifiers";
import { literal } from "../sql/literals";
import { excerpt, TextError, unlessUnreadable } from "../sql/text-error";

const MAX_LIST_LENGTH = 10_000;

export function catchingTextErrors<Input, T>(
  base: z.ZodType<Input>,
  parse: (input: Input) => T,
): z.ZodType<T> {
  return base.transform((input, context) => {
    try {
      return parse(input);
    } catch (error) {
      if (!(error instanceof TextError)) throw error;
      context.addIssue({ code: "custom", message: error.message });
      return z.NEVER;
    }
  });
}

export function parsedText<T>(parse: (text: string) => T, tsType = "string"): z.ZodType<T> {
  return catchingTextErrors(z.string({ error: `Expected ${tsType}.` }), parse).meta({ tsType });
}

/** Also takes numbers and booleans, and their text, which is how stack config gives them. */
export function parsedScalar<T>(parse: (text: string) => T, tsType: string): z.ZodType<T> {
  const scalar = z.union([z.string(), z.number(), z.boolean()], { error: `Expected ${tsType}.` });
  return catchingTextErrors(scalar, (input) => parse(String(input).trim())).meta({ tsType });
}

/** One item may be given without the list around it. */
export function listOf<T>(item: z.ZodType<T>, least = 0): z.ZodType<T[]> {
  const bounded = z
    .array(z.unknown())
    .min(least, `Give at least ${least}.`)
    .max(MAX_LIST_LENGTH, `Give at most ${MAX_LIST_LENGTH}.`);
  return z
    .preprocess((input) => (Array.isArray(input) ? input : [input]), bounded.pipe(z.array(item)))
    .meta({ itemSchema: item });
}

/** SHOW has three ways to say "unset". */
export function cellText(cell: Cell | undefined): string | null {
  return cell === null || cell === undefined || cell === "" || cell === "null" ? null : String(cell);
}

export function isYes(cell: Cell | undefined): boolean {
  return /^(y|true|on)$/i.test(String(cell));
}

export function readWith<T>(parse: (text: string) => T): (cell: Cell) => T | null | undefined {
  return (cell) => {
    const text = cellText(cell);
    return text === null ? null : unlessUnreadable(() => parse(text));
  };
}

export const readNumber = readWith((text) => (Number.isFinite(Number(text)) ? Number(text) : undefined));

export function sameSet(left: readonly string[], right: readonly string[]): boolean {
  const others = new Set(right);
  return new Set(left).size === others.size && left.every((item) => others.has(item));
}

export const plainText: Value<string> = {
  schema: parsedText((text) => text),
  render: literal,
  read: cellText,
};

export const flag: Value<boolean> = {
  schema: parsedScalar((text) => {
    if (!/^(true|false)$/i.test(text)) throw new TextError(`${excerpt(text)} is neither true nor false.`);
    return text.toLowerCase() === "true";
  }, "boolean"),
  render: (value) => (value ? "TRUE" : "FALSE"),
  read: (cell) => (cellText(cell) === null ? null : isYes(cell)),
};

export function integer(least: number, most: number): Value<number> {
  return {
    schema: parsedScalar((text) => {
      const value = /^-?\d+$/.test(text) ? Number(text) : NaN;
      if (value >= least && value <= most) return value;
      throw new TextError(`${excerpt(text)} is out of range. Use a whole number from ${least} to ${most}.`);
    }, "number"),
    render: String,
    read: readNumber,
  };
}

/** Letter case, spaces, `-` and `_` do not count. `aliases` are keyed without them. */
export function choice<const T extends string>(
  options: readonly T[],
  aliases: Record<string, T> = {},
): Value<T> {
  const simplify = (text: string): string => text.toUpperCase().replace(/[\s_-]/g, "");
  const bySpelling = new Map([
    ...Object.entries(aliases),
    ...options.map((option) => [simplify(option), option] as const),
  ]);
  const parse = (text: string): T => {
    const option = bySpelling.get(simplify(text));
    if (option) return option;
    throw new TextError(`${excerpt(text)} is not known. Use one of ${options.join(", ")}.`);
  };
  return {
    schema: parsedScalar(parse, `${options.map((option) => `"${option}"`).join(" | ")} | (string & {})`),
    render: (value) => (/^[A-Z]\w*$/.test(value) ? value : literal(value)),
    // A value that is new to us is still drift.
    read: readWith((text) => bySpelling.get(simplify(text)) ?? (text as T)),
  };
}

/** The name of a column or of the object itself. */
export const identifier: Value<string> = {
  schema: parsedText((text) => {
    if (splitName(text).length === 1) return canonicalName(text);
    throw new TextError(
      `${excerpt(text)} has more than one part. Give the last part only, or put it in double quotes.`,
    );
  }),
  mapNames: (name, map) => map("identifier", name),
};

export const identifiers: Value<string[]> = {
  schema: listOf(identifier.schema, 1),
  mapNames: (names, map) => names.map((name) => map("identifier", name)),
};

const NAME_FORMS = ["", "NAME", "DATABASE.SCHEMA", "DATABASE.SCHEMA.NAME"];

/** A resource of one of the SDK's `classes`, or a name of so many parts. */
export function reference(
  namespace: Namespace,
  parts: 1 | 2 | 3 | "relative",
  classes: string[],
): Value<string> {
  const schema = parsedText(
    (text) => {
      const given = splitName(text);
      if (parts === "relative" ? given.length <= 3 : given.length === parts) return joinName(given);
      throw new TextError(
        `${excerpt(text)} is not of the form ${NAME_FORMS[parts === "relative" ? 3 : parts]}.`,
      );
    },
    [...classes, "string"].join(" | "),
  );
  return {
    schema,
    relative: parts === "relative",
    render: (name) => name,
    read: readWith(parts === 1 ? quoteName : canonicalName),
    // Whether a listing quotes a mixed-case name is not documented.
    equal: (live, declared) => parts === 1 && storedName(live) === declared,
    mapNames: (name, map) => map(namespace, name),
  };
}

/** References whose order does not count. */
export function referenceSet(item: Value<string>): Value<string[]> {
  return {
    schema: listOf(item.schema),
    relative: item.relative,
    equal: sameSet,
    mapNames: (names, map) => [...new Set(names.map((name) => item.mapNames?.(name, map) ?? name))],
  };
}

export const standardWarehouse = reference("warehouse", 1, ["Warehouse"]);
