import { onTestFinished } from "vitest";
import { runProbe } from "../../cli/probe/run";
import { Scratch } from "../../cli/probe/scratch";
import { GUESSES } from "../../guesses";
import { startMock } from "../../mock";
import { Run } from "../../provider/pulumi/run";
import { inProcessDriver } from "../../tools/simulator/driver";

export const only = (...names) => Object.fromEntries(names.map((name) => [name, GUESSES[name]]));

export async function newMock(options = {}) {
  const mock = await startMock(options);
  onTestFinished(() => mock.close());
  return mock;
}

/** The names of all that a probe could leave behind. */
export async function topLevel(mock) {
  const listings = ["WAREHOUSES", "DATABASES", "ROLES"].map((objects) => mock.execute(`SHOW ${objects}`));
  return (await Promise.all(listings)).flat().map(({ name }) => name);
}

/** `around` sees each statement, and sends it by calling its second argument. */
export async function probeOn(
  mock,
  { role = "ACCOUNTADMIN", scratch = new Scratch(true), around = (_sql, send) => send(), ...options } = {},
) {
  const withSession = async (work) => {
    const run = new Run(
      () => undefined,
      { ...mock.env, SNOWFLAKE_ROLE: role },
      undefined,
      inProcessDriver(mock),
    );
    return work((sql, place) => around(sql, () => run.query(sql, place))).finally(() => run.close());
  };
  const probed = await withSession((query) =>
    runProbe({ query, withNewSession: withSession }, scratch, options),
  );
  return { ...probed, findings: probed.report.guesses };
}

export function namesWith(findings, outcome) {
  return Object.keys(findings).filter((name) => findings[name].outcome === outcome);
}
