// How the game's WebAssembly module is fetched, shared, freed and replaced.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Code, GhostClient } from "@tactus/client";
import { example, Server, until, updateUntil } from "./server.mjs";

const download = async ({ url }) => new Uint8Array(await (await fetch(`${url}/tactus.wasm`)).arrayBuffer());

/** The same code as other bytes: it ends with a custom section that has this name. */
const variant = (bytes, name) =>
  Buffer.concat([bytes, Buffer.of(0, name.length + 1, name.length), Buffer.from(name)]);

/** Lists the exports of each instance that is made from now on. `edit` can replace some. */
function watchInstances(t, edit = () => ({})) {
  const made = [];
  const { instantiate } = WebAssembly;
  t.mock.method(WebAssembly, "instantiate", async (module, imports) => {
    const instance = await instantiate(module, imports);
    // Node.js has modules of its own.
    if (!instance.exports?.tactus_create) return instance;
    made.push({ ...instance.exports, ...edit(instance.exports) });
    return { exports: made.at(-1) };
  });
  return made;
}

test("each connect asks the server for its module, and each distinct one has one instance", async (t) => {
  await using server = await Server.start();
  await server.create("hive", example("hive"));
  const statuses = [];
  const noting = async (...request) => {
    const response = await fetch(...request);
    statuses.push(response.status);
    return response;
  };
  for (let i = 0; i < 2; i++) await server.connect({ world: "hive", fetch: noting });
  assert.deepEqual(statuses, [200, 304]);

  const [bytes, instances] = [await download(server), watchInstances(t)];
  const serving = (name) =>
    server.connect({ world: "hive", fetch: async () => new Response(variant(bytes, name)) });
  await Promise.all([serving("old"), serving("old")]);
  assert.equal(instances.length, 1);
  await serving("new");
  await server.connect({ world: "hive", module: variant(bytes, "old"), fetch: assert.fail });
  await server.connect({ world: "hive", module: new URL("tactus.wasm", server.url) });
  assert.equal(instances.length, 2);

  for (const [module, cause] of [
    [`${server.url}/game.wasm`, /game.wasm was not found/],
    [`${server.url}/`, /does not compile/],
    [bytes.subarray(0, 8), /is not a Tactus game's/],
  ]) {
    await assert.rejects(server.connect({ world: "hive", module }), {
      code: Code.FailedPrecondition,
      message: cause,
    });
  }
});

test("a column outlasts the memory's growth, and a client is freed once its world is out of reach", async (t) => {
  await using server = await Server.start();
  await server.create("hive", example("hive"), true);
  let destroyed = 0;
  const instances = watchInstances(t, ({ tactus_destroy }) => ({
    tactus_destroy(client) {
      destroyed++;
      return tactus_destroy(client);
    },
  }));
  const module = await WebAssembly.compile(await download(server));
  const lastPicture = async () => {
    const client = await GhostClient.connect({ url: server.url, world: "hive", module });
    await client.close();
    return client.world;
  };
  const collectUntil = (count) =>
    until(() => {
      globalThis.gc();
      return destroyed === count;
    });
  const kept = [await lastPicture(), await lastPicture()];
  const xs = kept[0].tables.find((table) => table.has("Position")).column("Position.value.x");
  const before = [...xs];
  instances[0].memory.grow(1);
  assert.ok(before.length > 0);
  assert.deepEqual([...xs], before);

  kept.pop();
  await collectUntil(1);
  assert.equal(kept[0].ghosts("Position")[0].fields("Position").value[0], before[0]);
  kept.pop();
  await collectUntil(2);
});

test("a trap ends the instance's clients and holds their seats, and the next client gets another", async (t) => {
  await using server = await Server.start();
  await server.create("play", example("playground"));
  let broken = false;
  const instances = watchInstances(t, ({ tactus_get_news, free }) => ({
    // This reads outside the memory.
    tactus_get_news: (...args) => (broken ? free(-16) : tactus_get_news(...args)),
  }));
  const module = await WebAssembly.compile(await download(server));
  const bodyOf = ({ world }) => world.ghosts("PlayerBody").find(({ owned }) => owned);
  const player = await server.connect({ world: "play", player: 1, module });
  const watcher = await server.connect({ world: "play", module });
  await updateUntil(player, () => bodyOf(player));
  const body = bodyOf(player);

  broken = true;
  assert.deepEqual(player.update(), { appearances: [], events: [] });
  broken = false;
  for (const client of [player, watcher]) {
    assert.match((await client.closed).message, /^\[internal\] .* has crashed: .*out of bounds/);
    client.update();
    assert.deepEqual([client.world.size, client.stats().reconnects], [0, 0]);
  }
  assert.equal(body.exists, false);

  const next = await server.connect({ world: "play", player: 1, module, resumeToken: player.resumeToken });
  await updateUntil(next, () => bodyOf(next));
  assert.deepEqual([bodyOf(next).id, instances.length], [body.id, 2]);
});
