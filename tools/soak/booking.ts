// The part of the model with hybrid tables, a view on them and a lifecycle policy.
import type { Resources } from "../simulator/stack";
import type { Model } from "./model";

const BY_CODE = { name: "by_code", columns: ["code"] };
const POSITIVE = { name: "positive", expression: "id > 0" };

/** Left out of the plain stack, so that the other fault scenarios stay quick. */
export const BOOKING_KNOBS = {
  booking: [false, true, true, true],
  trips: ["trips", '"Trips"'],
  tripsId: ["id", "trip_no"],
  tripsRebuild: [undefined, 1, 2],
  holdsReferTo: ["id", "code", undefined],
  holdsIndexes: [
    undefined,
    [BY_CODE],
    [{ ...BY_CODE, include: ["trip"] }],
    [{ name: "by_trip", columns: ["trip", "code"] }],
  ],
  holdsUnique: [undefined, [{ columns: ["code", "id"] }], [{ name: "once", columns: ["code", "id"] }]],
  holdsChecks: [undefined, [POSITIVE], [{ ...POSITIVE, name: "above_zero" }]],
  holdsCodeLength: [10, 20],
  openTrips: ["open_trips", '"Open trips"'],
  openTripsSecure: [undefined, true],
  policy: ["old_rows", "stale"],
  policyBody: ["n < 0", "n < 10"],
  policyDays: [90, 365],
  policyAttached: [true, false],
} as const;

export function bookingNames({ trips, openTrips, policy }: Model): Record<string, string> {
  return { trips, openTrips, policy, holds: "holds", log: "booking_log" };
}

export function bookingOf(model: Model, names: Record<string, string>): Resources {
  if (!model.booking) return {};
  const inSchema = { schema: names.schema, warehouse: model.batch };
  const { tripsId, holdsReferTo } = model;
  const foreignKey = {
    name: "of_trip",
    columns: [holdsReferTo === "id" ? "trip" : "code"],
    references: names.trips,
    referencedColumns: [holdsReferTo === "id" ? tripsId : "code"],
  };
  return {
    trips: {
      kind: "HybridTable",
      ...inSchema,
      name: model.trips,
      columns: [
        {
          name: tripsId,
          type: "INT",
          autoincrement: true,
          previousName: tripsId === "id" ? "trip_no" : "id",
        },
        { name: "code", type: "VARCHAR(20)" },
      ],
      primaryKey: [tripsId],
      unique: holdsReferTo === "code" ? [{ name: "one_code", columns: ["code"] }] : [],
      rebuildOn: model.tripsRebuild,
    },
    holds: {
      kind: "HybridTable",
      ...inSchema,
      name: "holds",
      columns: [
        { name: "id", type: "INT" },
        { name: "trip", type: "INT" },
        { name: "code", type: `VARCHAR(${model.holdsCodeLength})` },
      ],
      primaryKey: ["id"],
      foreignKeys: holdsReferTo ? [foreignKey] : [],
      indexes: model.holdsIndexes,
      unique: model.holdsUnique,
      checks: model.holdsChecks,
    },
    openTrips: {
      kind: "View",
      ...inSchema,
      name: model.openTrips,
      secure: model.openTripsSecure,
      query: `SELECT ${tripsId} FROM ${names.trips}`,
    },
    policy: {
      kind: "StorageLifecyclePolicy",
      ...inSchema,
      name: model.policy,
      signature: [{ name: "n", type: "INT" }],
      body: model.policyBody,
      archiveTier: "COOL",
      archiveForDays: model.policyDays,
      allowDataLoss: true,
    },
    log: {
      kind: "Table",
      ...inSchema,
      name: "booking_log",
      columns: [{ name: "id", type: "INT" }],
      storageLifecyclePolicy: model.policyAttached ? { name: names.policy, on: ["id"] } : undefined,
      allowDataLoss: true,
    },
  };
}

export const BOOKING_BY_HAND = [
  ["ALTER TABLE {holds} DROP CONSTRAINT of_trip"],
  ["DROP INDEX {holds}.by_code"],
  ["DROP TABLE {holds}"],
  ["CREATE OR REPLACE VIEW {openTrips} AS SELECT code FROM {trips}"],
  ["ALTER STORAGE LIFECYCLE POLICY {policy} UNSET ARCHIVE_FOR_DAYS"],
  ["ALTER TABLE {log} DROP STORAGE LIFECYCLE POLICY"],
];
