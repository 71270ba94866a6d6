// What ties a run to a reviewed plan. The digests are keyed, so that no secret can be guessed from them.
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { fullName, type Spec } from "../model/kind";
import type { Problem } from "../model/problems";
import type { Hazard, Plan, Step } from "../model/steps";
import type { Member, Slice } from "../plan/member";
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

/** What `snowplan apply` hands to the provider. Resources go by `labelOf`, since a delete comes without its URN. */
export interface Reviewed {
  /** Digests, over the whole plan. */
  statements: string[];
  /** The resources that were shown to lose data. */
  losses: string[];
  /** The resources that --allow-data-loss named. */
  allowed: string[];
  /** The URNs that --target or --exclude leave out. */
  leftOut: string[];
}

export function labelOf({ kind, declared, saved }: Member): string {
  return `${kind.name} ${fullName(kind, declared?.spec ?? saved?.spec ?? {})}`;
}

/** Without a reviewed plan, it objects to nothing and allows nothing extra. */
export class Review {
  private reviewed?: Record<keyof Reviewed, Set<string>>;
  private key = "";

  constructor({ REVIEWED_FILE, PLAN_KEY = "" }: Switches) {
    if (REVIEWED_FILE !== undefined)
      this.holdTo(JSON.parse(readFileSync(REVIEWED_FILE, "utf8")) as Reviewed, PLAN_KEY);
  }

  holdTo({ statements, losses, allowed, leftOut }: Reviewed, key: string): void {
    this.key = key;
    this.reviewed = {
      statements: new Set(statements),
      losses: new Set(losses),
      allowed: new Set(allowed),
      leftOut: new Set(leftOut),
    };
  }

  leavesOut({ urn }: Member): boolean {
    return this.reviewed?.leftOut.has(urn) ?? false;
  }

  allowsDataLoss(member: Member): boolean {
    return this.reviewed?.allowed.has(labelOf(member)) ?? false;
  }

  /** For losses that the resource itself permits. */
  lossRefusals(member: Member, hazards: readonly Hazard[]): Problem[] {
    if (this.acceptsLoss(member)) return [];
    return hazards
      .filter(({ type }) => type === "loses-data")
      .map(({ message }) => ({
        code: "not-reviewed",
        message: `${message} The reviewed plan did not say so. Make a new plan.`,
      }));
  }

  /** Whether a loss would pass, so that nothing is gained by looking for one. */
  acceptsLoss(member: Member): boolean {
    return this.reviewed?.losses.has(labelOf(member)) ?? true;
  }

  refusals({ member, steps, hazards }: Slice, shown: (step: Step) => string): Problem[] {
    const { reviewed, key } = this;
    const stray = reviewed && steps.find(({ sql }) => !reviewed.statements.has(digest(key, sql)));
    if (!stray) return this.lossRefusals(member, hazards);
    const message = `It now needs a statement that the reviewed plan lacks: ${shown(stray)}. Make a new plan.`;
    return [{ code: "not-reviewed", message }];
  }
}
