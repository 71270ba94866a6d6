// SnowDDL and snowcap, each planning the objects that are already on the mock.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Mock } from "../../../mock";
import { cacheFolder } from "../../engine/engine";
import { start, succeeded } from "../../engine/processes";
import { measure, type Usage } from "../measure";
import type { BenchObject } from "../objects";
import { snowcapConfig, snowddlConfig } from "./configs";

const REQUIREMENTS = join(__dirname, "requirements.txt");

const PEERS = {
  snowddl: { configOf: snowddlConfig, args: ["-c", "config", "plan"] },
  snowcap: { configOf: snowcapConfig, args: ["plan", "--config", "config"] },
};
export type Peer = keyof typeof PEERS;

export function isPeer(name: string): name is Peer {
  return Object.hasOwn(PEERS, name);
}

/** The Python of an environment with the pinned peers, installed once into the user's cache. */
export async function providePeers(): Promise<string> {
  const version = createHash("sha256").update(readFileSync(REQUIREMENTS)).digest("hex").slice(0, 12);
  const folder = join(cacheFolder(), `peers-${version}`);
  const [python, done] = [join(folder, "bin", "python"), join(folder, "installed")];
  if (existsSync(done)) return python;
  console.error("Installing SnowDDL and snowcap, once.");
  const options = { cwd: __dirname, env: process.env };
  succeeded(await start("python3", ["-m", "venv", folder], options).result);
  succeeded(await start(python, ["-m", "pip", "install", "-q", "-r", REQUIREMENTS], options).result);
  writeFileSync(done, "");
  return python;
}

export async function planWithPeer(
  peer: Peer,
  objects: BenchObject[],
  mock: Mock,
): Promise<Usage & { declared: number }> {
  const python = await providePeers();
  const { files, declared } = PEERS[peer].configOf(objects);
  const root = mkdtempSync(join(tmpdir(), "snowplan-"));
  try {
    for (const [path, contents] of Object.entries(files)) {
      const file = join(root, "config", path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, JSON.stringify(contents));
    }
    // An empty home and none of the developer's variables, so that no real account is within reach.
    const home = join(root, "home");
    mkdirSync(home);
    const env = { ...mock.env, HOME: home, SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true" };
    const args = [join(__dirname, "launch.py"), peer, ...PEERS[peer].args];
    return { ...(await measure(python, args, { cwd: root, env })), declared };
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
