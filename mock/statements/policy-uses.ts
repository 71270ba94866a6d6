// Putting policies on tables, views and columns, and taking them off.
import { authorizeApply } from "../access/requirements";
import type { Context } from "../account";
import { underscored } from "../catalog/kinds";
import { find } from "../catalog/names";
import type { Path, Relation } from "../catalog/types";
import { invalidIdentifier, invented, SqlError } from "../errors";
import { splitType } from "../sql/data-types";
import { quoteName } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import type { Actions, Change } from "./alterations";
import { applicable } from "./labels";

export const LIFECYCLE = "STORAGE LIFECYCLE POLICY";
const ROW_ACCESS = "ROW ACCESS POLICY";
export const BEFORE_COLUMNS: Record<string, string> = {
  "MASKING POLICY": "USING",
  [ROW_ACCESS]: "ON",
  [LIFECYCLE]: "ON",
  "AGGREGATION POLICY": "ENTITY KEY",
  "JOIN POLICY": "ALLOWED JOIN KEYS",
};

export interface PolicyClause {
  kind: string;
  path: Path;
  column?: string;
  arguments: string[];
}

export function parsePolicyClause(p: Parser, kind: string, column?: string): PolicyClause {
  const path = p.path();
  const lead = BEFORE_COLUMNS[kind];
  if (lead === "ON" && !p.sees(lead)) throw p.unexpected();
  return { kind, path, column, arguments: lead && p.accept(lead) ? p.names() : [] };
}

function checkLifecycle(relation: Relation, tier: unknown): void {
  const allowed =
    ["TABLE", "DYNAMIC TABLE", "ICEBERG TABLE"].includes(relation.kind) ||
    (relation.kind === "INTERACTIVE TABLE" && !relation.refresh);
  if (!allowed) throw invented(`'${relation.name}' cannot have a storage lifecycle policy.`);
  if (typeof tier !== "string") return;
  if ((relation.archiveTier ??= tier) !== tier)
    throw invented(`Table '${relation.name}' archives to ${relation.archiveTier} for good.`);
}

export function attachPolicy(ctx: Context, relation: Relation, clause: PolicyClause, force = false): void {
  const { kind, path, column } = clause;
  const policy = applicable(ctx, kind, path);
  const passed = clause.arguments.length === 0 && kind === "MASKING POLICY" ? [column!] : clause.arguments;
  const families = passed.map((name) => {
    const type = relation.columns.find((it) => it.name === name)?.type;
    if (type === undefined && !relation.openColumns) throw invalidIdentifier(quoteName(name));
    return type && splitType(type).family;
  });
  const expected = (policy.props.ARGUMENT_TYPES as string[]).map((type) => splitType(type).family);
  // The types of a query's columns are partly guessed, so only their number is held against the policy.
  const fits =
    expected.length === passed.length &&
    (relation.query !== undefined ||
      relation.interactive ||
      expected.every((family, at) => family === families[at]));
  if (expected.length > 0 && !fits)
    throw invented(`The columns do not match the signature of policy '${policy.name}'.`, "003554", "22000");
  if (kind === LIFECYCLE) checkLifecycle(relation, policy.props.ARCHIVE_TIER);
  const held = relation.policies.find(
    (use) => use.kind === kind && use.column === column && ctx.catalog.get(use.policy),
  );
  if (held && !force && !(column !== undefined && held.policy === policy.id)) {
    const only = `Only one ${underscored(kind)} is allowed at a time.`;
    throw new SqlError(
      "003549",
      "23505",
      `Object ${column ?? relation.name} already has a ${underscored(kind)}. ${only}`,
    );
  }
  detachPolicy(ctx, relation, kind, column);
  relation.policies.push({ policy: policy.id, kind, column, arguments: clause.arguments });
}

export function detachPolicy(ctx: Context, relation: Relation, kind: string, column?: string): void {
  const held = relation.policies.find((use) => use.kind === kind && use.column === column);
  const policy = held && ctx.catalog.get(held.policy);
  if (policy) authorizeApply(ctx, policy);
  relation.policies = relation.policies.filter((use) => use.kind !== kind || use.column !== column);
}

function attachAction(kind: string, forcible: boolean): Actions<Relation>[string] {
  return (p) => {
    const clause = parsePolicyClause(p, kind);
    const force = forcible && p.accept("FORCE");
    return (draft, ctx) => attachPolicy(ctx, draft, clause, force);
  };
}

const detachAction = (kind: string) => (): Change<Relation> => (draft, ctx) => detachPolicy(ctx, draft, kind);

export const policyActions: Actions<Relation> = {
  "ADD ROW ACCESS POLICY": attachAction(ROW_ACCESS, false),
  "DROP ROW ACCESS POLICY": (p) => {
    const path = p.path();
    const next = p.accept(", ADD ROW ACCESS POLICY") ? parsePolicyClause(p, ROW_ACCESS) : undefined;
    return (draft, ctx) => {
      const { id, name } = find(ctx, ROW_ACCESS, path);
      if (!draft.policies.some(({ policy }) => policy === id))
        throw invented(`Policy ${name} is not attached to ${draft.name}.`);
      detachPolicy(ctx, draft, ROW_ACCESS);
      if (next) attachPolicy(ctx, draft, next);
    };
  },
  "DROP ALL ROW ACCESS POLICIES": detachAction(ROW_ACCESS),
  "SET AGGREGATION POLICY": attachAction("AGGREGATION POLICY", true),
  "UNSET AGGREGATION POLICY": detachAction("AGGREGATION POLICY"),
  "SET JOIN POLICY": attachAction("JOIN POLICY", true),
  "UNSET JOIN POLICY": detachAction("JOIN POLICY"),
};

/** Views have none. */
export const lifecycleActions: Actions<Relation> = {
  "ADD STORAGE LIFECYCLE POLICY": attachAction(LIFECYCLE, false),
  "DROP STORAGE LIFECYCLE POLICY": detachAction(LIFECYCLE),
};
