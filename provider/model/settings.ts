// The product's own settings: `snowplan:*` in the stack's config, and switches for one run in the environment.
import { z } from "zod";
import { choice, flag, integer, parsedText } from "./values";
import type { ConfigReader } from "../snowflake/credentials";
import { excerpt, TextError } from "../sql/text-error";

const namePrefix = parsedText((text) => {
  const prefix = text.trim().replaceAll("-", "_").toUpperCase();
  if (/^([A-Z_][A-Z0-9_$]*)?$/.test(prefix)) return prefix;
  throw new TextError(`${excerpt(text)} cannot start a name. Use letters, digits and _, such as DEV_.`);
});

/** A YAML list reaches us as JSON text; a plain value may be separated by commas or spaces. */
const codes = parsedText((text): string[] => text.toLowerCase().match(/[a-z0-9-]+/g) ?? []);

/** A comma is refused: it separates thousands in one country and decimals in the next. */
const amount = parsedText((text) => {
  if (/^(\d{1,12}(\.\d*)?|\.\d+)$/.test(text.trim())) return Number(text);
  throw new TextError(`${excerpt(text)} is not an amount. Use digits and a point, such as 2.75.`);
});

export const settingsSchema = z.object({
  namePrefix: namePrefix
    .default("")
    .describe("Goes before the names of account-level resources, so that stacks can share an account."),
  edition: choice(["STANDARD", "ENTERPRISE", "BUSINESS_CRITICAL", "VPS"])
    .schema.default("ENTERPRISE")
    .describe("The account's edition, for the rules about features."),
  maxAttachedTables: integer(1, 100_000)
    .schema.default(100)
    .describe("How many tables an interactive warehouse of this account takes. Older accounts take 10."),
  maxMonthlyCredits: amount
    .optional()
    .describe(
      "The preview fails if the stack's warehouses could use more credits a month; see [Cost](cost.md).",
    ),
  creditPrice: amount.default(3).describe("What one credit costs under your contract."),
  currency: parsedText((text) => text.trim().toUpperCase())
    .default("USD")
    .describe("The currency of that price."),
  cloud: choice(["AWS", "AZURE", "GCP"])
    .schema.default("AWS")
    .describe("Where the account is, for the rate of generation 2."),
  gen1Rate: amount
    .default(1)
    .describe("Credits an hour for one X-Small cluster of generation 1. Each size doubles a rate."),
  gen2Rate: amount.optional().describe("The same for generation 2; by default 1.35, or 1.25 on Azure."),
  interactiveRate: amount.default(0.6).describe("The same for an interactive warehouse."),
  silence: codes.default([]).describe("Codes of warnings not to show."),
  concurrency: integer(1, 256).schema.default(32).describe("Most statements at once."),
  deadlineSeconds: integer(1, 604_800)
    .schema.default(21_600)
    .describe("How long one statement, or one wait for Snowflake, may take."),
  readDeadlineSeconds: integer(1, 604_800)
    .schema.default(100)
    .describe("How long one SHOW or DESCRIBE may take."),
  formerAccount: z
    .string()
    .optional()
    .describe(
      "The account identifier in the stack's state, after the account was renamed or is spelled another way.",
    ),
});

export type Settings = z.infer<typeof settingsSchema>;

export class SettingsError extends Error {}

function parse<T extends z.ZodObject>(
  schema: T,
  prefix: string,
  read: (key: string) => string | undefined,
): z.infer<T> {
  const given = Object.keys(schema.shape).map((key) => [key, read(prefix + key) || undefined]);
  const parsed = schema.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  throw new SettingsError(
    parsed.error.issues.map(({ path, message }) => `${prefix}${path.join(".")}: ${message}`).join("\n"),
  );
}

export function readSettings(config: ConfigReader): Settings {
  return parse(settingsSchema, "snowplan:", config);
}

export function refuseUnknownSettings(configKeys: readonly string[]): void {
  const known = Object.keys(settingsSchema.shape).map((key) => `snowplan:${key}`);
  const unknown = configKeys.find((key) => key.startsWith("snowplan:") && !known.includes(key));
  if (unknown) throw new SettingsError(`${unknown} is not a setting. There are ${known.join(", ")}.`);
}

const isOn = z
  .preprocess((value) => (value === "1" ? true : value === "0" ? false : value), flag.schema)
  .default(false);

// Not in the config: Pulumi saves that with the state, where a switch would outlive its run.
export const switchesSchema = z.object({
  ADOPT: isOn.describe("Every resource of this run takes over an existing object, as with `adopt: true`."),
  ALLOW_DATA_LOSS: isOn.describe(
    "Every resource of this run behaves as with `allowDataLoss: true`. Pulumi's `protect` still holds.",
  ),
  READ_LIVE: isOn.describe(
    "Compare every resource with its live object, not only those whose inputs changed.",
  ),
  DEFER_REFUSALS: isOn.describe(
    "A refusal stops the run when its resource's turn comes, and not before the first statement. It lets `--exclude` past one that [cannot be tried first](safety.md#targets).",
  ),
  PLANNER: z
    .string()
    .optional()
    .describe("Set by `snowplan plan`: where it waits for the program's resources."),
  PLAN_KEY: z.string().optional().describe("Set by `snowplan`: the key of a plan's digests."),
  REVIEWED_FILE: z
    .string()
    .optional()
    .describe("Set by `snowplan apply`: only the statements and losses in this file may run."),
});

export type Switches = z.infer<typeof switchesSchema>;

export function readSwitches(env: NodeJS.ProcessEnv): Switches {
  return parse(switchesSchema, "SNOWPLAN_", (key) => env[key]);
}
