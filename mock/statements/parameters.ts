import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Entity, Props, Value } from "../catalog/types";
import { list, status } from "../result";
import { boolean, choice, integer, type Reader, type Readers, reference, text } from "../sql/properties";
import { sizeUpTo } from "../sql/sizes";
import { propertyActions, type Statement, type Statements } from "./objects";
import { parseLike, shown } from "./show";

interface Parameter {
  fallback: string | number | boolean;
  reader: Reader;
  /** Where it can be set, besides on the account. */
  levels: string[];
}

const parameter = (fallback: Parameter["fallback"], reader: Reader, levels: string): Parameter => ({
  fallback,
  reader,
  levels: list(levels),
});
const STORAGE = "DATABASE, SCHEMA, TABLE";
const TASKS = "DATABASE, SCHEMA, TASK";
const SESSION = "SESSION, TASK";
const taskSize = sizeUpTo("2X-Large");

const PARAMETERS: Record<string, Parameter> = {
  DATA_RETENTION_TIME_IN_DAYS: parameter(1, integer(0, 90), STORAGE),
  DEFAULT_DDL_COLLATION: parameter("", text, STORAGE),
  ENABLE_USE_STABLE_PATH: parameter(true, boolean, "WAREHOUSE"),
  FALLBACK_WAREHOUSE: parameter("", reference("WAREHOUSE"), "WAREHOUSE"),
  LOG_LEVEL: parameter(
    "OFF",
    choice("TRACE, DEBUG, INFO, WARN, ERROR, FATAL, OFF"),
    `${STORAGE}, ${SESSION}`,
  ),
  MAX_CONCURRENCY_LEVEL: parameter(8, integer(1), "WAREHOUSE"),
  MAX_DATA_EXTENSION_TIME_IN_DAYS: parameter(14, integer(0, 90), STORAGE),
  QUERY_TAG: parameter("", text, SESSION),
  QUOTED_IDENTIFIERS_IGNORE_CASE: parameter(false, boolean, SESSION),
  SERVERLESS_TASK_MAX_STATEMENT_SIZE: parameter("X2Large", taskSize, TASKS),
  SERVERLESS_TASK_MIN_STATEMENT_SIZE: parameter("XSMALL", taskSize, TASKS),
  STATEMENT_QUEUED_TIMEOUT_IN_SECONDS: parameter(0, integer(), `WAREHOUSE, ${SESSION}`),
  STATEMENT_TIMEOUT_IN_SECONDS: parameter(172800, integer(0, 604800), `WAREHOUSE, ${SESSION}`),
  SUSPEND_TASK_AFTER_NUM_FAILURES: parameter(10, integer(), TASKS),
  TASK_AUTO_RETRY_ATTEMPTS: parameter(0, integer(0, 30), TASKS),
  TIMEZONE: parameter("America/Los_Angeles", text, SESSION),
  USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE: parameter("Medium", taskSize, TASKS),
  USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS: parameter(30, integer(10, 604800), TASKS),
  USER_TASK_TIMEOUT_MS: parameter(3600000, integer(0, 604800000), TASKS),
  WEEK_START: parameter(0, integer(0, 7), SESSION),
};

function parametersAt(level: string): [string, Parameter][] {
  return Object.entries(PARAMETERS).filter(([, { levels }]) => level === "ACCOUNT" || levels.includes(level));
}

export function parameterReaders(level: string): Readers {
  return Object.fromEntries(parametersAt(level).map(([name, { reader }]) => [name, reader]));
}

type Holder = { kind: string; props: Props };

function resolve(holders: Holder[], name: string): { value: Value; level: string } {
  const holder = holders.find(({ props }) => name in props);
  const level = holder?.kind.replace(/.* TABLE$/, "TABLE") ?? "";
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
    catalog.account,
    { kind: "ACCOUNT", props: preset },
  ];
}

export function foldsQuotedNames(ctx: Context): boolean {
  return /^true$/i.test(String(resolve(sessionHolders(ctx), "QUOTED_IDENTIFIERS_IGNORE_CASE").value));
}

const showParameters: Statement = (p) => {
  const like = parseLike(p);
  const level = p.acceptAny(["IN", "FOR"])
    ? p.oneOf(list("SESSION, ACCOUNT, WAREHOUSE, DATABASE, SCHEMA, TASK, TABLE"))
    : "SESSION";
  const path = ["SESSION", "ACCOUNT"].includes(level) ? undefined : p.path();
  return (ctx) => {
    const holders = path
      ? ctx.catalog.lineage(find(ctx, level, path))
      : sessionHolders(ctx).slice(level === "ACCOUNT" ? 1 : 0);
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
  const actions = propertyActions({ readers: parameterReaders(level), label: () => level });
  return (p) => {
    const change = actions[p.oneOf(["SET", "UNSET"])]!(p);
    return (ctx) => {
      const { session, catalog } = ctx;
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
