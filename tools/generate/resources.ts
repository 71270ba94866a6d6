// The SDK's classes and argument types. Plain interfaces show their comments in an editor, and spare
// every `pulumi up` the checking of zod's types.
import { KINDS } from "../../provider/kinds";
import type { Kind } from "../../provider/model/kind";
import { type Field, typeText } from "./type-text";

function input(type: string): string {
  return `pulumi.Input<${type}>`;
}

function member({ name, doc, optional, schema }: Field): string {
  const type = typeText(schema, (fields) => `{\n${fields.map(member).join("\n")}\n}`, input);
  // It decides Pulumi's `protect` option, which cannot wait for an output.
  const isPrompt = name === "allowDataLoss";
  return `/** ${doc} */\n${name}${optional ? "?" : ""}: ${isPrompt ? type : input(type)};`;
}

function classFor({ name, doc, properties }: Kind): string {
  const fields = Object.entries(properties).map(([key, property]) => ({
    name: key,
    doc:
      property.default === undefined
        ? property.doc
        : `${property.doc} @default ${JSON.stringify(property.default)}`,
    optional: !property.required || key === "name",
    schema: property.schema,
  }));
  const noArgs = fields.every(({ optional }) => optional) ? " = {}" : "";
  return `
    export interface ${name}Args {
      ${fields.map(member).join("\n")}
    }

    /** ${doc} */
    export class ${name} extends SnowflakeResource {
      /** For the type checker only, so that one kind is not taken for another. */
      declare protected readonly kind: "${name}";

      constructor(name: string, args: ${name}Args${noArgs}, options?: pulumi.CustomResourceOptions) {
        super("${name}", name, args, options);
      }
    }`;
}

export function resourcesSource(): string {
  return `// Generated from provider/kinds by \`npm run generate\`. Do not edit.
    import type * as pulumi from "@pulumi/pulumi";
    import { SnowflakeResource } from "./resource";
    import type { Sql } from "./sql";
    ${KINDS.map(classFor).join("\n")}`;
}
