import * as sf from "pulumi-snowplan";

const schema = new sf.Schema("sales", { database: new sf.Database("analytics") });
const orders = new sf.Table("raw-orders", {
  schema,
  columns: [
    { name: "id", type: "NUMBER" },
    { name: "customer", type: "NUMBER" },
    { name: "region", type: "VARCHAR(10)" },
    { name: "paid", type: "NUMBER(12,2)" },
  ],
});

const sales = new sf.DynamicTablePipeline("sales", {
  schema,
  warehouse: new sf.Warehouse("transform", { autoSuspend: 60 }),
  targetLag: "10 minutes",
  tables: {
    paid: { query: sf.sql`SELECT id, customer, region, paid FROM ${orders} WHERE paid > 0` },
    by_region: {
      query: ({ paid }) => sf.sql`SELECT region, SUM(paid) AS total FROM ${paid} GROUP BY region`,
    },
    by_customer: {
      query: ({ paid }) => sf.sql`SELECT customer, COUNT(*) AS orders FROM ${paid} GROUP BY customer`,
    },
  },
});

export const totals = sales.tables.by_region.fullyQualifiedName;
