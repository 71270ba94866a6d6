import { inheritedGrantsOn, OWNERSHIP, sees } from "../access/rights";
import { granteeKey, granteeOf } from "../access/roles";
import type { Context } from "../account";
import { underscored } from "../catalog/kinds";
import { fullName } from "../catalog/names";
import type { Container, Entity, Grant } from "../catalog/types";
import { type Row, trueFalse } from "../result";
import { qualified } from "../sql/lexer";
import { findGrantee, findObject, parseObject } from "./grant-targets";
import type { Statement, Statements } from "./objects";
import { limited, parseLimit, shown } from "./show";

const TO_COLUMNS =
  "created_on, privilege, granted_on, name, granted_to, grantee_name, grant_option, granted_by";
const INHERITANCE_COLUMNS = "is_inherited, inherited_from, inherited_from_database, inherited_from_schema";
const OF_COLUMNS = "created_on, role, granted_to, grantee_name, granted_by";
const FUTURE_COLUMNS = "created_on, privilege, grant_on, name, grant_to, grantee_name, grant_option";

type Keep = (grant: Grant) => boolean;
type Rows = (ctx: Context, entity: Entity, keep: Keep) => Row[];

function granteeName({ catalog, quirks }: Context, grantee: Entity): string {
  const path = quirks.databaseRolePrefix ? catalog.pathOf(grantee) : [grantee.name];
  return quirks.granteeName === "quoted" ? qualified(path) : path.join(".");
}

/** No row for a grant to something that is gone. */
function rowOf(ctx: Context, grant: Grant, more: Row, from?: Entity): Row[] {
  const grantee = granteeOf(ctx.catalog, grant.grantee);
  if (!grantee) return [];
  const grantor = granteeOf(ctx.catalog, grant.grantedBy);
  const [inherited_from_database = "", inherited_from_schema = ""] = from ? ctx.catalog.pathOf(from) : [];
  return [
    {
      created_on: new Date(grant.createdOn),
      privilege: grant.privilege,
      granted_to: underscored(grantee.kind),
      grant_to: underscored(grantee.kind),
      grantee_name: granteeName(ctx, grantee),
      grant_option: trueFalse(grant.grantOption),
      granted_by: grantor?.name ?? "",
      granted_by_role_type: underscored(grantor?.kind ?? "ROLE"),
      is_inherited: trueFalse(from),
      inherited_from: from?.kind ?? "",
      inherited_from_database,
      inherited_from_schema,
      ...more,
    },
  ];
}

function subjectCells(ctx: Context, entity: Entity): Row {
  const name = entity.kind === "ACCOUNT" ? entity.name : fullName(ctx, entity);
  const role = entity.kind === "ROLE" ? entity.name : name;
  return { granted_on: underscored(entity.kind.replace("HYBRID ", "")), name, role };
}

const directGrants: Rows = (ctx, entity, keep) => {
  const { owner, createdOn } = entity;
  const ownership = { privilege: OWNERSHIP, grantee: owner, grantOption: true, grantedBy: owner, createdOn };
  return [ownership, ...entity.grants]
    .filter(keep)
    .flatMap((it) => rowOf(ctx, it, subjectCells(ctx, entity)));
};

const inheritedGrantsIn: Rows = (ctx, container, keep) =>
  (container.inheritedGrants ?? [])
    .filter(keep)
    .flatMap((it) => rowOf(ctx, it, { granted_on: underscored(it.on), name: "" }, container));

const futureGrantsIn: Rows = (ctx, container, keep) =>
  ((container as Partial<Container>).futureGrants ?? []).filter(keep).flatMap((it) => {
    const grant_on = underscored(it.on);
    return rowOf(ctx, it, { grant_on, name: `${fullName(ctx, container)}.<${grant_on}>` });
  });

const allGrantsOn: Rows = (ctx, entity, keep) => [
  ...directGrants(ctx, entity, keep),
  ...inheritedGrantsOn(ctx.catalog, entity).flatMap((it) =>
    rowOf(ctx, it, subjectCells(ctx, entity), it.from),
  ),
];

const members: Rows = (ctx, role) => directGrants(ctx, role, ({ privilege }) => privilege === "USAGE");

/** The rows of every object that a grantee holds something on. */
function heldBy(...sources: Rows[]): Rows {
  return (ctx, grantee) => {
    const key = granteeKey(grantee);
    // Seeing a role is seeing which roles it was granted.
    const visible = (entity: Entity): boolean => entity.kind.endsWith("ROLE") || sees(ctx, entity);
    return ctx.catalog
      .referring(`role:${key}`)
      .filter(visible)
      .sort((a, b) => a.id - b.id)
      .flatMap((entity) => sources.flatMap((rows) => rows(ctx, entity, (it) => it.grantee === key)));
  };
}

const rolesHeld = heldBy((ctx, entity, keep) =>
  entity.kind.endsWith("ROLE") ? directGrants(ctx, entity, keep) : [],
);

/** `kinds` are the keywords that can name its subject. */
function listing(what: string, columns: string, kinds: string[] | undefined, rows: Rows): Statement {
  return (p) => {
    const kind = kinds && p.oneOf(kinds);
    const subject = kind ? { kind, path: kind === "ACCOUNT" ? [] : p.path() } : parseObject(p);
    const limit = parseLimit(p);
    return (ctx) =>
      shown(
        ctx,
        what,
        columns,
        limited(
          rows(ctx, findObject(ctx, subject), () => true),
          limit,
        ),
      );
  };
}

const ROLES = ["ROLE", "DATABASE ROLE"];
const CONTAINERS = ["DATABASE", "SCHEMA"];
const HELD_COLUMNS = `${TO_COLUMNS}, ${INHERITANCE_COLUMNS}`;

const ofUser: Statement = (p) => {
  const path = p.done || p.sees("LIMIT") ? undefined : p.path();
  const limit = parseLimit(p);
  return (ctx) => {
    const own = !path || path[0] === ctx.session.user;
    const user = (own ? findGrantee : findObject)(ctx, { kind: "USER", path: path ?? [ctx.session.user] });
    return shown(
      ctx,
      "GRANTS",
      OF_COLUMNS,
      limited(
        rolesHeld(ctx, user, () => true),
        limit,
      ),
    );
  };
};

export const grantListings: Statements = {
  "SHOW GRANTS": (p) => {
    if (!p.done && !p.sees("LIMIT")) throw p.unexpected();
    return ofUser(p);
  },
  "SHOW GRANTS ON": listing(
    "GRANTS",
    `${TO_COLUMNS}, granted_by_role_type, ${INHERITANCE_COLUMNS}`,
    undefined,
    allGrantsOn,
  ),
  "SHOW GRANTS TO": listing(
    "GRANTS",
    HELD_COLUMNS,
    [...ROLES, "SHARE"],
    heldBy(directGrants, inheritedGrantsIn),
  ),
  "SHOW GRANTS TO USER": ofUser,
  "SHOW GRANTS OF": listing("GRANTS", OF_COLUMNS, ROLES, members),
  "SHOW INHERITED GRANTS IN": listing("GRANTS", HELD_COLUMNS, [...CONTAINERS, "ACCOUNT"], inheritedGrantsIn),
  "SHOW FUTURE GRANTS IN": listing("FUTURE GRANTS", FUTURE_COLUMNS, CONTAINERS, futureGrantsIn),
  "SHOW FUTURE GRANTS TO": listing("FUTURE GRANTS", FUTURE_COLUMNS, ROLES, heldBy(futureGrantsIn)),
};
