import { fullName, type Kind, type Live, mapNames, named, type Spec, type Wanted } from "../model/kind";
import type { World } from "../model/world";

export function declaredIn(...specs: (Spec | undefined)[]): Wanted {
  return (property) => specs.some((spec) => spec?.[property] !== undefined);
}

/** With the deployed spec under the names that it was found by. */
export type Located = Live & { spec: Spec };

/** Finds a deployed object under the name in its state or, if what it belongs to was renamed, there. */
export async function locate(
  kind: Kind,
  deployed: Spec,
  world: World,
  wanted: Wanted,
): Promise<Located | undefined> {
  const tried = new Set<string>();
  const follow = (source?: "earlier"): Spec =>
    kind.linkedBy
      ? mapNames(kind, deployed, (namespace, name) => world.renames.follow(namespace, name, source))
      : named(kind, deployed, world.renames.followParent(fullName(kind, deployed), source));
  // Computed late: while the first look is under way, a refresh reaches the parent that knows of the rename.
  for (const candidate of [(): Spec => deployed, (): Spec => follow("earlier"), follow]) {
    const spec = candidate();
    const name = fullName(kind, spec);
    if (tried.has(name)) continue;
    tried.add(name);
    const live = await kind.observe(spec, world, wanted);
    if (live) return { ...live, spec };
  }
  return undefined;
}
