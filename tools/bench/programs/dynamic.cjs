// Declares objects.json as plain dynamic resources, with the same inputs and dependencies.
const pulumi = require("@pulumi/pulumi");

const floor = {
  create: async (inputs) => ({ id: inputs.key, outs: inputs }),
  update: async (_id, _olds, news) => ({ outs: news }),
};

function send(operation, props) {
  return require(`${process.cwd()}/model.cjs`).send(operation, props);
}

const baseline = {
  create: (inputs) => send("create", inputs).then(() => ({ id: inputs.key, outs: inputs })),
  read: (id, props) => send("read", props).then(() => ({ id, props })),
  update: (_id, _olds, news) => send("update", news).then(() => ({ outs: news })),
  delete: (_id, props) => send("delete", props),
};

const provider = { floor, baseline }[process.env.BENCH_CONTENDER];
const resources = new Map();
for (const { kind, key, args, uses } of require("./objects.json")) {
  const dependsOn = uses.map((other) => resources.get(other));
  resources.set(key, new pulumi.dynamic.Resource(provider, key, { ...args, kind, key }, { dependsOn }));
}
