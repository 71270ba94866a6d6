import { describe, expect, it } from "vitest";
import { departure, parsePlanFile, toPlanFile } from "../../cli/plan/file";
import { causeOfFailure } from "../../cli/plan/preview";
import { withScratchFile } from "../../cli/scratch";
import { ground, SCHEMA, serving } from "../kinds/fixtures";
import { startAccount } from "../support/account";
import { KEY, planOf, sqlIn, without } from "./support";

const task = (name, more) => ({ kind: "Task", name, schema: SCHEMA, body: "SELECT 1", ...more });
const whole = {
  ...serving,
  attached: { kind: "AttachedTable", warehouse: "api", table: `${SCHEMA}.HISTORY` },
  fallback: { kind: "FallbackWarehouse", warehouse: "api", fallback: "batch" },
  root: task("root", { schedule: "60 minutes" }),
  left: task("left_leaf", { after: ["root"] }),
  right: task("right_leaf", { after: ["root"] }),
};
const FILL = `INSERT INTO ${SCHEMA}.ORDERS VALUES (1, 'eu', 2)`;
const edited = (resources, name, edit) => ({ ...resources, [name]: { ...resources[name], ...edit } });
const fileOf = (made) => parsePlanFile(JSON.stringify(toPlanFile(made, { plain: KEY })));

async function deployed(resources = whole) {
  const account = await startAccount();
  await account.stack.up(resources);
  account.mock.clearLog();
  return account;
}

function runReviewed(account, made, resources) {
  return withScratchFile(JSON.stringify(made.reviewed), (file) =>
    account.stack.up(resources, {
      SNOWPLAN_PLAN_KEY: KEY,
      SNOWPLAN_REVIEWED_FILE: file,
      SNOWPLAN_READ_LIVE: "true",
    }),
  );
}

describe("a plan", () => {
  it("is empty for what is deployed", async () => {
    const account = await deployed();
    expect((await planOf(account, whole)).report.changes).toEqual([]);
  });

  it("does not ask for the size of a table that it creates", async () => {
    const account = await startAccount();
    const { report } = await planOf(account, whole);
    expect(report.cost.once.map(({ warehouse }) => warehouse)).toContain("API");
    expect(account.mock.log.filter(({ sql }) => sql.startsWith("SHOW TABLES"))).toEqual([]);
  });

  it.each([
    ["a teardown", {}],
    ["two leaves of a task graph removed", without(whole, "left", "right")],
    ["a link and a warehouse removed", without(whole, "fallback", "attached", "edge")],
    [
      "a resize beside a rebuild",
      edited(edited(whole, "api", { size: "SMALL" }), "history", { clusterBy: ["id"] }),
    ],
    [
      "a delete in a renamed schema",
      { shop: ground.shop, serving: { ...ground.serving, name: "served" } },
      ground,
    ],
  ])("holds every statement that runs for %s", async (_, after, before = whole) => {
    const account = await deployed(before);
    const made = await planOf(account, after);
    expect(account.writes()).toEqual([]);
    expect(made.report.changes.flatMap(({ refusals }) => refusals)).toEqual([]);
    await runReviewed(account, made, after);
    expect(account.writes()).not.toEqual([]);
    expect(sqlIn(made.report.changes)).toEqual(expect.arrayContaining(account.writes()));
    expect((await planOf(account, after)).report.changes).toEqual([]);
  });

  it("lists a teardown in an order that Snowflake takes", async () => {
    const account = await deployed(without(whole, "left", "right"));
    await account.byHand(...sqlIn((await planOf(account)).report.changes));
    expect(await account.snapshot()).toEqual(await (await startAccount()).snapshot());
  });

  it("shows what the guard and protect refuse, and the rest beside it", async () => {
    const account = await deployed(ground);
    await account.byHand(FILL, "CREATE TABLE SHOP.SPARE.THEIRS (A NUMBER)");
    const options = { "Table::orders": { protect: true }, "Warehouse::night": { protect: true } };
    const { changes } = (await planOf(account, undefined, { options })).report;
    const refused = changes.flatMap(({ name, refusals }) => refusals.map(({ code }) => `${name} ${code}`));
    expect(refused.sort()).toEqual([
      "NIGHT protected",
      "SHOP.SERVING.ORDERS data-loss",
      "SHOP.SPARE data-loss",
    ]);
    expect(changes).toHaveLength(6);
  });

  it("drops nothing that is retained or still declared", async () => {
    const account = await deployed(ground);
    const after = { ...without(ground, "batch", "night"), moved: { ...ground.batch, adopt: true } };
    const { changes } = (
      await planOf(account, after, { options: { "Warehouse::night": { retainOnDelete: true } } })
    ).report;
    expect(changes.map(({ action, name }) => `${action} ${name}`)).toEqual([
      "adopt BATCH",
      "forget NIGHT",
      "delete BATCH",
    ]);
    expect(sqlIn(changes)).toEqual([]);
  });

  it("prices a resize, with its billed hour and the warming of what is attached", async () => {
    const account = await deployed(ground);
    await account.byHand(FILL);
    await account.stack.up(whole);
    const { before, after, once } = (await planOf(account, edited(whole, "api", { size: "SMALL" }))).report
      .cost;
    const api = ({ warehouses }) => warehouses.find(({ name }) => name === "API").credits;
    expect(api(after)).toEqual({ least: 2 * api(before).least, most: 2 * api(before).most });
    expect(once).toMatchObject([{ warehouse: "API", credits: 1.2, warmingSeconds: { most: 1 } }]);
  });
});

describe("a reviewed plan", () => {
  const larger = edited(edited(ground, "batch", { size: "LARGE" }), "night", {
    comment: "pin 1234",
    secrets: ["comment"],
  });

  it.each([
    ["nothing", larger, [], undefined],
    ["rows", larger, [FILL], undefined],
    ["an input", edited(larger, "batch", { size: "SMALL" }), [], /declares Warehouse BATCH differently/],
    [
      "a secret",
      edited(larger, "night", { comment: "pin 1235" }),
      [],
      /declares Warehouse NIGHT differently/,
    ],
    ["the program, by a delete", without(larger, "spare"), [], /does not delete Schema SHOP.SPARE/],
    ["the program, back", { ...larger, batch: ground.batch }, [], /BATCH no longer needs/],
    [
      "the value to be replaced",
      larger,
      ["ALTER WAREHOUSE BATCH SET WAREHOUSE_SIZE = MEDIUM"],
      /BATCH has changed in the account/,
    ],
    ["another object", larger, ["DROP SCHEMA SHOP.SPARE"], /does not create Schema SHOP.SPARE/],
  ])("is compared with a new one after a change of %s", async (_, program, byHand, expected) => {
    const account = await deployed(ground);
    const reviewed = fileOf(await planOf(account, larger));
    await account.byHand(...byHand);
    const found = departure(reviewed, fileOf(await planOf(account, program)));
    expect(found).toEqual(expected && expect.stringMatching(expected));
  });

  it("is out of date if its SQL was edited, or for another account", async () => {
    const now = fileOf(await planOf(await deployed(ground), larger));
    const tampered = parsePlanFile(JSON.stringify(now).replace("= LARGE", "= SMALL"));
    expect(departure(tampered, now)).toMatch(/BATCH now takes other statements/);
    expect(departure({ ...now, account: "OTHER" }, now)).toMatch(/for the account OTHER/);
  });

  it("holds no secret, and no digest that can be made without the key", async () => {
    const account = await deployed(ground);
    const [made, again] = [await planOf(account, larger), await planOf(account, larger, { key: "another" })];
    expect(JSON.stringify([made.report, fileOf(made)])).not.toContain("pin 1234");
    expect(again.report).toEqual(made.report);
    const digestsIn = (plan) => fileOf(plan).changes.flatMap(({ digests }) => Object.values(digests).flat());
    expect(digestsIn(again).filter((digest) => digestsIn(made).includes(digest))).toEqual([]);
  });

  it("stops a resource whose statements change during the run", async () => {
    const account = await deployed(ground);
    const made = await planOf(account, larger);
    await account.byHand("DROP WAREHOUSE NIGHT");
    const failure = await runReviewed(account, made, larger).catch(({ message }) => message);
    expect(failure).toMatch(/CREATE WAREHOUSE NIGHT.*\[secret\].*\[not-reviewed\]/);
    expect(account.writes().join()).not.toContain("NIGHT");
  });

  it.each([
    ["", "not complete JSON"],
    ['{"snowplan": 1, "stack": "dev"', "not complete JSON"],
    ["null", "did not write it"],
    ['{"stack": "dev", "changes": []}', "did not write it"],
    ['{"snowplan": 2}', "newer"],
    ['{"snowplan": 1, "stack": 4}', "stack is damaged"],
  ])("is not read from %j", (text, cause) => {
    expect(() => parsePlanFile(text)).toThrow(cause);
  });
});

describe("a failed preview", () => {
  const errors = (...messages) =>
    [...messages, "preview failed"].map((text) => ({ severity: "error", message: `error: ${text}\n` }));
  const isProtected =
    'Preview failed: resource "urn" cannot be deleted\nbecause it is protected. To unprotect';

  it("is no failure if only protect stopped it", () => {
    expect(causeOfFailure(errors(isProtected), "unknown")).toBeUndefined();
    expect(causeOfFailure(errors(isProtected, "no login"), "unknown")).toBe("no login");
    expect(causeOfFailure(errors(), "unknown")).toBe("unknown");
  });

  it.each([
    [
      "/app/index.js:7\nnew Table({\n           \n\nSyntaxError: Unexpected end\n    at wrapSafe (node:internal/loader:1:1)",
      "SyntaxError: Unexpected end",
    ],
    [
      "Error: no\nway\n    at get (/app/node_modules/a.js:2:2)\n    at Object.<anonymous> (/app/index.js:7:3)",
      "Error: no way",
    ],
  ])("gives the place and the cause of %j", (stack, cause) => {
    const thrown = `Running program '/app/index.js' failed with an unhandled exception:\n${stack}`;
    expect(causeOfFailure(errors(thrown), "")).toBe(`The program failed at index.js:7: ${cause}`);
  });

  it("names a cause that all resources share once", () => {
    const problem = (name) =>
      `pulumi-nodejs:dynamic/snowplan:Table resource '${name}' has a problem: no login`;
    expect(causeOfFailure(errors(problem("a")), "")).toBe("Table resource 'a': no login");
    expect(causeOfFailure(errors(problem("a"), problem("b")), "")).toBe("no login");
  });
});
