/** What the server calls the scene in its errors. */
export const SCENE_PATH = "scene";

export interface SceneFault {
  /** Both count from 1, and are unset for a fault that has no place. */
  line?: number;
  column?: number;
  message: string;
}

/** Splits the message of a refused scene, which has a line for each fault. */
export function parseFaults(text: string): SceneFault[] {
  return text
    .split("\n")
    .filter((line) => line.trim() !== "")
    .map((line) => {
      const [, path, row, column, message = ""] = /^(\w+):(\d+):(\d+): (.*)$/s.exec(line) ?? [];
      return path === SCENE_PATH ? { line: Number(row), column: Number(column), message } : { message: line };
    });
}

/** Where a fault is in the scene's text, or the nearest place that exists. */
export function offsetOf(scene: string, { line = 1, column = 1 }: SceneFault): number {
  const lines = scene.split("\n", line);
  const last = lines.pop() ?? "";
  return (
    lines.reduce((sum, text) => sum + text.length + 1, 0) + Math.min(Math.max(column - 1, 0), last.length)
  );
}

/**
 * Where the faults are after an edit, which changes one stretch of the text. One whose line has gone or has been
 * rewritten with others has no place any more.
 */
export function moveFaults(faults: readonly SceneFault[], before: string, after: string): SceneFault[] {
  if (faults.length === 0) return [];
  const [old, now] = [before.split("\n"), after.split("\n")];
  const shorter = Math.min(old.length, now.length);
  let above = 0;
  while (above < shorter && old[above] === now[above]) above++;
  let below = 0;
  while (above + below < shorter && old.at(-1 - below) === now.at(-1 - below)) below++;
  const added = now.length - old.length;
  return faults.map((fault) => {
    if (fault.line === undefined || fault.line <= above) return fault;
    if (fault.line > old.length - below) return { ...fault, line: fault.line + added };
    // Typing in a line leaves its mark there, as does breaking it in two.
    const isOnlyLineChanged = old.length - below - above === 1 && added >= 0;
    return isOnlyLineChanged ? fault : { message: fault.message };
  });
}
