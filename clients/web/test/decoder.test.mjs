import assert from "node:assert/strict";
import { test } from "node:test";
import { Code, ConnectError, GhostWorld } from "@tactus/client";
import { PackedDecoder } from "@tactus/client/codec/decoder";
import { decodeSchema } from "@tactus/client/schema/ghost_schema";
import { goldenSchema, goldenSnapshots, goldenText } from "./golden.mjs";

const schema = decodeSchema(goldenSchema);

function ghostsOf(snapshot) {
  const ghosts = [];
  for (const section of snapshot.sections) {
    const { key, parts } = section.layout;
    for (const [row, id] of section.ids.entries()) {
      const components = parts.map(
        (part) =>
          `${section.isEnabled(part, row) ? "" : "!"}${part.component.name}=${section.lanes(part, row)}`,
      );
      const prototype = schema.prototypes[key.prototype - 1]?.id ?? "-";
      const text = [prototype, key.predicted ? "predicted" : "interpolated", ...components].join(" ");
      ghosts.push([id, { text, held: section.held?.[row] }]);
    }
  }
  return new Map(ghosts.sort(([a], [b]) => a - b));
}

/** As the golden file does. */
function describe(before, after, { snapshot, leftView, spawnTicks }) {
  const lines = [`tick ${snapshot.tick} frame ${snapshot.frame}${snapshot.paused ? " paused" : ""}`];
  for (const id of before.keys())
    if (!after.has(id)) lines.push(`${leftView.has(id) ? "left" : "destroyed"} ${id}`);
  for (const [id, { text, held }] of after) {
    if (spawnTicks.has(id)) lines.push(`spawned ${id} ${spawnTicks.get(id)}`);
    if (held) lines.push(`held ${id}`);
    if (before.get(id)?.text !== text) lines.push(`ghost ${id} ${text}`);
  }
  return lines.map((line) => `  ${line}\n`).join("");
}

/** Decodes the golden stream and compares it, calling `meddle` before each snapshot. */
function checkGolden(options, meddle = () => {}) {
  const decoder = new PackedDecoder(schema, options);
  let before = new Map();
  for (const snapshot of goldenSnapshots) {
    meddle(decoder, snapshot);
    const update = decoder.decode(snapshot.sequence, snapshot.bytes);
    const after = ghostsOf(update.snapshot);
    assert.equal(describe(before, after, update), snapshot.description, `snapshot ${snapshot.sequence}`);
    before = after;
  }
}

function decoderAfter(count, options) {
  const decoder = new PackedDecoder(schema, options);
  for (const { sequence, bytes } of goldenSnapshots.slice(0, count)) decoder.decode(sequence, bytes);
  return decoder;
}

function randomBelow(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

function damaged(bytes, random) {
  const copy = bytes.slice();
  for (let flips = 1 + random(2); flips > 0; flips--) copy[random(copy.length)] ^= 1 << random(8);
  return copy;
}

/** What a function gives, or the message of the ConnectError that it throws. Any other error is a fault. */
function outcomeOf(attempt) {
  try {
    return attempt();
  } catch (error) {
    if (!(error instanceof ConnectError)) throw error;
    return error.message.replace(/ at bit \d+/, "");
  }
}

function readEverything(world) {
  for (const table of world.tables) {
    table.column("Position.value.x");
    for (let row = 0; row < table.size; row++) table.ghost(row).components();
  }
}

test("the golden stream decodes as it does in C++", () => {
  assert.equal(goldenSnapshots.length, goldenText.match(/^snapshot /gm).length);
  checkGolden({ fast: true });
  checkGolden({ fast: false });
});

test("a snapshot that is cut short or too long is refused, and leaves the decoder as it was", () => {
  checkGolden({}, (decoder, { sequence, bytes }) => {
    for (let length = 0; length < bytes.length; length += 1 + (length >> 3)) {
      assert.throws(() => decoder.decode(sequence, bytes.subarray(0, length)), { code: Code.DataLoss });
    }
    assert.throws(() => decoder.decode(sequence, Uint8Array.of(...bytes, 0)), /bytes follow its end/);
  });
});

test("a snapshot that is old, lacks its baseline or is too large says which", () => {
  const [, second, , fourth] = goldenSnapshots;
  assert.throws(() => decoderAfter(2).decode(2, second.bytes), { code: Code.OutOfRange });
  assert.throws(() => decoderAfter(2).decode(4, fourth.bytes), { code: Code.NotFound });
  assert.throws(() => decoderAfter(1, { maxValues: 100 }), { code: Code.ResourceExhausted });
});

test("a damaged snapshot is refused or can be shown, and the fast path agrees with the exact one", () => {
  const random = randomBelow(1);
  let accepted = 0;
  for (let round = 0; round < 300; round++) {
    const index = random(goldenSnapshots.length);
    const bytes = damaged(goldenSnapshots[index].bytes, random);
    const [fast, exact] = [true, false].map((fast) => {
      const decoder = new PackedDecoder(schema, { fast });
      const world = new GhostWorld();
      const stream = [...goldenSnapshots.slice(0, index), { ...goldenSnapshots[index], bytes }];
      return outcomeOf(() => {
        let update;
        for (const [i, snapshot] of stream.entries()) {
          update = decoder.decode(snapshot.sequence, snapshot.bytes);
          if (i >= index - 1) world.receive(schema, update);
        }
        world.advance(update.snapshot.tick - 0.5);
        readEverything(world);
        return ghostsOf(update.snapshot);
      });
    });
    assert.deepEqual(fast, exact);
    if (fast instanceof Map) accepted++;
  }
  assert.ok(accepted > 20 && accepted < 280, `${accepted} were accepted`);
});

test("a damaged schema is refused or can be used", () => {
  const random = randomBelow(2);
  const outcomes = Array.from({ length: 500 }, () =>
    outcomeOf(() =>
      readEverything(GhostWorld.fromSnapshot(damaged(goldenSchema, random), goldenSnapshots[0].bytes)),
    ),
  );
  assert.ok(outcomes.includes(undefined) && outcomes.some((outcome) => /schema is damaged/.test(outcome)));
  assert.throws(() => decodeSchema(goldenSchema.subarray(0, -1)), /ends early/);
  assert.throws(() => decodeSchema(Uint8Array.of(2)), /format 2, and this client reads up to 1/);
});

test("a world shows each golden snapshot's values at its tick", () => {
  const decoder = new PackedDecoder(schema);
  const world = new GhostWorld();
  const shown = new Set();
  for (const { sequence, bytes } of goldenSnapshots) {
    const update = decoder.decode(sequence, bytes);
    world.receive(schema, update);
    for (const { id, reason } of world.advance(update.snapshot.tick)) {
      if (reason === "spawned" || reason === "cameIntoView") shown.add(id);
      else assert.ok(shown.delete(id));
    }
    const ghosts = ghostsOf(update.snapshot);
    assert.deepEqual(shown, new Set(ghosts.keys()));
    for (const [id, { text, held }] of ghosts) {
      const lanes = /Position=(\S+)/.exec(text)?.[1].split(",");
      if (!held && lanes)
        assert.deepEqual(
          Object.values(world.get(id).position()),
          lanes.map((lane) => lane / 65536),
        );
    }
  }
});
