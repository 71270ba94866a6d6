import { onTestFinished } from "vitest";
import { startMock } from "../../mock";
import { inProcessDriver } from "../../tools/simulator/driver";
import { SimulatedStack } from "../../tools/simulator/stack";
import { withExpectations } from "./expectations";

/** A mock with an empty stack on it, closed when the test ends. With `overHttp`, snowflake-sdk stands between them. */
export async function startAccount({
  config = {},
  overHttp = false,
  ...mockOptions
}: Record<string, unknown> = {}) {
  const mock = await startMock(mockOptions);
  onTestFinished(() => mock.close());
  const driver = overHttp ? undefined : inProcessDriver(mock);
  const stack = new SimulatedStack({ env: mock.env, config, driver, now: () => mock.now() });
  const sent = () => mock.log.map(({ sql }) => sql);
  return { mock, ...withExpectations({ stack, execute: mock.execute, sent, clearSent: mock.clearLog }) };
}
