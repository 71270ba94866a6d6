// How the program tells the provider what it declares: a file that only grows, named in each resource's inputs.
import { appendFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Declared } from "../model/program";

export interface ManifestPosition {
  path: string;
  bytes: number;
}

const BULKY_KEYS = ["query", "body", "condition", "columns", "comment"];

export class ManifestWriter {
  private readonly folder = mkdtempSync(join(process.env.SNOWPLAN_SCRATCH_FOLDER ?? tmpdir(), "snowplan-"));
  private readonly path = join(this.folder, "program.jsonl");
  private bytes = 0;

  append(entries: readonly (Declared & { secrets: readonly string[] })[]): ManifestPosition {
    const lines = entries.map(({ id, kind, name, spec, sources, secrets }) => {
      const kept = Object.entries(spec).filter(
        ([key]) => !BULKY_KEYS.includes(key) && !secrets.includes(key),
      );
      const hasSecrets = secrets.length > 0 || undefined;
      return `${JSON.stringify({ id, kind, name, spec: Object.fromEntries(kept), sources, hasSecrets })}\n`;
    });
    const text = lines.join("");
    appendFileSync(this.path, text);
    this.bytes += Buffer.byteLength(text);
    return { path: this.path, bytes: this.bytes };
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export function readManifest({ path, bytes }: ManifestPosition, alreadyRead: number): Declared[] {
  const lines = readFileSync(path).toString("utf8", alreadyRead, bytes).split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line) as Declared);
}
