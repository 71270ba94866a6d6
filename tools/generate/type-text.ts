import { z } from "zod";

export interface Field {
  name: string;
  doc: string;
  optional: boolean;
  schema: z.ZodType;
}

export function itemSchemaOf(schema: z.ZodType): z.ZodType | undefined {
  return schema.meta()?.itemSchema as z.ZodType | undefined;
}

/** The fields of an object, or of the objects in a list. */
export function fieldsOf(schema: z.ZodType): Field[] {
  const object = itemSchemaOf(schema) ?? schema;
  if (!(object instanceof z.ZodObject)) return [];
  return Object.entries<z.ZodType>(object.shape).map(([name, field]) => {
    const optional = field instanceof z.ZodOptional;
    return {
      name,
      doc: field.description ?? "",
      optional,
      schema: optional ? (field.unwrap() as z.ZodType) : field,
    };
  });
}

/** The TypeScript type of what a schema takes. `objectType` names or spells out an object's. */
export function typeText(
  schema: z.ZodType,
  objectType: (fields: Field[]) => string,
  wrap = (type: string): string => type,
): string {
  const item = itemSchemaOf(schema);
  if (item) {
    const itemType = wrap(typeText(item, objectType, wrap));
    return itemType.includes("|") ? `(${itemType})[]` : `${itemType}[]`;
  }
  if (schema instanceof z.ZodObject) return objectType(fieldsOf(schema));
  const tsType = schema.meta()?.tsType;
  if (typeof tsType !== "string")
    throw new Error("A schema has no tsType. Build it with the helpers in kinds/shared/values.ts.");
  return tsType;
}
