import { z } from "zod";
import { objectId } from "../../model/ids";
import { fullName, idOf, type Kind, type Properties, type SpecOf, type Value } from "../../model/kind";
import { conflictIf } from "../../model/problems";
import { hazard } from "../../model/steps";
import type { Row, World } from "../../model/world";
import { joinName, splitName } from "../../sql/identifiers";
import { excerpt, TextError } from "../../sql/text-error";
import { holderInRow, MOST_ROWS, onePartName, showGrants, whole } from "./held";
import { ROLES } from "../../model/listings";
import { catchingTextErrors, reference } from "../../model/values";

export interface Grantee {
  type: "ROLE" | "USER";
  name: string;
}

/** A name alone is a role's. */
export function parseGrantee(text: string): Grantee {
  const [, type = "ROLE", name = text] = /^\s*(role|user)\s+(\S.*)$/is.exec(text) ?? [];
  const parts = splitName(name);
  if (parts.length > 1)
    throw new TextError(`${excerpt(name)} has more than one part. Put it in double quotes.`);
  return { type: type.toUpperCase() as Grantee["type"], name: joinName(parts) };
}

const given = z.union([z.string(), z.strictObject({ user: z.string() })], {
  error: 'Give a role, or { user: "NAME" }.',
});

/** Its normal form is the text after TO: `ROLE ANALYST`, `USER ALICE`. */
const grantee: Value<string> = {
  schema: catchingTextErrors(given, (input) => {
    const { type, name } = parseGrantee(typeof input === "string" ? input : `USER ${input.user}`);
    return `${type} ${name}`;
  }).meta({ tsType: "Role | string | { user: pulumi.Input<string> }" }),
  mapNames(text, map) {
    const { type, name } = parseGrantee(text);
    return `${type} ${map(type.toLowerCase(), name)}`;
  },
};

const properties = {
  role: { ...reference("role", 1, ["Role"]), doc: "The role that is given.", required: true },
  to: {
    ...grantee,
    doc: 'The role that inherits it, or `{ user: "NAME" }` for a user who may then use it.',
    required: true,
  },
} satisfies Properties;

export type RoleGrantSpec = SpecOf<typeof properties>;

async function findGrant(spec: RoleGrantSpec, world: World): Promise<Row | undefined> {
  const { role, to } = spec;
  const { type, name } = parseGrantee(to);
  if (!(await world.account.find(ROLES, role))) return undefined;
  const about = [objectId("role", role), objectId(type.toLowerCase(), name), idOf(roleGrant, spec)];
  const holders = await showGrants("GRANTS OF ROLE", objectId("role", role), world, about);
  const found = holders.find((row) => holderInRow(row) === to);
  if (found || holders.length < MOST_ROWS) return found;
  if (type === "ROLE" && !(await world.account.find(ROLES, name))) return undefined;
  return whole(
    await showGrants(`GRANTS TO ${type}`, objectId(type.toLowerCase(), name), world, about),
    `the roles of ${to}`,
  ).find((row) => onePartName(row.role ?? (row.granted_on === "ROLE" ? row.name : "")) === role);
}

export const roleGrant: Kind<RoleGrantSpec> = {
  name: "RoleGrant",
  doc: "Gives a role to another role or to a user.",
  objectType: "ROLE",
  namespace: "role-grant",
  properties,
  listings: [ROLES],
  linkedBy: ["role", "to"],
  adoptsSilently: true,

  validate: ({ role, to }) => [
    ...conflictIf(to === `ROLE ${role}`, "to", "A role cannot be given to itself. Name another."),
    ...conflictIf(role === "PUBLIC", "role", "Every user and role has PUBLIC already. Remove this resource."),
  ],

  async observe(spec, world) {
    const row = await findGrant(spec, world);
    return row && { name: fullName(roleGrant, spec), row, values: { ...spec } };
  },

  create: ({ role, to }) => [{ sql: `GRANT ROLE ${role} TO ${to}` }],
  alter: () => [],

  drop({ role, to }) {
    return [
      {
        sql: `REVOKE ROLE ${role} FROM ${to}`,
        hazards: [hazard("downtime", `${to} loses the role ${role}.`)],
      },
    ];
  },
};
