// What the mock itself ran, as rows of the history sources. A run takes no time.
import type { Context, Run } from "../../account";
import { fullName, probe } from "../../catalog/names";
import type { Job, Relation, Warehouse } from "../../catalog/types";
import { parseSchedule } from "../../clock/schedule";
import type { Row } from "../../result";
import { completeRow } from "./records";
import type { UsageView } from "./views";

export const RUNS_IN: Partial<Record<Run["kind"], UsageView>> = {
  TASK: "TASK_HISTORY",
  REFRESH: "DYNAMIC_TABLE_REFRESH_HISTORY",
};

const lagOf = (table: Relation | undefined): number | null =>
  typeof table?.props.TARGET_LAG === "number" ? table.props.TARGET_LAG : null;

const namesOf = ([DATABASE_NAME, SCHEMA_NAME, NAME]: string[]): Partial<Row> => ({
  DATABASE_NAME,
  SCHEMA_NAME,
  NAME,
});

export function rowOfRun(
  ctx: Context,
  { kind, database, schema, name, state, scheduledTime, error }: Run,
): Partial<Row> {
  const path = [database, schema, name];
  const common = { ...namesOf(path), STATE: state };
  if (kind === "TASK") {
    const task = probe<Job>(ctx, "TASK", path);
    const texts = { QUERY_TEXT: task?.body, CONDITION_TEXT: task?.condition };
    return {
      ...common,
      ...texts,
      SCHEDULED_TIME: scheduledTime,
      RUN_ID: Number(scheduledTime),
      ERROR_CODE: error?.code,
      ERROR_MESSAGE: error?.message,
    };
  }
  const table = probe<Relation>(ctx, "OBJECT", path);
  return {
    ...common,
    DATA_TIMESTAMP: scheduledTime,
    STATE_CODE: state === "SUCCEEDED" ? "SUCCESS" : error?.code,
    STATE_MESSAGE: error?.message,
    REFRESH_ACTION: table?.refresh?.mode === "FULL" ? "FULL" : "INCREMENTAL",
    TARGET_LAG_SEC: lagOf(table),
  };
}

export function lastInteractiveQuery({ quirks }: Context, warehouse: Warehouse | undefined): Row[] {
  if (warehouse?.queriedOn === undefined) return [];
  const cells = { WAREHOUSE_NAME: warehouse.name, WAREHOUSE_TYPE: quirks.interactiveTypeInHistory };
  return [completeRow("QUERY_HISTORY", { ...cells, QUERY_TYPE: "SELECT" }, warehouse.queriedOn)];
}

/** The next run of each started task that has a schedule. */
export function comingTaskRuns(ctx: Context): Row[] {
  return ctx.catalog
    .referring<Job>("kind:TASK")
    .filter(({ started, props }) => started && props.SCHEDULE)
    .map((task) => ({
      ...(namesOf(ctx.catalog.pathOf(task)) as Row),
      STATE: "SCHEDULED",
      QUERY_TEXT: task.body,
      SCHEDULED_TIME: new Date(
        parseSchedule(String(task.props.SCHEDULE), ctx.quirks)(ctx.account.now(), task.resumedOn!),
      ),
    }));
}

/** Between two refreshes, a table's lag grows evenly from zero. */
function lagStatistics(refreshedAt: number[], now: number, target: number | null): Row {
  const gaps = refreshedAt.map((time, at) => ((refreshedAt[at + 1] ?? now) - time) / 1000);
  const sum = (of: (gap: number) => number): number => gaps.reduce((total, gap) => total + of(gap), 0);
  const seconds = sum((gap) => gap) || 1;
  const above = sum((gap) => Math.max(0, gap - (target ?? Infinity)));
  return {
    MEAN_LAG_SEC: Math.round(sum((gap) => (gap * gap) / 2) / seconds),
    MAXIMUM_LAG_SEC: Math.round(gaps.reduce((longest, gap) => Math.max(longest, gap), 0)),
    TIME_ABOVE_TARGET_LAG_SEC: Math.round(above),
    TIME_WITHIN_TARGET_LAG_RATIO: 1 - above / seconds,
  };
}

/** A row of DYNAMIC_TABLES for each table that refreshes. `refreshes` are oldest first. */
export function refreshingTables(ctx: Context, refreshes: Row[], since: number): Row[] {
  return ctx.catalog.referring<Relation>("refreshes").map((table) => {
    const { suspended, lastSuspendedOn, dataTimestamp } = table.refresh!;
    const QUALIFIED_NAME = fullName(ctx, table);
    const own = refreshes.filter((row) => row.QUALIFIED_NAME === QUALIFIED_NAME);
    const successes = own
      .filter(({ STATE }) => STATE === "SUCCEEDED")
      .map((row) => Number(row.DATA_TIMESTAMP));
    const times = dataTimestamp === undefined ? [] : [Math.min(table.createdOn, dataTimestamp), ...successes];
    const last =
      own.at(-1) ?? (dataTimestamp === undefined ? {} : { STATE: "SUCCEEDED", STATE_CODE: "SUCCESS" });
    const reason = suspended === "ERRORS" ? "SUSPENDED_DUE_TO_ERRORS" : `${suspended}_SUSPENDED`;
    const lastBefore = Math.max(
      0,
      times.findLastIndex((time) => time <= since),
    );
    return {
      ...(namesOf(ctx.catalog.pathOf(table)) as Row),
      QUALIFIED_NAME,
      TARGET_LAG_SEC: lagOf(table),
      TARGET_LAG_TYPE: lagOf(table) === null ? "DOWNSTREAM" : "USER_DEFINED",
      SCHEDULING_STATE: suspended
        ? { state: "SUSPENDED", reason_code: reason, suspended_on: new Date(lastSuspendedOn!) }
        : { state: "RUNNING" },
      ...lagStatistics(times.slice(lastBefore), ctx.account.now(), lagOf(table)),
      LATEST_DATA_TIMESTAMP: dataTimestamp === undefined ? null : new Date(dataTimestamp),
      LAST_COMPLETED_REFRESH_STATE: last.STATE ?? null,
      LAST_COMPLETED_REFRESH_STATE_CODE: last.STATE_CODE ?? null,
      LAST_COMPLETED_REFRESH_STATE_MESSAGE: last.STATE_MESSAGE ?? null,
    };
  });
}
