// What the program's grants add up to.
import { parseTarget, type Target, targetKey } from "./targets";
import { SYSTEM_ROLES } from "./role";
import { parseGrantee } from "./role-grant";
import { append } from "../../model/program";
import { reachable } from "../../model/reachable";
import type { RuleEntry } from "../../model/rule";

export interface DeclaredGrant {
  entry: RuleEntry;
  role: string;
  target: Target;
  privileges: string[];
}

export class RoleGraph {
  readonly grants: DeclaredGrant[] = [];
  private readonly byTarget = new Map<string, DeclaredGrant[]>();
  private readonly heirs = new Map<string, string[]>();
  private readonly inherited = new Map<string, string[]>();
  private readonly givenToUsers = new Set<string>();

  constructor(entries: readonly RuleEntry[]) {
    for (const entry of entries) {
      const role = String(entry.spec.role);
      if (entry.kind === "Grant") this.addGrant(entry, role);
      if (entry.kind !== "RoleGrant") continue;
      const { type, name } = parseGrantee(String(entry.spec.to));
      if (type === "USER") this.givenToUsers.add(role);
      else {
        append(this.heirs, role, name);
        append(this.inherited, name, role);
      }
    }
  }

  grantsOn(key: string): readonly DeclaredGrant[] {
    return this.byTarget.get(key) ?? [];
  }

  /** The role itself, and all that were given to it, directly or not. */
  rolesWithin(role: string): Set<string> {
    return reachable([role], this.inherited);
  }

  /**
   * Of the roles that people work as, those that have this one and lack USAGE on the object. A role that
   * is only given to others is a building block, and need not be complete.
   */
  lackingUsage(role: string, key: string): string[] {
    const users = this.grantsOn(key).filter(({ privileges }) => privileges.includes("USAGE"));
    if (users.some((user) => user.role === role || user.role === "PUBLIC")) return [];
    const isOrdinary = (each: string): boolean => each === "PUBLIC" || !SYSTEM_ROLES.includes(each);
    return [...reachable([role], this.heirs)]
      .filter(
        (each) =>
          isOrdinary(each) && (this.givenToUsers.has(each) || !this.heirs.get(each)?.some(isOrdinary)),
      )
      .filter((each) => {
        const within = this.rolesWithin(each);
        return !users.some((user) => within.has(user.role));
      });
  }

  private addGrant(entry: RuleEntry, role: string): void {
    const target = parseTarget(String(entry.spec.on));
    const grant = { entry, role, target, privileges: (entry.spec.privileges ?? []) as string[] };
    this.grants.push(grant);
    append(this.byTarget, targetKey(target), grant);
  }
}

const graphs = new WeakMap<object, RoleGraph>();

/** Built once for all rules. */
export function roleGraph(entries: readonly RuleEntry[]): RoleGraph {
  const graph = graphs.get(entries) ?? new RoleGraph(entries);
  graphs.set(entries, graph);
  return graph;
}
