import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { generatedFiles, ROOT } from "./files";

void generatedFiles().then((files) => {
  for (const [path, text] of Object.entries(files)) writeFileSync(join(ROOT, path), text);
});
