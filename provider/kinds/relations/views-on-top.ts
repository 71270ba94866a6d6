// Replacing or renaming a table, or changing one of its columns, makes the materialized views on it invalid.
import { literal } from "../../sql/literals";
import { wholeSpec } from "../../model/compare";
import { everyObject, objectId } from "../../model/ids";
import { type Change, erased, type Live, named, nameInRow, renameStep } from "../../model/kind";
import { cellsEffect, hazard, type Step, withEffects } from "../../model/steps";
import type { World } from "../../model/world";
import { parentName } from "../../sql/identifiers";
import { querySources, renameInQuery } from "../../sql/queries";
import {
  isInvalid,
  materializedView,
  materializedViewParts,
  type MaterializedViewSpec,
} from "./materialized-view";
import { existingWarehouse } from "../warehouses/compute";
import { MATERIALIZED_VIEWS } from "../../model/listings";
import { splitNote, withNote } from "../../model/notes";
import { nameOfParts } from "./policies";
import { commentSteps, finishInterrupted, rebuildRelation, type Relation, type ViewsOnTop } from "./rebuild";
import type { RelationType } from "./relation-types";

const SUSPENDED_CELLS = { invalid: "true", invalid_reason: "Marked as invalid manually." };
const INVALID_CELLS = { invalid: "true", invalid_reason: "Its table was renamed." };

async function find(base: string, world: World): Promise<string[]> {
  const rows = await world.account.list(MATERIALIZED_VIEWS, "");
  const onTop = rows.filter(
    (row) => nameOfParts(row.source_database_name, row.source_schema_name, row.source_table_name) === base,
  );
  return onTop.map((row) => nameInRow(row));
}

async function rebuildAsItIs(
  live: Live<MaterializedViewSpec>,
  base: Change<Relation>,
  world: World,
): Promise<Step[]> {
  const { name } = live;
  const { query, interactive } = live.values;
  if (!query) return [];
  const declared = world.declarationOf(objectId("relation", name))?.spec.warehouse as string | undefined;
  const warehouse = await existingWarehouse(world, [declared, base.desired.warehouse], `Rebuilding ${name}`);
  // It has one source, under whatever name that had when the view was made.
  const [source] = querySources(query, parentName(live.name));
  const follow = (used: string): string => (used === source ? base.name : used);
  const desired = named(
    materializedView,
    { query: renameInQuery(query, parentName(live.name), follow), interactive, warehouse },
    name,
  ) as MaterializedViewSpec;
  const whole = wholeSpec(undefined, desired, live, erased(materializedView)) as MaterializedViewSpec;
  // Its rows are the same as before, so its columns are too.
  const change = { previous: undefined, desired, live, name, changed: new Set<string>() };
  const [replace, ...rest] = await rebuildRelation(materializedViewParts, change, whole, world);
  const warnsInstead = `${name} no longer compiles on ${base.name}. It is invalid until its own query is updated.`;
  const copiedText = [desired.query, literal(whole.comment ?? "")];
  const steps = [{ ...(replace as Step), achieves: undefined, warnsInstead }, ...rest].map((step) => ({
    ...step,
    copiedText,
  }));
  const cells = whole.suspended ? SUSPENDED_CELLS : { invalid: "false" };
  return withEffects(steps, cellsEffect(MATERIALIZED_VIEWS, name, { ...cells, text: replace?.sql }));
}

async function restoreView(
  view: string,
  base: Change<Relation>,
  world: World,
  invalidated: boolean,
): Promise<Step[]> {
  const spec = named(materializedView, { warehouse: base.desired.warehouse }, view) as MaterializedViewSpec;
  const live = await materializedView.observe(spec, world, () => true);
  if (!live) return [];
  const steps =
    invalidated || isInvalid(live)
      ? await rebuildAsItIs(live, base, world)
      : await finishInterrupted(
          materializedViewParts,
          { previous: undefined, desired: spec, live, name: view, changed: new Set() },
          world,
        );
  const { comment } = splitNote(live.row.comment);
  const about = objectId("relation", view);
  const onView = steps.map((step) => ({ copiedText: [literal(comment)], ...step, about }));
  return withEffects(onView, cellsEffect(MATERIALIZED_VIEWS, view, { comment }));
}

export const viewsOnTop: ViewsOnTop = {
  find,
  restore: async (views, change, world, invalidated) =>
    (await Promise.all(views.map((view) => restoreView(view, change, world, invalidated)))).flat(),
};

/** Wraps steps that make `views` invalid, so that those are rebuilt even if the run is killed in between. */
export async function restoringViews(
  type: RelationType,
  change: Change<Relation>,
  views: string[],
  steps: Step[],
  world: World,
  renamedFrom?: string,
): Promise<Step[]> {
  if (views.length === 0) return steps;
  const { comment, note } = splitNote(change.live.row.comment);
  const touches = views.map((view) => objectId("relation", view));
  // A rename comes before the rest of an interrupted change, whose note must outlast it.
  const pending = renamedFrom ? note : undefined;
  const noted = withNote(comment, {
    ...pending,
    views: [...new Set([...(pending?.views ?? []), ...views])],
  });
  return [
    ...commentSteps(type, renamedFrom ?? change.name, noted),
    ...steps.map((step) => ({ ...step, touches: [...(step.touches ?? []), ...touches] })),
    ...(await viewsOnTop.restore(views, change, world, true)),
    ...commentSteps(type, change.name, pending ? withNote(comment, pending) : comment),
  ];
}

/** A declared view names the new table in its own query, and is rebuilt by its own update. */
export async function renameWithViews(
  type: RelationType,
  change: Change<Relation>,
  world: World,
): Promise<Step[]> {
  const { name, live, renamedFrom = live.name } = change;
  const views = await find(live.name, world);
  const byHand = views.filter((view) => !world.declarationOf(objectId("relation", view)));
  const rename = renameStep({ objectType: type.objectType, namespace: "relation" }, renamedFrom, name);
  const hazards = views.map((view) =>
    hazard("downtime", `${view} is invalid until it is rebuilt on the new name.`),
  );
  const touches = [
    ...(rename.touches ?? []),
    ...views.map((view) => objectId("relation", view)),
    everyObject("warehouse"),
  ];
  const invalid = views.map((view) => cellsEffect(MATERIALIZED_VIEWS, view, INVALID_CELLS));
  return restoringViews(
    type,
    change,
    byHand,
    withEffects([{ ...rename, hazards, touches }], ...invalid),
    world,
    renamedFrom,
  );
}
