// `snowplan import`: from a live account to a program that takes its objects over.
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { existingWarehouse } from "../../provider/kinds/warehouses/compute";
import { Refusal } from "../../provider/model/problems";
import { append } from "../../provider/model/program";
import type { World } from "../../provider/model/world";
import type { Run } from "../../provider/pulumi/run";
import { withAccount } from "../open-run";
import { say, withProgress } from "../terminal";
import { oneLine } from "./code";
import type { Inventory, Note } from "./found";
import { writeProgram } from "./program";
import { readObjects } from "./read";
import { ACCOUNT_LISTINGS, type Choice, select, type Selection } from "./selection";
import { tidy } from "./tidy";
import { keepWhatPasses } from "./verify";

interface ImportOptions {
  all?: boolean;
  policies?: boolean;
  out?: string;
  force?: boolean;
  stack?: string;
  /** The chosen names, under their namespace in camel case. */
  [namespace: string]: unknown;
}

/** One warehouse serves all the reads, so that no other is woken. */
async function policyWarehouse({ objects }: Selection, world: World): Promise<string> {
  const chosen = objects.flatMap(({ namespace, name }) => (namespace === "warehouse" ? name : []));
  return existingWarehouse(world, [world.connectionWarehouse(), ...chosen], "--policies").catch(
    (error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      throw new Error(
        "--policies needs a standard warehouse. Set SNOWFLAKE_WAREHOUSE, or choose one with --warehouse.",
      );
    },
  );
}

export async function importProgram(
  account: Run,
  choice: Choice,
  { policies, onProgress }: { policies?: boolean; onProgress?(detail: string): void } = {},
): Promise<Inventory & { source: string }> {
  const world = account.world();
  const { namePrefix } = account.settings;
  const selection = await select(world.account, choice, namePrefix);
  const policiesOn = policies ? await policyWarehouse(selection, world) : undefined;
  if (policiesOn)
    say(`Reading policies takes one query for each table and view, on the warehouse ${policiesOn}.`);
  const inventory = await readObjects(selection, world, { policiesOn, onProgress });
  await tidy(inventory.found, world);
  await keepWhatPasses(inventory, account);
  const { found, notes } = inventory;
  const remarks = found.flatMap(({ name, remarks: texts }) => texts.map((text) => ({ about: name, text })));
  return { found, notes: [...notes, ...remarks], source: writeProgram(found, namePrefix) };
}

function choiceIn(options: ImportOptions): Choice {
  const given = [...ACCOUNT_LISTINGS.keys(), "schema"].flatMap((namespace) => {
    const names = options[namespace.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase())];
    return names ? [[namespace, names as string[]] as const] : [];
  });
  if (options.all && given.length > 0) throw new Error("Give --all or names, not both.");
  if (!options.all && given.length === 0)
    throw new Error("Choose what to import, such as --schema SHOP.SERVING --warehouse API, or --all.");
  return options.all ? "all" : Object.fromEntries(given);
}

function report(notes: readonly Note[]): void {
  const byText = new Map<string, string[]>();
  for (const { about, text } of notes) append(byText, oneLine(text), oneLine(about));
  for (const text of [...byText.keys()].sort())
    say(["", text, ...(byText.get(text) ?? []).sort().map((name) => `  ${name}`)].join("\n"));
}

export async function run(options: ImportOptions): Promise<void> {
  const { out, force, policies } = options;
  const choice = choiceIn(options);
  if (out !== undefined && !force && existsSync(out))
    throw new Error(`${out} exists. Choose another file, or add --force.`);
  if (out !== undefined && !existsSync(dirname(out)))
    throw new Error(`The folder ${dirname(out)} does not exist.`);
  const { found, notes, source } = await withProgress("Reading the account", (update) =>
    withAccount(options.stack, (account) => importProgram(account, choice, { policies, onProgress: update })),
  );
  if (found.length === 0) {
    report(notes);
    throw new Error("There is nothing to import.");
  }
  if (out === undefined) process.stdout.write(source);
  else await writeFile(out, source, { flag: force ? "w" : "wx" });
  say(
    `Wrote ${found.length} ${found.length === 1 ? "resource" : "resources"}${out === undefined ? "" : ` to ${out}`}.`,
  );
  report(notes);
  if (!policies && found.some(({ kind }) => kind.namespace === "relation"))
    say(
      "\nPolicies on tables and views were not read, as that runs a warehouse. They stay as they are; --policies declares them.",
    );
}
