// The order that grants impose on the objects that they are about.
import { type ObjectId, objectId } from "../../model/ids";
import { append, type Declared, type Program } from "../../model/program";
import { parentName } from "../../sql/identifiers";
import { securableNamed } from "./securables";
import { parseTarget, targetKey } from "./targets";

const indexes = new WeakMap<Program, Map<string, ObjectId[]>>();

function indexOf(program: Program): Map<string, ObjectId[]> {
  const index = new Map<string, ObjectId[]>();
  for (const { id, spec } of program.ofKind("Grant")) {
    const target = parseTarget(String(spec.on));
    append(index, targetKey(target), target.future ? id : objectId("role", String(spec.role)));
  }
  indexes.set(program, index);
  return index;
}

/**
 * A future grant covers only what is made after it. And a rebuild grants again to roles by name, so it must
 * not overlap with their renaming.
 */
export function accessPrerequisites({ id, kind, name }: Declared, program: Program): ObjectId[] {
  const index = indexes.get(program) ?? indexOf(program);
  const securable = securableNamed(kind);
  if (index.size === 0 || !securable || securable.parts === 0) return [];
  const keys: string[] = [id];
  let container = parentName(name);
  for (const future of (["DATABASE", "SCHEMA"] as const).slice(0, securable.parts - 1).reverse()) {
    keys.push(targetKey({ securable, name: container, future }));
    container = parentName(container);
  }
  return keys.flatMap((key) => index.get(key) ?? []);
}
