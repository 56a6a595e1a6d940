import assert from "node:assert/strict";
import { test } from "node:test";
import { GhostWorld } from "@tactus/client";
import { Column } from "@tactus/client/codec/column";
import { Layout } from "@tactus/client/codec/layout";
import { Section } from "@tactus/client/codec/section";
import { Snapshot } from "@tactus/client/codec/snapshot";
import { laneShapesOf, recordOf, typeOf } from "@tactus/client/schema/types";

function component(name, field, type, interpolated) {
  const record = recordOf(name, [{ name: field, type: typeOf(type) }]);
  const lanes = laneShapesOf(record).map((shape) => ({
    ...shape,
    default: 0,
    steps: 0,
    interpolated: interpolated && shape.kind !== "plain",
  }));
  return { name, type: record, fieldRules: [{ audience: "all", mode: "any" }], lanes };
}

// At 10 ticks a second, a ghost carries on for 1 tick and teleports past 10 units a tick.
const schema = {
  tickRate: 10,
  dimensions: 2,
  prototypes: [],
  components: [
    component("Facing", "value", { kind: "angle" }, true),
    component("Fuel", "level", { kind: "optional", capacity: 1, element: typeOf({ kind: "fixed" }) }, true),
    component("GhostOwner", "player", { kind: "signed" }, false),
    component("Position", "value", { kind: "vec3" }, true),
    component("Shield", "hits", { kind: "signed" }, false),
  ],
};
const layoutOf = (components) =>
  new Layout(schema, { domain: 0, prototype: 0, owner: false, predicted: false, components });
const [PLAIN, SHIELDED] = [layoutOf([0, 1, 2, 3]), layoutOf([0, 1, 2, 3, 4])];

function sectionOf(layout, ghosts) {
  const columns = layout.columns.map(() => new Column(ghosts.length));
  for (const [row, { x = 0, facing = 0, fuel, owner = 0, shield }] of ghosts.entries()) {
    const lanes = [
      ((facing / 360) * 2 ** 32) | 0,
      +(fuel !== undefined),
      (fuel ?? 0) * 65536,
      owner,
      x * 65536,
      0,
      shield,
    ];
    for (const [i, column] of columns.entries()) column.set(row, lanes[i]);
  }
  const held = ghosts.some(({ held }) => held) ? Uint8Array.from(ghosts, ({ held }) => +!!held) : undefined;
  return new Section(
    layout,
    Float64Array.from(ghosts, ({ id = 1 }) => id),
    columns,
    [],
    held,
  );
}

function receive(world, tick, ghosts, { paused = false, leftView = [], spawned = [] } = {}) {
  const sections = [
    sectionOf(
      PLAIN,
      ghosts.filter(({ shield }) => shield === undefined),
    ),
    sectionOf(
      SHIELDED,
      ghosts.filter(({ shield }) => shield !== undefined),
    ),
  ].filter(({ size }) => size > 0);
  const snapshot = new Snapshot({ tick, frame: tick, paused }, sections);
  world.receive(schema, { snapshot, leftView: new Set(leftView), spawnTicks: new Map(spawned) });
}

/** A world that has received ghost 1 at each of these ticks. */
function worldOf(samples, options) {
  const world = new GhostWorld(options);
  for (const [tick, ghost] of Object.entries(samples)) receive(world, Number(tick), [ghost]);
  return world;
}

/** A ghost's number at each of some ticks. Its table's column and its fields must agree. */
function track(world, ticks, path = "Position.value.x", id = 1) {
  const [name, field] = path.split(".");
  return ticks.map((tick) => {
    world.advance(...[tick].flat());
    const table = world.tables.find(({ ids }) => ids.includes(id));
    const value = table.column(path)[table.ids.indexOf(id)];
    const inFields = [world.get(id).fields(name)[field]].flat()[0] ?? 0;
    assert.ok(Math.abs(inFields - value) < 1e-4, `${inFields} is not ${value} at tick ${tick}`);
    if (name === "Position") assert.ok(Math.abs(world.get(id).position().x - value) < 1e-9);
    return Math.round(value * 1e4) / 1e4;
  });
}

test("a ghost moves evenly between its samples, however far apart they are", () => {
  const world = worldOf({ 10: { x: 0 }, 11: { x: 2 }, 15: { x: -2 } });
  assert.deepEqual(track(world, [9, 10, 10.25, 11, 12, 14.5, 15]), [0, 0, 0.5, 2, 1, -1.5, -2]);
});

test("a ghost carries on for a while when snapshots are late, unless it had stopped or the world is paused", () => {
  const moving = { 1: { x: 0 }, 2: { x: 2 } };
  assert.deepEqual(track(worldOf(moving), [2.5, 3, 9]), [3, 4, 4]);
  assert.deepEqual(track(worldOf(moving, { maxExtrapolationMs: 0 }), [2.5]), [2]);
  assert.deepEqual(track(worldOf({ ...moving, 3: { x: 2 } }), [3.5]), [2]);
  const paused = worldOf({ 1: { x: 0 } });
  receive(paused, 2, [{ x: 2 }], { paused: true });
  assert.deepEqual(track(paused, [1.5, 2.5]), [1, 2]);
  assert.deepEqual([paused.tick, paused.paused], [2, true]);
});

test("an angle turns the short way round", () => {
  const world = worldOf({ 0: { facing: 350 }, 4: { facing: 30 }, 5: { facing: 170 }, 7: { facing: 190 } });
  assert.deepEqual(track(world, [0.5, 2, 6], "Facing.value"), [355, 10, 180]);
});

test("all the blended fields of a ghost that teleports jump", () => {
  const samples = { 0: { x: 0 }, 1: { x: 11, facing: 90 } };
  assert.deepEqual(track(worldOf(samples), [0.9, 1, 1.5]), [0, 11, 11]);
  assert.deepEqual(track(worldOf(samples), [0.9, 1], "Facing.value"), [0, 90]);
  assert.deepEqual(track(worldOf(samples, { teleportSpeed: Infinity }), [0.5]), [5.5]);
  const slow = { 0: { x: 0 }, 4: { x: 4 }, 8: { x: 10 } };
  assert.deepEqual(track(worldOf(slow, { teleportDistance: 5 }), [2, 6]), [2, 4]);
});

test("an optional is blended only while both samples have it", () => {
  const world = worldOf({ 0: {}, 2: { fuel: 8 }, 4: { fuel: 4 }, 6: {} });
  assert.deepEqual(track(world, [1, 3, 5, 6], "Fuel.level"), [0, 6, 4, 0]);
});

test("a ghost that gains a component moves on, and gets it at its tick", () => {
  const world = worldOf({ 0: { x: 0 }, 2: { x: 2, shield: 3 } });
  assert.deepEqual(track(world, [1]), [1]);
  const ghost = world.get(1);
  assert.equal(ghost.has("Shield"), false);
  assert.deepEqual(world.advance(2.5), []);
  assert.deepEqual([ghost.fields("Shield"), ghost.position().x], [{ hits: 3 }, 2.5]);
});

test("a ghost that waits for the budget moves from its last sample to its next", () => {
  // A held row has its baseline's values, which can be older than the last sample.
  const held = { x: 0, held: true };
  const world = worldOf({ 0: { x: 0 }, 1: { x: 1 }, 2: held, 3: held });
  assert.deepEqual(track(world, [1.5, 2.5]), [1.5, 2]);
  receive(world, 4, [held]);
  receive(world, 5, [{ x: 9 }]);
  assert.deepEqual(track(world, [3, 4.5, 5]), [5, 8, 9]);
});

test("ghosts come and go when the timeline gets there, and say why", () => {
  const world = new GhostWorld();
  receive(world, 0, [{ id: 1 }, { id: 2 }]);
  assert.equal(world.advance(0).length, 2);
  const first = world.get(1);
  receive(world, 4, [{ id: 3, x: 7 }, { id: 4 }], { leftView: [2], spawned: [[3, 2]] });
  assert.deepEqual(world.advance(1.9), []);
  assert.deepEqual(world.advance(2), [{ id: 3, reason: "spawned" }]);
  assert.deepEqual([world.size, world.get(3).position().x, world.get(4)], [3, 7, undefined]);
  assert.deepEqual(world.advance(4), [
    { id: 1, reason: "destroyed" },
    { id: 2, reason: "leftView" },
    { id: 4, reason: "cameIntoView" },
  ]);
  assert.deepEqual(
    [first.exists, first.position(), first.components(), world.size],
    [false, undefined, {}, 2],
  );
});

test("a slot's new ghost is not blended with its old one", () => {
  const world = worldOf({ 0: { id: 1, x: 0 }, 1: { id: 2 ** 32 + 1, x: 5 } });
  assert.deepEqual(track(world, [0.5]), [0]);
  assert.deepEqual(track(world, [1.5], "Position.value.x", 2 ** 32 + 1), [5]);
});

test("an earlier tick resets the world, which shows nothing of it before the next update", () => {
  const world = worldOf({ 50: { x: 5 } });
  world.advance(50);
  receive(world, 10, [{ x: 1 }]);
  assert.equal(world.get(1).position().x, 5);
  assert.deepEqual(
    world.advance(10).map(({ reason }) => reason),
    ["reset", "cameIntoView"],
  );
  assert.equal(world.get(1).position().x, 1);
});

test("a world that is not updated keeps its picture, and then reports only the net change", () => {
  const world = worldOf({ 0: { x: 0 }, 1: { x: 1 } });
  world.advance(0.5);
  for (let tick = 2; tick <= 500; tick++)
    receive(world, tick, [{ x: tick }, { id: tick }], { spawned: [[tick, tick]] });
  assert.deepEqual([...world.tables[0].column("Position.value.x")], [0.5]);
  assert.deepEqual(world.advance(499.5), [{ id: 499, reason: "spawned" }]);
  assert.equal(world.get(1).position().x, 499.5);
});

test("the player's own ghosts can run ahead of the others", () => {
  const world = new GhostWorld({ ownGhosts: "newest" });
  for (const tick of [0, 1, 2])
    receive(world, tick, [
      { id: 1, x: tick, owner: 7 },
      { id: 2, x: tick },
    ]);
  assert.deepEqual(track(world, [[0.5, 7, 2.25]]), [2.25]);
  assert.deepEqual(track(world, [[0.5, 7, 2.25]], "Position.value.x", 2), [0.5]);
  assert.deepEqual(
    world.ghosts("Position").map(({ owned }) => owned),
    [true, false],
  );
});

test("a path that is not a number has no column, and options are checked", () => {
  const world = worldOf({ 0: {} });
  world.advance(0);
  const [table] = world.tables;
  for (const path of ["", "Position", "Position.value", "Position.value.w", "Shield.hits"]) {
    assert.equal(table.column(path), undefined);
  }
  assert.deepEqual([...table.column("Position.value.z"), ...table.column("Fuel.level.length")], [0, 0]);
  assert.throws(() => table.ghost(1), /has no row 1/);
  assert.throws(() => new GhostWorld({ maxExtrapolationMs: Number.NaN }), /maxExtrapolationMs/);
});
