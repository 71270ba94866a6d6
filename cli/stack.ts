// A stack as Pulumi has saved it.
import type { Spec } from "../provider/model/kind";
import { JOURNAL, readState, type State, TYPE_PREFIX } from "../provider/pulumi/state";
import { type Config, stackConfig } from "./open-run";
import { pulumiJson, pulumiText } from "./pulumi";

const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";
const SECRET_SIGNATURE = "1b47061264138c4ac30d75fd1eb44270";
/** The only organization of a self-managed backend. */
const NO_ORGANIZATION = "organization";

/** A resource in the engine's own format, in a saved state or a preview. */
export interface EngineResource {
  urn: string;
  type: string;
  id?: string;
  provider?: string;
  inputs?: Spec;
  outputs?: Spec;
  parent?: string;
  dependencies?: string[];
  protect?: boolean;
  retainOnDelete?: boolean;
  deletedWith?: string;
  ignoreChanges?: string[];
  custom?: boolean;
  /** Only read by the stack, not managed. */
  external?: boolean;
  /** Left over from a replacement. */
  delete?: boolean;
}

/** What `pulumi stack export` prints. */
export interface Exported {
  deployment?: {
    manifest?: { time?: string };
    secrets_providers?: unknown;
    resources?: EngineResource[];
    pending_operations?: { resource: EngineResource }[];
  };
}

export interface SavedResource extends EngineResource {
  /** Only on our own resources. */
  state?: State;
}

export interface Stack {
  /** `ORGANIZATION/PROJECT/STACK`. Pulumi Cloud would look for a shorter one in the user's default organization. */
  name: string;
  config: Config;
  /** Each comes after those that it depends on. */
  resources: SavedResource[];
  /** When the state was last written. */
  savedAt?: string;
}

export function ourKind({ type }: EngineResource): string | undefined {
  const kind = type.startsWith(TYPE_PREFIX) ? type.slice(TYPE_PREFIX.length) : undefined;
  return kind === JOURNAL ? undefined : kind;
}

export function isJournal({ type }: EngineResource): boolean {
  return type === TYPE_PREFIX + JOURNAL;
}

/** The stack itself, default providers and our journal come and go with the rest. */
export function isBookkeeping(resource: EngineResource): boolean {
  const { type, urn } = resource;
  const isDefaultProvider = type.startsWith("pulumi:providers:") && /^default(_|$)/.test(pulumiName(urn));
  return type === "pulumi:pulumi:Stack" || isJournal(resource) || isDefaultProvider;
}

export function pulumiName(urn: string): string {
  return urn.split("::").slice(3).join("::");
}

/** An import encrypts it. */
export function asSecret(value: unknown): Spec {
  return { [SIGNATURE_KEY]: SECRET_SIGNATURE, plaintext: JSON.stringify(value) };
}

function revealed(_key: string, value: unknown): unknown {
  const secret = value as { [SIGNATURE_KEY]?: string; plaintext?: string } | null;
  return secret?.[SIGNATURE_KEY] && secret.plaintext ? JSON.parse(secret.plaintext, revealed) : value;
}

async function savedState(stack: string | undefined): Promise<Pick<Stack, "resources" | "savedAt">> {
  const exported = await pulumiText(["stack", "export", "--show-secrets"], { stack });
  const { deployment } = JSON.parse(exported, revealed) as Exported;
  const resources = (deployment?.resources ?? []).map((resource) =>
    ourKind(resource) ? { ...resource, state: readState(resource.outputs ?? {}) } : resource,
  );
  return { resources, savedAt: deployment?.manifest?.time };
}

function partsOf(name: string): { organization?: string; project?: string; stack?: string } {
  const parts = name.trim().split("/");
  const stack = parts.pop();
  return { organization: parts.shift(), project: parts.join("/") || undefined, stack };
}

/** Whether two names agree in the parts that both have, as `prod`, `acme/prod` and `acme/shop/prod` do. */
export function isSameStack(left: string, right: string): boolean {
  const [first, second] = [partsOf(left), partsOf(right)];
  const agree = (part: "organization" | "project"): boolean =>
    first[part] === undefined || second[part] === undefined || first[part] === second[part];
  return first.stack === second.stack && agree("organization") && agree("project");
}

/** Takes a full name. The oldest layout of such a backend has only the last part. */
export function isSelfManaged(name: string): boolean {
  return (partsOf(name).organization ?? NO_ORGANIZATION) === NO_ORGANIZATION;
}

/** The name for a report: in full, unless the backend has no organizations. */
export function shownName(name: string): string {
  return isSelfManaged(name) ? (partsOf(name).stack ?? name) : name;
}

async function fullName(stack: string | undefined): Promise<string> {
  if (stack !== undefined && partsOf(stack).project) return stack;
  return (await pulumiText(["stack", "--show-name", "-Q"], { stack })).trim();
}

/** Without a name, the selected stack. Pulumi resolves it alike in each call, so none waits for the full name. */
export async function readStack(stack: string | undefined): Promise<Stack> {
  const [name, config, state] = await Promise.all([fullName(stack), stackConfig(stack), savedState(stack)]);
  return { name, config, ...state };
}

/** Pulumi lists the projects of this name in all the user's organizations. The selected stack tells which is meant. */
export async function stackNames(): Promise<string[]> {
  const listed = await pulumiJson<{ name: string; current: boolean }[]>(["stack", "ls", "--json", "-Q"]);
  const organizationOf = ({ name }: { name: string }): string | undefined => partsOf(name).organization;
  const selected = listed.find(({ current }) => current);
  const organizations = [...new Set((selected ? [selected] : listed).map(organizationOf))];
  if (organizations.length > 1) {
    throw new Error(
      `The organizations ${organizations.join(", ")} each have a project of this name. ` +
        "Choose one with `pulumi stack select ORGANIZATION/STACK`, for any of its stacks.",
    );
  }
  return listed.filter((it) => organizationOf(it) === organizations[0]).map(({ name }) => name);
}

export function statesIn({ resources }: Stack): State[] {
  return resources.flatMap(({ state }) => state ?? []);
}
