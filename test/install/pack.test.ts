import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, inject, it } from "vitest";
import { startMock } from "../../mock";
import manifest from "../../package.json";
import { describeWithEngine } from "../support/engine";
import { Consumer, makeNextRelease, NEXT_RELEASE_SAYS, pack, REPOSITORY, unpack } from "./consumer";
import { viewInEditor } from "./editor";

describeWithEngine("the packed package", () => {
  let root, mock, consumer;
  const installed = () => join(consumer.dir, "node_modules/pulumi-snowplan");

  // Linked instead of downloaded; `npm run test:install` does the real installs.
  beforeAll(async () => {
    [root, mock] = [mkdtempSync(join(tmpdir(), "snowplan-")), await startMock()];
    consumer = new Consumer(root, mock, [inject("engine").folder]);
    consumer.write("package.json", { name: "consumer" });
    await unpack(await pack(REPOSITORY, root), installed());
    for (const name of [...Object.keys(manifest.dependencies), "@pulumi/pulumi", "@types/node"]) {
      const link = join(consumer.dir, "node_modules", name);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(realpathSync(join(REPOSITORY, "node_modules", name)), link, "junction");
    }
  });

  afterAll(async () => {
    await mock.close();
    rmSync(root, { recursive: true, force: true });
  });

  it("has types and doc comments that need no zod", () => {
    const { errors, doc, files } = viewInEditor(consumer.dir, "node");
    expect(errors).toEqual([]);
    expect(doc).toContain("Idle seconds");
    expect(files.filter((file) => file.includes("/zod/"))).toEqual([]);
  });

  it("deploys, and after a move is destroyed by the release that is installed then", async () => {
    consumer.useProgram("index.mjs");
    await consumer.run("pulumi", "stack", "init", "dev");
    await consumer.run("pulumi", "up", "--yes", "--skip-preview");
    expect(await mock.execute("SHOW DYNAMIC TABLES IN SCHEMA SHOP.SERVING")).toMatchObject([
      { name: "PAID" },
    ]);

    await consumer.move();
    makeNextRelease(installed());
    const { output } = await consumer.run("pulumi", "destroy", "--yes", "--skip-preview", "--refresh");
    expect(output).toContain(NEXT_RELEASE_SAYS);
    expect(await mock.execute("SHOW DATABASES LIKE 'SHOP'")).toEqual([]);
  });
});
