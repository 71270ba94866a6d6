// Pulumi names and variable names: the shortest that tell the objects apart.
import { Script } from "node:vm";
import { references } from "../../provider/model/kind";
import { append } from "../../provider/model/program";
import { splitName } from "../../provider/sql/identifiers";
import { unlessUnreadable } from "../../provider/sql/text-error";
import type { Found } from "./found";

/** The program's own imports, and what TypeScript or Node reserves in a module. */
const TAKEN = ["sf", "pulumi", "await", "exports", "module", "require", "process", "undefined", "globalThis"];

function words(text: string): string[] {
  return (
    text
      .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{Nd}]+/gu) ?? []
  );
}

/** The object's words with ever more of its parents. A link is named after what it joins. */
function spellings({ kind, name, spec }: Found): string[][] {
  const joined = (key: string): string[] => {
    const [id] = references(kind, { [key]: spec[key] });
    const future = /^FUTURE [A-Z ]+? IN /.exec(String(spec[key])) ?? [];
    return [...future, id ? id.slice(id.indexOf(":") + 1) : String(spec[key])];
  };
  const names = kind.linkedBy?.flatMap(joined) ?? [name];
  const parts = names.map((text) => unlessUnreadable(() => splitName(text)) ?? [text]);
  return [1, 2, 3].map((count) => {
    const found = parts.flatMap((it) => it.slice(-count)).flatMap(words);
    return found.length > 0 ? found : words(kind.name);
  });
}

/** Each gets its first candidate that no other also has at that rank, and failing that a number. */
function distinct(
  objects: readonly Found[],
  candidates: (object: Found) => string[],
  numbered: (name: string, count: number) => string,
): Map<Found, string> {
  const names = new Map<Found, string>();
  const taken = new Set<string>();
  const options = new Map(objects.map((object) => [object, candidates(object)]));
  const give = (object: Found, name: string): void => {
    names.set(object, name);
    taken.add(name);
  };
  const unnamed = (): Found[] => objects.filter((object) => !names.has(object));
  for (let rank = 0; unnamed().some((object) => options.get(object)?.[rank] !== undefined); rank++) {
    const rivals = new Map<string | undefined, Found[]>();
    for (const object of unnamed()) append(rivals, options.get(object)?.[rank], object);
    for (const [name, [object, rival]] of rivals)
      if (name && object && !rival && !taken.has(name)) give(object, name);
  }
  const counts = new Map<string, number>();
  for (const object of unnamed()) {
    const stem = options.get(object)?.find(Boolean) as string;
    let count = counts.get(stem) ?? 1;
    while (taken.has(numbered(stem, count))) count++;
    counts.set(stem, count);
    give(object, numbered(stem, count));
  }
  return names;
}

/** Unique within a kind, as Pulumi requires. */
export function pulumiNames(objects: readonly Found[]): Map<Found, string> {
  const byKind = new Map<string, Found[]>();
  for (const object of objects) append(byKind, object.kind.name, object);
  const candidates = (object: Found): string[] => spellings(object).map((it) => it.join("-"));
  return new Map(
    [...byKind.values()].flatMap((group) => [
      ...distinct(group, candidates, (name, count) => `${name}-${count}`),
    ]),
  );
}

function camelCase(parts: readonly string[]): string {
  const ascii = parts.map((word) => word.normalize("NFKD").replace(/[^a-z0-9]/g, "")).filter(Boolean);
  return ascii.map((word, index) => (index ? word.charAt(0).toUpperCase() + word.slice(1) : word)).join("");
}

function isUsable(variable: string): boolean {
  if (!/^[a-z]+$/.test(variable)) return /^[a-z]/.test(variable) && !TAKEN.includes(variable);
  try {
    // Compiled and never run: the language knows its own reserved words.
    new Script(`"use strict"; const ${variable} = 0;`);
    return !TAKEN.includes(variable);
  } catch {
    return false;
  }
}

export function variableNames(objects: readonly Found[]): Map<Found, string> {
  const candidates = (object: Found): string[] => {
    const kind = words(object.kind.name);
    return spellings(object).flatMap((own) => {
      const plain = camelCase(own);
      const withKind = camelCase(/^\d/.test(plain) ? [...kind, ...own] : [...own, ...kind]);
      return [isUsable(plain) ? plain : withKind, withKind];
    });
  };
  return distinct(objects, candidates, (name, count) => `${name}${count}`);
}
