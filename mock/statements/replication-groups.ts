// The primary side only. Nothing is ever replicated.
import { authorize } from "../access/requirements";
import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Container, Entity } from "../catalog/types";
import { schedule } from "../clock/schedule";
import { invalidValue, invented, unsupported } from "../errors";
import { list, type Row } from "../result";
import type { Parser } from "../sql/parser";
import {
  type Clauses,
  parseOptions,
  type Reader,
  type Readers,
  readProps,
  reference,
  text,
} from "../sql/properties";
import { type Actions, alterStatement, propertyActions, renameAction } from "./alterations";
import { containerCells, DATABASE_COLUMNS } from "./containers";
import { tagClause } from "./labels";
import { create, dropStatement, parseCreation, type Statements } from "./objects";
import { commonCells, inScope, parseLike, shown } from "./show";

const KIND = "REPLICATION GROUP";
const OBJECT_TYPES =
  list(`ACCOUNT PARAMETERS, DATABASES, EXTERNAL VOLUMES, INTEGRATIONS, NETWORK POLICIES, RESOURCE MONITORS, ROLES,
  SHARES, USERS, WAREHOUSES`);
const INTEGRATION_TYPES = list("SECURITY, API, STORAGE, EXTERNAL ACCESS, NOTIFICATION").map(
  (it) => `${it} INTEGRATIONS`,
);

const REPLICATION_SCHEDULE: Reader = (raw, property, ctx) => {
  if (!/^USING\s|^\d+\s(M|MINUTES?)$/i.test(raw.text)) throw invalidValue(raw.text, property);
  return schedule(raw, property, ctx);
};

const ERROR_INTEGRATION = reference("INTEGRATION", "send through an integration");
export const GROUP_READERS: Readers = { REPLICATION_SCHEDULE, ERROR_INTEGRATION, COMMENT: text };

/** The properties whose values are lists without parentheses. */
type Lists = Record<string, string[]>;

function listClauses(p: Parser, lists: Lists, items: Record<string, () => string>): Clauses {
  const parse = (name: string): void => {
    lists[name] = [items[name]!()];
    while (p.word(2) !== "=" && p.accept(",")) lists[name].push(items[name]!());
    p.accept(",");
  };
  return Object.fromEntries(Object.keys(items).map((name) => [`${name} =`, () => parse(name)]));
}

const settableLists = (p: Parser): Record<string, () => string> => ({
  OBJECT_TYPES: () => p.oneOf(OBJECT_TYPES),
  ALLOWED_DATABASES: () => p.name(),
  ALLOWED_INTEGRATION_TYPES: () => p.oneOf(INTEGRATION_TYPES),
});

const listed = ({ props }: Entity, name: string): string[] => (props[name] as string[] | undefined) ?? [];

/** Databases are kept by id, so that they stay in their group when renamed. */
function resolved(ctx: Context, name: string, items: string[]): string[] {
  return name === "ALLOWED_DATABASES"
    ? items.map((it) => String(authorize(ctx, "replicate a database", find(ctx, "DATABASE", [it])).id))
    : items;
}

function setLists(ctx: Context, group: Entity, lists: Lists): void {
  if (lists.OBJECT_TYPES?.includes("DATABASES") === false) delete group.props.ALLOWED_DATABASES;
  if (lists.OBJECT_TYPES?.includes("INTEGRATIONS") === false) delete group.props.ALLOWED_INTEGRATION_TYPES;
  for (const [name, items] of Object.entries(lists))
    group.props[name] = [...new Set(resolved(ctx, name, items))];
}

function check(group: Entity, { catalog }: Context): void {
  const types = listed(group, "OBJECT_TYPES");
  const databases = listed(group, "ALLOWED_DATABASES");
  if (databases.length > 0 && !types.includes("DATABASES"))
    throw invented("ALLOWED_DATABASES needs DATABASES among the OBJECT_TYPES.");
  if (types.includes("INTEGRATIONS") !== listed(group, "ALLOWED_INTEGRATION_TYPES").length > 0) {
    throw invented("INTEGRATIONS and ALLOWED_INTEGRATION_TYPES must be set together.");
  }
  if (listed(group, "ALLOWED_ACCOUNTS").some((account) => account.split(".").length !== 2))
    throw invented("An account is named as ORGANIZATION.ACCOUNT.");
  const rival = catalog
    .referring(`kind:${KIND}`)
    .find(
      (other) =>
        other.id !== group.id && listed(other, "ALLOWED_DATABASES").some((id) => databases.includes(id)),
    );
  if (rival) throw invented(`A database already belongs to replication group '${rival.name}'.`);
}

function membership(preposition: "TO" | "FROM"): Actions<Entity>[string] {
  return (p) => {
    const items = p.separated(() => p.path().join("."));
    p.expect(preposition);
    const name = p.oneOf(["ALLOWED_DATABASES", "ALLOWED_ACCOUNTS"]);
    if (preposition === "TO" && name === "ALLOWED_ACCOUNTS") p.accept("IGNORE EDITION CHECK");
    return (group, ctx) => {
      const changed = resolved(ctx, name, items);
      const others = listed(group, name).filter((it) => !changed.includes(it));
      group.props[name] = preposition === "TO" ? [...others, ...changed] : others;
    };
  };
}

const actions: Actions<Entity> = {
  ...renameAction(),
  ...propertyActions({ readers: GROUP_READERS }),
  SET: (p) => {
    const lists: Lists = {};
    const assignments = parseOptions(p, listClauses(p, lists, settableLists(p)));
    if (assignments.size + Object.keys(lists).length === 0) throw p.unexpected();
    return (group, ctx) => {
      Object.assign(group.props, readProps(ctx, KIND, GROUP_READERS, assignments));
      setLists(ctx, group, lists);
    };
  },
  ADD: membership("TO"),
  REMOVE: membership("FROM"),
};

function row(group: Entity, ctx: Context): Partial<Row> {
  const [organization, ...rest] = ctx.account.name.toUpperCase().split("-");
  const account = rest.join("_") || organization;
  const own = `${organization}.${account}`;
  return {
    ...commonCells(group, ctx),
    snowflake_region: "AWS_US_EAST_1",
    account_name: account,
    type: "REPLICATION",
    is_primary: "true",
    primary: `${own}.${group.name}`,
    object_types: listed(group, "OBJECT_TYPES")
      .map((type) => type.replace("ACCOUNT ", ""))
      .sort()
      .join(", "),
    allowed_integration_types: listed(group, "ALLOWED_INTEGRATION_TYPES").join(", "),
    allowed_accounts: [...new Set([own, ...listed(group, "ALLOWED_ACCOUNTS")])].join(", "),
    organization_name: organization,
    account_locator: ctx.account.name,
    replication_schedule: group.props.REPLICATION_SCHEDULE,
    is_listing_auto_fulfillment_group: "false",
  };
}

const COLUMNS = `snowflake_region, created_on, account_name, name, type, comment, is_primary, primary, object_types,
  allowed_integration_types, allowed_accounts, organization_name, account_locator, replication_schedule,
  secondary_state, next_scheduled_refresh, owner, is_listing_auto_fulfillment_group, is_primary_read_only`;

export const replicationGroups: Statements = {
  "CREATE REPLICATION GROUP": (p) => {
    const creation = parseCreation(p, KIND);
    if (creation.orReplace) throw unsupported(`CREATE OR REPLACE ${KIND}`);
    const lists: Lists = {};
    const assignments = parseOptions(p, {
      ...listClauses(p, lists, { ...settableLists(p), ALLOWED_ACCOUNTS: () => p.path().join(".") }),
      ...tagClause(p, creation.tags),
      "IGNORE EDITION CHECK": () => undefined,
    });
    const required = [
      "OBJECT_TYPES",
      "ALLOWED_ACCOUNTS",
      ...(lists.OBJECT_TYPES?.includes("DATABASES") ? ["ALLOWED_DATABASES"] : []),
    ];
    const missing = required.filter((name) => !lists[name]);
    if (missing.length > 0) throw invented(`Missing option(s): ${missing.join(", ")}.`, "002029", "42601");
    return (ctx) =>
      create(ctx, creation, (base) => {
        const group = {
          ...base,
          props: readProps(ctx, KIND, { REPLICATION_SCHEDULE, ERROR_INTEGRATION }, assignments),
        };
        setLists(ctx, group, lists);
        check(group, ctx);
        return group;
      });
  },
  "ALTER REPLICATION GROUP": alterStatement(KIND, actions, { check }),
  "DROP REPLICATION GROUP": dropStatement(KIND),
  "SHOW REPLICATION GROUPS": () => (ctx) =>
    shown(
      ctx,
      "REPLICATION GROUPS",
      COLUMNS,
      inScope(ctx, KIND, {}, () => true).map((group) => row(group, ctx)),
    ),
  // These are the databases that replicate outside any group, which the mock does not do.
  "SHOW REPLICATION DATABASES": (p) => {
    parseLike(p);
    if (p.accept("WITH PRIMARY")) p.path();
    return (ctx) =>
      shown(
        ctx,
        "REPLICATION DATABASES",
        `region_group, snowflake_region, created_on, account_name, name, comment,
        is_primary, primary, replication_allowed_to_accounts, failover_allowed_to_accounts, organization_name, account_locator`,
        [],
      );
  },
  "SHOW DATABASES IN REPLICATION GROUP": (p) => {
    const path = p.path();
    return (ctx) => {
      const databases = listed(find(ctx, KIND, path), "ALLOWED_DATABASES").flatMap(
        (id) => ctx.catalog.get<Container>(Number(id)) ?? [],
      );
      return shown(
        ctx,
        "DATABASES",
        DATABASE_COLUMNS,
        databases.map((it) => ({ ...commonCells(it, ctx), ...containerCells(it, ctx) })),
      );
    };
  },
};
