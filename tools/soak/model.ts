// A family of stacks: every choice of one value for each knob is a program.
import type { Resources } from "../simulator/stack";
import { ACCESS_BY_HAND, ACCESS_KNOBS, accessOf } from "./access";
import { BOOKING_BY_HAND, BOOKING_KNOBS, bookingNames, bookingOf } from "./booking";
import { SPARE_NAME } from "./spare-name";

const LAGS = ["1 minute", "5 minutes", "90 minutes", "2 hours"];
const COMMENTS = [undefined, "driver's log", "ends in \\", "costs $$;\n-- 表"];
const FILTERS = ["", " WHERE id > 0", " WHERE region = 'EU' -- only"];
const PRESENT = [true, true, true, false];
const ON = [true, true, false];

/** The first value of each is the plain stack that fault scenarios start from. */
export const KNOBS = {
  database: ["shop", '"Shop.2"'],
  schema: ["serving", '"v1.2"'],
  staging: [undefined, "staging", SPARE_NAME, SPARE_NAME],
  schemaComment: COMMENTS,
  batch: ["batch", "load_wh"],
  night: ["night", SPARE_NAME],
  capacityOf: [undefined, "edge", "edge", "night"],
  capacity: [
    { minClusterCount: 2, maxClusterCount: 3 },
    { size: "small" },
    { size: "medium", maxClusterCount: 2 },
  ],
  batchSize: [undefined, "small", "Medium"],
  batchAutoSuspend: [undefined, 60, "never"],
  api: ["api", '"Api, EU"'],
  apiSize: [undefined, "small", "medium"],
  apiSuspended: [undefined, undefined, false, true],
  apiMaxClusters: [3, 5],
  apiComment: COMMENTS,
  fallback: ["batch", "night", undefined],
  orders: ["orders", '"Orders"'],
  archive: [undefined, "archive", SPARE_NAME, SPARE_NAME],
  ordersComment: COMMENTS,
  ordersNote: [undefined, "note", "remark"],
  ordersRegionLength: [10, 10, 20],
  ordersRebuild: [undefined, undefined, undefined, 1],
  ordersView: PRESENT,
  paid: ["paid", "settled"],
  paidLag: [...LAGS, "downstream"],
  paidFilter: FILTERS,
  paidWarehouse: ["batch", "night"],
  paidClustering: [undefined, ["region"], ["id", "region"]],
  paidComment: COMMENTS,
  paidRefresh: [undefined, 1, 2],
  daily: ["daily", "weekly", SPARE_NAME, undefined],
  dailySource: ["paid", "paid", "orders"],
  dailyLag: [...LAGS, "downstream"],
  dailySuspended: [undefined, undefined, false, true],
  liveSource: ["daily", "paid", "orders"],
  liveLag: LAGS,
  liveClustering: [["region"], ["id"]],
  liveFilter: FILTERS,
  liveComment: COMMENTS,
  liveAttachedTo: ["api", "edge", undefined],
  history: ["history", '"History"'],
  historyClustering: [["region"], ["id"]],
  historyMayReload: [true, false],
  historyRefresh: [undefined, 1, 2],
  totals: PRESENT,
  totalsFilter: FILTERS,
  totalsComment: COMMENTS,
  root: ["root", "first"],
  rootEnabled: ON,
  rootSchedule: ["1 hour", "USING CRON 0 8 * * * UTC"],
  other: ["other", SPARE_NAME],
  otherAfter: [undefined, undefined, "root"],
  left: ["left_task", "west"],
  leftAfter: ["root", "root", "other"],
  leftBody: ["SELECT 1", "BEGIN SELECT 1; SELECT ';'; END"],
  leftEnabled: ON,
  right: ["right_task", SPARE_NAME],
  rightAfter: ["root", "left", "other", undefined],
  rightWhen: [undefined, "1 = 1"],
  leaf: PRESENT,
  leafAfter: [["left"], ["root"], ["left", "root"], ["left", "right"], ["right"]],
  leafComment: COMMENTS,
  scalingMinimum: [2, 3, undefined],
  alert: ["refunds", "returns"],
  secondAlert: [undefined, SPARE_NAME],
  alertEnabled: ON,
  alertFilter: FILTERS,
  alertWarehouse: [undefined, "batch"],
  ...ACCESS_KNOBS,
  ...BOOKING_KNOBS,
} as const satisfies Record<string, readonly unknown[]>;

export type Model = { -readonly [K in keyof typeof KNOBS]: (typeof KNOBS)[K][number] };

export const PLAIN = Object.fromEntries(
  Object.entries(KNOBS).map(([knob, values]) => [knob, values[0]]),
) as Model;

/** The knobs that can take a spare name, with their partners. */
export const PARTNERS = {
  staging: "schema",
  night: "batch",
  archive: "orders",
  daily: "paid",
  other: "root",
  right: "left",
  secondAlert: "alert",
  team: "reader",
} as const;

function nameOf(model: Model, knob: keyof typeof PARTNERS): string {
  const partner = PARTNERS[knob];
  const spare = KNOBS[partner].find((name) => name !== model[partner]) as string;
  return model[knob] === SPARE_NAME ? spare : (model[knob] ?? knob);
}

/** The Snowflake names of a model's objects, by their Pulumi names. */
export function namesIn(model: Model): Record<string, string> {
  const schema = `${model.database}.${model.schema}`;
  const { orders, paid, history, root, left, alert } = model;
  const inSchema = {
    orders,
    paid,
    history,
    root,
    left,
    alert,
    archive: nameOf(model, "archive"),
    daily: nameOf(model, "daily"),
    secondAlert: nameOf(model, "secondAlert"),
    live: "live",
    totals: "totals",
    other: nameOf(model, "other"),
    right: nameOf(model, "right"),
    ...bookingNames(model),
  };
  const qualified = Object.entries(inSchema).map(([key, name]) => [key, `${schema}.${name}`]);
  return {
    schema,
    batch: model.batch,
    staging: `${model.database}.${nameOf(model, "staging")}`,
    night: nameOf(model, "night"),
    team: nameOf(model, "team"),
    api: model.api,
    edge: "edge",
    reader: model.reader,
    mail: model.mail,
    ...Object.fromEntries(qualified),
  };
}

function computeOf(model: Model, names: Record<string, string>): Resources {
  return {
    batch: {
      kind: "Warehouse",
      name: model.batch,
      size: model.batchSize,
      autoSuspend: model.batchAutoSuspend,
    },
    night: { kind: "Warehouse", name: names.night, resourceMonitor: model.quota && "budget" },
    edge: { kind: "InteractiveWarehouse", name: "edge" },
    api: {
      kind: "InteractiveWarehouse",
      name: model.api,
      size: model.apiSize,
      suspended: model.apiSuspended,
      maxClusterCount: model.apiMaxClusters,
      comment: model.apiComment,
    },
    // With one entry, what is in force does not depend on the hour.
    ...(model.capacityOf && {
      capacity: {
        kind: "ScheduledCapacity",
        target: names[model.capacityOf],
        timetable: [{ schedule: "USING CRON 0 8 * * * UTC", ...model.capacity }],
      },
    }),
    ...(model.fallback && {
      fallback: { kind: "FallbackWarehouse", warehouse: model.api, fallback: names[model.fallback] },
    }),
  };
}

/** No table may lag less than its source, so raising one lag raises those below it. */
function lagsOf(model: Model): Record<string, string> {
  const lags: Record<string, string> = { paid: model.paidLag };
  const floors: Record<string, number> = { orders: 0, paid: LAGS.indexOf(model.paidLag) };
  const liveSource = model.liveSource === "daily" && !model.daily ? "paid" : model.liveSource;
  for (const [table, lag, source] of [
    ["daily", model.dailyLag, model.dailySource],
    ["live", model.liveLag, liveSource],
  ] as const) {
    const floor = Math.max(LAGS.indexOf(lag), floors[source] ?? 0);
    floors[table] = floor;
    lags[table] = lag === "downstream" ? lag : (LAGS[floor] as string);
  }
  return lags;
}

function tablesOf(model: Model, names: Record<string, string>): Resources {
  const { schema } = names;
  const select = (source: string, filter = ""): string =>
    `SELECT id, region FROM ${names[source === "daily" && !model.daily ? "paid" : source]}${filter}`;
  const note = model.ordersNote && [
    { name: model.ordersNote, type: "TEXT", previousName: model.ordersNote === "note" ? "remark" : "note" },
  ];
  const columns = [
    { name: "id", type: "NUMBER" },
    { name: "region", type: `VARCHAR(${model.ordersRegionLength})` },
    ...(note ?? []),
  ];
  const lags = lagsOf(model);
  const loaded = { schema, warehouse: model.batch };
  const attached = (table: string, warehouse = "api"): Resources[string] => ({
    kind: "AttachedTable",
    warehouse: names[warehouse],
    table: names[table],
  });
  return {
    orders: {
      kind: "Table",
      schema,
      name: model.orders,
      columns,
      comment: model.ordersComment,
      rebuildOn: model.ordersRebuild,
    },
    ...(model.archive && {
      archive: {
        kind: "Table",
        schema,
        name: nameOf(model, "archive"),
        columns: [{ name: "id", type: "NUMBER" }],
      },
    }),
    ...(model.ordersView && {
      ordersView: { kind: "MaterializedView", ...loaded, name: "orders_view", query: select("orders") },
    }),
    paid: {
      kind: "DynamicTable",
      schema,
      name: model.paid,
      warehouse: names[model.paidWarehouse],
      targetLag: model.paidLag,
      query: select("orders", model.paidFilter),
      clusterBy: model.paidClustering,
      comment: model.paidComment,
      refreshOn: model.paidRefresh,
    },
    ...(model.daily && {
      daily: {
        kind: "DynamicTable",
        ...loaded,
        name: nameOf(model, "daily"),
        targetLag: lags.daily,
        query: select(model.dailySource),
        suspended: model.dailySuspended,
      },
    }),
    live: {
      kind: "InteractiveTable",
      ...loaded,
      name: "live",
      targetLag: lags.live,
      clusterBy: model.liveClustering,
      query: select(model.liveSource, model.liveFilter),
      comment: model.liveComment,
    },
    ...(model.liveAttachedTo && { liveAttached: attached("live", model.liveAttachedTo) }),
    history: {
      kind: "InteractiveTable",
      ...loaded,
      name: model.history,
      clusterBy: model.historyClustering,
      query: select("orders"),
      allowDataLoss: model.historyMayReload,
      refreshOn: model.historyRefresh,
    },
    historyAttached: attached("history"),
    ...(model.totals && {
      totals: {
        kind: "MaterializedView",
        ...loaded,
        name: "totals",
        interactive: true,
        query: select("history", model.totalsFilter),
        comment: model.totalsComment,
      },
      totalsAttached: attached("totals"),
    }),
  };
}

function tasksOf(model: Model, names: Record<string, string>): Resources {
  const { schema } = names;
  const task = { kind: "Task", schema, body: "SELECT 1" };
  const start = (after: string | undefined, schedule: string): object =>
    after ? { after: [names[after]] } : { schedule };
  const alert = { kind: "Alert", schema, schedule: "1 hour", action: "SELECT 1" };
  return {
    root: { ...task, name: model.root, schedule: model.rootSchedule, enabled: model.rootEnabled },
    other: { ...task, name: nameOf(model, "other"), ...start(model.otherAfter, "3 hours") },
    left: {
      ...task,
      name: model.left,
      after: [names[model.leftAfter]],
      body: model.leftBody,
      enabled: model.leftEnabled,
    },
    right: {
      ...task,
      name: nameOf(model, "right"),
      ...start(model.rightAfter, "2 hours"),
      when: model.rightWhen,
    },
    ...(model.leaf && {
      leaf: {
        ...task,
        name: "leaf",
        after: model.leafAfter.map((key) => names[key]),
        comment: model.leafComment,
      },
    }),
    ...(model.scalingMinimum && {
      scaling: {
        kind: "ScalingTask",
        schema,
        name: "morning",
        target: model.api,
        schedule: "USING CRON 0 8 * * * UTC",
        minClusterCount: model.scalingMinimum,
      },
    }),
    alert: {
      ...alert,
      name: model.alert,
      enabled: model.alertEnabled,
      warehouse: model.alertWarehouse && model.batch,
      condition: `SELECT 1 FROM ${names.orders}${model.alertFilter}`,
    },
    ...(model.secondAlert && {
      secondAlert: { ...alert, name: nameOf(model, "secondAlert"), condition: "SELECT 2" },
    }),
  };
}

export function programOf(model: Model): Resources {
  const names = namesIn(model);
  return {
    database: { kind: "Database", name: model.database },
    schema: { kind: "Schema", database: model.database, name: model.schema, comment: model.schemaComment },
    ...(model.staging && {
      staging: { kind: "Schema", database: model.database, name: nameOf(model, "staging") },
      staged: {
        kind: "Table",
        schema: names.staging,
        name: "orders",
        columns: [{ name: "line", type: "TEXT" }],
      },
    }),
    ...computeOf(model, names),
    ...tablesOf(model, names),
    ...tasksOf(model, names),
    ...accessOf(model, names),
    ...bookingOf(model, names),
  };
}

/** Changes by hand. `{orders}` stands for that resource's name; Snowflake may refuse one, which is fine. */
export const BY_HAND: string[][] = [
  ["ALTER WAREHOUSE {batch} SET WAREHOUSE_SIZE = LARGE AUTO_SUSPEND = 5"],
  ["ALTER WAREHOUSE {api} SUSPEND"],
  ["ALTER WAREHOUSE {api} RESUME"],
  ["ALTER WAREHOUSE {api} SET MAX_CLUSTER_COUNT = 9 MIN_CLUSTER_COUNT = 7 COMMENT = 'by hand'"],
  ["ALTER WAREHOUSE {api} DROP TABLES ({history})"],
  ["ALTER WAREHOUSE {api} UNSET FALLBACK_WAREHOUSE"],
  ["DROP WAREHOUSE {edge}"],
  ["ALTER SCHEMA {schema} SET COMMENT = 'by hand'"],
  ["ALTER TABLE {orders} SET COMMENT = 'by hand'"],
  ["ALTER TABLE {orders} ALTER COLUMN id SET NOT NULL"],
  ["ALTER DYNAMIC TABLE {paid} SET TARGET_LAG = '1 minute' WAREHOUSE = {night}"],
  ["ALTER DYNAMIC TABLE {paid} CLUSTER BY (id)"],
  ["ALTER INTERACTIVE TABLE {live} SET TARGET_LAG = '1 day'"],
  ["DROP DYNAMIC TABLE {daily}"],
  ["DROP MATERIALIZED VIEW {totals}"],
  ["ALTER TASK {root} SUSPEND"],
  ["ALTER TASK {root} SUSPEND", "ALTER TASK {left} MODIFY AS SELECT 2", "ALTER TASK {root} RESUME"],
  ["ALTER TASK {root} SUSPEND", "DROP TASK {left}"],
  ["ALTER ALERT {alert} SUSPEND"],
  ["DROP ALERT {alert}"],
  ...ACCESS_BY_HAND,
  ...BOOKING_BY_HAND,
];
