// Turns an argument into plain data. Pulumi's own unwrapping waits for resources to register; this does not.
import * as pulumi from "@pulumi/pulumi";
import { UNKNOWN } from "../provider/model/inputs";
import { TextError } from "../provider/sql/text-error";
import { readOutput } from "../provider/pulumi/internals";
import { Rendered, renderSql } from "./render-sql";
import { Sql } from "./sql";

const MAX_NESTING = 32;

/** What was met on the way through one argument. */
export class Trail {
  isSecret = false;
  isUnknown = false;
  readonly dependencies = new Set<pulumi.Resource>();
  /** Resources given as references, not inside SQL. */
  readonly referenced = new Set<pulumi.Resource>();
}

export type Eventually<T> = T | Promise<T>;

/** For our resources and their name outputs: the name, which is known without registering. */
export const earlyNames = new WeakMap<object, { owner: pulumi.Resource; name(): Eventually<string> }>();

/** A value made from the name of a resource, or from a name given as text, as soon as that is known. */
export class FromName {
  constructor(
    readonly reference: unknown,
    readonly build: (name: string) => unknown,
  ) {}
}

/** Stays synchronous where it can: most arguments are, and each promise costs under Pulumi's tracking. */
export function andThen<T, U>(value: Eventually<T>, next: (value: T) => Eventually<U>): Eventually<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

export function all<T>(values: Eventually<T>[]): Eventually<T[]> {
  return values.some((value) => value instanceof Promise) ? Promise.all(values) : (values as T[]);
}

async function unwrapOutput(output: pulumi.Output<unknown>, trail: Trail): Promise<unknown> {
  const { value, isKnown, isSecret, resources } = await readOutput(output);
  for (const resource of resources) trail.dependencies.add(resource);
  trail.isSecret ||= isSecret;
  return isKnown ? value : UNKNOWN;
}

function walk(value: unknown, trail: Trail, inSql: boolean, depth: number): Eventually<unknown> {
  if (value === UNKNOWN) trail.isUnknown = true;
  if (value === null || typeof value !== "object" || value instanceof Date) return value;
  if (depth > MAX_NESTING) throw new TextError(`It nests deeper than ${MAX_NESTING} levels. Flatten it.`);
  const next = (inner: unknown): Eventually<unknown> => walk(inner, trail, inSql, depth + 1);
  const early = earlyNames.get(value);
  if (early) {
    trail.dependencies.add(early.owner);
    if (!inSql && early.owner === value) trail.referenced.add(early.owner);
    return andThen(early.name(), (name) => (inSql && name !== UNKNOWN ? new Rendered(name) : next(name)));
  }
  if (value instanceof Promise) return value.then(next);
  if (pulumi.Output.isInstance(value)) return unwrapOutput(value, trail).then(next);
  if (pulumi.Resource.isInstance(value)) {
    throw new TextError(
      "That resource is not from pulumi-snowplan. Give its name, such as its fullyQualifiedName output.",
    );
  }
  if (value instanceof FromName) {
    return andThen(walk(value.reference, trail, true, depth + 1), (name) =>
      trail.isUnknown ? UNKNOWN : next(value.build(name instanceof Rendered ? name.sql : String(name))),
    );
  }
  if (value instanceof Sql) {
    return andThen(all(value.values.map((item) => walk(item, trail, true, depth + 1))), (values) => {
      const text = trail.isUnknown ? UNKNOWN : renderSql(value, values);
      return inSql ? new Rendered(text) : text;
    });
  }
  if (Array.isArray(value)) return all(value.map(next));
  const entries = Object.entries(value).filter(([, item]) => item !== undefined && item !== null);
  return andThen(all(entries.map(([, item]) => next(item))), (items) =>
    Object.fromEntries(entries.map(([key], index) => [key, items[index]])),
  );
}

export function resolveArgument(value: unknown, trail: Trail): Eventually<unknown> {
  return andThen(walk(value, trail, false, 0), (plain) => (trail.isUnknown ? UNKNOWN : plain));
}
