// A model's stack on a mock of its own, with rows and grants that no change may lose.
import assert from "node:assert/strict";
import { type Mock, startMock } from "../../mock";
import { storedName } from "../../provider/sql/identifiers";
import { inProcessDriver } from "../simulator/driver";
import { snapshot } from "../simulator/snapshot";
import {
  pulumiName,
  type Resources,
  type RunOptions,
  type RunResult,
  SimulatedStack,
} from "../simulator/stack";
import { isRead } from "../simulator/statements";
import { assertRanAsPreviewed } from "./as-previewed";
import { EngineStack } from "./engine-stack";
import { type Model, namesIn, programOf } from "./model";

export interface RigOptions {
  /** What stands between the program and the mock. By default, the simulated engine in this process. */
  through?: "driver" | "engine";
  /** All that one run makes gets the same `created_on`. */
  sharedCreationTimes?: boolean;
}

const GRANTED = { orders: "TABLE", paid: "DYNAMIC TABLE", live: "TABLE", history: "TABLE" };
const ORPHAN = /no longer declares\. .*(?:by hand|Until then): (.*);$/s;
const ORPHAN_IN_THE_WAY = /\[already-exists\]|still holds|has a foreign key to it|is associated with one/;

export class Rig {
  private constructor(
    readonly mock: Mock,
    readonly stack: SimulatedStack | EngineStack,
  ) {}

  static async using<T>(
    { through, sharedCreationTimes = false }: RigOptions,
    work: (rig: Rig) => Promise<T>,
  ): Promise<T> {
    const mock = await startMock({ now: new Date(), quirks: { sharedCreationTimes, granteeName: "bare" } });
    const driver = through ? undefined : inProcessDriver(mock);
    let engine: EngineStack | undefined;
    try {
      if (through === "engine") engine = await EngineStack.on(mock);
      return await work(new Rig(mock, engine ?? new SimulatedStack({ env: mock.env, driver })));
    } finally {
      await engine?.remove();
      await mock.close();
    }
  }

  /** The statements other than reads since the last run began. */
  writes(): string[] {
    return this.mock.log.map(({ sql }) => sql).filter((sql) => !isRead(sql));
  }

  snapshot(): ReturnType<typeof snapshot> {
    return snapshot((sql) => this.mock.execute(sql));
  }

  async byHand(model: Model, template: string): Promise<Record<string, unknown>[]> {
    const names = namesIn(model);
    return this.mock.execute(template.replace(/\{(\w+)\}/g, (_, key: string) => names[key] as string));
  }

  /** The clock stands still during a run, and moves on before the next. */
  async up(program: Resources, env?: NodeJS.ProcessEnv, options?: RunOptions): Promise<RunResult> {
    await this.mock.advance(1000);
    this.mock.clearLog();
    return this.stack.up(program, env, options);
  }

  async upAsPreviewed(program: Resources, env?: NodeJS.ProcessEnv, options?: RunOptions): Promise<RunResult> {
    // An index that is still being built would otherwise be ready between the preview and the run.
    await this.mock.advance(1000);
    this.mock.clearLog();
    const preview = await this.stack.preview(program, env, options);
    assert.deepEqual(this.writes(), [], "the preview wrote");
    await this.up(program, env, options);
    assertRanAsPreviewed(
      // The engine asks a provider nothing about a delete in a preview. Its own list shows which it leaves out.
      preview.plans.filter(
        ({ urn, action }) => action !== "delete" || preview.changed.includes(pulumiName(urn)),
      ),
      this.mock.log.map(({ sql }) => sql),
    );
    return preview;
  }

  /** Sends the DROPs that a plan reports, as a user would. Returns how many orphans there were. */
  private async dropOrphans(program: Resources): Promise<number> {
    const warnings = await (
      await this.stack.copy()
    ).withPlan(program, {}, ({ allSlices }) => allSlices.flatMap((it) => it.warnings));
    const orphans = warnings.flatMap((warning) => ORPHAN.exec(warning)?.[1] ?? []);
    for (const sql of orphans.flatMap((statements) => statements.split("; ")))
      await this.mock.execute(sql).then(() => this.mock.advance(1));
    return orphans.length;
  }

  /**
   * Runs `program` after a kill, and then drops the orphans. An orphan can be in the way: it may have a name that is
   * wanted back, or hold on to something that goes. The run then stops, and passes once that DROP has been sent.
   */
  async withoutOrphans(program: Resources, run: () => Promise<unknown>): Promise<number> {
    try {
      await run();
      return await this.dropOrphans(program);
    } catch (error) {
      const orphans = ORPHAN_IN_THE_WAY.test((error as Error).message) ? await this.dropOrphans(program) : 0;
      if (orphans === 0) throw error;
      await run();
      return orphans;
    }
  }

  async fill(model: Model): Promise<void> {
    await this.byHand(model, "INSERT INTO {orders} (id, region) VALUES (1, 'EU'), (2, 'US')");
    await this.byHand(model, "INSERT OVERWRITE INTO {history} VALUES (1, 'EU'), (2, 'US')");
    await this.byHand(model, "CREATE ROLE viewer");
    for (const [table, objectType] of Object.entries(GRANTED)) {
      await this.byHand(model, `GRANT SELECT ON ${objectType} {${table}} TO ROLE viewer`);
    }
  }

  async deploy(model: Model): Promise<void> {
    await this.up(programOf(model));
    await this.fill(model);
  }

  async assertNothingLost(model: Model): Promise<void> {
    const tables = await this.byHand(model, "SHOW TABLES IN SCHEMA {schema}");
    for (const table of [model.orders, model.history]) {
      const row = tables.find(({ name }) => name === storedName(table));
      assert.ok(Number(row?.rows) > 0, `${table} lost its rows`);
    }
    for (const [table, objectType] of Object.entries(GRANTED)) {
      const grants = await this.byHand(model, `SHOW GRANTS ON ${objectType} {${table}}`);
      assert.ok(
        grants.some((grant) => grant.grantee_name === "VIEWER"),
        `${table} lost its grant`,
      );
    }
  }

  async assertClean(program: Resources): Promise<void> {
    const stack = await this.stack.copy();
    assert.deepEqual((await stack.refresh()).changed, [], "a refresh finds drift");
    const { changed, sql } = await stack.preview(program);
    assert.deepEqual([...changed, ...sql], [], "the next plan is not empty");
  }
}
