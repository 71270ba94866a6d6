import { expect, it } from "vitest";
import { STACK_FRAME, startDeployment } from "../support/deployment";
import { describeWithEngine } from "../support/engine";

const GROUND = `
  const schema = new sf.Schema("serving", { database: new sf.Database("shop") });
  const batch = new sf.Warehouse("batch");
  const orders = new sf.Table("orders", { schema, columns: [{ name: "id", type: "INT" }] });
`;

describeWithEngine("a failure", () => {
  it("in the program stops it before any statement, also without a preview", async () => {
    const { mock, project, attempt } = await startDeployment({
      program: `${GROUND}
        new sf.DynamicTable("paid", { schema, warehouse: batch, targetLag: pulumi.output("45 seconds"), query: "SELECT id FROM orders" });
        new sf.Warehouse("big", { sise: "small", comment: orders.id });
        new sf.Task("tidy", { schema, warehouse: new sf.Database("other"), schedule: "1 hour", body: "SELECT 1" });`,
    });
    const invalid = await attempt("up --skip-preview");
    expect(invalid.code).not.toBe(0);
    expect(invalid.output).toMatch(/DynamicTable "paid": targetLag: .*1 minute.*\[invalid-value\]/);
    expect(invalid.output).toMatch(/Warehouse "big": sise: .*\[unknown-property\]/);
    expect(invalid.output).toContain('Task "tidy": warehouse: It cannot take Database "other"');
    expect(invalid.output).not.toMatch(STACK_FRAME);
    expect(mock.log).toEqual([]);

    project.write(`${GROUND} new sf.InteractiveWarehouse("twin", { name: "BATCH" });`);
    expect((await attempt("up --skip-preview")).output).toContain("[duplicate-object]");
    expect(mock.log).toEqual([]);
  });

  it("in Snowflake gives its code, the statement and a hint, and the next run finishes", async () => {
    const program = `${GROUND} new sf.Task("tidy", { schema, schedule: "1 hour", body: "SELECT 1" });`;
    const { mock, attempt, run } = await startDeployment({ program }, { credentials: { password: "right" } });

    const login = await attempt("up --skip-preview", { SNOWFLAKE_PASSWORD: "WRONG-MARKER" });
    expect(login.output).toMatch(/390100.*Hint:/s);
    expect(login.output).not.toMatch(STACK_FRAME);
    expect(login.output).not.toContain("MARKER");

    mock.injectFault({ match: /RESUME$/, fault: "refuse" });
    const refused = await attempt("up --skip-preview");
    expect(refused.output).toMatch(/Snowflake error \d{6}.*Statement: ALTER TASK SHOP.SERVING.TIDY RESUME/s);
    expect(refused.output).not.toMatch(STACK_FRAME);
    expect((await run("up --skip-preview")).writes).toContain("ALTER TASK SHOP.SERVING.TIDY RESUME");

    const refresh = await attempt("refresh --skip-preview", { SNOWFLAKE_PASSWORD: "WRONG-MARKER" });
    expect(refresh.output).toContain("--run-program");
    expect(refresh.output).not.toMatch(STACK_FRAME);
  });

  it("is not caused by a value that the preview does not know", async () => {
    const { project, run } = await startDeployment({ program: GROUND });
    await run("up --skip-preview");
    const later = 'const later = new sf.Database("later");';
    project.write(
      later +
        GROUND.replace(
          "{ schema, columns",
          "{ schema, comment: later.id, name: pulumi.interpolate`orders_${later.id}`, columns",
        ),
    );
    const { output } = await run("preview");
    expect(output).toContain("not known yet, so not in this plan: name, comment");
    expect(output).not.toMatch(/04da6b54|replace/);
    expect((await run("up --skip-preview")).writes).toEqual([
      "CREATE DATABASE LATER",
      "ALTER TABLE SHOP.SERVING.ORDERS RENAME TO SHOP.SERVING.ORDERS_LATER",
      "ALTER TABLE SHOP.SERVING.ORDERS_LATER SET COMMENT = 'LATER'",
    ]);
  });
});
