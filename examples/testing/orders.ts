import * as sf from "pulumi-snowplan";

export interface OrdersSettings {
  lag: string;
  columns?: sf.TableArgs["columns"];
}

/** The stack as a function: `index.ts` calls it for real, and the tests call it on the mock. */
export function declareOrders({ lag, columns }: OrdersSettings): void {
  const batch = new sf.Warehouse("batch", { size: "SMALL", autoSuspend: 60 });
  const schema = new sf.Schema("sales", { database: new sf.Database("shop") });
  const orders = new sf.Table("orders", {
    schema,
    columns: columns ?? [
      { name: "id", type: "NUMBER" },
      { name: "paid", type: "NUMBER(12,2)" },
      { name: "note", type: "VARCHAR" },
    ],
  });
  new sf.DynamicTable("paid", {
    schema,
    warehouse: batch,
    targetLag: lag,
    refreshMode: "INCREMENTAL",
    query: sf.sql`SELECT id, paid FROM ${orders} WHERE paid > 0`,
  });
}
