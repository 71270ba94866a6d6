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
  ...["A", "B"].flatMap((suffix) => [
    `CREATE MASKING POLICY GOV.PUBLIC.MASK_${suffix} AS (v VARCHAR) RETURNS VARCHAR -> '***'`,
    `CREATE ROW ACCESS POLICY GOV.PUBLIC.ROWS_${suffix} AS (v VARCHAR) RETURNS BOOLEAN -> TRUE`,
    `CREATE AGGREGATION POLICY GOV.PUBLIC.GROUPS_${suffix} AS () RETURNS AGGREGATION_CONSTRAINT -> AGGREGATION_CONSTRAINT(MIN_GROUP_SIZE => 5)`,
    `CREATE JOIN POLICY GOV.PUBLIC.JOINS_${suffix} AS () RETURNS JOIN_CONSTRAINT -> JOIN_CONSTRAINT(JOIN_REQUIRED => TRUE)`,
  ]),
];
