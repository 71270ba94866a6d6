// How grants are listed, and what a role sees of policies that are not its own.
import { newDatabaseRole, newMaskingPolicy, newTable, policyReferences } from "./fixtures";
import { guess, type Lab, NotTried } from "./guess";

const ANY_CODE = { expected: /^/ };

async function scratchRole(lab: Lab): Promise<string> {
  const role = await lab.create("role");
  await lab.run(`GRANT USAGE ON DATABASE ${lab.names.database} TO ROLE ${role}`);
  return role;
}

async function grantees(lab: Lab, on: string, type: string): Promise<string[]> {
  const rows = await lab.run(`SHOW GRANTS ON ${on}`);
  return rows
    .filter((row) => row.granted_to === type && row.privilege !== "OWNERSHIP")
    .map((row) => String(row.grantee_name));
}

/** What the owner of a masked table learns of a policy that it may not apply. */
async function hiddenPolicy(lab: Lab): Promise<{ references: "error" | "empty"; isNamed: boolean }> {
  const [policy, role] = [await lab.once(newMaskingPolicy), await lab.once(scratchRole)];
  const table = await newTable(lab);
  const [{ NAME: ownRole } = {}] = await lab.run("SELECT CURRENT_ROLE() AS NAME");
  for (const sql of [
    `ALTER TABLE ${table} MODIFY COLUMN label SET MASKING POLICY ${policy}`,
    `GRANT ROLE ${role} TO ROLE "${String(ownRole).replaceAll('"', '""')}"`,
    `GRANT USAGE ON SCHEMA ${lab.schema} TO ROLE ${role}`,
    `GRANT USAGE ON WAREHOUSE ${lab.names.compute} TO ROLE ${role}`,
    `GRANT OWNERSHIP ON TABLE ${table} TO ROLE ${role} COPY CURRENT GRANTS`,
    policyReferences(lab, table),
  ])
    await lab.run(sql);
  return lab.inOwnSession(async (session) => {
    for (const what of [`ROLE ${role}`, "SECONDARY ROLES NONE", `WAREHOUSE ${lab.names.compute}`])
      await session.run(`USE ${what}`);
    const { rows } = await session.ask(policyReferences(lab, table), ANY_CODE);
    // PUBLIC may apply the policy, so no role is kept from seeing it.
    if (rows?.length) throw new NotTried("not-applicable");
    const columns = await session.run(`DESCRIBE TABLE ${table}`);
    return {
      references: rows ? "empty" : "error",
      isNamed: columns.some((column) => String(column["policy name"]).includes(policy)),
    };
  });
}

export const ACCESS = {
  granteeName: guess({
    assumes: '`grantee_name` has the quotes of a name that needs them, such as `"my-role"`.',
    sides: ["quoted", "bare"],
    async probe(lab) {
      const role = await lab.once(scratchRole);
      const names = await grantees(lab, `DATABASE ${lab.names.database}`, "ROLE");
      if (names.includes(role)) return "quoted";
      return names.includes(role.slice(1, -1)) ? "bare" : undefined;
    },
  }),

  databaseRolePrefix: guess({
    assumes: "`grantee_name` has a database role without its database, as since bundle 2026_06.",
    sides: [false, true],
    async probe(lab) {
      const table = await lab.make("TABLE", "(id INT)");
      await lab.run(`GRANT SELECT ON TABLE ${table} TO DATABASE ROLE ${await lab.once(newDatabaseRole)}`);
      return (await grantees(lab, `TABLE ${table}`, "DATABASE_ROLE"))[0]?.includes(lab.names.database);
    },
  }),

  hiddenPolicyReferences: guess({
    assumes: "`POLICY_REFERENCES` fails for a table's owner who may apply none of its policies.",
    sides: ["error", "empty"],
    probe: async (lab) => (await lab.once(hiddenPolicy)).references,
  }),

  hiddenPolicyName: guess({
    assumes: "`DESCRIBE TABLE` names a masking policy to an owner who may not apply it.",
    sides: ["shown", "unknown"],
    probe: async (lab) => ((await lab.once(hiddenPolicy)).isNamed ? "shown" : "unknown"),
  }),
};
