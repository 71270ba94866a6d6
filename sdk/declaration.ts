// One resource between its constructor and its registration.
import type * as pulumi from "@pulumi/pulumi";
import { declare, hasIdentity, type Inputs, parseInputs, UNKNOWN } from "../provider/model/inputs";
import { fullName, identityKeys, type Kind, references, type Spec } from "../provider/model/kind";
import type { Problem } from "../provider/model/problems";
import type { RuleEntry } from "../provider/model/rule";
import { quoteName, splitName } from "../provider/sql/identifiers";
import { TextError, unlessUnreadable } from "../provider/sql/text-error";
import { all, type Eventually, resolveArgument, andThen, Trail } from "./resolve";

export const declarations = new WeakMap<object, Declaration>();

export interface Snapshot extends Inputs {
  secrets: string[];
  /** Undefined until its name is known. */
  entry: (RuleEntry & { secrets: string[] }) | undefined;
}

function withPrefix(name: unknown, prefix: string): unknown {
  const parts = typeof name === "string" ? unlessUnreadable(() => splitName(name)) : undefined;
  return parts?.length === 1 ? quoteName(prefix + parts[0]) : name;
}

export class Declaration {
  readonly label: string;
  readonly trails = new Map<string, Trail>();
  /** Each argument, once it is plain data. */
  readonly resolutions = new Map<string, Eventually<unknown>>();
  /** Fully qualified, or UNKNOWN. */
  readonly name: Eventually<string>;
  /** Set by the resource as soon as it exists. */
  resource!: pulumi.Resource;
  private readonly values: Spec = {};
  private readonly pending = new Set<string>();
  private readonly problems: Problem[] = [];
  private cached?: Snapshot;

  constructor(
    readonly kind: Kind,
    readonly pulumiName: string,
    args: object,
    namePrefix: string,
  ) {
    this.label = `${kind.name} ${JSON.stringify(pulumiName)}`;
    const given: Spec = { ...args };
    if (!kind.linkedBy) given.name ??= pulumiName.replaceAll("-", "_");
    const keys = identityKeys(kind);
    const prefix = !kind.linkedBy && keys.length === 1 ? namePrefix : "";
    for (const [key, value] of Object.entries(given)) {
      if (value === undefined || value === null) continue;
      this.resolutions.set(key, this.resolve(key, value, key === "name" ? prefix : ""));
    }
    this.name = andThen(all(keys.map((key) => this.resolutions.get(key))), () => this.ownName(keys));
  }

  get isSettled(): boolean {
    return this.pending.size === 0;
  }

  get dependencies(): pulumi.Resource[] {
    const resources = new Set<pulumi.Resource>();
    for (const trail of this.trails.values()) for (const other of trail.dependencies) resources.add(other);
    return [...resources];
  }

  /** What is known so far. An argument that is still awaited counts as unknown. */
  snapshot(): Snapshot {
    if (this.cached) return this.cached;
    const secrets = [...this.trails]
      .filter(([, trail]) => trail.isSecret)
      .map(([key]) => key)
      .sort();
    const inputs = parseInputs(this.kind, this.values, secrets);
    const problems = [...this.problems, ...inputs.problems, ...this.wrongReferences(inputs.spec)];
    const isNamed = hasIdentity(this.kind, inputs);
    const entry = isNamed
      ? { ...declare(this.kind, inputs.spec), label: this.label, unknown: inputs.unknown, secrets }
      : undefined;
    return (this.cached = { ...inputs, problems, secrets, entry });
  }

  private resolve(key: string, value: unknown, prefix: string): Eventually<unknown> {
    const trail = new Trail();
    this.trails.set(key, trail);
    this.values[key] = UNKNOWN;
    this.pending.add(key);
    const settle = (plain: unknown): unknown => {
      this.pending.delete(key);
      this.cached = undefined;
      return (this.values[key] = prefix ? withPrefix(plain, prefix) : this.withKind(key, plain, trail));
    };
    const refuse = (error: unknown): unknown => {
      if (!(error instanceof TextError)) throw error;
      this.problems.push({
        code: "invalid-value",
        property: key,
        message: trail.isSecret ? "The secret value does not fit here." : error.message,
      });
      return settle(UNKNOWN);
    };
    try {
      const plain = resolveArgument(value, trail);
      return plain instanceof Promise ? plain.then(settle, refuse) : settle(plain);
    } catch (error) {
      return refuse(error);
    }
  }

  private withKind(key: string, plain: unknown, { referenced: [resource] }: Trail): unknown {
    const isName = typeof plain === "string" && plain !== UNKNOWN;
    if (!resource || !isName || !this.kind.properties[key]?.takesAnyKind) return plain;
    return { type: declarations.get(resource)?.kind.name, name: plain };
  }

  private ownName(keys: string[]): string {
    const given = keys.filter((key) => this.values[key] !== undefined);
    const parsed = given.map(
      (key) => [key, this.kind.properties[key]?.schema.safeParse(this.values[key]).data] as const,
    );
    const isKnown =
      given.length > 0 &&
      parsed.every(([key, value]) => value !== undefined && !this.trails.get(key)?.isSecret);
    return isKnown ? fullName(this.kind, Object.fromEntries(parsed)) : UNKNOWN;
  }

  /** A database given as a warehouse would pass for one by its name alone. */
  private wrongReferences(spec: Spec): Problem[] {
    return [...this.trails].flatMap(([property, trail]) => {
      if (spec[property] === undefined || trail.referenced.size === 0) return [];
      const expected = references(this.kind, { [property]: spec[property] });
      const others = [...trail.referenced].flatMap((resource) => declarations.get(resource) ?? []);
      const wrong = others.find(({ kind }) => !expected.some((id) => id.startsWith(`${kind.namespace}:`)));
      return wrong
        ? [
            {
              code: "invalid-value" as const,
              property,
              message: `It cannot take ${wrong.label}. See the reference for what it takes.`,
            },
          ]
        : [];
    });
  }
}
