import { Run } from "../provider/pulumi/run";
import { pulumiJson } from "./pulumi";

export type Config = Record<string, string | undefined>;

/** The config of a stack, by default the selected one, with its secrets in the clear. */
export async function stackConfig(stack: string | undefined): Promise<Config> {
  const config = await pulumiJson<Record<string, { value?: string }>>(
    ["config", "--json", "--show-secrets"],
    {
      stack,
    },
  );
  return Object.fromEntries(Object.entries(config).map(([key, { value }]) => [key, value]));
}

/** Logs in when the first statement needs it, and out when the work is done. */
export async function withRun<T>(
  config: Config,
  work: (run: Run) => Promise<T>,
  env: NodeJS.ProcessEnv = {},
): Promise<T> {
  const run = new Run((key) => config[key], { ...process.env, ...env });
  try {
    return await work(run);
  } finally {
    await run.close();
  }
}

/** Connects as the named stack does or, without a name, by the environment alone. */
export async function withAccount<T>(stack: string | undefined, work: (run: Run) => Promise<T>): Promise<T> {
  return withRun(stack === undefined ? {} : await stackConfig(stack), work);
}
