// Where the probe's connection comes from: a stack in a Pulumi project, and anywhere else the environment or a profile.
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { type Config, stackConfig } from "../open-run";
import { messageOf, say } from "../terminal";

const PROJECT_FILE = /^Pulumi\.(ya?ml|json)$/;
const STACK_FILE = /^Pulumi\..+\.(ya?ml|json)$/;

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // A parent folder that the user may not list.
    return [];
  }
}

/** Pulumi looks for its project upwards. */
function projectFiles(folder: string): string[] | undefined {
  const files = filesIn(folder);
  if (files.some((file) => PROJECT_FILE.test(file))) return files;
  return dirname(folder) === folder ? undefined : projectFiles(dirname(folder));
}

export async function probeConfig(stack: string | undefined): Promise<Config> {
  if (stack !== undefined) return stackConfig(stack);
  const files = projectFiles(process.cwd());
  if (!files) return {};
  return stackConfig(undefined).catch((error: unknown) => {
    // The environment may name another account than a stack does, so it is no stand-in for one.
    if (files.some((file) => STACK_FILE.test(file))) {
      throw new Error(
        `Cannot read the stack's connection: ${messageOf(error)}\n` +
          "Choose a stack with --stack or, to connect by the environment or a profile, run this outside the project.",
      );
    }
    say(
      "No stack of this project has settings, so the connection comes from the environment or a profile.\n",
    );
    return {};
  });
}
