// Plans and drift reports for a stack on the simulated engine.
import { findDrift } from "../../cli/drift/find";
import { withRun } from "../../cli/open-run";
import { assemblePlan } from "../../cli/plan/make";
import { NO_PROGRAM } from "../../cli/plan/preview";
import { NO_CHOICES, Selection } from "../../cli/plan/selection";
import { openPlanner } from "../../cli/planner";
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

/** Without resources, the teardown. */
export function planOf(account, resources?, { options = {}, key = KEY, choices = {} } = {}) {
  const stack = savedStack(account, options);
  const selection = new Selection({ ...NO_CHOICES, ...choices });
  const plan = async (run) => {
    const lifecycle = await openPlanner(stack, run, selection);
    const warnings = [];
    if (resources) await account.stack.declareTo(lifecycle, resources, warnings);
    return assemblePlan(stack, { ...NO_PROGRAM, warnings }, lifecycle, {
      key,
      destroy: !resources,
      selection,
    });
  };
  return withRun({}, plan, account.mock.env);
}

export function driftIn(account, others?) {
  return withRun({}, (run) => findDrift(savedStack(account), run, others), account.mock.env);
}

export const sqlIn = (items) => items.flatMap(({ statements }) => statements.map(({ sql }) => sql));

export function without(resources, ...names) {
  return Object.fromEntries(Object.entries(resources).filter(([name]) => !names.includes(name)));
}
