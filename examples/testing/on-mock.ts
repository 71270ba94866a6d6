import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { LocalWorkspace, type Stack } from "@pulumi/pulumi/automation";
import { type Mock, startMock } from "pulumi-snowplan/mock";

export interface StackOnMock {
  mock: Mock;
  stack: Stack;
  /** Deploys the program, and returns the statements other than reads that reached the mock. */
  up(program: () => void): Promise<string[]>;
  close(): Promise<void>;
}

/** A throwaway stack with a state folder and a mock of its own. It needs `pulumi` on the PATH. */
export async function stackOnMock(): Promise<StackOnMock> {
  // Inside the project, because the engine loads the provider from its working folder.
  await mkdir(".pulumi", { recursive: true });
  const [mock, folder] = await Promise.all([startMock(), mkdtemp(resolve(".pulumi/test-"))]);
  // Blanked, so that the developer's own account is out of a test's reach.
  const personal = Object.keys(process.env).filter((name) => /^SNOW(FLAKE|PLAN)_/.test(name));
  const envVars = {
    ...Object.fromEntries(personal.map((name) => [name, ""])),
    ...mock.env,
    SNOWFLAKE_HOME: folder,
    SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true",
    PULUMI_BACKEND_URL: pathToFileURL(folder).href,
    PULUMI_CONFIG_PASSPHRASE: "test",
    PULUMI_SKIP_UPDATE_CHECK: "true",
  };
  const stack = await LocalWorkspace.createStack(
    { projectName: "test", stackName: "test", program: async () => undefined },
    { workDir: folder, pulumiHome: folder, envVars },
  );
  return {
    mock,
    stack,
    async up(program) {
      mock.clearLog();
      await stack.up({ program: async () => program(), refresh: true });
      return mock.log.map(({ sql }) => sql).filter((sql) => !/^(SHOW|DESCRIBE|SELECT) /.test(sql));
    },
    async close() {
      await Promise.all([mock.close(), rm(folder, { recursive: true, force: true })]);
    },
  };
}
