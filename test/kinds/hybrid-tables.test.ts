import { GOVERNANCE, ground } from "./fixtures";
import { holder, holds, id, region, toTrips, tripId, TRIPS, trips } from "./hybrid-fixtures";
import { runCases } from "./runner";
import { commentCase, policyCases, renameCases, retentionCases } from "./shared-cases";

const ALTER = "ALTER TABLE";
const { kind, ...base } = holds;
const withHolder = (changes) => ({ columns: [id, tripId, region, { ...holder, ...changes }] });
const withId = (changes) => ({ columns: [{ ...id, ...changes }, tripId, region, holder] });
const byHolder = { name: "by_holder", columns: ["holder"] };
const oneEach = { name: "one_each", columns: ["trip_id", "holder"] };
const positive = { name: "positive", expression: "id > 0" };
const toItself = { name: "follows", columns: ["trip_id"], referencedColumns: ["id"] };
const replaceWith = (key) =>
  `CREATE OR REPLACE HYBRID TABLE $ (id NUMBER, trip_id NUMBER, region VARCHAR(10), holder VARCHAR(40), PRIMARY KEY (${key}))`;

runCases({
  kind,
  around: { ...ground, trips, other: { kind: "Database", name: "other" } },
  setUp: GOVERNANCE,
  base,
  drop: "DROP TABLE $",
  cases: [
    ...renameCases(ALTER, "SEAT_HOLDS"),
    { to: { schema: "other.public" }, refused: "cannot-change" },
    {
      to: { columns: [id, tripId, region, holder, { name: "note", type: "VARIANT" }] },
      sql: [`${ALTER} $ ADD COLUMN NOTE VARIANT`],
      drift: [`${ALTER} $ DROP COLUMN note`],
    },
    { to: { columns: [id, tripId, region] }, refused: "data-loss" },
    {
      from: { indexes: [byHolder] },
      to: { columns: [id, tripId, region], allowDataLoss: true },
      sql: ["DROP INDEX $.BY_HOLDER", `${ALTER} $ DROP COLUMN HOLDER`],
      hazards: ["loses-data"],
    },
    {
      to: withHolder({ type: "VARCHAR(80)" }),
      sql: [`${ALTER} $ ALTER COLUMN HOLDER SET DATA TYPE VARCHAR(80)`],
    },
    { to: withHolder({ nullable: false }), rebuilds: true },
    { to: withId({ nullable: false }), sql: [] },
    { to: withId({ autoincrement: true }), rebuilds: true, drift: [replaceWith("id")] },
    {
      from: { indexes: [{ ...byHolder, include: ["id"] }] },
      to: {
        ...withId({ name: "hold_id", previousName: "id" }),
        primaryKey: ["hold_id"],
        indexes: [{ ...byHolder, include: ["hold_id"] }],
      },
      sql: [`${ALTER} $ RENAME COLUMN ID TO HOLD_ID`],
      oneWay: true,
    },
    { to: { primaryKey: ["trip_id", "id"] }, rebuilds: true, drift: [replaceWith("id, trip_id")] },
    {
      to: { indexes: [{ ...byHolder, include: ["region"] }] },
      sql: ["CREATE INDEX BY_HOLDER ON $ (HOLDER) INCLUDE (REGION)"],
      drift: ["DROP INDEX $.by_holder"],
    },
    {
      from: { indexes: [byHolder] },
      to: { indexes: [{ ...byHolder, columns: ["holder", "region"] }] },
      sql: ["DROP INDEX $.BY_HOLDER", "CREATE INDEX BY_HOLDER ON $ (HOLDER, REGION)"],
      drift: ["CREATE INDEX extra ON $ (region)"],
    },
    {
      from: { indexes: [byHolder] },
      to: { indexes: [{ name: '"By region"', columns: ["region"] }] },
      sql: ['CREATE INDEX "By region" ON $ (REGION)', "DROP INDEX $.BY_HOLDER"],
    },
    {
      to: { unique: [oneEach] },
      sql: [`${ALTER} $ ADD CONSTRAINT ONE_EACH UNIQUE (TRIP_ID, HOLDER)`],
      drift: [`${ALTER} $ DROP CONSTRAINT one_each`],
    },
    { to: { unique: [{ columns: ["holder"] }] }, sql: [`${ALTER} $ ADD UNIQUE (HOLDER)`] },
    {
      from: { unique: [oneEach] },
      to: { unique: [{ ...oneEach, name: "once" }] },
      sql: [`${ALTER} $ RENAME CONSTRAINT ONE_EACH TO ONCE`],
    },
    {
      to: { foreignKeys: [toTrips] },
      sql: [`${ALTER} $ ADD CONSTRAINT OF_TRIP FOREIGN KEY (TRIP_ID) REFERENCES ${TRIPS} (ID)`],
      drift: [`${ALTER} $ DROP CONSTRAINT of_trip`],
    },
    {
      to: {
        foreignKeys: [{ ...toTrips, name: undefined }],
        indexes: [{ name: "by_trip", columns: ["trip_id"] }],
      },
    },
    {
      from: { foreignKeys: [toTrips], indexes: [] },
      to: { foreignKeys: [{ ...toTrips, name: "for_trip" }], indexes: [] },
      sql: [`${ALTER} $ RENAME CONSTRAINT OF_TRIP TO FOR_TRIP`],
    },
    {
      from: { foreignKeys: [{ ...toItself, references: "seat_holds" }] },
      to: { name: "held", foreignKeys: [{ ...toItself, references: "held" }] },
      sql: [`${ALTER} SHOP.SERVING.SEAT_HOLDS RENAME TO $`],
    },
    { to: { checks: [positive] }, rebuilds: true },
    { from: { checks: [positive] }, to: {}, sql: [`${ALTER} $ DROP CONSTRAINT POSITIVE`] },
    { from: { checks: [positive] }, to: { checks: [{ name: "POSITIVE", expression: "ID>0" }] }, sql: [] },
    {
      from: { checks: [positive] },
      to: { checks: [{ ...positive, name: "above_zero" }] },
      sql: [`${ALTER} $ RENAME CONSTRAINT POSITIVE TO ABOVE_ZERO`],
    },
    { to: { warehouse: "night" }, sql: [] },
    commentCase(ALTER),
    ...retentionCases(ALTER),
    ...policyCases(ALTER),
    { to: { rebuildOn: 2 }, rebuilds: true },
  ],
});
