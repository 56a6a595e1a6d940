// The packed archive, in a folder of its own, with the manual's examples for its program.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { packages, programs, scratchFolder } from "../../clients/web/build/tools.mjs";
import { Server } from "./server.mjs";

/** What the examples take for granted. */
const GLOBALS = `
declare const url: string;
declare const client: import("@tactus/client").GhostClient;
declare const camera: import("@tactus/client").MarkerCamera;
declare function draw(...things: unknown[]): void;
declare function fetchToken(options: { fresh: boolean }): Promise<string>;
declare function readGamepad(): Uint8Array;
declare const game: {
  tick: number;
  load(tick: number, state: Uint8Array): void;
  save(): Uint8Array;
  step(inputs: { player: number; data: Uint8Array }[]): void;
  checksum(): bigint;
};
`;

const examplesIn = (path) =>
  [...readFileSync(path, "utf8").matchAll(/^```ts\n(.*?)^```$/gms)].map(([, code]) => code);

test("the archive installs elsewhere, where the manual's examples have the right types and the first ones run", async () => {
  const folder = scratchFolder();
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const env = { PATH: `${programs}:/usr/bin:/bin`, HOME: folder };
  const run = (program, ...args) =>
    promisify(execFile)(program, args, { cwd: folder, env }).then(
      ({ stdout }) => stdout,
      ({ message, stdout }) => assert.fail(message + stdout),
    );

  // With no registry, its dependencies come from the pinned packages.
  const dependencies = ["@bufbuild/protobuf", "@connectrpc/connect", "@connectrpc/connect-web"];
  const sources = [
    realpathSync("clients/web/tactus-client.tgz"),
    ...dependencies.map((name) => join(packages, name)),
  ];
  write("package.json", JSON.stringify({ type: "module" }));
  await run("npm", "install", "--offline", "--ignore-scripts", "--no-audit", "--no-fund", ...sources);

  const [manual, readme] = [examplesIn("docs/web-client.md"), examplesIn("clients/web/README.md")];
  assert.ok(manual.length > 5 && readme.length > 0);
  for (const [i, code] of [...manual, ...readme].entries()) write(`example${i}.ts`, `${code}export {};\n`);
  write("globals.d.ts", GLOBALS);
  write(
    "typed.ts",
    '// @ts-expect-error: a type that had become `any` would allow it.\nclient.world.get("1");\n',
  );
  const compilerOptions = { strict: true, noEmit: true, module: "nodenext", target: "es2022", types: [] };
  write("tsconfig.json", JSON.stringify({ compilerOptions }));
  await run(join(packages, ".bin/tsc"));

  await using server = await Server.start({ demo: true });
  await server.api.worlds.pauseWorld({ name: "worlds/flock" });
  for (const code of new Set([manual[0], readme[0]])) {
    write("main.ts", code.replace("http://127.0.0.1:7421", server.url));
    assert.match(
      await run("node", "main.ts"),
      /^10000 ghosts, and the first is at \{ x: [\d.]+, y: [\d.]+, z: 0 \}/,
    );
  }
});
