// No table may lag less than its source, and the engine changes the source first. So a source whose lag
// rises raises those of its readers first, from the leaves up.
import { objectId } from "../../model/ids";
import { type Change, nameInRow } from "../../model/kind";
import { append } from "../../model/program";
import { cellsEffect, type Step, withEffects } from "../../model/steps";
import type { Listing, Row, World } from "../../model/world";
import { DOWNSTREAM, formatSeconds, lagSeconds } from "../../sql/durations";
import { parentName } from "../../sql/identifiers";
import { querySources, splitDefinition } from "../../sql/queries";
import { unlessUnreadable } from "../../sql/text-error";
import { DYNAMIC_TABLES, INTERACTIVE_TABLES } from "../../model/listings";
import type { Refreshing } from "./refreshing";
import { lag } from "../../model/sql-values";

const anyLag = lag({ downstream: true });
const LAGGING = [
  { listing: INTERACTIVE_TABLES, objectType: "INTERACTIVE TABLE" },
  { listing: DYNAMIC_TABLES, objectType: "DYNAMIC TABLE" },
];

type Reader = (typeof LAGGING)[number] & { name: string; row: Row };

/** The sources in the row's query, under the names that they have by now. */
function liveSources(row: Row, world: World): string[] {
  const query = unlessUnreadable(() => splitDefinition(String(row.text ?? ""))?.query) ?? "";
  const sources = unlessUnreadable(() => querySources(query, parentName(nameInRow(row)))) ?? [];
  return sources.flatMap((source) => [source, world.renamed("relation", source)]);
}

/** The stack's tables that read each source now, also those that a later step moves, renames or drops. */
async function readersBySource(world: World): Promise<Map<string, Reader[]>> {
  const listed = await Promise.all(LAGGING.map(({ listing }) => world.account.list(listing, "")));
  const bySource = new Map<string, Reader[]>();
  const seen = new Set<string>();
  for (const [index, lagging] of LAGGING.entries()) {
    for (const row of listed[index] ?? []) {
      const name = nameInRow(row);
      const id = objectId("relation", name);
      if (seen.has(name) || !(world.declarationOf(id) || world.isRemoved(id))) continue;
      seen.add(name);
      for (const source of new Set(liveSources(row, world)))
        append(bySource, source, { ...lagging, name, row });
    }
  }
  return bySource;
}

function raiseReaders(
  source: string,
  seconds: number,
  context: { readers: Map<string, Reader[]>; raised: Map<string, number>; world: World },
): Step[] {
  const { readers, raised, world } = context;
  return (readers.get(source) ?? []).flatMap(({ name, row, listing, objectType }) => {
    const liveLag = anyLag.read?.(row.target_lag ?? null);
    if (!liveLag || Math.max(lagSeconds(liveLag) ?? 0, raised.get(name) ?? 0) >= seconds) return [];
    const about = objectId("relation", name);
    const declaredLag = world.declarationOf(about)?.spec.targetLag as string | undefined;
    const needed = Math.max(seconds, liveLag === DOWNSTREAM ? 0 : (lagSeconds(declaredLag) ?? 0));
    raised.set(name, needed);
    const below = raiseReaders(name, needed, context);
    if (liveLag === DOWNSTREAM) return below;
    const targetLag = declaredLag === DOWNSTREAM ? DOWNSTREAM : formatSeconds(needed);
    const sql = `ALTER ${objectType} ${name} SET TARGET_LAG = ${anyLag.render?.(targetLag)}`;
    return [...below, { sql, about, effects: [cellsEffect(listing, name, { target_lag: targetLag })] }];
  });
}

/** A source that is planned later raises only the tables that still read it, from the lags that they have by then. */
export function leavingLag(
  listing: Listing,
  change: Change<Refreshing & { query?: string }>,
  steps: Step[],
): Step[] {
  const { name, desired, changed } = change;
  if (!changed.has("targetLag") && !changed.has("query")) return steps;
  const text = changed.has("query") && { text: `CREATE TABLE ${name} AS ${desired.query}` };
  return withEffects(steps, cellsEffect(listing, name, { target_lag: desired.targetLag ?? null, ...text }));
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
  if (!rises) return [];
  return raiseReaders(live.name, seconds, {
    readers: await readersBySource(world),
    raised: new Map(),
    world,
  });
}
