import { SqlError } from "../errors";
import { Parser } from "./parser";

export type Scalar = string | number | boolean | null;
type Operator = (left: Scalar, right: Scalar) => Scalar;

const strict =
  (operate: (left: NonNullable<Scalar>, right: NonNullable<Scalar>) => Scalar): Operator =>
  (left, right) =>
    left === null || right === null ? null : operate(left, right);

const comparison = (holds: (order: number) => boolean): Operator =>
  strict((left, right) => {
    if (typeof left !== typeof right) return holds(Number(left) - Number(right));
    return holds(left < right ? -1 : Number(left > right));
  });

const or: Operator = (a, b) => (a || b ? true : a === null || b === null ? null : false);
const not = (value: Scalar): Scalar => (value === null ? null : !value);
const equals = comparison((order) => order === 0);
const differs = comparison((order) => order !== 0);

/** From the loosest binding to the tightest. */
const LEVELS: Record<string, Operator>[] = [
  { OR: or },
  { AND: (a, b) => not(or(not(a), not(b))) },
  {
    "=": equals,
    "<>": differs,
    "!=": differs,
    "<": comparison((order) => order < 0),
    "<=": comparison((order) => order <= 0),
    ">": comparison((order) => order > 0),
    ">=": comparison((order) => order >= 0),
  },
  {
    "+": strict((a, b) => Number(a) + Number(b)),
    "-": strict((a, b) => Number(a) - Number(b)),
    "||": strict((a, b) => `${a}${b}`),
  },
  { "*": strict((a, b) => Number(a) * Number(b)) },
];
const COMPARISON_LEVEL = 2;

function operand(p: Parser): Scalar {
  if (p.sees("(")) return p.parenthesized(() => binary(p, 0));
  if (p.peek().type === "string") return p.string();
  const word = p.acceptAny(["TRUE", "FALSE", "NULL"]);
  if (word === undefined) return p.number();
  return word === "NULL" ? null : word === "TRUE";
}

function binary(p: Parser, level: number): Scalar {
  const operators = LEVELS[level];
  if (!operators) return operand(p);
  if (level === COMPARISON_LEVEL && p.accept("NOT")) return not(p.nested(() => binary(p, level)));
  let value = binary(p, level + 1);
  while (Object.hasOwn(operators, p.word())) value = operators[p.next().value]!(value, binary(p, level + 1));
  const test =
    level === COMPARISON_LEVEL ? p.acceptAny(["IS NULL", "IS NOT NULL", "IN", "NOT IN"]) : undefined;
  if (test === undefined) return value;
  const holds = test.endsWith("NULL")
    ? value === null
    : p.listOf(() => equals(value, binary(p, 0))).reduce((found, match) => or(found, match));
  return test.includes("NOT") ? not(holds) : holds;
}

/** The value of an expression made only of literals and operators; undefined for any other. */
export function constant(expression: string): Scalar | undefined {
  try {
    const p = new Parser(expression);
    const value = binary(p, 0);
    return p.done ? value : undefined;
  } catch (error) {
    if (error instanceof SqlError) return undefined;
    throw error;
  }
}
