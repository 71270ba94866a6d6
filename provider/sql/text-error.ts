/** Text that cannot be read as what it was meant to be. The message names the cause and the remedy. */
export class TextError extends Error {}

export function excerpt(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

/** For text from Snowflake, where an unknown form means "not reported" and must not stop a run. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof TextError) return undefined;
    throw error;
  }
}
