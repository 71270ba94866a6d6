// What the gate, in the program's process, asks of the planner, which has the credentials and so runs in another.
import type { Spec } from "../model/kind";
import type { Wish } from "../plan/member";
import type { Removal } from "./journal";

/** A resource as the gate has it so far. */
export interface Application extends Omit<Wish, "entry"> {
  urn: string;
  kind: string;
  /** The relations that its query reads. Undefined while its name is not known. */
  sources?: string[];
  /** All its values have arrived, and it waits for no other provider's resource. */
  isReady: boolean;
  /** The URNs that it may have in the state. */
  aliases: string[];
  /** The URNs of the components that it is inside. */
  components?: string[];
  protect?: boolean;
  removal?: Removal;
  /** A transform may change its properties and options after the gate has seen them. */
  isTransformed?: boolean;
}

/** When a resource may register. All lists hold URNs. */
export interface Turn {
  urn: string;
  /** Its dependencies. */
  needs: string[];
  /** It waits for these too, without depending on them. */
  follows: string[];
  /** Neither it nor anything before it has a statement or a refusal. */
  isQuiet: boolean;
}

export interface PlanReply {
  /** In order. A held resource that is missing here waits for one that is not ready. */
  turns: Turn[];
  /** The state has resources that the program has not declared so far. */
  hasRemovals: boolean;
  /** The journal must be saved again before any of these turns. */
  hasNewJournal: boolean;
}

/**
 * The program sees neither --target nor --exclude, but the engine checks only what they select. So a refusal
 * stops the run by failing a check, in a registration that comes before any that has statements.
 */
export interface Obstacles {
  /** Refused resources that can go first. One that is new needs none of its dependencies for that. */
  refused: { urn: string; isAlone: boolean }[];
  /** Refused deletes, each before those that stood on it. The gate registers a stand-in under each URN. */
  deletes: { urn: string; protect: boolean }[];
  /** For the rest, one new resource fails for them all. Only a run with --target passes it by. */
  needsProbe: boolean;
}

export interface Planner {
  /** `saved` has the outputs of this package's resources, by URN. */
  open(request: { saved: Record<string, Spec>; isPreview: boolean }): Promise<void>;
  /** `applications` are those that are new or have changed. `answered` have registered since the last call. */
  plan(request: { applications: Application[]; held: string[]; answered: string[] }): Promise<PlanReply>;
  /** `isWhole`: the program will declare nothing more. */
  findObstacles(request: { isWhole: boolean; held: string[] }): Promise<Obstacles>;
  /** The program has ended without a failure, and the engine is about to delete. */
  finish(): Promise<void>;
}

/** Just these methods, to serve to another process. */
export function plannerOf(planner: Planner): Planner {
  return {
    open: (request) => planner.open(request),
    plan: (request) => planner.plan(request),
    findObstacles: (request) => planner.findObstacles(request),
    finish: () => planner.finish(),
  };
}
