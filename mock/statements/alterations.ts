// ALTER as every kind has it.
import { authorize, authorizeAlter, authorizeRename } from "../access/requirements";
import type { Context, Session } from "../account";
import { ROUTINE_KINDS } from "../catalog/kinds";
import { complete, find, locate, lookUp } from "../catalog/names";
import type { Entity, Props } from "../catalog/types";
import { alreadyExists, invalidProperty, invented } from "../errors";
import { type Result, status } from "../result";
import { qualified } from "../sql/lexer";
import type { Parser } from "../sql/parser";
import { parseOptions, type Raw, type Readers, readProps } from "../sql/properties";
import { tagActions } from "./labels";
import { parseName, type Statement } from "./objects";
import { PARAMETERS } from "./parameter-table";

/** Works on a copy, which the catalog takes over only if nothing refuses. */
export interface Change<E> {
  (draft: E, ctx: Context): unknown;
  /** What it does, where that takes other privileges than the action as a whole: `SET WAREHOUSE`, say. */
  parts?: string[];
}
export type Actions<E> = Record<string, (p: Parser) => Change<E>>;

export interface AlterHooks<E> {
  /** The object that is meant where the statement names none. */
  current?(session: Session): string | undefined;
  before?(entity: E, ctx: Context, action: string): void;
  /** Sees the changed copy, and may still refuse. */
  check?(draft: E, ctx: Context, old: E): void;
}

export async function applyChange<E extends Entity>(
  ctx: Context,
  entity: E,
  change: Change<E>,
  check?: AlterHooks<E>["check"],
): Promise<Result> {
  const draft = structuredClone(entity);
  await change(draft, ctx);
  check?.(draft, ctx, entity);
  ctx.catalog.update(entity, draft);
  return status();
}

/** The actions of each ALTER, by its keyword, so that a test can see that `attributesOf` forgets none. */
export const ALTER_ACTIONS = new Map<string, string[]>();

export function alterStatement<E extends Entity>(
  keyword: string,
  actions: Actions<E>,
  hooks: AlterHooks<E> = {},
): Statement {
  ALTER_ACTIONS.set(keyword, Object.keys(actions));
  return (p) => {
    const ifExists = p.accept("IF EXISTS");
    const from = p.at;
    const unnamed =
      hooks.current && p.acceptAny(actions) !== undefined && (p.done || p.word(-1) === "SET" || p.sees("IF"));
    p.at = from;
    const named = unnamed ? undefined : parseName(p, keyword);
    const action = p.acceptAny(actions) ?? "";
    if (!Object.hasOwn(actions, action)) throw p.unexpected();
    const change = actions[action]!(p);
    return (ctx) => {
      const path = named ?? [hooks.current!(ctx.session) ?? ""];
      const entity = (ifExists ? lookUp : find)<E>(ctx, keyword, path);
      if (!entity) return status();
      authorizeAlter(ctx, entity, change.parts ?? [action]);
      hooks.before?.(entity, ctx, action);
      return applyChange(ctx, entity, change, hooks.check);
    };
  };
}

export function renameAction<E extends Entity>(
  follow?: (renamed: E, ctx: Context, old: E) => void,
): Actions<E> {
  return {
    "RENAME TO": (p) => {
      const given = p.path();
      return (draft, ctx) => {
        const signature = ROUTINE_KINDS.includes(draft.kind) ? draft.name.slice(draft.name.indexOf("(")) : "";
        const path = given.with(-1, given.at(-1)! + signature);
        const { parent, name } = locate(ctx, draft.kind, path);
        authorizeRename(ctx, draft, parent);
        if (ctx.catalog.child(parent, draft.kind, name))
          throw alreadyExists(qualified(complete(ctx, draft.kind, path)));
        Object.assign(draft, { parent, name });
        follow?.(draft, ctx, ctx.catalog.get<E>(draft.id)!);
      };
    },
  };
}

export function swapAction<E extends Entity>(
  follow?: (draft: E, other: E, ctx: Context) => void,
): Actions<E> {
  return {
    "SWAP WITH": (p) => {
      const path = p.path();
      return (draft, ctx) => {
        const other = authorize(ctx, "swap with", find<E>(ctx, draft.kind, path));
        if (other.kind !== draft.kind) throw invented(`A ${draft.kind} can only be swapped with another.`);
        const { parent, name } = other;
        follow?.(draft, other, ctx);
        ctx.catalog.update<Entity>(other, { parent: draft.parent, name: draft.name });
        Object.assign(draft, { parent, name });
      };
    },
  };
}

export interface PropertyRules<E> {
  readers: Readers | ((entity: E, ctx: Context) => Readers);
  /** What error messages call the object, if not its kind. */
  label?(entity: E): string;
  /** These come after the properties have changed. */
  set?(draft: E, ctx: Context, given: Props): void;
  unset?(draft: E, ctx: Context, name: string): void;
}

/** SET and UNSET, of properties and of tags. */
export function propertyActions<E extends Entity>({
  readers,
  label,
  set,
  unset,
}: PropertyRules<E>): Actions<E> {
  const readersOf = (entity: E, ctx: Context): Readers =>
    typeof readers === "function" ? readers(entity, ctx) : readers;
  return {
    ...tagActions,
    SET: (p) => {
      const assignments = parseOptions(p);
      if (assignments.size === 0) throw p.unexpected();
      const change: Change<E> = (draft, ctx) => {
        // For a parameter, `= DEFAULT` is UNSET.
        const resets = ([name, { type, text }]: [string, Raw]): boolean =>
          type === "name" && text === "DEFAULT" && name in PARAMETERS;
        for (const [name] of [...assignments].filter(resets)) delete draft.props[name];
        const values = new Map([...assignments].filter((it) => !resets(it)));
        const given = readProps(ctx, label?.(draft) ?? draft.kind, readersOf(draft, ctx), values);
        Object.assign(draft.props, given);
        set?.(draft, ctx, given);
      };
      return Object.assign(change, { parts: [...assignments.keys()].map((name) => `SET ${name}`) });
    },
    UNSET: (p) => {
      const names = p.separated(() => p.take("word"));
      const change: Change<E> = (draft, ctx) => {
        const known = readersOf(draft, ctx);
        for (const name of names) {
          if (!known[name] && !known["*"]) throw invalidProperty(name, label?.(draft) ?? draft.kind);
          delete draft.props[name];
          unset?.(draft, ctx, name);
        }
      };
      return Object.assign(change, { parts: names.map((name) => `UNSET ${name}`) });
    },
  };
}
