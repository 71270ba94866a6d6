// An empty project outside the checkout, as a user has it.
import { mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import type { Mock } from "../../mock";
import { offlineEnv } from "../../tools/engine/engine";
import { type Result, start, succeeded } from "../../tools/engine/processes";
import { withoutAccounts } from "../../tools/engine/project";

export const REPOSITORY = resolve(__dirname, "../..");
export const NEXT_RELEASE_SAYS = "deleted by the next release";

const STACK = `
const batch = new Warehouse("batch", { size: "XSMALL" });
const schema = new Schema("serving", { database: new Database("shop") });
const orders = new Table("orders", { schema, columns: [{ name: "id", type: "NUMBER" }], allowDataLoss: true });
new DynamicTable("paid", { schema, warehouse: batch, targetLag: "5 minutes", refreshMode: "FULL", query: sql\`SELECT id FROM \${orders}\` });
`;
const NAMES = "{ Database, DynamicTable, Schema, Table, Warehouse, sql }";

/** The same stack in each way that a program can load the package. */
export const PROGRAMS = {
  "index.cjs": `const ${NAMES} = require("pulumi-snowplan");${STACK}`,
  "index.mjs": `import ${NAMES} from "pulumi-snowplan";${STACK}`,
  "index.ts": `import ${NAMES} from "pulumi-snowplan";${STACK}`,
};

export class Consumer {
  dir: string;
  readonly env: NodeJS.ProcessEnv;

  /** `path` holds the folders of the engine, and of any other program to use instead of the machine's. */
  constructor(root: string, mock: Mock, path: string[]) {
    this.dir = join(realpathSync(root), "project");
    mkdirSync(this.dir);
    const PATH = [...path, process.env.PATH].join(delimiter);
    const own = { PATH, NO_COLOR: "1", SNOWFLAKE_HOME: join(root, "snowflake") };
    this.env = { ...withoutAccounts(process.env), ...own, ...offlineEnv(root), ...mock.env };
  }

  write(file: string, content: string | object): void {
    writeFileSync(join(this.dir, file), typeof content === "string" ? content : JSON.stringify(content));
  }

  useProgram(main: keyof typeof PROGRAMS): void {
    this.write(main, PROGRAMS[main]);
    const runtime = { name: "nodejs", options: { typescript: main.endsWith(".ts") } };
    this.write("Pulumi.yaml", { name: "consumer", runtime, main });
  }

  /** Pulumi remembers the selected stack by the project's path. */
  async move(): Promise<void> {
    renameSync(this.dir, `${this.dir}-moved`);
    this.dir = `${this.dir}-moved`;
    await this.run("pulumi", "stack", "select", "dev");
  }

  async run(program: string, ...args: string[]): Promise<Result> {
    return succeeded(await start(program, args, { cwd: this.dir, env: this.env }).result);
  }
}

/** Packs a folder without building it again, and returns the tarball. */
export async function pack(folder: string, destination: string): Promise<string> {
  const args = ["pack", "--silent", "--ignore-scripts", "--pack-destination", destination];
  const { stdout } = succeeded(await start("npm", args, { cwd: folder, env: process.env }).result);
  return join(destination, stdout.trim());
}

/** Turns an unpacked release into a later one, whose delete shows that it ran. */
export function makeNextRelease(folder: string): void {
  const [manifest, provider] = [join(folder, "package.json"), join(folder, "dist/provider/pulumi/host.js")];
  const { scripts: _scripts, ...fields } = JSON.parse(readFileSync(manifest, "utf8"));
  writeFileSync(manifest, JSON.stringify({ ...fields, version: "99.0.0" }));
  const wrapper = `
    const released = exports.handler;
    exports.handler = () => {
      const provider = released();
      return { ...provider, delete: (...args) => (console.log("${NEXT_RELEASE_SAYS}"), provider.delete(...args)) };
    };`;
  writeFileSync(provider, readFileSync(provider, "utf8") + wrapper);
}

export async function unpack(tarball: string, folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const args = ["-xzf", tarball, "--strip-components=1"];
  succeeded(await start("tar", args, { cwd: folder, env: process.env }).result);
}
