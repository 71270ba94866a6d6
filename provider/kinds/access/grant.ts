import { coveredByFutureGrant } from "./order";
import { fullName, idOf, type Kind, type Live, type Properties, type SpecOf } from "../../model/kind";
import { owedTo } from "../../model/notes";
import { hazard, type Step } from "../../model/steps";
import type { World } from "../../model/world";
import { clauses } from "../../sql/literals";
import { type Held, heldOn } from "./held";
import { checkPrivileges, privilegeSet } from "./privileges";
import { grantTarget, parseTarget, spellingsOf, targetId } from "./targets";
import { ROLES } from "../../model/listings";
import { flag, reference } from "../../model/values";

const properties = {
  role: { ...reference("role", 1, ["Role"]), doc: "The role that gets the privileges.", required: true },
  on: {
    ...grantTarget,
    doc: 'A resource; a type and a name, such as `"TABLE SHOP.SERVING.ORDERS"`; `"ACCOUNT"`; or `{ future: "TABLES", in: schema }`.',
    required: true,
  },
  privileges: {
    ...privilegeSet,
    doc: "Such as `SELECT` or `EXECUTE TASK`. Others that the role holds are left alone.",
    required: true,
  },
  withGrantOption: { ...flag, doc: "Whether the role may grant them to others.", fresh: false },
} satisfies Properties;

export type GrantSpec = SpecOf<typeof properties>;
type Link = Pick<GrantSpec, "role" | "on">;

function give({ role, on, withGrantOption }: GrantSpec, privileges: readonly string[]): Step[] {
  const sql = `GRANT ${privileges.join(", ")} ON ${on} TO ROLE ${role}`;
  return privileges.length > 0 ? [{ sql: clauses(sql, withGrantOption && "WITH GRANT OPTION") }] : [];
}

function revoke({ role, on }: Link, privileges: readonly string[], only?: "GRANT OPTION FOR"): Step[] {
  if (privileges.length === 0) return [];
  const list = privileges.join(", ");
  // The reference for REVOKE asks for plain TABLE here.
  const sql = clauses("REVOKE", only, `${list} ON ${on.replace(/^INTERACTIVE /, "")} FROM ROLE ${role}`);
  return [{ sql, hazards: only ? [] : [hazard("downtime", `${role} loses ${list} on ${on}.`)] }];
}

/** Another Grant or a future grant may do part of the work first, and the statement must stay as it was previewed. */
function allIfAny(privileges: string[], isNeeded: (privilege: string) => boolean | undefined): string[] {
  return privileges.some(isNeeded) ? privileges : [];
}

/** Takes back what `before` gave, but for what some resource of the program declares. */
function withdraw(link: Link & Partial<GrantSpec>, before: GrantSpec, held: Held, world: World): Step[] {
  const declared = spellingsOf(parseTarget(link.on)).flatMap(
    (on) => world.program.specsOf(idOf(grant, { ...link, on })) as Partial<GrantSpec>[],
  );
  const declaring = (privilege: string): Partial<GrantSpec>[] =>
    [link, ...declared].filter(({ privileges }) => privileges?.includes(privilege));
  const unwanted = before.privileges.filter((each) => declaring(each).length === 0);
  const overGranted = before.privileges.filter(
    (each) =>
      before.withGrantOption &&
      !unwanted.includes(each) &&
      // One that says false revokes the option itself.
      declaring(each).every(({ withGrantOption }) => withGrantOption === undefined),
  );
  return [
    ...revoke(
      link,
      allIfAny(unwanted, (each) => each in held),
    ),
    ...revoke(
      link,
      allIfAny(overGranted, (each) => held[each]),
      "GRANT OPTION FOR",
    ),
  ];
}

/** A grant has no row of its own: `row` has all that the role holds on the object. */
function heldIn(live: Live<GrantSpec>): Held {
  return live.row as Held;
}

export const grant: Kind<GrantSpec> = {
  name: "Grant",
  doc: "Privileges of a role on one object, on the account, or on the future objects of a schema or database.",
  objectType: "ROLE",
  namespace: "grant",
  properties,
  listings: [ROLES],
  linkedBy: ["role", "on"],
  sharedBy: "privileges",
  adoptsSilently: true,

  validate: ({ privileges, on }) => checkPrivileges(privileges, parseTarget(on).securable),

  comesBefore: ({ on }, program) => (on === undefined ? [] : coveredByFutureGrant(parseTarget(on), program)),

  async observe(spec, world) {
    const { role, on } = spec;
    const target = parseTarget(on);
    const held = await heldOn(role, target, idOf(grant, spec), world);
    if (
      target.securable.namespace === "relation" &&
      !target.future &&
      spec.privileges.some((each) => !(each in held))
    ) {
      const { grants = [] } = await owedTo(target.name, world);
      for (const { to, grantee, privilege, option } of grants)
        if (to === "ROLE" && grantee === role) held[privilege] ||= option;
    }
    const privileges = spec.privileges.filter((each) => each in held);
    if (privileges.length === 0) return undefined;
    const options = privileges.map((each) => held[each]);
    const withGrantOption = spec.withGrantOption ? options.every(Boolean) : options.some(Boolean);
    return { name: fullName(grant, spec), row: held, values: { role, on, privileges, withGrantOption } };
  },

  create: (spec) => give(spec, spec.privileges),

  alter({ previous, desired, live }, world) {
    const held = heldIn(live);
    const { privileges, withGrantOption } = desired;
    const lacks = (each: string): boolean | undefined => !(each in held) || (withGrantOption && !held[each]);
    const lacking = allIfAny(
      privileges.filter((each) => lacks(each) || !previous?.privileges.includes(each)),
      lacks,
    );
    const overGranted = privileges.filter((each) => withGrantOption === false && held[each]);
    // Granting comes last: after a failure, the state would not know of the new privileges.
    return [
      ...(previous ? withdraw(desired, previous, held, world) : []),
      ...revoke(desired, overGranted, "GRANT OPTION FOR"),
      ...give(desired, lacking),
    ];
  },

  drop(spec, live, world) {
    const { role, on } = spec;
    const touches = [targetId(parseTarget(on))];
    return withdraw({ role, on }, spec, heldIn(live), world).map((step) => ({ ...step, touches }));
  },
};
