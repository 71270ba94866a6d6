import { MATERIALIZED_VIEWS, TABLES } from "../../provider/model/listings";
import { type Disruption, estimateCost, oneOffCost } from "../../provider/kinds/warehouses/cost";
import { fullName, idOf, type Spec } from "../../provider/model/kind";
import { type Declared, Program } from "../../provider/model/program";
import type { Run } from "../../provider/pulumi/run";
import type { Resource } from "../../provider/pulumi/roster";
import type { Disrupted, PlanCost, PlannedChange } from "./report";

const TABLE_KINDS = ["InteractiveTable", "MaterializedView", "DynamicTable", "Table"];

async function bytesIn(tables: readonly string[], run: Run): Promise<number> {
  const rows = await Promise.all(
    tables.map(
      async (table) =>
        (await run.listings.find(TABLES, table)) ?? run.listings.find(MATERIALIZED_VIEWS, table),
    ),
  );
  return rows.reduce((total, row) => total + Number(row?.bytes ?? 0), 0);
}

/** What starting an interactive warehouse, or filling its cache again, costs once. */
async function disruption(
  { name, spec }: Declared,
  changes: ReadonlyMap<string, PlannedChange>,
  program: Program,
  run: Run,
): Promise<Disrupted[]> {
  const own = changes.get(`InteractiveWarehouse ${name}`);
  const starts = own?.hazards.some(({ type }) => type === "billed-hour") ?? false;
  const actionOn = (table: unknown): PlannedChange["action"] | undefined =>
    TABLE_KINDS.flatMap((kind) => changes.get(`${kind} ${String(table)}`) ?? [])[0]?.action;
  const isCold = (attachment: Declared): boolean =>
    changes.has(`AttachedTable ${attachment.name}`) || actionOn(attachment.spec.table) === "rebuild";
  const cold = program
    .ofKind("AttachedTable")
    .filter((attachment) => attachment.spec.warehouse === name && (starts || isCold(attachment)))
    .map((attachment) => String(attachment.spec.table));
  // A table that is not there yet has no size, and asking would cost a login.
  const bytes = await bytesIn(
    cold.filter((table) => actionOn(table) !== "create"),
    run,
  );
  if (!starts && bytes === 0) return [];
  const { size, minClusterCount } = spec as Partial<Disruption>;
  const cause = starts ? "resume" : "rebuild";
  return [{ warehouse: name, ...oneOffCost({ cause, size, minClusterCount, bytes }, run.settings) }];
}

function withoutSecrets(spec: Spec, secrets: readonly string[] = []): Spec {
  return Object.fromEntries(Object.entries(spec).filter(([key]) => !secrets.includes(key)));
}

/** Secret values count on neither side, since the credits would tell them. */
export async function planCost(
  resources: readonly Resource[],
  changes: PlannedChange[],
  run: Run,
): Promise<PlanCost> {
  const asSaved = ({ kind, saved }: Resource): Declared[] =>
    saved
      ? [
          {
            id: idOf(kind, saved.spec),
            kind: kind.name,
            name: fullName(kind, saved.spec),
            spec: withoutSecrets(saved.spec, saved.secrets),
            sources: [],
          },
        ]
      : [];
  const asPlanned = (resource: Resource): Declared[] => {
    const { declared, isLeftAlone, removal } = resource;
    if (isLeftAlone && (declared || removal !== "retain")) return asSaved(resource);
    return declared?.entry
      ? [{ ...declared.entry, spec: withoutSecrets(declared.spec, declared.secrets) }]
      : [];
  };
  const before = resources.flatMap(asSaved);
  const program = new Program(resources.flatMap(asPlanned));
  const running = changes.filter(({ statements }) => statements.length > 0);
  const byName = new Map(running.map((change) => [`${change.kind} ${change.name}`, change]));
  const once = program.ofKind("InteractiveWarehouse").map((it) => disruption(it, byName, program, run));
  return {
    before: estimateCost(before, run.settings),
    after: estimateCost(program.all(), run.settings),
    once: (await Promise.all(once)).flat(),
  };
}
