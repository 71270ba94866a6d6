import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Path, Props, Value } from "../catalog/types";
import { invalidProperty, invalidValue, invented } from "../errors";
import { list } from "../result";
import { type Parser, parsePath } from "./parser";

/** The right-hand side of `NAME = value`, before anything is known about NAME. */
export interface Raw {
  type: "name" | "string" | "number" | "list" | "null";
  text: string;
  path?: Path;
  items?: Raw[];
}

export type Assignments = Map<string, Raw>;
export type Reader = (raw: Raw, property: string, ctx: Context) => Value;
export type Readers = Record<string, Reader>;
export type Clauses = Record<string, () => unknown>;

function parseRaw(p: Parser): Raw {
  const { type } = p.peek();
  if (type === "string") return { type, text: p.string() };
  if (type === "number" || p.sees("-")) return { type: "number", text: String(p.number()) };
  if (p.accept("NULL")) return { type: "null", text: "null" };
  if (p.accept("( )")) return { type: "list", text: "()", items: [] };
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
      const name = p.next().value;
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
    const reader = readers[name];
    if (!reader) throw invalidProperty(name, kind);
    props[name] = reader(raw, name, ctx);
  }
  return props;
}

export const text: Reader = (raw, property) => {
  if (raw.type !== "string") throw invalidValue(raw.text, property);
  return raw.text;
};

export const boolean: Reader = (raw, property) => {
  if (!/^(true|false)$/i.test(raw.text)) throw invalidValue(raw.text, property);
  return raw.text.toUpperCase() === "TRUE";
};

export const json: Reader = (raw, property) => {
  try {
    if (raw.type === "string" && raw.text.trim().startsWith("{") && JSON.parse(raw.text)) return raw.text;
  } catch {
    // Refused below, like any value that is not an object.
  }
  throw invalidValue(raw.text, property);
};

export function integer(min = 0, max = Number.MAX_SAFE_INTEGER): Reader {
  return (raw, property) => {
    const value = Number(raw.text);
    if (!/^-?\d+$/.test(raw.text) || value < min || value > max) throw invalidValue(raw.text, property);
    return value;
  };
}

export function choice(choices: string): Reader {
  return (raw, property) => {
    const value = raw.text.toUpperCase();
    if (!list(choices).includes(value)) throw invalidValue(raw.text, property);
    return value;
  };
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

/** The name of an existing account-level object. */
export function reference(kind: string): Reader {
  return (raw, property, ctx) => find(ctx, kind, pathIn(raw, property)).name;
}
