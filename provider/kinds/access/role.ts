import { type ObjectId, objectId } from "../../model/ids";
import type { Kind, Properties, SpecOf } from "../../model/kind";
import { conflictIf } from "../../model/problems";
import { type Hazard, hazard } from "../../model/steps";
import type { Row, World } from "../../model/world";
import { clauses } from "../../sql/literals";
import { holderInRow, onePartName, showGrants, targetInRow } from "./held";
import { targetId, targetText } from "./targets";
import { someOf } from "../../model/words";
import { OWNERSHIP } from "./securables";
import { ROLES } from "../../model/listings";
import { adopt, allowDataLoss, comment, name } from "../../model/properties";
import { alterSettings, createClauses, liveFromRow } from "../../model/clauses";

export const SYSTEM_ROLES = [
  "ACCOUNTADMIN",
  "GLOBALORGADMIN",
  "ORGADMIN",
  "PUBLIC",
  "SECURITYADMIN",
  "SYSADMIN",
  "USERADMIN",
];

const properties = { name, comment, adopt, allowDataLoss } satisfies Properties;

export type RoleSpec = SpecOf<typeof properties>;

/** What a row of SHOW GRANTS TO ROLE is on, and the resources whose drop would take it away. */
function objectIn(row: Row, role: string): { on: string; goesWith: ObjectId[] } {
  const target = targetInRow(row);
  if (target) {
    const on = targetText(target);
    return { on, goesWith: [objectId("grant", `${role} / ${on}`), targetId(target)] };
  }
  const on = `${String(row.granted_on ?? row.grant_on)} ${String(row.name)}`;
  return { on, goesWith: [objectId("role-grant", `${onePartName(row.name)} / ROLE ${role}`)] };
}

/** The stack's own grants are gone by now, so what is left was made by hand. */
async function lossesOf(role: string, world: World): Promise<Hazard[]> {
  const id = objectId("role", role);
  const [holderRows = [], ...grantRows] = await Promise.all(
    ["GRANTS OF", "GRANTS TO", "FUTURE GRANTS TO"].map((what) => showGrants(`${what} ROLE`, id, world)),
  );
  const stays = (ids: ObjectId[]): boolean => !ids.some((each) => world.isRemoved(each));
  const holders = holderRows
    .map(holderInRow)
    .filter((to) => stays([objectId("role-grant", `${role} / ${to}`)]));
  const grants = grantRows
    .flat()
    .map((row) => ({ privilege: String(row.privilege), ...objectIn(row, role) }))
    .filter(({ goesWith }) => stays(goesWith));
  const owned = grants.filter(({ privilege }) => privilege === OWNERSHIP).map(({ on }) => on);
  const held = grants
    .filter(({ privilege }) => privilege !== OWNERSHIP)
    .map(({ privilege, on }) => `${privilege} on ${on}`);
  const losses = [
    holders.length > 0 && `takes it from ${someOf(holders)}`,
    owned.length > 0 && `hands ${someOf(owned)} to the deploying role`,
    held.length > 0 && `ends its ${someOf(held)}`,
  ].filter(Boolean);
  // Privileges that nobody can use are no loss to refuse, and future grants leave such ones behind.
  const type = holders.length + owned.length > 0 ? "loses-data" : "downtime";
  return losses.length > 0 ? [hazard(type, `Dropping ${role} ${losses.join("; ")}.`)] : [];
}

export const role: Kind<RoleSpec> = {
  name: "Role",
  doc: "An account role. It is dropped only when nobody holds it and it owns nothing.",
  objectType: "ROLE",
  namespace: "role",
  properties,
  listings: [ROLES],

  validate: (spec) =>
    conflictIf(
      SYSTEM_ROLES.includes(spec.name),
      "name",
      `${spec.name} is one of Snowflake's own roles. To grant to it, give its name as a string.`,
    ),

  async observe(spec, world) {
    const row = await world.account.find(ROLES, spec.name);
    return row && liveFromRow(properties, spec.name, row);
  },

  create: (spec) => [{ sql: clauses("CREATE ROLE", spec.name, createClauses(properties, spec)) }],
  alter: (change) => alterSettings(`ALTER ROLE ${change.name}`, properties, change),

  async drop(_spec, live, world) {
    const lastLook = (now: World): Promise<Hazard[]> => lossesOf(live.name, now);
    return [{ sql: `DROP ROLE IF EXISTS ${live.name}`, hazards: await lastLook(world), lastLook }];
  },
};
