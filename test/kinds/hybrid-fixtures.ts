import { ground, SCHEMA } from "./fixtures";

export const [id, tripId, region, holder] = [
  { name: "id", type: "NUMBER" },
  { name: "trip_id", type: "NUMBER" },
  { name: "region", type: "VARCHAR(10)" },
  { name: "holder", type: "VARCHAR(40)" },
];

export const trips = {
  kind: "HybridTable",
  name: "trips",
  schema: SCHEMA,
  warehouse: "batch",
  columns: [id, { name: "code", type: "VARCHAR(10)" }],
  primaryKey: ["id"],
};

export const holds = { ...trips, name: "seat_holds", columns: [id, tripId, region, holder] };

export const toTrips = {
  name: "of_trip",
  columns: ["trip_id"],
  references: "trips",
  referencedColumns: ["id"],
};

export const HOLDS = `${SCHEMA}.SEAT_HOLDS`;
export const TRIPS = `${SCHEMA}.TRIPS`;

/** Two hybrid tables, each with changes over its base. */
export const booking = (ofHolds = {}, ofTrips = {}) => ({
  ...ground,
  trips: { ...trips, ...ofTrips },
  holds: { ...holds, ...ofHolds },
});
