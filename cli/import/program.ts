// Writes the objects as a program, each after what it refers to.
import { z } from "zod";
import { type ObjectId, objectId } from "../../provider/model/ids";
import { declare } from "../../provider/model/inputs";
import { identityKeys, type Property, references, type Spec } from "../../provider/model/kind";
import { joinName, quoteName, splitName, storedName } from "../../provider/sql/identifiers";
import { qualifiedNames } from "../../provider/sql/queries";
import { Code, oneLine, printValue, stringLiteral, templateText } from "./code";
import type { Found } from "./found";
import { LINK_SOURCES } from "./links";
import { pulumiNames, variableNames } from "./names";

/** What comes first where dependencies leave the choice; any other namespace follows. */
const SECTIONS = [
  "resource-monitor",
  "integration",
  "warehouse",
  "database",
  "schema",
  "lifecycle-policy",
  "relation",
  "attachment",
  "fallback",
  "task",
  "alert",
  "role",
  "role-grant",
  "grant",
];

/** The SDK classes and other types that a property takes, at any depth. */
function typesTaken(schema: z.ZodType): string[] {
  const { tsType, itemSchema } = schema.meta() ?? {};
  if (typeof tsType === "string") return tsType.split(" | ");
  if (itemSchema) return typesTaken(itemSchema as z.ZodType);
  if (schema instanceof z.ZodOptional) return typesTaken(schema.unwrap() as z.ZodType);
  return schema instanceof z.ZodObject ? Object.values<z.ZodType>(schema.shape).flatMap(typesTaken) : [];
}

function isSql(property: Property<unknown>): boolean {
  return property.schema.meta()?.tsType === "Sql | string";
}

function needs({ kind, spec }: Found): ObjectId[] {
  const inSql = Object.entries(kind.properties).flatMap(([key, property]) =>
    isSql(property) && spec[key] ? qualifiedNames(String(spec[key])).map(({ name }) => name) : [],
  );
  const relations = [...declare(kind, spec).sources, ...inSql];
  return [...references(kind, spec), ...relations.map((name) => objectId("relation", name))];
}

function inDependencyOrder(found: readonly Found[]): Found[] {
  const byId = new Map(found.map((object) => [object.id, object]));
  const rank = ({ kind }: Found): number => SECTIONS.indexOf(kind.namespace) + 1 || SECTIONS.length + 1;
  const sorted = found.toSorted((left, right) => rank(left) - rank(right) || (left.id < right.id ? -1 : 1));
  const ordered = new Set<Found>();
  const entered = new Set<Found>();
  // A stack of its own: a chain of tables can be longer than the call stack is deep.
  const stack = sorted.reverse();
  for (let object = stack.at(-1); object; object = stack.at(-1)) {
    if (entered.has(object)) {
      ordered.add(object);
      stack.pop();
      continue;
    }
    entered.add(object);
    const before = needs(object).flatMap((id) => byId.get(id) ?? []);
    stack.push(...before.filter((other) => !entered.has(other)).reverse());
  }
  return [...ordered];
}

type Refer = (id: ObjectId, types?: string[]) => Code | undefined;

/** Names that are not fully qualified stay as they are: spelling them out would be another query. */
function sqlCode(sql: string, refer: Refer): Code | string {
  let template = "";
  let position = 0;
  for (const { name, start, end } of qualifiedNames(sql)) {
    // In FROM"DB".S."T"x, only the quotes keep the words apart.
    const touchesWord = /[\w$"]/.test(sql.charAt(start - 1) + sql.charAt(end));
    const variable = !touchesWord && refer(objectId("relation", name));
    if (!variable) continue;
    template += `${templateText(sql.slice(position, start))}\${${variable.source}}`;
    position = end;
  }
  if (!template && !sql.includes("\n")) return sql;
  return new Code(`${template && "sf.sql"}\`${template}${templateText(sql.slice(position))}\``);
}

/** As people type it: `orders` for ORDERS. */
function typed(name: string): string {
  return splitName(name)
    .map(quoteName)
    .map((part) => (part.startsWith('"') ? part : part.toLowerCase()))
    .join(".");
}

function argumentsOf({ kind, spec }: Found, refer: Refer): Spec {
  const spelled = LINK_SOURCES[kind.name]?.inCode?.(spec, refer) ?? {};
  const entries = Object.entries(kind.properties).flatMap(([key, property]): [string, unknown][] => {
    const value = spec[key];
    if (value === undefined) return [];
    if (key in spelled) return [[key, spelled[key]]];
    if (isSql(property)) return [[key, sqlCode(String(value), refer)]];
    const inCode = (namespace: string, name: string): unknown =>
      namespace === "identifier"
        ? typed(name)
        : (refer(objectId(namespace, name), typesTaken(property.schema)) ?? name);
    return [[key, property.mapNames?.(value, inCode as () => string) ?? value]];
  });
  // SQL and lists of columns go last, so that they do not hide the settings.
  const isLong = ([key]: [string, unknown]): boolean =>
    isSql(kind.properties[key] as Property<unknown>) ||
    (Array.isArray(spec[key]) && typeof spec[key][0] === "object");
  const adopt = kind.properties.adopt && !kind.adoptsSilently ? [["adopt", true]] : [];
  return Object.fromEntries([
    ...entries.filter((it) => !isLong(it)),
    ...adopt,
    ...entries.filter(isLong),
  ]) as Spec;
}

/** The SDK puts the stack's prefix before it again. */
function withoutPrefix(object: Found, prefix: string): Found {
  if (!prefix || object.kind.linkedBy || identityKeys(object.kind).length > 1) return object;
  const name = joinName([storedName(object.name).slice(prefix.length)]);
  return { ...object, name, spec: { ...object.spec, name } };
}

export function writeProgram(found: readonly Found[], namePrefix: string): string {
  const ordered = inDependencyOrder(found).map((object) => withoutPrefix(object, namePrefix));
  const [names, variables] = [
    pulumiNames(ordered),
    variableNames(ordered.filter(({ kind }) => !kind.linkedBy)),
  ];
  const earlier = new Map<ObjectId, Found>();
  const used = new Set<Found>();
  const refer: Refer = (id, types) => {
    const other = earlier.get(id);
    if (!other || types?.includes(other.kind.name) === false) return undefined;
    used.add(other);
    return new Code(variables.get(other) as string);
  };
  const calls = ordered.map((object) => {
    const args = argumentsOf(object, refer);
    earlier.set(object.id, object);
    return { object, args };
  });
  const statements = calls.map(({ object, args }) => {
    const name = names.get(object) as string;
    const isImplied =
      /^[a-z][a-z0-9-]*$/.test(name) &&
      quoteName(name.replaceAll("-", "_").toUpperCase()) === object.spec.name;
    const binding = used.has(object) ? `const ${variables.get(object)} = ` : "";
    const start = `${binding}new sf.${object.kind.name}(${stringLiteral(name)}, `;
    const call = `${start}${printValue(isImplied ? { ...args, name: undefined } : args, start.length)});`;
    const comments = object.remarks.map((remark) => `// ${oneLine(remark)}\n`);
    return { text: comments.join("") + call, section: object.kind.namespace };
  });
  const spaced = statements.map(({ text, section }, index) => {
    const before = statements[index - 1];
    const isClose = before?.section === section && !(before.text + text).includes("\n");
    return `${isClose ? "" : "\n"}${text}\n`;
  });
  return `import * as sf from "pulumi-snowplan";\n${spaced.join("")}`;
}
