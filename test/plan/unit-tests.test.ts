// A user's unit tests, under Pulumi's own mocks.
import * as pulumi from "@pulumi/pulumi";
import { beforeAll, expect, it } from "vitest";
import * as sf from "../../sdk";

beforeAll(() =>
  pulumi.runtime.setMocks({
    newResource: ({ name, inputs }) => ({ id: name, state: inputs }),
    call: ({ inputs }) => inputs,
  }),
);

const valueOf = (output) => new Promise((resolve) => output.apply(resolve));

it.each(["first", "second"])("can declare the same objects in the %s test", async () => {
  const batch = new sf.Warehouse("batch");
  const role = new sf.Role("reader", { comment: batch.id });
  expect(await valueOf(role.id)).toBe("reader");
});

it("can go on after a component has refused its arguments", async () => {
  expect(() => new sf.ScalingSchedule("hours", {})).toThrow("[missing-property]");
  expect(await valueOf(new sf.Warehouse("batch").id)).toBe("batch");
});
