// What the account's edition, and the database and schema around an object, allow it.
import { isKnown, transientParent } from "../lookups";
import type { Rule } from "../../model/rule";

const isAboveOne = (value: unknown): boolean => Number(value) > 1;
const isGiven = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));

const ENTERPRISE_FEATURES: [property: string, feature: string, isUsed: (value: unknown) => boolean][] = [
  ["minClusterCount", "More than one cluster", isAboveOne],
  ["maxClusterCount", "More than one cluster", isAboveOne],
  ["enableQueryAcceleration", "Query acceleration", isGiven],
  ["dataRetentionTimeInDays", "More than one day of Time Travel", isAboveOne],
  ["searchOptimization", "Search optimization", isGiven],
  ["maskingPolicies", "A masking policy", isGiven],
  ["rowAccessPolicy", "A row access policy", isGiven],
  ["aggregationPolicy", "An aggregation policy", isGiven],
  ["joinPolicy", "A join policy", isGiven],
];

export const accountRules: Rule[] = [
  {
    code: "edition",
    severity: "error",
    doc: "The program uses a feature of Enterprise Edition, and `snowplan:edition` is STANDARD.",
    *check({ program, settings }) {
      if (settings.edition !== "STANDARD") return;
      const needs = "needs Enterprise Edition. Remove it, or correct snowplan:edition.";
      for (const entry of program.all()) {
        if (entry.kind === "MaterializedView") yield { entry, message: `A materialized view ${needs}` };
        for (const [property, feature, isUsed] of ENTERPRISE_FEATURES)
          if (isUsed(entry.spec[property])) yield { entry, property, message: `${feature} ${needs}` };
      }
    },
  },
  {
    code: "transient-parent",
    severity: "error",
    doc: "All that a transient database or schema holds is transient, and keeps at most one day of Time Travel.",
    *check({ program }) {
      for (const entry of program.all()) {
        const keepsLonger = isAboveOne(entry.spec.dataRetentionTimeInDays);
        const parent = (keepsLonger || entry.spec.transient === false) && transientParent(program, entry);
        if (!parent) continue;
        const message = `${parent.label} is transient, so this is too, and keeps at most 1 day. Leave it out, or move the object.`;
        yield { entry, property: keepsLonger ? "dataRetentionTimeInDays" : "transient", message };
      }
    },
  },
  {
    // Not an error: once the stack holds the schema, it needs no `adopt`.
    code: "public-schema",
    severity: "warning",
    doc: "Every database comes with a schema PUBLIC, so the first run fails on it without `adopt`.",
    *check({ program }) {
      const message = "Every database comes with a schema PUBLIC, so it cannot be created. Set adopt: true.";
      for (const entry of program.ofKind("Schema"))
        if (entry.spec.name === "PUBLIC" && !entry.spec.adopt && isKnown(entry, "adopt"))
          yield { entry, message };
    },
  },
];
