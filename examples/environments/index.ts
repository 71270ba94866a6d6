import * as sf from "pulumi-snowplan";
import { readEnvironment } from "./environment";

const { size, maxClusters, lag, retentionDays, serving, cloneOf } = readEnvironment();

const batch = new sf.Warehouse("batch", { size, autoSuspend: 60 });
const shop = new sf.Database("shop", { cloneOf, dataRetentionTimeInDays: retentionDays });
const schema = new sf.Schema("sales", { database: shop });

const orders = new sf.Table("orders", {
  schema,
  columns: [
    { name: "id", type: "NUMBER", nullable: false },
    { name: "region", type: "VARCHAR(10)" },
    { name: "paid", type: "NUMBER(12,2)" },
  ],
});

// Unqualified names resolve in the table's own schema. The queries are then the same in every
// environment, and a clone of these tables keeps its rows instead of being rebuilt.
new sf.DynamicTable("paid", {
  schema,
  warehouse: batch,
  targetLag: "downstream",
  refreshMode: "INCREMENTAL",
  query: "SELECT id, region, paid FROM orders WHERE paid > 0",
});
const revenue = new sf.DynamicTable("revenue", {
  schema,
  warehouse: batch,
  targetLag: lag,
  refreshMode: "INCREMENTAL",
  query: "SELECT region, SUM(paid) AS total FROM paid GROUP BY region",
});

new sf.Task("tidy", {
  schema,
  schedule: "60 minutes",
  body: sf.sql`DELETE FROM ${orders} WHERE id < 0`,
});

if (serving) {
  const api = new sf.InteractiveWarehouse("api", { maxClusterCount: maxClusters });
  const live = new sf.InteractiveTable("revenue-live", {
    schema,
    warehouse: batch,
    clusterBy: ["region"],
    targetLag: lag,
    query: sf.sql`SELECT region, total FROM ${revenue}`,
  });
  new sf.FallbackWarehouse("api", { warehouse: api, fallback: batch });
  new sf.AttachedTable("revenue-live", { warehouse: api, table: live });
}

export const database = shop.fullyQualifiedName;
