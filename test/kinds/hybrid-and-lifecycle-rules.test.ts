import { expect, it } from "vitest";
import { startAccount } from "../support/account";
import { ground, ORDERS_QUERY, SCHEMA } from "./fixtures";
import { booking, id, toTrips, tripId } from "./hybrid-fixtures";

const reader = (kind, values) => ({
  kind,
  name: "reader",
  schema: SCHEMA,
  warehouse: "batch",
  query: "SELECT id FROM trips",
  ...values,
});
const lag = { targetLag: "1 hour" };
const view = { kind: "View", name: "open_trips", schema: SCHEMA, query: "SELECT id FROM trips" };
const foreign = (changes) => booking({ foreignKeys: [{ ...toTrips, ...changes }] });
const typed = (type, values) => booking({ columns: [id, { ...tripId, type }], ...values });
const index = (values) => ({ indexes: [{ name: "by_trip", columns: ["trip_id"], ...values }] });
const archive = { archiveTier: "COOL", archiveForDays: 90 };
const withPolicy = (values, on = ["id"], table: object = { ...ground.orders, warehouse: "batch" }) => ({
  ...ground,
  policy: {
    kind: "StorageLifecyclePolicy",
    name: "old",
    schema: SCHEMA,
    signature: [{ name: "n", type: "INT" }],
    body: "n < 9",
    ...archive,
    ...values,
  },
  kept: { ...table, name: "kept", storageLifecyclePolicy: { name: "old", on } },
});
const interactive = (values) => reader("InteractiveTable", { clusterBy: ["id"], ...values });

it.each([
  ["hybrid-source", "cannot track", { ...booking(), reader: reader("DynamicTable", lag) }],
  ["hybrid-source", "cannot track", { ...booking(), reader: reader("MaterializedView", {}) }],
  ["hybrid-source", "cannot track", { ...booking(), reader: interactive(lag) }],
  [
    "hybrid-source",
    "cannot track",
    { ...booking(), view, reader: reader("DynamicTable", { ...lag, query: "SELECT id FROM open_trips" }) },
  ],
  ["hybrid-transient", 'Schema "serving"', { ...booking(), serving: { ...ground.serving, transient: true } }],
  ["hybrid-transient", 'Database "shop"', { ...booking(), shop: { ...ground.shop, transient: true } }],
  ["foreign-key-target", "another database", foreign({ references: "other.public.trips" })],
  ["foreign-key-target", "not a hybrid table", foreign({ references: "orders" })],
  ["foreign-key-target", "no primary or unique key on (CODE)", foreign({ referencedColumns: ["code"] })],
  ["foreign-key-target", "HOLDER is a VARCHAR", foreign({ columns: ["holder"] })],
  [
    "foreign-key-cycle",
    "lead back",
    booking(
      { foreignKeys: [toTrips] },
      { foreignKeys: [{ ...toTrips, columns: ["id"], references: "seat_holds" }] },
    ),
  ],
  ["needs-warehouse", "standard warehouse", booking({ warehouse: undefined })],
  ["missing-property", "primaryKey", booking({ primaryKey: undefined })],
  ["invalid-combination", "differ in length", foreign({ columns: ["id", "trip_id"] })],
  ["invalid-combination", "MISSING is not one of the columns", booking(index({ include: ["missing"] }))],
  ["invalid-combination", "ID is named twice", booking({ primaryKey: ["id", "ID"] })],
  ["invalid-combination", "type VARIANT", typed("VARIANT", index({}))],
  [
    "invalid-combination",
    "type GEOGRAPHY",
    typed("GEOGRAPHY", index({ columns: ["id"], include: ["trip_id"] })),
  ],
  ["invalid-combination", "type VECTOR", typed("VECTOR(INT, 3)", { unique: [{ columns: ["trip_id"] }] })],
  ["invalid-combination", "type TIMESTAMP_TZ", typed("timestamptz", { primaryKey: ["trip_id"] })],
  ["invalid-combination", "is a key already", booking({ unique: [{ columns: ["id"] }] })],
  [
    "invalid-combination",
    "BY_TRIP is the name of two",
    booking({ ...index({}), unique: [{ name: "by_trip", columns: ["holder"] }] }),
  ],
  [
    "invalid-combination",
    "Two indexes",
    booking({ indexes: [...index({}).indexes, ...index({ name: "again" }).indexes] }),
  ],
  [
    "invalid-combination",
    "Two foreign keys",
    booking({ foreignKeys: [toTrips, { ...toTrips, name: "again" }] }),
  ],
  ["invalid-combination", "cannot be nullable", booking({ columns: [{ ...id, nullable: true }] })],
  ["invalid-combination", "no default", booking({ columns: [{ ...id, autoincrement: true, default: 1 }] })],
  [
    "invalid-combination",
    "numeric type",
    booking({ columns: [{ ...id, type: "TEXT", autoincrement: true }] }),
  ],
  ["invalid-value", "brackets", booking({ checks: [{ name: "open", expression: "id > 0), extra INT" }] })],
  [
    "unknown-property",
    "storageLifecyclePolicy",
    booking({ storageLifecyclePolicy: { name: "old", on: ["id"] } }),
  ],
  ["lifecycle-auto-refresh", "static", withPolicy({}, ["id"], interactive({ ...lag, query: ORDERS_QUERY }))],
  ["lifecycle-signature", "one column for each argument", withPolicy({}, ["id", "paid"])],
  ["lifecycle-signature", "REGION is a VARCHAR", withPolicy({}, ["region"])],
  ["lifecycle-signature", "MISSING is not one", withPolicy({}, ["missing"])],
  ["invalid-value", "from 90", withPolicy({ archiveForDays: 89 })],
  ["invalid-combination", "at least 180", withPolicy({ archiveTier: "cold", archiveForDays: 179 })],
  ["invalid-combination", "needs a tier", withPolicy({ archiveTier: undefined })],
  [
    "invalid-combination",
    "same name",
    withPolicy({
      signature: [
        { name: "n", type: "INT" },
        { name: "N", type: "INT" },
      ],
    }),
  ],
])("stops at %s (%s) before any statement", async (code, cause, program) => {
  const account = await startAccount();
  const running = account.stack.up(program);
  await expect(running).rejects.toThrow(`[${code}]`);
  await expect(running).rejects.toThrow(cause);
  expect(account.mock.log).toEqual([]);
});

it("lets a view and a static interactive table read a hybrid table", async () => {
  const account = await startAccount();
  const program = { ...booking(), view, reader: interactive({}) };
  await account.expectUp(program);
  await account.expectClean(program);
});

it("takes all three kinds on Standard Edition, but not a longer Time Travel", async () => {
  const account = await startAccount({ edition: "STANDARD", config: { "snowplan:edition": "standard" } });
  await account.expectUp({ ...withPolicy({}), ...booking(), view });
  await expect(account.stack.preview(booking({ dataRetentionTimeInDays: 7 }))).rejects.toThrow("[edition]");
});
