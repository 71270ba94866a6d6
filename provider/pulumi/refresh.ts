// `pulumi refresh`: each saved resource beside its live object. It runs no program, and so has no plan.
import { driftOf, HEALTH } from "../model/compare";
import { kindNamed } from "../kinds";
import { Program } from "../model/program";
import { Renames } from "../plan/renames";
import { declaredIn, fullName, idOf, type Spec } from "../model/kind";
import { relocated } from "../plan/member";
import { formerNames, locateSaved } from "../plan/recovery";
import { type Journal, warehousesIn } from "./journal";
import type { Reporter } from "./reporter";
import { writeInputs } from "./request";
import type { Resource } from "./roster";
import type { Run } from "./run";
import { hideUnknownText, Masker, secretTexts } from "./secrets";
import { keyOf, readState, type State, withoutUndefined, writeState } from "./state";

const LEFT_UNFINISHED = "a run that was changing it did not finish";

export class Refresh {
  /** Those that have been renamed, and those that have taken a name since. */
  private readonly seen: Resource[] = [];
  /** By the run that was about to change them: the saved resources, with the names that they may have by now. */
  private readonly intended = new Map<string, Renames>();
  private warehouses = new Program();

  constructor(
    private readonly run: Run,
    private readonly reporter: Reporter,
    private readonly results: Map<string, State | undefined>,
  ) {}

  /** The journal stands before our other resources in the state, so the engine refreshes it first. */
  noteJournal({ intents }: Journal): void {
    this.warehouses = warehousesIn(intents, this.warehouses.all());
    for (const { run, kind: kindName, savedName, found, wanted } of intents) {
      if (savedName === undefined) continue;
      const kind = kindNamed(kindName);
      const names = [found, wanted].flatMap((place) => (place ? fullName(kind, place.spec) : []));
      const renames = this.intended.get(run.id) ?? new Renames();
      // A delete that has not moved is the one change after which "gone" is the whole truth.
      const name = names.find((it) => it !== savedName) ?? (wanted && savedName);
      if (name !== undefined) renames.record(kind.namespace, savedName, name);
      this.intended.set(run.id, renames);
    }
  }

  /** Undefined if the object is gone. */
  async read(olds: Spec): Promise<{ props: Spec; inputs: Spec } | undefined> {
    const state = readState(olds);
    const { kind, spec, secrets = [] } = state;
    const masker = new Masker(secretTexts(secrets, [spec]));
    const found = await this.drift(state).catch((error: unknown) =>
      Promise.reject(new Error(masker.error(error))),
    );
    const after = found && {
      ...state,
      drift: found.map(({ property, live }) => ({
        property,
        live: secrets.includes(property) ? undefined : live,
      })),
    };
    this.results.set(keyOf(kind, spec), after && readState(writeState(after)));
    if (!found || !after) return undefined;
    const liveInputs = found
      .filter(({ property }) => property !== HEALTH)
      .map(({ property, live }) => [property, live]);
    const inputs = writeInputs(kind, { ...spec, ...Object.fromEntries(liveInputs) }, secrets);
    return { props: writeState(after), inputs: withoutUndefined(inputs) };
  }

  /** Also for a delete without a program, which likewise sees one saved resource at a time. */
  async locate(state: State): Promise<Resource> {
    const resource = this.see(state);
    resource.located = await locateSaved(state.kind, state.spec, formerNames(this.seen), this.run.world());
    return resource;
  }

  private see(state: State): Resource {
    this.run.refuseOtherAccount(state);
    const { kind, spec, secrets } = state;
    const resource = { urn: keyOf(kind, spec), kind, saved: state, previous: spec, located: spec, secrets };
    this.seen.push(resource);
    return resource;
  }

  private async drift(state: State): Promise<{ property: string; live: unknown }[] | undefined> {
    const { kind, spec, secrets = [] } = state;
    this.see(state);
    const observe = (at: Spec): ReturnType<typeof kind.observe> =>
      kind.observe(at, this.run.world(this.warehouses), declaredIn(spec));
    let live = await observe(spec);
    // Worked out only now: during the first look, the refresh reaches the parent that knows of a rename.
    const followed = live ? spec : relocated(kind, spec, formerNames(this.seen).after);
    if (followed !== spec) live = await observe(followed);
    if (!live) return this.wasBeingChanged(state) ? [{ property: HEALTH, live: LEFT_UNFINISHED }] : undefined;
    for (const warning of live.warnings ?? []) await this.reporter.note("warning", warning);
    return driftOf(kind, spec, live).map(({ property, from }) => {
      const isSql =
        kind.properties[property]?.isSql && typeof from === "string" && !secrets.includes(property);
      return { property, live: isSql ? hideUnknownText(kind, spec, secrets, from) : from };
    });
  }

  /** A run that did not finish was changing it, or renaming what it belongs to. The next plan finds out what is left of it. */
  private wasBeingChanged({ kind, spec, run, unfinished }: State): boolean {
    const isMoved = (renames: Renames): boolean =>
      renames.has(idOf(kind, spec)) ||
      fullName(kind, relocated(kind, spec, renames.after)) !== fullName(kind, spec);
    return [...this.intended].some(([id, renames]) => (id !== run || unfinished) && isMoved(renames));
  }
}
