/** Objects in one namespace cannot share a name: tables of every kind and views are all `relation`. */
export type Namespace = string;

/** Such as `relation:SHOP.SERVING.ORDERS`. */
export type ObjectId = `${Namespace}:${string}`;

export type NameMap = (namespace: Namespace, name: string) => string;

export function objectId(namespace: Namespace, name: string): ObjectId {
  return `${namespace}:${name}`;
}

export function splitId(id: ObjectId): [namespace: Namespace, name: string] {
  const colon = id.indexOf(":");
  return [id.slice(0, colon), id.slice(colon + 1)];
}

/** What a question about the whole account is about. */
export const ACCOUNT = objectId("account", "");

/** Stands for every object of a namespace, for a statement whose effect cascades. */
export function everyObject(namespace: Namespace): ObjectId {
  return objectId(namespace, "*");
}

/** Stands for all that a database or schema holds. */
export function contentsOf(container: string): ObjectId {
  return objectId("contents", container);
}
