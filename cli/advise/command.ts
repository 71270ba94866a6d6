import { withRun } from "../open-run";
import { type Format, print } from "../report/print";
import { readStack } from "../stack";
import { say, withProgress } from "../terminal";
import { makeReport } from "./report";
import { adviceView } from "./view";

export interface AdviseOptions {
  stack?: string;
  days: number;
  warehouse?: string;
  format: Format;
}

export async function advise(options: AdviseOptions): Promise<void> {
  say(
    "This command needs a standard warehouse to read the usage history. It may resume one, which uses credits.",
  );
  const report = await withProgress("Reading the usage history", async () => {
    const stack = await readStack(options.stack);
    return withRun(stack.config, (run) => makeReport(stack, run, options));
  });
  print(options.format, report, adviceView(report));
  process.exitCode = report.advice.length > 0 ? 2 : 0;
}
