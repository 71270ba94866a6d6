import { startsLaterClause } from "../../sql/name-uses";
import { isKeyword, type Token, tokenize } from "../../sql/tokens";
import { isKnown, sourcesOf } from "../lookups";
import type { Rule } from "../../model/rule";

const CONTEXT_WORDS = [
  "CURRENT_DATE",
  "CURRENT_TIME",
  "CURRENT_TIMESTAMP",
  "CURRENT_USER",
  "LOCALTIME",
  "LOCALTIMESTAMP",
];
const CHANGING_FUNCTIONS = ["RANDOM", "SYSDATE", "GETDATE", "SYSTIMESTAMP", "CURRENT_ROLE"];
/** Hybrid tables have a rule of their own. */
const BAD_BASES = ["View", "MaterializedView", "DynamicTable"];

function forbiddenAt(tokens: readonly Token[], index: number): string | undefined {
  const { key } = tokens[index] as Token;
  const is = (...words: string[]): boolean => isKeyword(tokens, index, ...words);
  const isCall = tokens[index + 1]?.key === "(";
  if (is("JOIN") && !isKeyword(tokens, index + 1, "LATERAL", "TABLE")) return "a join";
  if (is("ORDER")) return "ORDER BY";
  if (is("HAVING", "LIMIT") && startsLaterClause(tokens, index)) return key;
  if (is("OVER") && isCall) return "a window function";
  const isNested = is("SELECT") && tokens[index - 1]?.key === "(";
  if (isNested && /^(IN|EXISTS|SELECT|[,=<>!]+)$/.test(tokens[index - 2]?.key ?? "")) return "a subquery";
  return is(...CONTEXT_WORDS) || (isCall && is(...CHANGING_FUNCTIONS))
    ? `${key}, whose value changes`
    : undefined;
}

export const materializedViewRules: Rule[] = [
  {
    code: "materialized-view-query",
    severity: "error",
    doc: "A materialized view reads one table, with no join, HAVING, ORDER BY, LIMIT, window function, subquery or function whose value changes.",
    *check({ program }) {
      for (const entry of program.ofKind("MaterializedView")) {
        const tokens = tokenize(String(entry.spec.query ?? ""));
        const found = tokens.map((_, index) => forbiddenAt(tokens, index)).find(Boolean);
        const what = found ?? (entry.sources.length > 1 && "more than one table");
        const message = `A materialized view cannot have ${what}. Take it out, or use a dynamic or an interactive table.`;
        if (what) yield { entry, property: "query", message };
      }
    },
  },
  {
    code: "materialized-view-base",
    severity: "error",
    doc: "A materialized view reads a view, another materialized view or a dynamic table.",
    *check({ program }) {
      for (const entry of program.ofKind("MaterializedView")) {
        const base = sourcesOf(program, entry).find(({ kind }) => BAD_BASES.includes(kind));
        if (!base) continue;
        const message = `${base.label} cannot be the base of a materialized view. Read a table, or use a dynamic table instead.`;
        yield { entry, property: "query", message };
      }
    },
  },
  {
    code: "interactive-view-base",
    severity: "error",
    doc: "A materialized view must have `interactive: true` on an interactive table, and may not have it on any other.",
    *check({ program }) {
      for (const entry of program.ofKind("MaterializedView")) {
        const [base] = sourcesOf(program, entry);
        if (!base || !isKnown(entry, "interactive")) continue;
        const property = "interactive";
        if (base.kind === "InteractiveTable" && !entry.spec.interactive)
          yield { entry, property, message: `${base.label} takes only interactive views. Set it to true.` };
        if (base.kind === "Table" && entry.spec.interactive)
          yield {
            entry,
            property,
            message: `${base.label} is not interactive. Leave it out, or read an interactive table.`,
          };
      }
    },
  },
  {
    code: "interactive-resample",
    severity: "error",
    doc: "A query uses RESAMPLE on an interactive table.",
    *check({ program }) {
      for (const table of program.ofKind("InteractiveTable")) {
        for (const entry of program.readersOf(table.name).filter(({ sources }) => sources.length === 1)) {
          const tokens = tokenize(String(entry.spec.query));
          const resamples = tokens.some(
            (_, index) => isKeyword(tokens, index, "RESAMPLE") && tokens[index + 2]?.key === "USING",
          );
          const message = `Snowflake has no RESAMPLE on ${table.label}. Resample its source instead.`;
          if (resamples) yield { entry, property: "query", message };
        }
      }
    },
  },
];
