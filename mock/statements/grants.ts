import { allPrivileges, isPrivilegeOf } from "../access/grantable";
import { authorizeTransfer, grantorOf, mayRevoke } from "../access/requirements";
import { insufficient, OWNERSHIP } from "../access/rights";
import { granteeKey, granteeOf } from "../access/roles";
import type { Context } from "../account";
import { wrongKind } from "../catalog/names";
import type { Entity, Grant, Job } from "../catalog/types";
import { invented, SqlError } from "../errors";
import { status } from "../result";
import type { Parser } from "../sql/parser";
import {
  checkReach,
  findGrantee,
  type Holder,
  holdersOf,
  parseGrantee,
  parseTarget,
  rewriteGrants,
} from "./grant-targets";
import type { Statement, Statements } from "./objects";

type Asked = string[] | "ALL";

function parsePrivileges(p: Parser): Asked {
  if (p.acceptAny(["ALL", "ALL PRIVILEGES"])) return "ALL";
  return p.separated(() =>
    p
      .until((word) => word === "," || word === "ON")
      .map(({ value }) => value)
      .join(" ")
      .replaceAll(" . ", "."),
  );
}

/** As they are stored and listed: IMPORTED PRIVILEGES is USAGE. */
function privilegesMeant({ entity, kind, field }: Holder, asked: Asked): string[] {
  const privileges = asked === "ALL" ? allPrivileges(kind, entity) : asked;
  const invalid = privileges.find(
    (it) => !isPrivilegeOf(kind, entity, it) && !(field === "futureGrants" && it === OWNERSHIP),
  );
  if (invalid) throw invented(`Invalid object type '${kind}' for privilege '${invalid}'.`, "003008", "42601");
  return privileges.map((it) => (it === "IMPORTED PRIVILEGES" ? "USAGE" : it));
}

export function newGrant(
  ctx: Context,
  privilege: string,
  grantee: string,
  grantedBy: string,
  grantOption = false,
): Grant {
  return { privilege, grantee, grantOption, grantedBy, createdOn: ctx.account.now() };
}

function addGrant(ctx: Context, holder: Holder, added: Grant): void {
  const same = ({ privilege, grantee }: Grant): boolean =>
    privilege === added.privilege && grantee === added.grantee;
  rewriteGrants(ctx, holder, (grants) =>
    grants.some(same)
      ? grants.map((it) => (same(it) ? { ...it, grantOption: it.grantOption || added.grantOption } : it))
      : [...grants, added],
  );
}

const grant: Statement = (p) => {
  const inherited = p.accept("INHERITED");
  const asked = parsePrivileges(p);
  const target = parseTarget(p, inherited);
  const named = parseGrantee(p, "TO");
  const grantOption = !inherited && p.accept("WITH GRANT OPTION");
  return (ctx) => {
    const holders = holdersOf(ctx, target);
    const grantee = findGrantee(ctx, named);
    const wanted = holders.flatMap((holder) => {
      const { entity, field } = holder;
      checkReach(ctx, grantee, entity);
      return privilegesMeant(holder, asked).map((privilege) => {
        const grantor =
          field === "grants" ? grantorOf(ctx, entity, privilege) : entity.owner || ctx.session.role;
        return { holder, privilege, grantor };
      });
    });
    const refused = wanted.filter(({ grantor }) => grantor === undefined);
    // ALL PRIVILEGES means those that the role may pass on.
    if (refused.length > 0 && (asked !== "ALL" || refused.length === wanted.length))
      throw insufficient(ctx, refused[0]!.holder.entity, `the right to grant ${refused[0]!.privilege}`);
    for (const { holder, privilege, grantor } of wanted) {
      if (grantor !== undefined)
        addGrant(ctx, holder, newGrant(ctx, privilege, granteeKey(grantee), grantor, grantOption));
    }
    if (refused.length === 0) return status();
    const missing = [...new Set(refused.map(({ privilege }) => privilege))].join(", ");
    throw new SqlError("003011", "42501", `Grant partially executed: privileges [${missing}] not granted.`);
  };
};

/** What was passed on with the grant option, and on from there. */
function passedOn({ owner, grants }: Entity, revoked: Grant[]): Grant[] {
  const found = new Set(revoked);
  for (const { privilege, grantee, grantOption } of found) {
    if (!grantOption || grantee === owner) continue;
    for (const it of grants) if (it.privilege === privilege && it.grantedBy === grantee) found.add(it);
  }
  return [...found].slice(revoked.length);
}

function dependentGrant({ catalog }: Context, entity: Entity, { privilege, grantee }: Grant): SqlError {
  const to = granteeOf(catalog, grantee)?.name;
  const message = `Dependent grant of privilege '${privilege}' on securable '${entity.name}' to role '${to}' exists.`;
  return new SqlError("003036", "23001", `SQL execution error: ${message}`);
}

const revoke: Statement = (p) => {
  const inherited = p.accept("INHERITED");
  const optionOnly = p.accept("GRANT OPTION FOR");
  const asked = parsePrivileges(p);
  const target = parseTarget(p, inherited);
  const named = parseGrantee(p, "FROM");
  const cascades = !inherited && p.acceptAny(["RESTRICT", "CASCADE"]) === "CASCADE";
  return (ctx) => {
    if (
      target.kind === "INTERACTIVE TABLE" &&
      !target.bulk &&
      ctx.quirks.revokeOnInteractiveTable === "refused"
    )
      throw invented("REVOKE takes TABLE for an interactive table.", "001003", "42000");
    const holders = holdersOf(ctx, target);
    if (
      target.kind === "TABLE" &&
      holders[0]?.kind === "INTERACTIVE TABLE" &&
      ctx.quirks.revokeOnTable === "refused"
    )
      throw wrongKind(holders[0].entity, "TABLE");
    const grantee = granteeKey(findGrantee(ctx, named));
    for (const holder of holders) {
      const { entity, field } = holder;
      const privileges = privilegesMeant(holder, asked);
      rewriteGrants(ctx, holder, (grants) => {
        const revoked = grants.filter(
          (it) =>
            it.grantee === grantee &&
            privileges.includes(it.privilege) &&
            (field !== "grants" || mayRevoke(ctx, entity, it)),
        );
        const dependent = field === "grants" ? passedOn(entity, revoked) : [];
        if (dependent.length > 0 && !cascades) throw dependentGrant(ctx, entity, dependent[0]!);
        return grants.flatMap((it) => {
          if (revoked.includes(it)) return optionOnly ? { ...it, grantOption: false } : [];
          return dependent.includes(it) ? [] : it;
        });
      });
    }
    return status();
  };
};

function transfer(ctx: Context, entity: Entity, owner: string, current: string | undefined): void {
  authorizeTransfer(ctx, entity, owner);
  const dependent = entity.kind.endsWith("ROLE") ? undefined : entity.grants[0];
  if (dependent && !current) throw dependentGrant(ctx, entity, dependent);
  if (entity.kind === "TASK" && (entity as Job).started)
    throw invented(`Task ${entity.name} must be suspended first.`);
  const grants = current?.startsWith("REVOKE")
    ? []
    : entity.grants.map((it) => ({ ...it, grantedBy: owner }));
  ctx.catalog.update(entity, { owner, grants });
}

const grantOwnership: Statement = (p) => {
  const target = parseTarget(p);
  const named = parseGrantee(p, "TO");
  if (!named.kind.endsWith("ROLE")) throw p.unexpected(p.peek(-2));
  const current = p.acceptAny(["COPY CURRENT GRANTS", "REVOKE CURRENT GRANTS"]);
  return (ctx) => {
    const holders = holdersOf(ctx, target);
    const role = findGrantee(ctx, named);
    for (const holder of holders) {
      checkReach(ctx, role, holder.entity);
      if (holder.field === "grants") transfer(ctx, holder.entity, granteeKey(role), current);
      else
        rewriteGrants(ctx, holder, (grants) => [
          ...grants.filter(({ privilege }) => privilege !== OWNERSHIP),
          newGrant(ctx, OWNERSHIP, granteeKey(role), holder.entity.owner),
        ]);
    }
    return status();
  };
};

export const grants: Statements = { GRANT: grant, "GRANT OWNERSHIP": grantOwnership, REVOKE: revoke };
