import { expect, it } from "vitest";
import { startAccount } from "../support/account";
import { GOVERNANCE, ground, ORDERS_QUERY, SCHEMA } from "./fixtures";
import { runCases } from "./runner";
import { commentCase, policyCases, renameCases, setting } from "./shared-cases";

const ALTER = "ALTER VIEW";
const VIEW = `${SCHEMA}.RECENT`;
const base = { name: "recent", schema: SCHEMA, warehouse: "night", query: ORDERS_QUERY };
const program = (values = {}) => ({ ...ground, recent: { kind: "View", ...base, ...values } });
const narrower = { query: `${ORDERS_QUERY} WHERE paid > 0` };

runCases({
  kind: "View",
  around: ground,
  setUp: GOVERNANCE,
  base,
  drop: "DROP VIEW $",
  cases: [
    ...renameCases(ALTER, "RECENT"),
    {
      to: narrower,
      rebuilds: true,
      sql: [`CREATE OR REPLACE VIEW $ COPY GRANTS AS ${narrower.query}`],
      drift: [`CREATE OR REPLACE VIEW $ AS ${ORDERS_QUERY}`],
    },
    { to: { query: `-- all\r\n${ORDERS_QUERY.toLowerCase()};` }, sql: [] },
    { to: { secure: true }, sql: [`${ALTER} $ SET SECURE`], drift: [`${ALTER} $ UNSET SECURE`] },
    {
      to: { columns: ["a", "b", "c"] },
      rebuilds: true,
      drift: [`CREATE OR REPLACE VIEW $ (x, y, z) AS ${ORDERS_QUERY}`],
    },
    setting(ALTER, "changeTracking", true, "CHANGE_TRACKING = TRUE", "FALSE"),
    commentCase(ALTER),
    ...policyCases(ALTER),
    { to: { joinPolicy: { name: "gov.public.joins_a" } }, drift: [`${ALTER} $ UNSET JOIN POLICY`] },
    { to: { warehouse: "batch" }, sql: [] },
    { to: { rebuildOn: 2 }, rebuilds: true },
  ],
});

it("copies grants only when it replaces a view, and keeps what was set by hand", async () => {
  const account = await startAccount();
  await account.byHand(...GOVERNANCE, "CREATE ROLE viewer");
  expect((await account.expectUp(program())).sql).toContain(`CREATE VIEW ${VIEW} AS ${ORDERS_QUERY}`);
  await account.byHand(
    `GRANT SELECT ON VIEW ${VIEW} TO ROLE viewer`,
    `${ALTER} ${VIEW} SET SECURE`,
    `${ALTER} ${VIEW} SET CHANGE_TRACKING = TRUE`,
    `${ALTER} ${VIEW} MODIFY COLUMN region SET MASKING POLICY gov.public.mask_a`,
  );
  await account.expectUp(program(narrower));
  expect(account.writes()).toEqual([
    expect.stringContaining("(ID, REGION WITH MASKING POLICY GOV.PUBLIC.MASK_A, PAID)"),
  ]);
  expect(await account.mock.execute(`SHOW VIEWS IN SCHEMA ${SCHEMA}`)).toMatchObject([
    { is_secure: "true", change_tracking: "ON" },
  ]);
  expect(await account.mock.execute("SHOW GRANTS TO ROLE viewer")).toMatchObject([{ privilege: "SELECT" }]);
});

it("leaves the old view in place when the new query does not compile", async () => {
  const account = await startAccount();
  await account.expectUp(program());
  const before = await account.snapshot();
  await expect(account.stack.up(program({ query: "SELECT id FROM missing" }))).rejects.toThrow("MISSING");
  expect(await account.snapshot()).toEqual(before);
});
