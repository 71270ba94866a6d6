import { onTestFinished } from "vitest";
import { startMock } from "../../mock";
import { SimulatedStack } from "../../tools/simulator/stack";
import { withExpectations } from "./expectations";

/** A mock with an empty stack on it, closed when the test ends. */
export async function startAccount({ config = {}, ...mockOptions }: Record<string, unknown> = {}) {
  const mock = await startMock(mockOptions);
  onTestFinished(() => mock.close());
  const stack = new SimulatedStack({ env: mock.env, config, now: () => mock.now() });
  const sent = () => mock.log.map(({ sql }) => sql);
  return { mock, ...withExpectations({ stack, execute: mock.execute, sent, clearSent: mock.clearLog }) };
}
