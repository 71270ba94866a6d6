// A program that asserts each use of Pulumi's private parts, with whichever @pulumi/pulumi its project has.
export const CONTRACT_HOLDS = "the contract holds; saved roles:";

export const CONTRACT_PROGRAM = `
const assert = require("node:assert/strict");
const path = require("node:path");
const pulumi = require("@pulumi/pulumi");
const sf = require("pulumi-snowplan");
const it = require(path.join(path.dirname(require.resolve("pulumi-snowplan/provider")), "pulumi/internals.js"));

const options = { retainOnDelete: true, protect: false, aliases: [{ name: "former" }], transforms: [() => undefined] };
const outer = new pulumi.ComponentResource("test:index:Outer", "outer", {}, options);
const inner = new pulumi.ComponentResource("test:index:Inner", "inner", {}, { parent: outer, transformations: [() => undefined] });
pulumi.runtime.registerResourceTransform(() => undefined);

async function check() {
  const saved = Object.values(await it.savedOutputs("pulumi-nodejs:dynamic/snowplan:Role"));
  for (const { comment } of saved) assert.equal(comment, "in the clear");
  // The gate saves this journal only when the program's signal of completion reaches it.
  const journals = Object.keys(await it.savedOutputs("pulumi-nodejs:dynamic/snowplan:Journal"));
  if (saved.length > 0) assert.ok(journals.some((urn) => urn.endsWith("::snowplan-end")));
  new sf.Role("contract", { comment: pulumi.secret("in the clear") });

  assert.ok(it.hasEngine());
  assert.deepEqual([it.pulumiNameOf(inner), it.qualifiedTypeOf(inner)], ["inner", "test:index:Outer$test:index:Inner"]);
  assert.ok(it.parentOf(inner) === outer && it.parentOf(outer) === undefined && it.childrenOf(outer)[0] === inner);
  assert.deepEqual(it.optionsOf(inner), { protect: false, provider: undefined, hasTransformations: true });
  assert.match(await it.aliasesOf(outer)[0], /::test:index:Outer::former$/);
  assert.ok(it.initialized(pulumi.runtime.getStackResource()) instanceof Promise);
  assert.deepEqual(it.optionsAt(await it.valueOf(inner.urn)), { retainOnDelete: true, mayBeSpared: false, hasTransforms: true });
  assert.ok(await it.hasStackTransforms());

  const { resources, ...secret } = await it.readOutput(pulumi.secret(it.outputOf(inner, Promise.resolve(1), Promise.resolve(true))));
  assert.deepEqual(secret, { value: 1, isKnown: true, isSecret: true });
  assert.ok(resources.has(inner));

  const restore = it.leaveOutOfOpenWork();
  const neverCounted = pulumi.runtime.rpcKeepAlive();
  restore();
  await it.openWorkEnded();
  neverCounted();

  console.log("${CONTRACT_HOLDS}", saved.length);
}
check().catch((error) => pulumi.log.error(error.message));
`;
