// The parts of INFORMATION_SCHEMA that describe the catalog. They are answered here, whatever the row store.
import type { Context } from "../account";
import { underscored } from "../catalog/kinds";
import { find, fullName } from "../catalog/names";
import type { Entity, Relation } from "../catalog/types";
import { invalidIdentifier, invented, unsupported } from "../errors";
import { list, type Row, tabulate } from "../result";
import { constant } from "../sql/constant";
import { isName, keyword, literal, type Token } from "../sql/lexer";
import { type Parser, parsePath } from "../sql/parser";
import { useCompute } from "./compute";
import type { Execution } from "./objects";
import { inScope } from "./show";

/** By name, or by position for an argument without one. */
type Arguments = Record<string, string>;

interface Source {
  columns: string;
  rows(ctx: Context, args: Arguments, database: string): Partial<Row>[];
}

function subject<E extends Entity>(ctx: Context, name = "", domain = ""): E {
  return find<E>(ctx, domain.toUpperCase(), parsePath(name));
}

function policyReferences(ctx: Context, args: Arguments): Partial<Row>[] {
  if (args.POLICY_NAME === undefined)
    return policiesOn(ctx, subject<Relation>(ctx, args.REF_ENTITY_NAME, args.REF_ENTITY_DOMAIN));
  const path = parsePath(args.POLICY_NAME).join("\0");
  return inScope<Relation>(ctx, "TABLE", { level: "ACCOUNT", path: [] }, () => true)
    .flatMap((relation) => policiesOn(ctx, relation))
    .filter((row) => [row.POLICY_DB, row.POLICY_SCHEMA, row.POLICY_NAME].join("\0") === path);
}

function policiesOn(ctx: Context, relation: Relation): Partial<Row>[] {
  const [REF_DATABASE_NAME, REF_SCHEMA_NAME, REF_ENTITY_NAME] = ctx.catalog.pathOf(relation);
  return (relation.policies ?? []).flatMap((use) => {
    const policy = ctx.catalog.get(use.policy);
    if (!policy) return [];
    const [POLICY_DB, POLICY_SCHEMA, POLICY_NAME] = ctx.catalog.pathOf(policy);
    const others = use.column === undefined ? use.arguments : use.arguments.slice(1);
    return {
      POLICY_DB,
      POLICY_SCHEMA,
      POLICY_NAME,
      POLICY_KIND: underscored(use.kind),
      REF_DATABASE_NAME,
      REF_SCHEMA_NAME,
      REF_ENTITY_NAME,
      REF_ENTITY_DOMAIN: underscored(relation.kind.replace(/HYBRID |INTERACTIVE /, "")),
      REF_COLUMN_NAME: use.column,
      REF_ARG_COLUMN_NAMES:
        others.length > 0 ? `[ ${others.map((name) => JSON.stringify(name)).join(", ")} ]` : null,
      POLICY_STATUS: "ACTIVE",
    };
  });
}

type Tagged = Pick<Entity, "kind" | "tags">;
const domainOf = (kind: string): string => kind.replace(/.*(TABLE|VIEW)$/, "TABLE");

/** The tags on an object or its column, and those that it inherits. LEVEL says which. */
function tagReferences(ctx: Context, entity: Entity, column?: Relation["columns"][number]): Partial<Row>[] {
  const holders: Tagged[] = [
    ...(column ? [{ kind: "COLUMN", tags: column.tags ?? {} }] : []),
    ...ctx.catalog.lineage(entity),
  ];
  const [OBJECT_DATABASE, OBJECT_SCHEMA] = ctx.catalog.pathOf(entity).slice(0, -1);
  return [...new Set(holders.flatMap(({ tags }) => Object.keys(tags)))].flatMap((id) => {
    const tag = ctx.catalog.get(Number(id));
    if (!tag) return [];
    const [TAG_DATABASE, TAG_SCHEMA, TAG_NAME] = ctx.catalog.pathOf(tag);
    const holder = holders.find(({ tags }) => id in tags)!;
    return {
      TAG_DATABASE,
      TAG_SCHEMA,
      TAG_NAME,
      TAG_VALUE: holder.tags[id],
      LEVEL: domainOf(holder.kind),
      OBJECT_DATABASE,
      OBJECT_SCHEMA,
      OBJECT_NAME: entity.name,
      DOMAIN: domainOf(holders[0]!.kind),
      COLUMN_NAME: column?.name,
      APPLY_METHOD: holder === holders[0] ? "MANUAL" : "INHERITED",
    };
  });
}

/** For tags, a view is asked for as a table. */
const tagged = <E extends Entity>(ctx: Context, args: Arguments): E =>
  subject<E>(ctx, args[0], args[1]?.replace(/^table$/i, "OBJECT"));

const TAG_COLUMNS = `TAG_DATABASE, TAG_SCHEMA, TAG_NAME, TAG_VALUE, LEVEL, OBJECT_DATABASE, OBJECT_SCHEMA,
  OBJECT_NAME, DOMAIN, COLUMN_NAME, APPLY_METHOD`;

const SOURCES: Record<string, Source> = {
  POLICY_REFERENCES: {
    columns: `POLICY_DB, POLICY_SCHEMA, POLICY_NAME, POLICY_KIND, REF_DATABASE_NAME, REF_SCHEMA_NAME, REF_ENTITY_NAME,
      REF_ENTITY_DOMAIN, REF_COLUMN_NAME, REF_ARG_COLUMN_NAMES, TAG_DATABASE, TAG_SCHEMA, TAG_NAME, POLICY_STATUS`,
    rows: policyReferences,
  },
  TAG_REFERENCES: { columns: TAG_COLUMNS, rows: (ctx, args) => tagReferences(ctx, tagged(ctx, args)) },
  TAG_REFERENCES_ALL_COLUMNS: {
    columns: TAG_COLUMNS,
    rows(ctx, args) {
      const relation = tagged<Relation>(ctx, args);
      if (!relation.columns) throw invented(`${fullName(ctx, relation)} has no columns.`);
      return relation.columns.flatMap((column) => tagReferences(ctx, relation, column));
    },
  },
  CHECK_CONSTRAINTS: {
    columns: "CONSTRAINT_CATALOG, CONSTRAINT_SCHEMA, CONSTRAINT_TABLE, CONSTRAINT_NAME, CHECK_CLAUSE",
    rows: (ctx, _args, database) =>
      inScope<Relation>(ctx, "TABLE", { level: "DATABASE", path: [database] }, () => true).flatMap(
        (table) => {
          const [CONSTRAINT_CATALOG, CONSTRAINT_SCHEMA, CONSTRAINT_TABLE] = ctx.catalog.pathOf(table);
          return table.constraints
            .filter(({ check }) => check)
            .map(({ name, check }) => ({
              CONSTRAINT_CATALOG,
              CONSTRAINT_SCHEMA,
              CONSTRAINT_TABLE,
              CONSTRAINT_NAME: name,
              CHECK_CLAUSE: check,
            }));
        },
      ),
  },
};

export function readsCatalog({ tokens }: Parser): boolean {
  return tokens.some(
    (token, at) => Object.hasOwn(SOURCES, keyword(token)) && tokens[at - 2]?.value === "INFORMATION_SCHEMA",
  );
}

function parseArguments(p: Parser): Arguments {
  let position = 0;
  return Object.fromEntries(
    p.listOf(() => {
      const name = p.word(1) === "=>" ? p.name() : String(position++);
      p.accept("=>");
      return [name, p.string()];
    }),
  );
}

function holds(p: Parser, condition: Token[], row: Partial<Row>, columns: string[]): boolean {
  const parts = condition.map((token) =>
    isName(token) && columns.includes(token.value) ? literal(row[token.value] ?? null) : p.text([token]),
  );
  const value = constant(parts.join(" "));
  if (value === undefined) throw unsupported(`the condition ${p.text(condition)}`);
  return value === true;
}

/** `SELECT columns FROM source [WHERE comparisons] [ORDER BY columns]`, and no more. */
export function parseCatalogQuery(p: Parser): Execution {
  p.expect("SELECT");
  const chosen = p.accept("*") ? undefined : p.separated(() => p.name());
  p.expect("FROM");
  const [path, args] = p.accept("TABLE")
    ? p.parenthesized(() => [p.path(), parseArguments(p)] as const)
    : [p.path(), {}];
  const condition = p.accept("WHERE") ? p.until((word) => word === "ORDER") : undefined;
  const order = p.accept("ORDER BY") ? p.separated(() => p.name()) : [];
  const source = SOURCES[path.at(-1)!];
  if (!source) throw unsupported(path.join("."));
  const columns = list(source.columns);
  const unknown = [...(chosen ?? []), ...order].find((name) => !columns.includes(name));
  if (unknown) throw invalidIdentifier(unknown);
  return (ctx) => {
    const database = ctx.catalog.pathOf(find(ctx, "SCHEMA", path.slice(0, -1)))[0]!;
    useCompute(ctx);
    const rows = source
      .rows(ctx, args, database)
      .filter((row) => !condition || holds(p, condition, row, columns));
    const key = (row: Partial<Row>): string => order.map((name) => row[name]).join("\0");
    return tabulate(
      chosen ?? columns,
      rows.sort((a, b) => (key(a) < key(b) ? -1 : Number(key(a) > key(b)))),
    );
  };
}
