// Reports as plain data, for the formatters.
import { estimateCost } from "../../provider/kinds/warehouses/cost";
import { readSettings } from "../../provider/model/settings";

export const HOSTILE =
  '"a|b` <img src=x> [x](//y) @team #1 :tada: **z** $$ ```\n# h\r\u001B[31m --> "] & </details>"';

export function change(name, more = {}) {
  return {
    urn: name,
    action: "create",
    kind: "Table",
    name,
    otherProvider: false,
    dependsOn: [],
    unknown: [],
    properties: [],
    reasons: [],
    statements: [{ sql: `CREATE TABLE ${name} (ID NUMBER)` }],
    hazards: [],
    warnings: [],
    refusals: [],
    ...more,
  };
}

export function report(changes, warehouses = ["BATCH"]) {
  const cost = (size) =>
    estimateCost(
      warehouses.map((name) => ({ kind: "Warehouse", name, spec: { size } })),
      readSettings(() => undefined),
    );
  return {
    stack: "prod",
    account: "ACME-MAIN",
    destroy: false,
    changes,
    warnings: [],
    cost: { before: cost("XSMALL"), after: cost("SMALL"), once: [] },
  };
}

export const hostileReport = report(
  [
    change("FIRST"),
    change(HOSTILE, {
      action: "update",
      dependsOn: ["FIRST"],
      properties: [{ property: "comment", from: HOSTILE, to: "www.example.com" }],
      statements: [{ sql: `COMMENT ON TABLE T IS '${HOSTILE}'` }],
      hazards: [{ type: "downtime", message: `${HOSTILE} stops.` }],
    }),
  ],
  [HOSTILE],
);

const COLUMNS = Array.from({ length: 12 }, (_, index) => `COLUMN_${index} NUMBER(38,0)`).join(", ");

/** A chain of 999 creates, then one refused delete. */
export const largeReport = report([
  ...Array.from({ length: 999 }, (_, index) =>
    change(`SHOP.SERVING.T${index}`, {
      kind: ["Table", "DynamicTable", "InteractiveTable"][index % 3],
      dependsOn: index % 3 ? [`SHOP.SERVING.T${index - 1}`] : [],
      statements: [{ sql: `CREATE TABLE SHOP.SERVING.T${index} (${COLUMNS})` }],
    }),
  ),
  change("SHOP.SERVING.LEDGER", {
    action: "delete",
    statements: [{ sql: "DROP TABLE IF EXISTS SHOP.SERVING.LEDGER" }],
    hazards: [{ type: "loses-data", message: "Dropping it loses 9 rows." }],
    refusals: [{ code: "data-loss", message: "Dropping it loses 9 rows." }],
  }),
]);
