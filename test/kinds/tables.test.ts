import { GOVERNANCE, ground, SCHEMA } from "./fixtures";
import { runCases } from "./runner";
import {
  clusteringCase,
  commentCase,
  joinPolicyCase,
  lifecycleCases,
  policyCases,
  renameCases,
  retentionCases,
  searchCases,
  setting,
} from "./shared-cases";

const ALTER = "ALTER TABLE";
const [id, region, paid] = ground.orders.columns;
const withPaid = (changes) => ({ columns: [id, region, { ...paid, ...changes }] });

runCases({
  kind: "Table",
  around: ground,
  setUp: GOVERNANCE,
  base: { name: "rides", schema: SCHEMA, warehouse: "night", columns: [id, region, paid] },
  drop: "DROP TABLE $",
  cases: [
    ...renameCases(ALTER, "RIDES"),
    { to: { columns: [paid, region, { name: "ID", type: "bigint" }] }, sql: [] },
    {
      to: { columns: [id, region, paid, { name: "tip", type: "number(8, 2)", default: 0 }] },
      sql: [`${ALTER} $ ADD COLUMN TIP NUMBER(8,2) DEFAULT 0`],
      drift: [`${ALTER} $ DROP COLUMN tip`],
    },
    { to: { columns: [id, region] }, refused: "data-loss", drift: [`${ALTER} $ ADD COLUMN extra DATE`] },
    {
      to: { columns: [id, region], allowDataLoss: true },
      sql: [`${ALTER} $ DROP COLUMN PAID`],
      hazards: ["loses-data"],
    },
    { to: withPaid({ name: "fare", previousName: "paid" }), sql: [`${ALTER} $ RENAME COLUMN PAID TO FARE`] },
    {
      to: withPaid({ type: "NUMBER(20,2)", nullable: false, comment: "net" }),
      sql: [
        `${ALTER} $ ALTER COLUMN PAID SET DATA TYPE NUMBER(20,2), COLUMN PAID SET NOT NULL, COLUMN PAID COMMENT 'net'`,
      ],
      drift: [`${ALTER} $ ALTER COLUMN paid DROP NOT NULL`],
    },
    {
      to: { columns: [id, { ...region, type: "STRING" }, paid] },
      sql: [`${ALTER} $ ALTER COLUMN REGION SET DATA TYPE VARCHAR`],
    },
    { to: withPaid({ type: "FLOAT" }), rebuilds: true },
    { from: withPaid({ default: "1 + 1" }), to: withPaid({ default: "1 + 2" }), rebuilds: true },
    { from: withPaid({ default: 5 }), to: withPaid({}), sql: [`${ALTER} $ ALTER COLUMN PAID DROP DEFAULT`] },
    clusteringCase(ALTER),
    {
      to: { transient: true },
      rebuilds: true,
      drift: ["CREATE OR REPLACE TABLE $ (id NUMBER, region VARCHAR(10), paid NUMBER(12,2))"],
    },
    { from: { transient: false }, to: {}, sql: [] },
    setting(ALTER, "changeTracking", true, "CHANGE_TRACKING = TRUE", "FALSE"),
    commentCase(ALTER),
    ...retentionCases(ALTER),
    ...policyCases(ALTER),
    joinPolicyCase,
    ...lifecycleCases(ALTER),
    ...searchCases(ALTER),
    { to: { warehouse: "batch" }, sql: [] },
    { to: { rebuildOn: 2 }, rebuilds: true },
  ],
});
