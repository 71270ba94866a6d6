import type { z } from "zod";
import { resolveName, splitName } from "../sql/identifiers";
import { querySources } from "../sql/queries";
import { fullName, identityKeys, idOf, type Kind, type Spec } from "./kind";
import type { Problem } from "./problems";
import type { Declared } from "./program";

/** What the engine sends, in a preview, for a value that is not known yet. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

export interface Inputs {
  /** The valid and known properties, in normal form. */
  spec: Spec;
  unknown: string[];
  problems: Problem[];
}

export function stringsIn(value: unknown): string[] {
  if (value !== null && typeof value === "object") return Object.values(value).flatMap(stringsIn);
  return typeof value === "string" || typeof value === "number" ? [String(value)] : [];
}

function unknownProperty(kind: Kind, key: string): Problem {
  const simplify = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");
  const names = Object.keys(kind.properties);
  const similar =
    names.find((name) => simplify(name) === simplify(key)) ??
    names.findLast(
      (name) => simplify(key).endsWith(simplify(name)) || simplify(name).endsWith(simplify(key)),
    );
  const remedy = similar ? `Did you mean ${similar}?` : `It takes ${names.join(", ")}.`;
  return { code: "unknown-property", property: key, message: `${kind.name} has no such property. ${remedy}` };
}

function invalidValue(key: string, issue: z.core.$ZodIssue, isSecret: boolean): Problem {
  const path = issue.path
    .map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`))
    .join("");
  const message = isSecret
    ? "The secret value is not valid here. Check it against the reference."
    : issue.message;
  return { code: "invalid-value", property: key + path, message };
}

function qualifyNames(kind: Kind, { spec }: Inputs): void {
  const { schema } = spec;
  if (typeof schema !== "string") return;
  for (const [key, value] of Object.entries(spec)) {
    const property = kind.properties[key];
    if (property?.relative)
      spec[key] = property.mapNames?.(value, (namespace, name) =>
        namespace === "identifier" ? name : resolveName(splitName(name), schema),
      );
  }
}

export function parseInputs(kind: Kind, raw: Spec, secretKeys: readonly string[] = []): Inputs {
  const inputs: Inputs = { spec: {}, unknown: [], problems: [] };
  for (const key of Object.keys(raw)) {
    if (!Object.hasOwn(kind.properties, key)) inputs.problems.push(unknownProperty(kind, key));
  }
  for (const [key, property] of Object.entries(kind.properties)) {
    const value = raw[key] ?? property.default;
    const isSecret = secretKeys.includes(key);
    if (value === undefined) {
      const message = `It is required. ${property.doc}`;
      if (property.required) inputs.problems.push({ code: "missing-property", property: key, message });
    } else if (isSecret && identityKeys(kind).includes(key)) {
      const message =
        "It becomes part of the resource's id, which is not encrypted. Pass it through pulumi.unsecret.";
      inputs.problems.push({ code: "secret-name", property: key, message });
    } else if (stringsIn(value).some((text) => text.includes(UNKNOWN))) {
      inputs.unknown.push(key);
    } else {
      const parsed = property.schema.safeParse(value);
      if (parsed.success) inputs.spec[key] = parsed.data;
      else inputs.problems.push(...parsed.error.issues.map((issue) => invalidValue(key, issue, isSecret)));
    }
  }
  qualifyNames(kind, inputs);
  if (inputs.problems.length + inputs.unknown.length === 0)
    inputs.problems = kind.validate?.(inputs.spec) ?? [];
  return inputs;
}

export function hasIdentity(kind: Kind, { spec, unknown }: Inputs): boolean {
  const isMissing = (key: string): boolean =>
    kind.properties[key]?.required === true && spec[key] === undefined;
  return !identityKeys(kind).some((key) => unknown.includes(key) || isMissing(key));
}

export function declare(kind: Kind, spec: Spec): Declared {
  const { query, schema } = spec;
  const sources = typeof query === "string" && typeof schema === "string" ? querySources(query, schema) : [];
  return { id: idOf(kind, spec), kind: kind.name, name: fullName(kind, spec), spec, sources };
}
