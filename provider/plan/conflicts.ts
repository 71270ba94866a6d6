// Two resources whose steps meet on one object must run in the order in which they were planned.
import type { ObjectId } from "../model/ids";
import { append } from "../model/program";
import type { Member } from "./member";

/** Objects go by their names in the snapshot. */
export interface Footprint {
  changes: ObjectId[];
  /** What it suspends and resumes. Others may do the same meanwhile. */
  suspends: ObjectId[];
  lookedAt: Iterable<ObjectId>;
  /** What it changes in a way that planning looks at. */
  effectsOn: ObjectId[];
  /** The names that stop working once it has run. */
  freedNames: string[];
  /** Its statements and their sessions. */
  text: string;
}

export class Conflicts {
  private readonly lastChanger = new Map<ObjectId, Member>();
  private readonly suspenders = new Map<ObjectId, Member[]>();
  private readonly onlookers = new Map<ObjectId, Member[]>();
  private readonly texts = new Map<Member, string>();

  /** Call in the plan's order. Returns the earlier members that this one must follow. */
  add(member: Member, { changes, suspends, lookedAt, effectsOn, freedNames, text }: Footprint): Member[] {
    const earlier = [
      ...[...changes, ...suspends].flatMap((id) => this.lastChanger.get(id) ?? []),
      ...changes.flatMap((id) => this.suspenders.get(id) ?? []),
      ...effectsOn.flatMap((id) => this.onlookers.get(id) ?? []),
      ...freedNames.flatMap((name) =>
        [...this.texts].flatMap(([other, sql]) => (sql.includes(name) ? other : [])),
      ),
    ];
    for (const id of changes) this.lastChanger.set(id, member);
    for (const id of suspends) append(this.suspenders, id, member);
    for (const id of lookedAt) append(this.onlookers, id, member);
    this.texts.set(member, text);
    return earlier;
  }
}
