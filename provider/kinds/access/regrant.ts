// Grants that a new object must get back from the one that it replaces.
import { askGrants } from "./held";
import { OWNERSHIP } from "./securables";
import { type ObjectId, objectId } from "../../model/ids";
import type { Change, Kind } from "../../model/kind";
import type { Step } from "../../model/steps";
import type { World } from "../../model/world";
import { canonicalName, quoteName } from "../../sql/identifiers";
import { clauses } from "../../sql/literals";
import { ROLES } from "../../model/listings";
import type { HeldGrant } from "../../model/notes";
import { isYes } from "../../model/values";

/** All grants on an object. Ownership counts if it is not the deploying role's own. */
export async function heldGrants(objectType: string, id: ObjectId, world: World): Promise<HeldGrant[]> {
  const [rows, roles] = await Promise.all([
    askGrants(`GRANTS ON ${objectType}`, id, world),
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
        grantee: name,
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
  const grants = await heldGrants(objectType, objectId(namespace, live.name), world);
  return regrant(`${objectType} ${name}`, grants);
}
