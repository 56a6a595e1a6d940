// The WebAssembly module of a game, and how its server gives it out.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { Server, updateUntil } from "../web_client/server.mjs";

const arena = readFileSync(process.env.ARENA);
const secret = readFileSync(process.env.SECRET);
const names = (entries) => entries.map(({ name }) => name).sort();

test("the arena's module is under 700 kB when it is compressed", () => {
  const { length } = gzipSync(arena);
  assert.ok(length < 700_000, `it has ${length} bytes`);
});

test("a module exports the C API, its memory and its allocator, and nothing else", () => {
  const header = readFileSync("clients/c/include/tactus.h", "utf8");
  const declared = [...header.matchAll(/^TACTUS_API [^(]*\b(tactus_\w+)\(/gm)].map((match) => match[1]);
  const exported = names(WebAssembly.Module.exports(new WebAssembly.Module(arena)));
  assert.deepEqual(
    exported.filter((name) => !declared.includes(name)),
    ["_initialize", "free", "malloc", "memory"],
  );
  // These are for the library's own socket, and for worlds from files.
  const native =
    /^tactus_(connect|keep_alive|open_(save|replay)|save|(add|remove)_player|set_speed|step|seek)$/;
  assert.deepEqual(
    declared.filter((name) => !exported.includes(name) && !native.test(name)),
    [],
  );
});

test("a module asks its host only for the time, random numbers and a stream to write to", () => {
  const allowed = ["clock_time_get", "fd_close", "fd_seek", "fd_write", "random_get"];
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(arena));
  assert.deepEqual(
    imports.filter(({ module, name }) => module !== "wasi_snapshot_preview1" || !allowed.includes(name)),
    [],
  );
});

test("a module has no names of functions, and no code of a server-only system", () => {
  assert.deepEqual(WebAssembly.Module.customSections(new WebAssembly.Module(secret), "name"), []);
  assert.ok(secret.includes("what every peer runs"));
  assert.ok(!secret.includes("what only the server runs"));
});

test("a module has nothing of a server-only record: no name, field or default", () => {
  // The compiler can store a text in pieces, and an integer as data or as an instruction's LEB128.
  const hasInteger = (...forms) => forms.some((hex) => secret.includes(hex, 0, "hex"));
  assert.ok(secret.includes("PublicCh") && secret.includes("PublicDe"));
  assert.ok(hasInteger("0807060504030201", "888e98a8c0e0808101"));
  for (const text of ["HiddenLo", "HiddenGu", "HiddenOd", "hidden_f", "HiddenCo", "HiddenSi", "HiddenPr"])
    assert.ok(!secret.includes(text), text);
  assert.ok(!hasInteger("8877665544332211", "88ef99abc5e88c9111"));
});

test("a module plays a world that has the server-only records which it lacks", async () => {
  await using server = await Server.start({ program: process.env.TACTUS_SECRET });
  const scene = `
prototypes:
  - {type: hoard, id: Gold}
  - type: entity
    id: Chest
    components:
      - {type: Position}
      - {type: Ghost}
      - {type: PublicChest, worth: 7}
      - {type: tactus.Radius, value: 3}
      - {type: Radius, reach: 5}
      - {type: HiddenLock}
      - {type: HiddenGuess, items: [{number: 1}]}
  - {type: entity, id: Runner, components: [{type: Position}, {type: Velocity}, {type: Ghost, mode: owner_predicted}]}
singletons: [{type: HiddenOdds}, {type: PlayerSpawn, prototype: Runner}]
spawn: [{prototype: Chest}]
`;
  await server.create("vault", scene);
  const client = await server.connect({ world: "vault", player: 1 });
  await updateUntil(client, () => client.world.size === 2);
  const [chest] = client.world.ghosts("PublicChest");
  assert.deepEqual(chest.fields("PublicChest"), { label: "PublicDefault", worth: 7, hoard: null });
  assert.deepEqual(chest.fields("tactus.Radius"), { value: 3 });
  const [runner] = client.world.ghosts("PlayerBody");
  client.sendInput({ move: [1, 0] });
  await updateUntil(client, () => runner.position().x > 1);
});

test("a server gives anyone its own game's module, compressed if they accept that", async () => {
  await using server = await Server.start({ tokens: true });
  const ask = async (headers) => {
    const [response] = await once(get(`${server.url}/tactus.wasm`, { headers }), "response");
    return { status: response.statusCode, headers: response.headers, body: await buffer(response) };
  };
  const plain = await ask({});
  assert.ok(plain.body.equals(arena));
  const compressed = await ask({ "Accept-Encoding": "br, GZIP;q=0.5" });
  assert.equal(compressed.headers["content-encoding"], "gzip");
  assert.ok(gunzipSync(compressed.body).equals(arena));
  assert.ok((await ask({ "Accept-Encoding": "gzip; q=0, br" })).body.equals(arena));
  for (const { headers } of [plain, compressed]) {
    assert.equal(headers["content-type"], "application/wasm");
    assert.match(headers.vary, /Accept-Encoding/);
  }
  const tag = compressed.headers.etag;
  assert.equal((await ask({ "Accept-Encoding": "gzip", "If-None-Match": tag })).status, 304);
  assert.equal((await ask({ "If-None-Match": tag })).status, 200);
  assert.equal((await ask({ Origin: "https://elsewhere.example" })).status, 403);
});
