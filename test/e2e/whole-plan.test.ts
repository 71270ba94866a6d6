import { expect, it } from "vitest";
import { startDeployment } from "../support/deployment";
import { describeWithEngine, succeeded } from "../support/engine";

const SCHEMA = 'const schema = new sf.Schema("serving", { database: new sf.Database("shop") });';
const table = (name, options = "{ protect: false }") =>
  `const ${name} = new sf.Table("${name}", { schema, columns: [{ name: "id", type: "INT" }] }, ${options});`;
const batch = (size) => `const batch = new sf.Warehouse("batch", { size: "${size}" });`;
const resize = (size) => `ALTER WAREHOUSE BATCH SET WAREHOUSE_SIZE = ${size}`;
const scriptIn = ({ output }) => output.match(/(?<=^ {4})[A-Z].*(?=;$)/gm) ?? [];

/** Another provider's resource, whose outputs a preview does not know while it is new. */
const OTHER = `
  class Other extends pulumi.CustomResource {
    constructor(name, value, options) {
      const __provider = "exports.handler = () => ({ create: async (inputs) => ({ id: 'other', outs: inputs }) });";
      super("pulumi-nodejs:dynamic:Resource", name, { value, __provider }, options);
    }
  }`;

async function deployed(program, filled = []) {
  const deployment = await startDeployment({ program });
  await deployment.run("up --skip-preview");
  for (const name of filled) await deployment.mock.execute(`INSERT INTO shop.serving.${name} VALUES (1)`);
  return deployment;
}

describeWithEngine("one plan for the whole stack", () => {
  it("is one script with its deletes, in a preview and in a run of one step at a time", async () => {
    const tasks = (body) => `
      const root = new sf.Task("root", { schema, schedule: "1 hour", body: "SELECT 1" });
      for (const name of ["east", "west"]) new sf.Task(name, { schema, after: [root], body: "${body}" });`;
    const { project, run } = await deployed(SCHEMA + table("orders") + batch("small") + tasks("SELECT 1"));
    project.write(SCHEMA + batch("large") + tasks("SELECT 2"));
    const preview = await run("preview");
    const applied = await run("up --skip-preview --parallel 1");
    expect(scriptIn(preview).at(-1)).toBe("DROP TABLE IF EXISTS SHOP.SERVING.ORDERS");
    expect(preview.output).not.toContain("unless");
    expect(scriptIn(applied)).toEqual(scriptIn(preview));
    expect(applied.writes.toSorted()).toEqual(scriptIn(preview).toSorted());

    project.write('require("pulumi-snowplan");');
    expect(scriptIn(await run("preview"))).toContain("DROP DATABASE IF EXISTS SHOP");
  });

  it("refuses a delete or a change before any statement, unless the run leaves it out", async () => {
    const inComponent = 'const group = new pulumi.ComponentResource("test:index:Group", "group");';
    const { project, run, attempt } = await deployed(
      SCHEMA + inComponent + table("orders", "{ parent: group, protect: false }") + batch("small"),
      ["orders"],
    );
    const narrowed = table("orders", "{ parent: group }").replace('"id"', '"key"');
    for (const [edit, size, flag] of [
      ["", "MEDIUM", "--exclude **::orders"],
      [narrowed, "LARGE", "--target **::batch"],
      [narrowed, "XLARGE", "--exclude **::orders"],
    ]) {
      project.write(SCHEMA + inComponent + edit + batch(size));
      const refused = await attempt("up --skip-preview");
      expect(refused.output).toContain("[data-loss]");
      expect(refused.writes).toEqual([]);
      expect((await run(`up --skip-preview ${flag}`)).writes).toEqual([resize(size)]);
    }
  });

  it("takes what is declared late for no delete", async () => {
    const grant = (name, privileges) =>
      `new sf.Grant("${name}", { role: reader, on: orders, privileges: ${JSON.stringify(privileges)} });`;
    const program = (privileges, other) => `${SCHEMA} ${OTHER} ${table("orders")}
      const reader = new sf.Role("reader");
      ${grant("early", privileges)}
      setTimeout(() => { ${grant("late", ["SELECT"])} }, 300);
      new Other("${other}", "x").id.apply(() => { ${table("events")} });`;
    const { project, run } = await deployed(program(["SELECT", "INSERT"], "first"), ["events"]);
    project.write(program(["INSERT"], "second"));
    expect((await run("preview")).output).toContain(
      "-- delete Table SHOP.SERVING.EVENTS (deleted unless declared later)",
    );
    const plan = succeeded(await project.snowplan(["plan"]), 2);
    expect(plan.stdout).toContain("deleted: unless declared later");
    expect((await run("up --skip-preview")).writes).toEqual([]);
  });

  it("checks what waits for an output before its own statements, and guards the deletes", async () => {
    const { mock, project, attempt } = await deployed(SCHEMA + table("orders") + batch("small"), ["orders"]);
    await mock.execute("CREATE ROLE theirs");
    project.write(
      `${SCHEMA} ${batch("large")} batch.id.apply(() => { new sf.Role("ours"); new sf.Role("theirs"); });`,
    );
    const late = await attempt("up --skip-preview");
    expect(late.output).toContain("[already-exists]");
    expect(late.writes).toEqual([resize("LARGE")]);

    project.write(`${SCHEMA} ${batch("small")} batch.id.apply(() => new sf.Role("ours"));`);
    const guarded = await attempt("up --skip-preview");
    expect(guarded.output).toContain("[data-loss]");
    expect(guarded.writes).toEqual([resize("SMALL"), "CREATE ROLE OURS"]);
  });

  it("follows aliases, retainOnDelete and transforms as the engine does", async () => {
    const group = (name, options) =>
      `const group = new pulumi.ComponentResource("test:index:Group", "${name}", {}, ${options});`;
    const child = (name) =>
      `new sf.Table("${name}-orders", { schema, name: "orders", columns: [{ name: "id", type: "INT" }] }, { parent: group, protect: false });`;
    const { project, run } = await deployed(SCHEMA + group("old", "{}") + child("old"), ["orders"]);
    project.write(
      SCHEMA + group("new", '{ aliases: [{ name: "old" }], retainOnDelete: true }') + child("new"),
    );
    expect((await run("up")).writes).toEqual([]);

    project.write(`${SCHEMA}
      pulumi.runtime.registerResourceTransform(({ type, props, opts }) =>
        type.endsWith(":Schema") ? { props: { ...props, comment: "tagged" }, opts } : undefined);`);
    const COMMENT = "ALTER SCHEMA SHOP.SERVING SET COMMENT = 'tagged'";
    expect(succeeded(await project.snowplan(["plan"]), 2).stdout).toMatch(
      /COMMENT = 'tagged'[^]*forget Table/,
    );
    expect(scriptIn(await run("preview"))).toEqual([COMMENT]);
    expect((await run("up --skip-preview")).writes).toEqual([COMMENT]);
  });

  it("waits for another provider's resource that stands between two of ours", async () => {
    const { run } = await startDeployment({
      program: `${OTHER} ${SCHEMA} ${batch("small")}
        const between = new Other("between", batch.fullyQualifiedName);
        new sf.Role("after", {}, { dependsOn: [between] });`,
    });
    const { writes } = await run("up");
    expect(writes.indexOf("CREATE ROLE AFTER")).toBeGreaterThan(
      writes.findIndex((sql) => sql.includes("BATCH")),
    );
    expect((await run("destroy --skip-preview --run-program")).writes).toHaveLength(4);
  });

  it("is saved with its targets and its permission to lose data, and applied with them", async () => {
    const { mock, project } = await deployed(
      SCHEMA + table("orders", "{}") + table("events", "{}") + batch("small"),
      ["orders", "events"],
    );
    project.write(SCHEMA + batch("large"));
    const flags = ["--exclude", "events", "--allow-data-loss", "shop.serving.orders", "--out", "plan.json"];
    succeeded(await project.snowplan(["plan", ...flags]), 2);
    succeeded(await project.snowplan(["apply", "plan.json"]));
    expect(await mock.execute("SHOW TABLES IN SCHEMA shop.serving")).toMatchObject([{ name: "EVENTS" }]);
    expect(await mock.execute("SHOW WAREHOUSES")).toMatchObject([{ size: "Large" }]);
  });

  it("stops a reviewed drop of an empty table once a row has arrived", async () => {
    const allowed = table("orders").replace("{ schema,", "{ schema, allowDataLoss: true,");
    const { mock, project } = await deployed(SCHEMA + allowed + batch("small"));
    project.write(SCHEMA + batch("large"));
    succeeded(await project.snowplan(["plan", "--out", "plan.json"]), 2);
    mock.onStatement(
      ({ sql }) => sql === resize("LARGE") && mock.execute("INSERT INTO shop.serving.orders VALUES (1)"),
    );
    expect((await project.snowplan(["apply", "plan.json"])).output).toMatch(/loses 1 row.*\[not-reviewed\]/);
    expect(await mock.execute("SHOW TABLES IN SCHEMA shop.serving")).toMatchObject([{ rows: 1 }]);
  });
});
