#!/usr/bin/env node
// Stands in for Pulumi's Node.js language host beside an engine built from source. It only runs programs.
// It is copied into the cache, so it loads nothing but Node's modules and the project's @pulumi/pulumi.
const { spawn } = require("node:child_process");
const { createRequire } = require("node:module");
const { join } = require("node:path");

const ERROR_ALREADY_SHOWN = 32;

const fromPulumi = createRequire(findPulumi(process.cwd()));
const grpc = fromPulumi("@grpc/grpc-js");
const { LanguageRuntimeService } = fromPulumi("./proto/language_grpc_pb");
const messages = fromPulumi("./proto/language_pb");
const { PluginInfo } = fromPulumi("./proto/plugin_pb");

const engineAddress = process.argv.at(-1);
let program;

function findPulumi(folder) {
  try {
    return createRequire(join(folder, "package.json")).resolve("@pulumi/pulumi");
  } catch {
    console.error(`@pulumi/pulumi is not installed for the project in ${folder}. Run \`npm install\` there.`);
    process.exit(1);
  }
}

function run({ request }, reply) {
  const info = request.getInfo();
  const options = info.getOptions()?.toJavaScript() ?? {};
  const args = [
    ...(options.nodeargs?.split(/\s+/).filter(Boolean) ?? []),
    createRequire(findPulumi(info.getProgramDirectory())).resolve("./cmd/run"),
    `--monitor=${request.getMonitorAddress()}`,
    `--engine=${engineAddress}`,
    `--organization=${request.getOrganization()}`,
    `--project=${request.getProject()}`,
    `--root-directory=${info.getRootDirectory()}`,
    `--stack=${request.getStack()}`,
    `--pwd=${request.getPwd()}`,
    `--parallel=${request.getParallel()}`,
    ...(request.getDryrun() ? ["--dry-run"] : []),
    info.getEntryPoint() || ".",
    ...request.getArgsList(),
  ];
  const env = {
    ...process.env,
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
    PULUMI_NODEJS_TYPESCRIPT: String(options.typescript ?? true),
    PULUMI_NODEJS_TSCONFIG_PATH: options.tsconfig,
  };
  program = spawn(process.execPath, args, { env, stdio: ["ignore", "inherit", "inherit"] });
  program.on("error", (error) => reply(error));
  program.on("exit", (code, signal) => {
    const response = new messages.RunResponse();
    if (code === ERROR_ALREADY_SHOWN) response.setBail(true);
    else if (code !== 0) response.setError(`The program ended with ${signal ?? `exit code ${code}`}.`);
    reply(null, response);
  });
}

const server = new grpc.Server({ "grpc.max_receive_message_length": -1 });
server.addService(LanguageRuntimeService, {
  run,
  getPluginInfo: (_call, reply) => reply(null, new PluginInfo()),
  getRequiredPlugins: (_call, reply) => reply(null, new messages.GetRequiredPluginsResponse()),
});
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  console.log(port);
});

// An engine that is killed cannot stop its plugins.
const enginePid = process.ppid;
setInterval(() => {
  if (process.ppid === enginePid) return;
  program?.kill();
  process.exit(1);
}, 1000);
