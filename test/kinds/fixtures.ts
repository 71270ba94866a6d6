export const SCHEMA = "SHOP.SERVING";

/** What most cases stand on. */
export const ground = {
  shop: { kind: "Database", name: "shop" },
  serving: { kind: "Schema", name: "serving", database: "shop" },
  spare: { kind: "Schema", name: "spare", database: "shop" },
  batch: { kind: "Warehouse", name: "batch" },
  night: { kind: "Warehouse", name: "night" },
  orders: {
    kind: "Table",
    name: "orders",
    schema: SCHEMA,
    changeTracking: true,
    columns: [
      { name: "id", type: "NUMBER" },
      { name: "region", type: "VARCHAR(10)" },
      { name: "paid", type: "NUMBER(12,2)" },
    ],
  },
};

export const ORDERS_QUERY = "SELECT id, region, paid FROM shop.serving.orders";

export const serving = {
  ...ground,
  api: { kind: "InteractiveWarehouse", name: "api", maxClusterCount: 4 },
  edge: { kind: "InteractiveWarehouse", name: "edge", maxClusterCount: 4 },
  history: {
    kind: "InteractiveTable",
    name: "history",
    schema: SCHEMA,
    warehouse: "batch",
    clusterBy: ["region"],
    query: ORDERS_QUERY,
  },
};

/** Policies that another team owns. */
export const GOVERNANCE = [
  "CREATE DATABASE GOV",
  ...Object.entries({
    EXPIRE: "",
    COOL_90: "ARCHIVE_TIER = COOL ARCHIVE_FOR_DAYS = 90",
    COOL_365: "ARCHIVE_TIER = COOL ARCHIVE_FOR_DAYS = 365",
    COLD_365: "ARCHIVE_TIER = COLD ARCHIVE_FOR_DAYS = 365",
  }).map(
    ([name, archive]) =>
      `CREATE STORAGE LIFECYCLE POLICY GOV.PUBLIC.${name} AS (n NUMBER) RETURNS BOOLEAN -> n < 0 ${archive}`,
  ),
  ...["A", "B"].flatMap((suffix) => [
    `CREATE MASKING POLICY GOV.PUBLIC.MASK_${suffix} AS (v VARCHAR) RETURNS VARCHAR -> '***'`,
    `CREATE ROW ACCESS POLICY GOV.PUBLIC.ROWS_${suffix} AS (v VARCHAR) RETURNS BOOLEAN -> TRUE`,
    `CREATE AGGREGATION POLICY GOV.PUBLIC.GROUPS_${suffix} AS () RETURNS AGGREGATION_CONSTRAINT -> AGGREGATION_CONSTRAINT(MIN_GROUP_SIZE => 5)`,
    `CREATE JOIN POLICY GOV.PUBLIC.JOINS_${suffix} AS () RETURNS JOIN_CONSTRAINT -> JOIN_CONSTRAINT(JOIN_REQUIRED => TRUE)`,
  ]),
];

/** One of each kind, with the given names, comment and SQL value. */
export function everyKind({ name = (stem) => stem, comment = "plain", value = "'EU'" } = {}) {
  const schema = `${name("shop")}.${name("serving")}`;
  const at = (stem) => `${schema}.${name(stem)}`;
  const [warehouse, api, region] = [name("batch"), name("api"), name("region")];
  const object = (kind, stem, values) => ({ kind, schema, name: name(stem), comment, ...values });
  const select = (source) => `SELECT id, ${region} FROM ${at(source)} WHERE ${region} <> ${value}`;
  return {
    shop: { kind: "Database", name: name("shop"), comment },
    serving: { kind: "Schema", database: name("shop"), name: name("serving"), comment },
    batch: {
      kind: "Warehouse",
      name: warehouse,
      comment,
      size: "small",
      generation: 2,
      autoSuspend: 60,
      statementTimeoutInSeconds: 60,
    },
    api: {
      kind: "InteractiveWarehouse",
      name: api,
      comment,
      maxClusterCount: 3,
      autoSuspend: "1 day",
      autoResume: true,
    },
    fallback: { kind: "FallbackWarehouse", warehouse: api, fallback: warehouse },
    orders: object("Table", "orders", {
      columns: [
        { name: "id", type: "INT" },
        { name: region, type: "TEXT", comment },
      ],
    }),
    paid: object("DynamicTable", "paid", {
      warehouse,
      targetLag: "90 seconds",
      refreshMode: "auto",
      suspended: false,
      clusterBy: [region],
      query: select("orders"),
    }),
    live: object("InteractiveTable", "live", {
      warehouse,
      initializationWarehouse: warehouse,
      targetLag: "1 day",
      clusterBy: [region],
      query: select("paid"),
    }),
    history: object("InteractiveTable", "history", {
      warehouse,
      clusterBy: [region],
      query: select("orders"),
    }),
    totals: object("MaterializedView", "totals", { warehouse, interactive: true, query: select("history") }),
    historyAttached: { kind: "AttachedTable", warehouse: api, table: at("history") },
    totalsAttached: { kind: "AttachedTable", warehouse: api, table: at("totals") },
    morning: object("ScalingTask", "morning", {
      target: api,
      schedule: "USING CRON 0 8 * * * UTC",
      minClusterCount: 2,
      size: "small",
    }),
    root: object("Task", "root", {
      warehouse,
      schedule: "1 hour",
      body: `BEGIN SELECT ${value}; SELECT 2; END`,
    }),
    child: object("Task", "child", {
      after: at("root"),
      when: `${value} <> ''`,
      body: `SELECT ${value} -- last`,
    }),
    alert: object("Alert", "alert", {
      schedule: "1 hour",
      condition: `${select("orders")}\n-- last`,
      action: `SELECT ${value}`,
    }),
  };
}
