// Which edits of the model must be refused, worked out from the knobs alone.
import { type Model, namesIn, PARTNERS } from "./model";

export interface ExpectedRefusal {
  message: RegExp;
  /** Taking back the edits of these ends it. */
  knobs: (keyof Model)[];
}

function rootOf(task: string, model: Model): string {
  const above = { other: model.otherAfter, left: model.leftAfter, right: model.rightAfter }[task];
  return above ? rootOf(above, model) : task;
}

/** `before` is what is deployed. The tables `orders` and `history` have rows. */
export function expectedRefusals(before: Model, after: Model): ExpectedRefusal[] {
  const refusals: ExpectedRefusal[] = [];
  const refuseIf = (condition: unknown, message: RegExp, ...knobs: (keyof Model)[]): void => {
    if (condition) refusals.push({ message, knobs });
  };
  const isEdited = (knob: keyof Model): boolean =>
    JSON.stringify(before[knob]) !== JSON.stringify(after[knob]);

  const rebuildsOrders =
    (after.ordersRebuild && isEdited("ordersRebuild")) ||
    after.ordersRegionLength < before.ordersRegionLength;
  refuseIf(
    rebuildsOrders,
    /Rebuilding \S+ORDERS"? loses.*\[data-loss\]/i,
    "ordersRebuild",
    "ordersRegionLength",
  );
  refuseIf(
    before.ordersNote && !after.ordersNote && !rebuildsOrders,
    /(NOTE|REMARK).*\[data-loss\]/,
    "ordersNote",
  );
  refuseIf(
    isEdited("historyClustering") && !after.historyMayReload,
    /Rebuilding \S+HISTORY"? loses.*\[data-loss\]/i,
    "historyClustering",
  );
  refuseIf(
    after.leaf && new Set(after.leafAfter.map((task) => rootOf(task, after))).size > 1,
    /\[task-roots\]/,
    "leaf",
    "leafAfter",
    "leftAfter",
    "rightAfter",
    "otherAfter",
  );
  // Deletes come last, so the name of what a run deletes is free only in the next.
  const [oldNames, newNames] = [namesIn(before), namesIn({ ...after, database: before.database })];
  for (const [knob, partner] of Object.entries(PARTNERS) as [keyof Model, keyof Model][]) {
    const isTaken =
      before[knob] &&
      !after[knob] &&
      oldNames[knob]?.split(".").at(-1) === newNames[partner]?.split(".").at(-1);
    refuseIf(isTaken, /already exists.*\[already-exists\]/, knob);
  }
  return refusals;
}
