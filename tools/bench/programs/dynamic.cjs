// Declares objects.json as plain dynamic resources, with the same inputs and dependencies.
const pulumi = require("@pulumi/pulumi");

const doesNothing = { create: async (inputs) => ({ id: inputs.key, outs: inputs }) };

const CONTENDERS = {
  floor: (key, inputs, options) => new pulumi.dynamic.Resource(doesNothing, key, inputs, options),
  // Loaded by a stub, as our provider is: a serialized closure would make its state larger and slower to save.
  baseline(key, inputs, options) {
    const __provider = 'exports.handler = () => require(process.cwd() + "/model.cjs");';
    return new pulumi.CustomResource(
      "pulumi-nodejs:dynamic:Resource",
      key,
      { ...inputs, __provider },
      options,
    );
  },
};

const resources = new Map();
for (const { kind, key, args, uses } of require("./objects.json")) {
  const dependsOn = uses.map((other) => resources.get(other));
  resources.set(key, CONTENDERS[process.env.BENCH_CONTENDER](key, { ...args, kind, key }, { dependsOn }));
}
