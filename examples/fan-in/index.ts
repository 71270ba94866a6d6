import * as sf from "pulumi-snowplan";

const schema = new sf.Schema("checkout", { database: new sf.Database("retail") });
const warehouse = new sf.Warehouse("consolidate", { autoSuspend: 60 });
const customers = new sf.HybridTable("customers", {
  schema,
  warehouse,
  primaryKey: ["id"],
  columns: [
    { name: "id", type: "NUMBER" },
    { name: "tier", type: "VARCHAR(20)" },
  ],
});
const orders = new sf.HybridTable("orders", {
  schema,
  warehouse,
  primaryKey: ["id"],
  columns: [
    { name: "id", type: "NUMBER" },
    { name: "customer", type: "NUMBER" },
    { name: "status", type: "VARCHAR(20)" },
  ],
});

const report = new sf.FanIn("order-report", {
  schema,
  warehouse,
  schedule: "15 minutes",
  mode: "MERGE",
  key: ["id"],
  query: sf.sql`SELECT o.id, o.status, c.tier FROM ${orders} o LEFT JOIN ${customers} c ON c.id = o.customer`,
  columns: [
    { name: "id", type: "NUMBER" },
    { name: "status", type: "VARCHAR(20)" },
    { name: "tier", type: "VARCHAR(20)" },
  ],
});

export const table = report.table.fullyQualifiedName;
