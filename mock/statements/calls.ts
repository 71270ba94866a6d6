import type { Context } from "../account";
import { find } from "../catalog/names";
import { unsupported } from "../errors";
import { type Cell, single } from "../result";
import { evaluate } from "../scripting/interpreter";
import { currentWarehouse, finishTransitions, refuseInteractive } from "./compute";
import { sendEmail, sendNotification } from "./notifications";
import type { Statements } from "./objects";

const PROCEDURES: Record<string, (ctx: Context, args: Cell[]) => Cell> = {
  SYSTEM$SEND_EMAIL: sendEmail,
  SYSTEM$SEND_SNOWFLAKE_NOTIFICATION: sendNotification,
  SYSTEM$WAIT(ctx, [amount, unit = "seconds"]) {
    finishTransitions(ctx);
    return `waited ${String(amount)} ${String(unit).toLowerCase()}`;
  },
};

export const calls: Statements = {
  CALL: (p) => {
    const path = p.path();
    const expressions = p.accept("( )") ? [] : p.expressions();
    return async (ctx) => {
      refuseInteractive(currentWarehouse(ctx), "CALL");
      const name = path.join(".");
      if (!Object.hasOwn(PROCEDURES, name)) throw unsupported(`CALL ${find(ctx, "PROCEDURE", path).name}`);
      const args: Cell[] = [];
      for (const expression of expressions) args.push(await evaluate(ctx, expression));
      return single(name, PROCEDURES[name]!(ctx, args));
    };
  },
};
