import {
  lastPart,
  newDatabaseRole,
  newDynamicTable,
  newFilledStaticTable,
  newMaskingPolicy,
  newRefreshingTable,
  newStaticTable,
  newTable,
  policyReferences,
  tableFunction,
  textOf,
} from "./fixtures";
import { guess, type Lab, NotTried, type Row, verdict } from "./guess";

/** Snowflake may answer that there is no such table, although the role owns it. */
const NOT_FOUND = { expected: /^002003$/ };
const EMPTY = "(id INT, label VARCHAR) CLUSTER BY (id)";

/** A rewrite would most likely spell out the `*`, or the table's name. */
async function starQuery(lab: Lab): Promise<string> {
  return `SELECT * FROM ${lastPart(await lab.once(newTable))} WHERE id <> 0`;
}

async function refreshing(lab: Lab): Promise<string> {
  return newRefreshingTable(lab, await starQuery(lab));
}

async function viewQuery(lab: Lab): Promise<string> {
  return `SELECT id FROM ${lastPart(await lab.once(newFilledStaticTable))} WHERE id <> 0`;
}

async function interactiveView(lab: Lab): Promise<Row> {
  const view = await lab.make("INTERACTIVE MATERIALIZED VIEW", `AS ${await viewQuery(lab)}`);
  return lab.show("MATERIALIZED VIEWS", view);
}

function queryIn(row: Row, query: string): "as written" | "rewritten" {
  return textOf(row).endsWith(` AS ${query.toUpperCase()}`) ? "as written" : "rewritten";
}

async function granted(lab: Lab): Promise<{ table: string; role: string }> {
  const [table, role] = [await newStaticTable(lab), await lab.once(newDatabaseRole)];
  await lab.run(`GRANT SELECT ON INTERACTIVE TABLE ${table} TO DATABASE ROLE ${role}`);
  return { table, role };
}

async function hasReader(lab: Lab, table: string): Promise<boolean> {
  return (await lab.run(`SHOW GRANTS ON TABLE ${table}`)).some(({ privilege }) => privilege === "SELECT");
}

async function revoking(lab: Lab, type: string): Promise<"accepted" | "refused" | undefined> {
  const { table, role } = await granted(lab);
  if ((await lab.ask(`REVOKE SELECT ON ${type} ${table} FROM DATABASE ROLE ${role}`)).code) return "refused";
  // REVOKE succeeds even when it takes nothing away.
  return (await hasReader(lab, table)) ? undefined : "accepted";
}

/** The dynamic table is refreshed last, so once a function shows it, it has had time to show the other. */
async function refreshedPair(lab: Lab): Promise<{ interactive: string; dynamic: string }> {
  const [interactive, dynamic] = [await lab.once(refreshing), await lab.once(newDynamicTable)];
  await lab.run(`ALTER INTERACTIVE TABLE ${interactive} REFRESH`);
  await lab.run(`ALTER DYNAMIC TABLE ${dynamic} REFRESH`);
  return { interactive, dynamic };
}

async function isListedBy(lab: Lab, functionName: string): Promise<boolean> {
  const { interactive, dynamic } = await lab.once(refreshedPair);
  const query = (table: string): string =>
    `SELECT name FROM ${tableFunction(lab, `${functionName}(NAME => '${table}')`)}`;
  await lab.waitFor(async () => (await lab.run(query(dynamic)))[0]);
  return Boolean((await lab.ask(query(interactive), NOT_FOUND)).rows?.length);
}

export const INTERACTIVE_TABLES = {
  interactiveTableText: guess({
    assumes: "The `text` of an interactive table that refreshes ends in its query as written.",
    sides: ["as written", "rewritten"],
    ifWrong: "Each plan finds drift in the query, and rebuilds the table: a full load and a cold cache.",
    async probe(lab) {
      return queryIn(await lab.show("INTERACTIVE TABLES", await lab.once(refreshing)), await starQuery(lab));
    },
  }),

  interactiveTableComment: guess({
    assumes: "`COMMENT ON TABLE` works on both kinds of interactive table.",
    sides: ["accepted", "refused"],
    ifWrong: "A change of comment fails, and so does the last step of a rebuild.",
    async probe(lab) {
      for (const table of [await lab.once(newStaticTable), await lab.once(refreshing)])
        if ((await lab.ask(`COMMENT ON TABLE ${table} IS 'tried'`)).code) return "refused";
      return "accepted";
    },
  }),

  interactiveCopyGrants: guess({
    assumes: "An interactive table refuses `COPY GRANTS`.",
    sides: ["refused", "accepted"],
    async probe(lab) {
      const query = `AS SELECT * FROM ${await lab.once(newTable)}`;
      const table = await newFilledStaticTable(lab);
      return verdict(
        lab,
        `CREATE OR REPLACE INTERACTIVE TABLE ${table} CLUSTER BY (id) COPY GRANTS ${query}`,
      );
    },
  }),

  interactiveSearchOptimization: guess({
    assumes: "An interactive table takes search optimization.",
    sides: ["accepted", "refused"],
    ifWrong: "`searchOptimization` on an InteractiveTable passes the plan, and its statement fails.",
    async probe(lab) {
      const add = (table: string): string => `ALTER TABLE ${table} ADD SEARCH OPTIMIZATION ON EQUALITY(id)`;
      await lab.run(add(await lab.make("TABLE", "(id INT)")));
      return verdict(lab, add(await newStaticTable(lab)));
    },
  }),

  interactiveListedAsDynamic: guess({
    assumes: "`SHOW DYNAMIC TABLES` leaves out an interactive table that refreshes.",
    sides: [false, true],
    async probe(lab) {
      const table = lastPart(await lab.once(refreshing));
      return (await lab.run(`SHOW DYNAMIC TABLES IN SCHEMA ${lab.schema}`)).some(
        ({ name }) => name === table,
      );
    },
  }),

  initializationWarehouseShown: guess({
    assumes: "An interactive table still shows its initialization warehouse after its first load.",
    sides: [true, false],
    async probe(lab) {
      return Boolean(
        (await lab.show("INTERACTIVE TABLES", await lab.once(refreshing))).initialization_warehouse,
      );
    },
  }),

  interactiveInDynamicTables: guess({
    assumes: "The function `DYNAMIC_TABLES` lists an interactive table that refreshes.",
    sides: [true, false],
    ifWrong: "The `lagBreach` alert of HealthAlerts misses an interactive table that has stopped refreshing.",
    probe: (lab) => isListedBy(lab, "DYNAMIC_TABLES"),
  }),

  interactiveInRefreshHistory: guess({
    assumes: "The function `DYNAMIC_TABLE_REFRESH_HISTORY` has the refreshes of an interactive table.",
    sides: [true, false],
    ifWrong: "The `refreshFailure` alert of HealthAlerts never fires for an interactive table.",
    probe: (lab) => isListedBy(lab, "DYNAMIC_TABLE_REFRESH_HISTORY"),
  }),

  interactiveDownstreamLag: guess({
    assumes: "An interactive table takes a `DOWNSTREAM` lag.",
    sides: ["accepted", "refused"],
    async probe(lab) {
      const set = `ALTER INTERACTIVE TABLE ${await lab.once(refreshing)} SET TARGET_LAG =`;
      await lab.run(`${set} '6 days'`);
      return verdict(lab, `${set} DOWNSTREAM`);
    },
  }),

  interactiveFollowsStar: guess({
    assumes: "An interactive table on `SELECT *` does not get a column that is added to its source.",
    sides: [false, true],
    async probe(lab) {
      const source = await newTable(lab);
      const table = await newRefreshingTable(lab, `SELECT * FROM ${source}`);
      await lab.run(`ALTER TABLE ${source} ADD COLUMN added INT`);
      // Whether the refresh fails or leaves the column out, the table has to be rebuilt to get it.
      await lab.ask(`ALTER INTERACTIVE TABLE ${table} REFRESH`);
      return (await lab.run(`DESCRIBE TABLE ${table}`)).some(({ name }) => name === "ADDED");
    },
  }),

  replaceTableWithInteractive: guess({
    assumes: "`OR REPLACE` does not turn a standard table into an interactive one.",
    sides: ["refused", "accepted"],
    async probe(lab) {
      await lab.once(newStaticTable);
      const table = await lab.make("TABLE", "(id INT)");
      return verdict(lab, `CREATE OR REPLACE INTERACTIVE TABLE ${table} ${EMPTY}`);
    },
  }),

  revokeOnInteractiveTable: guess({
    assumes: "`REVOKE ... ON INTERACTIVE TABLE` works.",
    sides: ["accepted", "refused"],
    probe: (lab) => revoking(lab, "INTERACTIVE TABLE"),
  }),

  revokeOnTable: guess({
    assumes: "`REVOKE ... ON TABLE` works for an interactive table.",
    sides: ["accepted", "refused"],
    ifWrong: "Removing a Grant on an interactive table fails, and the role keeps the privilege.",
    probe: (lab) => revoking(lab, "TABLE"),
  }),

  grantFollowsRename: guess({
    assumes: "An interactive table that is renamed keeps its grants.",
    sides: [true, false],
    ifWrong:
      "Readers lose a renamed table. The next `pulumi up --refresh` restores the stack's grants, but not those made by hand.",
    async probe(lab) {
      const [{ table }, name] = [await granted(lab), lab.newName()];
      await lab.run(`ALTER TABLE ${table} RENAME TO ${name}`);
      return hasReader(lab, name);
    },
  }),

  interactivePolicyReferences: guess({
    assumes: "`POLICY_REFERENCES` takes an interactive table under the domain `TABLE`.",
    sides: ["accepted", "refused"],
    ifWrong: "Reading an interactive table's policies fails, so its rebuild fails before the CREATE.",
    async probe(lab) {
      const policy = await lab.once(newMaskingPolicy);
      const [standard, interactive] = [await newTable(lab), await newStaticTable(lab)];
      for (const table of [standard, interactive])
        await lab.run(`ALTER TABLE ${table} MODIFY COLUMN label SET MASKING POLICY ${policy}`);
      if ((await lab.run(policyReferences(lab, standard))).length === 0) throw new NotTried("privilege");
      const { rows } = await lab.ask(policyReferences(lab, interactive), NOT_FOUND);
      if (!rows) return "refused";
      return rows.length > 0 ? "accepted" : undefined;
    },
  }),

  interactiveViewText: guess({
    assumes: "The `text` of an interactive materialized view ends in its query as written.",
    sides: ["as written", "rewritten"],
    ifWrong: "Each plan finds drift in the query, and rebuilds the view.",
    probe: async (lab) => queryIn(await lab.once(interactiveView), await viewQuery(lab)),
  }),

  interactiveViewKeyword: guess({
    assumes: "The `text` of an interactive materialized view has the word `INTERACTIVE`.",
    sides: [true, false],
    ifWrong: "Each plan takes the view for a standard one, and rebuilds it.",
    probe: async (lab) => textOf(await lab.once(interactiveView)).includes("INTERACTIVE"),
  }),

  interactiveViewSource: guess({
    assumes: "`SHOW MATERIALIZED VIEWS` names an interactive table as a view's `source_table_name`.",
    sides: [true, false],
    ifWrong: "Rebuilding or renaming an interactive table leaves the views on it invalid, without a warning.",
    async probe(lab) {
      const { source_table_name: source } = await lab.once(interactiveView);
      return source === lastPart(await lab.once(newFilledStaticTable));
    },
  }),

  clusteredInteractiveView: guess({
    assumes: "An interactive materialized view with `CLUSTER BY` stays interactive.",
    sides: ["interactive", "plain"],
    ifWrong: "Such a view is made as a standard one, and each plan rebuilds it. Leave `clusterBy` out.",
    async probe(lab) {
      // Only the text tells the two kinds apart.
      if (!textOf(await lab.once(interactiveView)).includes("INTERACTIVE"))
        throw new NotTried("not-applicable");
      const view = await lab.make(
        "INTERACTIVE MATERIALIZED VIEW",
        `(id) CLUSTER BY (id) AS ${await viewQuery(lab)}`,
      );
      return textOf(await lab.show("MATERIALIZED VIEWS", view)).includes("INTERACTIVE")
        ? "interactive"
        : "plain";
    },
  }),
};
