import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Catalog, type CatalogData } from "./catalog";

const FORMAT = 1;
/** Up to this many objects, saving is cheap enough to do before each reply. */
const SMALL_CATALOG = 500;
const SAVE_DELAY_MS = 250;

const checksum = (json: string): string => createHash("sha256").update(json).digest("hex");

export class CatalogFile {
  private saved?: { catalog: Catalog; revision: number };
  private timer?: NodeJS.Timeout;

  constructor(private readonly path: string) {}

  load(): Catalog | undefined {
    if (!existsSync(this.path)) return undefined;
    try {
      const text = new TextDecoder().decode(readFileSync(this.path));
      const file = JSON.parse(text) as { format?: number; checksum?: string; catalog: CatalogData };
      if (file.format !== FORMAT) throw new Error(`it is not a catalog of format ${FORMAT}`);
      if (file.checksum !== checksum(JSON.stringify(file.catalog))) throw new Error("its checksum is wrong");
      return new Catalog(file.catalog);
    } catch (cause) {
      throw new Error(
        `The catalog file ${this.path} is damaged or unreadable: ${(cause as Error).message}. ` +
          "It was left as it is. Restore it, or remove it to start with an empty account.",
        { cause },
      );
    }
  }

  saveSoon(catalog: Catalog): void {
    if (catalog.size <= SMALL_CATALOG) this.save(catalog);
    else this.timer ??= setTimeout(() => this.save(catalog), SAVE_DELAY_MS);
  }

  save(catalog: Catalog): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.saved?.catalog === catalog && this.saved.revision === catalog.revision) return;
    const json = JSON.stringify(catalog);
    const temporary = `${this.path}.${process.pid}.tmp`;
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync(temporary, `{"format":${FORMAT},"checksum":"${checksum(json)}","catalog":${json}}\n`);
    renameSync(temporary, this.path);
    this.saved = { catalog, revision: catalog.revision };
  }
}
