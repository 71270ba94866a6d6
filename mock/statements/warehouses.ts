import { type Context, underWay } from "../account";
import { find, probe } from "../catalog/names";
import type { Entity, Path, Relation, Warehouse } from "../catalog/types";
import { invented, SqlError } from "../errors";
import { boolean, parseOptions, readProps } from "../sql/properties";
import { type Actions, alterStatement, propertyActions, renameAction } from "./alterations";
import { isInteractive, resumed } from "./compute";
import { tagClause } from "./labels";
import { create, dropStatement, parseCreation, type Statement, type Statements } from "./objects";
import { checkProperties, fillDefaults, isAdaptive, warehouseReaders } from "./warehouse-properties";

const DEFAULT_AUTO_SUSPEND = 600;

/** An attachment goes when its table does. */
export function attachedTables({ catalog }: Context, warehouse: Warehouse): Relation[] {
  return warehouse.tables.flatMap((id) => catalog.get<Relation>(id) ?? []);
}

function tablesNamed(ctx: Context, warehouse: Warehouse, paths: Path[]): Relation[] {
  if (!isInteractive(warehouse))
    throw invented(`Warehouse '${warehouse.name}' is not an interactive warehouse.`);
  const lookUp = ctx.quirks.attachMissingTable === "refused" ? find : probe;
  return paths.flatMap((path) => lookUp<Relation>(ctx, "OBJECT", path) ?? []);
}

function attach(ctx: Context, warehouse: Warehouse, paths: Path[]): void {
  const { attachStandardTable, attachedTableLimit } = ctx.quirks;
  const added = tablesNamed(ctx, warehouse, paths);
  const refused = added.find(
    (it) => it.kind === "VIEW" || (!it.interactive && attachStandardTable === "refused"),
  );
  if (refused) throw invented(`'${refused.name}' cannot be added to an interactive warehouse.`);
  const ids = new Set([...attachedTables(ctx, warehouse), ...added].map(({ id }) => id));
  if (ids.size > attachedTableLimit)
    throw invented(`A warehouse can have at most ${attachedTableLimit} tables added.`);
  warehouse.tables = [...ids];
}

function createWarehouse(keyword?: "INTERACTIVE" | "ADAPTIVE"): Statement {
  return (p) => {
    const interactive = keyword === "INTERACTIVE";
    const creation = parseCreation(p, "WAREHOUSE", keyword ? [] : ["OR ALTER"]);
    const tables = interactive && p.accept("TABLES") ? p.listOf(() => p.path()) : undefined;
    if (!p.sees("WITH TAG")) p.accept("WITH");
    const assignments = parseOptions(p, tagClause(p, creation.tags));
    const type =
      keyword ??
      (assignments.get("WAREHOUSE_TYPE")?.text.toUpperCase() === "ADAPTIVE" ? "ADAPTIVE" : "STANDARD");
    return async (ctx) => {
      const { quirks } = ctx;
      const readers = {
        ...warehouseReaders(type, quirks),
        ...(type !== "ADAPTIVE" && { INITIALLY_SUSPENDED: boolean }),
      };
      const { INITIALLY_SUSPENDED, ...given } = readProps(ctx, "WAREHOUSE", readers, assignments);
      const define = (warehouse: Warehouse): Warehouse => {
        const AUTO_SUSPEND = interactive ? quirks.interactiveAutoSuspendDefault : DEFAULT_AUTO_SUSPEND;
        warehouse.props = { WAREHOUSE_TYPE: type, AUTO_SUSPEND, ...given };
        fillDefaults(ctx, warehouse.props);
        checkProperties(ctx, warehouse, given);
        if (tables) attach(ctx, warehouse, tables);
        return warehouse;
      };
      const running = !(INITIALLY_SUSPENDED ?? (interactive && quirks.interactiveStartsSuspended));
      const build = (base: Entity): Warehouse =>
        define({
          ...base,
          running,
          resumedOn: running ? base.createdOn : 0,
          updatedOn: base.createdOn,
          tables: [],
        });
      const result = await create<Warehouse>(ctx, creation, build, (draft) => {
        if (isInteractive(draft)) throw invented("An interactive warehouse cannot change its type.");
        define(draft);
      });
      ctx.session.warehouse = creation.path[0];
      return result;
    };
  };
}

function switchAdaptive(disabled: boolean): Actions<Warehouse>[string] {
  return () => (draft) => {
    if (!isAdaptive(draft.props)) throw invented(`Warehouse '${draft.name}' is not adaptive.`);
    draft.disabled = disabled;
  };
}

const actions: Actions<Warehouse> = {
  ...renameAction<Warehouse>(({ name }, ctx, old) => {
    if (ctx.session.warehouse === old.name) ctx.session.warehouse = name;
    if (ctx.quirks.sessionFollowsWarehouseRename) {
      for (const session of ctx.account.loggedIn)
        if (session.warehouse === old.name) session.warehouse = name;
    }
    if (!ctx.quirks.fallbackFollowsRename) return;
    for (const { props } of ctx.catalog.referring("kind:WAREHOUSE")) {
      if (props.FALLBACK_WAREHOUSE === old.name) props.FALLBACK_WAREHOUSE = name;
    }
  }),
  ...propertyActions<Warehouse>({
    readers: (warehouse, ctx) => ({
      ...warehouseReaders(warehouse.props.WAREHOUSE_TYPE, ctx.quirks),
      ...(!isInteractive(warehouse) && { WAIT_FOR_COMPLETION: boolean }),
    }),
    set(draft, ctx, given) {
      if ("WAIT_FOR_COMPLETION" in given && !given.WAREHOUSE_SIZE)
        throw invented("WAIT_FOR_COMPLETION needs WAREHOUSE_SIZE.");
      delete draft.props.WAIT_FOR_COMPLETION;
      if (
        !given.WAREHOUSE_SIZE &&
        isInteractive(draft) &&
        underWay(draft.suspending) &&
        ctx.quirks.alterWhileSuspending === "refused"
      )
        throw invented(`Warehouse '${draft.name}' cannot be changed while it suspends.`);
      if (given.WAREHOUSE_TYPE) {
        fillDefaults(ctx, draft.props);
        if (isAdaptive(draft.props)) draft.running = true;
        else draft.disabled = false;
      }
      if (given.WAREHOUSE_SIZE && isInteractive(draft) && (draft.running || underWay(draft.suspending))) {
        throw new SqlError(
          "090094",
          "22000",
          "Unable to perform warehouse operation. Suspend the interactive warehouse to resize it. [mock]",
        );
      }
      checkProperties(ctx, draft, given);
    },
    unset(draft, ctx, name) {
      if (name === "WAREHOUSE_SIZE") throw invented("WAREHOUSE_SIZE cannot be unset.");
      fillDefaults(ctx, draft.props);
    },
  }),
  SUSPEND:
    () =>
    (draft, { account }) => {
      if (!draft.running)
        throw new SqlError(
          "090064",
          "22000",
          `Invalid state. Warehouse '${draft.name}' cannot be suspended.`,
        );
      Object.assign(draft, { running: false, suspending: account.beginTransition() });
    },
  RESUME: (p) => {
    const ifSuspended = p.accept("IF SUSPENDED");
    return (draft, ctx) => {
      if (!draft.running) Object.assign(draft, resumed(ctx));
      else if (!ifSuspended) {
        throw new SqlError(
          "090063",
          "22000",
          `Invalid state. Warehouse '${draft.name}' cannot be resumed since it is not suspended.`,
        );
      }
    };
  },
  ENABLE: switchAdaptive(false),
  DISABLE: switchAdaptive(true),
  "ABORT ALL QUERIES": () => () => undefined,
  "ADD TABLES": (p) => {
    const paths = p.listOf(() => p.path());
    return (draft, ctx) => attach(ctx, draft, paths);
  },
  "DROP TABLES": (p) => {
    const paths = p.listOf(() => p.path());
    return (draft, ctx) => {
      const dropped = tablesNamed(ctx, draft, paths).map(({ id }) => id);
      draft.tables = draft.tables.filter((id) => !dropped.includes(id));
    };
  },
};

export const warehouses: Statements = {
  "CREATE WAREHOUSE": createWarehouse(),
  "CREATE INTERACTIVE WAREHOUSE": createWarehouse("INTERACTIVE"),
  "CREATE ADAPTIVE WAREHOUSE": createWarehouse("ADAPTIVE"),
  "ALTER WAREHOUSE": alterStatement("WAREHOUSE", actions, {
    current: ({ warehouse }) => warehouse,
    before({ name, props }, _ctx, action) {
      if (isAdaptive(props) && /^(SUSPEND|RESUME)$/.test(action))
        throw invented(`Adaptive warehouse '${name}' is enabled or disabled, not suspended.`);
    },
    check(draft, ctx) {
      checkProperties(ctx, draft, {});
      draft.updatedOn = ctx.account.now();
    },
  }),
  "DROP WAREHOUSE": dropStatement("WAREHOUSE", ({ name }, { session }) => {
    if (session.warehouse === name) session.warehouse = undefined;
  }),
};
