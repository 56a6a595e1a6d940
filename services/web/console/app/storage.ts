// Session storage outlasts a reload and ends with its tab. Each tab has its own, so two can be two players.

/** Undefined if nothing is kept, or the browser forbids storage. */
export function recall(key: string): string | undefined {
  try {
    return sessionStorage.getItem(`tactus-${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** The same for an object that was kept as JSON. Another version of the console may have written it. */
export function recallObject<T extends object>(key: string): Partial<T> {
  try {
    return { ...JSON.parse(recall(key) ?? "{}") };
  } catch {
    return {};
  }
}

/** Keeps a text, or with none forgets the last. Gives false if the browser forbids that or has no room. */
export function keep(key: string, text: string | undefined): boolean {
  try {
    // If the new text does not fit, the old one must not come back in its place.
    sessionStorage.removeItem(`tactus-${key}`);
    if (text !== undefined) sessionStorage.setItem(`tactus-${key}`, text);
    return true;
  } catch {
    return false;
  }
}
