import { expect } from "vitest";
import { snapshot } from "../../tools/simulator/snapshot";
import type { Resources } from "../../tools/simulator/stack";
import { assertRanAsPreviewed } from "../../tools/soak/as-previewed";
import { isRead } from "../../tools/simulator/statements";

/** What tests ask of a stack on an account. `sent` gives the statements since `clearSent`. */
export function withExpectations({ stack, execute, sent, clearSent }) {
  const account = {
    stack,
    snapshot: () => snapshot(execute),
    /** The statements other than reads since the log was last cleared. */
    writes: () => sent().filter((sql) => !isRead(sql)),
    async byHand(...statements: string[]) {
      for (const sql of statements) await execute(sql);
    },
    /** Previews, applies, and checks that what ran is what was shown. Returns the preview. */
    async expectUp(resources: Resources, env?, options?) {
      clearSent();
      const preview = await stack.preview(resources, env, options);
      expect(account.writes()).toEqual([]);
      clearSent();
      await stack.up(resources, env, options);
      assertRanAsPreviewed(preview.plans, sent());
      return preview;
    },
    /** A refresh finds nothing, and the next run changes nothing. */
    async expectClean(resources: Resources) {
      clearSent();
      expect((await stack.refresh()).changed).toEqual([]);
      expect((await stack.up(resources)).changed).toEqual([]);
      expect(account.writes()).toEqual([]);
    },
  };
  return account;
}
