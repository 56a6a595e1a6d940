// The golden stream of docs/wire-format.md, which the C++ decoder is checked against too.
import { readFileSync } from "node:fs";

export const goldenText = readFileSync("sim/ghosts/tests/packed.golden", "utf8");

const hex = (text) => new Uint8Array(Buffer.from(text, "hex"));

export const goldenSchema = hex(/^schema (\w+)$/m.exec(goldenText)[1]);

export const goldenSnapshots = [...goldenText.matchAll(/^snapshot (\d+) (\w+)\n((?: {2}.*\n)*)/gm)].map(
  ([, sequence, bytes, description]) => ({ sequence: Number(sequence), bytes: hex(bytes), description }),
);
