import * as pulumi from "@pulumi/pulumi";
import { kindNamed } from "../provider/kinds";
import { UNKNOWN } from "../provider/model/inputs";
import type { Spec } from "../provider/model/kind";
import { leaveOutOfOpenWork, outputOf, shortenStackTraces } from "../provider/pulumi/internals";
import type { Context } from "../provider/pulumi/request";
import { PROVIDER_STUB, TYPE_PREFIX } from "../provider/pulumi/state";
import { quoteName, storedName } from "../provider/sql/identifiers";
import { applicants, ResourceApplicant } from "./applicant";
import { Declaration, declarations } from "./declaration";
import { ProgramRun } from "./program-run";
import { earlyNames, type Eventually, andThen } from "./resolve";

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
    const run = ProgramRun.current();
    const declaration = new Declaration(kind, pulumiName, args, run.settings.namePrefix);
    const applicant = new ResourceApplicant(declaration, options);
    // Pulumi awaits `dependsOn` before anything else, which is what holds the resource back. It flattens nested lists there.
    const dependsOn = applicant.released as unknown as Promise<pulumi.Resource[]>;
    const context = applicant.released.then((): Context => ({
      kind: kind.name,
      urn: applicant.placement?.urn ?? "",
      secrets: declaration.snapshot().secrets,
    }));
    const holdsData =
      kind.holdsData?.(args as Spec) && String((args as Spec).allowDataLoss).toLowerCase() !== "true";
    const inputs = { ...inputsOf(declaration), __provider: PROVIDER_STUB, __context: context };
    const protect = options.protect ?? ((holdsData && !options.retainOnDelete) || undefined);
    const restoreOpenWork = run.hasEngine ? leaveOutOfOpenWork() : undefined;
    const restoreStackTraces = shortenStackTraces(new.target, options);
    try {
      super(type, pulumiName, inputs, { ...options, protect, dependsOn });
    } catch (error) {
      throw restoreStackTraces(error);
    }
    restoreOpenWork?.();
    restoreStackTraces();
    declaration.resource = this;
    declarations.set(this, declaration);
    applicants.set(this, applicant);
    const waitingOutputs = ["urn", "id", ...declaration.resolutions.keys()].filter((key) => key !== "name");
    applicant.watchOutputs(waitingOutputs, () => run.schedule());
    earlyNames.set(this, { owner: this, name: () => declaration.name });
    this.fullyQualifiedName = nameOutput(this, declaration.name);
    const lastPart = (name: string): string =>
      kind.linkedBy || name === UNKNOWN ? name : quoteName(storedName(name));
    this.name = nameOutput(this, andThen(declaration.name, lastPart));
    run.admit(applicant, type, options);
  }
}
