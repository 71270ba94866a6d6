// `npm start`: takes the main example through the real engine, against the mock.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import colors from "picocolors";
import { startMock } from "../mock";
import { createProject, type Project, succeeded } from "./engine/project";
import { isRead } from "./simulator/statements";

const EXAMPLE = readFileSync(join(__dirname, "../examples/serving/index.ts"), "utf8");
const BY_HAND = "ALTER WAREHOUSE batch SET WAREHOUSE_SIZE = 'X-LARGE'";

function heading(text: string): void {
  console.log(`\n${colors.bold(colors.cyan(`== ${text}`))}`);
}

async function show(project: Project, ...args: string[]): Promise<void> {
  console.log(colors.dim(`$ pulumi ${args.join(" ")}\n`));
  const { stdout } = succeeded(await project.pulumi(args));
  // Without a terminal, Pulumi starts with several lines of progress for each resource.
  console.log(args.includes("--diff") ? stdout : stdout.slice(stdout.search(/^(Diagnostics|Resources):/m)));
}

async function demo(): Promise<void> {
  const mock = await startMock();
  const project = await createProject({ mock, name: "serving", language: "typescript", program: EXAMPLE });
  const apply = async (): Promise<void> => {
    mock.clearLog();
    await show(project, "up", "--yes", "--skip-preview");
    const writes = mock.log.filter(({ sql }) => !isRead(sql)).length;
    console.log(
      colors.green(`Statements that the mock received: ${writes} DDL, ${mock.log.length - writes} SHOW`),
    );
  };
  try {
    heading(`1. The preview shows the SQL (Snowflake is a mock, at ${mock.url})`);
    await show(project, "preview");

    heading("2. Deploy it");
    await apply();

    heading("3. Edit a lag from 5 minutes to 2: one ALTER");
    project.write(EXAMPLE.replace('targetLag: "5 minutes"', 'targetLag: "2 minutes"'));
    await apply();

    heading(`4. Someone runs: ${BY_HAND}`);
    await mock.execute(BY_HAND);
    await show(project, "refresh", "--yes", "--skip-preview", "--diff");
    await apply();

    heading("5. Nothing is left to do");
    await show(project, "preview", "--refresh", "--expect-no-changes");
  } finally {
    await project.remove();
    await mock.close();
  }
}

demo().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
