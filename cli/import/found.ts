import type { ObjectId } from "../../provider/model/ids";
import type { Kind, Live, Spec } from "../../provider/model/kind";

/** A live object, as the resource that would declare it. */
export interface Found {
  id: ObjectId;
  kind: Kind;
  /** Fully qualified. */
  name: string;
  spec: Spec;
  live: Live;
  /** What its resource does not say about it. */
  remarks: string[];
}

export interface Note {
  about: string;
  text: string;
}

export interface Inventory {
  found: Found[];
  /** On the objects that were left out. */
  notes: Note[];
}
