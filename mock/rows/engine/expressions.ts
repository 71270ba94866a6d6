import { acceptType } from "../../sql/data-types";
import { isName, literal, type Token } from "../../sql/lexer";
import type { Parser } from "../../sql/parser";
import { list } from "../../result";
import { rewriteCall } from "./functions";
import { macro } from "./macros";
import { inside, split } from "./tree";
import { quoted, storedType } from "./values";

/** Words that a parenthesis may follow without making them a call. */
const NOT_CALLS = new Set(
  list("USING, OVER, JOIN, EXCEPT, EXCLUDE, RENAME, WHEN, LIMIT, LATERAL, SETS, END"),
);
const ARITHMETIC = list("+, -, *, /");
const COMPARISONS = list("=, <>, !=, <, <=, >, >=, LIKE, ILIKE");

export interface Surroundings {
  /** Rewrites a run of tokens, which may be a query. */
  rewrite(p: Parser): string;
  /** The SQL for a function whose value the mock knows. Bare names are asked about too, with no arguments. */
  known(name: string, values?: string[]): string | undefined;
}

export function spell({ type, value }: Token): string {
  if (type === "string") return literal(value);
  if (type === "variable" && /^\$\d+$/.test(value)) return `COLUMN${value.slice(1)}`;
  return type === "quoted" ? quoted(value) : value;
}

function cast(value: string, p: Parser, verb = "CAST"): string {
  const type = acceptType(p);
  if (type === undefined) throw p.unexpected();
  const stored = storedType(type);
  if (stored === "JSON") return macro("TO_VARIANT", value);
  if (stored === "VARCHAR") return macro("TO_VARCHAR", value);
  const source = value.startsWith("sf_GET(") ? macro("TO_VARCHAR", value) : value;
  return `${verb}(${source} AS ${stored})`;
}

function call(name: string, p: Parser, around: Surroundings): string {
  const parts = inside(p);
  if (name === "CAST" || name === "TRY_CAST") {
    const [value, type] = split(parts, "AS");
    if (!type) throw p.unexpected();
    return cast(around.rewrite(value!), type, name);
  }
  const values = (parts.sees("SELECT") ? [parts] : split(parts)).map((part) => around.rewrite(part));
  const known = around.known(name, values);
  if (known !== undefined) return known;
  // A macro cannot be a window function, and the translator's COUNT_IF can.
  let text = name === "COUNT_IF" && p.sees("OVER") ? `COUNT_IF(${values[0]})` : rewriteCall(name, values);
  for (let suffix; (suffix = p.acceptAny(["WITHIN GROUP", "IGNORE NULLS", "RESPECT NULLS", "OVER"]));) {
    text += p.sees("(") ? ` ${suffix} (${around.rewrite(inside(p))})` : ` ${suffix}`;
  }
  return text;
}

function named(p: Parser, around: Surroundings): string {
  const parts = [p.next()];
  while (p.word() === "." && p.word(1) !== "*" && p.accept(".")) parts.push(p.next());
  const name = parts.map(spell).join(".");
  if (p.sees("(")) return call(name, p, around);
  // A table goes by its last name, so a column needs no more than that.
  return around.known(name) ?? parts.slice(-2).map(spell).join(".");
}

function primary(p: Parser, around: Surroundings): string {
  const items = (): Parser[] => split(inside(p));
  if (p.sees("(")) return `(${around.rewrite(inside(p))})`;
  if (p.sees("CASE")) return `CASE ${around.rewrite(inside(p))} END`;
  if (p.sees("["))
    return rewriteCall(
      "ARRAY_CONSTRUCT",
      items().map((item) => around.rewrite(item)),
    );
  if (p.sees("{")) {
    const pairs = items().flatMap((pair) => [
      literal(pair.string()),
      (pair.expect(":"), around.rewrite(pair)),
    ]);
    return rewriteCall("OBJECT_CONSTRUCT", pairs);
  }
  if (p.peek(1).type === "number" && p.accept(".")) return `0.${p.next().value}`;
  return isName(p.peek()) && !NOT_CALLS.has(p.word()) ? named(p, around) : spell(p.next());
}

/** Snowflake compares and adds a part of a VARIANT as what it holds; the engine has to be told which. */
function coerced(value: string, p: Parser): string {
  if (!value.startsWith("sf_GET(")) return value;
  const compared = COMPARISONS.includes(p.word());
  if (p.sees("||") || (compared && p.peek(1).type === "string")) return macro("TO_VARCHAR", value);
  const numeric = ARITHMETIC.includes(p.word()) || (compared && p.peek(1).type === "number");
  return numeric ? `CAST(${value} AS DOUBLE)` : value;
}

/** Rewrites the next operand with its paths, subscripts and casts, or else the next keyword or operator. */
export function rewriteOperand(p: Parser, around: Surroundings): string {
  const first = p.peek();
  const isKeyword = first.type === "word" && !isName(first) && first.value !== "NULL";
  if (isKeyword || (first.type === "symbol" && !"([{.".includes(first.value))) return p.next().value;
  let value = primary(p, around);
  for (let inPath = false; ; inPath = true) {
    if (p.accept("::")) value = cast(value, p);
    else if (p.sees("[") && p.peek().start === p.peek(-1).end)
      value = macro("GET", value, around.rewrite(inside(p)));
    else if (p.accept(":") || (inPath && p.accept("."))) {
      const key = p.next();
      value = macro("GET", value, literal(key.type === "word" ? p.text([key]) : key.value));
    } else return coerced(value, p);
  }
}
