import * as sf from "pulumi-snowplan";

const schema = new sf.Schema("serving", { database: new sf.Database("storefront") });
const orders = new sf.Table("orders", {
  schema,
  columns: [
    { name: "id", type: "NUMBER", nullable: false },
    { name: "region", type: "VARCHAR(10)" },
    { name: "paid", type: "NUMBER(12,2)" },
  ],
});

const api = new sf.InteractiveServing("api", {
  schema,
  targetLag: "10 minutes",
  tables: {
    orders: { source: orders, clusterBy: ["region"] },
    totals: {
      query: sf.sql`SELECT region, SUM(paid) AS total FROM ${orders} GROUP BY region`,
      clusterBy: ["region"],
    },
  },
  warehouse: { size: "XSMALL", maxClusterCount: 3 },
  readers: [new sf.Role("dashboards")],
  alerts: { emails: ["oncall@example.com"] },
});

export const warehouse = api.warehouse.name;
export const table = api.tables.orders.fullyQualifiedName;
