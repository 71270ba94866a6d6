// The entry point that the stub in every resource's state loads: the lifecycle, as Pulumi's host calls it.
import type { dynamic } from "@pulumi/pulumi";
import { engineLog } from "./pulumi/engine-log";
import { Lifecycle, OperationError } from "./pulumi/lifecycle";
import type { Spec } from "./model/kind";
import { engineReporter } from "./pulumi/reporter";
import { Run } from "./pulumi/run";
import type { ConfigReader } from "./snowflake/credentials";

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
  const run = new Run(config, process.env);
  // The host's last argument is the engine's address.
  return new Lifecycle(run, engineReporter(engineLog(process.argv.at(-1) as string), run.switches.PLAN_FILE));
}

export function handler(): dynamic.ResourceProvider<Spec, Spec> {
  let config: dynamic.Config | undefined;
  let lifecycle: Lifecycle | undefined;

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
      const found = await call((it) => it.read(olds));
      return found ? { id, ...found } : { id: "" };
    },
    delete: (_id, olds) => call((it) => it.delete(olds)),
  };
}
