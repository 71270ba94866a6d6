import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { columnRebuildReasons } from "../../provider/kinds/relations/columns";
import { validateHybridTable } from "../../provider/kinds/relations/hybrid/validation";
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
    ["0 8 * * 1,,2 UTC", /not a valid cron/],
    ["0,60 8 * * * UTC", /not a valid cron/],
  ])("%j is refused", (text, message) => expect(() => parseSchedule(text)).toThrow(message));

  test.each([
    ["0 8 * * MON-WED UTC", "00 8 * * 1,2,3 utc", true],
    ["0 8 * 4/3 * UTC", "0 8 * APR,JUL,OCT * UTC", true],
    ["0 8 * * 1/2 UTC", "0 8 * * 1,3,5 UTC", true],
    ["*/15,*/20 8 * * * UTC", "0,15,20,30,40,45 8 * * * UTC", true],
    ["0 8 1,L,1-2 JUL,6-7 MON-WED,2,SUN UTC", "0 8 1,2,L 6,7 0-3 UTC", true],
    ["/30 8 * * * UTC", "0,30 8 * * * UTC", true],
    ["0 8 * * L UTC", "0 8 * * SAT UTC", true],
    ["0 8 * * 1,5L UTC", "0 8 * * 1,5 UTC", false],
    ["0 8 * * 5 UTC", "0 8 * * 5L UTC", false],
    ["0 8 * * 1 UTC", "0 8 1-31 * 1 UTC", false],
    ["0 8 * * * UTC", "0 8 * * * Europe/London", false],
    ["0 * * * * UTC", "1 hour", false],
  ])("%j and %j are the same: %s", (left, right, same) => {
    expect(sameSchedule(parseSchedule(left), parseSchedule(right))).toBe(same);
  });
});

describe("column types", () => {
  const INT = { type: "FIXED", precision: 38, scale: 0, nullable: true };
  const TEXT = { type: "TEXT", length: 16_777_216, nullable: true };
  const ADDRESS = {
    type: "OBJECT",
    fields: [
      { fieldName: "city", fieldType: { ...TEXT, nullable: false } },
      { fieldName: "zip", fieldType: INT },
    ],
  };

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
    ["decfloat(38)", "DECFLOAT"],
    ["file", "FILE"],
    ["IpAddress", "IPADDRESS"],
    ["ARRAY(NUMBER(10,0))", "ARRAY(NUMBER(10,0))"],
    ["array( array(int not null) )", "ARRAY(ARRAY(NUMBER(38,0) NOT NULL))"],
    ["map(string, double precision not null)", "MAP(VARCHAR, FLOAT NOT NULL)"],
    ["object()", "OBJECT()"],
    [
      'object(city text not null, "Zip" int, "a ""b"")" date, "from" object)',
      'OBJECT(city VARCHAR NOT NULL, Zip NUMBER(38,0), "a ""b"")" DATE, "from" OBJECT)',
    ],
    ["period(timestamp_ltz)", "PERIOD(TIMESTAMP_LTZ(9))"],
    ["interval year(2) to month", "INTERVAL YEAR(2) TO MONTH"],
    ["interval day to second (3)", "INTERVAL DAY(9) TO SECOND(3)"],
    ["interval hour", "INTERVAL HOUR(9)"],
    ["interval second(5, 6)", "INTERVAL SECOND(5,6)"],
    ['shop.types."Age"', 'SHOP.TYPES."Age"'],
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
    "VARCAHR",
    "DECFLOAT(10)",
    "ARRAY()",
    "ARRAY(INT, INT)",
    "ARRAY(INT) DEFAULT (1)",
    "ARRAY(INT), b ARRAY(INT)",
    "OBJECT(INT)",
    "OBJECT(a INT, a DATE)",
    "MAP",
    "MAP(FLOAT, INT)",
    "PERIOD",
    "PERIOD(INT)",
    "INTERVAL",
    "INTERVAL MONTH TO DAY",
    "INTERVAL HOUR TO DAY",
    "INTERVAL DAY(1,2)",
    "INTERVAL DAY TO HOUR(2)",
  ])("%j is refused", (text) => expect(() => parseDataType(text)).toThrow(TextError));

  test.each([
    [{ type: "FIXED", precision: 38, scale: 0 }, "integer"],
    [{ type: "TEXT", length: 16_777_216, precision: null }, "text"],
    [{ type: "TEXT", length: 134_217_728 }, "text"],
    [{ type: "TIMESTAMP_LTZ", precision: 0, scale: 9 }, "timestamp_ltz"],
    [{ type: "VECTOR", dimension: 3, vectorElementType: { type: "FIXED" } }, "vector(int,3)"],
    [{ type: "DECFLOAT", precision: 38 }, "decfloat"],
    [{ type: "FILE", outputType: "OBJECT" }, "file"],
    [{ type: "ARRAY", elementType: INT }, "array(int)"],
    [{ type: "MAP", keyType: { ...TEXT, nullable: false }, valueType: TEXT }, "map(text, text)"],
    [ADDRESS, "object(city text not null, zip int)"],
    [{ type: "PERIOD" }, "period(date)"],
    [{ type: "INTERVAL_DAY_TIME", precision: 9, scale: 3 }, "interval day to second"],
    [{ type: "INTERVAL_YEAR_MONTH" }, "interval month(2)"],
    [ADDRESS, "shop.types.address"],
  ])("%j is reported for %s", (cell, declared) => {
    expect(sameDataType(readDataType(JSON.stringify(cell)).type, parseDataType(declared))).toBe(true);
  });

  test.each([
    [{ type: "ARRAY", elementType: INT }, "array"],
    [{ type: "ARRAY" }, "array(int)"],
    [{ type: "ARRAY", elementType: INT }, "array(number(10,0))"],
    [{ type: "ARRAY", elementType: INT }, "array(int not null)"],
    [ADDRESS, "object(CITY text not null, zip int)"],
    [ADDRESS, "object(zip int, city text not null)"],
    [ADDRESS, "object(city text(10) not null, zip int)"],
    [{ type: "INTERVAL_YEAR_MONTH" }, "date"],
    [{ type: "DATE" }, "period(date)"],
  ])("%j is not reported for %s", (cell, declared) => {
    expect(sameDataType(readDataType(JSON.stringify(cell)).type, parseDataType(declared))).toBe(false);
  });

  test.each([
    ["PERIOD", "PERIOD(DATE)", "PERIOD(TIME(9))", 1],
    ["NUMBER(3,0)", "NUMBER(3,0)", "SHOP.TYPES.AGE", 1],
    ["PERIOD", "PERIOD(DATE)", "PERIOD(DATE)", 0],
    ["VARCHAR(16777216)", "VARCHAR(16777216)", "VARCHAR", 0],
  ])("reported as %s, an edit from %s to %s has %i reasons to rebuild", (...row) => {
    const [live, previous, declared] = row.map((type) => ({ name: "C", type }));
    const diff = { kept: [{ live, previous, declared }], added: [], dropped: [] };
    expect(columnRebuildReasons(diff)).toHaveLength(row[3]);
  });

  test("a hybrid table takes no structured type", () => {
    const columns = ["NUMBER(38,0)", "ARRAY", "ARRAY(DATE)"].map((type, index) => ({
      name: `C${index}`,
      type,
    }));
    expect(validateHybridTable({ columns, primaryKey: ["C0"] })).toMatchObject([
      { message: expect.stringContaining("C2 has a structured type") },
    ]);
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
