import type { Settings } from "../../provider/model/settings";
import { eligibility, payoff } from "./acceleration";
import { cache, fallback, queuing, spilling } from "./capacity";
import type { Edit, Topic } from "./findings";
import type { History } from "./history";
import { idle } from "./idle";
import { fullRefreshes } from "./refreshes";
import type { Subjects } from "./subjects";

const RULES = [eligibility, payoff, spilling, queuing, idle, cache, fallback];

export interface Advice {
  topics: Topic[];
  urn: string;
  kind: string;
  /** Its name in the program. */
  resource: string;
  /** Its name in Snowflake. */
  name: string;
  edits: Edit[];
  evidence: string[];
  remark?: string;
}

/** Two reasons for the same edit make one piece of advice, so that nobody makes it twice. */
export function analyse({ warehouses, tables }: Subjects, history: History, settings: Settings): Advice[] {
  const findings = [
    ...warehouses.flatMap((warehouse) => RULES.flatMap((rule) => rule(warehouse, history, settings))),
    ...fullRefreshes(tables, history),
  ];
  const merged = new Map<string, Advice>();
  for (const { topic, about, edits, evidence, remark } of findings) {
    const { urn, kind, resource, name } = about;
    const key = JSON.stringify([urn, edits, remark]);
    const advice = merged.get(key) ?? {
      topics: [],
      urn,
      kind: kind.name,
      resource,
      name,
      edits,
      evidence: [],
      remark,
    };
    advice.topics.push(topic);
    advice.evidence.push(...evidence);
    merged.set(key, advice);
  }
  return [...merged.values()];
}
