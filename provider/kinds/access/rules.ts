import { isUnlisted } from "./privileges";
import { MANAGE_ATTACHED_TABLES, plural, securableNamed } from "./securables";
import { targetId, targetKey, targetText } from "./targets";
import { parseGrantee } from "./role-grant";
import { parentName } from "../../sql/identifiers";
import { type ObjectId, objectId } from "../../model/ids";
import { append } from "../../model/program";
import { type DeclaredGrant, roleGraph } from "./role-graph";
import type { Rule, RuleEntry } from "../../model/rule";

/** Each Grant that repeats privileges of an earlier one, with that one and the privileges. */
function* overlaps(entries: readonly RuleEntry[]): Iterable<[RuleEntry, RuleEntry, string]> {
  const earlier = new Map<string, DeclaredGrant[]>();
  for (const grant of roleGraph(entries).grants) {
    const key = `${grant.role} ${targetKey(grant.target)}`;
    for (const other of earlier.get(key) ?? []) {
      const shared = grant.privileges.filter((privilege) => other.privileges.includes(privilege));
      const what = `${shared.join(", ")} on ${targetText(grant.target)} to ${grant.role}`;
      if (shared.length > 0) yield [grant.entry, other.entry, what];
    }
    append(earlier, key, grant);
  }
}

function containersOf({ target }: DeclaredGrant): [type: string, id: ObjectId][] {
  const innermost = target.future ? target.name : target.name && parentName(target.name);
  const outer = innermost && parentName(innermost);
  if (!outer) return innermost ? [[`DATABASE ${innermost}`, objectId("database", innermost)]] : [];
  return [
    [`DATABASE ${outer}`, objectId("database", outer)],
    [`SCHEMA ${innermost}`, objectId("schema", innermost)],
  ];
}

export const accessRules: Rule[] = [
  {
    code: "role-cycle",
    severity: "error",
    doc: "Role grants form a circle, which Snowflake refuses.",
    *check({ entries, program }) {
      for (const entry of program.ofKind("RoleGrant")) {
        const [role, { type, name }] = [String(entry.spec.role), parseGrantee(String(entry.spec.to))];
        if (type === "ROLE" && roleGraph(entries).rolesWithin(role).has(name))
          yield { entry, message: `${role} itself inherits ${name}. Remove one RoleGrant of the circle.` };
      }
    },
  },
  {
    code: "wrong-privilege",
    severity: "error",
    doc: "The object that the program declares under this name lacks the privilege, such as MANAGE ATTACHED TABLES on a standard warehouse.",
    *check({ entries, program }) {
      for (const { entry, target, privileges } of roleGraph(entries).grants) {
        const object = target.future ? undefined : program.get(targetId(target));
        const actual = object && securableNamed(object.kind);
        if (!actual) continue;
        const valid = actual.privileges.filter(
          (each) => each !== MANAGE_ATTACHED_TABLES || object.kind !== "Warehouse",
        );
        const wrong = privileges.filter((each) => !valid.includes(each) && !isUnlisted(each, actual));
        const message = `${object.label} has no privilege ${wrong.join(", ")}. It takes ${valid.join(", ")}.`;
        if (wrong.length > 0) yield { entry, property: "privileges", message };
      }
    },
  },
  {
    code: "grant-option-conflict",
    severity: "error",
    doc: "Two Grants give one privilege, one with the grant option and one expressly without. Each run would undo the other.",
    *check({ entries }) {
      for (const [entry, other, what] of overlaps(entries)) {
        const options = new Set([entry.spec.withGrantOption, other.spec.withGrantOption]);
        const message = `${other.label} also grants ${what}, with the opposite value. Make them agree, or leave out the false.`;
        if (options.has(true) && options.has(false)) yield { entry, property: "withGrantOption", message };
      }
    },
  },
  {
    code: "overlapping-grants",
    severity: "warning",
    doc: "Two Grants give one privilege, so removing one of them does not revoke it.",
    *check({ entries }) {
      for (const [entry, other, what] of overlaps(entries))
        yield {
          entry,
          message: `${other.label} also grants ${what}, which stays until both are removed. Keep it in one.`,
        };
    },
  },
  {
    code: "unlisted-privilege",
    severity: "warning",
    doc: "A privilege on the account or a schema is not one that this release knows. It is sent as written.",
    *check({ entries }) {
      for (const { entry, target, privileges } of roleGraph(entries).grants) {
        const unlisted = privileges.filter((each) => isUnlisted(each, target.securable));
        const message = `${unlisted.join(", ")} is not known on ${target.securable.type}. Check the spelling against Snowflake's GRANT reference.`;
        if (unlisted.length > 0) yield { entry, property: "privileges", message };
      }
    },
  },
  {
    code: "fallback-not-granted",
    severity: "warning",
    doc: "A role may use an interactive warehouse but not its fallback, so its queries that take over 5 seconds fail.",
    *check({ entries, program }) {
      const graph = roleGraph(entries);
      for (const { spec } of program.ofKind("FallbackWarehouse")) {
        const { warehouse, fallback } = spec as { warehouse: string; fallback?: string };
        for (const { entry, role, privileges } of graph.grantsOn(objectId("warehouse", warehouse))) {
          if (!fallback || !privileges.includes("USAGE")) continue;
          const lacking = graph.lackingUsage(role, objectId("warehouse", fallback));
          const message = `${lacking.join(", ")} may use ${warehouse} but not its fallback, so queries that take over 5 seconds fail. Grant USAGE on ${fallback} too.`;
          if (lacking.length > 0) yield { entry, message };
        }
      }
    },
  },
  {
    code: "container-not-granted",
    severity: "warning",
    doc: "A role of this stack has a privilege on an object, but no USAGE on the database or schema that holds it.",
    *check({ entries, program }) {
      const graph = roleGraph(entries);
      const reported = new Set<string>();
      for (const grant of graph.grants.filter(({ role }) => program.get(objectId("role", role)))) {
        for (const [container, id] of containersOf(grant)) {
          if (reported.has(`${grant.role} ${id}`)) continue;
          reported.add(`${grant.role} ${id}`);
          const viaFuture = id.startsWith("schema:") && `FUTURE SCHEMAS IN ${containersOf(grant)[0]?.[0]}`;
          const otherwise = viaFuture && graph.lackingUsage(grant.role, viaFuture);
          const lacking = graph
            .lackingUsage(grant.role, id)
            .filter((role) => !otherwise || otherwise.includes(role));
          const message = `${lacking.join(", ")} cannot reach what is in ${container}. Grant USAGE on it too.`;
          if (lacking.length > 0) yield { entry: grant.entry, message };
        }
      }
    },
  },
  {
    code: "future-grant-hidden",
    severity: "warning",
    doc: "A schema with future grants of its own for a type of object ignores the database's for that type, whatever the role.",
    *check({ entries }) {
      const graph = roleGraph(entries);
      for (const { entry, target } of graph.grants.filter((grant) => grant.target.future === "SCHEMA")) {
        const inSchema = graph.grantsOn(targetKey(target));
        if (inSchema[0]?.entry !== entry) continue;
        for (const hidden of graph.grantsOn(
          targetKey({ ...target, future: "DATABASE", name: parentName(target.name) }),
        )) {
          const repeated = inSchema
            .filter(({ role }) => role === hidden.role)
            .flatMap(({ privileges }) => privileges);
          const lost = hidden.privileges.filter((privilege) => !repeated.includes(privilege));
          const message = `${entry.label} hides it in ${target.name}, so ${hidden.role} gets no ${lost.join(", ")} on new ${plural(target.securable.type)} there. Repeat the grant for that schema.`;
          if (lost.length > 0) yield { entry: hidden.entry, message };
        }
      }
    },
  },
];
