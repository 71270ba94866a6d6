import { authorize } from "../access/requirements";
import type { Context } from "../account";
import { find } from "../catalog/names";
import type { Relation, SearchPath } from "../catalog/types";
import { invented } from "../errors";
import { list, tabulate, trueFalse } from "../result";
import type { Parser } from "../sql/parser";
import type { Actions } from "./alterations";
import { columnNamed } from "./columns";
import type { Statement } from "./objects";

const METHODS = list("EQUALITY, SUBSTRING, GEO, FULL_TEXT");
const ELIGIBLE: Record<string, RegExp> = {
  EQUALITY: /^(NUMBER|VARCHAR|BINARY|DATE|TIME|BOOLEAN)/,
  SUBSTRING: /^VARCHAR/,
  FULL_TEXT: /^VARCHAR/,
  GEO: /^GEOGRAPHY/,
};

interface Request {
  method: string;
  /** No column stands for `*`. */
  targets: { column?: string; field: string }[];
}

function parseRequest(p: Parser): Request {
  const method = p.oneOf(METHODS);
  let analyzer = "DEFAULT_ANALYZER";
  const targets = p.listOf((): Request["targets"] => {
    if (p.accept("*")) return [{ field: "" }];
    if (!p.accept("ANALYZER =>"))
      return [{ column: p.name(), field: p.sees(":") ? p.text(p.until((word) => word === ",")) : "" }];
    analyzer = p.string().toUpperCase();
    return [];
  });
  return { method: method === "FULL_TEXT" ? `${method} ${analyzer}` : method, targets: targets.flat() };
}

function pathsOf(table: Relation, { method, targets }: Request): Omit<Relation["search"][number], "id">[] {
  const eligible = ELIGIBLE[method.split(" ")[0]!]!;
  return targets.flatMap(({ column, field }) => {
    const columns =
      column === undefined
        ? table.columns.filter(({ type }) => eligible.test(type))
        : [columnNamed(table, column)];
    return columns.map(({ name }) => ({ method, column: name, target: name + field }));
  });
}

export function addSearchPaths(
  table: Relation,
  request: Request = { method: "EQUALITY", targets: [{ field: "" }] },
): void {
  for (const path of pathsOf(table, request)) {
    if (table.search.some(({ method, target }) => method === path.method && target === path.target)) continue;
    table.search.push({ id: (table.search.at(-1)?.id ?? 0) + 1, ...path });
  }
}

function checkSupported(table: Relation, ctx: Context): void {
  ctx.account.requireEnterprise("SEARCH OPTIMIZATION");
  authorize(ctx, "add search optimization in a schema", ctx.catalog.get(table.parent)!);
  if (
    table.kind === "HYBRID TABLE" ||
    (table.interactive && ctx.quirks.interactiveSearchOptimization === "refused")
  ) {
    throw invented(`'${table.name}' cannot have search optimization.`);
  }
}

/** The paths that an ON clause names by method, column or id. Without one, all. */
function parseChoice(p: Parser): (table: Relation) => SearchPath[] {
  const item = (): Request | string | number =>
    p.peek().type === "number" ? p.number() : p.word(1) === "(" ? parseRequest(p) : p.name();
  const items = p.accept("ON") ? p.separated(item) : undefined;
  return (table) =>
    items?.flatMap((it) => {
      const paths = typeof it === "object" ? pathsOf(table, it) : [];
      const found = table.search.filter(
        ({ id, column, method, target }) =>
          it === id ||
          it === column ||
          paths.some((path) => path.method === method && path.target === target),
      );
      if (found.length === 0) throw invented("There is no such search optimization expression.");
      return found;
    }) ?? table.search;
}

function pause(suspended: boolean): Actions<Relation>[string] {
  return (p) => {
    const chosen = parseChoice(p);
    return (draft) => chosen(draft).forEach((path) => (path.suspended = suspended));
  };
}

export const searchActions: Actions<Relation> = {
  "ADD SEARCH OPTIMIZATION": (p) => {
    const requests = p.accept("ON") ? p.separated(() => parseRequest(p)) : [undefined];
    return (draft, ctx) => {
      checkSupported(draft, ctx);
      draft.searchesAllColumns ||= requests[0] === undefined;
      for (const request of requests) addSearchPaths(draft, request);
    };
  },
  "DROP SEARCH OPTIMIZATION": (p) => {
    const chosen = parseChoice(p);
    return (draft) => {
      const dropped = chosen(draft);
      Object.assign(draft, {
        searchesAllColumns: false,
        search: draft.search.filter((it) => !dropped.includes(it)),
      });
    };
  },
  "SUSPEND SEARCH OPTIMIZATION": pause(true),
  "RESUME SEARCH OPTIMIZATION": pause(false),
};

export const describeSearchOptimization: Statement = (p) => {
  const path = p.path();
  return (ctx) => {
    const table = find<Relation>(ctx, "TABLE", path);
    return tabulate(
      "expression_id, method, target, target_data_type, active",
      table.search.map(({ id, method, target, column, suspended }) => ({
        expression_id: id,
        method,
        target,
        target_data_type: columnNamed(table, column).type,
        active: trueFalse(!suspended),
      })),
    );
  };
};
