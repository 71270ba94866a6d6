import { authorize, mayReadUsage } from "../access/requirements";
import { seesWithContainers } from "../access/rights";
import type { Context } from "../account";
import { isRelation } from "../catalog/kinds";
import { asOwner, find, fullName, probe, probeSource } from "../catalog/names";
import type { Path, Relation, Stream } from "../catalog/types";
import { compilation, invalidIdentifier, invented, notFound, SqlError } from "../errors";
import { foldsQuotedNames } from "../statements/parameters";
import { holdsValuesOf, withDefaultLength } from "./data-types";
import { asColumnPath, guessType, plainColumns, plainColumnTokens, splitAlias } from "./expression-shape";
import { keyword, placeIn, quoteName, type Token } from "./lexer";
import { Parser } from "./parser";
import { type FromItem, parseQuery, type Query, type Select } from "./query";

export interface Shape {
  columns: { name: string; type: string; unnamed?: boolean }[];
  /** There are more columns than the mock can name. */
  open: boolean;
}

export interface Analysis extends Shape {
  /** The catalog's tables and views that the query names, each with its name as written. */
  sources: { path: Path; relation: Relation }[];
  /** It reads the files of a stage, of which there are none. */
  readsStage: boolean;
  /** Its outermost select list has a `*`. */
  hasStar: boolean;
}

type Ctes = ReadonlyMap<string, Shape>;
const UNKNOWN: Shape = { columns: [], open: true };

const STREAM_COLUMNS = {
  METADATA$ACTION: "VARCHAR",
  METADATA$ISUPDATE: "BOOLEAN",
  METADATA$ROW_ID: "VARCHAR",
};

const FLATTENED: Shape = {
  columns: Object.entries({
    SEQ: "NUMBER(38,0)",
    KEY: "VARCHAR",
    PATH: "VARCHAR",
    INDEX: "NUMBER(38,0)",
    VALUE: "VARIANT",
    THIS: "VARIANT",
  }).map(([name, type]) => ({ name, type })),
  open: false,
};

/** How the columns that its query gives now differ from those that a view or table was made with, if they do. */
export function columnMismatch(
  { queryColumns, columnList }: Relation,
  { columns, open }: Shape,
  countsWidening: boolean,
): string | undefined {
  if (!queryColumns || open) return undefined;
  if (queryColumns.length !== columns.length)
    return `declared ${queryColumns.length} column(s), but view query produces ${columns.length} column(s)`;
  const changed = queryColumns.find(({ name, type }, at) => {
    const now = columns[at]!;
    if (!columnList && now.name !== name) return true;
    if (columnList === "types" || holdsValuesOf(type, now.type)) return false;
    return countsWidening || !holdsValuesOf(now.type, type);
  });
  return changed && `declared the column ${changed.name} ${changed.type}, which its query no longer gives`;
}

export function isSystemView(path: Path): boolean {
  return path.at(-2) === "INFORMATION_SCHEMA" || (path.length === 3 && path[0] === "SNOWFLAKE");
}

function renamed(shape: Shape, names: string[] | undefined): Shape {
  if (!names) return shape;
  return {
    columns: names.map((name, at) => ({ name, type: shape.columns[at]?.type ?? "VARCHAR" })),
    open: false,
  };
}

/** Why a materialized view cannot be read, if it cannot. */
export function invalidReason(ctx: Context, view: Relation): string | undefined {
  if (!view.base) return undefined;
  if (ctx.catalog.get<Relation>(view.base.id)?.version !== view.base.version) {
    return `Base table ${view.base.path.join(".")} was dropped, renamed or altered. [mock]`;
  }
  if (!view.suspended) return undefined;
  return ctx.quirks.suspendedViewSaysManually
    ? "Marked Materialized View as invalid manually."
    : "Suspended. [mock]";
}

class Analyser {
  readonly sources: Analysis["sources"] = [];
  readsStage = false;

  constructor(
    private readonly ctx: Context,
    /** The views being expanded, outermost first. */
    private readonly expanding: Relation[],
  ) {}

  query({ ctes, terms, recursive }: Query, outer: Ctes, correlated: boolean): Shape {
    const visible = new Map(outer);
    for (const { name, columnNames, query } of ctes) {
      // With a set operator it may be recursive; otherwise its own name still means the table.
      if (query.terms.length > 1 && (recursive || !probeSource(this.ctx, [name]))) visible.set(name, UNKNOWN);
      visible.set(name, renamed(this.query(query, visible, correlated), columnNames));
    }
    return terms.map((term) =>
      "terms" in term ? this.query(term, visible, correlated) : this.select(term, visible, correlated),
    )[0]!;
  }

  private relation(path: Path): Shape {
    const { ctx } = this;
    if (path.at(-2) === "ACCOUNT_USAGE" && isSystemView(path) && !mayReadUsage(ctx, path[2]!))
      throw notFound("SCHEMA", "SNOWFLAKE.ACCOUNT_USAGE");
    if (isSystemView(path)) return UNKNOWN;
    const stream = probeSource<Stream>(ctx, path, "STREAM");
    if (stream && !probeSource(ctx, path)) return this.stream(stream);
    const found = probeSource(ctx, path);
    const relation = authorize(
      ctx,
      "read rows",
      found && seesWithContainers(ctx, found) ? found : find<Relation>(ctx, "OBJECT", path),
    );
    this.sources.push({ path, relation });
    if (invalidReason(ctx, relation))
      throw invented(`Materialized View ${relation.name} is invalid.`, "002037");
    if (relation.kind === "VIEW") this.expand(relation);
    return { columns: relation.columns, open: relation.openColumns ?? false };
  }

  private stream(stream: Stream): Shape {
    const source = this.ctx.catalog.get<Relation>(authorize(this.ctx, "read rows", stream).source);
    if (!source) throw invented(`The source of stream '${stream.name}' was dropped or replaced.`);
    if (!isRelation(source)) return UNKNOWN;
    const added = Object.entries(STREAM_COLUMNS).map(([name, type]) => ({ name, type }));
    return {
      columns: [...authorize(this.ctx, "read rows", source).columns, ...added],
      open: source.openColumns ?? false,
    };
  }

  private expand(view: Relation): void {
    const name = fullName(this.ctx, view);
    let shape: Shape;
    try {
      if (this.expanding.includes(view)) throw invented("The view refers to itself.");
      shape = analyse(asOwner(this.ctx, view), view.query!, [...this.expanding, view]);
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      throw compilation("002037", "42601", `Failure during expansion of view '${name}': ${error.message}`);
    }
    const mismatch = columnMismatch(view, shape, false);
    if (mismatch) throw compilation("002057", "42601", `View definition for '${name}' ${mismatch}.`);
  }

  private fromItem(
    { path, query, stage, call, columnNames, reshaped }: FromItem,
    ctes: Ctes,
    correlated: boolean,
  ): Shape {
    let shape = call === "FLATTEN" ? FLATTENED : UNKNOWN;
    if (stage) checkStage(this.ctx, stage);
    this.readsStage ||= stage !== undefined;
    if (query) shape = this.query(query, ctes, correlated);
    else if (path) shape = (path.length === 1 ? ctes.get(path[0]!) : undefined) ?? this.relation(path);
    return renamed(reshaped ? UNKNOWN : shape, columnNames);
  }

  private select(select: Select, ctes: Ctes, correlated: boolean): Shape {
    const inputs = select.from.map((item, at) => ({
      ...this.fromItem(item, ctes, correlated || at > 0),
      name: item.alias ?? item.path?.at(-1),
      using: item.using ?? [],
    }));
    for (const subquery of select.subqueries) this.query(subquery, ctes, true);
    const types = new Map(
      inputs.flatMap(({ columns }) => columns.map(({ name, type }) => [name, type] as const)),
    );
    const placeOf = ({ start }: Token): string => placeIn(select.sql, start);
    const output: Shape = { columns: [], open: false };
    const expressions = [...select.clauses];
    const aliases = new Set<string>();
    for (const { tokens, text } of select.items) {
      const star = starIn(tokens);
      if (star !== undefined) {
        const chosen = star === 0 ? inputs : inputs.filter(({ name }) => name === tokens[star - 2]!.value);
        if (chosen.length === 0) throw invalidIdentifier(text, placeOf(tokens[0]!));
        const all = chosen.flatMap((it) =>
          it.columns.filter(({ name }) => star > 0 || !it.using.includes(name)),
        );
        const isWhole = !chosen.some((input) => input.open);
        const { columns, open } = starColumns(all, tokens.slice(star + 1), isWhole);
        output.columns.push(...columns);
        output.open ||= open || !isWhole;
        continue;
      }
      const { expression, alias } = splitAlias(tokens);
      const [column, table] = asColumnPath(expression)?.reverse() ?? [];
      const input = table === undefined ? undefined : inputs.find(({ name }) => name === table);
      const ownType = input?.columns.find(({ name }) => name === column)?.type;
      if (input && !input.open && !ownType)
        throw invalidIdentifier(`${quoteName(table!)}.${quoteName(column!)}`, placeOf(tokens[0]!));
      const type = ownType ?? types.get(column!) ?? guessType(expression, (name) => types.get(name));
      const name = alias ?? column;
      output.columns.push({ name: name ?? text.toUpperCase(), type, unnamed: name === undefined });
      expressions.push(expression);
      if (alias !== undefined && !plainColumns(expression).includes(alias)) aliases.add(alias);
    }
    if (!correlated && select.subqueries.length === 0 && inputs.length === 1 && !inputs[0]!.open) {
      const unknown = expressions
        .flatMap(plainColumnTokens)
        .find(({ value }) => !types.has(value) && !aliases.has(value));
      if (unknown) throw invalidIdentifier(quoteName(unknown.value), placeOf(unknown));
    }
    return output;
  }
}

/** Where the `*` stands in a select item that is `*` or `t.*`. */
function starIn(tokens: Token[]): number | undefined {
  const at = tokens.findIndex((token) => keyword(token) === "*");
  return at === 0 || (keyword(tokens[at - 1]) === "." && asColumnPath(tokens.slice(0, at - 1)))
    ? at
    : undefined;
}

function hasStar({ terms: [first] }: Query): boolean {
  return "terms" in first! ? hasStar(first) : first!.items.some(({ tokens }) => starIn(tokens) !== undefined);
}

/** Applies EXCLUDE and RENAME to the columns of a `*`. */
function starColumns(all: Shape["columns"], modifiers: Token[], isWhole: boolean): Shape {
  const p = new Parser("", false, modifiers);
  const some = <T>(item: () => T): T[] => (p.sees("(") ? p.listOf(item) : [item()]);
  if (p.sees("ILIKE")) return UNKNOWN;
  const excluded = p.accept("EXCLUDE") ? some(() => p.name()) : [];
  const missing = excluded.find((name) => isWhole && !all.some((it) => it.name === name));
  if (missing !== undefined) throw invalidIdentifier(quoteName(missing));
  if (p.accept("REPLACE")) p.group();
  const rename = (): [string, string] => {
    const from = p.name();
    p.accept("AS");
    return [from, p.name()];
  };
  const renames = new Map(p.accept("RENAME") ? some(rename) : []);
  p.expectEnd();
  const kept = all.filter(({ name }) => !excluded.includes(name));
  return { columns: kept.map(({ name, type }) => ({ name: renames.get(name) ?? name, type })), open: false };
}

/** Resolves a query against the catalog without running it. */
export function analyse(ctx: Context, query: Query | string, expanding: Relation[] = []): Analysis {
  const analyser = new Analyser(ctx, expanding);
  const parsed = typeof query === "string" ? parseQuery(new Parser(query, foldsQuotedNames(ctx))) : query;
  const { columns, open } = analyser.query(parsed, new Map(), false);
  return {
    columns: columns.map((column) => ({ ...column, type: withDefaultLength(column.type, ctx.quirks) })),
    open,
    sources: analyser.sources,
    readsStage: analyser.readsStage,
    hasStar: hasStar(parsed),
  };
}

export function checkStage(ctx: Context, { path }: { path?: Path }): void {
  if (path && !probe(ctx, "GIT REPOSITORY", path)) find(ctx, "STAGE", path);
}
