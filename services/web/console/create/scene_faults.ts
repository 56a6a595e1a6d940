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
