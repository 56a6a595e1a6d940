import assert from "node:assert/strict";
import { test } from "node:test";
import { Code, findMarkers } from "@tactus/client";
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
  assert.equal(first.world.get(id).position().x, start);
  await updateUntil(second, () => !second.world.get(id));
  assert.deepEqual(
    (await server.api.worlds.getWorld({ name })).players.map(({ player }) => player),
    [2n],
  );
});

test("an input takes every form of the API's, and a bad one is refused at once by name", async () => {
  await using server = await Server.start();
  await server.create("play", SCENE);
  const client = await join(server, { player: 1, ownGhosts: "interpolated" });
  for (const [move, velocity] of [
    [[0.5, 0], "4,0,0"],
    [{ x: 0, y: "-25e-2" }, "0,-2,0"],
    ["-0.5, 0.5", "-4,4,0"],
  ]) {
    client.sendInput({ move });
    await updateUntil(client, () => `${bodyOf(client).fields("Velocity").value}` === velocity);
  }
  for (const [fields, cause] of [
    [{ jump: true }, /unknown field 'jump'/],
    [{ move: [1] }, /move.*\[x, y\]/],
    [{ move: [Number.NaN, 0] }, /move.*finite/],
    [{ move: ["fast", 0] }, /move.*'fast'/],
    [{ move: [1e30, 0] }, /move/],
  ]) {
    assert.throws(() => client.sendInput(fields), { code: Code.InvalidArgument, message: cause });
  }
  const { id } = bodyOf(client);
  await client.sendCommand("SetMarker", {
    target: `0x${id.toString(16)}`,
    kind: "Followed",
    skip_animation: "yes",
  });
  await updateUntil(
    client,
    () => findMarkers(client.world, { kind: "followed", target: id })[0]?.phase === "shown",
  );
  await assert.rejects(
    client.sendCommand("SetMarker", { target: id, kind: "pinned" }),
    /kind.*selected, followed/,
  );
  await assert.rejects(client.sendCommand("SetMarker", { target: 1.5 }), /target/);
  await assert.rejects(client.sendCommand("Position"), /no command 'Position'/);
  assert.equal(`${bodyOf(client).fields("Velocity").value}`, "-4,4,0");

  const spectator = await server.connect({ world: "play" });
  assert.throws(() => spectator.sendInput({}), /a spectator cannot send input/);
  await assert.rejects(spectator.setMarker(id), /a spectator cannot send commands/);
});

test("a resume token gives another client the seat and its body", async () => {
  await using server = await Server.start();
  await server.create("play", SCENE);
  const first = await join(server, { player: 1 });
  await first.setMarker(bodyOf(first).id);
  const second = await join(server, {
    player: 1,
    resumeToken: JSON.parse(JSON.stringify(first.resumeToken)),
  });
  assert.deepEqual([bodyOf(second).id, second.resumeToken], [bodyOf(first).id, first.resumeToken]);
  assert.equal((await first.closed).code, Code.Aborted);
  await second.clearMarker({ skipAnimation: true });
  await updateUntil(second, () => findMarkers(second.world).length === 0);
  await run(second, 1);
});

test("players whose ids are past 2^53 are told apart", async () => {
  await using server = await Server.start();
  await server.create("play", SCENE);
  const ids = [76_561_197_960_265_728n, 76_561_197_960_265_729n];
  const clients = [await join(server, { player: ids[0] }), await join(server, { player: ids[1] })];
  await updateUntil(clients[0], () => clients[0].world.ghosts("PlayerBody").length === 2);
  assert.deepEqual(
    clients.map(({ player }) => player),
    ids,
  );
  for (const { world } of clients)
    assert.equal(world.ghosts("PlayerBody").filter(({ owned }) => owned).length, 1);
  assert.equal((await join(server, { player: 7n })).player, 7);
  await assert.rejects(join(server, { player: 2 ** 53 }), /a bigint from 2\^53 up/);
});

test("a player that holds a key goes on moving after its socket drops", async () => {
  await using server = await Server.start();
  await server.create("play", SCENE);
  const proxy = await server.proxy();
  const client = await join(server, { url: proxy.url, player: 1 });
  const speed = () => bodyOf(client)?.fields("Velocity").value[0];
  client.sendInput({ move: [1, 0] });
  await updateUntil(client, () => speed() === 8);
  proxy.cut();
  await updateUntil(client, () => client.stats().reconnects === 1);
  const { serverTick } = client.stats();
  await updateUntil(client, () => client.world.tick > serverTick + 15 && speed() === 8);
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
