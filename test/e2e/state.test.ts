import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, it } from "vitest";
import { STATE_FORMAT } from "../../provider/pulumi/state";
import { startDeployment } from "../support/deployment";
import { describeWithEngine, succeeded } from "../support/engine";

const FORMATS = Array.from({ length: STATE_FORMAT }, (_, index) => index + 1);

describeWithEngine("stack state", () => {
  it.each(FORMATS)("of format %i is refreshed, updated and destroyed", async (format) => {
    const fixture = (file) => resolve(`test/fixtures/state-format-${format}`, file);
    const program = readFileSync(fixture("program.txt"), "utf8");
    const { mock, project, run } = await startDeployment({ program });
    for (const sql of JSON.parse(readFileSync(fixture("statements.json"), "utf8"))) await mock.execute(sql);
    succeeded(await project.pulumi(["stack", "import", "--file", fixture("state.json")]));

    expect((await run("up --refresh --skip-preview --expect-no-changes")).writes).toEqual([]);
    project.write(program.replaceAll('comment: "first"', 'comment: "second"'));
    const { writes } = await run("up --skip-preview");
    expect(writes.filter((sql) => sql.includes("'second'"))).toHaveLength(
      program.split('comment: "first"').length - 1,
    );
    expect(writes.filter((sql) => /^(CREATE|DROP)/.test(sql))).toEqual([]);

    await run("destroy --skip-preview");
    expect([
      ...(await mock.execute("SHOW DATABASES LIKE 'shop'")),
      ...(await mock.execute("SHOW WAREHOUSES")),
    ]).toEqual([]);
  });

  it("holds the program's line for each resource, and no other frame", async () => {
    const program = `const shop = new sf.Database("shop");
      new sf.Schema("serving", { database: shop });`;
    const { project, run } = await startDeployment({ program });
    await run("up --skip-preview");
    const { resources } = (await project.state()).deployment;
    const schema = resources.find(({ type }) => type.endsWith(":Schema"));
    expect(schema.sourcePosition).toBe("project:///index.js#2,7");
    expect(schema.stackTrace.flatMap(({ sourcePosition }) => sourcePosition ?? [])).toEqual([
      schema.sourcePosition,
    ]);
  });

  it("holds no credential, and no secret input in the clear, also after a rotation", async () => {
    const program = `
      const token = new pulumi.Config().requireSecret("token");
      const schema = new sf.Schema("serving", { database: new sf.Database("shop") });
      new sf.Task("call", { schema, enabled: false, body: sf.sql\`SELECT \${token}\` });`;
    const config = { token: { secret: "TOKEN-MARKER-1" } };
    const { mock, project, run } = await startDeployment({
      program,
      config,
      env: { SNOWFLAKE_PASSWORD: "PASSWORD-MARKER-1" },
    });
    const first = await run("up");
    expect(first.writes.join()).toContain("AS SELECT 'TOKEN-MARKER-1'");
    expect(first.output).toContain("CREATE TASK SHOP.SERVING.CALL AS [secret]");

    const rotated = { SNOWFLAKE_PASSWORD: "PASSWORD-MARKER-2" };
    await mock.execute("ALTER TASK shop.serving.call MODIFY AS SELECT 'TOKEN-MARKER-3'");
    const refresh = await run("refresh --skip-preview --diff", rotated);
    const drifted = await project.state();
    succeeded(await project.pulumi(["config", "set", "--secret", "token", "TOKEN-MARKER-2"]));
    const second = await run("up --skip-preview --diff", rotated);
    expect(
      JSON.stringify([first.output, refresh.output, second.output, drifted, await project.state()]),
    ).not.toContain("MARKER");

    const { stdout: revealed } = await project.pulumi(["stack", "export", "--show-secrets"]);
    expect(revealed).toContain("TOKEN-MARKER-2");
    expect(revealed).not.toMatch(/PASSWORD-MARKER|program\.jsonl/);
    await run("destroy --skip-preview", rotated);
    expect(JSON.stringify(mock.logins.at(-1))).toContain("PASSWORD-MARKER-2");
  });
});
