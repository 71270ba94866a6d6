import { kindNamed } from "../../provider/kinds";
import { parseInputs } from "../../provider/model/inputs";
import { planDelete, planUpdate } from "../../provider/plan/planner";
import { Run } from "../../provider/pulumi/run";
import { SharedListings } from "../../provider/snowflake/listings";
import { ground, SCHEMA } from "../kinds/fixtures";
import { startAccount } from "../support/account";

export const ORDERS = `TABLE ${SCHEMA}.ORDERS`;
export const withReader = { ...ground, reader: { kind: "Role", name: "reader" } };

export const grant = (on, privileges, others = {}) => ({
  kind: "Grant",
  role: "reader",
  on,
  privileges,
  ...others,
});

export async function deployed(resources, options?) {
  const account = await startAccount(options);
  await account.expectUp(resources);
  return {
    ...account,
    async held(role = "READER") {
      const rows = await account.mock.execute(`SHOW GRANTS TO ROLE ${role}`);
      return rows
        .map((row) => `${row.privilege} ${row.name}${row.grant_option === "true" ? " +" : ""}`)
        .sort();
    },
  };
}

/** Plans against the mock with its rows edited, for what it does not model: used credits, other accounts. */
export function planner(mock, kindName, inputs, edit) {
  const kind = kindNamed(kindName);
  const spec = (changes = {}) => parseInputs(kind, { ...inputs, ...changes }).spec;
  const world = () => ({
    ...new Run(() => undefined, mock.env).world(true),
    account: new SharedListings(async (sql) => edit(await mock.execute(sql), sql)),
  });
  return {
    update: (changes) => planUpdate(kind, { spec: spec() }, spec(changes), world()),
    delete: () => planDelete(kind, spec(), world()),
  };
}
