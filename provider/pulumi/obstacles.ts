// Decides how each refusal is put to the engine before any statement runs. See `Obstacles` for why that is needed.
import { declare } from "../model/inputs";
import { idOf } from "../model/kind";
import type { Program } from "../model/program";
import { isRefused, type Member, type Slice } from "../plan/member";
import { namedBy } from "../plan/order";
import type { Obstacles } from "./protocol";
import type { Resource } from "./roster";

export class ObstacleFinder {
  /** If the run went on after one of these was put to the engine, it leaves that resource out. */
  readonly tried = new Set<Member>();
  /** Registered without their dependencies, and so never to be run. */
  readonly alone = new Set<Member>();
  private probed: Slice[] = [];

  /** `slices` are those of the held resources and of the deletes that are certain. */
  find(slices: readonly Slice[], held: ReadonlySet<Member>, program: Program): Obstacles {
    const obstacles: Obstacles = { refused: [], deletes: [], needsProbe: false };
    const untried = slices.filter((slice) => isRefused(slice) && !this.tried.has(slice.member));
    const blocked: Slice[] = [];
    for (const slice of untried) {
      const resource = slice.member as Resource;
      const { urn, kind, declared, saved, application } = resource;
      const isFree = !standsOnAny(resource, held, program);
      // A transform may yet give it what it lacks, so it is not tried without its dependencies.
      if (!isFree && application?.isTransformed) continue;
      if (!isFree && saved) {
        blocked.push(slice);
        continue;
      }
      this.tried.add(resource);
      if (!isFree) this.alone.add(resource);
      const { spec = {} } = saved ?? {};
      if (declared) obstacles.refused.push({ urn, isAlone: !isFree });
      else
        obstacles.deletes.unshift({
          urn,
          protect: kind.holdsData?.(spec) === true && spec.allowDataLoss !== true,
        });
    }
    obstacles.needsProbe = blocked.length > 0 && obstacles.refused.length + obstacles.deletes.length === 0;
    if (obstacles.needsProbe) for (const { member } of blocked) this.tried.add(member);
    this.probed = untried.filter(({ member }) => this.tried.has(member));
    return obstacles;
  }

  /** The slices that a stand-in under this URN fails for or, without a URN, the probe. */
  slicesBehind(urn: string | undefined): Slice[] {
    return this.probed.filter(({ member }) => urn === undefined || member.urn === urn);
  }
}

/** The engine wants a resource's dependencies registered before it, both the present ones and those last deployed. */
function standsOnAny(
  { kind, declared, position, located }: Resource,
  held: ReadonlySet<Member>,
  program: Program,
): boolean {
  if (declared)
    return [...(position?.needs ?? []), ...(position?.prefersAfter ?? [])].some((it) => held.has(it));
  const ids = new Set(namedBy(kind, declare(kind, located ?? {}), program));
  return [...held].some((other) => other.located && ids.has(idOf(other.kind, other.located)));
}
