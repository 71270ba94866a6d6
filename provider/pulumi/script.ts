// The plan as people see it: with secrets masked, and each part of it once.
import { describeProblem } from "../model/problems";
import type { Member, Slice } from "../plan/member";
import type { PlanRecord, Reporter } from "./reporter";
import type { Resource } from "./roster";
import { distinctiveSecrets, SliceMasker } from "./secrets";

const WHOLE_PLAN = "The plan, in order";
const MORE_STEPS = "More steps, for what was not known before";

export function statementsOf(slice: Slice | undefined): string {
  return slice?.steps.map(({ sql }) => sql).join(";\n") ?? "";
}

export class Script {
  /** Why the deletes may not happen, such as "unless declared later". */
  doubtAboutDeletes?: string;
  private stackSecrets: string[] = [];
  private readonly shown = new Map<Member, string>();

  constructor(
    private readonly reporter: Reporter,
    /** In an order in which they can run. */
    private readonly slices: () => Slice[],
  ) {}

  learnSecrets(members: readonly Member[]): void {
    this.stackSecrets = distinctiveSecrets(members);
  }

  maskerOf(slice: Slice): SliceMasker {
    return new SliceMasker(slice, this.stackSecrets);
  }

  /** Why the slice cannot run. */
  refusalsOf(slice: Slice): string[] {
    const masker = this.maskerOf(slice);
    return slice.error ? [masker.error(slice.error)] : masker.plan().refusals.map(describeProblem);
  }

  /** Undefined for all but a delete that may not happen. */
  conditionOf({ declared, saved, removal }: Resource): string | undefined {
    if (declared || !saved) return undefined;
    return this.doubtAboutDeletes ?? (removal === "unsure" ? "unless Pulumi retains it" : undefined);
  }

  recordOf(slice: Slice): PlanRecord {
    const { member, name, needs, follows } = slice;
    const { urn, kind, declared } = member;
    // No gate holds a delete back for another. One that comes early is planned again, in the account as it is.
    const earlier = follows.filter((other) => other.declared);
    const after = [...new Set([...needs, ...earlier])].map((other) => other.urn);
    const about = { urn, kind: kind.name, name, unknown: declared?.unknown ?? [], after };
    return { ...this.maskerOf(slice).plan(), ...about, condition: this.conditionOf(member as Resource) };
  }

  /** Before the run's first statement the whole script is shown, and after that what is new. */
  async showBefore(slice: Slice): Promise<void> {
    if (this.shown.get(slice.member) !== statementsOf(slice)) await this.show();
  }

  /** Shows what has not been shown yet. */
  async show(slices = this.slices(), heading = this.shown.size > 0 ? MORE_STEPS : WHOLE_PLAN): Promise<void> {
    const hasWork = ({ changesState, steps }: Slice): boolean => changesState || steps.length > 0;
    const fresh = slices
      .filter((slice) => hasWork(slice) || slice.warnings.length > 0)
      .filter((slice) => this.shown.get(slice.member) !== statementsOf(slice));
    for (const slice of fresh) this.shown.set(slice.member, statementsOf(slice));
    const records = fresh.filter(hasWork).map((slice) => this.recordOf(slice));
    if (records.length > 0) await this.reporter.script(records, heading);
    const warnings = fresh.flatMap((slice) => slice.warnings.map((text) => this.maskerOf(slice).text(text)));
    for (const warning of new Set(warnings)) await this.reporter.note("warning", warning);
  }

  /** An `up` shows its script before it can know the targets. */
  async takeBack(leftOut: readonly Member[]): Promise<void> {
    const names = leftOut
      .filter((it) => this.shown.get(it))
      .map((it) => `${it.kind.name} ${it.declared?.entry?.name}`);
    if (names.length > 0)
      await this.reporter.note("info", `Left out by --target or --exclude: ${names.join(", ")}`);
  }
}
