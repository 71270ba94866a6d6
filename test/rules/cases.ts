import { UNKNOWN } from "../../provider/model/inputs";
import { interactive, resource, scaling, SCHEMA, standard } from "./program";

type Entry = ReturnType<typeof resource>;

export interface Case {
  program: Entry[];
  config?: Record<string, string>;
  connection?: string;
}

interface Cases {
  /** Each with a part of its message. */
  fires: [says: string, Entry[] | Case][];
  silent: (Entry[] | Case)[];
}

export const table = (name: string, inputs = {}) =>
  resource("Table", name, { columns: [{ name: "id", type: "int" }], ...inputs });
const reading = (source: string) => ({ query: `SELECT id FROM ${source}` });
export const dynamic = (name: string, source: string, inputs = {}) =>
  resource("DynamicTable", name, {
    ...reading(source),
    warehouse: "batch",
    targetLag: "5 minutes",
    ...inputs,
  });
export const served = (name: string, source: string, inputs = {}) =>
  resource("InteractiveTable", name, { ...reading(source), warehouse: "batch", clusterBy: "id", ...inputs });
const view = (name: string, source: string) => resource("View", name, reading(source));
export const materialized = (name: string, source: string, inputs = {}) =>
  resource("MaterializedView", name, { ...reading(source), warehouse: "batch", ...inputs });
export const attached = (name: string, warehouse = "api") =>
  resource("AttachedTable", name, { warehouse, table: `${SCHEMA}.${name}` });
export const fallback = (to = "batch") =>
  resource("FallbackWarehouse", "api", { warehouse: "api", fallback: to });
export const task = (name: string, after: string[] | string = [], inputs = {}) =>
  resource("Task", name, {
    body: "SELECT 1",
    ...(after.length > 0 ? { after } : { schedule: "1 hour" }),
    ...inputs,
  });
export const many = (count: number, make: (index: number) => Entry) =>
  Array.from({ length: count }, (_, index) => make(index));

const api = interactive("api");
const morning = (inputs: object) => scaling("morning", "0 8 * * * UTC", inputs);
const evening = (inputs: object) => scaling("evening", "0 20 * * * UTC", inputs);
const sleeper = (inputs = {}) => standard("batch", { autoResume: false, ...inputs });
const summary = (query: string) => [materialized("m", "t", { query })];
const chain = (length: number) => many(length, (index) => task(`t${index}`, index ? [`t${index - 1}`] : []));
const fan = (width: number) => [task("root"), ...many(width, (index) => task(`t${index}`, ["root"]))];
const writing = (body: string) => [served("live", "t"), task("w", [], { body })];
const at = (cron: string) => [task("t", [], { schedule: `USING CRON ${cron}` })];
const onStandard = (...program: Entry[]) => ({ program, config: { edition: "standard" } });
const capped = (maxMonthlyCredits: string, ...program: Entry[]) => ({
  program,
  config: { maxMonthlyCredits },
});
const onFull = (inputs: object) => [
  table("t"),
  dynamic("a", "t", { refreshMode: "full", ...inputs }),
  dynamic("b", "a", { refreshMode: "incremental" }),
];
const grouped = { query: "SELECT id FROM t GROUP BY id" };
const container = (kind: string, inputs = {}) =>
  kind === "Database"
    ? resource(kind, "shop", inputs)
    : resource(kind, "serving", { database: "shop", ...inputs });
const publicSchema = (inputs = {}) => [resource("Schema", "public", { database: "shop", ...inputs })];
const refreshed = { targetLag: "5 minutes" };

export const CASES: Record<string, Cases> = {
  "duplicate-object": {
    fires: [['Table "t" also declares SHOP.SERVING.T', [table("t"), view("T", "u")]]],
    silent: [[table("t"), table('"t"'), task("t")]],
  },
  "needs-warehouse": {
    fires: [
      ["needs a standard warehouse", [served("a", "t", { warehouse: undefined })]],
      ["reading its policies", [table("t", { joinPolicy: { name: "p" } })]],
    ],
    silent: [
      [served("a", "t", { warehouse: UNKNOWN })],
      { program: [served("a", "t", { warehouse: undefined })], connection: "BATCH" },
    ],
  },
  "needs-interactive-warehouse": {
    fires: [
      ['AttachedTable "t": warehouse', [standard("api"), attached("t")]],
      ['FallbackWarehouse "api": warehouse', [standard("api"), fallback()]],
    ],
    silent: [[api, attached("t"), fallback()], [attached("t")]],
  },
  "needs-standard-warehouse": {
    fires: [
      ['DynamicTable "a": warehouse', [api, dynamic("a", "t", { warehouse: "api" })]],
      ["initializationWarehouse", [api, served("a", "t", { ...refreshed, initializationWarehouse: "api" })]],
      ['ScalingTask "morning": warehouse', [api, morning({ warehouse: "api", action: "resume" })]],
      ["fallback:", [interactive("other"), fallback("other")]],
      [
        "the connection's warehouse",
        { program: [api, served("a", "t", { warehouse: undefined })], connection: "API" },
      ],
    ],
    silent: [
      {
        program: [api, attached("t"), fallback(), served("a", "t"), task("t"), morning({ action: "resume" })],
        connection: "API",
      },
    ],
  },
  "too-many-attached": {
    fires: [
      ["101 attached tables, and takes 100", many(101, (index) => attached(`t${index}`))],
      ["takes 1", { program: [attached("a"), attached("b")], config: { maxAttachedTables: "1" } }],
    ],
    silent: [[...many(100, (index) => attached(`t${index}`)), attached("t", "other")]],
  },
  "fallback-cannot-resume": {
    fires: [['Warehouse "batch" suspends', [sleeper(), fallback()]]],
    silent: [
      [standard("batch"), fallback()],
      [sleeper({ autoSuspend: "never" }), fallback()],
      [sleeper({ autoSuspend: UNKNOWN }), fallback()],
      [sleeper(), fallback(), morning({ target: "batch", action: "resume" })],
    ],
  },
  "over-budget": {
    fires: [
      [
        '"big": The stack can use 1314 credits a month, 876 of them',
        capped("1000", api, interactive("big", { size: "small" })),
      ],
      ["has no limit", capped("1000000", standard("batch", { queryAccelerationMaxScaleFactor: 0 }))],
    ],
    silent: [
      [api],
      capped("438", api),
      capped("0"),
      capped("1", interactive("api", { suspended: true, autoResume: UNKNOWN })),
    ],
  },
  "warehouse-cannot-resume": {
    fires: [
      ['DynamicTable "a"', [sleeper(), dynamic("a", "t")]],
      ['Task "t"', [sleeper(), task("t", [], { warehouse: "batch" })]],
    ],
    silent: [
      [standard("batch"), dynamic("a", "t")],
      [sleeper(), task("t"), task("u", [], { warehouse: "batch", enabled: false })],
    ],
  },
  "attached-without-base": {
    fires: [
      [
        "Attach SHOP.SERVING.T to API",
        [materialized("m", "t", { interactive: true }), attached("m"), attached("t", "other")],
      ],
    ],
    silent: [[materialized("m", "t", { interactive: true }), attached("m"), attached("t")], [attached("m")]],
  },
  "no-fallback": {
    fires: [["Declare a FallbackWarehouse", [api]]],
    silent: [[api, fallback(), standard("batch")]],
  },
  "fallback-smaller": {
    fires: [["Make it SMALL or larger", [interactive("api", { size: "s" }), standard("batch"), fallback()]]],
    silent: ["s", UNKNOWN].map((size) => [
      interactive("api", { size: "s" }),
      standard("batch", { size }),
      fallback(),
    ]),
  },
  "interactive-timeout": {
    fires: [0, 6].map((statementTimeoutInSeconds) => [
      "after 5 seconds",
      [interactive("api", { statementTimeoutInSeconds })],
    ]),
    silent: [
      [
        api,
        interactive("b", { statementTimeoutInSeconds: 5 }),
        standard("c", { statementTimeoutInSeconds: 60 }),
      ],
    ],
  },
  "scaling-beyond-limit": {
    fires: [
      ["2 is above maxClusterCount, which is 1", [api, morning({ minClusterCount: 2 })]],
      [
        "4 is above maxClusterCount, which is 3",
        [interactive("api", { maxClusterCount: 3 }), morning({ minClusterCount: 4 })],
      ],
      [
        "4 is above maxClusterCount, which is 3",
        [api, morning({ minClusterCount: 4 }), evening({ maxClusterCount: 3 })],
      ],
      ["from 1 to 10", [api, morning({ maxClusterCount: 11 })]],
      ["at size", [api, morning({ size: "5XL" })]],
      ["at most 10 clusters", [standard("api", { maxClusterCount: 11 }), morning({ size: "4XL" })]],
      ["at most 10 clusters", [standard("api", { size: "4XL" }), morning({ maxClusterCount: 11 })]],
      ["Generation 2", [standard("api", { generation: 2 }), morning({ size: "5XL" })]],
    ],
    silent: [
      [interactive("api", { maxClusterCount: 3 }), morning({ minClusterCount: 3 })],
      [api, morning({ minClusterCount: 3 }), evening({ maxClusterCount: 3 })],
      [api, morning({ minClusterCount: 3 }), evening({ maxClusterCount: UNKNOWN })],
      [
        standard("api"),
        morning({ size: "4XL", maxClusterCount: 10 }),
        evening({ size: "small", maxClusterCount: 50 }),
      ],
      [interactive("api", { maxClusterCount: UNKNOWN }), morning({ minClusterCount: 3 })],
      [interactive("api", { adopt: true }), morning({ minClusterCount: 3 })],
      [morning({ minClusterCount: 3 })],
    ],
  },
  "scaling-conflict": {
    fires: [
      [
        'size: ScalingTask "morning" also sets it',
        [interactive("api", { size: "s" }), morning({ size: "m" })],
      ],
      [
        "suspended:",
        [
          interactive("api", { suspended: false }),
          morning({ action: "resume" }),
          evening({ action: "suspend" }),
        ],
      ],
    ],
    silent: [
      [
        interactive("api", { size: "s" }),
        morning({ minClusterCount: 1 }),
        evening({ size: "m", enabled: false }),
      ],
    ],
  },
  "scaling-order": {
    fires: [
      [
        "3 is above maxClusterCount, which is 1",
        [api, morning({ minClusterCount: 3, maxClusterCount: 3 }), evening({ maxClusterCount: 1 })],
      ],
    ],
    silent: [
      [
        api,
        scaling("early", "0 7 * * * UTC", { maxClusterCount: 3 }),
        morning({ minClusterCount: 3 }),
        evening({ minClusterCount: 1, maxClusterCount: 1 }),
      ],
    ],
  },
  "never-resumed": {
    fires: [["stays suspended", [interactive("api", { autoResume: false }), evening({ action: "suspend" })]]],
    silent: [
      [api, evening({ action: "suspend" })],
      [
        interactive("api", { autoResume: false }),
        evening({ action: "suspend" }),
        morning({ action: "resume" }),
      ],
    ],
  },
  "query-cycle": {
    fires: [
      ["It reads itself.", [dynamic("a", "a")]],
      [
        '"a": query: It reads itself, through View "b"',
        [dynamic("below", "a"), dynamic("a", "b"), view("b", "a")],
      ],
    ],
    silent: [[table("t"), view("a", "t"), view("b", "t"), dynamic("c", "a, b"), dynamic("d", "raw.d")]],
  },
  "no-base-table": {
    fires: [["reads no table", [dynamic("a", "VALUES (1)")]]],
    silent: [[dynamic("a", "t"), dynamic("b", "IDENTIFIER('t')"), dynamic("c", "t", { query: UNKNOWN })]],
  },
  "interactive-source": {
    fires: [
      ['reads InteractiveTable "live"', [served("live", "t"), view("v", "live"), dynamic("a", "v")]],
      ['reads MaterializedView "m"', [materialized("m", "t", { interactive: true }), dynamic("a", "m")]],
    ],
    silent: [[dynamic("a", "t"), served("live", "a", refreshed), served("copy", "live", refreshed)]],
  },
  "lag-below-source": {
    fires: [
      [
        '5 minutes is below the 1 hour of DynamicTable "a"',
        [dynamic("a", "t", { targetLag: 3600 }), served("b", "a", refreshed)],
      ],
      [
        '"d": targetLag: 5 minutes is below the 1 hour',
        [
          dynamic("a", "t", { targetLag: "1h" }),
          dynamic("b", "a, quick", { targetLag: "downstream" }),
          dynamic("quick", "t"),
          view("c", "b"),
          dynamic("d", "quick, c"),
        ],
      ],
    ],
    silent: [
      [dynamic("a", "t", { targetLag: 300 }), dynamic("b", "a"), dynamic("c", "b", { targetLag: UNKNOWN })],
      [dynamic("a", "t", { targetLag: "1h" }), served("still", "a"), served("b", "still", refreshed)],
    ],
  },
  "incremental-on-full": {
    fires: [['reads DynamicTable "a"', onFull({})]],
    silent: [onFull(grouped), onFull({ refreshMode: "incremental" }), onFull(reading("elsewhere"))],
  },
  "incremental-needs-key": { fires: [["unique key", onFull(grouped)]], silent: [onFull({})] },
  "source-suspended": {
    fires: [
      [
        'while DynamicTable "a"',
        [dynamic("a", "t", { suspended: true }), dynamic("b", "a"), dynamic("c", "b", { suspended: false })],
      ],
    ],
    silent: [
      [dynamic("a", "t", { suspended: false }), dynamic("b", "a", { suspended: true }), dynamic("c", "b")],
    ],
  },
  "change-tracking-off": {
    fires: [
      [
        'Table "t": changeTracking',
        [table("t", { changeTracking: false }), view("v", "t"), dynamic("a", "v")],
      ],
    ],
    silent: [
      [table("t", { changeTracking: false }), served("a", "t"), dynamic("b", "t", { refreshMode: "full" })],
      [table("t"), dynamic("a", "t")],
    ],
  },
  "interactive-chain": {
    fires: [["probably refuse", [served("a", "t"), served("b", "a", refreshed)]]],
    silent: [[served("a", "t"), served("b", "a")]],
  },
  "downstream-unread": {
    fires: [
      [
        '"a": targetLag',
        [dynamic("a", "t", { targetLag: "downstream" }), served("still", "a"), view("v", "a")],
      ],
    ],
    silent: [{}, { query: UNKNOWN }].map((inputs) => [
      dynamic("a", "t", { targetLag: "downstream" }),
      view("v", "a"),
      dynamic("b", "v", inputs),
    ]),
  },
  "refresh-mode-auto": {
    fires: [undefined, "auto"].map((refreshMode) => [
      "Snowflake chooses it",
      [dynamic("a", "t", { refreshMode })],
    ]),
    silent: ["full", UNKNOWN].map((refreshMode) => [dynamic("a", "t", { refreshMode })]),
  },
  "materialized-view-query": {
    fires: [
      ["a join", summary("SELECT 1 FROM t a JOIN t b")],
      ["more than one table", summary("SELECT 1 FROM t, u")],
      ["HAVING", summary("SELECT id FROM t GROUP BY id HAVING id > 1")],
      ["ORDER BY", summary("SELECT id FROM t order by id")],
      ["LIMIT", summary("SELECT id FROM t LIMIT 1")],
      ["a window function", summary("SELECT SUM(id) OVER (ORDER BY id) FROM t")],
      ["a subquery", summary("SELECT id FROM t WHERE id IN (SELECT id FROM t)")],
      ["CURRENT_DATE", summary("SELECT id FROM t WHERE day < current_date")],
    ],
    silent: [
      summary(`SELECT limit, "JOIN", v:order, random, 'HAVING' FROM t, LATERAL FLATTEN(v) -- ORDER BY`),
      summary(UNKNOWN),
    ],
  },
  "materialized-view-base": {
    fires: [view("b", "t"), dynamic("b", "t"), materialized("b", "t")].map((base) => [
      `${base.label} cannot be`,
      [base, materialized("m", "b")],
    ]),
    silent: [[table("t"), materialized("m", "t"), materialized("n", "elsewhere")]],
  },
  "interactive-view-base": {
    fires: [
      ["takes only interactive views", [served("b", "t"), materialized("m", "b")]],
      ["is not interactive", [table("b"), materialized("m", "b", { interactive: true })]],
    ],
    silent: [true, UNKNOWN].map((value) => [
      served("b", "t"),
      materialized("m", "b", { interactive: value }),
    ]),
  },
  "interactive-resample": {
    fires: [["no RESAMPLE", [served("b", "t"), view("v", "b RESAMPLE(USING day INCREMENT BY 1)")]]],
    silent: [
      [table("b"), view("v", "b RESAMPLE(USING day INCREMENT BY 1)")],
      [served("b", "t"), view("v", "b resample")],
    ],
  },
  "task-cycle": {
    fires: [
      ['through Task "b"', [task("root"), task("a", ["root", "b"]), task("b", ["a"]), task("c", ["b"])]],
    ],
    silent: [[task("root"), task("a", ["root"]), task("b", ["root", "a"])]],
  },
  "task-roots": {
    fires: [['also has Task "b"', [task("a"), task("b"), task("c", ["a"]), task("d", ["b", "c"])]]],
    silent: [
      [task("a"), task("b"), task("c", ["a", "elsewhere"])],
      [task("a"), task("b", UNKNOWN), task("c", ["a", "b"])],
    ],
  },
  "task-graph-size": {
    fires: [
      ["1001 tasks", chain(1001)],
      ["101 tasks run after it", fan(101)],
    ],
    silent: [chain(1000), fan(100)],
  },
  "interactive-dml": {
    fires: ["DELETE FROM live", "BEGIN UPDATE serving.live SET id = 1; END", "insert into live select 1"].map(
      (body) => ["only INSERT OVERWRITE", writing(body)],
    ),
    silent: [
      "INSERT OVERWRITE INTO live SELECT 1",
      "INSERT INTO t SELECT * FROM live",
      "DELETE FROM other.live",
    ].map(writing),
  },
  "daylight-saving": {
    fires: [
      ["from 02:00", at("30 2 * * * Europe/Paris")],
      ["from 01:00", at("0 1 * * SUN America/New_York")],
      ["from 03:00", at("0 3 * * * Europe/Helsinki")],
    ],
    silent: [
      "30 2 * * * UTC",
      "0 2 * * * Asia/Tokyo",
      "0 3 * * * Europe/Paris",
      "0 2 * * MON-FRI Europe/Paris",
      "0 * * * * Europe/Paris",
    ].map(at),
  },
  edition: {
    fires: [
      ["More than one cluster", onStandard(standard("w", { maxClusterCount: 2 }))],
      ["Query acceleration", onStandard(standard("w", { enableQueryAcceleration: true }))],
      ["A materialized view", onStandard(materialized("m", "t"))],
      ["Time Travel", onStandard(table("t", { dataRetentionTimeInDays: 2 }))],
      ["A masking policy", onStandard(table("t", { maskingPolicies: { column: "id", name: "p" } }))],
    ],
    silent: [
      [materialized("m", "t")],
      onStandard(
        standard("w", { maxClusterCount: 1, enableQueryAcceleration: false }),
        table("t", { maskingPolicies: [], dataRetentionTimeInDays: 1 }),
      ),
    ],
  },
  "transient-parent": {
    fires: [
      [
        'Database "shop" is transient',
        [container("Database", { transient: true }), table("t", { dataRetentionTimeInDays: 2 })],
      ],
      [
        '"serving": dataRetention',
        [container("Database", { transient: true }), container("Schema", { dataRetentionTimeInDays: 2 })],
      ],
      [
        'transient: Schema "serving"',
        [container("Schema", { transient: true }), table("t", { transient: false })],
      ],
    ],
    silent: [
      [container("Database"), table("t", { dataRetentionTimeInDays: 2 })],
      [container("Schema", { transient: true }), table("t", { dataRetentionTimeInDays: 1 })],
    ],
  },
  "public-schema": {
    fires: [["Set adopt: true", publicSchema()]],
    silent: [publicSchema({ adopt: true }), [container("Schema")]],
  },
};
