import type { TestProject } from "vitest/node";
import { provideEngine } from "../../tools/engine/engine";

declare module "vitest" {
  interface ProvidedContext {
    engine: { folder?: string; missing?: string };
  }
}

export default async function setup(project: TestProject) {
  try {
    project.provide("engine", { folder: await provideEngine() });
  } catch (error) {
    const missing = (error as Error).message;
    console.warn(`The end-to-end tests ${process.env.CI ? "will fail" : "are skipped"}: ${missing}`);
    project.provide("engine", { missing });
  }
}
