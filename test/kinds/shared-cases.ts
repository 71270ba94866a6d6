import type { Case } from "./runner";

/** A property that one ALTER ... SET changes. */
export function setting(alter, key, value, assignment, byHand, others: Partial<Case> = {}): Case {
  const keyword = assignment.split(" ")[0];
  return {
    to: { [key]: value },
    sql: [`${alter} $ SET ${assignment}`],
    drift: [`${alter} $ SET ${keyword} = ${byHand}`],
    ...others,
  };
}

export const commentCase = (alter) =>
  setting(alter, "comment", "driver's log", "COMMENT = 'driver''s log'", "'by hand'");

export const retentionCases = (alter): Case[] => [
  setting(alter, "dataRetentionTimeInDays", 7, "DATA_RETENTION_TIME_IN_DAYS = 7", "3"),
  { from: { dataRetentionTimeInDays: 7 }, to: { dataRetentionTimeInDays: 2 }, refused: "data-loss" },
  { from: { dataRetentionTimeInDays: 7 }, to: {}, refused: "data-loss" },
  {
    from: { dataRetentionTimeInDays: 7 },
    to: { dataRetentionTimeInDays: 2, allowDataLoss: true },
    hazards: ["loses-data"],
  },
];

export const renameCases = (alter, oldName): Case[] => [
  { to: { name: '"New name"' }, sql: [`${alter} SHOP.SERVING.${oldName} RENAME TO $`] },
  { to: { schema: "shop.spare" }, sql: [`${alter} SHOP.SERVING.${oldName} RENAME TO $`] },
];

export const clusteringCase = (alter): Case => ({
  to: { clusterBy: ["region", "id"] },
  sql: [`${alter} $ CLUSTER BY (region, id)`],
  drift: [`${alter} $ CLUSTER BY (id, region)`],
});

/** `masked` is what the kind needs besides, to be created with a mask. */
export const policyCases = (alter, masked = {}): Case[] => {
  const mask = (name) => ({ ...masked, maskingPolicies: [{ column: "region", name }] });
  const rows = (name) => ({ rowAccessPolicy: { name, on: ["region"] } });
  return [
    {
      from: masked,
      to: mask("gov.public.mask_a"),
      drift: [`${alter} $ MODIFY COLUMN region UNSET MASKING POLICY`],
    },
    {
      from: mask("gov.public.mask_a"),
      to: mask("gov.public.mask_b"),
      sql: [`${alter} $ MODIFY COLUMN REGION SET MASKING POLICY GOV.PUBLIC.MASK_B FORCE`],
    },
    { to: rows("gov.public.rows_a"), drift: [`${alter} $ DROP ALL ROW ACCESS POLICIES`] },
    {
      from: rows("gov.public.rows_a"),
      to: rows("gov.public.rows_b"),
      sql: [
        `${alter} $ DROP ROW ACCESS POLICY GOV.PUBLIC.ROWS_A, ADD ROW ACCESS POLICY GOV.PUBLIC.ROWS_B ON (REGION)`,
      ],
    },
    {
      to: { aggregationPolicy: { name: "gov.public.groups_a" } },
      drift: [`${alter} $ SET AGGREGATION POLICY gov.public.groups_b FORCE`],
    },
  ];
};

export const joinPolicyCase: Case = {
  to: { joinPolicy: { name: "gov.public.joins_a" } },
  drift: ["ALTER TABLE $ UNSET JOIN POLICY"],
};

/** `detaching` holds the hazards of taking a policy off. */
export const lifecycleCases = (alter, base = {}, detaching: string[] = []): Case[] => {
  const use = (name) => ({ ...base, storageLifecyclePolicy: { name: `gov.public.${name}`, on: ["id"] } });
  const add = (name) => `${alter} $ ADD STORAGE LIFECYCLE POLICY GOV.PUBLIC.${name} ON (ID)`;
  const drop = `${alter} $ DROP STORAGE LIFECYCLE POLICY`;
  return [
    { from: base, to: use("cool_90"), sql: [add("COOL_90")], drift: [drop] },
    { from: use("cool_90"), to: use("cool_365"), sql: [drop, add("COOL_365")], hazards: detaching },
    { from: use("cool_365"), to: use("cool_90"), refused: "data-loss" },
    { from: use("cool_365"), to: use("cold_365"), refused: "cannot-change" },
    { from: base, to: use("expire"), refused: "data-loss" },
    { from: base, to: use("unseen"), refused: "data-loss" },
    { from: base, to: { ...use("expire"), allowDataLoss: true }, hazards: ["loses-data"] },
  ];
};

export const searchCases = (alter): Case[] => [
  {
    to: { searchOptimization: true },
    sql: [`${alter} $ ADD SEARCH OPTIMIZATION`],
    drift: [`${alter} $ DROP SEARCH OPTIMIZATION`],
  },
  {
    from: { searchOptimization: ["equality(id)"] },
    to: { searchOptimization: ["SUBSTRING(region)"] },
    drift: [`${alter} $ ADD SEARCH OPTIMIZATION ON EQUALITY(paid)`],
  },
];

/** Tasks and alerts are changed while suspended. */
export function paused(alter, ...statements) {
  return [
    `${alter} $ SUSPEND`,
    ...statements.map((statement) => `${alter} $ ${statement}`),
    `${alter} $ RESUME`,
  ];
}

export const scheduledCases = (alter): Case[] => [
  { to: { name: "renamed" }, rebuilds: true },
  { to: { schema: "shop.spare" }, rebuilds: true },
  {
    to: { warehouse: "batch" },
    sql: paused(alter, "SET WAREHOUSE = BATCH"),
    drift: paused(alter, "SET WAREHOUSE = night"),
  },
  { to: { enabled: false }, sql: [`${alter} $ SUSPEND`], drift: [`${alter} $ RESUME`] },
  {
    from: { enabled: false },
    to: { enabled: true },
    sql: [`${alter} $ RESUME`],
    drift: [`${alter} $ SUSPEND`],
  },
  { to: { comment: "costs $$" }, drift: paused(alter, "UNSET COMMENT") },
  {
    to: { schedule: "cron 0 8 * * mon-fri europe/paris" },
    sql: paused(alter, "SET SCHEDULE = 'USING CRON 0 8 * * MON-FRI Europe/Paris'"),
    drift: paused(alter, "SET SCHEDULE = '5 MINUTE'"),
  },
];
