export const BUILTIN_PREFIX = "tactus.";

/**
 * Finds a record by the name that the server gave it. A built-in also answers to `tactus.Name`, which the
 * server calls it only in a game that has a record of its own with the short name.
 */
export function findRecord<T extends { readonly name: string }>(
  records: readonly T[],
  name: string,
): T | undefined {
  const exact = records.find((record) => record.name === name);
  return exact ?? records.find((record) => BUILTIN_PREFIX + record.name === name);
}
