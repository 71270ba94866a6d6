import { describe, expect, it } from "vitest";
import { ORDERS_QUERY, SCHEMA, serving } from "../kinds/fixtures";
import { startAccount } from "../support/account";
import { deployed, grant, ORDERS, planner, withReader } from "./fixtures";

const savedOf = (account, name) => account.stack.state.get(`Grant::${name}`);
const derived = { schema: SCHEMA, warehouse: "batch", query: ORDERS_QUERY };

describe("a grant", () => {
  it("keeps its privileges in the state through two refreshes", async () => {
    const program = { ...withReader, read: grant(ORDERS, ["SELECT"]) };
    const account = await deployed(program);
    await account.stack.refresh();
    await account.expectClean(program);
    expect(savedOf(account, "read").inputs.privileges).toEqual(["SELECT"]);
    expect(savedOf(account, "read").outputs.privileges).toEqual(["SELECT"]);
  });

  it("gives back an option that was lost by hand, with one statement", async () => {
    const program = { ...withReader, write: grant(ORDERS, ["INSERT"], { withGrantOption: true }) };
    const account = await deployed(program);
    await account.byHand(
      `REVOKE INSERT ON ${ORDERS} FROM ROLE READER`,
      `GRANT INSERT ON ${ORDERS} TO ROLE READER`,
    );
    await account.stack.refresh();
    await account.expectUp(program);
    expect(account.writes()).toEqual([`GRANT INSERT ON ${ORDERS} TO ROLE READER WITH GRANT OPTION`]);
    await account.expectClean(program);
  });

  it("says ON TABLE for a hybrid table", async () => {
    const columns = [{ name: "id", type: "NUMBER" }];
    const program = {
      ...withReader,
      holds: {
        kind: "HybridTable",
        name: "holds",
        schema: SCHEMA,
        warehouse: "batch",
        columns,
        primaryKey: ["id"],
      },
      read: grant({ type: "HybridTable", name: `${SCHEMA}.holds` }, ["SELECT"]),
    };
    const account = await deployed(program);
    expect(account.writes()).toContain(`GRANT SELECT ON TABLE ${SCHEMA}.HOLDS TO ROLE READER`);
    await account.expectClean(program);
  });

  it("is clean on an account that ignores the case of quoted names, and still spares a sibling's", async () => {
    const role = '"dispatcher"';
    const kept = {
      ...withReader,
      reader: { kind: "Role", name: role },
      read: grant(ORDERS, ["SELECT"], { role }),
    };
    const program = { ...kept, write: grant(ORDERS, ["SELECT", "INSERT"], { role }) };
    const account = await deployed(program, { quirks: { quotedIdentifiersIgnoreCase: true } });
    await account.expectClean(program);
    await account.expectUp(kept);
    expect(await account.held("DISPATCHER")).toEqual([`SELECT ${SCHEMA}.ORDERS`]);
  });

  it("round-trips names with quotes, dots and other scripts", async () => {
    const [role, schema] = ['"a""b.c; й"', '"x IN SCHEMA y.<TABLE>"'];
    const program = {
      shop: withReader.shop,
      role: { kind: "Role", name: role },
      warehouse: { kind: "Warehouse", name: role },
      schema: { kind: "Schema", name: schema, database: "shop" },
      use: grant(`WAREHOUSE ${role}`, ["USAGE"], { role }),
      enter: grant(`SCHEMA SHOP.${schema}`, ["USAGE"], { role }),
      future: grant({ future: "TABLES", in: `SHOP.${schema}` }, ["SELECT"], { role }),
      give: { kind: "RoleGrant", role: "sysadmin", to: role },
    };
    const account = await deployed(program);
    expect(await account.held(role)).toHaveLength(3);
    await account.expectClean(program);
  });

  it.each([
    ["WAREHOUSE BATCH", "all privileges", "out of APPLYBUDGET, MODIFY, MONITOR, OPERATE, USAGE."],
    [ORDERS, "ownership", "Deploy with the role that should own it"],
    [`TASK ${SCHEMA}.T`, "EXECUTE TASK", "It is granted on ACCOUNT."],
    ["ACCOUNT", "AUDIT ON ACCOUNT TO ROLE X", "is not a privilege"],
    [`${SCHEMA}.ORDERS`, "SELECT", "does not say what type of object it is"],
    ["TABLE ORDERS", "SELECT", "TABLE takes DATABASE.SCHEMA.NAME"],
    [`all tables in schema ${SCHEMA}`, "SELECT", "Grant on each object"],
    [`future tables in schema shop`, "SELECT", "Name the DATABASE or DATABASE.SCHEMA"],
    ["ROLE WRITER", "USAGE", "RoleGrant"],
  ])("refuses %s with %s before any statement", async (on, privilege, remedy) => {
    const account = await startAccount();
    await expect(account.stack.up({ ...withReader, bad: grant(on, [privilege]) })).rejects.toThrow(remedy);
    expect(account.mock.log).toEqual([]);
  });
});

describe("what is revoked", () => {
  it("is never a privilege or an option that was granted by hand", async () => {
    const program = { ...withReader, read: grant(ORDERS, ["SELECT", "UPDATE"]) };
    const account = await deployed(program);
    await account.byHand(`GRANT INSERT, SELECT ON ${ORDERS} TO ROLE READER WITH GRANT OPTION`);
    await account.expectClean(program);
    await account.expectUp({ ...withReader, read: grant(ORDERS, ["SELECT"]) });
    expect(await account.held()).toEqual([`INSERT ${SCHEMA}.ORDERS +`, `SELECT ${SCHEMA}.ORDERS +`]);
    await account.expectUp(withReader);
    expect(await account.held()).toEqual([`INSERT ${SCHEMA}.ORDERS +`]);
  });

  it("is not what another resource declares, even under another type", async () => {
    const history = `${SCHEMA}.HISTORY`;
    const kept = { ...withReader, history: serving.history, read: grant(`TABLE ${history}`, ["SELECT"]) };
    const admin = grant(`INTERACTIVE TABLE ${history}`, ["SELECT", "MONITOR"], { withGrantOption: true });
    const account = await startAccount({ quirks: { revokeOnInteractiveTable: "refused" } });
    await account.stack.up({ ...kept, admin });
    await account.expectUp(kept);
    expect(account.writes()).toEqual([
      `REVOKE MONITOR ON TABLE ${history} FROM ROLE READER`,
      `REVOKE GRANT OPTION FOR SELECT ON TABLE ${history} FROM ROLE READER`,
    ]);
  });

  it("beside a rebuild is not granted again by it", async () => {
    const history = { ...serving.history, rebuildOn: 1 };
    const account = await deployed({
      ...withReader,
      history,
      read: grant(`TABLE ${SCHEMA}.HISTORY`, ["SELECT"]),
    });
    await account.expectUp({
      ...withReader,
      history: { ...history, rebuildOn: 2 },
      read: grant(ORDERS, ["SELECT"]),
    });
    expect(await account.held()).toEqual([`SELECT ${SCHEMA}.ORDERS`]);
  });

  it("is nothing when a privilege moves to another resource", async () => {
    const account = await deployed({ ...withReader, both: grant(ORDERS, ["SELECT", "INSERT"]) });
    await account.expectUp({
      ...withReader,
      both: grant(ORDERS, ["SELECT"]),
      write: grant(ORDERS, ["INSERT"]),
    });
    expect(account.writes()).toEqual([]);
  });

  it("is shown under its own resource when two share a role and an object", async () => {
    const account = await startAccount();
    const { plans } = await account.stack.preview({
      ...withReader,
      read: grant(ORDERS, "SELECT"),
      write: grant(ORDERS, "INSERT"),
    });
    const grants = plans
      .filter(({ kind }) => kind === "Grant")
      .map(({ urn, steps }) => [urn, steps[0].sql.split(" ")[1]]);
    expect(Object.fromEntries(grants)).toEqual({ "Grant::read": "SELECT", "Grant::write": "INSERT" });
  });
});

describe("grants follow", () => {
  const program = (
    { role = "reader", database = "shop", table = "orders", warehouse = "batch" },
    privileges = ["SELECT"],
  ) => ({
    shop: { kind: "Database", name: database },
    serving: { kind: "Schema", name: "serving", database },
    orders: { ...withReader.orders, name: table, schema: `${database}.serving` },
    batch: { kind: "Warehouse", name: warehouse },
    reader: { kind: "Role", name: role },
    team: { kind: "Role", name: `${role}_team` },
    member: { kind: "RoleGrant", role, to: `${role}_team` },
    read: grant(`TABLE ${database}.serving.${table}`, privileges, { role }),
    use: grant(`WAREHOUSE ${warehouse}`, ["USAGE"], { role }),
    future: grant({ future: "VIEWS", in: `${database}.serving` }, ["SELECT"], { role }),
  });
  const all = { role: "viewer", database: "store", table: "sales", warehouse: "load" };

  it.each([...Object.entries(all).map(([key, name]) => ({ [key]: name })), all])(
    "a rename of %j, with no SQL",
    async (names) => {
      const account = await deployed(program({}));
      await account.expectUp(program(names));
      expect(account.writes().filter((sql) => !sql.includes(" RENAME TO "))).toEqual([]);
      await account.expectClean(program(names));
    },
  );

  it("a rename in the run that changes their privileges, or removes them", async () => {
    const account = await deployed(program({}, ["SELECT", "DELETE"]));
    const { use: _use, member: _member, ...rest } = program(all, ["SELECT", "INSERT"]);
    await account.expectUp(rest);
    expect(await account.held("VIEWER")).toEqual([
      "INSERT STORE.SERVING.SALES",
      "SELECT STORE.SERVING.SALES",
    ]);
    expect(await account.held("VIEWER_TEAM")).toEqual([]);
  });

  it.each([
    ["MaterializedView", {}],
    ["DynamicTable", { targetLag: "5 minutes" }],
    ["InteractiveTable", { clusterBy: ["region"] }],
    ["View", { warehouse: undefined }],
  ])("a rebuilt %s, with those made by hand, while the role is renamed", async (kind, inputs) => {
    const name = `${SCHEMA}.TOTALS`;
    const stack = (role, query) => ({
      ...withReader,
      reader: { kind: "Role", name: role },
      totals: JSON.parse(JSON.stringify({ kind, name: "totals", ...derived, ...inputs, query })),
      read: grant({ type: kind, name }, ["SELECT"], { role }),
    });
    const account = await deployed(stack("reader", ORDERS_QUERY));
    await account.byHand(
      "CREATE ROLE AUDITOR",
      `GRANT SELECT ON ${kind.replace(/\B(?=[A-Z])/, " ")} ${name} TO ROLE AUDITOR`,
    );
    const changed = stack("viewer", `${ORDERS_QUERY} WHERE paid > 0`);
    await account.expectUp(changed, { SNOWPLAN_ALLOW_DATA_LOSS: "true" });
    expect([...(await account.held("VIEWER")), ...(await account.held("AUDITOR"))]).toEqual([
      `SELECT ${name}`,
      `SELECT ${name}`,
    ]);
    await account.expectClean(changed);
  });

  it.each([
    ["Task", { schema: SCHEMA, schedule: "60 minutes", body: "SELECT 1" }, "MONITOR", `${SCHEMA}.`],
    ["NotificationIntegration", {}, "USAGE", ""],
  ])("a %s that is made anew under another name", async (kind, inputs, privilege, prefix) => {
    const stack = (name) => ({
      ...withReader,
      subject: { kind, name, ...inputs },
      watch: grant({ type: kind, name: prefix + name }, [privilege]),
    });
    const account = await deployed(stack("OLD"));
    const { plans } = await account.expectUp(stack("NEW"));
    expect(plans.filter((plan) => plan.kind === "Grant").flatMap(({ steps }) => steps)).toEqual([]);
    expect(await account.held()).toEqual([`${privilege} ${prefix}NEW`]);
    await account.expectClean(stack("NEW"));
  });
});

describe("a future grant", () => {
  it("does not change the statement that was previewed for a table's own grant", async () => {
    const future = grant({ future: "TABLES", in: SCHEMA }, ["SELECT"]);
    const account = await deployed({ ...withReader, future, write: grant(ORDERS, ["SELECT", "INSERT"]) });
    expect(account.writes()).toContain(`GRANT INSERT, SELECT ON ${ORDERS} TO ROLE READER`);
  });

  it.each([SCHEMA, "SHOP"])(
    "in %s covers the tables of the same run, and does not hold up a destroy",
    async (container) => {
      const account = await deployed({
        ...withReader,
        read: grant({ future: "TABLES", in: container }, ["SELECT"]),
      });
      expect(await account.held()).toEqual([`SELECT ${SCHEMA}.ORDERS`]);
      await account.stack.destroy();
      expect(account.stack.state.size).toBe(0);
    },
  );
});

describe("reading grants", () => {
  it("takes one statement for all of a role's", async () => {
    const tables = Array.from({ length: 30 }, (_, index) => [
      [`t${index}`, { ...withReader.orders, name: `t${index}` }],
      [`read${index}`, grant(`TABLE ${SCHEMA}.t${index}`, ["SELECT"])],
    ]);
    const account = await deployed({ ...withReader, ...Object.fromEntries(tables.flat()) });
    account.mock.clearLog();
    await account.stack.refresh();
    expect(account.mock.log.map(({ sql }) => sql).filter((sql) => sql.includes("GRANTS"))).toEqual([
      "SHOW GRANTS TO ROLE READER LIMIT 10000",
    ]);
  });

  const others = Array.from({ length: 10_000 }, (_, index) => ({
    granted_on: "TABLE",
    name: `A.B.T${index}`,
    privilege: "SELECT",
  }));

  it.each([
    [grant(ORDERS, ["SELECT"]), /TO ROLE/, `DROP ${ORDERS}`],
    [grant("WAREHOUSE BATCH", ["USAGE"]), /TO ROLE/, "DROP WAREHOUSE BATCH"],
    [grant({ future: "TABLES", in: SCHEMA }, ["SELECT"]), /TO ROLE/, `DROP SCHEMA ${SCHEMA}`],
    [{ kind: "RoleGrant", role: "sysadmin", to: "reader" }, /OF ROLE/, "DROP ROLE READER"],
  ])("asks from the other side when the answer is cut off: %j", async (resource, cutOff, drop) => {
    const account = await deployed({ ...withReader, resource });
    const { kind, ...inputs } = resource;
    const plans = planner(account.mock, kind, inputs, (rows, sql) => (cutOff.test(sql) ? others : rows));
    expect((await plans.update({})).steps).toEqual([]);
    expect((await plans.delete()).steps).toHaveLength(1);
    await account.byHand(drop);
    expect((await plans.delete()).steps).toEqual([]);
  });
});
