// ALTER and DROP of dynamic tables, and ALTER of interactive tables that refresh.
import { authorizeImpersonation } from "../access/requirements";
import type { Relation } from "../catalog/types";
import { invalidValue, invented } from "../errors";
import { status } from "../result";
import { qualified } from "../sql/lexer";
import type { Readers } from "../sql/properties";
import { type Actions, alterStatement, type Change, propertyActions } from "./alterations";
import { modifyColumnActions } from "./column-changes";
import { parseExecuteAs } from "./definitions";
import { checkFrozenRegion, checkSchedule, DYNAMIC_READERS, REFRESH_READERS } from "./dynamic-tables";
import { contactActions } from "./labels";
import { metricActions } from "./metrics";
import { dropStatement, type Statement, type Statements } from "./objects";
import { refreshTable, resumeTable, suspendTable } from "./pipelines";
import { lifecycleActions, policyActions } from "./policy-uses";
import { clusteringActions, renameRelation } from "./relations";
import { checkRetention } from "./retention";
import { searchActions } from "./search-optimization";
import { swapRelations } from "./tables";

function whenRefreshing(change: Change<Relation>): () => Change<Relation> {
  return () => (table, ctx) => {
    if (!table.refresh) throw invented(`Interactive table '${table.name}' has no TARGET_LAG.`);
    return change(table, ctx);
  };
}

function refreshActions(readers: Readers): Actions<Relation> {
  const refresh = (copiesSession: boolean): (() => Change<Relation>) =>
    whenRefreshing(async (table, ctx) => {
      if (ctx.session.inTransaction) throw invented("A refresh cannot run inside a transaction.", "002743");
      if (table.refresh!.requiresUser && !copiesSession)
        throw invented(`'${table.name}' refreshes only with COPY SESSION.`);
      // `table` is a copy that a failure discards, and the stored one must remember that failure.
      const stored = ctx.catalog.get<Relation>(table.id)!;
      await refreshTable(ctx, stored);
      Object.assign(table, stored);
    });
  return {
    ...propertyActions<Relation>({
      readers: (table) => (table.refresh ? readers : {}),
      label: (table) => (table.refresh ? table.kind : "TABLE"),
      set(table, ctx, given) {
        if (given.TARGET_LAG && !given.SCHEDULER && table.props.SCHEDULER && ctx.quirks.lagEnablesScheduler)
          table.props.SCHEDULER = "ENABLE";
        checkSchedule(ctx, table, given);
      },
      unset(_table, _ctx, name) {
        if (["TARGET_LAG", "WAREHOUSE", "SCHEDULER"].includes(name)) throw invalidValue("null", name);
      },
    }),
    SUSPEND: whenRefreshing((table, ctx) => suspendTable(ctx, table, "USER")),
    RESUME: whenRefreshing((table, ctx) => {
      if (!table.refresh!.suspended && ctx.quirks.repeatedTableResume === "refused")
        throw invented(`'${table.name}' is not suspended.`);
      resumeTable(ctx, table);
    }),
    REFRESH: refresh(false),
    "REFRESH COPY SESSION": refresh(true),
  };
}

const freeze: Actions<Relation>[string] = (p) => {
  const predicate = p.group();
  return (table) => {
    table.refresh!.frozenWhere = predicate;
    checkFrozenRegion(table);
  };
};
const thaw =
  (): Change<Relation> =>
  ({ refresh }) =>
    (refresh!.frozenWhere = undefined);

/** REFRESH alone takes a list of tables. */
function refreshingSeveral(alter: Statement): Statement {
  return (p) => {
    const from = p.at;
    const ifExists = p.accept("IF EXISTS") ? "IF EXISTS " : "";
    const paths = p.separated(() => p.path());
    if (paths.length === 1) {
      p.at = from;
      return alter(p);
    }
    const action = p.oneOf(["REFRESH", "REFRESH COPY SESSION"]);
    return async (ctx) => {
      for (const path of paths) await ctx.run(`ALTER DYNAMIC TABLE ${ifExists}${qualified(path)} ${action}`);
      return status();
    };
  };
}

export const dynamicTableChanges: Statements = {
  "ALTER DYNAMIC TABLE": refreshingSeveral(
    alterStatement<Relation>(
      "DYNAMIC TABLE",
      {
        ...refreshActions(DYNAMIC_READERS),
        ...renameRelation,
        ...swapRelations,
        ...clusteringActions,
        ...modifyColumnActions,
        ...policyActions,
        ...lifecycleActions,
        ...searchActions,
        ...contactActions,
        ...metricActions,
        "SET EXECUTE AS USER": (p) => {
          const user = parseExecuteAs(p);
          return ({ refresh }, ctx) => {
            authorizeImpersonation(ctx, user.executeAs!);
            Object.assign(refresh!, user);
          };
        },
        "UNSET EXECUTE AS USER":
          () =>
          ({ refresh }) =>
            Object.assign(refresh!, { executeAs: undefined, secondaryRoles: undefined }),
        "UNSET IMMUTABLE": thaw,
        "SET FROZEN WHERE": freeze,
        "SET IMMUTABLE WHERE": freeze,
        "UNSET FROZEN WHERE": thaw,
        "UNSET IMMUTABLE WHERE": thaw,
      },
      { check: checkRetention },
    ),
  ),
  "ALTER INTERACTIVE TABLE": alterStatement("INTERACTIVE TABLE", refreshActions(REFRESH_READERS)),
  "DROP DYNAMIC TABLE": dropStatement("DYNAMIC TABLE"),
};
