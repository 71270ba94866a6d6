// Tables on an interactive warehouse that stays suspended.
import { idleWarehouse, newStaticTable, newTable } from "./fixtures";
import { guess, type Lab, NotTried, verdict } from "./guess";

function alter(lab: Lab, action: "ADD" | "DROP", tables: string[]): string {
  return `ALTER WAREHOUSE ${lab.names.idle} ${action} TABLES (${tables.join(", ")})`;
}

async function newAttachedTable(lab: Lab, make = newStaticTable): Promise<string> {
  await lab.once(idleWarehouse);
  const table = await make(lab);
  await lab.run(alter(lab, "ADD", [table]));
  return table;
}

/** Some accounts give only the count. */
async function attached(lab: Lab): Promise<{ count: number; names?: string[]; isBracketed?: boolean }> {
  const { tables } = await lab.show("WAREHOUSES", lab.names.idle);
  if (tables === undefined) throw new NotTried("not-applicable");
  const cell = String(tables ?? "");
  if (/^\d+$/.test(cell)) return { count: Number(cell) };
  const names: string[] = cell.match(/[^[\],\s]+/g) ?? [];
  return { count: names.length, names, isBracketed: cell.startsWith("[") };
}

/** Whether the table called `name` is attached after the statement, which changes one that was. */
async function isAttachedAfter(lab: Lab, sql: string, name: string): Promise<boolean> {
  const before = await attached(lab);
  if (before.count === 0) throw new NotTried("not-applicable");
  await lab.run(sql);
  const { count, names } = await attached(lab);
  return names ? names.some((it) => it.replaceAll('"', "") === name) : count === before.count;
}

export const ATTACHMENTS = {
  // It counts from none, so it comes first. Those after it leave fewer than ten tables attached.
  attachedTableLimit: guess({
    assumes: "An interactive warehouse takes more than 10 tables; Snowflake documents 100.",
    sides: [100, 10],
    ifWrong:
      "Attaching the eleventh table fails. Set snowplan:maxAttachedTables to 10, and the plan refuses it.",
    async probe(lab) {
      await lab.once(idleWarehouse);
      const ten: string[] = [];
      while (ten.length < 10) ten.push(await newStaticTable(lab));
      const eleventh = await newStaticTable(lab);
      await lab.run(alter(lab, "ADD", ten));
      try {
        if ((await lab.ask(alter(lab, "ADD", [eleventh]))).code) return 10;
        await lab.run(alter(lab, "DROP", [eleventh]));
        return 100;
      } finally {
        await lab.run(alter(lab, "DROP", ten));
      }
    },
  }),

  attachedTablesColumn: guess({
    assumes: "The `tables` column of `SHOW WAREHOUSES` has three-part names, quoted where needed.",
    sides: ["names", "bracketed", "count"],
    ifWrong:
      "Brackets do no harm. With a count, a table that was detached by hand goes unnoticed, and a rebuilt table is attached again only where the stack declares that.",
    async probe(lab) {
      const table = `${lab.schema}."NEEDS-QUOTES"`;
      await newAttachedTable(lab, () =>
        lab.run(`CREATE INTERACTIVE TABLE ${table} (id INT) CLUSTER BY (id)`).then(() => table),
      );
      const { names, isBracketed } = await attached(lab);
      if (!names) return "count";
      if (!names.includes(table)) return undefined;
      return isBracketed ? "bracketed" : "names";
    },
  }),

  attachMissingTable: guess({
    assumes: "`ADD TABLES` refuses a name that does not exist.",
    sides: ["refused", "skipped"],
    async probe(lab) {
      await lab.once(newAttachedTable);
      return (await lab.ask(alter(lab, "ADD", [lab.newName()]), { expected: /^(002003|002043)$/ })).rows
        ? "skipped"
        : "refused";
    },
  }),

  attachStandardTable: guess({
    assumes: "`ADD TABLES` takes a table that is not interactive.",
    sides: ["accepted", "refused"],
    ifWrong: "An AttachedTable for a standard or dynamic table passes the plan, and its statement fails.",
    async probe(lab) {
      await lab.once(newAttachedTable);
      return verdict(lab, alter(lab, "ADD", [await lab.once(newTable)]));
    },
  }),

  replaceDetaches: guess({
    assumes: "A table that is replaced loses its attachments.",
    sides: [true, false],
    async probe(lab) {
      const table = await newAttachedTable(lab);
      const replace = `CREATE OR REPLACE INTERACTIVE TABLE ${table} (id INT) CLUSTER BY (id)`;
      return !(await isAttachedAfter(lab, replace, table));
    },
  }),

  attachmentFollowsRename: guess({
    assumes: "A table that is renamed stays attached.",
    sides: [true, false],
    ifWrong:
      "A renamed table is no longer kept warm, until the next `pulumi up --refresh` attaches it again.",
    async probe(lab) {
      const [table, name] = [await newAttachedTable(lab), lab.newName()];
      return isAttachedAfter(lab, `ALTER TABLE ${table} RENAME TO ${name}`, name);
    },
  }),

  attachmentAfterSwap: guess({
    assumes: "After `SWAP WITH`, the attachment is on the same table, under its new name.",
    sides: ["table", "name"],
    async probe(lab) {
      const [table, other] = [await newAttachedTable(lab, newTable), await newTable(lab)];
      await lab.run(`ALTER TABLE ${table} SWAP WITH ${other}`);
      const { names } = await attached(lab);
      if (!names) throw new NotTried("not-applicable");
      if (names.includes(other)) return "table";
      return names.includes(table) ? "name" : undefined;
    },
  }),
};
