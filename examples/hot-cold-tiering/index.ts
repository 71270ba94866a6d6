import * as sf from "pulumi-snowplan";

const schema = new sf.Schema("ledger", { database: new sf.Database("billing") });
const warehouse = new sf.Warehouse("housekeeping", { autoSuspend: 60 });
const payments = new sf.HybridTable("payments", {
  schema,
  warehouse,
  primaryKey: ["id"],
  columns: [
    { name: "id", type: "NUMBER" },
    { name: "amount", type: "NUMBER(12,2)" },
    { name: "created_at", type: "TIMESTAMP_LTZ", nullable: false },
  ],
});

const tiers = new sf.HotColdTiering("payments", {
  schema,
  warehouse,
  table: payments,
  ageColumn: "created_at",
  keepFor: "90 days",
});

export const allPayments = tiers.view.fullyQualifiedName;
