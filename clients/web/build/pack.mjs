// The action of web_archive.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { copy, programs, run, scratchFolder } from "./tools.mjs";

/** @type {{srcs: string[], out: string}} */
const { srcs, out } = JSON.parse(process.argv[2]);

const [folder, archives] = [scratchFolder(), scratchFolder()];
for (const file of srcs) copy(file, join(folder, basename(file)));

// These build the whole project, and say nothing about the package.
const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
manifest.devDependencies = undefined;
writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, undefined, 2)}\n`);

const flags = ["--offline", "--silent", `--cache=${scratchFolder()}`, `--pack-destination=${archives}`];
run(join(programs, "npm"), ["pack", ...flags], folder);
copy(join(archives, readdirSync(archives)[0]), out);
