import * as pulumi from "@pulumi/pulumi";
import { kindNamed } from "../provider/kinds";
import { UNKNOWN } from "../provider/model/inputs";
import type { Spec } from "../provider/model/kind";
import type { Context } from "../provider/pulumi/request";
import { quoteName, storedName } from "../provider/sql/identifiers";
import { PROVIDER_STUB, TYPE_PREFIX } from "../provider/pulumi/state";
import { skipRoutineDebugMessages } from "./debug-log";
import { Declaration, declarations } from "./declaration";
import { Gate } from "./gate";
import { outputOf } from "./internals";
import { earlyNames, type Eventually, andThen } from "./resolve";
import { shortenStackTraces } from "./stack-traces";

skipRoutineDebugMessages(TYPE_PREFIX);

/** Known during a preview, and still a dependency on its owner. */
function nameOutput(owner: pulumi.Resource, name: Eventually<string>): pulumi.Output<string> {
  const value = Promise.resolve(name);
  const isKnown = value.then((text) => text !== UNKNOWN);
  const output = outputOf(owner, value, isKnown);
  earlyNames.set(output, { owner, name: () => name });
  return output;
}

function inputsOf(declaration: Declaration): Spec {
  const entries = [...declaration.resolutions].map(([key, resolution]) => [
    key,
    andThen(resolution, (value) => (declaration.trails.get(key)?.isSecret ? pulumi.secret(value) : value)),
  ]);
  return Object.fromEntries(entries) as Spec;
}

/** What every resource of pulumi-snowplan has. */
export abstract class SnowflakeResource extends pulumi.CustomResource {
  /** The last part of its name, as SQL: `ORDERS` or `"Orders"`. Known during a preview. */
  declare readonly name: pulumi.Output<string>;
  /** Such as `SHOP.SERVING.ORDERS`. Known during a preview. */
  declare readonly fullyQualifiedName: pulumi.Output<string>;

  protected constructor(
    kindName: string,
    pulumiName: string,
    args: object = {},
    options: pulumi.CustomResourceOptions = {},
  ) {
    const kind = kindNamed(kindName);
    const type = TYPE_PREFIX + kind.name;
    const gate = Gate.current();
    const declaration = new Declaration(kind, pulumiName, args, gate.settings.namePrefix);
    const released = gate.admit(declaration, [options.parent, options.dependsOn].flat());
    // Not as an output: that would depend on the parent, which for a component means on all its children.
    const urn = options.parent
      ? new Promise((resolve) => pulumi.createUrn(pulumiName, type, options.parent).apply(resolve))
      : `urn:pulumi:${pulumi.getStack()}::${pulumi.getProject()}::${type}::${pulumiName}`;
    const context = released.then(
      ({ program }): pulumi.Inputs =>
        ({ kind: kind.name, urn, secrets: declaration.snapshot().secrets, program }) satisfies Record<
          keyof Context,
          unknown
        >,
      // Reported through `dependsOn`, which Pulumi awaits first.
      () => undefined,
    );
    // Pulumi flattens nested lists and promises here, though its types do not say so.
    const dependsOn = released.then((release) => [
      release.dependsOn,
      options.dependsOn ?? [],
    ]) as unknown as Promise<pulumi.Resource[]>;
    const holdsData =
      kind.holdsData?.(args as Spec) && String((args as Spec).allowDataLoss).toLowerCase() !== "true";
    const inputs = { ...inputsOf(declaration), __provider: PROVIDER_STUB, __context: context };
    const protect = options.protect ?? (holdsData || undefined);
    const restoreStackTraces = shortenStackTraces(new.target, options);
    try {
      super(type, pulumiName, inputs, { ...options, protect, dependsOn });
    } catch (error) {
      throw restoreStackTraces(error);
    }
    restoreStackTraces();
    declaration.resource = this;
    declarations.set(this, declaration);
    earlyNames.set(this, { owner: this, name: () => declaration.name });
    this.fullyQualifiedName = nameOutput(this, declaration.name);
    const lastPart = (name: string): string =>
      kind.linkedBy || name === UNKNOWN ? name : quoteName(storedName(name));
    this.name = nameOutput(this, andThen(declaration.name, lastPart));
  }
}
