import { accessPrerequisites } from "../kinds/access/order";
import { type ObjectId, objectId } from "../model/ids";
import { type Kind, references } from "../model/kind";
import type { Declared, Program } from "../model/program";

/** The declared resources that must be there first, also where the program names them only in text. */
export function prerequisites(kind: Kind, entry: Declared, program: Program): ObjectId[] {
  const ids = [
    ...references(kind, entry.spec),
    ...accessPrerequisites(entry, program),
    ...entry.sources.map((source) => objectId("relation", source)),
  ];
  if (kind.name === "AttachedTable") {
    const view = program.get(objectId("relation", String(entry.spec.table)));
    const bases = view?.kind === "MaterializedView" ? view.sources : [];
    ids.push(...bases.map((base) => objectId("attachment", `${String(entry.spec.warehouse)} / ${base}`)));
  }
  return [...new Set(ids)].filter((id) => id !== entry.id && program.get(id));
}
