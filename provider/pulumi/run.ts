// What all resources of one Pulumi run share: the connection, the listings and what earlier plans revealed.
import { kindNamed } from "../kinds";
import { WAREHOUSES } from "../model/listings";
import { isYes } from "../model/values";
import { type ManifestPosition, readManifest } from "./manifest";
import { objectId } from "../model/ids";
import { fullName, type Kind, mapNames, type Spec } from "../model/kind";
import { Refusal } from "../model/problems";
import { type Declared, Program } from "../model/program";
import { Renames } from "../model/renames";
import type { Plan, Step } from "../model/steps";
import type { Row, World } from "../model/world";
import { Review } from "./review";
import { readSettings, readSwitches, type Settings, type Switches } from "../model/settings";
import { Connection } from "../snowflake/connection";
import {
  type ConfigReader,
  type ConnectionSettings,
  connectionWarehouse,
  resolveConnection,
} from "../snowflake/credentials";
import { Executor, type Outcome } from "../snowflake/executor";
import { SharedListings } from "../snowflake/listings";
import type { Need } from "../snowflake/read-ahead";
import { canonicalName, joinName, parentName, splitName } from "../sql/identifiers";
import type { State } from "./state";
import { Turns } from "./turns";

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
  readonly review: Review;
  readonly program = new Program();
  readonly renames = new Renames();
  readonly turns = new Turns();
  readonly listings = new SharedListings((sql, session) => this.query(sql, session));
  private readonly foreseen: World["foreseen"] = new Map();
  private readonly executor: Executor;
  private manifestBytes = 0;
  private credentials?: ConnectionSettings;
  private connection?: Connection;
  private insteadOfDefault?: string;

  constructor(
    private readonly config: ConfigReader,
    private readonly env: NodeJS.ProcessEnv,
    private readonly now = (): Date => new Date(),
  ) {
    this.settings = readSettings(config);
    this.switches = readSwitches(env);
    this.review = new Review(this.switches);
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
    return (this.credentials ??= resolveConnection(this.config, this.env));
  }

  world(applying: boolean): World {
    return {
      account: this.listings,
      program: this.program,
      renames: this.renames,
      applying,
      foreseen: this.foreseen,
      connectionWarehouse: () => declaredWarehouse(this.config, this.env),
      now: this.now,
      adoptAll: this.switches.ADOPT,
      allowAllDataLoss: this.switches.ALLOW_DATA_LOSS,
    };
  }

  /** Returns what is new. */
  learnProgram(position: ManifestPosition): Declared[] {
    if (position.bytes <= this.manifestBytes) return [];
    const entries = readManifest(position, this.manifestBytes);
    for (const entry of entries) this.program.add(entry);
    this.manifestBytes = position.bytes;
    this.readAhead(entries, this.switches.READ_LIVE);
    return entries;
  }

  /** `readsAll`: every one of them will be read, so their listings are fetched at once. */
  readAhead(objects: readonly Pick<Declared, "kind" | "name">[], readsAll: boolean): void {
    const needs = objects.flatMap(({ kind, name }) => {
      const { listings, linkedBy } = kindNamed(kind);
      return listings.map((listing): Need => [listing, linkedBy ? "" : parentName(name)]);
    });
    this.listings.readAhead.expect(needs, readsAll);
  }

  /** Call with every saved state, before using it. */
  learnState({ kind, spec, account, formerName }: State): void {
    if (account !== this.account && account !== accountKey(this.settings.formerAccount ?? "")) {
      const message =
        `This stack was deployed to the account ${account}, and the credentials are for ${this.account}. ` +
        `Use the right ones or, if it is the same account, set snowplan:formerAccount to ${account}.`;
      throw new Refusal({ code: "wrong-account", message });
    }
    // Another resource may have taken the old name since.
    if (formerName && !this.program.get(objectId(kind.namespace, formerName))) {
      this.renames.record("earlier", kind.namespace, formerName, fullName(kind, spec));
    }
  }

  foresee({ steps }: Plan): void {
    for (const { about, foresees } of steps) {
      if (about && foresees) this.foreseen.set(about, { ...this.foreseen.get(about), ...foresees });
    }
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
      "SHOW PARAMETERS LIKE 'QUOTED_IDENTIFIERS_IGNORE_CASE'",
      objectId("account", ""),
    );
    return isYes(parameter?.value) ? folded : spec;
  }

  async execute(kind: Kind, name: string, steps: readonly Step[]): Promise<Outcome> {
    if (steps.length > 0) await this.avoidInteractiveDefault();
    return this.executor.run(steps, objectId(kind.namespace, name));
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
    this.insteadOfDefault = declaredWarehouse(this.config, this.env);
    if (this.insteadOfDefault && splitName(this.insteadOfDefault)[0] !== current.name) return;
    const message = `The user's default warehouse, ${String(current.name)}, is interactive. Set snowflake:warehouse to a standard one.`;
    throw new Refusal({ code: "interactive-compute", message });
  }
}
