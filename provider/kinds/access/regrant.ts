// Grants that a new object must get back from the one that it replaces.
import { type ObjectId, objectId } from "../../model/ids";
import type { Change, Kind } from "../../model/kind";
import type { Step } from "../../model/steps";
import { expectedName, type World } from "../../model/world";
import { canonicalName, quoteName } from "../../sql/identifiers";
import { clauses } from "../../sql/literals";
import { ROLES } from "../../model/listings";
import type { HeldGrant } from "../../model/notes";
import { isYes } from "../../model/values";

export const OWNERSHIP = "OWNERSHIP";

/** All grants on `target`, such as `TABLE A.B.C`. Ownership counts if it is not the deploying role's own. */
export async function heldGrants(target: string, id: ObjectId, world: World): Promise<HeldGrant[]> {
  const [rows, roles] = await Promise.all([
    world.account.ask(`SHOW GRANTS ON ${target}`, id),
    world.account.list(ROLES, "", { ignoreWrites: true }),
  ]);
  const currentRole = roles.find((role) => isYes(role.is_current))?.name;
  return rows
    .filter((row) => row.privilege !== OWNERSHIP || row.grantee_name !== currentRole)
    .map((row) => {
      const to = String(row.granted_to).replaceAll("_", " ");
      const grantee = String(row.grantee_name);
      const isOnePart = ["ROLE", "USER", "APPLICATION"].includes(to);
      const name = isOnePart ? quoteName(grantee) : canonicalName(grantee);
      return {
        privilege: String(row.privilege),
        to,
        grantee: to === "ROLE" ? expectedName(world, "role", name) : name,
        option: isYes(row.grant_option),
      };
    });
}

/** Ownership goes last, since it may end our right to grant. */
export function regrant(target: string, grants: readonly HeldGrant[]): Step[] {
  const statements = grants
    .toSorted((left, right) => Number(left.privilege === OWNERSHIP) - Number(right.privilege === OWNERSHIP))
    .map(({ privilege, to, grantee, option }) =>
      clauses(
        `GRANT ${privilege} ON ${target} TO ${to} ${grantee}`,
        privilege === OWNERSHIP ? "COPY CURRENT GRANTS" : option && "WITH GRANT OPTION",
      ),
    );
  return [...new Set(statements)].map((sql) => ({ sql }));
}

/** For an object that is made anew under another name. */
export async function handOverGrants(
  { objectType, namespace }: Pick<Kind, "objectType" | "namespace">,
  { name, live }: Pick<Change<object>, "name" | "live">,
  world: World,
): Promise<Step[]> {
  const grants = await heldGrants(`${objectType} ${live.name}`, objectId(namespace, live.name), world);
  return regrant(`${objectType} ${name}`, grants);
}
