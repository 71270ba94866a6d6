// Queries on the sources of information-schema.ts. They are answered here, whatever the row store.
import { complete, find } from "../catalog/names";
import { invalidIdentifier, unsupported } from "../errors";
import { list, type Row, tabulate } from "../result";
import { constant } from "../sql/constant";
import { isName, keyword, literal, type Token } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { useCompute } from "./compute";
import { CATALOG_SOURCES, type CatalogArguments } from "./information-schema";
import type { Execution } from "./objects";

export function readsCatalog({ tokens }: Parser): boolean {
  return tokens.some(
    (token, at) =>
      Object.hasOwn(CATALOG_SOURCES, keyword(token)) &&
      tokens[at - 2]?.value === (token.value === "GET_CONTACTS" ? "CORE" : "INFORMATION_SCHEMA"),
  );
}

function parseArguments(p: Parser): CatalogArguments {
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
  const source = CATALOG_SOURCES[path.at(-1)!];
  if (!source) throw unsupported(path.join("."));
  const columns = list(source.columns);
  const unknown = [...(chosen ?? []), ...order].find((name) => !columns.includes(name));
  if (unknown) throw invalidIdentifier(unknown);
  return (ctx) => {
    const database = complete(ctx, "OBJECT", path)[0]!;
    find(ctx, "DATABASE", [database]);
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
