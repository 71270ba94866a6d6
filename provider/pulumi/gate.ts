// Holds every resource back until all that the program has declared so far has passed the checks and is planned.
import { checkRules, type Finding } from "../kinds/rules";
import { describeProblem, type Problem } from "../model/problems";
import { Program } from "../model/program";
import type { RuleEntry } from "../model/rule";
import type { Settings } from "../model/settings";
import type { Application, Obstacles, Planner, Turn } from "./protocol";
import { Masker, secretTexts } from "./secrets";

/** What is known of a resource so far. It is the same object until more is known. */
export interface Inspection {
  problems: Problem[];
  /** Undefined until its name is known. */
  entry?: RuleEntry & { secrets: string[] };
  /** All its values have arrived. */
  isSettled: boolean;
  /** Undefined until its URN is known. */
  application?: Application;
}

/** A resource between its constructor and its registration. */
export interface Applicant {
  /** How messages name it. */
  label: string;
  inspect(): Inspection;
  /** Whether some code waits for one of its outputs, and so cannot go on until it has registered. */
  isAwaited(): boolean;
  /** Resolves when the engine has answered. Without `needs`, it leaves out all its dependencies. */
  register(needs: readonly Applicant[] | undefined): Promise<void>;
}

/** What the gate needs of the engine. */
export interface Engine {
  settings: Settings;
  connectionWarehouse(): string | undefined;
  /** `snowplan plan` wants the plan alone, so only what the program cannot do without is registered. */
  registersLeast: boolean;
  /** Undefined if there is nothing to plan: no resource is declared, and none is saved. */
  connect(hasResources: boolean): Promise<Planner | undefined>;
  saveJournal(moment: "start" | "more" | "end"): Promise<void>;
  /** Undefined if nothing can register under that URN any more. */
  standIn(urn: string, protect: boolean): Promise<void> | undefined;
  probe(): Promise<void>;
  /** Whether a preview may have skipped code that declares resources, for lack of a value. */
  mayHaveSkippedCode(): Promise<boolean>;
  warn(text: string): void;
}

export class Gate {
  private readonly applicants: Applicant[] = [];
  private readonly held = new Set<Applicant>();
  /** For the held resources that are planned, in the plan's order. */
  private turns = new Map<Applicant, Turn>();
  private readonly byUrn = new Map<string, Applicant>();
  /** Settles when the engine has answered. */
  private readonly registrations = new Map<Applicant, Promise<void>>();
  private readonly inspected = new WeakSet<Inspection>();
  private readonly sent = new WeakSet<Application>();
  private readonly warned = new Set<string>();
  private readonly answered: string[] = [];
  private planner?: Planner;
  private hasRemovals = false;
  private checkedCount = 0;
  private needsPlan = true;
  private isStopped = false;

  constructor(private readonly engine: Engine) {}

  get isEmpty(): boolean {
    return this.held.size === 0;
  }

  admit(applicant: Applicant): void {
    this.applicants.push(applicant);
    this.held.add(applicant);
  }

  /** After a failure anywhere in the program, nothing more registers. */
  stop(): void {
    this.isStopped = true;
  }

  /**
   * Lets through what it can. Call it, one call at a time, whenever a resource, a value or a waiter has arrived.
   * `isIdle`: the program has nothing left to do but to wait for what is held here.
   */
  async advance(isIdle: boolean): Promise<void> {
    while (!this.isStopped) {
      const held = [...this.held];
      const mustMove = isIdle || held.some((it) => it.isAwaited() && isReady(it));
      // The more that is planned before the first statement, the more refusals come in time.
      const waits = !mustMove && (this.applicants.length === 0 || !held.every(isReady));
      // The rules go over all resources, so they do not run again for each of many values that arrive.
      if (!waits || this.checkedCount < this.applicants.length) this.check();
      if (waits) return;
      if (this.needsPlan) {
        await this.plan();
        continue;
      }
      if (this.engine.registersLeast) return this.releaseNeeded();
      this.release((turn) => turn.isQuiet);
      const isAwaited = [...this.turns.keys()].some((it) => it.isAwaited());
      const waitsForMore = this.hasRemovals || this.held.size > this.turns.size;
      if (waitsForMore && !isIdle && !isAwaited) return;
      const isWhole = isIdle && !isAwaited && this.held.size === this.turns.size;
      if (this.turns.size === 0 && !isWhole) return;
      if (await this.tryObstacles(isWhole)) continue;
      this.check();
      if (!this.needsPlan) return this.release(() => true);
    }
  }

  /** Until the engine has answered all that was let through. */
  async drained(): Promise<void> {
    await Promise.all(this.registrations.values());
  }

  /** Call when the program has ended and all is drained. */
  async finish(): Promise<void> {
    if (this.engine.registersLeast) await this.findObstacles(true);
    await this.planner?.finish();
    if (this.planner) await this.engine.saveJournal("end");
  }

  /** Whether a resource is still to be planned, because a value has not arrived. */
  get isWaiting(): boolean {
    return this.held.size > this.turns.size;
  }

  private check(): void {
    this.checkedCount = this.applicants.length;
    const inspections = this.applicants.map((applicant) => applicant.inspect());
    if (inspections.every((it) => this.inspected.has(it))) return;
    for (const inspection of inspections) this.inspected.add(inspection);
    this.needsPlan = true;
    const invalid = this.applicants.flatMap(({ label }, index) =>
      (inspections[index]?.problems ?? []).map((problem) => `${label}: ${describeProblem(problem)}`),
    );
    if (invalid.length > 0) throw new Error(invalid.join("\n"));
    const entries = inspections.flatMap(({ entry }) => entry ?? []);
    const { settings, connectionWarehouse } = this.engine;
    const findings = checkRules({ program: new Program(entries), entries, settings, connectionWarehouse });
    const masker = new Masker(entries.flatMap(({ secrets, spec }) => secretTexts(secrets, [spec])));
    const textsOf = (severity: Finding["severity"]): string[] =>
      findings.filter((finding) => finding.severity === severity).map(({ text }) => masker.text(text));
    const errors = textsOf("error");
    if (errors.length > 0) throw new Error(errors.join("\n"));
    // What seems to be missing may be a resource whose name is not known yet.
    if (!inspections.every(({ entry, isSettled }) => entry && isSettled)) return;
    for (const text of textsOf("warning").filter((it) => !this.warned.has(it))) {
      this.warned.add(text);
      this.engine.warn(text);
    }
  }

  private async plan(): Promise<void> {
    this.needsPlan = false;
    const applications: Application[] = [];
    for (const applicant of this.held) {
      const { application } = applicant.inspect();
      if (!application) continue;
      if (!this.sent.has(application)) applications.push(application);
      this.sent.add(application);
      if ((this.byUrn.get(application.urn) ?? applicant) !== applicant)
        throw new Error(`${applicant.label} is declared twice. Give each its own Pulumi name.`);
      this.byUrn.set(application.urn, applicant);
    }
    const held = this.heldUrns();
    const isFirst = !this.planner;
    this.planner ??= await this.engine.connect(this.applicants.length > 0);
    if (!this.planner || this.isStopped) return;
    const reply = await this.planner.plan({ applications, held, answered: this.answered.splice(0) });
    if (isFirst || reply.hasNewJournal) await this.engine.saveJournal(isFirst ? "start" : "more");
    this.hasRemovals = reply.hasRemovals;
    this.turns = new Map(reply.turns.map((turn) => [this.byUrn.get(turn.urn) as Applicant, turn]));
  }

  private heldUrns(): string[] {
    return [...this.held].flatMap((applicant) => applicant.inspect().application?.urn ?? []);
  }

  private applicantsAt(urns: readonly string[]): Applicant[] {
    return urns.flatMap((urn) => this.byUrn.get(urn) ?? []);
  }

  private release(isDue: (turn: Turn, applicant: Applicant) => boolean): void {
    for (const [applicant, turn] of this.turns) if (isDue(turn, applicant)) this.register(applicant, turn);
  }

  private register(applicant: Applicant, turn: Turn, isAlone = false): void {
    this.held.delete(applicant);
    this.turns.delete(applicant);
    const earlier = isAlone
      ? []
      : this.applicantsAt([...turn.needs, ...turn.follows]).flatMap((it) => this.registrations.get(it) ?? []);
    const registration = Promise.all(earlier).then(async () => {
      if (this.isStopped) return;
      await applicant.register(isAlone ? undefined : this.applicantsAt(turn.needs));
      this.answered.push(turn.urn);
    });
    this.registrations.set(applicant, registration);
  }

  /** What other code waits for, or what only the engine can tell the truth about, with all that comes before it. */
  private releaseNeeded(): void {
    const isNeeded = (it: Applicant): boolean =>
      it.isAwaited() || it.inspect().application?.isTransformed === true;
    const needed = new Set([...this.turns.keys()].filter(isNeeded));
    for (const applicant of needed) {
      const { needs = [], follows = [] } = this.turns.get(applicant) ?? {};
      for (const other of this.applicantsAt([...needs, ...follows])) needed.add(other);
    }
    this.release((_, applicant) => needed.has(applicant));
  }

  private async findObstacles(isWhole: boolean): Promise<Obstacles | undefined> {
    // A transform can add an alias, so a resource that seems to be gone may yet be claimed.
    const mayClaim = [...this.held].some((it) => it.inspect().application?.isTransformed);
    const isSure = isWhole && this.hasRemovals && !mayClaim && !(await this.engine.mayHaveSkippedCode());
    return this.planner?.findObstacles({ isWhole: isSure, held: this.heldUrns() });
  }

  /** A refusal that the run selects ends it here. Returns true if there were some and all were left out. */
  private async tryObstacles(isWhole: boolean): Promise<boolean> {
    const obstacles = await this.findObstacles(isWhole);
    if (!obstacles || (obstacles.refused.length + obstacles.deletes.length === 0 && !obstacles.needsProbe))
      return false;
    // The engine wants what a resource depended on to register before it, even when it leaves that resource out.
    await this.drained();
    let { needsProbe } = obstacles;
    for (const { urn, isAlone } of obstacles.refused) {
      const applicant = this.byUrn.get(urn) as Applicant;
      this.register(applicant, this.turns.get(applicant) as Turn, isAlone);
    }
    await this.drained();
    for (const { urn, protect } of obstacles.deletes) {
      const registration = this.engine.standIn(urn, protect);
      needsProbe ||= !registration;
      await registration;
    }
    if (needsProbe) await this.engine.probe();
    return (this.needsPlan = true);
  }
}

function isReady(applicant: Applicant): boolean {
  return applicant.inspect().application?.isReady === true;
}
