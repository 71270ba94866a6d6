import { expect, onTestFinished } from "vitest";
import { startMock } from "../../mock";
import { snapshot } from "../../tools/simulator/snapshot";
import { isRead } from "../../tools/soak/rig";
import { type Resources, SimulatedStack } from "../../tools/simulator/stack";

/** A mock with an empty stack on it, closed when the test ends. */
export async function startAccount({ config = {}, ...mockOptions }: Record<string, unknown> = {}) {
  const mock = await startMock(mockOptions);
  onTestFinished(() => mock.close());
  const stack = new SimulatedStack({ env: mock.env, config, now: () => mock.now() });
  const account = {
    mock,
    stack,
    snapshot: () => snapshot((sql) => mock.execute(sql)),
    /** The statements other than reads since the log was last cleared. */
    writes: () => mock.log.map(({ sql }) => sql).filter((sql) => !isRead(sql)),
    async byHand(...statements: string[]) {
      for (const sql of statements) await mock.execute(sql);
    },
    /** Previews, applies, and checks that what ran is what was shown. Returns the preview. */
    async expectUp(resources: Resources, env?) {
      mock.clearLog();
      const preview = await stack.preview(resources, env);
      expect(account.writes()).toEqual([]);
      const applied = await stack.up(resources, env);
      const drops = applied.plans.filter(({ action }) => action === "delete").flatMap(({ steps }) => steps);
      expect(new Set(account.writes())).toEqual(new Set([...preview.sql, ...drops.map(({ sql }) => sql)]));
      return preview;
    },
    /** A refresh finds nothing, and the next run changes nothing. */
    async expectClean(resources: Resources) {
      mock.clearLog();
      expect((await stack.refresh()).changed).toEqual([]);
      expect((await stack.up(resources)).changed).toEqual([]);
      expect(account.writes()).toEqual([]);
    },
  };
  return account;
}
