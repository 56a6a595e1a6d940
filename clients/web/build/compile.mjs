// The action of web_library.
import { join, relative, resolve } from "node:path";
import { copy, scratchFolder, tsc } from "./tools.mjs";

/** @type {{root: string, srcs: string[], generated: string, out: string}} */
const { root, srcs, generated, out } = JSON.parse(process.argv[2]);

const folder = scratchFolder();
for (const file of srcs) copy(file, join(folder, "src", relative(root, file)));
copy(generated, join(folder, "src/gen"));
tsc(folder, { rootDir: "src", outDir: resolve(out), declaration: true, stripInternal: true });
