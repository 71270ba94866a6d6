import { describe, expect, it } from "vitest";
import { startAccount } from "../support/account";
import { GOVERNANCE, ground, SCHEMA } from "./fixtures";
import { booking, HOLDS, holds, id, region, toTrips, tripId, TRIPS } from "./hybrid-fixtures";

const byHolder = { name: "by_holder", columns: ["holder"] };
const oneEach = { name: "one_each", columns: ["trip_id", "holder"] };
const linked = { foreignKeys: [toTrips] };
const ORPHAN = `INSERT INTO ${HOLDS} VALUES (1, 7, 'EU', 'ada')`;

async function deployed(program, options = {}) {
  const account = await startAccount(options);
  await account.expectUp(program);
  return account;
}

async function statuses(account) {
  const rows = await account.mock.execute(`SHOW INDEXES IN TABLE ${HOLDS}`);
  return Object.fromEntries(
    rows.filter(({ name }) => !name.endsWith("_PRIMARY")).map(({ name, status }) => [name, status]),
  );
}

describe("index builds", () => {
  const slow = { quirks: { transitionPolls: 3, transitionMs: 60_000 } };

  it("runs them one at a time, and ends when all are active", async () => {
    const account = await deployed(booking(), slow);
    await account.expectUp(booking({ indexes: [byHolder], unique: [oneEach], ...linked }));
    expect(await statuses(account)).toEqual({ BY_HOLDER: "ACTIVE", ONE_EACH: "ACTIVE", OF_TRIP: "ACTIVE" });
  });

  it("waits for one that someone else started", async () => {
    const account = await deployed(booking(), slow);
    await account.byHand(`CREATE INDEX theirs ON ${HOLDS} (region)`);
    await account.expectUp(booking({ unique: [oneEach] }));
    expect(await statuses(account)).toEqual({ THEIRS: "ACTIVE", ONE_EACH: "ACTIVE" });
  });

  it("takes up the wait of an interrupted run, without building again", async () => {
    const account = await deployed(booking(), slow);
    await account.byHand(`CREATE INDEX by_holder ON ${HOLDS} (holder)`);
    account.mock.clearLog();
    await account.stack.up(booking({ indexes: [byHolder] }));
    expect(account.writes()).toEqual([]);
    expect(await statuses(account)).toEqual({ BY_HOLDER: "ACTIVE" });
  });

  async function failedValidation() {
    const account = await deployed(booking());
    await account.byHand(ORPHAN);
    await expect(account.stack.up(booking(linked))).rejects.toThrow(
      /foreign key OF_TRIP has the status BUILD VALIDATION FAILURE \(.+\)\. Existing rows violate it/,
    );
    return account;
  }

  it("fails while rows violate the key, shows that as drift, and repairs it once they are fixed", async () => {
    const account = await failedValidation();
    expect((await account.stack.refresh()).changed).toEqual(["holds"]);
    await expect(account.stack.up(booking(linked))).rejects.toThrow("BUILD VALIDATION FAILURE");
    await account.byHand(`INSERT INTO ${TRIPS} VALUES (7, 'X7')`);
    await account.expectUp(booking(linked));
    expect(await statuses(account)).toEqual({ OF_TRIP: "ACTIVE" });
    await account.expectClean(booking(linked));
  });

  it("removes the failed key when the edit is taken back", async () => {
    const account = await failedValidation();
    await account.expectUp(booking());
    expect(await statuses(account)).toEqual({});
  });
});

describe("the rows", () => {
  it.each([
    ["a new primary key", { primaryKey: ["trip_id"] }],
    ["a new check", { checks: [{ name: "positive", expression: "id > 0" }] }],
    ["rebuildOn", { rebuildOn: 2 }],
  ])("are not lost to %s", async (_, values) => {
    const account = await deployed(booking());
    await account.byHand(ORPHAN);
    account.mock.clearLog();
    await expect(account.stack.up(booking(values))).rejects.toThrow("[data-loss]");
    expect(account.writes()).toEqual([]);
  });

  it("count as there when Snowflake gives no number", async () => {
    const account = await deployed(booking(), { quirks: { omitColumns: ["rows"] } });
    await expect(account.stack.up(ground)).rejects.toThrow("loses an unknown number of rows");
  });

  it("are counted on an account that ignores the case of quoted names", async () => {
    const account = await deployed(booking());
    await account.byHand("ALTER ACCOUNT SET QUOTED_IDENTIFIERS_IGNORE_CASE = TRUE");
    await account.expectUp(ground);
    expect(await account.mock.execute(`SHOW HYBRID TABLES IN SCHEMA ${SCHEMA}`)).toEqual([]);
  });

  it("and the key are untouched by a new comment on a table with keys that the state does not know", async () => {
    const account = await deployed(booking());
    await account.byHand(ORPHAN, `CREATE INDEX theirs ON ${HOLDS} (region)`);
    await account.expectUp(booking({ comment: "held seats" }));
    expect(account.writes()).toEqual([`ALTER TABLE ${HOLDS} SET COMMENT = 'held seats'`]);
  });

  it("keep a column that an undeclared index uses", async () => {
    const account = await deployed(booking());
    await account.byHand(`CREATE INDEX theirs ON ${HOLDS} (holder)`);
    const narrower = booking({ columns: [id, tripId, region], allowDataLoss: true });
    await expect(account.stack.preview(narrower)).rejects.toThrow(
      /the index THEIRS uses it.*\[cannot-change]/,
    );
  });
});

describe("a rebuild", () => {
  const rebuilt = booking(linked, { rebuildOn: 2, allowDataLoss: true });

  async function furnished() {
    const account = await deployed(booking(linked), { quirks: { transitionPolls: 0 } });
    await account.byHand(
      ...GOVERNANCE,
      "CREATE ROLE viewer",
      `GRANT SELECT ON TABLE ${TRIPS} TO ROLE viewer`,
      `ALTER TABLE ${TRIPS} MODIFY COLUMN code SET MASKING POLICY gov.public.mask_a`,
      `CREATE INDEX theirs ON ${TRIPS} (code)`,
    );
    const look = async () => [
      await account.snapshot(),
      (await account.mock.execute("SHOW GRANTS TO ROLE viewer")).length,
    ];
    return { account, look, before: await look() };
  }

  it("keeps grants, policies, indexes made by hand and the foreign keys that point at the table", async () => {
    const { account, look, before } = await furnished();
    await account.expectUp(rebuilt);
    expect(await look()).toEqual(before);
    await account.expectClean(rebuilt);
  });

  const statements = [
    /SET COMMENT/,
    /DROP CONSTRAINT/,
    /^CREATE OR REPLACE/,
    /^GRANT/,
    /ADD CONSTRAINT/,
    /UNSET COMMENT/,
  ];
  describe.each(["refuse", "lost-reply"])("that meets the fault %s", (fault) => {
    it.each(statements)("at %s is finished by the next run", async (match) => {
      const { account, look, before } = await furnished();
      account.mock.injectFault({ match, fault });
      await Promise.allSettled([account.stack.up(rebuilt)]);
      await account.stack.up(rebuilt);
      expect(await look()).toEqual(before);
      await account.expectClean(rebuilt);
    });
  });

  it("puts the foreign key back at once if the replacement is refused", async () => {
    const { account } = await furnished();
    account.mock.injectFault({ match: /^CREATE OR REPLACE/, fault: "refuse" });
    await expect(account.stack.up(rebuilt)).rejects.toThrow("CREATE OR REPLACE");
    expect(await statuses(account)).toHaveProperty("OF_TRIP");
  });
});

describe("a key that another table refers to", () => {
  const toCode = { ...toTrips, columns: ["region"], referencedColumns: ["code"] };
  const uniqueCode = { unique: [{ columns: ["code"] }] };
  const renamedId = {
    columns: [
      { ...id, name: "no", previousName: "id" },
      { name: "code", type: "VARCHAR(10)" },
    ],
    primaryKey: ["no"],
  };

  it.each([
    ["is replaced", booking(linked), booking({ foreignKeys: [toCode] }, { primaryKey: ["code"] })],
    ["is rebuilt", booking(linked), booking({ foreignKeys: [] }, { rebuildOn: 2 })],
    ["is dropped", booking({ foreignKeys: [toCode] }, uniqueCode), booking(linked)],
    [
      "is renamed",
      booking(linked),
      booking({ foreignKeys: [{ ...toTrips, referencedColumns: ["no"] }] }, renamedId),
    ],
    [
      "moves",
      booking(linked),
      booking({ foreignKeys: [{ ...toTrips, references: "spare.trips" }] }, { schema: "shop.spare" }),
    ],
  ])("%s in one run, together with the foreign key", async (_, before, after) => {
    const account = await deployed(before);
    await account.expectUp(after);
    expect(await account.snapshot()).toEqual(await (await deployed(after)).snapshot());
    await account.expectClean(after);
  });

  it("stays while the program does not manage that foreign key", async () => {
    const account = await deployed(booking());
    await account.byHand(
      `ALTER TABLE ${HOLDS} ADD CONSTRAINT theirs FOREIGN KEY (trip_id) REFERENCES ${TRIPS} (id)`,
    );
    await expect(account.stack.preview(booking({}, { primaryKey: ["code"] }))).rejects.toThrow(
      /THEIRS .*\[cannot-change]/,
    );
  });
});

it("refreshes many tables with a few listings, and wakes no warehouse", async () => {
  const tables = Array.from({ length: 30 }, (_, index) => [
    `t${index}`,
    { ...holds, name: `t${index}`, indexes: [byHolder] },
  ]);
  const account = await deployed({ ...ground, ...Object.fromEntries(tables) });
  account.mock.clearLog();
  expect((await account.stack.refresh()).changed).toEqual([]);
  expect(account.mock.log.filter(({ sql }) => !sql.startsWith("SHOW "))).toEqual([]);
  expect(account.mock.log.filter(({ sql }) => sql.includes(SCHEMA))).toHaveLength(6);
});

it("refuses a transient schema that the program does not declare", async () => {
  const account = await deployed(ground);
  await account.byHand("CREATE TRANSIENT SCHEMA shop.scratch");
  await expect(account.stack.preview(booking({ schema: "shop.scratch" }))).rejects.toThrow(
    "SHOP.SCRATCH is transient",
  );
});

it("reads back awkward names and comments, and notes them in a rebuild", async () => {
  const [table, column, comment] = ['"it\'s; $$"', '"Größe ""x"".y"', "ends in \\"];
  const program = (rebuildOn) => ({
    ...booking(
      { foreignKeys: [{ ...toTrips, name: '"Of trip"', references: table, referencedColumns: [column] }] },
      {
        name: table,
        comment,
        rebuildOn,
        columns: [id, { name: column, type: "INT", comment }],
        primaryKey: [column],
        indexes: [{ name: '"By, both"', columns: ["id", column] }],
      },
    ),
    view: {
      kind: "View",
      schema: SCHEMA,
      name: '"v.1"',
      comment,
      query: `SELECT ${column} FROM ${table} -- last`,
    },
    policy: {
      kind: "StorageLifecyclePolicy",
      schema: SCHEMA,
      name: table,
      comment,
      signature: [{ name: column, type: "TEXT" }],
      body: `${column} = ';' -- last`,
    },
  });
  const account = await deployed(program(1));
  await account.expectClean(program(1));
  await account.expectUp(program(2));
  await account.expectClean(program(2));
});
