import { reachable } from "../../provider/model/reachable";
import type { Entry, Tone } from "./view";
import { oneLine } from "./words";

/** Beyond these a graph cannot be read in a comment. */
const MOST_NODES = 30;
const MOST_EDGES = 80;
const LONGEST_LABEL = 40;

const STYLES: Record<Tone, string> = {
  plain: "fill:#ddf4ff,stroke:#0969da",
  good: "fill:#dafbe1,stroke:#1a7f37",
  caution: "fill:#fff8c5,stroke:#9a6700",
  danger: "fill:#ffebe9,stroke:#cf222e",
};

interface Node {
  id: string;
  entries: [Entry, ...Entry[]];
}

/** Mermaid reads HTML and Markdown in a label, so every sign that could be either becomes an entity. */
function label(text: string): string {
  const letters = [...oneLine(text)];
  const short = letters.length > LONGEST_LABEL ? ["…", ...letters.slice(1 - LONGEST_LABEL)] : letters;
  return short
    .join("")
    .replace(/(?<![A-Z\d])_|_(?![A-Z\d])|[^\p{L}\p{N} .,_]/gu, (sign) => `#${sign.codePointAt(0)};`);
}

function nodeLine({ id, entries }: Node): string {
  const [{ verb, kind, name, tone }] = entries;
  const which = entries.length > 1 ? `${entries.length.toLocaleString("en")} objects` : name;
  return `  ${id}["${verb} ${label(kind)}<br/>${label(which)}"]:::${tone}`;
}

/** An arrow leads to what depends on its source. A link that a longer path implies is left out. */
function edgeLines(nodes: readonly Node[]): string[] {
  const nodeOf = new Map(nodes.flatMap((node) => node.entries.map(({ id }) => [id, node.id])));
  const sources = new Map(
    nodes.map(({ id, entries }) => {
      const found = entries.flatMap(({ dependsOn }) => dependsOn.flatMap((other) => nodeOf.get(other) ?? []));
      return [id, new Set(found.filter((source) => source !== id))];
    }),
  );
  for (const direct of sources.values()) {
    for (const source of new Set(direct)) {
      direct.delete(source);
      if (!reachable(direct, sources).has(source)) direct.add(source);
    }
  }
  return [...sources].flatMap(([id, direct]) => [...direct].map((source) => `  ${source} --> ${id}`));
}

/** One node an object or, where there are too many, one for each action on a kind. */
export function asMermaid(entries: readonly Entry[]): string {
  const groups = new Map<string, Node>();
  for (const [index, entry] of entries.entries()) {
    const key = entries.length > MOST_NODES ? `${entry.verb} ${entry.kind}` : String(index);
    if (groups.has(key)) groups.get(key)?.entries.push(entry);
    else groups.set(key, { id: `n${groups.size}`, entries: [entry] });
  }
  const nodes = [...groups.values()].slice(0, 2 * MOST_NODES);
  const tones = new Set(nodes.map((node) => node.entries[0].tone));
  return [
    "flowchart LR",
    ...nodes.map(nodeLine),
    ...edgeLines(nodes).slice(0, MOST_EDGES),
    ...[...tones].map((tone) => `  classDef ${tone} ${STYLES[tone]},color:#1f2328`),
  ].join("\n");
}
