// What tasks and alerts share: both are changed while suspended, and neither can be renamed.
import { objectId } from "../../model/ids";
import type { Change, Kind, Live, Properties } from "../../model/kind";
import { type Step, withHold } from "../../model/steps";
import type { Row, World } from "../../model/world";
import { handOverGrants } from "../access/regrant";
import { adopt, comment, inSchema } from "../../model/properties";
import { liveFromRow, setValue } from "../../model/clauses";
import { flag, standardWarehouse } from "../../model/values";

export const scheduledProperties = {
  ...inSchema,
  warehouse: {
    ...standardWarehouse,
    doc: "The standard warehouse that runs it. Serverless if left out.",
    keyword: "WAREHOUSE",
    column: "warehouse",
  },
  enabled: { ...flag, doc: "Whether it is started.", default: true, setAfterCreate: true },
  comment,
  adopt,
} satisfies Properties;

type ScheduledKind = Pick<Kind, "objectType" | "namespace">;
type Enabled = { enabled: boolean };

export function isStarted(row: Row | undefined): boolean {
  return String(row?.state).toLowerCase() === "started";
}

export function liveScheduled<S extends Enabled>(properties: Properties, name: string, row: Row): Live<S> {
  const live = liveFromRow<S>(properties, name, row);
  if (row.state !== undefined) setValue(live, "enabled", isStarted(row));
  return live;
}

export function switchTo(state: "SUSPEND" | "RESUME", kind: ScheduledKind, name: string): Step {
  return { sql: `ALTER ${kind.objectType} ${name} ${state}`, about: objectId(kind.namespace, name) };
}

/** Runs the edits with the object suspended, and leaves it as the program says. */
export function whilePaused(
  kind: ScheduledKind,
  { name, live, previous, desired }: Change<Enabled>,
  edits: Step[],
): Step[] {
  const started = isStarted(live.row);
  const suspend = [switchTo("SUSPEND", kind, name)];
  const resume = [switchTo("RESUME", kind, name)];
  if (!desired.enabled) return [...(started ? suspend : []), ...edits];
  if (edits.length === 0) return started ? [] : resume;
  // One that was never meant to run must not start with its old definition if an edit fails.
  if (!started && !previous?.enabled) return [...edits, ...resume];
  const key = objectId(kind.namespace, name);
  return [...withHold(key, "open", suspend), ...edits, ...withHold(key, "close", resume)];
}

export interface Succession {
  /** Makes the new object, suspended, or brings one left by an earlier run up to date. */
  make: Step[];
  /** Moves over whatever refers to the old one. */
  handOver?: Step[];
  /** The old one is suspended first, so that the two never run together. */
  pauseOld: boolean;
}

/** A rename as a new object, made before the old one goes. */
export async function succeed(
  kind: ScheduledKind,
  change: Change<Enabled>,
  world: World,
  parts: Succession,
): Promise<Step[]> {
  const { name, live, desired, renamedFrom = live.name } = change;
  const pause = {
    ...switchTo("SUSPEND", kind, renamedFrom),
    undo: switchTo("RESUME", kind, renamedFrom).sql,
  };
  return [
    ...parts.make.map((step): Step => ({ ...step, achieves: "successor" })),
    ...(await handOverGrants(kind, change, world)),
    ...(parts.pauseOld && isStarted(live.row) ? [pause] : []),
    ...(parts.handOver ?? []),
    ...(desired.enabled
      ? [{ ...switchTo("RESUME", kind, name), undo: switchTo("SUSPEND", kind, name).sql }]
      : []),
    {
      sql: `DROP ${kind.objectType} IF EXISTS ${renamedFrom}`,
      touches: [objectId(kind.namespace, renamedFrom)],
      achieves: "definition",
    },
  ];
}
