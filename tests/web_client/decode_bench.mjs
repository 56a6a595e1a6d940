// What the 10,000 flocking ghosts cost a client, beside release 1's, which decoded and interpolated in JavaScript. Both are
// given the same recorded stream, on its own clock.
import { execFileSync } from "node:child_process";
import { fromBinary } from "@bufbuild/protobuf";
import { GhostClient } from "@tactus/client";
import { PlayResponseSchema } from "@tactus/client/api";
import { scratchFolder } from "../../clients/web/build/tools.mjs";
import { example, Server, until } from "./server.mjs";

const SNAPSHOTS = 90;
/** Those before it are not counted: the first is the full state, and the clock must settle. */
const FIRST_COUNTED = 15;
const ROUNDS = 3;
const READS = 20;
const COLUMNS = ["Position.value.x", "Position.value.y", "Velocity.value.x", "Velocity.value.y"];

/** Every message of a stream, with the time when it came. */
async function record(server) {
  const messages = [];
  class Recorder extends WebSocket {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => messages.push({ at: performance.now(), data }));
    }
  }
  const client = await server.connect({ world: "flock", WebSocket: Recorder });
  await until(() => {
    client.update();
    return client.stats().snapshots >= SNAPSHOTS;
  }, 30);
  await client.close();
  return messages.map(({ at, data }) => {
    const { message } = fromBinary(PlayResponseSchema, new Uint8Array(data));
    return { at, data, isSnapshot: message.case === "snapshot" && !message.value.more };
  });
}

/** In milliseconds of CPU time, which other programs change less than they do the clock's. */
function time(work) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** Calls `note` with each step's milliseconds. */
async function playBack(server, Client, messages, note) {
  let [now, socket, next] = [messages[0].at, undefined, 0];
  performance.now = () => now;
  function Player() {
    socket = { OPEN: 1, readyState: 1, bufferedAmount: 0, send() {}, close: () => socket.onclose() };
    return socket;
  }
  const deliver = () => {
    const message = messages[next++];
    now = message.at;
    socket.onmessage(message);
    return message.isSnapshot;
  };
  const deliverSnapshot = () => {
    while (!deliver());
  };
  const connecting = Client.connect({ url: server.url, world: "flock", WebSocket: Player });
  await until(() => socket);
  socket.onopen();
  deliverSnapshot();
  const client = await connecting;
  const { world } = client;
  const readColumns = (paths) => world.tables.map((table) => paths.map((path) => table.column(path)));

  for (let i = 1; i < SNAPSHOTS - 1; i++) {
    const measure = (step, work) => {
      const ms = time(work);
      if (i >= FIRST_COUNTED) note(step, ms);
    };
    measure("A snapshot, and two frames that read 4 columns", () => {
      measure("  Receiving the snapshot", deliverSnapshot);
      for (const frame of ["first", "second"]) {
        now += (messages[next].at - now) / 3;
        measure(`  The ${frame} update`, () => client.update(now));
        measure(`  The ${frame} frame's columns`, () => readColumns(COLUMNS));
      }
    });
    const afterUpdate = (step, work) => {
      client.update(now);
      measure(step, work);
    };
    const [flock] = world.tables.filter(({ prototype }) => prototype === "Starling");
    if (flock.floats) {
      // One read is too short to time, and the C++ benchmark repeats its own too.
      const ms = time(() => Array.from({ length: READS }, () => flock.floats("Position.value")));
      if (i >= FIRST_COUNTED) note("10,000 positions, by floats()", ms / READS);
    }
    afterUpdate("10,000 positions, by two columns", () => readColumns(COLUMNS.slice(0, 2)));
    if (i % 10 !== 0) continue;
    const ghosts = world.ghosts("Position");
    afterUpdate("10,000 calls of position()", () => ghosts.map((ghost) => ghost.position()));
    afterUpdate("10,000 calls of fields()", () => ghosts.map((ghost) => ghost.fields("Velocity")));
    afterUpdate("10,000 calls of world.get()", () => ghosts.map(({ id }) => world.get(id)));
  }
  if (client.status !== "connected") throw await client.closed;
  await client.close();
  delete performance.now;
}

const folder = scratchFolder();
execFileSync("tar", ["-xzf", "tests/compat/release1/tactus-client.tgz", "-C", folder]);
const clients = [GhostClient, (await import(`${folder}/package/dist/index.js`)).GhostClient];

await using server = await Server.start();
const name = await server.create("flock", example("flock"), true);
await server.api.worlds.stepWorld({ name, ticks: 100n });
await server.api.worlds.resumeWorld({ name });
const messages = await record(server);
await server.api.worlds.pauseWorld({ name });

const samples = new Map();
for (let round = 0; round < ROUNDS; round++) {
  for (const [i, Client] of clients.entries()) {
    globalThis.gc();
    await playBack(server, Client, messages, (step, ms) => {
      if (!samples.has(step)) samples.set(step, [[], []]);
      samples.get(step)[i].push(ms);
    });
  }
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]?.toFixed(3) ?? "";
const row = (step, cells) => console.log(step.padEnd(50) + cells.map((cell) => cell.padStart(12)).join(""));
row("Medians, in milliseconds of CPU time", ["Now", "Release 1"]);
for (const [step, columns] of samples) row(step, columns.map(median));
