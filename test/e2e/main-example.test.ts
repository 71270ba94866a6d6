import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { startDeployment } from "../support/deployment";
import { describeWithEngine } from "../support/engine";

const EXAMPLE = readFileSync("examples/serving/index.ts", "utf8");

describeWithEngine("the main example", () => {
  it("is previewed, deployed, edited, repaired and destroyed", async () => {
    const { mock, project, run, attempt } = await startDeployment({
      language: "typescript",
      program: EXAMPLE,
    });

    const preview = await run("preview --json");
    const [{ message: script }] = JSON.parse(preview.stdout).diagnostics.filter(
      ({ severity }) => severity === "info",
    );
    expect(script).toMatch(/-- create InteractiveWarehouse API\n.*\n-- hazard billed-hour/);
    expect(preview.writes).toEqual([]);

    const { writes } = await run("up --skip-preview");
    const statements = script.split("\n").filter((line) => line.endsWith(";"));
    expect(writes.map((sql) => `${sql};`).sort()).toEqual(statements.sort());
    const attaching = (table) => writes.indexOf(`ALTER WAREHOUSE API ADD TABLES (SHOP.SERVING.${table})`);
    expect(attaching("TOTALS")).toBeGreaterThan(attaching("ORDERS_HISTORY"));
    expect(readdirSync(project.dir)).not.toContain("snowflake.log");

    project.write(EXAMPLE.replace('"5 minutes"', '"2 minutes"'));
    const edit = await run("up --skip-preview");
    expect(edit.writes).toEqual(["ALTER DYNAMIC TABLE SHOP.SERVING.PAID SET TARGET_LAG = '2 minutes'"]);
    expect(mock.log.length).toBeLessThanOrEqual(4);

    await mock.advance(24 * 3_600_000);
    await mock.execute("ALTER WAREHOUSE batch SET WAREHOUSE_SIZE = LARGE");
    await mock.execute("DROP ALERT shop.serving.refunds");
    await run("refresh --skip-preview");
    const repair = await run("up --skip-preview --diff");
    expect(repair.stdout).toMatch(/~ size *: "LARGE" => "SMALL"/);
    expect(repair.writes.map((sql) => sql.split(" ").slice(0, 2).join(" ")).sort()).toEqual([
      "ALTER ALERT",
      "ALTER WAREHOUSE",
      "CREATE ALERT",
    ]);
    expect((await run("up --refresh --skip-preview --expect-no-changes")).writes).toEqual([]);

    const destroy = await attempt("destroy");
    expect([destroy.code === 0, destroy.writes]).toEqual([false, []]);
    expect(destroy.output).toContain("protect");
  });
});
