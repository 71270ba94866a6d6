import type { Context } from "../account";
import { invented, unsupported } from "../errors";
import { type Cell, status } from "../result";
import { opensBlock, parseBindings, parseBlock } from "../scripting/grammar";
import { evaluate, runBlock, withValues } from "../scripting/interpreter";
import type { Statement, Statements } from "./objects";
import { isOn } from "./parameters";

export async function endTransaction(ctx: Context, step: "COMMIT" | "ROLLBACK"): Promise<void> {
  if (!ctx.session.inTransaction) return;
  ctx.session.inTransaction = false;
  await ctx.rows.transaction(ctx, step);
}

async function beginTransaction(ctx: Context): Promise<void> {
  if (!ctx.session.inTransaction) await ctx.rows.transaction(ctx, "BEGIN");
  ctx.session.inTransaction = true;
}

/** With AUTOCOMMIT off, a write starts a transaction, and a task cannot write at all. */
export async function beforeWrite(ctx: Context): Promise<void> {
  if (isOn(ctx, "AUTOCOMMIT")) return;
  if (ctx.session.job && ctx.catalog.get(ctx.session.job.id)?.kind === "TASK")
    throw invented("A task that runs DML needs AUTOCOMMIT = TRUE.");
  await beginTransaction(ctx);
}

const begin: Statement = (p) => {
  if (p.accept("NAME")) p.name();
  return (ctx) => beginTransaction(ctx).then(() => status());
};

function end(step: "COMMIT" | "ROLLBACK"): Statement {
  return (p) => {
    p.accept("WORK");
    return (ctx) => endTransaction(ctx, step).then(() => status());
  };
}

const blockOrBegin: Statement = (p) => {
  p.at = 0;
  if (!opensBlock(p)) {
    p.next();
    p.acceptAny(["TRANSACTION", "WORK"]);
    return begin(p);
  }
  const block = parseBlock(p);
  return (ctx) => runBlock(ctx, p, block);
};

export const scripts: Statements = {
  BEGIN: blockOrBegin,
  DECLARE: blockOrBegin,
  "START TRANSACTION": begin,
  COMMIT: end("COMMIT"),
  ROLLBACK: end("ROLLBACK"),
  "EXECUTE IMMEDIATE": (p) => {
    if (p.sees("FROM")) throw unsupported("EXECUTE IMMEDIATE FROM a file");
    const expression = p.text(p.until((word) => word === "USING"));
    const bindings = parseBindings(p);
    return async (ctx) => {
      const sql = await evaluate(ctx, expression);
      if (typeof sql !== "string") throw invented("EXECUTE IMMEDIATE needs a string.");
      const values: Cell[] = [];
      for (const binding of bindings) values.push(await evaluate(ctx, p.text(binding)));
      return ctx.run(withValues(sql, values));
    };
  },
};
