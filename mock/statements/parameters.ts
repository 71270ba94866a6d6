import { authorizeAlter } from "../access/requirements";
import type { Context } from "../account";
import { ACCOUNT_ID } from "../catalog/catalog";
import { find } from "../catalog/names";
import type { Entity, Props, Value } from "../catalog/types";
import { list, status } from "../result";
import { type Readers, reference } from "../sql/properties";
import { propertyActions } from "./alterations";
import type { Statement, Statements } from "./objects";
import { type Parameter, PARAMETERS } from "./parameter-table";
import { parseLike, shown } from "./show";

function parametersAt(level: string): [string, Parameter][] {
  return Object.entries(PARAMETERS).filter(([, { levels }]) => level === "ACCOUNT" || levels.includes(level));
}

export function parameterReaders(level: string): Readers {
  return Object.fromEntries(parametersAt(level).map(([name, { reader }]) => [name, reader]));
}

type Holder = { kind: string; props: Props };

function resolve(holders: Holder[], name: string): { value: Value; level: string } {
  const holder = holders.find(({ props }) => name in props);
  const level = holder?.kind.replace(/.*(TABLE|VIEW)$/, "TABLE") ?? "";
  return { value: holder ? holder.props[name]! : PARAMETERS[name]!.fallback, level };
}

/** A parameter's value on an object: its own, or else the nearest above it. */
export function effective(ctx: Context, entity: Entity, name: string): Value {
  return resolve(ctx.catalog.lineage(entity), name).value;
}

function sessionHolders({ session, catalog, quirks }: Context): Holder[] {
  const preset: Props = quirks.quotedIdentifiersIgnoreCase ? { QUOTED_IDENTIFIERS_IGNORE_CASE: true } : {};
  return [
    { kind: "SESSION", props: session.parameters },
    { kind: "USER", props: catalog.child(ACCOUNT_ID, "USER", session.user)?.props ?? {} },
    catalog.account,
    { kind: "ACCOUNT", props: preset },
  ];
}

/** Whether a parameter is true for the session. */
export function isOn(ctx: Context, name: string): boolean {
  return /^true$/i.test(String(resolve(sessionHolders(ctx), name).value));
}

export const foldsQuotedNames = (ctx: Context): boolean => isOn(ctx, "QUOTED_IDENTIFIERS_IGNORE_CASE");

const showParameters: Statement = (p) => {
  const like = parseLike(p);
  const keyword = p.acceptAny(["IN", "FOR"])
    ? p.oneOf(list("SESSION, ACCOUNT, USER, WAREHOUSE, DATABASE, SCHEMA, TASK, TABLE, DYNAMIC TABLE"))
    : "SESSION";
  const level = keyword.replace("DYNAMIC ", "");
  const path = ["SESSION", "ACCOUNT"].includes(level) ? undefined : p.path();
  return (ctx) => {
    const holders = path
      ? ctx.catalog.lineage(find(ctx, level === "TABLE" ? "OBJECT" : level, path))
      : sessionHolders(ctx).slice(level === "ACCOUNT" ? 2 : 0);
    const records = parametersAt(level)
      .filter(([key]) => like(key))
      .map(([key, { fallback }]) => {
        const found = resolve(holders, key);
        const type = (typeof fallback).toUpperCase();
        return {
          key,
          value: String(found.value),
          default: String(fallback),
          level: found.level,
          description: "[mock]",
          type,
        };
      });
    return shown(ctx, "PARAMETERS", "key, value, default, level, description, type", records);
  };
};

function alterParameters(level: "ACCOUNT" | "SESSION"): Statement {
  const actions = propertyActions({
    readers: {
      ...parameterReaders(level),
      ...(level === "ACCOUNT" && {
        RESOURCE_MONITOR: reference("RESOURCE MONITOR", "assign a resource monitor"),
      }),
    },
    label: () => level,
  });
  return (p) => {
    const change = actions[p.oneOf(["SET", "UNSET"])]!(p);
    return (ctx) => {
      const { session, catalog } = ctx;
      if (level === "ACCOUNT") authorizeAlter(ctx, catalog.account, ["SET"]);
      const props = { ...(level === "SESSION" ? session.parameters : catalog.account.props) };
      change({ ...catalog.account, props }, ctx);
      if (level === "SESSION") session.parameters = props;
      else catalog.update(catalog.account, { props });
      return status();
    };
  };
}

export const parameters: Statements = {
  "SHOW PARAMETERS": showParameters,
  "ALTER ACCOUNT": alterParameters("ACCOUNT"),
  "ALTER SESSION": alterParameters("SESSION"),
};
