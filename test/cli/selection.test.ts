// --target, --exclude and --allow-data-loss beside components, aliases and another provider's resources.
import { expect, it } from "vitest";
import { startDeployment } from "../support/deployment";
import { describeWithEngine, succeeded } from "../support/engine";

const program = ({ comment = "one", component = "area", hasOrders = true } = {}) => `
  const other = (name, options) => new pulumi.CustomResource("pulumi-nodejs:dynamic:Resource", name, { text: "${comment}",
    __provider: 'exports.handler = () => ({ create: async () => ({ id: "1" }), diff: async () => ({}) })' }, options);
  const database = new sf.Database("shop", { comment: "${comment}" });
  const parent = new pulumi.ComponentResource("my:index:Area", "${component}", {}, { aliases: [{ name: "area" }] });
  const schema = new sf.Schema("serving", { database, comment: "${comment}" }, { parent });
  if (${hasOrders}) new sf.Table("orders", { schema, columns: [{ name: "id", type: "INT" }] }, { parent });
  other("inside", { parent });
  new sf.Warehouse("batch", { comment: "${comment}" }, { dependsOn: [other("bucket")] });`;

async function setUp() {
  const deployment = await startDeployment({ program: program() });
  const { project } = deployment;
  const plan = async (flags) => {
    const { stdout, stderr } = await project.snowplan([
      "plan",
      "--format=json",
      "--out=plan.json",
      ...flags.split(" "),
    ]);
    expect(stdout, stderr).not.toBe("");
    return JSON.parse(stdout).changes.map(({ action, name, refusals }) =>
      [action, name, ...refusals.map(({ code }) => `[${code}]`)].join(" "),
    );
  };
  const apply = async (flags) => {
    const changes = await plan(flags);
    succeeded(await project.snowplan(["apply", "plan.json"]));
    return changes;
  };
  return { ...deployment, plan, apply };
}

describeWithEngine("a selection", () => {
  it("deploys a new stack piece by piece, and refuses a piece that needs a later one", async () => {
    const { plan, apply } = await setUp();
    expect(await plan("--target batch")).toEqual(["create BATCH [left-out]"]);
    expect(await apply("--exclude area")).toEqual(["create bucket", "create SHOP", "create BATCH"]);
    expect(await apply("--target shop.serving")).toEqual(["create area", "create SHOP.SERVING"]);
    expect(await apply("--target area")).toEqual(["create inside", "create SHOP.SERVING.ORDERS"]);
  });

  it("deletes what an excluded resource stood on through another", async () => {
    const views = (hasFirst) => `
      const schema = new sf.Schema("serving", { database: new sf.Database("shop") });
      const view = (name, ...dependsOn) => new sf.View(name, { schema, query: "SELECT 1 AS one" }, { dependsOn });
      view("third", view("second", ...(${hasFirst} ? [view("first")] : [])));`;
    const { project, run, apply, mock } = await setUp();
    project.write(views(true));
    await run("up --skip-preview");
    project.write(views(false));
    expect(await apply("--exclude third")).toEqual(["delete SHOP.SERVING.FIRST"]);
    expect(await mock.execute("SHOW VIEWS LIKE 'FIRST' IN SCHEMA shop.serving")).toEqual([]);
  });

  it("takes a component for all that is inside it, under its new name too, and in a teardown", async () => {
    const { project, run, plan, apply, mock } = await setUp();
    await run("up --skip-preview");
    // "test" is the project's name, and so is in every URN.
    const stray = await project.snowplan(["plan", "--destroy", "--allow-data-loss", "*test*"]);
    expect(stray.stderr).toContain("names no resource");

    project.write(program({ comment: "two", component: "zone", hasOrders: false }));
    // The engine's own --target would insist on the delete of the table, which stood on the schema.
    expect(await apply("--target zone")).toEqual(["update zone", "update inside", "update SHOP.SERVING"]);
    // The bucket's new outputs are unknown, so the plan cannot be sure of this delete, and does not refuse it.
    expect(await plan("--target orders")).toEqual(["delete SHOP.SERVING.ORDERS"]);
    expect(succeeded(await project.snowplan(["apply", "plan.json"]), 1).stderr).toContain("protect");
    expect(await apply("--target orders --allow-data-loss orders")).toEqual(["delete SHOP.SERVING.ORDERS"]);

    expect(await plan("--destroy --exclude zone")).toContainEqual(
      expect.stringMatching(/^delete SHOP .*left-out/),
    );
    expect(await apply("--destroy --exclude zone --exclude shop")).toEqual(["delete BATCH", "delete bucket"]);
    expect(await mock.execute("SHOW SCHEMAS LIKE 'SERVING' IN DATABASE shop")).toMatchObject([
      { comment: "two" },
    ]);
  });
});
