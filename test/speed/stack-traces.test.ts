import * as pulumi from "@pulumi/pulumi";
import { beforeAll, expect, test } from "vitest";
import * as sf from "../../sdk";

beforeAll(() =>
  pulumi.runtime.setMocks({
    newResource: ({ name, inputs }) => ({ id: name, state: inputs }),
    call: ({ inputs }) => inputs,
  }),
);

function stackOf(work: () => unknown) {
  try {
    work();
  } catch (error) {
    return error.stack;
  }
}

test("errors have their stacks again once a resource is made", () => {
  const { stackTraceLimit, prepareStackTrace } = Error;
  void new sf.Database("shop");
  expect([Error.stackTraceLimit, Error.prepareStackTrace]).toEqual([stackTraceLimit, prepareStackTrace]);
});

test("an error of Pulumi's constructor points at the program", () => {
  const limit = Error.stackTraceLimit;
  expect(stackOf(() => new sf.Database("", { name: "unnamed" }))).toMatch(
    /Missing resource name[^]*stack-traces\.test/,
  );
  expect(Error.stackTraceLimit).toBe(limit);
});

test("an error in a transformation keeps its own frames", () => {
  function faultyTransformation(): never {
    throw new Error("Not allowed");
  }
  const stack = stackOf(() => new sf.Database("other", {}, { transformations: [faultyTransformation] }));
  expect(stack).toContain("faultyTransformation");
});
