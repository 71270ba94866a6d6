import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folders = new Set<string>();

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  folders.delete(folder);
}

// An interrupted command exits in the middle of its work.
process.once("exit", () => folders.forEach(remove));

/** A file that only this user can read, for as long as the work takes. */
export async function withScratchFile<T>(text: string, work: (path: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "snowplan-"));
  folders.add(folder);
  try {
    // Pulumi tells the format of a config file by its ending.
    const path = join(folder, "scratch.json");
    writeFileSync(path, text);
    return await work(path);
  } finally {
    remove(folder);
  }
}
