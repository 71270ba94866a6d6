// `npm run test:install [-- WORD...]`: real installs into empty projects. Words such as `pnpm git` choose cases.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Mock, startMock } from "../../mock";
import { provideEngine } from "../../tools/engine/engine";
import { start, succeeded } from "../../tools/engine/processes";
import { Consumer, makeNextRelease, NEXT_RELEASE_SAYS, pack, PROGRAMS, REPOSITORY, unpack } from "./consumer";
import { CONTRACT_HOLDS, CONTRACT_PROGRAM } from "./contract";
import { RESOLUTIONS, viewInEditor } from "./editor";

/** The newest @pulumi/pulumi that runs on each Node. */
const PULUMI_FOR_NODE = { 20: "3.248.0", 24: "latest" };
const CASES = Object.entries(PULUMI_FOR_NODE).flatMap(([node, pulumi]) =>
  ["npm", "pnpm"].flatMap((manager) =>
    ["tarball", "git"].map((source) => ({
      node,
      pulumi,
      manager,
      source,
      title: `node${node} ${manager} ${source}`,
    })),
  ),
);
const LOADS_MOCK = `Promise.all([require("pulumi-snowplan/mock"), import("pulumi-snowplan/mock")]).then(async (modules) => {
  for (const { startMock } of modules) {
    const mock = await startMock();
    console.log((await mock.execute("CREATE DATABASE D")).length);
    await mock.close();
  }
});`;

const scratch = mkdtempSync(join(tmpdir(), "snowplan-install-"));

async function inScratch(program: string, ...args: string[]): Promise<void> {
  succeeded(await start(program, args, { cwd: scratch, env: process.env }).result);
}

const nodeFolders = new Map([[process.versions.node.split(".")[0], dirname(process.execPath)]]);

async function nodeFolder(major: string): Promise<string> {
  const given = process.env[`NODE_${major}`];
  if (given) return dirname(given);
  if (!nodeFolders.has(major)) {
    const prefix = join(scratch, `node${major}`);
    await inScratch("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", `nodejs=${major}`).catch(
      (cause) => {
        throw new Error(`Set NODE_${major} to a Node ${major} executable, or install micromamba.`, { cause });
      },
    );
    nodeFolders.set(major, join(prefix, "bin"));
  }
  return nodeFolders.get(major) as string;
}

async function install(
  consumer: Consumer,
  manager: string,
  dependencies: Record<string, string>,
): Promise<void> {
  // pnpm builds a package from git only when told to, by its URL and commit.
  consumer.write("package.json", {
    name: "consumer",
    dependencies,
    pnpm: { onlyBuiltDependencies: [`pulumi-snowplan@${dependencies["pulumi-snowplan"]}`] },
  });
  await consumer.run(
    manager,
    "install",
    manager === "npm" ? "--no-audit" : `--store-dir=${join(scratch, "store")}`,
  );
}

/** In a stack of its own, which is gone afterwards. */
async function checkContract(consumer: Consumer): Promise<void> {
  consumer.write("contract.cjs", CONTRACT_PROGRAM);
  consumer.write("Pulumi.yaml", { name: "consumer", runtime: "nodejs", main: "contract.cjs" });
  await consumer.run("pulumi", "stack", "init", "contract");
  for (const saved of [0, 1]) {
    const { output } = await consumer.run("pulumi", "up", "--yes", "--skip-preview");
    assert.ok(output.includes(`${CONTRACT_HOLDS} ${saved}`), output);
  }
  await consumer.run("pulumi", "destroy", "--yes", "--skip-preview", "--remove");
}

/** The first deploys the stack; each of the others must find nothing to change. */
async function deployEachProgram(consumer: Consumer, mock: Mock): Promise<void> {
  consumer.write("tsconfig.json", {
    compilerOptions: { strict: true, target: "es2020", module: "commonjs", moduleResolution: "node" },
    files: ["index.ts"],
  });
  for (const [index, main] of Object.keys(PROGRAMS).entries()) {
    consumer.useProgram(main as keyof typeof PROGRAMS);
    if (index === 0) await consumer.run("pulumi", "stack", "init", "dev");
    await consumer.run(
      "pulumi",
      "up",
      "--yes",
      "--skip-preview",
      ...(index > 0 ? ["--expect-no-changes"] : []),
    );
    assert.equal((await mock.execute("SHOW DYNAMIC TABLES IN SCHEMA SHOP.SERVING")).length, 1);
  }
}

async function runCase(
  testCase: (typeof CASES)[number],
  packages: Record<string, string>,
  path: string[],
): Promise<string> {
  const { node, pulumi, manager, source } = testCase;
  const root = mkdtempSync(join(scratch, "case-"));
  const mock = await startMock();
  try {
    const consumer = new Consumer(root, mock, [await nodeFolder(node), ...path]);
    const others = { "@pulumi/pulumi": pulumi, "@types/node": node, typescript: "5" };
    await install(consumer, manager, { ...others, "pulumi-snowplan": packages[source] });
    const versions = await consumer.run(
      "node",
      "-p",
      'process.version + ", @pulumi/pulumi " + require("@pulumi/pulumi/package.json").version',
    );
    assert.ok(versions.stdout.startsWith(`v${node}.`), versions.stdout);
    assert.match((await consumer.run("node_modules/.bin/snowplan", "--help")).stdout, /import/);
    assert.equal((await consumer.run("node", "-e", LOADS_MOCK)).stdout, "1\n1\n");
    await checkContract(consumer);
    await deployEachProgram(consumer, mock);
    for (const resolution of Object.keys(RESOLUTIONS)) {
      const { errors, doc, files } = viewInEditor(consumer.dir, resolution as keyof typeof RESOLUTIONS);
      assert.deepEqual([...errors, ...files.filter((file) => file.includes("/zod/"))], [], resolution);
      assert.match(doc, /Idle seconds/, resolution);
    }

    await consumer.move();
    for (const file of ["node_modules", "package-lock.json", "pnpm-lock.yaml"])
      rmSync(join(consumer.dir, file), { recursive: true, force: true });
    await install(consumer, manager === "npm" ? "pnpm" : "npm", {
      ...others,
      "pulumi-snowplan": packages.next,
    });
    await consumer.run("pulumi", "refresh", "--yes", "--skip-preview", "--expect-no-changes");
    assert.ok(
      (await consumer.run("pulumi", "destroy", "--yes", "--skip-preview")).output.includes(NEXT_RELEASE_SAYS),
    );
    assert.deepEqual(await mock.execute("SHOW DATABASES LIKE 'SHOP'"), []);
    return versions.stdout.trim();
  } finally {
    await mock.close();
    rmSync(root, { recursive: true, force: true });
  }
}

async function main(words: string[]): Promise<void> {
  const cases = CASES.filter(({ title }) => words.every((word) => title.split(" ").includes(word)));
  assert.ok(cases.length > 0, `No case has the words ${words.join(" ")}.`);
  const tarball = await pack(REPOSITORY, scratch);
  await unpack(tarball, join(scratch, "next"));
  makeNextRelease(join(scratch, "next"));
  // A clone has the last commit, without what the working tree adds.
  await inScratch("git", "clone", "--quiet", "--bare", REPOSITORY, "repository.git");
  const commit = execFileSync("git", ["rev-parse", "HEAD"], { cwd: REPOSITORY, encoding: "utf8" }).trim();
  const packages = {
    tarball: `file:${tarball}`,
    git: `git+${pathToFileURL(join(scratch, "repository.git")).href}#${commit}`,
    next: `file:${await pack(join(scratch, "next"), scratch)}`,
  };
  mkdirSync(join(scratch, "tools"));
  await inScratch("npm", "install", "--no-audit", "--prefix", "tools", "pnpm@10");
  const path = [await provideEngine(), join(scratch, "tools/node_modules/.bin")];
  for (const testCase of cases) {
    try {
      console.log(`ok     ${testCase.title} (${await runCase(testCase, packages, path)})`);
    } catch (error) {
      console.log(`FAILED ${testCase.title}\n${(error as Error).message}`);
      process.exitCode = 1;
    }
  }
}

void main(process.argv.slice(2)).finally(() => rmSync(scratch, { recursive: true, force: true }));
