import { parseExpression } from "./fragments";
import { sqlKey } from "./queries";
import { excerpt, TextError } from "./text-error";
import { splitAtCommas, tokenize, unwrap } from "./tokens";

const METHODS = ["EQUALITY", "SUBSTRING", "GEO", "FULL_TEXT"];

/** One method on one column, such as `EQUALITY(region)`. */
export function parseSearchTarget(text: string): string {
  const [method, ...rest] = tokenize(text);
  const inner = unwrap(rest);
  const targets = splitAtCommas(inner).filter((item) => item[0]?.key !== "ANALYZER");
  const isOneTarget = inner.length < rest.length && targets.length === 1 && inner[0] && inner[0].key !== "*";
  if (METHODS.includes(method?.key ?? "") && isOneTarget) return parseExpression(text);
  throw new TextError(
    `${excerpt(text)} is not a search target. Write one of ${METHODS.join(", ")} on one column: EQUALITY(id).`,
  );
}

export function searchTargetKey(target: string): string {
  return sqlKey(target).replace(" , ANALYZER => 'DEFAULT_ANALYZER'", "");
}
