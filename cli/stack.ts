// A stack as Pulumi has saved it.
import type { ObjectId } from "../provider/model/ids";
import { idOf, type Spec } from "../provider/model/kind";
import type { Plan } from "../provider/model/steps";
import type { Run } from "../provider/pulumi/run";
import { Masker } from "../provider/pulumi/secrets";
import { readState, type State, TYPE_PREFIX } from "../provider/pulumi/state";
import { type Config, stackConfig } from "./open-run";
import { pulumiJson, pulumiText } from "./pulumi";

const SECRET_SIGNATURE = "4dabf18193072939515e22adb298388d";

/** A resource in the engine's own format, in a saved state or a preview. */
export interface EngineResource {
  urn: string;
  type: string;
  inputs?: Spec;
  outputs?: Spec;
  parent?: string;
  dependencies?: string[];
  protect?: boolean;
  retainOnDelete?: boolean;
  deletedWith?: string;
  /** Only read by the stack, not managed. */
  external?: boolean;
  /** Left over from a replacement. */
  delete?: boolean;
}

export interface SavedResource extends EngineResource {
  /** Only on our own resources. */
  state?: State;
}

export interface Stack {
  name: string;
  config: Config;
  /** Each comes after those that it depends on. */
  resources: SavedResource[];
}

export function ourKind({ type }: EngineResource): string | undefined {
  return type.startsWith(TYPE_PREFIX) ? type.slice(TYPE_PREFIX.length) : undefined;
}

export function pulumiName(urn: string): string {
  return urn.split("::").slice(3).join("::");
}

function revealed(_key: string, value: unknown): unknown {
  const secret = value as { [SECRET_SIGNATURE]?: string; plaintext?: string } | null;
  return secret?.[SECRET_SIGNATURE] && secret.plaintext ? JSON.parse(secret.plaintext, revealed) : value;
}

async function savedResources(stack: string | undefined): Promise<SavedResource[]> {
  const exported = await pulumiText(["stack", "export", "--show-secrets"], { stack });
  const { deployment } = JSON.parse(exported, revealed) as { deployment?: { resources?: EngineResource[] } };
  return (deployment?.resources ?? []).map((resource) =>
    ourKind(resource) ? { ...resource, state: readState(resource.outputs ?? {}) } : resource,
  );
}

/** Without a name, the selected stack. */
export async function readStack(stack: string | undefined): Promise<Stack> {
  const [name, config, resources] = await Promise.all([
    stack ?? pulumiText(["stack", "--show-name"]),
    stackConfig(stack),
    savedResources(stack),
  ]);
  return { name: name.trim(), config, resources };
}

export async function stackNames(): Promise<string[]> {
  return (await pulumiJson<{ name: string }[]>(["stack", "ls", "--json"])).map(({ name }) => name);
}

export function statesIn({ resources }: Stack): State[] {
  return resources.flatMap(({ state }) => state ?? []);
}

/** Plans a saved resource outside the engine. Neither the masked plan nor an error holds its secrets. */
export async function planMasked(
  run: Run,
  { kind, spec, secrets = [] }: State,
  makePlan: () => Promise<Plan>,
): Promise<{ plan: Plan; masked: Plan }> {
  const masker = new Masker(secrets, [spec], (id: ObjectId) => run.program.get(id)?.hasSecrets === true);
  const plan = await makePlan().catch((error: unknown) => {
    throw new Error(masker.error(error));
  });
  return { plan, masked: masker.plan(plan, idOf(kind, spec)) };
}
