import { cpSync, realpathSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { startAccount } from "../support/account";
import { createProject, describeWithEngine, succeeded } from "../support/engine";

const namesOf = async ({ mock }, objects) => (await mock.execute(`SHOW ${objects}`)).map(({ name }) => name);

describeWithEngine("examples/environments", () => {
  it("deploys dev beside prod and staging apart, and keeps each to its account", async () => {
    const [main, staging] = [await startAccount(), await startAccount({ account: "ACME-STAGING" })];
    const env = { PULUMI_NODEJS_TRANSPILE_ONLY: "true" };
    const project = await createProject({
      mock: main.mock,
      name: "shop",
      language: "typescript",
      program: "",
      env,
    });
    onTestFinished(() => project.remove());
    cpSync(resolve("examples/environments"), project.dir, { recursive: true });
    symlinkSync(realpathSync("node_modules/zod"), join(project.dir, "node_modules/zod"), "junction");
    const run = (command, stack, { mock }) =>
      project.pulumi([command, "--yes", "--skip-preview", "--stack", stack], { env: mock.env });
    for (const stack of ["prod", "staging"]) succeeded(await project.pulumi(["stack", "init", stack]));

    succeeded(await run("up", "prod", main));
    await main.byHand("INSERT INTO SHOP.SALES.ORDERS VALUES (1, 'north', 10)");
    main.mock.clearLog();
    succeeded(await run("up", "dev", main));
    expect(
      main
        .writes()
        .filter((sql) => sql.startsWith("CREATE"))
        .sort(),
    ).toEqual(["CREATE DATABASE DEV_SHOP CLONE SHOP", expect.stringContaining("CREATE WAREHOUSE DEV_BATCH")]);
    expect(await main.mock.execute("SHOW TABLES LIKE 'ORDERS' IN DATABASE DEV_SHOP")).toMatchObject([
      { rows: 1 },
    ]);
    expect(await main.mock.execute("SHOW TASKS IN DATABASE DEV_SHOP")).toMatchObject([
      { state: "started", definition: "DELETE FROM DEV_SHOP.SALES.ORDERS WHERE id < 0" },
    ]);

    succeeded(await run("up", "staging", staging));
    expect(await namesOf(staging, "WAREHOUSES")).toEqual(["API", "BATCH"]);
    expect(await namesOf(main, "WAREHOUSES")).toEqual(["API", "BATCH", "DEV_BATCH"]);

    const before = (await project.pulumi(["stack", "export", "--stack", "prod"])).stdout.match(/"urn"/g);
    staging.mock.clearLog();
    const mistaken = await run("refresh", "prod", staging);
    expect(mistaken.code).not.toBe(0);
    expect(mistaken.output).toContain("[wrong-account]");
    expect(staging.mock.log).toEqual([]);
    expect((await project.pulumi(["stack", "export", "--stack", "prod"])).stdout.match(/"urn"/g)).toEqual(
      before,
    );

    succeeded(
      await project.pulumi(["config", "set", "--stack", "dev", "--path", "environment.sise", "SMALL"]),
    );
    expect((await run("up", "dev", main)).output).toContain('Unrecognized key: "sise"');
  });
});
