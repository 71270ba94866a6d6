import type { z } from "zod";
import { excerpt, TextError } from "./text-error";

export function parseJsonCell<T>(cell: string, schema: z.ZodType<T>, meaning: string): T {
  try {
    return schema.parse(JSON.parse(cell));
  } catch (cause) {
    throw new TextError(`Snowflake reported ${excerpt(cell)}, which is not ${meaning}.`, { cause });
  }
}
