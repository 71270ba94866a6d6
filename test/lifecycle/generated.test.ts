import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { generatedFiles, ROOT } from "../../tools/generate/files";

it("the SDK's classes and the reference match the schemas", async () => {
  for (const [path, text] of Object.entries(await generatedFiles())) {
    expect(readFileSync(join(ROOT, path), "utf8"), `${path} is stale: run npm run generate`).toBe(text);
  }
});
