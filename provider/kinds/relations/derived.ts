// What dynamic tables, interactive tables and views share: their rows and columns come from a query.
import type { Change, Live, Property } from "../../model/kind";
import { conflictIf, type Problem } from "../../model/problems";
import type { World } from "../../model/world";
import { canonicalName, parentName } from "../../sql/identifiers";
import { clauses, inBrackets } from "../../sql/literals";
import { onlySource, querySources, selectList, splitDefinition } from "../../sql/queries";
import { unlessUnreadable } from "../../sql/text-error";
import { splitAtCommas, type Token } from "../../sql/tokens";
import { cannotPreserve, type Governance } from "./governance";
import { liveColumns } from "./live-columns";
import { setValue } from "../../model/clauses";
import { query } from "../../model/sql-values";
import { identifiers, sameSet } from "../../model/values";

export interface Derived {
  schema: string;
  query?: string;
}

export interface OutputColumn {
  name: string;
  type?: string;
}

export const queryProperty = {
  ...query,
  doc: "The SELECT that fills it. Unqualified names resolve in its own schema.",
  required: true,
  change: "rebuild",
} satisfies Property<string>;

export const columnNames = {
  ...identifiers,
  doc: "Names for the query's columns, in order. Needed only where a column list is required and the query has a `*`.",
  change: "rebuild",
} satisfies Property<string[]>;

/** Reads the query from SHOW's `text`, and returns the tokens before it. */
export function readDefinition(live: Live<Derived>): Token[] | undefined {
  const definition = unlessUnreadable(() => splitDefinition(String(live.row.text ?? "")));
  if (definition) setValue(live, "query", definition.query);
  else
    live.warnings = [
      `Snowflake does not show the query of ${live.name} to this role, so it was not checked. Grant MONITOR on it.`,
    ];
  return definition?.header;
}

/** The names in the column list of a CREATE, if it has one. */
export function listedColumns(header: readonly Token[]): string[] | null {
  const open = header.findIndex((token) => token.key === "(");
  const isList =
    open > 0 && !header.slice(0, open).some((token) => ["=", "BY", "WITH", "ON"].includes(token.key));
  const inside = header.slice(
    open + 1,
    header.findIndex((token) => token.key === ")" && token.depth === 0),
  );
  return isList ? splitAtCommas(inside).map((item) => canonicalName(item[0]?.text ?? "")) : null;
}

export function movedSourcesReason({ desired, renamedFrom, changed }: Change<Derived>): string[] {
  if (!renamedFrom || !desired.query || changed.has("query")) return [];
  const isSame = sameSet(
    querySources(desired.query, parentName(renamedFrom)),
    querySources(desired.query, desired.schema),
  );
  return isSame ? [] : ["its unqualified names mean other tables in the new schema"];
}

export function namesInQuery(sql: string): string[] | undefined {
  const names = selectList(sql).map(({ name }) => name);
  return names.every((name) => name !== undefined) ? names : undefined;
}

export function validateColumnList(
  needsList: unknown,
  spec: { query: string; columns?: string[] },
): Problem[] {
  const message =
    "Snowflake needs a column list here, and the query does not name every column. Give columns.";
  return conflictIf(needsList && !spec.columns && !namesInQuery(spec.query), "columns", message);
}

/** The new object's columns, without running its query. Undefined, or without a type, where that takes a guess. */
export async function outputColumns(
  spec: Derived,
  world: World,
  replacing?: Change<Derived>,
): Promise<OutputColumn[] | undefined> {
  const sql = spec.query ?? "";
  const items = selectList(sql);
  const source = replacing && onlySource(sql, spec.schema);
  const available = source ? await liveColumns(source, world) : [];
  if (available.length > 0 && items.length === 1 && items[0]?.key === "*") return available;
  const before = replacing ? await liveColumns(replacing.live.name, world) : [];
  if (replacing && !replacing.changed.has("query") && items.some(({ name }) => !name)) return before;
  const oldItems = selectList(replacing?.live.values.query ?? replacing?.previous?.query ?? sql);
  return namesInQuery(sql)?.map((name, index) => {
    const key = items[index]?.key;
    const plain = available.find((column) => column.name === key);
    const unchanged = oldItems.some((item) => item.key === key)
      ? before.find((column) => column.name === name)
      : undefined;
    return { name, type: (plain ?? unchanged)?.type };
  });
}

export function columnList(
  relation: string,
  columns: readonly OutputColumn[] | undefined,
  governance: Governance,
): string {
  if (!columns)
    throw cannotPreserve(
      `${relation} needs a column list, and its query does not tell the columns`,
      "Give columns.",
    );
  const lost = [...governance.columns.keys()].find(
    (governed) => !columns.some(({ name }) => name === governed),
  );
  if (lost) {
    throw cannotPreserve(
      `The column ${lost} of ${relation} has a policy or tag and is not in the new query`,
      "Keep the column, or unset those first.",
    );
  }
  return inBrackets(columns.map(({ name, type }) => clauses(name, type, governance.columns.get(name))));
}

/** For the kinds whose column list needs no types. Empty unless one is declared or required. */
export async function nameList(
  relation: string,
  spec: Derived & { columns?: string[] },
  context: {
    governance: Governance;
    required?: boolean;
    world: World;
    replacing?: Change<Derived & { columns?: string[] }>;
  },
): Promise<string> {
  const { governance, required, world, replacing } = context;
  // A list that was only there for the old query says nothing about the new one.
  const names = replacing?.changed.has("query") ? replacing.desired.columns : spec.columns;
  if (!names && !required && governance.columns.size === 0) return "";
  const columns = names ?? (await outputColumns(spec, world, replacing))?.map(({ name }) => name);
  return columnList(
    relation,
    columns?.map((name) => ({ name })),
    governance,
  );
}
