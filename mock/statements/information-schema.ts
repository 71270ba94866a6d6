// The parts of INFORMATION_SCHEMA that describe the catalog.
import { may, mayListPolicy } from "../access/requirements";
import { insufficient, sees } from "../access/rights";
import type { Context } from "../account";
import { isRelation, underscored } from "../catalog/kinds";
import { complete, find, fullName } from "../catalog/names";
import type { Entity, PolicyUse, Relation } from "../catalog/types";
import { invented } from "../errors";
import type { Row } from "../result";
import { splitType } from "../sql/data-types";
import { qualified } from "../sql/lexer";
import { parsePath } from "../sql/parser";
import { columnNamed } from "./columns";
import { effective } from "./parameters";
import { inScope } from "./show";
import { maskedFamily, policiesOfTag } from "./tags";

/** By name, or by position for an argument without one. */
export type CatalogArguments = Record<string, string>;

interface Source {
  columns: string;
  rows(ctx: Context, args: CatalogArguments, database: string): Partial<Row>[];
}

/** Any kind of table or view is asked for as a table. */
function subject<E extends Entity>(ctx: Context, name = "", domain = ""): E {
  const kind = domain.toUpperCase().replaceAll("_", " ");
  return kind === "ACCOUNT"
    ? (ctx.catalog.account as E)
    : find<E>(ctx, kind === "TABLE" ? "OBJECT" : kind, parsePath(name));
}

const allRelations = (ctx: Context): Relation[] =>
  inScope<Relation>(ctx, "TABLE", { level: "ACCOUNT", path: [] }, () => true);

function referenceCells(ctx: Context, entity: Entity): Partial<Row> {
  const [REF_DATABASE_NAME, REF_SCHEMA_NAME] = ctx.catalog.pathOf(entity).slice(0, -1);
  const REF_ENTITY_DOMAIN = underscored(entity.kind.replace(/HYBRID |INTERACTIVE /, ""));
  return { REF_DATABASE_NAME, REF_SCHEMA_NAME, REF_ENTITY_NAME: entity.name, REF_ENTITY_DOMAIN };
}

type Attached = { policy: Entity; tag?: Entity } & Partial<Pick<PolicyUse, "column" | "arguments">>;

/** The masks that tags bring to the columns that have none of their own. */
function masksFromTags({ catalog }: Context, relation: Relation): Attached[] {
  return relation.columns.flatMap(({ name, type, tags = {} }) => {
    if (relation.policies.some(({ kind, column }) => kind === "MASKING POLICY" && column === name)) return [];
    return [tags, ...catalog.lineage(relation).map((it) => it.tags)]
      .flatMap((held) => Object.keys(held).flatMap((id) => catalog.get(Number(id)) ?? []))
      .flatMap((tag) => policiesOfTag(catalog, tag).map((policy) => ({ policy, tag, column: name })))
      .filter(({ policy }) => maskedFamily(policy) === splitType(type).family)
      .slice(0, 1);
  });
}

function policiesOn(ctx: Context, entity: Entity): Attached[] {
  if (!isRelation(entity)) return policiesOfTag(ctx.catalog, entity).map((policy) => ({ policy }));
  const direct = entity.policies.flatMap((use) => {
    const policy = ctx.catalog.get(use.policy);
    return policy ? { ...use, policy } : [];
  });
  return [...direct, ...masksFromTags(ctx, entity)];
}

function policyRows(ctx: Context, entity: Entity, attached: Attached[]): Partial<Row>[] {
  return attached
    .filter(({ policy }) => mayListPolicy(ctx, policy, entity))
    .map(({ policy, tag, column, arguments: passed = [] }) => {
      const [POLICY_DB, POLICY_SCHEMA, POLICY_NAME] = ctx.catalog.pathOf(policy);
      const [TAG_DATABASE, TAG_SCHEMA, TAG_NAME] = tag ? ctx.catalog.pathOf(tag) : [];
      const others = column === undefined ? passed : passed.slice(1);
      return {
        POLICY_DB,
        POLICY_SCHEMA,
        POLICY_NAME,
        POLICY_KIND: underscored(policy.kind),
        ...referenceCells(ctx, entity),
        REF_COLUMN_NAME: column,
        REF_ARG_COLUMN_NAMES:
          others.length > 0 ? `[ ${others.map((name) => JSON.stringify(name)).join(", ")} ]` : null,
        TAG_DATABASE,
        TAG_SCHEMA,
        TAG_NAME,
        POLICY_STATUS: "ACTIVE",
      };
    });
}

function policyReferences(ctx: Context, args: CatalogArguments): Partial<Row>[] {
  if (args.POLICY_NAME !== undefined) {
    const name = qualified(complete(ctx, "MASKING POLICY", parsePath(args.POLICY_NAME)));
    return allRelations(ctx).flatMap((it) =>
      policyRows(
        ctx,
        it,
        policiesOn(ctx, it).filter(({ policy }) => fullName(ctx, policy) === name),
      ),
    );
  }
  const entity = subject(ctx, args.REF_ENTITY_NAME, args.REF_ENTITY_DOMAIN);
  if (entity.kind === "INTERACTIVE TABLE" && ctx.quirks.interactivePolicyReferences === "refused")
    throw invented(`'${entity.name}' is not of the domain ${args.REF_ENTITY_DOMAIN}.`);
  const attached = policiesOn(ctx, entity);
  const rows = policyRows(ctx, entity, attached);
  if (rows.length === 0 && attached.length > 0 && ctx.quirks.hiddenPolicyReferences === "error")
    throw insufficient(ctx, entity, "APPLY on its policies");
  return rows;
}

function metricReferences(ctx: Context, args: CatalogArguments): Partial<Row>[] {
  ctx.account.requireEnterprise("DATA METRIC FUNCTION");
  const wanted = args.METRIC_NAME && qualified(complete(ctx, "FUNCTION", parsePath(args.METRIC_NAME)));
  const relations = wanted
    ? allRelations(ctx)
    : [subject<Relation>(ctx, args.REF_ENTITY_NAME, args.REF_ENTITY_DOMAIN)];
  return relations.flatMap((relation) =>
    (relation.metrics ?? [])
      .filter(({ metric }) => (!wanted || qualified(metric) === wanted) && may(ctx, "read rows", relation))
      .map(({ metric: [METRIC_DATABASE_NAME, METRIC_SCHEMA_NAME, METRIC_NAME], columns, suspended }) => ({
        METRIC_DATABASE_NAME,
        METRIC_SCHEMA_NAME,
        METRIC_NAME,
        ...referenceCells(ctx, relation),
        REF_ARGUMENTS: columns.map((name) => ({ domain: "COLUMN", name })),
        SCHEDULE: effective(ctx, relation, "DATA_METRIC_SCHEDULE"),
        SCHEDULE_STATUS: suspended ? "SUSPENDED" : "STARTED",
        LEVEL: "TABLE",
      })),
  );
}

/** For each purpose, the contact of the object or of its nearest container that has one. */
function contacts(ctx: Context, args: CatalogArguments): Partial<Row>[] {
  const found = new Map<string, Partial<Row>[]>();
  for (const { kind, contacts: held = {} } of ctx.catalog.lineage(subject(ctx, args[0], args[1])).reverse()) {
    for (const [PURPOSE, id] of Object.entries(held)) {
      const { EMAIL_DISTRIBUTION_LIST, URL, USERS = [null] } = ctx.catalog.get(id)?.props ?? { USERS: [] };
      found.set(
        PURPOSE,
        [USERS]
          .flat()
          .map((USER) => ({ PURPOSE, EMAIL_DISTRIBUTION_LIST, URL, USER, LEVEL: domainOf(kind) })),
      );
    }
  }
  return [...found.values()].flat();
}

type Tagged = Pick<Entity, "kind" | "tags">;
const domainOf = (kind: string): string => kind.replace(/.*(TABLE|VIEW)$/, "TABLE");

/** The tags on an object or its column, and those that it inherits. LEVEL says which. */
function tagReferences(ctx: Context, entity: Entity, column?: Relation["columns"][number]): Partial<Row>[] {
  const holders: Tagged[] = [
    ...(column ? [{ kind: "COLUMN", tags: column.tags ?? {} }] : []),
    ...ctx.catalog.lineage(entity),
  ];
  const [OBJECT_DATABASE, OBJECT_SCHEMA] = ctx.catalog.pathOf(entity).slice(0, -1);
  return [...new Set(holders.flatMap(({ tags }) => Object.keys(tags)))].flatMap((id) => {
    const tag = ctx.catalog.get(Number(id));
    if (!tag || !sees(ctx, tag)) return [];
    const [TAG_DATABASE, TAG_SCHEMA, TAG_NAME] = ctx.catalog.pathOf(tag);
    const holder = holders.find(({ tags }) => id in tags)!;
    return {
      TAG_DATABASE,
      TAG_SCHEMA,
      TAG_NAME,
      TAG_VALUE: holder.tags[id],
      LEVEL: domainOf(holder.kind),
      OBJECT_DATABASE,
      OBJECT_SCHEMA,
      OBJECT_NAME: entity.name,
      DOMAIN: domainOf(holders[0]!.kind),
      COLUMN_NAME: column?.name,
      APPLY_METHOD: holder === holders[0] ? "MANUAL" : "INHERITED",
    };
  });
}

function tagsOfSubject(ctx: Context, args: CatalogArguments): Partial<Row>[] {
  if (args[1]?.toUpperCase() !== "COLUMN") return tagReferences(ctx, subject(ctx, args[0], args[1]));
  const path = parsePath(args[0] ?? "");
  const relation = find<Relation>(ctx, "OBJECT", path.slice(0, -1));
  return tagReferences(ctx, relation, columnNamed(relation, path.at(-1)!));
}

const TAG_COLUMNS = `TAG_DATABASE, TAG_SCHEMA, TAG_NAME, TAG_VALUE, LEVEL, OBJECT_DATABASE, OBJECT_SCHEMA,
  OBJECT_NAME, DOMAIN, COLUMN_NAME, APPLY_METHOD`;

export const CATALOG_SOURCES: Record<string, Source> = {
  DATA_METRIC_FUNCTION_REFERENCES: {
    columns: `METRIC_DATABASE_NAME, METRIC_SCHEMA_NAME, METRIC_NAME, ARGUMENT_SIGNATURE, DATA_TYPE, REF_DATABASE_NAME,
      REF_SCHEMA_NAME, REF_ENTITY_NAME, REF_ENTITY_DOMAIN, REF_ARGUMENTS, REF_ID, SCHEDULE, SCHEDULE_STATUS, LEVEL`,
    rows: metricReferences,
  },
  /** This one is in SNOWFLAKE.CORE. */
  GET_CONTACTS: { columns: "PURPOSE, EMAIL_DISTRIBUTION_LIST, URL, USER, LEVEL", rows: contacts },
  POLICY_REFERENCES: {
    columns: `POLICY_DB, POLICY_SCHEMA, POLICY_NAME, POLICY_KIND, REF_DATABASE_NAME, REF_SCHEMA_NAME, REF_ENTITY_NAME,
      REF_ENTITY_DOMAIN, REF_COLUMN_NAME, REF_ARG_COLUMN_NAMES, TAG_DATABASE, TAG_SCHEMA, TAG_NAME, POLICY_STATUS`,
    rows: policyReferences,
  },
  TAG_REFERENCES: { columns: TAG_COLUMNS, rows: tagsOfSubject },
  TAG_REFERENCES_ALL_COLUMNS: {
    columns: TAG_COLUMNS,
    rows(ctx, args) {
      const relation = subject<Relation>(ctx, args[0], args[1]);
      if (!relation.columns) throw invented(`${fullName(ctx, relation)} has no columns.`);
      return relation.columns.flatMap((column) => tagReferences(ctx, relation, column));
    },
  },
  CHECK_CONSTRAINTS: {
    columns: "CONSTRAINT_CATALOG, CONSTRAINT_SCHEMA, CONSTRAINT_TABLE, CONSTRAINT_NAME, CHECK_CLAUSE",
    rows: (ctx, _args, database) =>
      inScope<Relation>(ctx, "TABLE", { level: "DATABASE", path: [database] }, () => true).flatMap(
        (table) => {
          const [CONSTRAINT_CATALOG, CONSTRAINT_SCHEMA, CONSTRAINT_TABLE] = ctx.catalog.pathOf(table);
          return table.constraints
            .filter(({ check }) => check)
            .map(({ name, check }) => ({
              CONSTRAINT_CATALOG,
              CONSTRAINT_SCHEMA,
              CONSTRAINT_TABLE,
              CONSTRAINT_NAME: name,
              CHECK_CLAUSE: check,
            }));
        },
      ),
  },
};
