import { Run } from "../provider/run";
import type { ConfigReader } from "../provider/snowflake/credentials";
import { pulumiJson } from "./pulumi";

export const NO_CONFIG: ConfigReader = () => undefined;

/** The config of a stack, by default the selected one, with its secrets in the clear. */
export async function stackConfig(stack: string | undefined): Promise<ConfigReader> {
  const config = await pulumiJson<Record<string, { value?: string }>>(
    ["config", "--json", "--show-secrets"],
    {
      stack,
    },
  );
  return (key) => config[key]?.value;
}

/** Logs in when the first statement needs it, and out when the work is done. */
export async function withRun<T>(
  config: ConfigReader,
  work: (run: Run) => Promise<T>,
  env: NodeJS.ProcessEnv = {},
): Promise<T> {
  const run = new Run(config, { ...process.env, ...env });
  try {
    return await work(run);
  } finally {
    await run.close();
  }
}

/** Connects as the named stack does or, without a name, by the environment alone. */
export async function withAccount<T>(stack: string | undefined, work: (run: Run) => Promise<T>): Promise<T> {
  return withRun(stack === undefined ? NO_CONFIG : await stackConfig(stack), work);
}
