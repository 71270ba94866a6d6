// Where digests cover secrets, their key is saved only as the stack's own secrets provider encrypts it.
import { readFile } from "node:fs/promises";
import { pulumiJson, type PulumiOptions, pulumiText } from "../pulumi";
import { withScratchFile } from "../scratch";

const SETTING = "snowplan:planKey";

/** A scratch config file names no secrets provider, so Pulumi is told to take the one in the state. */
function optionsFor(stack: string): PulumiOptions {
  return { stack, env: { PULUMI_FALLBACK_TO_STATE_SECRETS_MANAGER: "true" } };
}

export function encryptKey(key: string, stack: string): Promise<string> {
  return withScratchFile("{}", async (file) => {
    const args = ["config", "set", "--secret", SETTING, `--config-file=${file}`];
    await pulumiText(args, { ...optionsFor(stack), input: key });
    const saved = JSON.parse(await readFile(file, "utf8")) as { config: { [SETTING]: { secure: string } } };
    return saved.config[SETTING].secure;
  });
}

export function decryptKey(secure: string, stack: string): Promise<string> {
  return withScratchFile(JSON.stringify({ config: { [SETTING]: { secure } } }), async (file) => {
    const args = ["config", "get", SETTING, "--json", `--config-file=${file}`];
    return (await pulumiJson<{ value: string }>(args, optionsFor(stack))).value;
  });
}
