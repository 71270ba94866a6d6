// Standard and hybrid tables, views and lifecycle policies.
import { newTable } from "./fixtures";
import { guess, type Lab, NotTried, verdict } from "./guess";

const UNSUPPORTED_FEATURE = "000002";

function newHybridTable(lab: Lab): Promise<string> {
  return lab.make("HYBRID TABLE", "(id INT PRIMARY KEY, code INT, place INT, INDEX by_place (place))");
}

async function listingOnStandard(lab: Lab, listings: string[]): Promise<string> {
  if (!lab.isStandardEdition) throw new NotTried("not-applicable");
  const codes = new Set<string | undefined>();
  for (const listing of listings) codes.add((await lab.ask(`SHOW ${listing} IN SCHEMA ${lab.schema}`)).code);
  codes.delete(undefined);
  if (codes.size === 0) return "empty";
  return codes.size === 1 && codes.has(UNSUPPORTED_FEATURE) ? "unsupported" : "refused";
}

export const TABLES = {
  defaultVarcharLength: guess({
    assumes: "A `VARCHAR` without a length has 16,777,216 characters, and a `BINARY` half as many bytes.",
    sides: [16777216, 134217728],
    async probe(lab) {
      const [column] = await lab.run(`DESCRIBE TABLE ${await lab.make("TABLE", "(label VARCHAR)")}`);
      return Number(/\d+/.exec(String(column?.type))?.[0]);
    },
  }),

  hybridRowCount: guess({
    assumes: "`SHOW HYBRID TABLES` counts the rows of a new table.",
    sides: ["counted", null],
    async probe(lab) {
      return (await lab.show("HYBRID TABLES", await lab.once(newHybridTable))).rows === null
        ? null
        : "counted";
    },
  }),

  dropIndexByFullName: guess({
    assumes: "`DROP INDEX` takes a four-part name.",
    sides: ["accepted", "refused"],
    ifWrong: "Removing or changing an index of a HybridTable fails.",
    probe: async (lab) => verdict(lab, `DROP INDEX ${await lab.once(newHybridTable)}.by_place`),
  }),

  hybridAddConstraint: guess({
    assumes: "A unique or foreign key can be added to a hybrid table that exists.",
    sides: ["accepted", "refused"],
    ifWrong: "Adding such a key to a HybridTable fails, and the table has to be made again with it.",
    async probe(lab) {
      return verdict(
        lab,
        `ALTER TABLE ${await lab.once(newHybridTable)} ADD CONSTRAINT one_code UNIQUE (code)`,
      );
    },
  }),

  alteredViewQuery: guess({
    assumes: "`CREATE OR ALTER VIEW` takes a new query.",
    sides: ["accepted", "refused"],
    async probe(lab) {
      const define = `CREATE OR ALTER VIEW ${lab.newName()} AS SELECT id FROM ${await lab.once(newTable)}`;
      await lab.run(define);
      return verdict(lab, `${define} WHERE id > 0`);
    },
  }),

  suspendedViewSaysManually: guess({
    assumes: 'A suspended materialized view has "manually" in its `invalid_reason`.',
    sides: [true, false],
    ifWrong: "A suspended MaterializedView reads as broken, and each plan rebuilds it.",
    async probe(lab) {
      const view = await lab.make("MATERIALIZED VIEW", `AS SELECT id FROM ${await lab.once(newTable)}`);
      await lab.run(`ALTER MATERIALIZED VIEW ${view} SUSPEND`);
      return /manually/i.test(String((await lab.show("MATERIALIZED VIEWS", view)).invalid_reason));
    },
  }),

  materializedViewsOnStandard: guess({
    assumes: "On Standard Edition, `SHOW MATERIALIZED VIEWS` gives an empty list.",
    sides: ["empty", "unsupported", "refused"],
    ifWrong: "Renaming or rebuilding a table fails in the plan, before any statement.",
    probe: (lab) => listingOnStandard(lab, ["MATERIALIZED VIEWS"]),
  }),

  policiesOnStandard: guess({
    assumes: "On Standard Edition, the listings of access policies are empty.",
    sides: ["empty", "unsupported", "refused"],
    ifWrong:
      'With "unsupported", the error 000002, nothing. With any other error, dropping a schema or database fails.',
    probe: (lab) =>
      listingOnStandard(
        lab,
        ["MASKING", "ROW ACCESS", "AGGREGATION", "JOIN", "PROJECTION"].map((kind) => `${kind} POLICIES`),
      ),
  }),

  missingArchiveTier: guess({
    assumes: "A lifecycle policy without an archive tier is described with an empty one.",
    sides: ["", "NULL", null],
    async probe(lab) {
      const policy = await lab.make("STORAGE LIFECYCLE POLICY", "AS (id INT) RETURNS BOOLEAN -> id < 0");
      return (await lab.run(`DESCRIBE STORAGE LIFECYCLE POLICY ${policy}`))[0]?.archive_tier;
    },
  }),
};
