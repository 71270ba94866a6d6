import { expect, it } from "vitest";
import { STACK_FRAME, startDeployment } from "../support/deployment";
import { describeWithEngine } from "../support/engine";

const program = (name, args = "", options = "{}") => `
  const schema = new sf.Schema("serving", { database: new sf.Database("shop") });
  ${name ? `new sf.Table("${name}", { schema, name: "orders", columns: [{ name: "id", type: "INT" }], ${args} }, ${options});` : ""}`;
const urn = (name) => `urn:pulumi:dev::test::pulumi-nodejs:dynamic/snowplan:Table::${name}`;
const UNPROTECTED = "{ protect: false }";

describeWithEngine("the data-loss guard", () => {
  it("holds under destroy, --replace, --target and a changed Pulumi name", async () => {
    const { mock, project, attempt, run } = await startDeployment({
      program: program("orders", "", UNPROTECTED),
    });
    await run("up --skip-preview");
    await mock.execute("INSERT INTO shop.serving.orders VALUES (1)");
    const expectRefused = async (command, text) => {
      const { code, output, writes } = await attempt(command);
      expect(output).toContain(text);
      expect(output).not.toMatch(STACK_FRAME);
      expect([code === 0, writes]).toEqual([false, []]);
    };

    await expectRefused("destroy --skip-preview", "snowplan destroy --allow-data-loss");
    await expectRefused(`up --skip-preview --replace ${urn("orders")}`, "change rebuildOn");
    project.write(program("orders", "transient: true", UNPROTECTED));
    await expectRefused("preview", "[data-loss]");
    project.write(program(""));
    await expectRefused(`up --skip-preview --target ${urn("orders")}`, "[data-loss]");

    project.write(program("sales", "adopt: true, allowDataLoss: true"));
    expect((await run("up --skip-preview")).writes).toEqual([]);
    expect((await run(`up --skip-preview --replace ${urn("sales")}`)).writes).toEqual([]);

    project.write(program("revenue", "adopt: true, allowDataLoss: true"));
    expect(
      (await run(`up --skip-preview --target ${urn("sales")} --target ${urn("revenue")}`)).writes,
    ).toEqual([]);

    // The program runs and declares it all, which must not keep it from being dropped.
    expect((await run("destroy --skip-preview --run-program")).writes).toEqual([
      "DROP TABLE IF EXISTS SHOP.SERVING.ORDERS",
      "DROP SCHEMA IF EXISTS SHOP.SERVING",
      "DROP DATABASE IF EXISTS SHOP",
    ]);
  });
});
