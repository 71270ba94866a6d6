// A resource's inputs, as they travel between the SDK, the engine and the provider.
import { kindNamed } from "../kinds";
import { hasIdentity, type Inputs, parseInputs, UNKNOWN } from "../model/inputs";
import { fullName, type Kind, type Spec } from "../model/kind";

/** Sent by the SDK as `__context`, for `check` alone: it is never saved. */
export interface Context {
  kind: string;
  urn: string;
  secrets: string[];
}

/** Sent as `__obstacle` by a registration that is only there to fail. Without a URN it stands for several resources. */
export interface ObstacleContext {
  urn?: string;
}

export interface Request extends Inputs {
  kind: Kind;
  secrets: string[];
  context?: Context;
  /** Undefined while a preview does not know it. */
  name: string | undefined;
}

export function readRequest(news: Spec): Request {
  const { __provider, __context, __kind, __secrets, ...raw } = news;
  const context = __context as Context | undefined;
  const kind = kindNamed(context?.kind ?? __kind);
  const secrets = context?.secrets ?? (__secrets as string[] | undefined) ?? [];
  const inputs = parseInputs(kind, raw, secrets);
  return {
    ...inputs,
    kind,
    secrets,
    context,
    name: hasIdentity(kind, inputs) ? fullName(kind, inputs.spec) : undefined,
  };
}

/** In normal form, so that the engine's own diff of properties shows only what differs in meaning. */
export function writeInputs(
  kind: Kind,
  spec: Spec,
  secrets: readonly string[] = [],
  unknown: readonly string[] = [],
): Spec {
  const markers = Object.fromEntries(unknown.map((key) => [key, UNKNOWN]));
  return { ...spec, ...markers, __kind: kind.name, ...(secrets.length > 0 && { __secrets: secrets }) };
}
