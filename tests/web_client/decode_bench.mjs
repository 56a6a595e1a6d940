// What a snapshot of the 10,000 flocking ghosts costs a client, beside only parsing its PLAIN form.
import { once } from "node:events";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { GhostWorld } from "@tactus/client";
import { Hello_Encoding, PlayRequestSchema, PlayResponseSchema } from "@tactus/client/api";
import { PackedDecoder } from "@tactus/client/codec/decoder";
import { decodeSchema } from "@tactus/client/schema/ghost_schema";
import { example, Server, until } from "./server.mjs";

/** Those before it are not counted: the first is the full state, and prediction needs three. */
const FIRST_COUNTED = 4;
const COLUMNS = ["Position.value.x", "Position.value.y", "Velocity.value.x", "Velocity.value.y"];

const parse = (bytes) => fromBinary(PlayResponseSchema, bytes).message.value;

/** The schema, and the messages of each of the flock's snapshots from tick 100 on. */
async function record(server, worldId, encoding, count) {
  const name = await server.create(worldId, example("flock"), true);
  await server.api.worlds.stepWorld({ name, ticks: 100n });
  const socket = new WebSocket(`${server.url.replace("http", "ws")}/tactus.v1.PlayService/Play`, "tactus.v1");
  const send = (request) => socket.send(toBinary(PlayRequestSchema, create(PlayRequestSchema, request)));
  const snapshots = [];
  let [schema, parts] = [undefined, []];
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    const message = parse(new Uint8Array(data));
    schema ??= message.schema;
    if (!message.sequence) return;
    parts.push(new Uint8Array(data));
    if (message.more) return;
    snapshots.push(parts.splice(0));
    send({ acknowledge: message.sequence });
  };
  await once(socket, "open");
  send({ message: { case: "hello", value: { world: name, encoding } } });
  for (let i = 1; i <= count; i++) {
    await until(() => snapshots.length >= i);
    await server.api.worlds.stepWorld({ name, ticks: 1n });
  }
  socket.onmessage = undefined;
  socket.close();
  return { schema, snapshots };
}

const samples = new Map();

function measure(step, index, work) {
  const [heap, start] = [process.memoryUsage().heapUsed, performance.now()];
  const result = work();
  const [ms, garbage] = [performance.now() - start, process.memoryUsage().heapUsed - heap];
  if (index >= FIRST_COUNTED) samples.set(step, [...(samples.get(step) ?? []), { ms, garbage }]);
  return result;
}

function playBack({ schema, snapshots }) {
  const decoder = new PackedDecoder(decodeSchema(schema));
  const world = new GhostWorld();
  for (const [i, [message]] of snapshots.entries()) {
    const update = measure("PACKED: parse and decode", i, () => decoder.decode(i + 1, parse(message).packed));
    measure("PACKED: prepare to interpolate", i, () => world.receive(decoder.schema, update));
    for (const behind of [0.75, 0.25]) {
      measure(`A frame: update and read ${COLUMNS.length} columns`, i, () => {
        world.advance(update.snapshot.tick - behind);
        for (const table of world.tables) for (const path of COLUMNS) table.column(path);
      });
    }
  }
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
const bytesOf = ({ snapshots }) => snapshots.at(-1).reduce((sum, { length }) => sum + length, 0);

await using server = await Server.start();
const packed = await record(server, "packed", Hello_Encoding.PACKED, 60);
const plain = await record(server, "plain", Hello_Encoding.PLAIN, FIRST_COUNTED + 3);
await server.stop();

for (let round = 0; round < 10; round++) {
  globalThis.gc();
  playBack(packed);
}
for (const [i, messages] of plain.snapshots.entries()) {
  globalThis.gc();
  measure("PLAIN: only parse", i, () => messages.map(parse));
}
console.log(`Medians. A snapshot has ${bytesOf(packed)} bytes as PACKED, and ${bytesOf(plain)} as PLAIN.`);
for (const [step, all] of samples) {
  const [ms, garbage] = [median(all.map(({ ms }) => ms)), median(all.map(({ garbage }) => garbage))];
  console.log(
    `${step.padEnd(40)}${ms.toFixed(2).padStart(8)} ms${(garbage / 1000).toFixed(0).padStart(9)} kB of garbage`,
  );
}
