// One of our resources as the gate sees it, from its constructor to its registration.
import type * as pulumi from "@pulumi/pulumi";
import type { Applicant, Inspection } from "../provider/pulumi/gate";
import { optionsOf, valueOf } from "../provider/pulumi/internals";
import type { Application } from "../provider/pulumi/protocol";
import type { Declaration, Snapshot } from "./declaration";
import { componentsAbove, expectedUrn, type Placement, removalOf } from "./placement";

export const applicants = new WeakMap<object, ResourceApplicant>();

export class ResourceApplicant implements Applicant {
  readonly label: string;
  placement?: Placement;
  hasStackTransforms = false;
  /** Resolves with its dependencies when the gate lets it through. */
  readonly released: Promise<pulumi.Input<pulumi.Resource[]>[]>;
  private release!: (dependencies: pulumi.Input<pulumi.Resource[]>[]) => void;
  private urn!: pulumi.Output<string>;
  private isReleased = false;
  private wasAskedFor = false;
  private cached?: { snapshot: Snapshot; inspection: Inspection; hasStackTransforms: boolean };

  constructor(
    readonly declaration: Declaration,
    private readonly options: pulumi.CustomResourceOptions,
  ) {
    this.label = declaration.label;
    this.released = new Promise((resolve) => (this.release = resolve));
  }

  /** Call after Pulumi's constructor. Only the outputs that wait for the engine are watched. */
  watchOutputs(keys: readonly string[], onAskedFor: () => void): void {
    const { resource } = this.declaration;
    this.urn = resource.urn;
    for (const key of keys) {
      const output: unknown = Reflect.get(resource, key);
      const get = (): unknown => {
        if (!this.isReleased && !this.wasAskedFor) {
          this.wasAskedFor = true;
          onAskedFor();
        }
        return output;
      };
      const set = (value: unknown): boolean =>
        Reflect.defineProperty(resource, key, { value, writable: true });
      Object.defineProperty(resource, key, { get, set, enumerable: true, configurable: true });
    }
  }

  isAwaited(): boolean {
    return this.wasAskedFor;
  }

  inspect(): Inspection {
    const { declaration, cached, hasStackTransforms } = this;
    const snapshot = declaration.snapshot();
    const isCurrent = cached?.snapshot === snapshot && cached.hasStackTransforms === hasStackTransforms;
    if (isCurrent && cached.inspection.application) return cached.inspection;
    const isPlaced = this.isPlaced();
    if (isCurrent && !isPlaced) return cached.inspection;
    const { problems, entry } = snapshot;
    const application = isPlaced ? this.application(snapshot, this.placement as Placement) : undefined;
    const inspection = { problems, entry, isSettled: declaration.isSettled, application };
    this.cached = { snapshot, inspection, hasStackTransforms };
    return inspection;
  }

  async register(needs: readonly Applicant[] | undefined): Promise<void> {
    const implied = needs?.map((other) => (other as ResourceApplicant).declaration.resource);
    const given = (this.options.dependsOn ?? []) as pulumi.Resource[];
    this.isReleased = true;
    this.release(implied ? [this.declaration.dependencies, implied, given] : []);
    await valueOf(this.urn);
  }

  /** Its own URN is known, and so are those of all that it depends on. */
  private isPlaced(): boolean {
    return (
      this.placement !== undefined &&
      this.earlier().every((it) => !applicants.has(it) || applicants.get(it)?.placement)
    );
  }

  private earlier(): pulumi.Resource[] {
    return [...this.declaration.dependencies, ...(this.placement?.after ?? [])];
  }

  private application({ spec, unknown, secrets, entry }: Snapshot, placement: Placement): Application {
    const { kind, isSettled, resource } = this.declaration;
    const isTransformed = placement.hasTransforms || this.hasStackTransforms;
    return {
      urn: placement.urn,
      kind: kind.name,
      spec,
      unknown,
      secrets,
      sources: entry?.sources,
      isReady: isSettled,
      dependsOn: this.earlier().map((other) => applicants.get(other)?.placement?.urn ?? expectedUrn(other)),
      components: componentsAbove(resource).map(expectedUrn),
      aliases: placement.aliases,
      ignoreChanges: this.options.ignoreChanges ?? [],
      protect: optionsOf(resource).protect,
      removal: removalOf(placement, isTransformed),
      isTransformed,
    };
  }
}
