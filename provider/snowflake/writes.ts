// What this run has written and when, so that an answer is kept until a write touches what it is about.
import { contentsOf, everyObject, type ObjectId, objectId, splitId } from "../model/ids";
import { parentName } from "../sql/identifiers";
import { unlessUnreadable } from "../sql/text-error";

/** Holds for all that was written up to `asOf`. */
export interface Answer<T> {
  asOf: number;
  value: Promise<T>;
}

function containers(scope: string): string[] {
  return scope ? [scope, ...containers(parentName(scope))] : [];
}

/** A link, the account and "every object" have no name, and so no scope. */
export function placeOf(id: ObjectId): [namespace: string, scope: string] {
  const [namespace, name] = splitId(id);
  return [namespace, unlessUnreadable(() => parentName(name)) ?? ""];
}

/** Stands for any write to an object of the namespace in the scope. */
export function anyIn(namespace: string, scope: string): ObjectId {
  return objectId(`any ${namespace}`, scope);
}

export class Writes {
  private clock = 0;
  private allWrittenAt = 0;
  private readonly writtenAt = new Map<ObjectId, number>();

  get now(): number {
    return this.clock;
  }

  record(ids: readonly ObjectId[]): void {
    this.clock++;
    for (const id of ids) {
      this.writtenAt.set(id, this.clock);
      const [namespace, parent] = placeOf(id);
      for (const scope of ["", ...containers(parent)]) {
        this.writtenAt.set(anyIn(namespace, scope), this.clock);
      }
    }
  }

  recordAll(): void {
    this.allWrittenAt = ++this.clock;
  }

  /** To one of `ids`, or to everything in the namespace or the scope. */
  last(namespace: string, scope: string, ids: readonly ObjectId[]): number {
    const relevant = [...ids, everyObject(namespace), ...containers(scope).map(contentsOf)];
    return Math.max(this.allWrittenAt, ...relevant.map((id) => this.writtenAt.get(id) ?? 0));
  }
}

export class Answers<T> {
  private readonly byKey = new Map<string, Answer<T>>();

  known(key: string, since: number): Promise<T> | undefined {
    const answer = this.byKey.get(key);
    return answer && answer.asOf >= since ? answer.value : undefined;
  }

  /** A failure is not kept. */
  knownOr(key: string, since: number, fetch: () => Answer<T>): Promise<T> {
    const known = this.known(key, since);
    if (known) return known;
    const answer = fetch();
    this.byKey.set(key, answer);
    answer.value.catch(() => this.byKey.get(key) === answer && this.byKey.delete(key));
    return answer.value;
  }
}
