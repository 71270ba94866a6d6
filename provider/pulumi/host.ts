// The lifecycle, as the process that Pulumi starts for dynamic providers calls it.
import type { dynamic } from "@pulumi/pulumi";
import type { Spec } from "../model/kind";
import { readSwitches } from "../model/settings";
import type { ConfigReader } from "../snowflake/credentials";
import { dial, isAddress } from "./channel";
import { engineLog } from "./internals";
import { JOURNAL_OUTPUT, readJournal, writeJournal } from "./journal";
import { Lifecycle, OperationError } from "./lifecycle";
import { plannerOf } from "./protocol";
import { engineReporter } from "./reporter";
import { Run } from "./run";
import { JOURNAL } from "./state";

/** The host prints `${error}: ${error.stack}` for some calls, beside the message that the engine shows. */
function forHost(error: unknown): Error {
  const plain = new Error(error instanceof Error ? error.message : String(error));
  Object.assign(plain, {
    toString: () => "pulumi-snowplan",
    stack: "stopped; see the error for the resource",
  });
  if (!(error instanceof OperationError) || !error.state) return plain;
  return Object.assign(plain, {
    id: error.state.fullyQualifiedName,
    properties: error.state,
    reasons: [plain.message],
  });
}

function start(config: ConfigReader): Lifecycle {
  // The host's last argument is the engine's address.
  return new Lifecycle(
    new Run(config, process.env),
    engineReporter(engineLog(process.argv.at(-1) as string)),
  );
}

/** Serves the gate from now on. Resolves when it first wants the journal saved. */
async function serveGate({ deployment }: Lifecycle, address: string): Promise<void> {
  let journalIsDue!: () => void;
  const due = new Promise<void>((resolve) => (journalIsDue = resolve));
  const { closed } = await dial(address, { ...plannerOf(deployment), releaseJournal: journalIsDue });
  await Promise.race([due, closed.then(() => Promise.reject(new Error("The program has failed.")))]);
}

/** Under `snowplan plan` and `snowplan destroy`, that command has the plan, and this process only passes the calls on. */
function relay(address: string): dynamic.ResourceProvider<Spec, Spec> {
  const peer = dial<Pick<Lifecycle, "check" | "diff" | "delete">>(address);
  const call = <T>(operation: (lifecycle: Awaited<typeof peer>["remote"]) => Promise<T>): Promise<T> =>
    peer.then(({ remote }) => operation(remote)).catch((error: unknown) => Promise.reject(forHost(error)));
  const refuse = (): Promise<never> =>
    Promise.reject(forHost("SNOWPLAN_PLANNER is set, so nothing can be made or changed."));
  return {
    check: (olds, news) => call((it) => it.check(olds, news)),
    diff: async (_id, olds, news) => ({ changes: await call((it) => it.diff(olds, news)) }),
    delete: (_id, olds) => call((it) => it.delete(olds)),
    create: refuse,
    update: refuse,
  };
}

export function handler(): dynamic.ResourceProvider<Spec, Spec> {
  const { PLANNER } = readSwitches(process.env);
  if (PLANNER) return relay(PLANNER);
  let config: dynamic.Config | undefined;
  let lifecycle: Lifecycle | undefined;
  let served: Promise<void> | undefined;

  const readConfig = (key: string): string | undefined => {
    const value: unknown = config?.get(key);
    return value === undefined || typeof value === "string" ? value : JSON.stringify(value);
  };

  async function call<T>(operation: (lifecycle: Lifecycle) => Promise<T>, props?: Spec): Promise<T> {
    try {
      lifecycle ??= start(readConfig);
      return await operation(lifecycle);
    } catch (error) {
      // The host adds the stub to the state after a success only.
      if (error instanceof OperationError && error.state) error.state.__provider = props?.__provider;
      throw forHost(error);
    }
  }

  return {
    async configure(request) {
      config = request.config;
    },
    check: (olds, news) =>
      call((it) => it.check(olds, news)).catch((error: Error) => ({
        failures: [{ property: "", reason: error.message }],
      })),
    diff: async (_id, olds, news) => ({ changes: await call((it) => it.diff(olds, news)) }),
    create: (news) => call((it) => it.create(news), news),
    update: async (_id, olds, news) => ({ outs: await call((it) => it.update(olds, news), news) }),
    async read(id, olds = {}) {
      if (!olds.snowplan && JOURNAL_OUTPUT in olds) {
        await call(async (it) => it.refresh.noteJournal(readJournal(olds)));
        return { id, props: olds };
      }
      // The gate reads the journal to have it saved: the engine does so at once, whatever the run's targets.
      if (isAddress(id) && !olds.snowplan) {
        await (served ??= call((it) => serveGate(it, id)));
        const journal = await call(async (it) => writeJournal(it.deployment.roster.nextJournal()));
        return { id: JOURNAL, props: journal };
      }
      const found = await call((it) => it.refresh.read(olds));
      return found ? { id, ...found } : { id: "" };
    },
    delete: (_id, olds) => call((it) => it.delete(olds)),
  };
}
