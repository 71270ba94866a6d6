import { RowCounts } from "./counts";
import type { RowStore } from "./store";

export function createRowStore(): RowStore {
  return new RowCounts();
}
