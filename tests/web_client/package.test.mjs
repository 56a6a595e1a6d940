// The packed archive, in a folder of its own, with the manual's examples for its program: in Node.js, from a bundler and
// from a script tag.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import { packages, programs, scratchFolder } from "../../clients/web/build/tools.mjs";
import { chromiumPath, launchChromium, NO_CHROMIUM } from "../console/chromium.mjs";
import { PATIENCE_MS, Server } from "./server.mjs";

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

const FLOCK = /^10000 ghosts, and the first is at \{ ?x: [\d.]+, y: [\d.]+, z: 0 ?\}/;
const skip = !chromiumPath && process.env.TACTUS_REQUIRE_CHROMIUM !== "1" && NO_CHROMIUM;

const examplesIn = (path, language = "ts") =>
  [...readFileSync(path, "utf8").matchAll(/^```(\w+)\n(.*?)^```$/gms)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);

const [manual, readme] = [examplesIn("docs/web-client.md"), examplesIn("clients/web/README.md")];

describe("the archive, installed elsewhere", () => {
  const folder = scratchFolder();
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const env = { PATH: `${programs}:/usr/bin:/bin`, HOME: folder };
  const run = (program, ...args) =>
    promisify(execFile)(program, args, { cwd: folder, env }).then(
      ({ stdout }) => stdout,
      ({ message, stdout }) => assert.fail(message + stdout),
    );
  /** A game's own site, which serves the folder. */
  const site = createServer(({ url }, response) => {
    const path = join(folder, new URL(url, "http://site").pathname);
    if (!existsSync(path)) return response.writeHead(204).end();
    response.setHeader("Content-Type", path.endsWith(".js") ? "text/javascript" : "text/html");
    response.end(readFileSync(path));
  });
  let origin;
  let server;
  const served = (code) => code.replaceAll("http://127.0.0.1:7421", server.url);

  before(async () => {
    // With no registry, its dependencies come from the pinned packages.
    const dependencies = ["@bufbuild/protobuf", "@connectrpc/connect", "@connectrpc/connect-web"];
    const sources = [
      realpathSync("clients/web/tactus-client.tgz"),
      ...dependencies.map((name) => join(packages, name)),
    ];
    write("package.json", JSON.stringify({ type: "module" }));
    await run("npm", "install", "--offline", "--ignore-scripts", "--no-audit", "--no-fund", ...sources);
    await once(site.listen(0, "127.0.0.1"), "listening");
    origin = `http://127.0.0.1:${site.address().port}`;
    server = await Server.start({ demo: true, flags: ["--web-origins", origin] });
    await server.api.worlds.pauseWorld({ name: "worlds/flock" });
  });

  after(async () => {
    site.close();
    await server?.[Symbol.asyncDispose]();
  });

  test("gives the manual's examples the right types", async () => {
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
  });

  test("runs the first example in Node.js, which then exits", async () => {
    for (const code of new Set([manual[0], readme[0]])) {
      write("main.ts", served(code));
      assert.match(await run("node", "main.ts"), FLOCK);
    }
  });

  test("runs in Chromium on another origin, from a bundler and from a script tag", { skip }, async () => {
    await using browser = await launchChromium();
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    const firstLogOf = async (html) => {
      write("index.html", `<!doctype html>${html}`);
      const logged = page.waitForEvent("console").then((message) => message.text());
      const thrown = page.waitForEvent("pageerror").then(String, String);
      await page.goto(`${origin}/index.html`);
      return Promise.race([logged, thrown]);
    };

    write("main.ts", served(manual[0]));
    const flags = ["--bundle", "--minify", "--format=esm", "--outfile=app.js"];
    await run(join(packages, ".bin/esbuild"), "main.ts", ...flags);
    assert.match(await firstLogOf('<script type="module" src="app.js"></script>'), FLOCK);

    const [tag] = examplesIn("docs/web-client.md", "html");
    assert.match(await firstLogOf(served(tag)), /^Tick \d+, with [1-9]\d* ghosts$/);

    const played = await page.evaluate(async (url) => {
      const { SimulationClient, api } = await import("/node_modules/@tactus/client/tactus-client.js");
      const client = await SimulationClient.connect({ url, world: "arena", player: 1, mode: "rollback" });
      client.sendInput({ move: [1, 0], fire: true });
      while (client.status !== "closed" && client.stats().hashChecks < 2)
        client.update(await new Promise(requestAnimationFrame));
      return [client.status, client.stats().desyncs, api.World_State[api.World_State.RUNNING]];
    }, server.url);
    assert.deepEqual(played, ["connected", 0, "RUNNING"]);
  });
});
