import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { guessesPage } from "./guesses";
import { codesPage, resourcesPage, settingsPage } from "./reference";
import { resourcesSource } from "./resources";

export const ROOT = join(__dirname, "..", "..");

/** Every generated file, by its path from the root. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const style = await resolveConfig(join(ROOT, "sdk", "resources.ts"));
  return {
    "sdk/resources.ts": await format(resourcesSource(), { ...style, parser: "typescript" }),
    "docs/resources.md": resourcesPage(),
    "docs/codes.md": codesPage(),
    "docs/guesses.md": guessesPage(),
    "docs/settings.md": settingsPage(),
  };
}
