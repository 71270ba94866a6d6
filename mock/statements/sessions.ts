import { may } from "../access/requirements";
import { activeRoles, isAdmin, rolesOfUser } from "../access/roles";
import type { Context } from "../account";
import { ACCOUNT_ID } from "../catalog/catalog";
import { complete, probe } from "../catalog/names";
import type { Entity, Path, SecondaryRoles } from "../catalog/types";
import { cannotOperate } from "../errors";
import { status } from "../result";
import type { Parser } from "../sql/parser";
import type { Statement, Statements } from "./objects";

/** The database or schema that a session can use by this name, or the warehouse that it can run on. */
export function usable(ctx: Context, kind: string, path: Path): Entity | undefined {
  const entity = probe(ctx, kind, path);
  return entity && (kind !== "WAREHOUSE" || may(ctx, "run on a warehouse", entity)) ? entity : undefined;
}

function use(given?: "WAREHOUSE" | "DATABASE" | "SCHEMA"): Statement {
  return (p) => {
    const path = p.path();
    const kind = given ?? (path.length === 1 ? "DATABASE" : "SCHEMA");
    return (ctx) => {
      const full = complete(ctx, kind, path);
      if (!usable(ctx, kind, full)) throw cannotOperate();
      const [name, schema = "PUBLIC"] = full as [string, string?];
      Object.assign(ctx.session, kind === "WAREHOUSE" ? { warehouse: name } : { database: name, schema });
      return status();
    };
  };
}

/** As a login can, a session takes any role that exists. A task or alert has only its owner's. */
const useRole: Statement = (p) => {
  const path = p.path();
  return (ctx) => {
    const role = ctx.catalog.child(ACCOUNT_ID, "ROLE", complete(ctx, "ROLE", path)[0]!);
    if (!role || (ctx.session.job && !isAdmin(ctx) && !activeRoles(ctx).has(role.name)))
      throw cannotOperate();
    ctx.session.role = role.name;
    return status();
  };
};

export function parseSecondaryRoles(p: Parser): SecondaryRoles {
  if (p.accept("ALL")) return "ALL";
  return p.accept("NONE") ? [] : p.separated(() => p.name());
}

const useSecondaryRoles: Statement = (p) => {
  const roles = parseSecondaryRoles(p);
  return (ctx) => {
    const granted = rolesOfUser(ctx);
    if (roles !== "ALL" && roles.some((role) => !granted.has(role))) throw cannotOperate();
    ctx.session.secondaryRoles = roles;
    return status();
  };
};

export const sessions: Statements = {
  USE: use(),
  "USE WAREHOUSE": use("WAREHOUSE"),
  "USE DATABASE": use("DATABASE"),
  "USE SCHEMA": use("SCHEMA"),
  "USE ROLE": useRole,
  "USE SECONDARY ROLE": useSecondaryRoles,
  "USE SECONDARY ROLES": useSecondaryRoles,
};
