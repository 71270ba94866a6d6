const NAMED_IN_MESSAGE = 5;

/** The first few names, and how many more there are. */
export function someOf(names: readonly string[]): string {
  const more = names.length > NAMED_IN_MESSAGE ? ` and ${names.length - NAMED_IN_MESSAGE} more` : "";
  return names.slice(0, NAMED_IN_MESSAGE).join(", ") + more;
}
