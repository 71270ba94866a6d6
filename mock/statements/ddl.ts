// GET_DDL for tables and views. It tells of a policy or tag even where the role may not know which it is.
import { mayApply, mayReadDefinition } from "../access/requirements";
import { sees } from "../access/rights";
import type { Context } from "../account";
import { find, fullName } from "../catalog/names";
import type { Column, Constraint, Entity, Relation } from "../catalog/types";
import { cannotOperate, unsupported } from "../errors";
import { formatLag } from "../sql/lag";
import { literal, quoteName } from "../sql/lexer";
import { parsePath } from "../sql/parser";
import { BEFORE_COLUMNS } from "./policy-uses";

/** The full name of a policy that DESCRIBE or GET_DDL finds on an object, unless it is kept from the role. */
export function policyNameShown(ctx: Context, policy: Entity): string | undefined {
  return ctx.quirks.hiddenPolicyName === "shown" || mayApply(ctx, policy) ? fullName(ctx, policy) : undefined;
}

const names = (columns: string[]): string => `(${columns.map(quoteName).join(", ")})`;
const joined = (parts: unknown[], separator = " "): string => parts.filter(Boolean).join(separator);

function policyClauses(ctx: Context, { policies }: Relation, column?: string): string[] {
  return policies.flatMap((use) => {
    const policy = use.column === column ? ctx.catalog.get(use.policy) : undefined;
    const columns = use.arguments.length > 0 && `${BEFORE_COLUMNS[use.kind]} ${names(use.arguments)}`;
    return policy
      ? joined([`WITH ${use.kind}`, policyNameShown(ctx, policy) ?? "#unknown_policy", columns])
      : [];
  });
}

function tagsClause(ctx: Context, tags: Entity["tags"] = {}): string | false {
  const pairs = Object.entries(tags).flatMap(([id, value]) => {
    const tag = ctx.catalog.get(Number(id));
    if (!tag) return [];
    return sees(ctx, tag) ? `${fullName(ctx, tag)}=${literal(value)}` : "#UNKNOWN_TAG='#UNKNOWN_VALUE'";
  });
  return pairs.length > 0 && `WITH TAG (${pairs.join(", ")})`;
}

function columnLine(ctx: Context, relation: Relation, column: Column): string {
  const { name, type, collation, nullable, identity, expression, comment } = column;
  const definition = [
    type,
    collation && `COLLATE '${collation}'`,
    expression && `AS (${expression})`,
    !nullable && "NOT NULL",
    column.default !== undefined && `DEFAULT ${column.default}`,
    identity?.replace("IDENTITY", "autoincrement").toLowerCase(),
  ];
  return joined([
    quoteName(name),
    ...(relation.query === undefined ? definition : []),
    ...policyClauses(ctx, relation, name),
    tagsClause(ctx, column.tags),
    comment && `COMMENT ${literal(comment)}`,
  ]);
}

function constraintLine(ctx: Context, { name, type, columns, check, references, rely }: Constraint): string {
  const target = references && ctx.catalog.get(references.table);
  return joined([
    !name.startsWith("SYS_CONSTRAINT_") && `constraint ${quoteName(name)}`,
    type.toLowerCase(),
    check === undefined ? names(columns) : `(${check})`,
    target && `references ${fullName(ctx, target)}${names(references.columns)}`,
    rely && "rely",
  ]);
}

function refreshClauses({ props, refresh }: Relation): unknown[] {
  if (!refresh) return [];
  return [
    props.TARGET_LAG ? `target_lag = '${formatLag(props.TARGET_LAG)}'` : "scheduler = DISABLE",
    props.REFRESH_MODE && `refresh_mode = ${props.REFRESH_MODE}`,
    props.INITIALIZE && `initialize = ${props.INITIALIZE}`,
    `warehouse = ${quoteName(String(props.WAREHOUSE))}`,
    refresh.requiresUser && "require user",
    refresh.frozenWhere && `frozen where (${refresh.frozenWhere})`,
  ];
}

export function getDdl(ctx: Context, type: string, name: string, qualifies = false): string {
  if (!/^(DYNAMIC[ _])?TABLE$|^VIEW$/i.test(type)) throw unsupported(`GET_DDL of a ${type}`);
  const relation = find<Relation>(ctx, "OBJECT", parsePath(name));
  const { kind, clusterBy, props, query } = relation;
  if (!mayReadDefinition(ctx, relation)) throw cannotOperate();
  const lines = [
    ...relation.columns.map((column) => columnLine(ctx, relation, column)),
    ...relation.constraints.map((constraint) => constraintLine(ctx, constraint)),
    ...relation.indexes
      .filter(({ constraint }) => constraint === undefined)
      .map((it) =>
        joined([
          `INDEX ${quoteName(it.name)}${names(it.columns)}`,
          it.include.length > 0 && `INCLUDE ${names(it.include)}`,
        ]),
      ),
  ];
  const text = joined([
    "create or replace",
    relation.secure && "secure",
    relation.transient && kind.endsWith("TABLE") && "transient",
    relation.interactive && relation.base && "interactive",
    kind,
    qualifies ? fullName(ctx, relation) : quoteName(relation.name),
    `(\n\t${lines.join(",\n\t")}\n)`,
    clusterBy && `cluster by (${clusterBy.join(", ")})`,
    ...refreshClauses(relation),
    ...policyClauses(ctx, relation),
    tagsClause(ctx, relation.tags),
    props.COMMENT && `COMMENT=${literal(props.COMMENT)}`,
    query && `as ${query}`,
  ]);
  return `${text};`;
}
