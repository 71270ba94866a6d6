// The grammar of CREATE for all kinds of table and view.
import type { MetricUse, Path, Refresh } from "../catalog/types";
import { invented, unsupported } from "../errors";
import { list } from "../result";
import type { Parser } from "../sql/parser";
import { type Assignments, type Clauses, optionalWith, parseOptions } from "../sql/properties";
import { parseQuery, type Query } from "../sql/query";
import { type ColumnClause, parseColumn } from "./columns";
import { acceptConstraint, type ConstraintClause, type IndexClause, parseIndexColumns } from "./constraints";
import { parseMetricUses } from "./metrics";
import { type Creation, labelClauses, parseCreation } from "./objects";
import { LIFECYCLE, parsePolicyClause, type PolicyClause } from "./policy-uses";
import { parseSecondaryRoles } from "./sessions";

export interface Definition {
  creation: Creation;
  modifiers: Set<string>;
  columns: ColumnClause[];
  constraints: ConstraintClause[];
  indexes: IndexClause[];
  assignments: Assignments;
  policies: PolicyClause[];
  metrics: MetricUse[];
  clusterBy?: string[];
  /** COMMENTS and TAGS, from the table that it replaces. */
  copies: Set<string>;
  /** LIKE or CLONE. */
  model?: { path: Path; withRows: boolean };
  /** The clauses that only a dynamic table has. */
  refresh: Pick<Refresh, "frozenWhere" | "requiresUser" | "executeAs" | "secondaryRoles">;
  backfillFrom?: Path;
  query?: { sql: string; parsed: Query };
  /** The statement as typed: up to its options, and whole. */
  head: string;
  text: string;
}

export function parseClusterBy(p: Parser): string[] {
  p.accept("LINEAR");
  return p.expressions();
}

export function parseExecuteAs(p: Parser): Pick<Refresh, "executeAs" | "secondaryRoles"> {
  return {
    executeAs: p.name(),
    secondaryRoles: p.accept("USE SECONDARY ROLES") ? parseSecondaryRoles(p) : undefined,
  };
}

function parseElements(p: Parser, definition: Definition): void {
  p.listOf(() => {
    // Snowflake lets a comma follow the last one.
    if (p.sees(")") && definition.columns.length > 0) return;
    const constraint = acceptConstraint(p);
    if (constraint) definition.constraints.push(constraint);
    else if (definition.creation.kind === "HYBRID TABLE" && p.word(2) === "(" && p.accept("INDEX")) {
      definition.indexes.push(parseIndexColumns(p, p.name()));
    } else definition.columns.push(parseColumn(p, false));
  });
}

/** The clauses that are not of the form `NAME = value`. */
export function definitionClauses(p: Parser, definition: Definition): Clauses {
  const { creation, copies, refresh } = definition;
  const { kind } = creation;
  const copy = (what: string): unknown =>
    what === "GRANTS" ? (creation.copyGrants = true) : copies.add(what);
  const model = (withRows: boolean) => () => (definition.model = { path: p.path(), withRows });
  const frozen = (): string => (refresh.frozenWhere = p.group());
  const policies = list(`ROW ACCESS POLICY, AGGREGATION POLICY, JOIN POLICY, ${LIFECYCLE}`).map(
    (policy) => [policy, () => definition.policies.push(parsePolicyClause(p, policy))] as const,
  );
  const metrics = (): MetricUse[] =>
    p.sees("(") ? p.parenthesized(() => parseMetricUses(p)) : parseMetricUses(p);
  return {
    "CLUSTER BY": () => (definition.clusterBy = parseClusterBy(p)),
    "WITH DATA METRIC FUNCTION": () => definition.metrics.push(...metrics()),
    ...optionalWith(Object.fromEntries(policies)),
    ...labelClauses(p, creation),
    ...(kind !== "MATERIALIZED VIEW" && { "COPY GRANTS": () => copy("GRANTS") }),
    ...(/^(DYNAMIC |ICEBERG )?TABLE$/.test(kind) && { "COPY TAGS": () => copy("TAGS"), CLONE: model(true) }),
    ...(/^(HYBRID |ICEBERG )?TABLE$/.test(kind) && { LIKE: model(false) }),
    ...(/^(EXTERNAL|ICEBERG|DYNAMIC)/.test(kind) && { "PARTITION BY": () => p.group() }),
    ...(kind === "EXTERNAL TABLE" && { WITH: () => undefined }),
    ...(kind === "DYNAMIC TABLE" && {
      "COPY =": () => p.listOf(() => copy(p.oneOf(["COMMENTS", "TAGS", "GRANTS"]))),
      "FROZEN WHERE": frozen,
      "IMMUTABLE WHERE": frozen,
      "BACKFILL FROM": () => (definition.backfillFrom = p.path()),
      "REQUIRE USER": () => (refresh.requiresUser = true),
      "EXECUTE AS USER": () => Object.assign(refresh, parseExecuteAs(p)),
    }),
  };
}

export function parseDefinition(p: Parser, kind: string, modifiers: string[] = []): Definition {
  const creation = parseCreation(p, kind, modifiers);
  creation.copyGrants = p.accept("COPY GRANTS");
  const definition: Definition = {
    creation,
    modifiers: p.modifiers,
    columns: [],
    constraints: [],
    indexes: [],
    assignments: new Map(),
    policies: [],
    metrics: [],
    copies: new Set(),
    refresh: {},
    head: p.textSince(0),
    text: p.sql.slice(p.tokens[0]!.start).trimEnd(),
  };
  // Options may stand on either side of the columns.
  const clauses = definitionClauses(p, definition);
  definition.assignments = parseOptions(p, clauses);
  if (p.sees("(")) {
    const from = p.peek(-1).end;
    parseElements(p, definition);
    definition.head += p.sql.slice(from, p.peek(-1).end);
    definition.assignments = new Map([...definition.assignments, ...parseOptions(p, clauses)]);
  }
  if (
    p.sees("REFRESH USING") ||
    p.sees("USING TEMPLATE") ||
    (definition.model && /^(AT|BEFORE)$/.test(p.word()))
  )
    throw unsupported(`${p.word()} ${p.word(1)}`);
  if (definition.model) return definition;
  if (p.accept("AS")) {
    const from = p.at;
    const parsed = parseQuery(p);
    definition.query = { sql: p.textSince(from), parsed };
  } else if (
    /VIEW|DYNAMIC/.test(kind) ||
    (definition.columns.length === 0 && !/EVENT|EXTERNAL|ICEBERG/.test(kind))
  ) {
    throw p.unexpected();
  } else if (definition.columns.some(({ column }) => !column.type && !column.expression)) {
    throw invented("A column has no type.", "001003", "42000");
  }
  return definition;
}
