// A fault at each statement of a change, and the run after it.
import assert from "node:assert/strict";
import type { Resources } from "../simulator/stack";
import { isRead } from "../simulator/statements";
import { type Model, PLAIN, programOf } from "./model";
import { expectedRefusals } from "./refusals";
import { Rig, type RigOptions } from "./rig";
import { explained, killAtWrite } from "./rounds";
import type { Scenario } from "./scenarios";

/** The driver and the provider must ride these out, so they go through the real driver. */
export const TRANSPORT_FAULTS = ["unavailable", "lost-reply", "expired-login"] as const;

/** One run with a fault, and what follows it. */
export interface Trial {
  fault: (typeof TRANSPORT_FAULTS)[number] | "refuse" | "kill";
  /** Among the change's statements. A kill at -1 comes after the journal, and before the first. */
  position: number;
  savesOnlyJournal?: boolean;
  isTakenBack: boolean;
  refreshes: boolean;
}

type Snapshot = Awaited<ReturnType<Rig["snapshot"]>>;

/** Tasks and alerts that run, and interactive warehouses that are not suspended. */
async function inService({ mock }: Rig): Promise<Map<string, boolean>> {
  const listings = ["TASKS IN ACCOUNT", "ALERTS IN ACCOUNT", "WAREHOUSES"];
  const rows = (await Promise.all(listings.map((objects) => mock.execute(`SHOW ${objects}`)))).flat();
  return new Map(
    rows
      .filter(({ type }) => type !== "STANDARD")
      .map(({ name, created_on, state }) => [
        JSON.stringify([name, created_on]),
        !/suspend/i.test(String(state)),
      ]),
  );
}

export class FaultedChange {
  private readonly before?: Model;
  private readonly after?: Model;
  private readonly env: NodeJS.ProcessEnv;
  /** What runs without a fault leave. */
  private expected!: Record<"applied" | "reverted", Snapshot>;
  statements: string[] = [];

  private constructor(
    private readonly scenario: Scenario,
    private readonly seed: number,
  ) {
    const { from, to, losesData } = scenario;
    this.before = from === "nothing" ? undefined : { ...PLAIN, ...from };
    this.after = to === "nothing" ? undefined : { ...PLAIN, ...this.before, ...to };
    this.env = losesData ? { SNOWPLAN_ALLOW_DATA_LOSS: "true" } : {};
  }

  /** `seed` decides the order of independent resources. */
  static async of(scenario: Scenario, seed = 1): Promise<FaultedChange> {
    const change = new FaultedChange(scenario, seed);
    await change.prepared({}, (rig) => change.runUnharmed(rig));
    return change;
  }

  /** Every kill, in each way of saving state, followed by each of the four ways to go on. */
  kills(): Trial[] {
    return [-1, ...this.statements.keys()].flatMap((position) =>
      [false, true].flatMap((savesOnlyJournal) =>
        [false, true].flatMap((isTakenBack) =>
          [false, true].map((refreshes): Trial => ({
            fault: "kill",
            position,
            savesOnlyJournal,
            isTakenBack,
            refreshes,
          })),
        ),
      ),
    );
  }

  /** Each of these at every statement, followed by the same program. */
  failures(faults: readonly Trial["fault"][]): Trial[] {
    return [...this.statements.keys()].flatMap((position) =>
      faults.map((fault) => ({ fault, position, isTakenBack: false, refreshes: position % 2 === 0 })),
    );
  }

  /** Returns how many orphans were reported. */
  run(trial: Trial): Promise<number> {
    const { fault, position, isTakenBack, refreshes } = trial;
    const through = fault === "kill" || fault === "refuse" ? undefined : "driver";
    const model = isTakenBack ? this.before : this.after;
    const program = programOrNothing(model);
    const sent: string[][] = [];
    return this.prepared({ through, sharedCreationTimes: (position + Number(refreshes)) % 2 === 0 }, (rig) =>
      explained(
        () => ({ ...trial, sent }),
        async () => {
          await this.runWithFault(rig, trial).finally(() => sent.push(rig.writes()));
          if (refreshes) await rig.stack.refresh();
          const next = isTakenBack
            ? this.takeBack(rig, position)
            : rig.upAsPreviewed(program, this.env, { seed: position }).then(() => 0);
          const orphans = await next.finally(() => sent.push(rig.writes()));
          assert.deepEqual(await rig.snapshot(), this.expected[isTakenBack ? "reverted" : "applied"]);
          await rig.assertClean(program);
          if (model && !(this.scenario.losesData && (isTakenBack || !this.before)))
            await rig.assertNothingLost(model);
          return orphans;
        },
      ),
    );
  }

  private prepared<T>(options: RigOptions, work: (rig: Rig) => Promise<T>): Promise<T> {
    const { before, after, scenario } = this;
    return Rig.using(options, async (rig) => {
      if (!before) return work(rig);
      await (after ? rig.deploy(before) : rig.up(programOf(before)));
      for (const sql of scenario.byHand ?? []) await rig.byHand(before, sql);
      return work(rig);
    });
  }

  private async runUnharmed(rig: Rig): Promise<void> {
    const { after, env, seed } = this;
    await rig.upAsPreviewed(programOrNothing(after), env, { seed });
    this.statements = rig.writes();
    assert.ok(this.statements.length > 0, "the scenario changes nothing");
    const applied = await rig.snapshot();
    assert.equal(await this.takeBack(rig, seed), 0, "a run without a fault left an orphan");
    this.expected = { applied, reverted: await rig.snapshot() };
  }

  /** Returns how many orphans were reported. */
  private async takeBack(rig: Rig, seed: number): Promise<number> {
    const [old, edited] = [programOrNothing(this.before), programOrNothing(this.after)];
    const run = (program: Resources): Promise<number> =>
      rig.withoutOrphans(program, () => rig.upAsPreviewed(program, this.env, { seed }));
    return run(old).catch(async (error: Error) => {
      // The name of an object that a run deletes is free only in the next, with or without a kill.
      const isNameTaken =
        this.before &&
        this.after &&
        expectedRefusals(this.after, this.before).some(({ message }) => message.test(error.message));
      if (!isNameTaken) throw error;
      const withoutAdded = Object.fromEntries(Object.entries(edited).filter(([name]) => name in old));
      return (await run(withoutAdded)) + (await run(old));
    });
  }

  private async runWithFault(rig: Rig, { fault, position, savesOnlyJournal }: Trial): Promise<void> {
    const { env, seed } = this;
    const program = programOrNothing(this.after);
    if (fault === "kill") {
      const { wasKilled } = await rig.up(program, env, {
        seed,
        kill: killAtWrite(position, savesOnlyJournal),
      });
      return assert.ok(wasKilled, "the run was not killed");
    }
    const before = await inService(rig);
    rig.mock.injectFault({ match: (sql) => !isRead(sql), skip: position, fault });
    // A refused statement that restores service is sent again, so the run may pass.
    await rig
      .up(program, env, { seed })
      .catch((error: Error) => assert.match(error.message, fault === "refuse" ? /injected/ : /^$/));
    const stopped = [...(await inService(rig))].filter(([object, runs]) => !runs && before.get(object));
    assert.deepEqual(stopped, [], "something is left suspended");
  }
}

function programOrNothing(model: Model | undefined): Resources {
  return model ? programOf(model) : {};
}
