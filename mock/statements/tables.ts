// Standard and hybrid tables, and ALTER TABLE and DROP TABLE for every kind that they reach.
import type { Context } from "../account";
import { wrongKind } from "../catalog/names";
import type { Relation } from "../catalog/types";
import { invented } from "../errors";
import { asTyped, boolean, type Readers, text } from "../sql/properties";
import { type Actions, type AlterHooks, alterStatement, propertyActions, swapAction } from "./alterations";
import { modifyColumnActions, reshapeActions } from "./column-changes";
import { useCompute } from "./compute";
import { constraintActions, isHybrid, isReshapable, referencing } from "./constraints";
import { parseDefinition } from "./definitions";
import { contactActions } from "./labels";
import { metricActions } from "./metrics";
import { dropStatement, type Statement, type Statements } from "./objects";
import { parameterReaders } from "./parameters";
import { lifecycleActions, policyActions } from "./policy-uses";
import { redefineTable } from "./redefinitions";
import { clusteringActions, createRelation, moveAttachments, renameRelation } from "./relations";
import { checkRetention } from "./retention";
import { describeSearchOptimization, searchActions } from "./search-optimization";

export const STORAGE_READERS: Readers = { ...parameterReaders("TABLE"), COMMENT: text };
export const TABLE_READERS: Readers = {
  ...STORAGE_READERS,
  ERROR_LOGGING: boolean,
  ROW_TIMESTAMP: boolean,
  CHANGE_TRACKING: boolean,
  ENABLE_SCHEMA_EVOLUTION: boolean,
};

export const swapRelations = swapAction<Relation>((draft, other, ctx) => {
  if (ctx.quirks.attachmentAfterSwap === "name")
    moveAttachments(ctx, { [draft.id]: [other.id], [other.id]: [draft.id] });
  draft.version++;
  other.version++;
});

function refuseIfReferenced(table: Relation, ctx: Context): void {
  const [child] = isHybrid(table) ? referencing(ctx, table) : [];
  if (child)
    throw invented(`Cannot drop table '${table.name}': table '${child.name}' has a foreign key to it.`);
}

function checkHybrid(table: Relation, copyGrants: boolean | undefined, loaded: boolean): void {
  if (!table.constraints.some(({ type }) => type === "PRIMARY KEY"))
    throw invented("A hybrid table needs a primary key.");
  if (table.transient) throw invented("A hybrid table cannot be in a transient schema or database.");
  if (copyGrants) throw invented("A hybrid table does not take COPY GRANTS.", "001003", "42000");
  if (loaded && table.constraints.some(({ references }) => references)) {
    throw invented("A hybrid table made from a query cannot have a foreign key yet.");
  }
}

function createTable(kind: "TABLE" | "HYBRID TABLE"): Statement {
  return (p) => {
    const definition = parseDefinition(
      p,
      kind,
      kind === "TABLE" ? ["TRANSIENT", "TEMPORARY", "OR ALTER"] : [],
    );
    const { copyGrants, orReplace } = definition.creation;
    return (ctx) =>
      createRelation(ctx, definition, {
        readers: kind === "TABLE" ? TABLE_READERS : STORAGE_READERS,
        keepsQuery: false,
        redefine: (draft, wanted) => redefineTable(ctx, draft, wanted),
        finish(table, query, old) {
          if (old) refuseIfReferenced(old, ctx);
          if (query && copyGrants && !orReplace)
            throw invented("With a query, COPY GRANTS needs OR REPLACE.");
          if (isHybrid(table)) checkHybrid(table, copyGrants, query !== undefined);
          if (query || isHybrid(table)) useCompute(ctx);
          return true;
        },
      });
  };
}

const readersByKind: Record<string, Readers> = {
  TABLE: TABLE_READERS,
  "EVENT TABLE": TABLE_READERS,
  "ICEBERG TABLE": { ...TABLE_READERS, "*": asTyped },
  "EXTERNAL TABLE": { COMMENT: text, AUTO_REFRESH: boolean },
  "INTERACTIVE TABLE": { COMMENT: text },
};

export const tableActions: Actions<Relation> = {
  ...contactActions,
  ...metricActions,
  ...renameRelation,
  ...swapRelations,
  ...clusteringActions,
  ...modifyColumnActions,
  ...reshapeActions,
  ...constraintActions,
  ...policyActions,
  ...lifecycleActions,
  ...searchActions,
  ...propertyActions<Relation>({
    readers: ({ kind }) => readersByKind[kind] ?? STORAGE_READERS,
    label: () => "TABLE",
  }),
};

function checkAction(table: Relation, _ctx: Context, action: string): void {
  if (isReshapable(table)) return;
  const reshapes = action in reshapeActions || action in constraintActions || action === "SWAP WITH";
  if (reshapes || (table.interactive && action in clusteringActions)) {
    throw invented(
      `ALTER TABLE ... ${action} is not supported on ${table.kind.toLowerCase()} '${table.name}'.`,
    );
  }
}

export const tableHooks: AlterHooks<Relation> = { before: checkAction, check: checkRetention };

export const tables: Statements = {
  "CREATE TABLE": createTable("TABLE"),
  "CREATE HYBRID TABLE": createTable("HYBRID TABLE"),
  "ALTER TABLE": alterStatement("TABLE", tableActions, tableHooks),
  "DROP TABLE": dropStatement<Relation>("TABLE", (table, ctx, option) => {
    if (table.kind === "DYNAMIC TABLE") throw wrongKind(table, "TABLE");
    if (option !== "CASCADE") refuseIfReferenced(table, ctx);
    for (const child of referencing(ctx, table)) {
      const constraints = child.constraints.filter(({ references }) => references?.table !== table.id);
      const indexes = child.indexes.filter(
        (it) => it.constraint === undefined || constraints.some(({ name }) => name === it.constraint),
      );
      ctx.catalog.update(child, { constraints, indexes });
    }
  }),
  "DESCRIBE SEARCH OPTIMIZATION ON": describeSearchOptimization,
};
