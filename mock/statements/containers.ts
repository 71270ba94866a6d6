import type { Context } from "../account";
import { complete, find } from "../catalog/names";
import type { Container, Entity } from "../catalog/types";
import { compilation, invented } from "../errors";
import { type Row, yesNo } from "../result";
import { parseOptions, type Readers, readProps, text } from "../sql/properties";
import { acceptClone, clonedObjects, fillClone } from "./cloning";
import {
  type Actions,
  alterStatement,
  create,
  dropStatement,
  parseCreation,
  propertyActions,
  renameAction,
  type Statement,
  type Statements,
  swapAction,
  tagClause,
} from "./objects";
import { effective, parameterReaders } from "./parameters";
import { showStatement } from "./show";

const RETENTION = "DATA_RETENTION_TIME_IN_DAYS";
const INFORMATION_SCHEMA = "INFORMATION_SCHEMA";
export const DATABASE_COLUMNS = `created_on, name, is_default, is_current, origin, owner, comment, options, retention_time, kind,
      owner_role_type, object_visibility, data_quality_monitoring_settings`;
type Stored = Entity & { transient: boolean };

const readers = (kind: string): Readers => ({ ...parameterReaders(kind), COMMENT: text });

export function checkRetention(entity: Stored, ctx: Context): void {
  const days = Number(entity.props[RETENTION] ?? 0);
  if (days > 1 && (entity.transient || ctx.account.edition === "standard")) {
    throw compilation("001008", "22023", `invalid value [${days}] for parameter '${RETENTION}'`);
  }
}

/** The `retention_time` cell, which is text. */
export function retentionOf(entity: Stored, ctx: Context): string {
  return String(Math.min(Number(effective(ctx, entity, RETENTION)), entity.transient ? 1 : Infinity));
}

export function inTransientParent({ catalog }: Context, { parent }: Entity): boolean {
  return catalog.get<Container>(parent)?.transient ?? false;
}

function addBuiltInSchemas({ account, catalog }: Context, { id, owner, transient }: Container): void {
  for (const name of ["PUBLIC", INFORMATION_SCHEMA]) {
    const base = account.newEntity("SCHEMA", name, id, name === "PUBLIC" ? owner : "");
    if (name !== "PUBLIC") base.props.COMMENT = "Views describing the contents of schemas in this database";
    const schema: Container = { ...base, transient, futureGrants: [] };
    catalog.add(schema);
  }
}

function refuseBuiltIn({ kind, name }: Entity): void {
  if (kind === "SCHEMA" && name === INFORMATION_SCHEMA)
    throw invented(`${INFORMATION_SCHEMA} is read-only.`, "003001", "42501");
}

function createContainer(kind: "DATABASE" | "SCHEMA"): Statement {
  return (p) => {
    const creation = parseCreation(p, kind, ["TRANSIENT"]);
    const clone = acceptClone(p);
    let managedAccess = false;
    const assignments = parseOptions(p, {
      ...tagClause(p, creation.tags),
      ...(kind === "SCHEMA" && { "WITH MANAGED ACCESS": () => (managedAccess = true) }),
    });
    return async (ctx) => {
      let settleClone: (() => void) | undefined;
      const result = await create<Container>(ctx, creation, async (base) => {
        refuseBuiltIn(base);
        const source = clone && find<Container>(ctx, kind, clone.source);
        const props = { ...source?.props, ...readProps(ctx, kind, readers(kind), assignments) };
        const transient = p.modifiers.has("TRANSIENT") || inTransientParent(ctx, base);
        const container = { ...base, props, transient, managedAccess, futureGrants: [] };
        checkRetention(container, ctx);
        if (source) settleClone = await fillClone(ctx, container, source, clonedObjects(ctx, source, clone));
        else if (kind === "DATABASE") addBuiltInSchemas(ctx, container);
        return container;
      });
      settleClone?.();
      const [database, schema = "PUBLIC"] = complete(ctx, kind, creation.path);
      Object.assign(ctx.session, { database, schema });
      return result;
    };
  };
}

function alterContainer(kind: string, more: Actions<Container> = {}): Statement {
  const actions = {
    ...renameAction<Container>(),
    ...swapAction<Container>(),
    ...propertyActions<Container>({ readers: readers(kind) }),
    ...more,
  };
  return alterStatement(kind, actions, { before: refuseBuiltIn, check: checkRetention });
}

export function containerCells(container: Container, ctx: Context): Partial<Row> {
  const current = [ctx.session.database, ctx.session.schema];
  return {
    is_default: "N",
    is_current: yesNo(ctx.catalog.pathOf(container).every((name, at) => name === current[at])),
    origin: "",
    options: [container.transient && "TRANSIENT", container.managedAccess && "MANAGED ACCESS"]
      .filter(Boolean)
      .join(", "),
    retention_time: retentionOf(container, ctx),
    kind: "STANDARD",
  };
}

export const containers: Statements = {
  "CREATE DATABASE": createContainer("DATABASE"),
  "CREATE SCHEMA": createContainer("SCHEMA"),
  "ALTER DATABASE": alterContainer("DATABASE"),
  "ALTER SCHEMA": alterContainer("SCHEMA", {
    "ENABLE MANAGED ACCESS": () => (draft) => (draft.managedAccess = true),
    "DISABLE MANAGED ACCESS": () => (draft) => (draft.managedAccess = false),
  }),
  "DROP DATABASE": dropStatement("DATABASE"),
  "DROP SCHEMA": dropStatement("SCHEMA", refuseBuiltIn),
  ...showStatement("DATABASES", {
    kind: "DATABASE",
    row: containerCells,
    columns: DATABASE_COLUMNS,
  }),
  ...showStatement("SCHEMAS", {
    kind: "SCHEMA",
    row: containerCells,
    columns: `created_on, name, is_default, is_current, database_name, owner, comment, options, retention_time,
      owner_role_type, object_visibility`,
  }),
};
