// Links have no name and no listing of their own, so each kind of link is looked for from its owner.
import { holderInRow, onePartName, showGrants, targetInRow, whole } from "../../provider/kinds/access/held";
import { privilegeSpelling } from "../../provider/kinds/access/privileges";
import { OWNERSHIP, plural, securableNamed } from "../../provider/kinds/access/securables";
import { parseTarget, targetId, targetText } from "../../provider/kinds/access/targets";
import { parseGrantee } from "../../provider/kinds/access/role-grant";
import { attachedTables } from "../../provider/model/listings";
import { isYes } from "../../provider/model/values";
import { type ObjectId, objectId } from "../../provider/model/ids";
import type { Spec } from "../../provider/model/kind";
import { append } from "../../provider/model/program";
import type { Row, World } from "../../provider/model/world";
import type { Code } from "./code";
import type { Found } from "./found";

interface Search {
  world: World;
  objects: ReadonlyMap<ObjectId, Found>;
}

interface LinkSource {
  owner: string;
  /** The links that the owner may have; the kind's `observe` confirms each. */
  find(owner: Found, search: Search): Spec[] | Promise<Spec[]>;
  /** The arguments that a program spells otherwise than their normal form does. */
  inCode?(spec: Spec, variableFor: (id: ObjectId) => Code | undefined): Spec;
}

async function grantRows(what: string, { id, name }: Found, world: World): Promise<Row[]> {
  return whole(await showGrants(`${what} ROLE`, id, world), `the role ${name}`);
}

async function grantsTo(role: Found, { world, objects }: Search): Promise<Spec[]> {
  const rows = await Promise.all(
    ["GRANTS TO", "FUTURE GRANTS TO"].map((what) => grantRows(what, role, world)),
  );
  const groups = new Map<string, string[]>();
  for (const row of rows.flat().filter((it) => !isYes(it.is_inherited))) {
    const privilege = privilegeSpelling(String(row.privilege));
    const type = String(row.granted_on ?? row.grant_on);
    const target = targetInRow(row);
    if (target && privilege !== OWNERSHIP) {
      // SHOW GRANTS may say TABLE for a table of any kind.
      const exact = !target.future && securableNamed(objects.get(targetId(target))?.kind.name ?? "");
      const on = targetText({ ...target, securable: exact || target.securable });
      append(groups, JSON.stringify({ on, withGrantOption: isYes(row.grant_option) }), privilege);
    } else if (
      type !== "ROLE" ||
      privilege === OWNERSHIP ||
      !objects.has(objectId("role", onePartName(row.name)))
    ) {
      role.remarks.push(`The program does not express its ${privilege} on ${type} ${String(row.name)}.`);
    }
  }
  return [...groups].map(([key, privileges]) => ({
    ...(JSON.parse(key) as Spec),
    role: role.name,
    privileges: [...new Set(privileges)].sort(),
  }));
}

export const LINK_SOURCES: Record<string, LinkSource> = {
  AttachedTable: {
    owner: "InteractiveWarehouse",
    find({ name, live, remarks }) {
      const tables = attachedTables(live.row);
      if (!tables) remarks.push("This account does not name its attached tables. Declare them yourself.");
      return (tables ?? []).map((table) => ({ warehouse: name, table }));
    },
  },

  FallbackWarehouse: { owner: "InteractiveWarehouse", find: ({ name }) => [{ warehouse: name }] },

  RoleGrant: {
    owner: "Role",
    async find(role, { world }) {
      const holders = new Set((await grantRows("GRANTS OF", role, world)).map(holderInRow));
      return [...holders].map((to) => ({ role: role.name, to }));
    },
    inCode({ to }, variableFor) {
      const { type, name } = parseGrantee(String(to));
      return { to: type === "USER" ? { user: name } : (variableFor(objectId("role", name)) ?? name) };
    },
  },

  Grant: {
    owner: "Role",
    find: grantsTo,
    inCode({ on }, variableFor) {
      const target = parseTarget(String(on));
      const variable = variableFor(targetId(target));
      return {
        on: target.future
          ? { future: plural(target.securable.type), in: variable ?? target.name }
          : (variable ?? on),
      };
    },
  },
};
