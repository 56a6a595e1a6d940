// What the build's scripts share. bazel/web.bzl runs them.
import { spawnSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** The node_modules folder of the pinned packages. */
export const packages = join(dirname(realpathSync(process.env.TACTUS_WEB_LOCK ?? "")), "node_modules");

/** The folder of node and npm. */
export const programs = dirname(process.execPath);

/**
 * Runs a program with the pinned Node.js first on its PATH, and exits if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {string} [cwd]
 */
export function run(program, args, cwd = ".") {
  const env = { ...process.env, PATH: `${programs}:${process.env.PATH ?? "/usr/bin:/bin"}` };
  const { status, error } = spawnSync(program, args, { cwd, env, stdio: "inherit" });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

/** A folder that goes when the process ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tactus-web-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/**
 * Copies a file or a folder of Bazel's, which can be links and read-only, into plain writable ones.
 * @param {string} from
 * @param {string} to
 * @returns {void}
 */
export function copy(from, to) {
  mkdirSync(dirname(to), { recursive: true });
  if (!statSync(from).isDirectory()) return writeFileSync(to, readFileSync(from));
  for (const name of readdirSync(from)) copy(join(from, name), join(to, name));
}

/**
 * Runs the TypeScript compiler, at its strictest, on all of a scratch folder but its client/.
 * @param {string} folder
 * @param {object} options More `compilerOptions`.
 */
export function tsc(folder, options) {
  const compilerOptions = {
    target: "es2022",
    lib: ["es2023", "dom"],
    module: "nodenext",
    types: [],
    strict: true,
    noImplicitOverride: true,
    noUnusedLocals: true,
    noUnusedParameters: true,
    verbatimModuleSyntax: true,
    skipLibCheck: true,
    ...options,
  };
  symlinkSync(packages, join(folder, "node_modules"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module" }));
  writeFileSync(
    join(folder, "tsconfig.json"),
    JSON.stringify({ compilerOptions, exclude: ["client", "node_modules"] }),
  );
  run(join(packages, ".bin/tsc"), ["--pretty", "false"], folder);
}
