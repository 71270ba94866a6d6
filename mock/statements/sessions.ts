import { complete, probe } from "../catalog/names";
import { cannotOperate } from "../errors";
import { status } from "../result";
import type { Statement, Statements } from "./objects";

function use(given?: "WAREHOUSE" | "ROLE" | "DATABASE" | "SCHEMA"): Statement {
  return (p) => {
    const path = p.path();
    const kind = given ?? (path.length === 1 ? "DATABASE" : "SCHEMA");
    return (ctx) => {
      const full = complete(ctx, kind, path);
      if (!probe(ctx, kind, full)) throw cannotOperate();
      const [name, schema = "PUBLIC"] = full as [string, string?];
      if (kind === "WAREHOUSE") ctx.session.warehouse = name;
      else if (kind === "ROLE") ctx.session.role = name;
      else Object.assign(ctx.session, { database: name, schema });
      return status();
    };
  };
}

export const sessions: Statements = {
  USE: use(),
  "USE WAREHOUSE": use("WAREHOUSE"),
  "USE ROLE": use("ROLE"),
  // Privileges are not enforced, so these change nothing.
  "USE SECONDARY ROLES": (p) => {
    p.oneOf(["ALL", "NONE"]);
    return () => status();
  },
  "USE DATABASE": use("DATABASE"),
  "USE SCHEMA": use("SCHEMA"),
};
