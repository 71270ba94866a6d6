import { delimiter } from "node:path";
import type { TestProject } from "vitest/node";
import { provideEngine } from "../../tools/engine/engine";

declare module "vitest" {
  interface ProvidedContext {
    engine: { folder?: string; missing?: string };
  }
}

export default async function setup(project: TestProject) {
  try {
    const folder = await provideEngine();
    project.provide("engine", { folder });
    // The examples' tests find it as a user's would.
    process.env.PATH = [folder, process.env.PATH].join(delimiter);
  } catch (error) {
    const missing = (error as Error).message;
    console.warn(`The end-to-end tests ${process.env.CI ? "will fail" : "are skipped"}: ${missing}`);
    project.provide("engine", { missing });
  }
}
