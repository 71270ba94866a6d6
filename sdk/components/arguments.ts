// Checks what a component itself reads. What it only hands on is checked by the resource that gets it.
import * as pulumi from "@pulumi/pulumi";
import { z } from "zod";
import { identifier, parsedScalar } from "../../provider/model/values";
import { describeProblem, type Problem } from "../../provider/model/problems";
import { formatSeconds, parseSeconds } from "../../provider/sql/durations";
import { excerpt, TextError } from "../../provider/sql/text-error";
import { declarations } from "../declaration";
import { ProgramRun } from "../program-run";

const POLICIES = ["maskingPolicies", "rowAccessPolicy", "aggregationPolicy", "joinPolicy"];

export const handedOn = z.unknown().optional();
export const required = z.custom((value) => value !== undefined && value !== null);
export const common = { schema: required, name: identifier.schema };

/** Arguments for a child, but for those that the component sets. */
export function childArguments(...reserved: string[]): z.ZodType<Record<string, unknown>> {
  const taken = z.never({ error: "The component sets it. Leave it out." }).optional();
  return z
    .custom((value) => !isPending(value))
    .pipe(z.looseObject(Object.fromEntries(reserved.map((key) => [key, taken]))));
}

export function tablesByName<T>(table: z.ZodType<T>): z.ZodType<Record<string, T>> {
  const key = z
    .string()
    .regex(
      /^[A-Za-z_][\w-]*$/,
      "Use letters, digits, _ and - for the key, and set `name` for any other name.",
    );
  return z.record(key, table).refine((tables) => Object.keys(tables).length > 0, "Give at least one table.");
}

/** In seconds. */
export function wholeMinutes(least: number, most: number): z.ZodType<number> {
  return parsedScalar((text) => {
    const seconds = parseSeconds(text);
    if (seconds % 60 === 0 && seconds >= least && seconds <= most) return seconds;
    const range = `${least ? formatSeconds(least) : 0} to ${formatSeconds(most)}`;
    throw new TextError(
      `${excerpt(text)} is out of range. Use whole minutes from ${range}, such as "15 minutes".`,
    );
  }, "string | number");
}

function isPending(value: unknown): boolean {
  return value instanceof Promise || pulumi.Output.isInstance(value);
}

function problemsOf(issue: z.core.$ZodIssue, args: unknown): Problem[] {
  const at = (...path: PropertyKey[]): string => z.core.toDotPath([...issue.path, ...path]);
  const given = issue.path.reduce((value, key) => (value as Record<PropertyKey, unknown>)?.[key], args);
  if (isPending(given)) {
    const message = "It decides what the component declares, so it cannot be an output. Give a plain value.";
    return [{ code: "invalid-value", property: at(), message }];
  }
  if (issue.code === "unrecognized_keys") {
    const message = "There is no such property. Check its spelling against docs/components.md.";
    return issue.keys.map((key) => ({ code: "unknown-property", property: at(key), message }));
  }
  if ((given === undefined || given === null) && typeof issue.path.at(-1) === "string")
    return [{ code: "missing-property", property: at(), message: "It is required." }];
  const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
  return [{ code: "invalid-value", property: at(), message }];
}

/** Its refusals stop the whole program, before any resource is registered. */
export class Checker {
  constructor(
    private readonly type: string,
    private readonly pulumiName: string,
  ) {}

  parse<T>(schema: z.ZodType<T>, args: { name?: string } | undefined): T {
    const given = { ...args, name: args?.name ?? this.pulumiName.replaceAll("-", "_") };
    const parsed = schema.safeParse(given);
    if (parsed.success) return parsed.data;
    return this.fail(parsed.error.issues.flatMap((issue) => problemsOf(issue, given)));
  }

  refuse(property: string | undefined, message: string): never {
    return this.fail([{ code: "invalid-combination", property, message }]);
  }

  requireColumns(property: string, names: readonly string[], columns: readonly { name: string }[]): void {
    const known = columns.map(({ name }) => name);
    const stray = names.find((name) => !known.includes(name));
    if (stray) this.refuse(property, `${stray} is not a column. Use one of ${known.join(", ")}.`);
  }

  /** A copy of a table does not get its policies, and would show what they hide. */
  requirePolicies(property: string, original: unknown, copy: object | undefined, caution = ""): void {
    const declaration = declarations.get(original as object);
    const lacking = POLICIES.filter(
      (key) => declaration?.resolutions.has(key) && !(copy as Record<string, unknown> | undefined)?.[key],
    );
    if (lacking.length === 0) return;
    const cause = `${declaration?.label} has ${lacking.join(" and ")}, which a copy of its rows does not get.`;
    this.refuse(property, `${cause} Set that here too.${caution}`);
  }

  private fail(problems: readonly Problem[]): never {
    const label = `${this.type} ${JSON.stringify(this.pulumiName)}`;
    return ProgramRun.current().refuse(
      problems.map((problem) => `${label}: ${describeProblem(problem)}`).join("\n"),
    );
  }
}
