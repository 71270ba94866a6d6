import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { convertsInPlace, parseDataType, readDataType, sameDataType } from "../../provider/sql/data-types";
import { formatSeconds, parseLag, parseSeconds } from "../../provider/sql/durations";
import { parseSchedule, sameSchedule } from "../../provider/sql/schedules";
import { TextError } from "../../provider/sql/text-error";
import { SEEDED } from "./support";

describe("durations", () => {
  test.each([
    [90, "90 seconds"],
    ["60", "1 minute"],
    ["5m", "5 minutes"],
    ["\uFEFF1.5  Hours\r\n", "90 minutes"],
    ["1.1 hours", "66 minutes"],
    ["1 minute, 30 seconds", "90 seconds"],
    ["24 hour", "1 day"],
    [" Downstream", "DOWNSTREAM"],
  ])("%j is %s", (text, lag) => expect(parseLag(text)).toBe(lag));

  test.each(["", "-5", "0.5", "1,000", "1,5 hours", "1h 30", "5 months", "1e3", "9".repeat(20)])(
    "%j is refused",
    (text) => {
      expect(() => parseSeconds(text)).toThrow(TextError);
    },
  );

  test("come back from their text", () => {
    const seconds = fc
      .tuple(fc.nat(10_000), fc.constantFrom(1, 60, 3600, 86_400))
      .map(([count, unit]) => count * unit);
    fc.assert(
      fc.property(seconds, (value) => void expect(parseSeconds(formatSeconds(value))).toBe(value)),
      SEEDED,
    );
  });
});

describe("schedules", () => {
  test.each([
    ["1 hour", "60 MINUTES"],
    ["1 M", "1 MINUTE"],
    ["90s", "90 SECONDS"],
    ["1 day 2 hours 3 minutes", "1563 MINUTES"],
    ["using  cron 0 8 * * mon-fri europe/paris\r\n", "USING CRON 0 8 * * MON-FRI Europe/Paris"],
    ["0 8 1 1 1 utc", "USING CRON 0 8 1 1 1 UTC"],
    ["CRON 0 0 29 2 * Etc/GMT+5", "USING CRON 0 0 29 2 * Etc/GMT+5"],
    ["*/5 * L JUL FRIL Asia/Kolkata", "USING CRON */5 * L JUL FRIL Asia/Kolkata"],
  ])("%j is %s", (text, schedule) => expect(parseSchedule(text)).toBe(schedule));

  test.each([
    ["60", /no unit/],
    ["9 seconds", /out of range/],
    ["9 days", /out of range/],
    ["0 8 * * *", /five fields and a time zone/],
    ["0 8 * * * PST", /not a time zone/],
    ["0 8 * * * +02:00", /not a time zone/],
    ["0 8 * * * Mars/Olympus", /not a time zone/],
    ["0 8 * * 7 UTC", /Sunday is 0/],
    ["0 8 ? * 1#2 UTC", /has no \?/],
    ["60 8 * * * UTC", /not a valid cron/],
    ["*/0 8 * * * UTC", /not a valid cron/],
    ["0 8 31 2 * UTC", /not a valid cron/],
    ["0 8 L-3 * * UTC", /not a valid cron/],
    ["0 8 * * L UTC", /not a valid cron/],
  ])("%j is refused", (text, message) => expect(() => parseSchedule(text)).toThrow(message));

  test.each([
    ["0 8 * * MON-WED UTC", "00 8 * * 1,2,3 utc", true],
    ["0 8 * 4/3 * UTC", "0 8 * APR,JUL,OCT * UTC", true],
    ["0 8 * * 1/2 UTC", "0 8 * * 1,3,5 UTC", true],
    ["0 8 * * 5 UTC", "0 8 * * 5L UTC", false],
    ["0 8 * * 1 UTC", "0 8 1-31 * 1 UTC", false],
    ["0 8 * * * UTC", "0 8 * * * Europe/London", false],
    ["0 * * * * UTC", "1 hour", false],
  ])("%j and %j are the same: %s", (left, right, same) => {
    expect(sameSchedule(parseSchedule(left), parseSchedule(right))).toBe(same);
  });
});

describe("column types", () => {
  test.each([
    ["int", "NUMBER(38,0)"],
    [" Decimal ( 12 , 2 ) ", "NUMBER(12,2)"],
    ["double\tprecision", "FLOAT"],
    ["string", "VARCHAR"],
    ["char", "VARCHAR(1)"],
    ["datetime", "TIMESTAMP_NTZ(9)"],
    ["timestamp(3) with time zone", "TIMESTAMP_TZ(3)"],
    ["time(0)", "TIME(0)"],
    ["vector(float, 3)", "VECTOR(FLOAT,3)"],
  ])("%j is %s", (text, type) => expect([parseDataType(text), parseDataType(type)]).toEqual([type, type]));

  test.each([
    "",
    "NUMBER(39)",
    "NUMBER(2,3)",
    "VARCHAR(0)",
    "DATE(1)",
    "TIME(10)",
    "VECTOR(INT,0)",
    "INT NOT NULL",
  ])("%j is refused", (text) => expect(() => parseDataType(text)).toThrow(TextError));

  test.each([
    [{ type: "FIXED", precision: 38, scale: 0 }, "integer"],
    [{ type: "TEXT", length: 16_777_216, precision: null }, "text"],
    [{ type: "TEXT", length: 134_217_728 }, "text"],
    [{ type: "TIMESTAMP_LTZ", precision: 0, scale: 9 }, "timestamp_ltz"],
    [{ type: "VECTOR", dimension: 3, vectorElementType: { type: "FIXED" } }, "vector(int,3)"],
  ])("%j is reported for %s", (cell, declared) => {
    expect(sameDataType(readDataType(JSON.stringify(cell)).type, parseDataType(declared))).toBe(true);
  });

  test.each([
    ["VARCHAR(10)", "VARCHAR", true],
    ["NUMBER(10,2)", "NUMBER(12,2)", true],
    ["VARCHAR(10)", "VARCHAR(9)", false],
    ["NUMBER(10,2)", "NUMBER(12,3)", false],
    ["BINARY(1)", "BINARY(2)", false],
  ])("%s becomes %s in place: %s", (live, declared, can) => {
    expect([sameDataType(live, declared), convertsInPlace(live, declared)]).toEqual([false, can]);
  });
});
