// What ties a run to a reviewed plan. The digests are keyed, so that no secret can be guessed from them.
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Spec } from "../model/kind";
import type { Problem } from "../model/problems";
import type { Plan } from "../model/steps";
import type { Switches } from "../model/settings";

export interface Digests {
  inputs: string;
  statements: string[];
}

/** The engine does not keep the order of an object's keys. */
function withSortedKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)));
}

export function digest(key: string, value: unknown): string {
  return createHmac("sha256", key).update(JSON.stringify(value, withSortedKeys)).digest("base64url");
}

/** Of a plan that is not masked yet. */
export function digestsOf(key: string, spec: Spec, { steps }: Plan): Digests {
  return { inputs: digest(key, spec), statements: steps.map(({ sql }) => digest(key, sql)) };
}

export class Review {
  private reviewed?: Set<string>;

  constructor(private readonly switches: Switches) {}

  digests(spec: Spec, plan: Plan): Digests | undefined {
    const { PLAN_KEY } = this.switches;
    return PLAN_KEY === undefined ? undefined : digestsOf(PLAN_KEY, spec, plan);
  }

  /** Against the whole plan's statements, since resources share steps such as a suspension. */
  refusals(plan: Plan, masked: Plan): Problem[] {
    const { PLAN_KEY = "", REVIEWED_FILE } = this.switches;
    if (REVIEWED_FILE === undefined) return [];
    const reviewed = (this.reviewed ??= new Set(readFileSync(REVIEWED_FILE, "utf8").split("\n")));
    const stray = masked.steps[plan.steps.findIndex(({ sql }) => !reviewed.has(digest(PLAN_KEY, sql)))];
    if (!stray) return [];
    const message = `It now needs a statement that the reviewed plan lacks: ${stray.sql}. Make a new plan.`;
    return [{ code: "not-reviewed", message }];
  }
}
