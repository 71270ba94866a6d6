// What an editor, and the type check of every `pulumi up`, makes of the installed package.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

const SOURCE = `import * as sf from "pulumi-snowplan";
new sf.Warehouse("batch", { autoSuspend: 60 });
// @ts-expect-error The types are real ones, not \`any\`.
new sf.Warehouse("night", { autoResume: "never" });
`;
const MOCK_SOURCE = `import { startMock } from "pulumi-snowplan/mock";
void startMock({ latencyMs: 0 }).then((mock) => mock.url.length);
`;

export const RESOLUTIONS = {
  node: { file: "check.ts", module: "commonjs", moduleResolution: "node" },
  "nodenext from CommonJS": { file: "check.cts", module: "nodenext", moduleResolution: "nodenext" },
  "nodenext from ESM": { file: "check.mts", module: "nodenext", moduleResolution: "nodenext" },
};

export interface EditorView {
  errors: string[];
  /** Shown when hovering over `autoSuspend`. */
  doc: string;
  /** Every file that is loaded for the check. */
  files: string[];
}

export function viewInEditor(dir: string, resolution: keyof typeof RESOLUTIONS): EditorView {
  const { file, ...modules } = RESOLUTIONS[resolution];
  const path = join(dir, file);
  writeFileSync(path, SOURCE + MOCK_SOURCE);
  const { options } = ts.convertCompilerOptionsFromJson({ ...modules, strict: true, target: "es2020" }, dir);
  const service = ts.createLanguageService({
    ...ts.sys,
    useCaseSensitiveFileNames: () => true,
    getCurrentDirectory: () => dir,
    getCompilationSettings: () => options,
    getScriptFileNames: () => [path],
    getScriptVersion: () => "1",
    getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(ts.sys.readFile(name) ?? ""),
    getDefaultLibFileName: ts.getDefaultLibFilePath,
  });
  const files =
    service
      .getProgram()
      ?.getSourceFiles()
      .map(({ fileName }) => fileName) ?? [];
  const checked = files.filter((name) => name === path || name.includes("/pulumi-snowplan/dist/"));
  return {
    errors: checked
      .flatMap((name) => service.getSemanticDiagnostics(name))
      .map((error) => `${error.file?.fileName}: ${ts.flattenDiagnosticMessageText(error.messageText, " ")}`),
    doc: ts.displayPartsToString(
      service.getQuickInfoAtPosition(path, SOURCE.indexOf("autoSuspend"))?.documentation,
    ),
    files,
  };
}
