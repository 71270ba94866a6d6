// Plans and drift reports for a stack on the simulated engine.
import { findDrift } from "../../cli/drift/find";
import { withRun } from "../../cli/open-run";
import { assemblePlan } from "../../cli/plan/make";
import { NO_PROGRAM } from "../../cli/plan/preview";
import { kindNamed } from "../../provider/kinds";
import { declare, parseInputs } from "../../provider/model/inputs";
import { readState } from "../../provider/pulumi/state";

export const KEY = "a key for tests";

const typeOf = (kind) => `pulumi-nodejs:dynamic/snowplan:${kind}`;

/** `options` are Pulumi's, by `Kind::name`. */
export function savedStack(account, options = {}) {
  const resources = [...account.stack.state].map(([urn, { outputs, dependencies }]) => {
    const state = readState(outputs);
    return { urn, type: typeOf(state.kind.name), outputs, dependencies, state, ...options[urn] };
  });
  return { name: "dev", config: {}, resources };
}

async function previewOf(account, resources, key) {
  const env = { SNOWPLAN_PLAN_FILE: "unused", SNOWPLAN_PLAN_KEY: key, SNOWPLAN_READ_LIVE: "true" };
  const { plans, changed, warnings } = await account.stack.preview(resources, env);
  const entries = Object.entries(resources);
  const steps = entries.map(([name, { kind }]) => {
    const urn = `${kind}::${name}`;
    const saved = account.stack.state.get(urn);
    const op = !saved ? "create" : changed.includes(name) ? "update" : "same";
    return { op, urn, newState: { urn, type: typeOf(kind), dependencies: saved?.dependencies } };
  });
  const declared = entries.map(([, { kind, secrets = [], ...args }]) => ({
    ...declare(kindNamed(kind), parseInputs(kindNamed(kind), args).spec),
    hasSecrets: secrets.length > 0,
  }));
  return { steps, records: plans, declared, warnings };
}

/** Without resources, the teardown. */
export async function planOf(account, resources?, { options = {}, key = KEY } = {}) {
  const previewed = resources ? await previewOf(account, resources, key) : NO_PROGRAM;
  const stack = savedStack(account, options);
  return withRun(
    {},
    (run) => assemblePlan(stack, previewed, run, { key, destroy: !resources }),
    account.mock.env,
  );
}

export function driftIn(account, others?) {
  return withRun({}, (run) => findDrift(savedStack(account), run, others), account.mock.env);
}

export const sqlIn = (items) => items.flatMap(({ statements }) => statements.map(({ sql }) => sql));

export function without(resources, ...names) {
  return Object.fromEntries(Object.entries(resources).filter(([name]) => !names.includes(name)));
}
