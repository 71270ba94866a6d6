// Pulumi's engine, as the gate needs it.
import { printable } from "../provider/plan/describe";
import * as pulumi from "@pulumi/pulumi";
import type { Settings } from "../provider/model/settings";
import { dial, listen, type Peer } from "../provider/pulumi/channel";
import type { Engine } from "../provider/pulumi/gate";
import { childrenOf, qualifiedTypeOf, readOutput, savedOutputs, valueOf } from "../provider/pulumi/internals";
import { JOURNAL_OUTPUT } from "../provider/pulumi/journal";
import type { Planner } from "../provider/pulumi/protocol";
import type { ObstacleContext } from "../provider/pulumi/request";
import { JOURNAL, PROVIDER_STUB, TYPE_PREFIX } from "../provider/pulumi/state";
import { applicants } from "./applicant";
import { partsOf } from "./placement";

type Provider = Planner & { releaseJournal(): Promise<void> };

/** Registered by the gate itself, and not by the program. */
class Bookkeeping extends pulumi.CustomResource {
  constructor(type: string, name: string, inputs: pulumi.Inputs, options: pulumi.CustomResourceOptions) {
    super(type, name, { ...inputs, __provider: PROVIDER_STUB }, options);
  }
}

function descendantsOf(resource: pulumi.Resource | undefined): pulumi.Resource[] {
  return resource ? childrenOf(resource).flatMap((child) => [child, ...descendantsOf(child)]) : [];
}

export class PulumiEngine implements Engine {
  /** Where `snowplan plan` waits, if it runs this program. */
  private readonly commandAddress = process.env.SNOWPLAN_PLANNER || undefined;
  readonly registersLeast = this.commandAddress !== undefined;
  /** That of the program's resources, if not the default one. */
  provider?: pulumi.ProviderResource;
  private connected?: Promise<Peer<Provider>>;
  private address = "";
  private firstJournal?: Promise<unknown>;
  private journals = 0;
  private probes = 0;

  constructor(
    readonly settings: Settings,
    readonly connectionWarehouse: () => string | undefined,
  ) {}

  async connect(hasResources: boolean): Promise<Planner | undefined> {
    if (this.commandAddress) return (await (this.connected = dial<Provider>(this.commandAddress))).remote;
    const saved = savedOutputs(TYPE_PREFIX);
    if (!hasResources && Object.keys(await saved).length === 0) return undefined;
    const [peer, outputs] = await Promise.all([(this.connected = this.startProvider()), saved]);
    await peer.remote.open({ saved: outputs, isPreview: pulumi.runtime.isDryRun() });
    return peer.remote;
  }

  async saveJournal(moment: "start" | "more" | "end"): Promise<void> {
    if (this.commandAddress) return;
    if (moment === "start")
      await Promise.all([this.connected?.then((peer) => peer.remote.releaseJournal()), this.firstJournal]);
    else await this.readJournal(moment === "end" ? moment : `more-${++this.journals}`);
  }

  standIn(urn: string, protect: boolean): Promise<void> | undefined {
    const { parentType, type, name } = partsOf(urn);
    // A URN holds only the types of the parents, so any resource of the same lineage will do.
    const parent = descendantsOf(pulumi.runtime.getStackResource()).find(
      (it) => !applicants.has(it) && qualifiedTypeOf(it) === parentType,
    );
    if (parentType && !parent) return undefined;
    return this.registerToFail(type, name, { urn }, { parent, protect });
  }

  probe(): Promise<void> {
    return this.registerToFail(
      `${TYPE_PREFIX}Plan`,
      this.probes++ === 0 ? "refused" : `refused-${this.probes}`,
      {},
    );
  }

  /** Code in an `apply` does not run for a value that a preview does not know. */
  async mayHaveSkippedCode(): Promise<boolean> {
    if (!pulumi.runtime.isDryRun()) return false;
    const resources = descendantsOf(pulumi.runtime.getStackResource());
    const outputs = resources.flatMap((it) => {
      const applicant = applicants.get(it);
      if (applicant) return applicant.isAwaited() ? [(it as pulumi.CustomResource).id] : [];
      return it instanceof Bookkeeping ? [] : Object.values(it).filter(pulumi.Output.isInstance);
    });
    return (await Promise.all(outputs.map(readOutput))).some(({ isKnown }) => !isKnown);
  }

  warn(text: string): void {
    void pulumi.log.warn(printable(text));
  }

  /** Also ends the read of a journal that waits for a plan, which would keep the engine from stopping. */
  close(): void {
    void this.connected?.then(
      (peer) => peer.close(),
      () => undefined,
    );
  }

  /**
   * Only the provider's process has the credentials, and only a resource makes the engine start it. The journal is
   * that resource: the id of its read tells the provider where to connect, and returns once the first plan is made.
   */
  private async startProvider(): Promise<Peer<Provider>> {
    let onPeer!: (peer: Peer<Provider>) => void;
    const connected = new Promise<Peer<Provider>>((resolve) => (onPeer = resolve));
    const listener = await listen({}, onPeer);
    this.address = listener.address;
    const journal = (this.firstJournal = this.readJournal("start"));
    const neverConnected = journal.then(() => Promise.reject(new Error("The provider did not start.")));
    return Promise.race([connected, neverConnected]).finally(listener.close);
  }

  private readJournal(moment: string): Promise<unknown> {
    const name = `snowplan-${moment}`;
    const options = { id: this.address, additionalSecretOutputs: [JOURNAL_OUTPUT], provider: this.provider };
    return valueOf(new Bookkeeping(TYPE_PREFIX + JOURNAL, name, {}, options).urn);
  }

  private async registerToFail(
    type: string,
    name: string,
    __obstacle: ObstacleContext,
    options: pulumi.CustomResourceOptions = {},
  ): Promise<void> {
    await valueOf(new Bookkeeping(type, name, { __obstacle }, { ...options, provider: this.provider }).urn);
  }
}

/** Under `pulumi.runtime.setMocks` there is no account, so each resource goes through once it has passed the checks. */
export function mockEngine(settings: Settings, connectionWarehouse: () => string | undefined): Engine {
  const ready = new Set<string>();
  const nothing = async (): Promise<void> => undefined;
  const planner: Planner = {
    open: nothing,
    async plan({ applications, held }) {
      for (const { urn, isReady } of applications) if (isReady) ready.add(urn);
      const turns = held
        .filter((urn) => ready.has(urn))
        .map((urn) => ({ urn, needs: [], follows: [], isQuiet: true }));
      return { turns, hasRemovals: false, hasNewJournal: false };
    },
    findObstacles: async () => ({ refused: [], deletes: [], needsProbe: false }),
    finish: nothing,
  };
  return {
    settings,
    connectionWarehouse,
    registersLeast: false,
    connect: async () => planner,
    saveJournal: nothing,
    standIn: nothing,
    probe: nothing,
    mayHaveSkippedCode: async () => false,
    warn: (text) => void pulumi.log.warn(printable(text)),
  };
}
