import { describe, expect, it } from "vitest";
import { kindNamed } from "../../provider/kinds";
import { fullName, identityKeys } from "../../provider/model/kind";
import { parseInputs } from "../../provider/model/inputs";
import type { Resources } from "../../tools/simulator/stack";
import { startAccount } from "../support/account";

export interface Case {
  /** Over the kind's base. The change is also made in reverse, unless `oneWay`. */
  from?: object;
  to: object;
  oneWay?: boolean;
  /** The exact statements. `$` stands for the object's name. */
  sql?: string[];
  /** The exact hazards; none if left out. */
  hazards?: string[];
  rebuilds?: boolean;
  refused?: string;
  /** Statements that change what `to` declares, by hand. */
  drift?: string[];
}

export interface KindCases {
  kind: string;
  around: Resources;
  config?: Record<string, string>;
  setUp?: string[];
  base: object;
  /** Removes the object by hand. */
  drop: string;
  cases: Case[];
}

/** So many cases apart, a change goes through the real driver. So do each kind's first drift and its delete. */
const OVER_HTTP_EVERY = 5;

export function runCases({ kind: kindName, around, config, setUp = [], base, drop, cases }: KindCases) {
  const kind = kindNamed(kindName);
  const program = (values = {}) => ({ ...around, subject: { kind: kindName, ...base, ...values } });
  const expand = (sql, values) =>
    sql.replaceAll("$", () => fullName(kind, parseInputs(kind, { ...base, ...values }).spec));
  const deployed = async (values, overHttp = false) => {
    const account = await startAccount({ config, overHttp });
    await account.byHand(...setUp);
    await account.expectUp(program(values));
    return account;
  };
  const editedKeys = ({ from = {}, to }) =>
    Object.keys({ ...from, ...to }).filter((key) => JSON.stringify(from[key]) !== JSON.stringify(to[key]));

  describe(`cases of ${kindName}`, () => {
    for (const [index, testCase] of cases.entries()) {
      const { from = {}, to, oneWay, sql, hazards = [], rebuilds = false, refused, drift } = testCase;
      const title = `${JSON.stringify(from)} to ${JSON.stringify(to)}`;

      it(`changes ${title}`, async () => {
        const account = await deployed(from, index % OVER_HTTP_EVERY === 0);
        const before = await account.snapshot();
        if (refused) {
          await expect(account.stack.up(program(to))).rejects.toThrow(`[${refused}]`);
          expect(await account.snapshot()).toEqual(before);
          return;
        }
        const { plans } = await account.expectUp(program(to), {}, { seed: index });
        if (sql) expect(account.writes()).toEqual(sql.map((statement) => expand(statement, to)));
        expect(new Set(plans.flatMap((plan) => plan.hazards.map(({ type }) => type)))).toEqual(
          new Set(hazards),
        );
        expect(plans.some(({ action }) => action === "rebuild")).toBe(rebuilds);
        expect(await account.snapshot()).toEqual(await (await deployed(to)).snapshot());
        await account.expectClean(program(to));
        if (oneWay) return;
        await account.expectUp(
          program(from),
          { SNOWPLAN_ALLOW_DATA_LOSS: "true" },
          { seed: index, parallel: 1 },
        );
        expect(await account.snapshot()).toEqual(before);
        await account.expectClean(program(from));
      });

      if (!drift) continue;
      it(`finds and repairs drift from ${JSON.stringify(to)}`, async () => {
        const account = await deployed(to, testCase === cases.find((it) => it.drift));
        const before = await account.snapshot();
        await account.byHand(...drift.map((statement) => expand(statement, to)));
        expect((await account.stack.refresh()).changed).toEqual(["subject"]);
        const found = account.stack.state.get(`${kindName}::subject`).outputs.snowplan.drift;
        expect(found.map(({ property }) => property)).toEqual(
          expect.arrayContaining(editedKeys(testCase).slice(0, 1)),
        );
        if (refused) {
          await expect(account.stack.up(program(to))).rejects.toThrow(`[${refused}]`);
          return;
        }
        await account.expectUp(program(to), { SNOWPLAN_ALLOW_DATA_LOSS: "true" });
        expect(await account.snapshot()).toEqual(before);
        await account.expectClean(program(to));
      });
    }

    it("makes it again after a drop by hand", async () => {
      const account = await deployed({});
      const before = await account.snapshot();
      await account.byHand(expand(drop, {}));
      expect((await account.stack.refresh()).changed).toEqual(["subject"]);
      await account.expectUp(program());
      expect(await account.snapshot()).toEqual(before);
    });

    it("deletes it, and then the whole stack", async () => {
      const account = await startAccount({ config, overHttp: true });
      await account.byHand(...setUp);
      const empty = await account.snapshot();
      await account.expectUp(around);
      const without = await account.snapshot();
      await account.expectUp(program());
      expect(await account.snapshot()).not.toEqual(without);
      await account.expectUp(around);
      expect(await account.snapshot()).toEqual(without);
      await account.stack.destroy();
      expect(await account.snapshot()).toEqual(empty);
    });

    it("takes over a matching object only with adopt, and sends no DDL", async () => {
      const account = await deployed({});
      account.stack.state.delete(`${kindName}::subject`);
      if (!kind.adoptsSilently) await expect(account.stack.up(program())).rejects.toThrow("adopt: true");
      await account.expectUp(program(kind.adoptsSilently ? {} : { adopt: true }));
      expect(account.writes()).toEqual([]);
    });

    it("has a change case for every property, and a drift case for each that is read back", () => {
      const keys = Object.keys(kind.properties).filter((key) => key !== "adopt");
      expect(cases.flatMap(editedKeys)).toEqual(expect.arrayContaining(keys));
      const readBack = keys.filter(
        (key) =>
          !identityKeys(kind).includes(key) &&
          kind.properties[key].unreadable !== "at all" &&
          !["creation", "trigger", "setting"].includes(kind.properties[key].change),
      );
      const drifting = cases.filter(({ drift }) => drift).map((testCase) => editedKeys(testCase)[0]);
      expect(drifting).toEqual(expect.arrayContaining(readBack));
    });
  });
}
