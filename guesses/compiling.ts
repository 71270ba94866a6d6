// Checking a query without running it.
import { newTable, spareWarehouse } from "./fixtures";
import { guess, type Lab, NotTried } from "./guess";

const NO_WAREHOUSE = /^000606$/;

/** Where Snowflake places an unknown column that follows this character. */
async function positionAfter(lab: Lab, character: string): Promise<number> {
  const { text = "" } = await lab.ask(
    `SELECT '${character}', no_such_column FROM ${await lab.once(newTable)}`,
  );
  const position = /at position (\d+)/.exec(text)?.[1];
  if (position === undefined) throw new NotTried("not-applicable");
  return Number(position);
}

export const COMPILING = {
  describeNeedsWarehouse: guess({
    assumes: "A driver's `describeOnly` needs no warehouse.",
    sides: ["none", "selected", "running"],
    async probe(lab) {
      const query = `SELECT id FROM ${await lab.once(newTable)}`;
      const spare = await lab.once(spareWarehouse);
      return lab.inOwnSession(async (session) => {
        const compiles = async (): Promise<boolean> =>
          Boolean((await session.ask(query, { describeOnly: true, expected: NO_WAREHOUSE })).rows);
        if (!(await compiles())) throw new NotTried("set-up");
        await session.run(`USE WAREHOUSE ${spare}`);
        if (!(await compiles())) return "running";
        // A session is without a warehouse only once it has dropped its own.
        const other = await lab.create("other", "AUTO_RESUME = FALSE INITIALLY_SUSPENDED = TRUE");
        await session.run(`USE WAREHOUSE ${other}`);
        await session.run(`DROP WAREHOUSE ${other}`);
        const [row] = await session.run("SELECT CURRENT_WAREHOUSE() AS NAME");
        if (row?.NAME) throw new NotTried("not-applicable");
        return (await compiles()) ? "none" : "selected";
      });
    },
  }),

  errorPositions: guess({
    assumes: "The position in a compilation error counts UTF-16 units.",
    sides: ["utf-16", "code points", "bytes"],
    async probe(lab) {
      const length = 1 + (await positionAfter(lab, "😀")) - (await positionAfter(lab, "a"));
      return { 1: "code points", 2: "utf-16", 4: "bytes" }[length];
    },
  }),
};
