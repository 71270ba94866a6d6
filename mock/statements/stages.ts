// Statements on a stage's files. The mock's stages have none.
import { unsupported } from "../errors";
import { single, tabulate } from "../result";
import { analyse, checkStage } from "../sql/analysis";
import { parseOptions } from "../sql/properties";
import { acceptStage, parseQuery } from "../sql/query";
import { columnNamed } from "./columns";
import { useCompute } from "./compute";
import { writableTable } from "./dml";
import type { Statement, Statements } from "./objects";

function onFiles(columns: string): Statement {
  return (p) => {
    const stage = acceptStage(p);
    if (!stage) throw p.unexpected();
    parseOptions(p);
    return (ctx) => {
      checkStage(ctx, stage);
      return tabulate(columns, []);
    };
  };
}

const copyInto: Statement = (p) => {
  if (p.peek().type === "stage" || p.peek().type === "string") throw unsupported("COPY INTO a location");
  const path = p.path();
  const names = p.sees("(") ? p.names() : [];
  const hasSource = p.accept("FROM");
  const query = hasSource && p.sees("(") ? p.parenthesized(() => parseQuery(p)) : undefined;
  const stage = hasSource && !query ? acceptStage(p) : {};
  if (!stage) throw unsupported("COPY INTO from a URL");
  parseOptions(p);
  return (ctx) => {
    const table = writableTable(ctx, path, "INSERT");
    for (const name of names) columnNamed(table, name);
    if (query) analyse(ctx, query);
    checkStage(ctx, stage);
    useCompute(ctx);
    return single("status", "Copy executed with 0 files processed.");
  };
};

const [list, remove] = [onFiles("name, size, md5, last_modified"), onFiles("name, result")];

export const stages: Statements = { "COPY INTO": copyInto, LIST: list, LS: list, REMOVE: remove, RM: remove };
