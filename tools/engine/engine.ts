import { accessSync, constants, existsSync, mkdirSync, statSync } from "node:fs";
import { chmod, copyFile, mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { start, succeeded } from "./processes";

const VERSION = "3.277.0";
const CLI_PACKAGE = "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi";
const SDK_MODULE = "github.com/pulumi/pulumi/sdk/v3";
const DYNAMIC_HOST = "pulumi-resource-pulumi-nodejs";
const LANGUAGE_HOST = "pulumi-language-nodejs";

export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "pulumi-snowplan");
}

/** The folder that holds a `pulumi`: the one on the PATH, else one built or downloaded once into the user's cache. */
export async function provideEngine(): Promise<string> {
  const onPath = folderOnPath("pulumi");
  if (onPath) return onPath;

  const cache = cacheFolder();
  const built = join(cache, `pulumi-${VERSION}-built`);
  const downloaded = join(cache, `pulumi-${VERSION}`);
  if (existsSync(downloaded)) return join(downloaded, "bin");
  // The launcher is started through its first line, which Windows does not read.
  if (existsSync(built) || (folderOnPath("go") && process.platform !== "win32")) {
    if (!existsSync(built)) await fillAtomically(built, build);
    await installLauncher(built);
    return built;
  }
  await fillAtomically(downloaded, download);
  return join(downloaded, "bin");
}

/** Variables that keep Pulumi off the network, with its state and home under `scratchDir`. */
export function offlineEnv(scratchDir: string): Record<string, string> {
  const [state, home] = [resolve(scratchDir, "state"), resolve(scratchDir, "home")];
  mkdirSync(state, { recursive: true });
  return {
    PULUMI_BACKEND_URL: pathToFileURL(state).href,
    PULUMI_HOME: home,
    PULUMI_CONFIG_PASSPHRASE: "scratch",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true",
  };
}

function folderOnPath(program: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const name = process.platform === "win32" ? `${program}.exe` : program;
  const folder = folders.find((folder) => isExecutable(join(folder, name)));
  return folder && resolve(folder);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The target appears whole or not at all. Of two runs at once, the first to finish provides it. */
async function fillAtomically(
  target: string,
  fill: (folder: string, scratch: string) => Promise<void>,
): Promise<void> {
  await mkdir(resolve(target, ".."), { recursive: true });
  const scratch = await mkdtemp(`${target}.partial-`);
  try {
    const folder = join(scratch, "result");
    await mkdir(folder);
    await fill(folder, scratch);
    await rename(folder, target);
  } catch (error) {
    if (existsSync(target)) return;
    throw new Error(
      `Could not get Pulumi ${VERSION}. Install it yourself, so that \`pulumi\` is on the PATH.\n${(error as Error).message}`,
    );
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function build(folder: string, scratch: string): Promise<void> {
  console.error(`Building Pulumi ${VERSION} with Go. This takes several minutes, once.`);
  const go = async (...args: string[]): Promise<string> => {
    const running = start("go", args, { cwd: scratch, env: { ...process.env, GOWORK: "off" } });
    return succeeded(await running.result).stdout.trim();
  };
  await go("mod", "init", "engine");
  await go("get", `${CLI_PACKAGE}@v${VERSION}`);
  const stamp = `-X ${SDK_MODULE}/go/common/version.Version=${VERSION}`;
  await go("build", "-buildvcs=false", "-ldflags", stamp, "-o", join(folder, "pulumi"), CLI_PACKAGE);

  const sdk = await go("list", "-m", "-f", "{{.Dir}}", SDK_MODULE);
  await copyFile(join(sdk, "nodejs", "dist", DYNAMIC_HOST), join(folder, DYNAMIC_HOST));
  await chmod(join(folder, DYNAMIC_HOST), 0o755);
  // The launcher has no extension, so the nearest package.json decides how Node loads it.
  await writeFile(join(folder, "package.json"), '{ "type": "commonjs" }\n');
}

async function download(folder: string): Promise<void> {
  console.error(`Downloading Pulumi ${VERSION}.`);
  const { PulumiCommand } =
    require("@pulumi/pulumi/automation") as typeof import("@pulumi/pulumi/automation");
  const semver = createRequire(require.resolve("@pulumi/pulumi"))("semver");
  await PulumiCommand.install({ root: folder, version: new semver.SemVer(VERSION) });
}

/** A copy and not a link, so that the cache outlives this checkout. */
async function installLauncher(folder: string): Promise<void> {
  const target = join(folder, LANGUAGE_HOST);
  const text = await readFile(join(__dirname, "language-host.cjs"), "utf8");
  if (existsSync(target) && (await readFile(target, "utf8")) === text) return;
  const partial = `${target}.${crypto.randomUUID()}`;
  await writeFile(partial, text, { mode: 0o755 });
  await rename(partial, target);
}
