import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const FOLDERS = [...(process.env.PATH ?? "").split(delimiter), "/usr/bin"];
/** No GPU, and no traffic of the browser's own. */
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** Undefined if this machine has none. */
export const chromiumPath =
  process.env.TACTUS_CHROMIUM ||
  FOLDERS.flatMap((folder) => NAMES.map((name) => join(folder, name))).find((path) => existsSync(path));

export const NO_CHROMIUM = "no Chromium was found: put one on PATH, or name it in TACTUS_CHROMIUM";

export function launchChromium() {
  if (!chromiumPath) throw new Error(NO_CHROMIUM);
  return chromium.launch({ executablePath: chromiumPath, args: FLAGS });
}
