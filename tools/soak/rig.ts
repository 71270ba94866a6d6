// A deployed model on a mock of its own, with rows and grants that no change may lose.
import assert from "node:assert/strict";
import { type Mock, startMock } from "../../mock";
import { storedName } from "../../provider/sql/identifiers";
import { inProcessDriver } from "../simulator/driver";
import { SimulatedStack } from "../simulator/stack";
import { type Model, namesIn, programOf } from "./model";

export type MockOptions = Parameters<typeof startMock>[0];

const GRANTED = { orders: "TABLE", paid: "DYNAMIC TABLE", live: "TABLE", history: "TABLE" };

export function isRead(sql: string): boolean {
  return /^(SHOW|DESCRIBE|SELECT) /.test(sql);
}

export class Rig {
  readonly stack: SimulatedStack;

  private constructor(readonly mock: Mock) {
    this.stack = new SimulatedStack({ env: mock.env, driver: inProcessDriver(mock) });
  }

  static async using<T>(model: Model, options: MockOptions, work: (rig: Rig) => Promise<T>): Promise<T> {
    const rig = new Rig(await startMock(options));
    try {
      await rig.deploy(model);
      return await work(rig);
    } finally {
      await rig.mock.close();
    }
  }

  /** The statements other than reads since the log was last cleared. */
  writes(): string[] {
    return this.mock.log.map(({ sql }) => sql).filter((sql) => !isRead(sql));
  }

  async byHand(model: Model, template: string): Promise<Record<string, unknown>[]> {
    const names = namesIn(model);
    return this.mock.execute(template.replace(/\{(\w+)\}/g, (_, key: string) => names[key] as string));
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

  async assertClean(model: Model): Promise<void> {
    assert.deepEqual((await this.stack.refresh()).changed, [], "a refresh finds drift");
    assert.deepEqual((await this.stack.preview(programOf(model))).changed, [], "the next plan is not empty");
  }

  private async deploy(model: Model): Promise<void> {
    await this.stack.up(programOf(model));
    await this.byHand(model, "INSERT INTO {orders} (id, region) VALUES (1, 'EU'), (2, 'US')");
    await this.byHand(model, "INSERT OVERWRITE INTO {history} VALUES (1, 'EU'), (2, 'US')");
    await this.byHand(model, "CREATE ROLE viewer");
    for (const [table, objectType] of Object.entries(GRANTED)) {
      await this.byHand(model, `GRANT SELECT ON ${objectType} {${table}} TO ROLE viewer`);
    }
  }
}
