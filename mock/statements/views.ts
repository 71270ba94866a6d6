import type { Context } from "../account";
import { wrongKind } from "../catalog/names";
import type { Entity, Relation } from "../catalog/types";
import { invented } from "../errors";
import type { AnalysedQuery } from "../rows/store";
import { keyword, quoteName, tokenize } from "../sql/lexer";
import { Parser } from "../sql/parser";
import { boolean, type Readers, text } from "../sql/properties";
import { parseQuery } from "../sql/query";
import { type Actions, alterStatement, propertyActions } from "./alterations";
import { modifyColumnActions } from "./column-changes";
import { useCompute } from "./compute";
import { type Definition, parseDefinition } from "./definitions";
import { contactActions } from "./labels";
import { metricActions, metricSchedule } from "./metrics";
import { dropStatement, type Statement, type Statements } from "./objects";
import { policyActions } from "./policy-uses";
import { redefineColumns } from "./redefinitions";
import { clusteringActions, createRelation, queryOf, renameRelation } from "./relations";

export const MATERIALIZED_VIEW_READERS: Readers = { COMMENT: text, DATA_METRIC_SCHEDULE: metricSchedule };
export const VIEW_READERS: Readers = { ...MATERIALIZED_VIEW_READERS, CHANGE_TRACKING: boolean };
const NOT_MATERIALIZABLE =
  /^(JOIN|HAVING|ORDER|LIMIT|OVER|QUALIFY|UNION|INTERSECT|EXCEPT|MINUS|RANDOM|UUID_STRING|CURRENT_(TIMESTAMP|TIME|DATE))$/;

function baseOf(ctx: Context, { sql, sources }: AnalysedQuery, interactive: boolean): Relation["base"] {
  const words = tokenize(sql).map(keyword);
  const construct =
    words.filter((word) => word === "SELECT").length > 1
      ? "a subquery"
      : words.find((word) => NOT_MATERIALIZABLE.test(word));
  if (construct) throw invented(`A materialized view cannot use ${construct}.`);
  const base = sources[0]?.relation;
  if (!base || sources.length > 1) throw invented("A materialized view reads exactly one table.");
  if (!(interactive ? /^INTERACTIVE/ : /^(EXTERNAL |ICEBERG )?TABLE/).test(base.kind)) {
    throw invented(
      `${interactive ? "An interactive" : "A standard"} materialized view cannot read ${base.kind.toLowerCase()} '${base.name}'.`,
    );
  }
  return { id: base.id, version: base.version, path: ctx.catalog.pathOf(base) };
}

function createMaterializedView(interactive: boolean): Statement {
  return (p) => {
    const definition = parseDefinition(p, "MATERIALIZED VIEW", ["SECURE"]);
    return (ctx) =>
      createRelation(ctx, definition, {
        readers: { COMMENT: text },
        keepsQuery: true,
        finish(view, query) {
          ctx.account.requireEnterprise("MATERIALIZED VIEWS");
          if (view.clusterBy && definition.columns.length === 0)
            throw invented("CLUSTER BY on a materialized view needs a column list.");
          Object.assign(view, { interactive, base: baseOf(ctx, query!, interactive) });
          if (interactive && view.clusterBy && ctx.quirks.clusteredInteractiveView === "plain")
            Object.assign(view, { interactive: false, text: view.text!.replace(/interactive\s+/i, "") });
          useCompute(ctx);
          return true;
        },
      });
  };
}

const shared: Actions<Relation> = {
  ...contactActions,
  ...metricActions,
  ...renameRelation,
  "SET SECURE": () => (view) => (view.secure = true),
  "UNSET SECURE": () => (view) => (view.secure = false),
};

function refuseMaterialized(view: Entity): void {
  if (view.kind !== "VIEW") throw wrongKind(view, "VIEW");
}

/** A recursive view is a view of a recursive WITH clause of its own name. */
function asRecursiveQuery(p: Parser, { creation, columns, query }: Definition): Definition["query"] {
  if (columns.length === 0) throw invented("A recursive view needs a column list.");
  const name = quoteName(creation.path.at(-1)!);
  const sql = `WITH RECURSIVE ${name} (${columns.map(({ column }) => quoteName(column.name)).join(", ")}) AS (${query!.sql}\n) SELECT * FROM ${name}`;
  return { sql, parsed: parseQuery(new Parser(sql, p.foldQuoted)) };
}

function redefineView({ quirks }: Context, draft: Relation, wanted: Relation): void {
  const { query, text, secure } = wanted;
  if (query !== draft.query && quirks.alteredViewQuery === "refused")
    throw invented(`CREATE OR ALTER cannot change the query of view '${draft.name}'.`);
  redefineColumns(draft, wanted, (column, { type }) => (column.type = type));
  Object.assign(draft, queryOf(wanted), { text, secure });
}

export const views: Statements = {
  "CREATE VIEW": (p) => {
    const definition = parseDefinition(p, "VIEW", ["SECURE", "TEMPORARY", "OR ALTER", "RECURSIVE"]);
    if (p.modifiers.has("RECURSIVE")) definition.query = asRecursiveQuery(p, definition);
    return (ctx) =>
      createRelation(ctx, definition, {
        readers: VIEW_READERS,
        keepsQuery: true,
        finish: () => false,
        redefine: (draft, wanted) => redefineView(ctx, draft, wanted),
      });
  },
  "CREATE MATERIALIZED VIEW": createMaterializedView(false),
  "CREATE INTERACTIVE MATERIALIZED VIEW": createMaterializedView(true),
  "ALTER VIEW": alterStatement<Relation>(
    "VIEW",
    { ...shared, ...propertyActions({ readers: VIEW_READERS }), ...modifyColumnActions, ...policyActions },
    {
      before: (view, _ctx, action) =>
        /^(RENAME TO|(UN)?SET( SECURE)?)$/.test(action) && refuseMaterialized(view),
    },
  ),
  "ALTER MATERIALIZED VIEW": alterStatement<Relation>("MATERIALIZED VIEW", {
    ...shared,
    ...propertyActions({ readers: MATERIALIZED_VIEW_READERS }),
    ...clusteringActions,
    SUSPEND: () => (view) => (view.suspended = true),
    RESUME: () => (view) => (view.suspended = false),
  }),
  "DROP VIEW": dropStatement("VIEW", refuseMaterialized),
  "DROP MATERIALIZED VIEW": dropStatement("MATERIALIZED VIEW"),
};
