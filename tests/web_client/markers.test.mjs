import assert from "node:assert/strict";
import { test } from "node:test";
import { Code, findMarkers, SpectatorMarkers } from "@tactus/client";
import { Marker_Kind, Marker_Phase } from "@tactus/client/api";
import { example, Server, updateUntil } from "./server.mjs";

const [MILL, ITS_ICON] = [1, 2];
const camera = { position: { x: 0, y: -40, z: 30 }, up: { x: 0, y: 3, z: 4 } };

function assertSameMarkers(found, reported) {
  assert.deepEqual(
    found.map(({ kind, target, phase, icon }) => [kind, target, phase, icon.image]),
    reported.map(({ kind, target, phase, icon }) => [
      Marker_Kind[kind].toLowerCase(),
      Number(target),
      Marker_Phase[phase].toLowerCase(),
      icon,
    ]),
  );
  for (const [i, { progress, stackedPosition }] of found.entries()) {
    assert.ok(Math.abs(progress - reported[i].progress) < 1e-3, `${progress} is not ${reported[i].progress}`);
    for (const axis of ["x", "y", "z"]) {
      assert.ok(
        Math.abs(stackedPosition[axis] - reported[i].stackedPosition[axis]) < 0.01,
        JSON.stringify(found),
      );
    }
  }
}

test("a player's and a spectator's markers stack as the server's do", async () => {
  await using server = await Server.start();
  const parent = await server.create("village", example("village"), true);
  const place = { case: "at", value: { x: 0.05 } };
  const neighbour = Number(
    (await server.api.worlds.spawnEntities({ parent, prototype: "Villager", place })).ids[0],
  );
  const client = await server.connect({ world: "village", player: 1 });
  const own = new SpectatorMarkers();
  const { world } = client;
  const check = async (count) => {
    await server.catchUp(client, parent);
    own.update(world);
    const query = { camera, includeHidden: true };
    const { markers } = await server.api.markers.queryMarkers({ parent, player: 1n, ...query });
    assert.equal(markers.length, count);
    assertSameMarkers(findMarkers(world, query), markers);
    assertSameMarkers(own.find(world, query), markers);
  };
  const set = async (target, kind) => {
    own.set(world, target, { kind });
    await client.setMarker(target, { kind });
  };

  await set(ITS_ICON, "selected");
  await check(1);
  assert.ok(findMarkers(world, { camera, target: MILL })[0].stackedPosition.z > 1);
  await set(neighbour, "followed");
  await check(2);
  await set(MILL, "followed");
  await check(2);
  assert.deepEqual([findMarkers(world).map(({ kind }) => kind), own.followed], [["followed"], MILL]);
  await set(neighbour, "selected");
  await server.api.worlds.despawnEntities({ parent, ids: [BigInt(MILL)] });
  await check(1);
  own.reset();
  await client.resetMarkers();
  await check(0);
  await assert.rejects(client.setMarker(MILL), { code: Code.NotFound });
  assert.throws(() => own.set(world, MILL), { code: Code.NotFound });
});

test("markers appear, and turn round from where they have got to", async () => {
  await using server = await Server.start();
  const scene = example("village").replace("appear: 500ms, disappear: 250ms", "appear: 60s, disappear: 30s");
  await server.create("village", scene);
  const client = await server.connect({ world: "village", player: 1 });
  const { world } = client;
  const own = new SpectatorMarkers();
  const kind = "followed";
  for (const [markers, find] of [
    [
      { set: (...args) => client.setMarker(...args), clear: (options) => client.clearMarker(options) },
      findMarkers,
    ],
    [
      { set: (...args) => own.set(world, ...args), clear: (options) => own.clear(world, options) },
      own.find.bind(own),
    ],
  ]) {
    /** The marker in a phase, and how its progress changes in a second of the world's. */
    const observe = async (phase) => {
      const look = () => ({ ...find(world, { kind, includeHidden: true })[0], time: world.time });
      await updateUntil(client, () => look().phase === phase && look().progress > 0);
      const first = look();
      await updateUntil(client, () => world.time > first.time);
      const last = look();
      return { ...last, rate: (last.progress - first.progress) / (last.time - first.time) };
    };
    await markers.set(MILL, { kind });
    assert.ok(Math.abs((await observe("appearing")).rate - 1 / 60) < 1e-6);
    await markers.set(MILL, { kind, skipAnimation: true });
    assert.equal((await observe("shown")).progress, 1);
    await markers.clear({ kind });
    assert.ok(Math.abs((await observe("disappearing")).rate + 1 / 30) < 1e-6);
  }

  const [going] = own.find(world, { includeHidden: true });
  own.set(world, MILL, { kind });
  const [back] = own.find(world);
  assert.ok(back.phase === "appearing" && Math.abs(back.progress - going.progress) < 1e-9);
});
