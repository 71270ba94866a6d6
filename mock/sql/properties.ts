import { authorize, type Use } from "../access/requirements";
import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Path, Props, Value } from "../catalog/types";
import { invalidProperty, invalidValue, invented } from "../errors";
import { list } from "../result";
import { literal } from "./lexer";
import { parsePath, type Parser } from "./parser";

/** The right-hand side of `NAME = value`, before anything is known about NAME. */
export interface Raw {
  /** `other` is a stage, or settings of its own in parentheses. */
  type: "name" | "string" | "number" | "list" | "null" | "other";
  text: string;
  path?: Path;
  items?: Raw[];
}

export type Assignments = Map<string, Raw>;
export interface Reader {
  (raw: Raw, property: string, ctx: Context): Value;
  /** Values that it takes, as SQL, from which `attributesOf` picks. */
  examples?: string[];
}
/** By property. One under `*` reads those that have none. */
export type Readers = Record<string, Reader>;
export type Clauses = Record<string, () => unknown>;

const OLDER_NAMES: Record<string, string> = { LAG: "TARGET_LAG" };

function parseRaw(p: Parser): Raw {
  const { type } = p.peek();
  if (type === "string") return { type, text: p.string() };
  if (type === "number" || p.sees("-")) return { type: "number", text: String(p.number()) };
  if (p.accept("ALL")) return { type: "other", text: "ALL" };
  if (p.accept("NULL")) return { type: "null", text: "null" };
  if (p.accept("( )")) return { type: "list", text: "()", items: [] };
  if (type === "stage") return { type: "other", text: p.next().value };
  if (p.sees("(") && p.word(2) === "=") return { type: "other", text: `(${p.group()})` };
  if (p.sees("(")) return { type: "list", text: "(...)", items: p.listOf(() => parseRaw(p)) };
  const path = p.path();
  return { type: "name", text: path.join("."), path };
}

/** Reads assignments and the given clauses, in any order, for as long as one follows. */
export function parseOptions(p: Parser, clauses: Clauses = {}): Assignments {
  const assignments: Assignments = new Map();
  const seesAssignment = (ahead: number): boolean =>
    p.peek(ahead).type === "word" && p.word(ahead + 1) === "=";
  for (;;) {
    const clause = p.acceptAny(clauses);
    if (clause !== undefined) clauses[clause]!();
    else if (seesAssignment(0)) {
      const written = p.next().value;
      const name = OLDER_NAMES[written] ?? written;
      p.expect("=");
      if (assignments.has(name)) throw invented(`Duplicate property '${name}'.`);
      assignments.set(name, parseRaw(p));
      if (p.sees(",") && seesAssignment(1)) p.next();
    } else return assignments;
  }
}

export function readProps(ctx: Context, kind: string, readers: Readers, assignments: Assignments): Props {
  const props: Props = {};
  for (const [name, raw] of assignments) {
    const reader = readers[name] ?? readers["*"];
    if (!reader) throw invalidProperty(name, kind);
    props[name] = reader(raw, name, ctx);
  }
  return props;
}

export const withExamples = (examples: string[], reader: Reader): Reader =>
  Object.assign(reader, { examples });

/** Snowflake also takes a name, as in `COMMENT = "text"`. */
export const text = withExamples(["'set by hand'"], (raw, property) => {
  if (raw.type !== "string" && raw.type !== "name") throw invalidValue(raw.text, property);
  return raw.text;
});

export const boolean = withExamples(["TRUE", "FALSE"], (raw, property) => {
  if (!/^(true|false)$/i.test(raw.text)) throw invalidValue(raw.text, property);
  return raw.text.toUpperCase() === "TRUE";
});

/** For a setting that the mock keeps and does not understand. */
export const asTyped: Reader = ({ text: value, items }) => items?.map((item) => item.text) ?? value;

/** Only that there is one is kept. */
export const secret: Reader = () => "********";

export const json: Reader = (raw, property) => {
  try {
    if (raw.type === "string" && raw.text.trim().startsWith("{") && JSON.parse(raw.text)) return raw.text;
  } catch {
    // Refused below, like any value that is not an object.
  }
  throw invalidValue(raw.text, property);
};

export function integer(min = 0, max = Number.MAX_SAFE_INTEGER): Reader {
  const examples = [7, 10, min, max].filter((it) => it >= min && it <= max).map(String);
  return withExamples(examples, (raw, property) => {
    const value = Number(raw.text);
    if (!/^-?\d+$/.test(raw.text) || value < min || value > max) throw invalidValue(raw.text, property);
    return value;
  });
}

export function choice(choices: string): Reader {
  return withExamples(list(choices).map(literal), (raw, property) => {
    const value = raw.text.toUpperCase();
    if (!list(choices).includes(value)) throw invalidValue(raw.text, property);
    return value;
  });
}

export function nullable(reader: Reader): Reader {
  return (raw, property, ctx) => (raw.type === "null" ? null : reader(raw, property, ctx));
}

export function listOf(reader: Reader): Reader {
  return (raw, property, ctx) => {
    if (!raw.items) throw invalidValue(raw.text, property);
    return raw.items.map((item) => String(reader(item, property, ctx)));
  };
}

export function pathIn(raw: Raw, property: string): Path {
  if (raw.type !== "name" && raw.type !== "string") throw invalidValue(raw.text, property);
  return raw.path ?? parsePath(raw.text);
}

/** The name of an account-level object that the role may put to this use. */
export function reference(kind: string, use: Use): Reader {
  return (raw, property, ctx) => authorize(ctx, use, find(ctx, kind, pathIn(raw, property))).name;
}

/** Clauses that may also be written with WITH before them. */
export function optionalWith(clauses: Clauses): Clauses {
  return Object.fromEntries(
    Object.entries(clauses).flatMap(([phrase, parse]) => [
      [phrase, parse],
      [`WITH ${phrase}`, parse],
    ]),
  );
}
