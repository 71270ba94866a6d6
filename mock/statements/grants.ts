import type { Context } from "../account";
import { ALL_KINDS, pluralOf, SCHEMA_KINDS } from "../catalog/kinds";
import { find } from "../catalog/names";
import type { Container, Entity, Grant, Job, Path, Warehouse } from "../catalog/types";
import { invented, SqlError } from "../errors";
import { list, status } from "../result";
import type { Parser } from "../sql/parser";
import { isInteractive } from "./compute";
import type { Statement, Statements } from "./objects";
import { inScope } from "./show";

const TABLE = "SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, APPLYBUDGET, EVOLVE SCHEMA";
const PRIVILEGES: Record<string, string> = {
  ACCOUNT: `CREATE WAREHOUSE, CREATE DATABASE, CREATE ROLE, CREATE USER, CREATE INTEGRATION, CREATE REPLICATION GROUP,
    CREATE NOTIFICATION INTEGRATION, EXECUTE TASK, EXECUTE MANAGED TASK, EXECUTE ALERT, EXECUTE MANAGED ALERT,
    MANAGE GRANTS, MANAGE WAREHOUSES, MONITOR EXECUTION, MONITOR USAGE, APPLY TAG, APPLY MASKING POLICY,
    APPLY ROW ACCESS POLICY, APPLY AGGREGATION POLICY, APPLY JOIN POLICY, APPLY STORAGE LIFECYCLE POLICY`,
  WAREHOUSE: "USAGE, OPERATE, MODIFY, MONITOR, APPLYBUDGET",
  DATABASE: "USAGE, MONITOR, MODIFY, CREATE SCHEMA, CREATE DATABASE ROLE, APPLYBUDGET",
  SCHEMA: `USAGE, MONITOR, MODIFY, APPLYBUDGET, ADD SEARCH OPTIMIZATION, ${SCHEMA_KINDS.map((kind) => `CREATE ${kind}`).join()}`,
  TABLE,
  "HYBRID TABLE": TABLE,
  "INTERACTIVE TABLE": "SELECT, MONITOR, REFERENCES",
  "DYNAMIC TABLE": "SELECT, OPERATE, MONITOR",
  VIEW: "SELECT, REFERENCES",
  "MATERIALIZED VIEW": "SELECT, REFERENCES, APPLYBUDGET",
  TASK: "OPERATE, MONITOR, APPLYBUDGET",
  ALERT: "OPERATE, MONITOR",
  "RESOURCE MONITOR": "MODIFY, MONITOR",
  "REPLICATION GROUP": "MODIFY, MONITOR, REPLICATE",
  STAGE: "USAGE, READ, WRITE",
};
const KIND_BY_PLURAL = Object.fromEntries(["SCHEMA", ...SCHEMA_KINDS].map((kind) => [pluralOf(kind), kind]));

interface Target {
  kind: string;
  path: Path;
  bulk?: { when: string; level: string };
}

/** One list of grants that a statement changes. */
interface Holder {
  entity: Entity;
  kind: string;
  future: boolean;
}

export function parseObject(p: Parser): Target {
  return p.accept("ACCOUNT") ? { kind: "ACCOUNT", path: [] } : { kind: p.oneOf(ALL_KINDS), path: p.path() };
}

export function findObject(ctx: Context, { kind, path }: Target): Entity {
  return kind === "ACCOUNT" ? ctx.catalog.account : find(ctx, kind, path);
}

function parseTarget(p: Parser): Target {
  p.expect("ON");
  const when = p.acceptAny(["ALL", "FUTURE"]);
  if (!when) return parseObject(p);
  const kind = KIND_BY_PLURAL[p.oneOf(KIND_BY_PLURAL)]!;
  p.expect("IN");
  return { kind, bulk: { when, level: p.oneOf(["DATABASE", "SCHEMA"]) }, path: p.path() };
}

function holdersOf(ctx: Context, target: Target): Holder[] {
  const { kind, path, bulk } = target;
  const scope = bulk && find(ctx, bulk.level, path);
  if (bulk?.when === "FUTURE") return [{ entity: scope!, kind, future: true }];
  const entities = bulk
    ? inScope(ctx, kind, { level: bulk.level, path }, (it) => it.kind.replace("HYBRID ", "") === kind)
    : [findObject(ctx, target)];
  return entities.map((entity) => ({ entity, kind: entity.kind, future: false }));
}

function parsePrivileges(p: Parser): string[] | "ALL" {
  if (p.acceptAny(["ALL", "ALL PRIVILEGES"])) return "ALL";
  return p.separated(() =>
    p
      .until((word) => word === "," || word === "ON")
      .map(({ value }) => value)
      .join(" "),
  );
}

function privilegesOn({ entity, kind, future }: Holder, asked: string[] | "ALL"): string[] {
  const valid = list(PRIVILEGES[kind] ?? (/POLICY|TAG/.test(kind) ? "APPLY" : "USAGE"));
  if (kind === "WAREHOUSE" && isInteractive(entity as Warehouse)) valid.push("MANAGE ATTACHED TABLES");
  if (asked === "ALL") return valid;
  const invalid = asked.find((it) => !valid.includes(it) && !(future && it === "OWNERSHIP"));
  if (invalid) throw invented(`Invalid object type '${kind}' for privilege '${invalid}'.`, "003008", "42601");
  return asked;
}

function rewrite(ctx: Context, { entity, kind, future }: Holder, change: (grants: Grant[]) => Grant[]): void {
  if (!future) return ctx.catalog.update(entity, { grants: change(entity.grants) });
  const all = (entity as Container).futureGrants;
  const changed = change(all.filter(({ on }) => on === kind)).map((grant) => ({ ...grant, on: kind }));
  ctx.catalog.update(entity as Container, {
    futureGrants: [...all.filter(({ on }) => on !== kind), ...changed],
  });
}

function parseGrantee(p: Parser, preposition: string): Path {
  p.expect(preposition);
  p.accept("ROLE");
  return p.path();
}

function newGrant(
  ctx: Context,
  { entity }: Holder,
  privilege: string,
  grantee: string,
  grantOption: boolean,
): Grant {
  return {
    privilege,
    grantee,
    grantOption,
    grantedBy: entity.owner || ctx.session.role,
    createdOn: ctx.account.now(),
  };
}

const grant: Statement = (p) => {
  const asked = parsePrivileges(p);
  const target = parseTarget(p);
  const role = parseGrantee(p, "TO");
  const grantOption = p.accept("WITH GRANT OPTION");
  return (ctx) => {
    const holders = holdersOf(ctx, target);
    const grantee = find(ctx, "ROLE", role).name;
    for (const holder of holders) {
      for (const privilege of privilegesOn(holder, asked)) {
        rewrite(ctx, holder, (grants) => {
          const held = grants.find((it) => it.privilege === privilege && it.grantee === grantee);
          if (held) held.grantOption ||= grantOption;
          return held ? grants : [...grants, newGrant(ctx, holder, privilege, grantee, grantOption)];
        });
      }
    }
    return status();
  };
};

const revoke: Statement = (p) => {
  const optionOnly = p.accept("GRANT OPTION FOR");
  const asked = parsePrivileges(p);
  const target = parseTarget(p);
  const role = parseGrantee(p, "FROM");
  p.acceptAny(["RESTRICT", "CASCADE"]);
  return (ctx) => {
    if (
      target.kind === "INTERACTIVE TABLE" &&
      !target.bulk &&
      ctx.quirks.revokeOnInteractiveTable === "refused"
    ) {
      throw invented("REVOKE takes TABLE for an interactive table.", "001003", "42000");
    }
    const holders = holdersOf(ctx, target);
    const grantee = find(ctx, "ROLE", role).name;
    for (const holder of holders) {
      const privileges = privilegesOn(holder, asked);
      rewrite(ctx, holder, (grants) =>
        grants.flatMap((it) => {
          if (it.grantee !== grantee || !privileges.includes(it.privilege)) return it;
          return optionOnly ? { ...it, grantOption: false } : [];
        }),
      );
    }
    return status();
  };
};

function transfer(ctx: Context, entity: Entity, owner: string, current: string | undefined): void {
  const dependent = entity.kind === "ROLE" ? undefined : entity.grants[0];
  if (dependent && !current) {
    throw new SqlError(
      "003036",
      "23001",
      `SQL execution error: Dependent grant of privilege '${dependent.privilege}' on securable '${entity.name}' to role '${dependent.grantee}' exists.`,
    );
  }
  if (entity.kind === "TASK" && (entity as Job).started)
    throw invented(`Task ${entity.name} must be suspended first.`);
  const grants = current?.startsWith("REVOKE")
    ? []
    : entity.grants.map((it) => ({ ...it, grantedBy: owner }));
  ctx.catalog.update(entity, { owner, grants });
}

const grantOwnership: Statement = (p) => {
  const target = parseTarget(p);
  const role = parseGrantee(p, "TO");
  const current = p.acceptAny(["COPY CURRENT GRANTS", "REVOKE CURRENT GRANTS"]);
  return (ctx) => {
    const holders = holdersOf(ctx, target);
    const owner = find(ctx, "ROLE", role).name;
    for (const holder of holders) {
      if (!holder.future) transfer(ctx, holder.entity, owner, current);
      else
        rewrite(ctx, holder, (grants) => [
          ...grants.filter(({ privilege }) => privilege !== "OWNERSHIP"),
          newGrant(ctx, holder, "OWNERSHIP", owner, false),
        ]);
    }
    return status();
  };
};

export const grants: Statements = { GRANT: grant, "GRANT OWNERSHIP": grantOwnership, REVOKE: revoke };
