import { kindNamed } from "../../provider/kinds";
import { declare, parseInputs } from "../../provider/model/inputs";
import { readSettings } from "../../provider/model/settings";

export const SCHEMA = "SHOP.SERVING";

/** A resource as the rules see it. Its inputs go through the kind's own checks, so no case rests on an invalid one. */
export function resource(kindName: string, name: string, inputs: Record<string, unknown> = {}) {
  const kind = kindNamed(kindName);
  const { spec, unknown, problems } = parseInputs(kind, {
    ...(kind.linkedBy ? {} : { name }),
    ...(kind.properties.schema?.required && { schema: SCHEMA }),
    ...inputs,
  });
  if (problems.length > 0) throw new Error(`${kindName} ${name}: ${JSON.stringify(problems)}`);
  return { ...declare(kind, spec), label: `${kindName} "${name}"`, unknown };
}

export function settingsOf(config: Record<string, string> = {}) {
  return readSettings((key) => config[key.replace("snowplan:", "")]);
}

export const standard = (name: string, inputs = {}) => resource("Warehouse", name, inputs);
export const interactive = (name: string, inputs = {}) => resource("InteractiveWarehouse", name, inputs);

/** A scaling task on the warehouse `api`. */
export const scaling = (name: string, cron: string, inputs = {}) =>
  resource("ScalingTask", name, { target: "api", schedule: `USING CRON ${cron}`, ...inputs });
