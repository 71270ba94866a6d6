import type { Value } from "./kind";
import { DOWNSTREAM, lagSeconds, parseLag } from "../sql/durations";
import { parseBody, parseExpression, parseQuery } from "../sql/fragments";
import { literal } from "../sql/literals";
import { sameSql, splitClusteringKey } from "../sql/queries";
import { parseSchedule, sameSchedule } from "../sql/schedules";
import { excerpt, TextError, unlessUnreadable } from "../sql/text-error";
import { cellText, listOf, parsedScalar, parsedText, readWith } from "./values";

const MIN_LAG_SECONDS = 60;

export function sameMeaning(live: string, declared: string): boolean {
  return unlessUnreadable(() => sameSql(live, declared)) ?? false;
}

function sqlText(parse: (source: string) => string): Value<string> {
  return { schema: parsedText(parse, "Sql | string"), read: cellText, equal: sameMeaning, isSql: true };
}

export const query = sqlText(parseQuery);
export const alertCondition = sqlText((source) => parseQuery(source, ["SELECT", "WITH", "SHOW", "CALL"]));
export const body = sqlText(parseBody);
export const expression = sqlText(parseExpression);

export function clusteringKey(least: number): Value<string[]> {
  return {
    schema: listOf(parsedText(parseExpression), least),
    read: readWith(splitClusteringKey),
    equal: (live, declared) =>
      live.length === declared.length &&
      live.every((key, index) => sameMeaning(key, declared[index] as string)),
  };
}

export function lag(options: { downstream: boolean }): Value<string> {
  return {
    schema: parsedScalar((text) => {
      const parsed = parseLag(text);
      if (parsed === DOWNSTREAM && !options.downstream) {
        throw new TextError(
          'Snowflake documents DOWNSTREAM for dynamic tables only. Give a lag such as "5 minutes".',
        );
      }
      if ((lagSeconds(parsed) ?? Infinity) >= MIN_LAG_SECONDS) return parsed;
      throw new TextError(
        `${excerpt(text)} is under Snowflake's minimum. Use "1 minute" (60 seconds) or more.`,
      );
    }, "string | number"),
    render: (value) => (value === DOWNSTREAM ? value : literal(value)),
    read: readWith(parseLag),
  };
}

export const schedule: Value<string> = {
  schema: parsedText(parseSchedule),
  render: literal,
  read: readWith((text) => unlessUnreadable(() => parseSchedule(text)) ?? text),
  equal: (live, declared) => unlessUnreadable(() => sameSchedule(parseSchedule(live), declared)) ?? false,
};
