import assert from "node:assert/strict";
import { test } from "node:test";
import { GhostClient } from "@tactus/client";
import { TICK_RATE, VirtualServer } from "./virtual_server.mjs";

const TICKS_PER_FRAME = (16 * TICK_RATE) / 1000;

function jittery(least, spread) {
  let state = 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return least + (state % spread);
  };
}

/** Plays for a while, and gives the share of frames that ran past the newest snapshot and of inputs that were late. */
async function play(server, client, ms) {
  const earlier = server.stream.got("input").length;
  let [frames, starved, last] = [0, 0, client.world.tick];
  const steps = [];
  await server.run(ms, () => {
    client.update();
    client.sendInput({ frame: frames++ });
    if (client.world.tick > client.stats().serverTick) starved++;
    steps.push((client.world.tick - last) / TICKS_PER_FRAME);
    last = client.world.tick;
  });
  const leads = server.stream
    .got("input")
    .slice(earlier)
    .map(({ tick, at }) => Number(tick) - at);
  return {
    starved: starved / frames,
    late: leads.filter((lead) => lead <= 0).length / leads.length,
    longestLead: Math.max(...leads),
    even: steps.every((step) => step > 0.899 && step < 1.101),
  };
}

test("on a steady line the world runs evenly just behind the snapshots, and inputs come just in time", async (t) => {
  const server = new VirtualServer(t);
  server.latency = () => 50;
  const client = await server.connect(GhostClient, { player: 1 });
  await play(server, client, 2000);
  const { starved, late, longestLead, even } = await play(server, client, 2000);
  assert.deepEqual({ starved, late, even }, { starved: 0, late: 0, even: true });
  assert.ok(longestLead < 2, `${longestLead}`);
  const { roundTripMs, interpolationDelayMs } = client.stats();
  assert.ok(
    Math.abs(roundTripMs - 100) < 3 && interpolationDelayMs < 55,
    `${roundTripMs} ${interpolationDelayMs}`,
  );
  const lag = Number(server.stream.got("input").at(-1).viewLag) / 65536;
  assert.ok(lag > 4 && lag < 7, `${lag}`);
});

test("the delay grows with jitter, and shrinks again without it", async (t) => {
  const server = new VirtualServer(t);
  const client = await server.connect(GhostClient, { player: 1 });
  server.latency = jittery(20, 100);
  await play(server, client, 3000);
  const { starved, late, even } = await play(server, client, 3000);
  assert.ok(starved < 0.03 && late < 0.1 && even, JSON.stringify({ starved, late, even }));
  assert.ok(client.stats().interpolationDelayMs > 100);
  server.latency = () => 20;
  await play(server, client, 3000);
  assert.ok(client.stats().interpolationDelayMs < 55);
});

test("a client keeps up with a clock that is 1% out, and recovers from 10 s without a frame", async (t) => {
  const server = new VirtualServer(t);
  server.pace = 1.01;
  const client = await server.connect(GhostClient, { player: 1 });
  await server.run(10_000);
  await play(server, client, 1000);
  const { starved, late } = await play(server, client, 2000);
  assert.deepEqual({ starved, late, streams: server.streams.length }, { starved: 0, late: 0, streams: 1 });
  assert.ok(server.tick - client.world.tick < 3.5);
});

test("only the latest input and view go out, within the server's rate", async (t) => {
  const server = new VirtualServer(t);
  const client = await server.connect(GhostClient, { player: 1 });
  const input = { n: 0 };
  while (++input.n <= 100) {
    client.sendInput(input);
    client.setView({ radius: input.n });
  }
  await server.run(200);
  assert.deepEqual(
    server.stream.got("input").map(({ fields }) => fields.n),
    [1, 100],
  );
  assert.deepEqual(
    server.stream.got("view").map(({ radius }) => radius),
    [1, 100],
  );

  server.stream.bufferedAmount = 1 << 20;
  client.sendInput({ n: "stale" });
  await server.run(200);
  client.sendInput({ n: "fresh" });
  server.stream.bufferedAmount = 0;
  await server.run(200);
  assert.deepEqual(
    server.stream.got("input").map(({ fields }) => fields.n),
    [1, 100, "fresh"],
  );
});
