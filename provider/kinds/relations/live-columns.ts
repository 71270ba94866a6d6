import type { World } from "../../model/world";
import { readDataType } from "../../sql/data-types";
import { quoteName } from "../../sql/identifiers";
import { COLUMNS } from "../../model/listings";
import { cellText } from "../../model/values";

export interface LiveColumn {
  name: string;
  type: string;
  nullable: boolean;
  default?: string;
  comment?: string;
}

export async function liveColumns(relation: string, world: World): Promise<LiveColumn[]> {
  const rows = await world.account.findAll(COLUMNS, relation);
  return rows.map((row) => {
    const defaultValue = cellText(row.default);
    return {
      name: quoteName(String(row.column_name)),
      ...readDataType(String(row.data_type)),
      ...(defaultValue !== null && { default: defaultValue }),
      ...(row.comment ? { comment: String(row.comment) } : {}),
    };
  });
}
