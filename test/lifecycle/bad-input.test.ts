import { describe, expect, it } from "vitest";
import { kindNamed } from "../../provider/kinds";
import { parseInputs } from "../../provider/model/inputs";
import { readSettings, readSwitches, refuseUnknownSettings } from "../../provider/model/settings";
import { everyKind } from "../kinds/fixtures";

function parse(key, changes) {
  const { kind, ...args } = everyKind()[key];
  return parseInputs(kindNamed(kind), { ...args, ...changes });
}

describe("bad input", () => {
  it.each([
    ["batch", { warehouseSize: "small" }, "warehouseSize", "Did you mean size?"],
    ["batch", { auto_suspend: 5 }, "auto_suspend", "Did you mean autoSuspend?"],
    ["batch", { size: "huge" }, "size", "Use one of XSMALL"],
    ["batch", { size: "x4large", maxClusterCount: 11 }, "maxClusterCount", "at most 10 clusters"],
    ["batch", { name: "my wh" }, "name", "double quotes"],
    ["batch", { name: "x".repeat(256) }, "name", "at most 255"],
    ["api", { size: "5X-Large" }, "size", "X4LARGE"],
    ["api", { autoSuspend: 600 }, "autoSuspend", "24 hours"],
    ["api", { minClusterCount: 5, maxClusterCount: 4 }, "minClusterCount", "above maxClusterCount"],
    ["paid", { targetLag: "45 seconds" }, "targetLag", "60 seconds"],
    ["paid", { query: "SELECT 1 FROM t; DROP TABLE t" }, "query", "A second statement"],
    ["paid", { schema: "serving" }, "schema", "DATABASE.SCHEMA"],
    ["live", { clusterBy: undefined }, "clusterBy", "required"],
    ["live", { clusterBy: [] }, "clusterBy", "at least 1"],
    ["live", { clusterBy: ["id) AS SELECT 1 --"] }, "clusterBy[0]", "brackets"],
    ["live", { warehouse: undefined }, "warehouse", "needs a standard warehouse"],
    ["orders", { columns: [{ name: "id", type: "INTEGR" }] }, "columns[0].type", "not a column type"],
    ["orders", { columns: [{ name: "id", type: "INT", nulable: true }] }, "columns[0]", "nulable"],
    ["morning", { schedule: "USING CRON 0 25 * * * UTC" }, "schedule", "not a valid cron"],
    ["morning", { schedule: "USING CRON 0 8 * * * PST" }, "schedule", "not a time zone"],
    ["morning", { schedule: "0 8 * * *" }, "schedule", "and a time zone"],
    ["root", { body: "BEGIN SELECT 1; END; DROP TABLE t" }, "body", "its own END"],
    ["alert", { condition: "SELECT 1)) THEN DROP TABLE t --" }, "condition", "brackets"],
  ])("for %s, %j names the property and the remedy", (key, changes, property, remedy) => {
    expect(parse(key, changes).problems).toEqual([
      expect.objectContaining({ property, message: expect.stringContaining(remedy) }),
    ]);
  });

  it("in a setting names it", () => {
    expect(() => readSettings((key) => ({ "snowplan:concurrency": "many" })[key])).toThrow(
      "snowplan:concurrency",
    );
    expect(() => refuseUnknownSettings(["snowplan:nameprefix"])).toThrow("snowplan:namePrefix");
    expect(() => readSwitches({ SNOWPLAN_ADOPT: "maybe" })).toThrow("SNOWPLAN_ADOPT");
  });
});

describe("input as people type it", () => {
  it.each([
    ["batch", "size", ["XSMALL", "x-small", " X-Small ", "xs", "x_small"]],
    ["batch", "autoSuspend", [300, "300", "5 minutes", "5m"]],
    ["paid", "targetLag", ["1 hour", "60 minutes", "1H", 3600, "59 minutes, 60 seconds"]],
    ["paid", "query", ["SELECT 1 FROM t", "\uFEFFSELECT 1 FROM t;\r\n"]],
    ["root", "schedule", ["USING CRON 0 8 * * MON UTC", "using  cron 0 8 * * mon utc", "0 8 * * mon UTC"]],
    ["child", "after", [["SHOP.SERVING.ROOT"], "root", ["serving.root", ' shop . serving . "ROOT" ']]],
  ])("gives one %s.%s", (key, property, spellings) => {
    const parsed = spellings.map((value) => parse(key, { [property]: value }));
    expect(parsed.flatMap(({ problems }) => problems)).toEqual([]);
    expect(new Set(parsed.map(({ spec }) => JSON.stringify(spec[property]))).size).toBe(1);
  });
});
