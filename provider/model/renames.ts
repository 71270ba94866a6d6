import { childName, parentName, quoteName, splitName, storedName } from "../sql/identifiers";
import { type Namespace, type ObjectId, objectId } from "./ids";

/** `planned` in this run, or `earlier`: made by a run that may have failed before the children followed. */
type Source = "planned" | "earlier";

/** The renames that a run knows of, so that children and references can follow their parent. */
export class Renames {
  private readonly known = { planned: new Map<ObjectId, string>(), earlier: new Map<ObjectId, string>() };

  record(source: Source, namespace: Namespace, from: string, to: string): void {
    if (from !== to) this.known[source].set(objectId(namespace, from), to);
  }

  follow(namespace: Namespace, name: string, source?: Source): string {
    if (!source) return this.follow(namespace, this.follow(namespace, name, "earlier"), "planned");
    const renames = this.known[source];
    if (renames.size === 0) return name;
    return renames.get(objectId(namespace, name)) ?? this.followParent(name, source);
  }

  followParent(name: string, source?: Source): string {
    const parent = parentName(name);
    if (!parent) return name;
    const namespace = splitName(parent).length === 1 ? "database" : "schema";
    return childName(this.follow(namespace, parent, source), quoteName(storedName(name)));
  }
}
