// --target, --exclude and --allow-data-loss: which resources a name on the command line stands for.
import { fullName } from "../../provider/model/kind";
import type { ReportOptions } from "../../provider/pulumi/deployment";
import type { Resource } from "../../provider/pulumi/roster";
import { canonicalName } from "../../provider/sql/identifiers";
import { unlessUnreadable } from "../../provider/sql/text-error";
import { type EngineResource, isBookkeeping, pulumiName } from "../stack";

export interface Choices {
  target: string[];
  exclude: string[];
  allowDataLoss: string[];
}

export const NO_CHOICES: Choices = { target: [], exclude: [], allowDataLoss: [] };

const FLAGS = { target: "--target", exclude: "--exclude", allowDataLoss: "--allow-data-loss" };

function namesAt(urns: readonly string[]): string[] {
  return urns.flatMap((urn) => [urn, pulumiName(urn)]);
}

/** A URN, a Pulumi name, or a full name in Snowflake as SQL would read it. `*` stands for any text. */
function matcherOf(typed: string): (name: string) => boolean {
  const text = typed.trim();
  if (!text.includes("*")) {
    const inSnowflake = unlessUnreadable(() => canonicalName(text));
    return (name) => name === text || name === inSnowflake;
  }
  const literals = text.split(/\*+/).map((part) => part.replace(/[^\w]/g, "\\$&"));
  const pattern = new RegExp(`^${literals.join(".*")}$`, "is");
  // Every URN holds the names of the stack and the project, so `*shop*` would match them all.
  return (name) => (text.includes("::") || !name.startsWith("urn:")) && pattern.test(name);
}

export class Selection implements ReportOptions {
  private readonly matchers: Record<keyof Choices, { typed: string; matches(name: string): boolean }[]>;
  private readonly known = new Map<string, EngineResource>();

  constructor(readonly choices: Choices) {
    const of = (names: string[]): Selection["matchers"]["target"] =>
      names.map((typed) => ({ typed, matches: matcherOf(typed) }));
    this.matchers = {
      target: of(choices.target),
      exclude: of(choices.exclude),
      allowDataLoss: of(choices.allowDataLoss),
    };
  }

  /** Tells which component each is inside: call with the saved resources, and with those that the preview registered. */
  learn(resources: readonly EngineResource[]): void {
    for (const resource of resources) this.known.set(resource.urn, resource);
  }

  componentsAbove(urn: string): string[] {
    const parent = this.known.get(this.known.get(urn)?.parent ?? "");
    if (!parent || isBookkeeping(parent)) return [];
    return [...(parent.custom ? [] : [parent.urn]), ...this.componentsAbove(parent.urn)];
  }

  isSelected(resource: Resource): boolean {
    return (
      this.choices.target.length + this.choices.exclude.length === 0 || this.selects(this.namesOf(resource))
    );
  }

  /** For another provider's resource. */
  selectsUrn(urn: string): boolean {
    return this.selects(namesAt([urn, ...this.componentsAbove(urn)]));
  }

  allowsDataLoss(resource: Resource): boolean {
    return this.choices.allowDataLoss.length > 0 && this.isIn("allowDataLoss", this.namesOf(resource));
  }

  /** A misspelt --exclude would let through the very change that it was meant to hold back. */
  refuseStrayNames(ours: readonly Resource[], otherUrns: readonly string[]): void {
    if (Object.values(this.choices).flat().length === 0) return;
    const names = [...ours.flatMap((it) => this.namesOf(it)), ...namesAt(otherUrns)];
    for (const [option, flag] of Object.entries(FLAGS) as [keyof Choices, string][]) {
      const stray = this.matchers[option].find(({ typed, matches }) => typed !== "*" && !names.some(matches));
      if (stray)
        throw new Error(
          `${flag} ${stray.typed} names no resource of this stack. Give a Pulumi name, a URN or a full name in Snowflake.`,
        );
    }
  }

  /** A component stands for all that is inside it. */
  private namesOf({ urn, savedUrn = urn, kind, application, declared, located }: Resource): string[] {
    const inSnowflake = [declared?.entry?.name, located && fullName(kind, located)];
    const components = application?.components ?? this.componentsAbove(savedUrn);
    return [...namesAt([urn, savedUrn, ...components]), ...inSnowflake.flatMap((name) => name ?? [])];
  }

  private selects(names: readonly string[]): boolean {
    return (this.choices.target.length === 0 || this.isIn("target", names)) && !this.isIn("exclude", names);
  }

  private isIn(option: keyof Choices, names: readonly string[]): boolean {
    return this.matchers[option].some(({ matches }) => names.some(matches));
  }
}
