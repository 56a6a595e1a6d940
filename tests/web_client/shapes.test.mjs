// The outlines of colliders, and where they touch.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Server } from "./server.mjs";

/** The world of a paused scene, whose entities have these places and components, and ids from 1. */
async function show(server, dimensions, ...entities) {
  const spawns = entities.map(([at, parts]) => `{prototype: Thing, at: [${at}], components: [${parts}]}`);
  const scene = `dimensions: ${dimensions}
prototypes: [{type: entity, id: Thing, components: [{type: Position}, {type: Ghost}]}]
spawn: [${spawns}]`;
  await server.create("w", scene, true);
  return (await server.connect({ world: "w" })).world;
}

const rounded = (numbers) => [...numbers].map((number) => Math.round(number * 100) / 100 + 0);
const partsOf = (ghost) =>
  ghost.shape().parts.map(({ corners, ...rest }) => ({ corners: rounded(corners), ...rest }));
const SOLID = { radius: 0, sensor: false, oneWay: false };
const EVERYWHERE = [
  { x: -100, y: -100 },
  { x: 100, y: 100 },
];

test("a shape is convex parts in its entity's frame, and equal shapes are one object", async () => {
  await using server = await Server.start();
  const compound = `{type: Collider, shape: box, size: [4, 2], angle: 90},
    {type: ColliderParts, items: [{radius: 0.5, offset: [3, 0], sensor: true}]}`;
  const tiles = '{type: Collider, shape: tiles}, {type: ColliderTiles, items: ["==", "/#"]}';
  const world = await show(server, 2, [[5, 5], compound], [[9, 9], compound], [[0, 0], tiles], [[0, 0], ""]);
  assert.deepEqual(partsOf(world.get(1)), [
    { ...SOLID, corners: [-1, -2, 1, -2, 1, 2, -1, 2] },
    { ...SOLID, corners: [3, 0], radius: 0.5, sensor: true },
  ]);
  assert.equal(world.get(1).shape(), world.get(2).shape());
  assert.deepEqual(partsOf(world.get(3)), [
    { ...SOLID, corners: [1, 0, 2, 0, 2, 1, 1, 1] },
    { ...SOLID, corners: [0, 0, 1, 0, 1, 1] },
    { ...SOLID, corners: [0, 1.75, 2, 1.75, 2, 2, 0, 2], oneWay: true },
  ]);
  assert.equal(world.get(4).shape(), undefined);
});

test("a solid of 3 dimensions is seen from above", async () => {
  await using server = await Server.start();
  const world = await show(
    server,
    3,
    [[0, 0, 0], "{type: Collider, shape: box, size: [2, 4, 6], pitch: 90}"],
    [[1, 0, 1.5], "{type: Collider, radius: 0.5}, {type: Velocity}"],
  );
  assert.deepEqual(partsOf(world.get(1)), [{ ...SOLID, corners: [-3, -2, 3, -2, 3, 2, -3, 2] }]);
  assert.deepEqual(rounded(world.contacts(...EVERYWHERE)), [1, 0, 1]);
});

test("only solid colliders that meet, and of which one can move, have contacts", async () => {
  await using server = await Server.start();
  const ball = (more) => `{type: Collider, radius: 1, ${more}}, {type: RigidBody}`;
  const world = await show(
    server,
    2,
    [[0, -1], "{type: Collider, shape: box, size: [100, 2]}"],
    [[0, 1], ball("")],
    [[5, 1.1], ball("")],
    [[10, 1], ball("collides_with: 2")],
    [[15, 1], `${ball("")}, {type: Joint, to: 1}`],
    [[20, 1], "{type: Collider, radius: 1}"],
    [[25, 1], "{type: Collider, radius: 1, sensor: true}, {type: Velocity}"],
  );
  assert.deepEqual(rounded(world.contacts(...EVERYWHERE)), [0, 0, 0]);
  assert.equal(world.contacts({ x: 3, y: -5 }, { x: 30, y: 5 }).length, 0);
  assert.throws(() => world.contacts({ x: Number.NaN, y: 0 }, { x: 1, y: 1 }), /min_x must be finite/);
});
