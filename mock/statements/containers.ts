import { authorize } from "../access/requirements";
import type { Context } from "../account";
import { underscored } from "../catalog/kinds";
import { complete, find } from "../catalog/names";
import type { Container, Entity, Relation } from "../catalog/types";
import { invented, unsupported } from "../errors";
import { type Result, type Row, tabulate, yesNo } from "../result";
import { asTyped, parseOptions, type Readers, readProps, text } from "../sql/properties";
import {
  type Actions,
  alterStatement,
  type Change,
  propertyActions,
  renameAction,
  swapAction,
} from "./alterations";
import { acceptClone, clonedObjects, fillClone } from "./cloning";
import { contactActions } from "./labels";
import {
  create,
  dropStatement,
  labelClauses,
  parseCreation,
  type Statement,
  type Statements,
} from "./objects";
import { parameterReaders } from "./parameters";
import { checkRetention, retentionDays } from "./retention";
import { commonCells, describeStatement, inScope, showStatement } from "./show";

const INFORMATION_SCHEMA = "INFORMATION_SCHEMA";
export const DATABASE_COLUMNS = `created_on, name, is_default, is_current, origin, owner, comment, options, retention_time, kind,
      owner_role_type, object_visibility, data_quality_monitoring_settings`;

export const containerReaders = (kind: string): Readers => ({
  ...parameterReaders(kind),
  COMMENT: text,
  OBJECT_VISIBILITY: asTyped,
});

export function inTransientParent({ catalog }: Context, { parent }: Entity): boolean {
  return catalog.get<Container>(parent)?.transient ?? false;
}

export function keepTransience(entity: Container | Relation, transient: boolean): void {
  if (entity.transient !== transient)
    throw invented(`CREATE OR ALTER cannot change whether '${entity.name}' is transient.`);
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
  if (kind === "APPLICATION" || (kind === "SCHEMA" && name === INFORMATION_SCHEMA))
    throw invented(`${name} is read-only.`, "003001", "42501");
}

function createContainer(kind: "DATABASE" | "SCHEMA"): Statement {
  return (p) => {
    const creation = parseCreation(p, kind, ["TRANSIENT", "OR ALTER"]);
    const clone = acceptClone(p);
    let managedAccess = false;
    const assignments = parseOptions(p, {
      ...labelClauses(p, creation),
      ...(kind === "SCHEMA" && { "WITH MANAGED ACCESS": () => (managedAccess = true) }),
    });
    if (clone && creation.orAlter) throw unsupported("CREATE OR ALTER with CLONE");
    const redefine: Change<Container> = (draft, ctx) => {
      refuseBuiltIn(draft);
      keepTransience(draft, p.modifiers.has("TRANSIENT") || inTransientParent(ctx, draft));
      Object.assign(draft, {
        managedAccess,
        props: readProps(ctx, kind, containerReaders(kind), assignments),
      });
      checkRetention(draft, ctx);
    };
    return async (ctx) => {
      let settleClone: (() => void) | undefined;
      const result = await create<Container>(
        ctx,
        creation,
        async (base) => {
          refuseBuiltIn(base);
          const source =
            clone && authorize(ctx, "clone a container", find<Container>(ctx, kind, clone.source));
          const props = { ...source?.props, ...readProps(ctx, kind, containerReaders(kind), assignments) };
          const transient = p.modifiers.has("TRANSIENT") || inTransientParent(ctx, base);
          const container = { ...base, props, transient, managedAccess, futureGrants: [] };
          checkRetention(container, ctx);
          if (source)
            settleClone = await fillClone(ctx, container, source, clonedObjects(ctx, source, clone));
          else if (kind === "DATABASE") addBuiltInSchemas(ctx, container);
          return container;
        },
        redefine,
      );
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
    ...propertyActions<Container>({ readers: containerReaders(kind) }),
    ...contactActions,
    ...more,
  };
  return alterStatement<Container>(kind, actions, { before: refuseBuiltIn, check: checkRetention });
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
    retention_time: String(retentionDays(container, ctx)),
    object_visibility: container.props.OBJECT_VISIBILITY,
    kind: "STANDARD",
  };
}

function contents(ctx: Context, container: Entity, kind: string): Result {
  const held = inScope(ctx, kind, { level: container.kind, path: ctx.catalog.pathOf(container) }, () => true);
  return tabulate(
    "created_on, name, kind",
    held.map((it) => ({ ...commonCells(it, ctx), kind: underscored(it.kind) })),
  );
}

export const containers: Statements = {
  "CREATE DATABASE": createContainer("DATABASE"),
  "CREATE SCHEMA": createContainer("SCHEMA"),
  "ALTER DATABASE": alterContainer("DATABASE"),
  "ALTER SCHEMA": alterContainer("SCHEMA", {
    "ENABLE MANAGED ACCESS": () => (draft) => (draft.managedAccess = true),
    "DISABLE MANAGED ACCESS": () => (draft) => (draft.managedAccess = false),
  }),
  "DROP DATABASE": dropStatement("DATABASE", refuseBuiltIn),
  "DROP SCHEMA": dropStatement("SCHEMA", refuseBuiltIn),
  ...describeStatement("DATABASE", (database, ctx) => contents(ctx, database, "SCHEMA")),
  ...describeStatement("SCHEMA", (schema, ctx) => contents(ctx, schema, "TABLE")),
  ...showStatement("DATABASES", {
    kind: "DATABASE",
    includes: ({ kind }) => kind === "DATABASE",
    history: true,
    row: containerCells,
    columns: DATABASE_COLUMNS,
  }),
  ...showStatement("SCHEMAS", {
    kind: "SCHEMA",
    history: true,
    row: containerCells,
    columns: `created_on, name, is_default, is_current, database_name, owner, comment, options, retention_time,
      owner_role_type, object_visibility`,
  }),
};
