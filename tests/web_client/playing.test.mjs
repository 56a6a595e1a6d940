import assert from "node:assert/strict";
import { test } from "node:test";
import { Code } from "@tactus/client";
import { example, Server, until, updateUntil } from "./server.mjs";

const bodyOf = (client) => client.world.ghosts("PlayerBody").find(({ owned }) => owned);

async function join(server, options) {
  const client = await server.connect({ world: "play", ...options });
  await updateUntil(client, () => bodyOf(client));
  return client;
}

/** Runs to the east or the west, until `watcher` has seen it. */
async function run(client, direction, watcher = client) {
  const { id } = bodyOf(client);
  client.sendInput({ move: [direction, 0] });
  await updateUntil(watcher, () => watcher.world.get(id)?.fields("Velocity").value[0] === 8 * direction);
  client.sendInput({});
  await updateUntil(watcher, () => watcher.world.get(id).fields("Velocity").value[0] === 0);
}

// So wide that nobody reaches a wall on a slow machine.
const SCENE = example("playground").replace(/^bounds:.*$/m, "");

test("a player's input moves its body for everyone, and closing gives its seat up", async () => {
  await using server = await Server.start();
  const name = await server.create("play", SCENE);
  const [first, second] = [await join(server, { player: 1 }), await join(server, { player: 2 })];
  const { id } = bodyOf(first);
  const start = bodyOf(first).position().x;
  await run(first, 1, second);
  assert.ok(second.world.get(id).position().x > start);
  assert.equal(second.world.get(id).owned, false);
  assert.ok(first.stats().appliedInputTick > 0);
  await assert.rejects(join(server, { player: 1 }), { code: Code.AlreadyExists });

  await first.close();
  await updateUntil(second, () => !second.world.get(id));
  assert.deepEqual(
    (await server.api.worlds.getWorld({ name })).players.map(({ player }) => player),
    [2n],
  );
  second.sendInput({ jump: true });
  assert.match((await second.closed).message, /invalid_argument.*jump/);
});

test("a player keeps its body through a dropped socket and a restart, and its commands are answered", async () => {
  await using server = await Server.start();
  await server.create("play", SCENE);
  const proxy = await server.proxy();
  const client = await join(server, { url: proxy.url, player: 1 });
  const { id } = bodyOf(client);
  const commands = [client.setMarker(id), client.clearMarker()];
  proxy.cut();
  commands.push(client.setMarker(id, { kind: "followed" }));
  await Promise.all(commands);
  assert.equal(client.stats().reconnects, 1);
  await run(client, 1);

  await server.stop();
  await until(() => client.status === "reconnecting");
  await server.resume();
  await run(client, -1);
  assert.deepEqual([bodyOf(client).id, client.status], [id, "connected"]);
});

test("the arena's events and its own kinds of prototype come by name", async () => {
  await using server = await Server.start({ demo: true });
  await server.api.worlds.deleteWorld({ name: "worlds/flock" });
  const client = await server.connect({ world: "arena", player: 1, ownGhosts: "newest" });
  client.sendInput({ aim: 90, fire: true });
  const own = new Set();
  const ownShot = ({ type, fields }) => type === "Shot" && own.has(fields.shooter);
  const { events } = await updateUntil(client, ({ events }) => {
    for (const ghost of client.world.ghosts("Avatar")) own.add(ghost.id);
    return events.some(ownShot);
  });
  const { aim, weapon } = events.find(ownShot).fields;
  assert.deepEqual({ aim, weapon }, { aim: 90, weapon: "Pistol" });
});
