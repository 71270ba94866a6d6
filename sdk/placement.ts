// Where Pulumi's options put a resource: its URN, its former URNs, and what must register before it.
import * as pulumi from "@pulumi/pulumi";
import {
  aliasesOf,
  childrenOf,
  type InheritedOptions,
  initialized,
  optionsOf,
  parentOf,
  pulumiNameOf,
  qualifiedTypeOf,
  readOutput,
  optionsAt,
  valueOf,
} from "../provider/pulumi/internals";
import type { Removal } from "../provider/pulumi/journal";

export interface Placement extends InheritedOptions {
  urn: string;
  aliases: string[];
  /** Its parent, if that is ours, and the custom resources that its `dependsOn` stands for. */
  after: pulumi.Resource[];
}

/** Ours are placed without waiting for them to register, which they do only once they are planned. */
export const placements = new WeakMap<pulumi.Resource, Promise<Placement>>();

export function childUrn(parentUrn: string | undefined, type: string, name: string): string {
  const [, , parentType] = parentUrn?.split("::") ?? [];
  const prefix = parentType && parentType !== pulumi.runtime.rootPulumiStackTypeName ? `${parentType}$` : "";
  return `urn:pulumi:${pulumi.getStack()}::${pulumi.getProject()}::${prefix}${type}::${name}`;
}

/** Without waiting for it to register. */
export function expectedUrn(resource: pulumi.Resource): string {
  return childUrn(undefined, qualifiedTypeOf(resource), pulumiNameOf(resource));
}

export function componentsAbove(resource: pulumi.Resource): pulumi.Resource[] {
  const parent = parentOf(resource);
  return parent
    ? [...(pulumi.ComponentResource.isInstance(parent) ? [parent] : []), ...componentsAbove(parent)]
    : [];
}

export function partsOf(urn: string): { parentType: string; type: string; name: string } {
  const [, , qualified = "", ...name] = urn.split("::");
  const cut = qualified.lastIndexOf("$");
  return {
    parentType: qualified.slice(0, Math.max(cut, 0)),
    type: qualified.slice(cut + 1),
    name: name.join("::"),
  };
}

async function urnOf(resource: pulumi.Resource): Promise<string> {
  return (await placements.get(resource))?.urn ?? valueOf(resource.urn);
}

/** As the engine does it: a child follows its parent's alias, and so does the part of its name that is the parent's. */
async function allAliases(resource: pulumi.Resource, urn: string): Promise<string[]> {
  const own = await Promise.all(aliasesOf(resource));
  const parent = parentOf(resource);
  if (!parent) return own;
  const ofParent = (await placements.get(parent))?.aliases ?? (await allAliases(parent, await urnOf(parent)));
  const parentName = pulumiNameOf(parent);
  const inherited = ofParent.flatMap((parentAlias) =>
    [urn, ...own].map(partsOf).map(({ type, name }) => {
      const former = name.startsWith(parentName)
        ? partsOf(parentAlias).name + name.slice(parentName.length)
        : name;
      return childUrn(parentAlias, type, former);
    }),
  );
  return [...own, ...inherited];
}

/** The custom resources among these, once all but ours have registered. A component stands for its children. */
async function waitForOthers(dependency: unknown, own: pulumi.Resource): Promise<pulumi.Resource[]> {
  const among = async (items: unknown[]): Promise<pulumi.Resource[]> =>
    (await Promise.all(items.map((item) => waitForOthers(item, own)))).flat();
  if (Array.isArray(dependency)) return among(dependency);
  if (dependency instanceof Promise) return among([await dependency]);
  if (pulumi.Output.isInstance(dependency)) {
    const { value, resources } = await readOutput(dependency);
    return among([value, ...resources]);
  }
  if (!pulumi.Resource.isInstance(dependency) || dependency === own) return [];
  if (placements.has(dependency)) return [dependency];
  await valueOf(dependency.urn);
  if (!pulumi.ComponentResource.isInstance(dependency)) return [dependency];
  await initialized(dependency);
  return among(childrenOf(dependency));
}

async function inheritedFrom(parent: pulumi.Resource | undefined): Promise<InheritedOptions> {
  const known = (await (parent && placements.get(parent))) ?? optionsAt(parent ? await urnOf(parent) : "");
  return known ?? { retainOnDelete: false, mayBeSpared: true, hasTransforms: false };
}

/** Call right after the resource's constructor. */
export async function place(
  resource: pulumi.Resource,
  type: string,
  options: pulumi.CustomResourceOptions,
): Promise<Placement> {
  const { parent, dependsOn, retainOnDelete, deletedWith, replaceWith, transforms } = options;
  const urn = childUrn(parent && (await urnOf(parent)), type, pulumiNameOf(resource));
  const above = await inheritedFrom(parent);
  const ownParent = parent && placements.has(parent) ? [parent] : [];
  const others = [dependsOn, deletedWith, replaceWith, optionsOf(resource).provider].filter(Boolean);
  return {
    urn,
    aliases: await allAliases(resource, urn),
    after: [...ownParent, ...(others.length > 0 ? await waitForOthers(others, resource) : [])],
    retainOnDelete: retainOnDelete ?? above.retainOnDelete,
    mayBeSpared: above.mayBeSpared || deletedWith !== undefined,
    hasTransforms:
      above.hasTransforms || Boolean(transforms?.length) || optionsOf(resource).hasTransformations,
  };
}

export function removalOf(
  { retainOnDelete, mayBeSpared }: Placement,
  isTransformed: boolean,
): Removal | undefined {
  if (isTransformed || mayBeSpared) return "unsure";
  return retainOnDelete ? "retain" : undefined;
}
