// What all resources of one run share: the settings, the connection, the listings and the executor.
import { KINDS } from "../kinds";
import { ACCOUNT, type ObjectId } from "../model/ids";
import { type Kind, mapNames, type Spec } from "../model/kind";
import { WAREHOUSES } from "../model/listings";
import { Refusal } from "../model/problems";
import { Program } from "../model/program";
import { readSettings, readSwitches, type Settings, type Switches } from "../model/settings";
import type { Step } from "../model/steps";
import { isYes } from "../model/values";
import type { Row, World } from "../model/world";
import type { PlanContext } from "../plan/planner";
import { Connection } from "../snowflake/connection";
import {
  type ConfigReader,
  type ConnectionSettings,
  connectionWarehouse,
  resolveConnection,
} from "../snowflake/credentials";
import type { Driver } from "../snowflake/driver";
import { Executor, type Guard, type Outcome } from "../snowflake/executor";
import { SharedListings } from "../snowflake/listings";
import type { Need } from "../snowflake/read-ahead";
import { canonicalName, joinName, parentName, splitName } from "../sql/identifiers";
import type { State } from "./state";

export function declaredWarehouse(config: ConfigReader, env: NodeJS.ProcessEnv): string | undefined {
  const warehouse = connectionWarehouse(config, env);
  return warehouse && canonicalName(warehouse);
}

function accountKey(identifier: string): string {
  return identifier.trim().toUpperCase().replace(/[._]/g, "-");
}

export class Run {
  readonly settings: Settings;
  readonly switches: Switches;
  readonly listings = new SharedListings((sql, session) => this.query(sql, session));
  private readonly executor: Executor;
  private credentials?: ConnectionSettings;
  private warehouse?: { name: string | undefined };
  private connection?: Connection;
  private insteadOfDefault?: string;

  constructor(
    private readonly config: ConfigReader,
    private readonly env: NodeJS.ProcessEnv,
    private readonly now = (): Date => new Date(),
    private readonly driver?: Driver,
  ) {
    this.settings = readSettings(config);
    this.switches = readSwitches(env);
    this.executor = new Executor(
      (sql, session) => this.query(sql, session),
      this.listings,
      this.settings.deadlineSeconds,
    );
  }

  get account(): string {
    return accountKey(this.connectionSettings.account);
  }

  private get connectionSettings(): ConnectionSettings {
    return (this.credentials ??= { ...resolveConnection(this.config, this.env), driver: this.driver });
  }

  /** Looked up once, since that may read the user's profiles from disk. */
  private get declaredWarehouse(): string | undefined {
    return (this.warehouse ??= { name: declaredWarehouse(this.config, this.env) }).name;
  }

  /** The account as it is now, for work that involves no plan. */
  world(program = new Program()): World {
    return {
      account: this.listings,
      program,
      declarationOf: () => undefined,
      isRemoved: () => false,
      renamed: (_namespace, name) => name,
      connectionWarehouse: () => this.declaredWarehouse,
      now: this.now,
    };
  }

  planContext(context: Pick<PlanContext, "members" | "program"> & Partial<PlanContext>): PlanContext {
    const { renamed, connectionWarehouse: warehouse, now } = this.world();
    const { READ_LIVE, ADOPT, ALLOW_DATA_LOSS } = this.switches;
    return {
      snapshot: this.listings,
      kinds: KINDS,
      renamed,
      connectionWarehouse: warehouse,
      now,
      readsAll: READ_LIVE,
      adoptsAll: ADOPT,
      allowsDataLoss: () => ALLOW_DATA_LOSS,
      ...context,
    };
  }

  /** `readsAll`: every one of them will be read, so their listings are fetched at once. */
  readAhead(objects: readonly { kind: Kind; name: string }[], readsAll: boolean): void {
    const needs = objects.flatMap(({ kind: { listings, linkedBy }, name }) => {
      const scope = linkedBy ? "" : parentName(name);
      return listings.map((listing): Need => [listing, scope]);
    });
    this.listings.readAhead.expect(needs, readsAll);
  }

  /** Call with every saved state, before using it. */
  refuseOtherAccount({ account }: State): void {
    if (account === this.account || account === accountKey(this.settings.formerAccount ?? "")) return;
    const message =
      `This stack was deployed to the account ${account}, and the credentials are for ${this.account}. ` +
      `Use the right ones or, if it is the same account, set snowplan:formerAccount to ${account}.`;
    throw new Refusal({ code: "wrong-account", message });
  }

  /** Snowflake's own clock, since that is what dates its objects. It needs no warehouse. */
  async whoAndWhen(): Promise<{ role: string; time: number }> {
    const [row = {}] = await this.query("SELECT CURRENT_ROLE() AS ROLE_NAME, CURRENT_TIMESTAMP() AS NOW");
    return { role: String(row.ROLE_NAME), time: Date.parse(String(row.NOW)) };
  }

  /** On an account that ignores the case of quoted names, `"Orders"` is stored as ORDERS. */
  async asStored(kind: Kind, spec: Spec): Promise<Spec> {
    let hasLowerCase = false;
    const folded = mapNames(kind, spec, (_, name) => {
      if (name === name.toUpperCase()) return name;
      hasLowerCase = true;
      return joinName(splitName(name).map((part) => part.toUpperCase()));
    });
    if (!hasLowerCase) return spec;
    const [parameter] = await this.listings.ask(
      ACCOUNT,
      () => "SHOW PARAMETERS LIKE 'QUOTED_IDENTIFIERS_IGNORE_CASE'",
    );
    return isYes(parameter?.value) ? folded : spec;
  }

  async execute(own: ObjectId, steps: readonly Step[], guard?: Guard): Promise<Outcome> {
    if (steps.length > 0) await this.avoidInteractiveDefault();
    return this.executor.run(steps, own, guard);
  }

  async close(): Promise<void> {
    await this.connection?.close();
  }

  query(sql: string, session?: Step["session"]): Promise<Row[]> {
    this.connection ??= new Connection(this.connectionSettings, this.settings);
    return this.connection.execute(sql, { warehouse: this.insteadOfDefault, ...session });
  }

  /** A login that names no warehouse gets the user's default, and an interactive one cancels DDL after 5 seconds. */
  private async avoidInteractiveDefault(): Promise<void> {
    const warehouses = await this.listings.list(WAREHOUSES, "", { ignoreWrites: true, mayBeCutOff: true });
    const current = warehouses.find((row) => isYes(row.is_current));
    if (current?.type !== "INTERACTIVE") return;
    this.insteadOfDefault = this.declaredWarehouse;
    if (this.insteadOfDefault && splitName(this.insteadOfDefault)[0] !== current.name) return;
    const message = `The user's default warehouse, ${String(current.name)}, is interactive. Set snowflake:warehouse to a standard one.`;
    throw new Refusal({ code: "interactive-compute", message });
  }
}
