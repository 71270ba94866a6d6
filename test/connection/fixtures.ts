import { generateKeyPairSync } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { resolveConnection } from "../../provider/snowflake/credentials";

export type Variables = Record<string, string | undefined>;

export const PASSPHRASE = "open sesame";
export const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });

export function pem({ type = "pkcs8" as "pkcs8" | "pkcs1", encrypted = false } = {}) {
  const encryption = encrypted ? { cipher: "aes-256-cbc", passphrase: PASSPHRASE } : {};
  return keys.privateKey.export({ type, format: "pem", ...encryption }).toString();
}

/** A home folder with these files, so that no test reads the developer's profiles. */
export function homeWith(files: Record<string, string> = {}) {
  const home = mkdtempSync(join(tmpdir(), "snowplan-home-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
  return home;
}

export function reader(config: Variables) {
  return (key: string) => (key.startsWith("snowflake:") ? config[key.slice("snowflake:".length)] : undefined);
}

export function resolve({
  config = {} as Variables,
  env = {} as Variables,
  files = {} as Record<string, string>,
}) {
  return resolveConnection(reader(config), { HOME: homeWith(files), ...env });
}
