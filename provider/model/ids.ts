/** Objects in one namespace cannot share a name: tables of every kind and views are all `relation`. */
export type Namespace = string;

/** Such as `relation:SHOP.SERVING.ORDERS`. */
export type ObjectId = `${Namespace}:${string}`;

export type NameMap = (namespace: Namespace, name: string) => string;

export function objectId(namespace: Namespace, name: string): ObjectId {
  return `${namespace}:${name}`;
}

/** Stands for every object of a namespace, for a statement whose effect cascades. */
export function everyObject(namespace: Namespace): ObjectId {
  return objectId(namespace, "*");
}

/** Stands for all that a database or schema holds. */
export function contentsOf(container: string): ObjectId {
  return objectId("contents", container);
}
