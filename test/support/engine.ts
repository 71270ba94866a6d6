import { describe, expect, inject, it } from "vitest";
import * as projects from "../../tools/engine/project";

export { succeeded, type Project, type Result, type Running, type State } from "../../tools/engine/project";

const engine = inject("engine");

/** A suite that needs Pulumi. Without it the suite is skipped, except under CI, where it fails. */
export function describeWithEngine(name: string, suite: () => void) {
  const title = engine.folder ? name : `${name} (no Pulumi engine)`;
  describe.skipIf(!engine.folder && !process.env.CI)(title, () => (engine.folder ? suite() : demandEngine()));
}

function demandEngine() {
  it("runs under CI", () => expect.fail(engine.missing));
}

/** The caller removes the project when done. */
export function createProject(options: projects.ProjectOptions) {
  return projects.createProject({ engine: engine.folder, ...options });
}
