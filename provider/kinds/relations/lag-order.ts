// No table may lag less than its source, and the engine changes the source first. So a source whose lag
// rises raises those of its readers first, from the leaves up.
import { objectId } from "../../model/ids";
import { type Change, nameInRow } from "../../model/kind";
import type { Step } from "../../model/steps";
import { expectedName, type Row, type World } from "../../model/world";
import { DOWNSTREAM, formatSeconds, lagSeconds } from "../../sql/durations";
import { parentName, storedName } from "../../sql/identifiers";
import { querySources, splitDefinition } from "../../sql/queries";
import { unlessUnreadable } from "../../sql/text-error";
import { DYNAMIC_TABLES, INTERACTIVE_TABLES } from "../../model/listings";
import type { Refreshing } from "./refreshing";
import { lag } from "../../model/sql-values";

const anyLag = lag({ downstream: true });
const LAGGING_KINDS = new Map([
  ["DynamicTable", { listing: DYNAMIC_TABLES, objectType: "DYNAMIC TABLE" }],
  ["InteractiveTable", { listing: INTERACTIVE_TABLES, objectType: "INTERACTIVE TABLE" }],
]);

/** In a preview, a rename of the table or its schema is still to come. */
interface Table {
  name: string;
  liveName: string;
}

function reads(row: Row, source: Table, world: World): boolean {
  const text = String(row.text ?? "");
  if (!text.toUpperCase().includes(storedName(source.liveName).toUpperCase().replaceAll('"', '""')))
    return false;
  const sources = unlessUnreadable(() =>
    querySources(splitDefinition(text)?.query ?? "", parentName(nameInRow(row))),
  );
  return (
    sources?.some(
      (name) => name === source.liveName || world.renames.follow("relation", name) === source.name,
    ) ?? false
  );
}

/** The tables that will read `source` after this run, and those in its schema that read it now. */
async function readersOf(source: Table, world: World): Promise<(Table & { isLeaving: boolean })[]> {
  const declared = world.program.readersOf(source.name).map(({ name }) => name);
  const listings = [...LAGGING_KINDS].filter(([kind]) => world.program.ofKind(kind).length > 0);
  const rows = await Promise.all(
    listings.map(([, { listing }]) =>
      world.account.list(listing, parentName(source.liveName), { ignoreWrites: true }),
    ),
  );
  const liveNames = new Map(declared.map((name) => [name, name]));
  for (const row of rows.flat()) {
    const name = expectedName(world, "relation", nameInRow(row));
    if (liveNames.has(name) || reads(row, source, world)) liveNames.set(name, nameInRow(row));
  }
  return [...liveNames].map(([name, liveName]) => ({ name, liveName, isLeaving: !declared.includes(name) }));
}

async function raiseReaders(
  source: Table,
  seconds: number,
  world: World,
  raised: Map<string, number>,
): Promise<Step[]> {
  const steps: Step[] = [];
  for (const reader of await readersOf(source, world)) {
    const declared = world.program.get(objectId("relation", reader.name));
    const kind = LAGGING_KINDS.get(declared?.kind ?? "");
    if (!declared || !kind || (raised.get(reader.name) ?? 0) >= seconds) continue;
    const liveLag = anyLag.read?.(
      (await world.account.find(kind.listing, reader.liveName))?.target_lag ?? null,
    );
    if (!liveLag || (lagSeconds(liveLag) ?? 0) >= seconds) continue;
    const declaredLag = declared.spec.targetLag as string | undefined;
    const needed = Math.max(seconds, liveLag === DOWNSTREAM ? 0 : (lagSeconds(declaredLag) ?? 0));
    raised.set(reader.name, needed);
    steps.push(...(await raiseReaders(reader, needed, world, raised)));
    if (liveLag === DOWNSTREAM) continue;
    const targetLag = declaredLag === DOWNSTREAM ? DOWNSTREAM : formatSeconds(needed);
    const sql = `ALTER ${kind.objectType} ${reader.name} SET TARGET_LAG = ${anyLag.render?.(targetLag)}`;
    steps.push({ sql, about: declared.id, foresees: { targetLag }, runsAlone: reader.isLeaving });
  }
  return steps;
}

/** A downstream table passes the longest lag of its sources on to its readers. */
function lagAbove(table: string, world: World): number {
  const passing = new Set([table]);
  let longest = 0;
  for (const name of passing) {
    for (const source of world.program.get(objectId("relation", name))?.sources ?? []) {
      const sourceLag = world.program.get(objectId("relation", source))?.spec.targetLag as string | undefined;
      if (sourceLag === DOWNSTREAM) passing.add(source);
      longest = Math.max(longest, lagSeconds(sourceLag) ?? 0);
    }
  }
  return longest;
}

export async function raiseReadersFirst(
  { name, desired, live, changed }: Change<Refreshing>,
  world: World,
): Promise<Step[]> {
  const seconds = lagSeconds(desired.targetLag) ?? (changed.has("query") ? lagAbove(name, world) : 0);
  const rises = seconds > (lagSeconds(live.values.targetLag) ?? 0);
  return rises ? raiseReaders({ name, liveName: live.name }, seconds, world, new Map()) : [];
}
