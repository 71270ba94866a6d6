import type { Declared, Program } from "../../model/program";
import { securableNamed } from "./securables";
import type { Target } from "./targets";

/** A future grant covers only what is made after it, so these resources wait for it. */
export function coveredByFutureGrant({ securable, name, future }: Target, program: Program): Declared[] {
  if (!future) return [];
  return program
    .all()
    .filter((entry) => entry.name.startsWith(`${name}.`) && securableNamed(entry.kind) === securable);
}
