import { kindNamed } from "../../provider/kinds";
import { declare, parseInputs } from "../../provider/model/inputs";
import { Program } from "../../provider/model/program";
import { planStack } from "../../provider/plan/planner";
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
  const plan = async (wanted?) => {
    const entry = wanted && declare(kind, wanted);
    const declared = wanted && {
      spec: wanted,
      entry,
      unknown: [],
      secrets: [],
      dependsOn: [],
      ignoreChanges: [],
    };
    const member = {
      urn: "subject",
      kind,
      declared,
      saved: { spec: spec() },
      previous: spec(),
      located: spec(),
    };
    const context = new Run(() => undefined, mock.env).planContext({
      members: [member],
      program: new Program(entry ? [entry] : []),
      snapshot: new SharedListings(async (sql) => edit(await mock.execute(sql), sql)),
      readsAll: true,
    });
    const [slice] = await planStack(context, [{ member, depth: 0, needs: [], prefersAfter: [] }]);
    if (slice.error) throw slice.error;
    return slice;
  };
  return { update: (changes) => plan(spec(changes)), delete: () => plan() };
}
