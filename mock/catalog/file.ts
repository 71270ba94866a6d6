import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { granteeKey } from "../access/roles";
import { parseSignature } from "../sql/data-types";
import { Parser } from "../sql/parser";
import { Catalog, type CatalogData } from "./catalog";
import { ROUTINE_KINDS } from "./kinds";
import type { Grant } from "./types";

const FORMAT = 2;
/** Up to this many objects, saving is cheap enough to do before each reply. */
const SMALL_CATALOG = 500;
const SAVE_DELAY_MS = 250;

const checksum = (json: string): string => createHash("sha256").update(json).digest("hex");

/** Format 1 names a user that holds a role, and keeps a routine or a stream by its name alone. */
function fromFormat1(data: CatalogData): CatalogData {
  const users = data.entities.filter(({ kind }) => kind === "USER");
  for (const entity of data.entities) {
    entity.grants = entity.grants.flatMap(({ toUser, ...grant }: Grant & { toUser?: boolean }) =>
      toUser
        ? users
            .filter(({ name }) => name === grant.grantee)
            .map((user) => ({ ...grant, grantee: granteeKey(user) }))
        : grant,
    );
    if (ROUTINE_KINDS.includes(entity.kind))
      entity.name += parseSignature(new Parser(`(${entity.props.SIGNATURE})`), true);
    if (entity.kind === "STREAM") Object.assign(entity, { source: -1, sourceKind: "TABLE", bases: [] });
  }
  return data;
}

export class CatalogFile {
  private saved?: { catalog: Catalog; revision: number };
  private timer?: NodeJS.Timeout;

  constructor(private readonly path: string) {}

  load(): Catalog | undefined {
    if (!existsSync(this.path)) return undefined;
    try {
      const text = new TextDecoder().decode(readFileSync(this.path));
      const file = JSON.parse(text) as { format?: number; checksum?: string; catalog: CatalogData };
      if (file.format !== FORMAT && file.format !== 1)
        throw new Error(`it is not a catalog of format 1 or ${FORMAT}`);
      if (file.checksum !== checksum(JSON.stringify(file.catalog))) throw new Error("its checksum is wrong");
      return new Catalog(file.format === 1 ? fromFormat1(file.catalog) : file.catalog);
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
