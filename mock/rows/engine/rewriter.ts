import type { Context } from "../../account";
import { find, fullName, probeSource, within } from "../../catalog/names";
import type { Path, Relation } from "../../catalog/types";
import { unsupported } from "../../errors";
import { list } from "../../result";
import { isSystemView } from "../../sql/analysis";
import { isName, qualified, quoteName } from "../../sql/lexer";
import { Parser } from "../../sql/parser";
import { acceptStage, NOT_ALIASES, seesSubquery } from "../../sql/query";
import { rewriteOperand, spell } from "./expressions";
import { knownValue } from "./functions";
import { macro } from "./macros";
import { inside, namedArguments, split } from "./tree";
import { quoted } from "./values";

const ENDS_FROM = new Set(list("WHERE, GROUP, HAVING, QUALIFY, ORDER, LIMIT, SELECT, SET, WHEN, WINDOW"));
const UNSUPPORTED_AFTER_TABLE = list("AT, BEFORE, CHANGES, MATCH_RECOGNIZE");

/** The mock keeps only the name of a user-defined function. */
function isOwnFunction({ catalog }: Context, name: string): boolean {
  return catalog.referring("kind:FUNCTION").some((it) => {
    const own = quoteName(it.name.slice(0, it.name.lastIndexOf("(")));
    return name === own || name.endsWith(`.${own}`);
  });
}

/** Where a statement's rows come from. Each method gives the name of a table in the engine. */
export interface Sources {
  /** A table that its full name means, whatever the catalog has under that name. */
  standIn?: Relation;
  table(ctx: Context, table: Relation): string;
  systemView(ctx: Context, path: Path): string;
  tableFunction(ctx: Context, path: Path, values: Record<string, string>): string;
  /** The SQL for the value of a SYSTEM$ function. */
  systemFunction(ctx: Context, name: string, values: string[]): string;
}

/**
 * Turns a statement into one that the translator gets right: names become the engine's tables, views are
 * written out, and the clock and the session become literals.
 */
export class Rewriter {
  constructor(
    private readonly ctx: Context,
    private readonly sources: Sources,
    private ctes: ReadonlySet<string> = new Set(),
  ) {}

  text(sql: string): string {
    return this.rewrite(new Parser(sql));
  }

  known(name: string, values?: string[]): string | undefined {
    if (values && isOwnFunction(this.ctx, name)) throw unsupported(`the function ${name} in a query`);
    if (values && name.startsWith("SYSTEM$")) return this.sources.systemFunction(this.ctx, name, values);
    return knownValue(this.ctx, name, values !== undefined);
  }

  rewrite(p: Parser, startsInFrom = false): string {
    const outerCtes = this.ctes;
    const pieces: string[] = startsInFrom ? [this.fromItem(p)] : [];
    let [isStatement, inFrom, inSet] = [false, startsInFrom, false];
    while (!p.done) {
      const word = p.word();
      isStatement ||= ["SELECT", "UPDATE", "DELETE", "MERGE"].includes(word);
      const opensFrom = isStatement && word === "FROM" && p.word(-1) !== "DISTINCT";
      if (opensFrom || ENDS_FROM.has(word)) [inFrom, inSet] = [opensFrom, word === "SET"];
      if (inFrom && p.sees(", WHERE")) p.next();
      else if (p.at === 0 && p.accept("INSERT INTO")) pieces.push("INSERT INTO", this.relation(p.path()));
      else if (word === "WITH" && p.word(1) !== "TIES") pieces.push(this.withClause(p));
      else if (opensFrom || this.precedesTable(p, inFrom)) pieces.push(p.next().value, this.fromItem(p));
      else if (inSet && ["SET", ","].includes(word)) pieces.push(p.next().value, quoted(p.path().at(-1)!));
      else pieces.push(rewriteOperand(p, this));
    }
    this.ctes = outerCtes;
    return pieces.join(" ");
  }

  private precedesTable(p: Parser, inFrom: boolean): boolean {
    const [word, verb] = [p.word(), p.word(-p.at)];
    if (word === "USING") return ["MERGE", "DELETE"].includes(verb);
    if (word === "UPDATE" || word === "INTO") return p.at <= 1;
    return inFrom && (word === "," || word === "JOIN");
  }

  private withClause(p: Parser): string {
    const declared = p.acceptAny(["WITH", "WITH RECURSIVE"]) !== "WITH";
    let recursive = false;
    const definitions = p.separated(() => {
      const name = p.name();
      const columns = p.sees("(") ? `(${p.names().map(quoted).join(", ")})` : "";
      p.expect("AS");
      const body = inside(p);
      const visible = new Set([...this.ctes, name]);
      const mentionsItself = body.tokens.some((token) => isName(token) && token.value === name);
      if (
        mentionsItself &&
        split(p.over(body.tokens), "UNION").length > 1 &&
        (declared || !probeSource(this.ctx, [name]))
      ) {
        [recursive, this.ctes] = [true, visible];
      }
      const query = this.rewrite(body);
      this.ctes = visible;
      return `${quoted(name)}${columns} AS (${query})`;
    });
    return `WITH ${recursive ? "RECURSIVE " : ""}${definitions.join(", ")}`;
  }

  private fromItem(p: Parser): string {
    const lateral = p.accept("LATERAL") && p.sees("(") ? "LATERAL " : "";
    if (acceptStage(p)) return this.stage(p);
    if (p.sees("VALUES")) return this.values(p, p);
    if (p.sees("( VALUES")) return this.values(inside(p), p);
    if (p.sees("(")) {
      const isJoin = !seesSubquery(p);
      return `${lateral}(${this.rewrite(inside(p), isJoin)})`;
    }
    const source = p.accept("TABLE") ? inside(p) : p;
    const path = source.path();
    if (UNSUPPORTED_AFTER_TABLE.includes(p.word()) && p.word(1) === "(") throw unsupported(p.word());
    const table = source.sees("(") ? this.tableFunction(path, namedArguments(source)) : this.relation(path);
    return `${table} AS ${this.alias(p, path.at(-1)!)}`;
  }

  /** No rows, in the columns that the statement asks for by position. */
  private stage(p: Parser): string {
    if (p.sees("(")) inside(p);
    const asked = p.tokens
      .filter(({ type, value }) => type === "variable" || value.startsWith("METADATA$"))
      .map(spell);
    const columns = [...new Set(["COLUMN1", ...asked])].map((name) => `CAST(NULL AS VARCHAR) AS ${name}`);
    return `(SELECT ${columns.join(", ")} WHERE FALSE) AS ${this.alias(p, "STAGE")}`;
  }

  private alias(p: Parser, otherwise: string, columns: string[] = []): string {
    const hasOwn =
      p.accept("AS") || (isName(p.peek()) && !NOT_ALIASES.has(p.word()) && !p.word().endsWith("PIVOT"));
    const name = hasOwn ? p.name() : otherwise;
    const names = hasOwn && p.sees("(") ? p.names() : columns;
    return quoted(name) + (names.length > 0 ? `(${names.map(quoted).join(", ")})` : "");
  }

  private values(p: Parser, outer: Parser): string {
    p.expect("VALUES");
    const rows: string[][] = [];
    do rows.push(split(inside(p)).map((cell) => this.rewrite(cell)));
    while (p.word(1) === "(" && p.accept(","));
    const alias = this.alias(
      outer,
      "VALUES",
      rows[0]!.map((_, at) => `COLUMN${at + 1}`),
    );
    return `(VALUES ${rows.map((row) => `(${row.join(", ")})`).join(", ")}) AS ${alias}`;
  }

  private tableFunction(path: Path, values: Record<string, string>): string {
    const name = path.join(".");
    if (name !== "FLATTEN" && name !== "GENERATOR") return this.sources.tableFunction(this.ctx, path, values);
    const { INPUT, ROWCOUNT, 0: first, ...others } = values;
    const value = INPUT ?? ROWCOUNT ?? first;
    const isOuter = name === "FLATTEN" && others.OUTER === "TRUE";
    if (isOuter) delete others.OUTER;
    if (value === undefined || Object.keys(others).length > 0) {
      throw unsupported(`${name} with ${Object.keys(others).join(", ") || "no argument"}`);
    }
    return macro(isOuter ? "FLATTEN_OUTER" : name, this.text(value));
  }

  private relation(path: Path): string {
    const { ctx, sources } = this;
    if (path.length === 1 && this.ctes.has(path[0]!)) return quoted(path[0]!);
    const { standIn } = sources;
    if (standIn && qualified(path) === fullName(ctx, standIn)) return sources.table(ctx, standIn);
    if (isSystemView(path)) return sources.systemView(ctx, path);
    if (!probeSource(ctx, path) && probeSource(ctx, path, "STREAM"))
      throw unsupported("the rows of a stream");
    const relation = probeSource(ctx, path) ?? find<Relation>(ctx, "OBJECT", path);
    if (!relation.kind.endsWith("VIEW")) return sources.table(ctx, relation);
    const query = new Rewriter(within(ctx, relation), sources).text(relation.query!);
    const columns = relation.columns.map(({ name }) => quoted(name)).join(", ");
    // A materialized view does not get the columns that its table has gained.
    return relation.openColumns ? `(${query})` : `(SELECT ${columns} FROM (${query}) AS v(${columns}))`;
  }
}
