import type { Context } from "../account";
import { underscored } from "../catalog/kinds";
import { find, fullName } from "../catalog/names";
import type { Container, Entity, Grant } from "../catalog/types";
import { type Row, trueFalse } from "../result";
import type { Parser } from "../sql/parser";
import { findObject, parseObject } from "./grants";
import type { Execution, Statements } from "./objects";
import { limited, parseLimit, shown } from "./show";

const TO_COLUMNS =
  "created_on, privilege, granted_on, name, granted_to, grantee_name, grant_option, granted_by";
const OF_COLUMNS = "created_on, role, granted_to, grantee_name, granted_by";
const FUTURE_COLUMNS = "created_on, privilege, grant_on, name, grant_to, grantee_name, grant_option";

function cells(grant: Grant): Row {
  return {
    created_on: new Date(grant.createdOn),
    privilege: grant.privilege,
    granted_to: grant.toUser ? "USER" : "ROLE",
    grantee_name: grant.grantee,
    grant_option: trueFalse(grant.grantOption),
    granted_by: grant.grantedBy,
    granted_by_role_type: "ROLE",
  };
}

function grantsOn(ctx: Context, entity: Entity): Row[] {
  const { owner, createdOn, kind } = entity;
  const ownership = {
    privilege: "OWNERSHIP",
    grantee: owner,
    grantOption: true,
    grantedBy: owner,
    createdOn,
  };
  const name = kind === "ACCOUNT" ? entity.name : fullName(ctx, entity);
  const granted_on = underscored(kind.replace("HYBRID ", ""));
  return [...(owner ? [ownership] : []), ...entity.grants].map((it) => ({
    ...cells(it),
    granted_on,
    name,
    role: entity.name,
  }));
}

function futureGrantsIn(ctx: Context, container: Container): Row[] {
  return (container.futureGrants ?? []).map((grant) => {
    const grant_on = underscored(grant.on);
    return { ...cells(grant), grant_on, name: `${fullName(ctx, container)}.<${grant_on}>`, grant_to: "ROLE" };
  });
}

function listing(p: Parser, what: string, columns: string, rows: (ctx: Context) => Row[]): Execution {
  const limit = parseLimit(p);
  return (ctx) => shown(ctx, what, columns, limited(rows(ctx), limit));
}

function grantsTo<E extends Entity>(
  p: Parser,
  kind: string,
  rowsOf: (ctx: Context, entity: E) => Row[],
): (ctx: Context) => Row[] {
  const path = p.path();
  return (ctx) => {
    const { name } = find(ctx, kind, path);
    return ctx.catalog
      .referring<E>(`role:${name}`)
      .sort((a, b) => a.id - b.id)
      .flatMap((entity) => rowsOf(ctx, entity))
      .filter((row) => row.grantee_name === name && row.granted_to === kind);
  };
}

export const grantListings: Statements = {
  "SHOW GRANTS ON": (p) => {
    const target = parseObject(p);
    return listing(p, "GRANTS", `${TO_COLUMNS}, granted_by_role_type`, (ctx) =>
      grantsOn(ctx, findObject(ctx, target)),
    );
  },
  "SHOW GRANTS TO ROLE": (p) => listing(p, "GRANTS", TO_COLUMNS, grantsTo(p, "ROLE", grantsOn)),
  "SHOW GRANTS TO USER": (p) => listing(p, "GRANTS", OF_COLUMNS, grantsTo(p, "USER", grantsOn)),
  "SHOW GRANTS OF ROLE": (p) => {
    const path = p.path();
    return listing(p, "GRANTS", OF_COLUMNS, (ctx) =>
      grantsOn(ctx, find(ctx, "ROLE", path)).filter(({ privilege }) => privilege === "USAGE"),
    );
  },
  "SHOW FUTURE GRANTS IN": (p) => {
    const level = p.oneOf(["DATABASE", "SCHEMA"]);
    const path = p.path();
    return listing(p, "FUTURE GRANTS", FUTURE_COLUMNS, (ctx) => futureGrantsIn(ctx, find(ctx, level, path)));
  },
  "SHOW FUTURE GRANTS TO ROLE": (p) =>
    listing(p, "FUTURE GRANTS", FUTURE_COLUMNS, grantsTo(p, "ROLE", futureGrantsIn)),
};
