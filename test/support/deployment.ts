import { onTestFinished } from "vitest";
import { startMock } from "../../mock";
import { isRead } from "../../tools/simulator/statements";
import { createProject, succeeded } from "./engine";

/** A mock and a project on the real engine, both gone when the test ends. */
export async function startDeployment(options, mockOptions?) {
  const mock = await startMock(mockOptions);
  onTestFinished(() => mock.close());
  const project = await createProject({ mock, ...options });
  onTestFinished(() => project.remove());
  /** Runs `pulumi`, and adds the statements other than reads that it sent. */
  const attempt = async (command, env?) => {
    mock.clearLog();
    const args = command.split(" ");
    const result = await project.pulumi(args[0] === "preview" ? args : [...args, "--yes"], { env });
    return { ...result, writes: mock.log.map(({ sql }) => sql).filter((sql) => !isRead(sql)) };
  };
  const run = async (command, env?) => {
    const result = await attempt(command, env);
    succeeded(result);
    return result;
  };
  return { mock, project, attempt, run };
}

export const STACK_FRAME = /^\s*at .*:\d+:\d+\)?$/m;
