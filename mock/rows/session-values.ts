// What the mock can answer with no rows and no query engine.
import { activeRoles, granteeOf, rolesOfUser } from "../access/roles";
import type { Context } from "../account";
import { find } from "../catalog/names";
import { type Cell, type Result, tabulate } from "../result";
import { constant } from "../sql/constant";
import { splitAlias } from "../sql/expression-shape";
import { parsePath, Parser } from "../sql/parser";
import { parseQuery } from "../sql/query";
import { getDdl } from "../statements/ddl";
import { CATALOG_SOURCES } from "../statements/information-schema";
import type { AnalysedQuery } from "./store";
import type { Relation } from "../catalog/types";

function secondaryRolesCell(ctx: Context): string {
  const { secondaryRoles } = ctx.session;
  const roles =
    secondaryRoles === "ALL"
      ? [...rolesOfUser(ctx)].filter((key) => granteeOf(ctx.catalog, key)?.kind === "ROLE")
      : secondaryRoles;
  return JSON.stringify({ roles: roles.join(), value: String(secondaryRoles) });
}

/** The value of a function that describes the session. Undefined for any other. */
export function sessionValue(ctx: Context, name: string): Cell | undefined {
  const { session, account, catalog } = ctx;
  // A login may name any role.
  if (name === "CURRENT_AVAILABLE_ROLES")
    return JSON.stringify(catalog.referring("kind:ROLE").map((role) => role.name));
  const values = new Map<string, Cell | undefined>([
    ["CURRENT_ROLE", session.role],
    ["CURRENT_USER", session.user],
    ["CURRENT_WAREHOUSE", session.warehouse],
    ["CURRENT_DATABASE", session.database],
    ["CURRENT_SCHEMA", session.schema],
    ["CURRENT_ACCOUNT", account.name],
    ["CURRENT_ACCOUNT_NAME", account.name.split("-").at(-1)],
    ["CURRENT_ORGANIZATION_NAME", account.name.split("-")[0]],
    ["CURRENT_REGION", "AWS_US_WEST_2"],
    ["CURRENT_VERSION", "9.0.0"],
    ["CURRENT_SECONDARY_ROLES", secondaryRolesCell(ctx)],
    ["CURRENT_SCHEMAS", JSON.stringify(session.schema ? [`${session.database}.${session.schema}`] : [])],
    ["SYSTEM$SHOW_ACTIVE_BEHAVIOR_CHANGE_BUNDLES", "[]"],
    ["CURRENT_SESSION", String(session.id)],
    ["CURRENT_TIMESTAMP", new Date(account.now())],
  ]);
  return values.has(name) ? (values.get(name) ?? null) : undefined;
}

/** These take literals only. */
const CATALOG_FUNCTIONS: Record<string, (ctx: Context, values: string[]) => Cell> = {
  GET_DDL: (ctx, [type = "", name = "", qualifies]) => getDdl(ctx, type, name, qualifies === "true"),
  SYSTEM$LAST_CHANGE_COMMIT_TIME(ctx, [name = ""]) {
    const { writtenOn, createdOn } = find<Relation>(ctx, "TABLE", parsePath(name));
    return (writtenOn ?? createdOn) * 1_000_000;
  },
  SYSTEM$GET_TAG(ctx, [tag = "", name = "", domain = ""]) {
    const wanted = ctx.catalog.pathOf(find(ctx, "TAG", parsePath(tag))).join("\0");
    const rows = CATALOG_SOURCES.TAG_REFERENCES!.rows(ctx, { 0: name, 1: domain }, "");
    return (
      rows.find((row) => [row.TAG_DATABASE, row.TAG_SCHEMA, row.TAG_NAME].join("\0") === wanted)?.TAG_VALUE ??
      null
    );
  },
};

export function valueWithoutRows(ctx: Context, expression: string): Cell | undefined {
  const [, role] = /^IS_ROLE_IN_SESSION\s*\(\s*'([^'\\]*)'\s*\)$/i.exec(expression) ?? [];
  if (role !== undefined) return activeRoles(ctx).has(role);
  const called = /^([\w$]+)\s*\(/.exec(expression)?.[1]!.toUpperCase() ?? "";
  if (Object.hasOwn(CATALOG_FUNCTIONS, called)) {
    const p = new Parser(expression);
    p.next();
    const values = p.expressions().map(constant);
    if (p.done && !values.includes(undefined)) return CATALOG_FUNCTIONS[called]!(ctx, values.map(String));
  }
  const [, name, seconds] = /^([\w$]+)\s*\(\s*(\d*)\s*\)$/.exec(expression.toUpperCase()) ?? [];
  if (name === "SYSTEM$WAIT") return `waited ${seconds} seconds`;
  return name === undefined ? constant(expression) : sessionValue(ctx, name);
}

export function selectWithoutRows(ctx: Context, { sql, columns }: AnalysedQuery): Result | undefined {
  const p = new Parser(sql);
  const [select, ...others] = parseQuery(p).terms;
  if (!select || !("items" in select) || others.length + select.from.length + select.clauses.length > 0)
    return undefined;
  const values = select.items.map(({ tokens }) =>
    valueWithoutRows(ctx, p.text(splitAlias(tokens).expression)),
  );
  if (values.includes(undefined)) return undefined;
  const names = columns.map(({ name }) => name);
  return tabulate(names, [Object.fromEntries(names.map((name, at) => [name, values[at]]))]);
}
